"""The fields of the model file.

Each is checked, and no other is allowed, since it may come from a stranger.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from linreg import limits
from linreg.descent.run import Descent
from linreg.model.effects import Effect
from linreg.model.estimate import Span
from linreg.model.spec import Spec
from linreg.model.structure import Structure
from linreg.preparing.columns import Column
from linreg.preparing.expressions.evaluation import Learned
from linreg.solvers.penalties import Penalty
from linreg.stats.covariance import Estimator
from linreg.stats.intervals import MOST_BANDS, ErrorScale
from linreg.terms import Term

VERSION = 6
_WIDEST = limits.MAX_DESIGN_COLUMNS + 2

Number = Annotated[float, Field(gt=-1e305, lt=1e305)]
Numbers = Annotated[list[Number], Field(fail_fast=True, max_length=_WIDEST)]
Matrix = Annotated[list[Numbers], Field(fail_fast=True, max_length=_WIDEST)]
Packed = str  # Little-endian 64-bit floats in base64, since there may be millions.
Places = Annotated[list[tuple[int, int]], Field(fail_fast=True, max_length=_WIDEST)]


class _Strict(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid")


class StoredMisses(_Strict):
    rmse: float
    mae: float
    median_error: float | None


class StoredCalibration(_Strict):
    scale: ErrorScale
    centres: Annotated[list[Number], Field(min_length=1, max_length=2 * MOST_BANDS)]
    quantiles: Annotated[list[list[Number]], Field(max_length=2 * MOST_BANDS)]
    missing_variances: Annotated[dict[str, Annotated[Number, Field(ge=0)]], Field(max_length=_WIDEST)]
    leverage_scale: Annotated[Number, Field(gt=0)]


class StoredCovariance(_Strict):
    estimator: Estimator
    middle: Packed  # Its upper triangle.
    freedom: Annotated[float, Field(gt=0)]
    few_units: Annotated[dict[int, Annotated[float, Field(gt=0)]], Field(max_length=_WIDEST)]


class StoredLevelMeans(_Strict):
    weights: Packed
    offsets: Packed  # For the design columns, those left out, and y, one after another.
    penalty: Annotated[float, Field(ge=0, le=1e12)]


class StoredReading(_Strict):
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | int | None = None
    block: int | str | None = None
    skip_rows: list[int] | None = None
    keep_totals: bool | None = None
    keep_hidden: bool | None = None
    names: dict[str, str] | None = None
    types: dict[str, str] | None = None
    units: dict[str, str] | None = None
    missing: list[str] | dict[str, list[str]] | None = None
    day_first: bool | None = None
    first_year: int | None = None


class ModelFile(_Strict):
    format: Literal["linreg-model"]
    version: Literal[6]
    choices: Spec
    descent: Descent
    reading: StoredReading
    searched: bool
    notes: Annotated[list[str], Field(max_length=100)]

    columns: Annotated[list[Column], Field(max_length=2 * _WIDEST)]
    terms: Annotated[list[Term], Field(fail_fast=True, max_length=2 * _WIDEST)]
    places: Places
    names: Annotated[list[str], Field(fail_fast=True)]
    theta: Numbers
    mu: Numbers
    sigma: Numbers
    penalty: Penalty

    rows: Annotated[int, Field(ge=1, lt=2**53)]
    weight: Annotated[Number, Field(gt=0)]
    shift: Numbers
    shifted_theta: Numbers
    factor: Packed  # Its upper triangle.
    smoothing: Numbers | None
    left_out: Places
    relations: Matrix
    slack: Numbers

    structure: Structure
    covariance: StoredCovariance | None
    misses: StoredMisses
    validated: StoredMisses | None
    spans: dict[str, Span]
    top_leverage: Annotated[float, Field(gt=0)]
    smearing: Annotated[float, Field(gt=0)]
    calibration: StoredCalibration | None
    stops_at_zero: bool
    log_weights: float
    level_noise_ratios: Packed | None

    learned: Learned
    level_means: StoredLevelMeans | None
    effects: Annotated[list[Effect], Field(fail_fast=True, max_length=2 * _WIDEST)] | None
