"""How rows depend on each other: as duplicates, in groups, or in time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.model.spec import Spec
from linreg.preparing.levels import factorize
from linreg.preparing.time_order import compute_time_order
from linreg.stats.covariance import HC3, Clustered, ClusteredByDuplicates, Estimator, NeweyWest
from linreg.stats.duplicates import combine_codes
from linreg.stats.folds import Arrangement
from linreg.text import listed

FEWEST_PERIODS = 4


@dataclass(frozen=True)
class Drift:
    """The model fits a group's mean, yet its rows miss alike where they are close in `along`.

    That model is for those same groups, so validation goes by another group or a time, or by neither.
    """

    along: str
    folds_group: str | None = None
    folds_time: str | None = None
    treatment: str | None = None  # A feature set in too few groups for a test of drift to have power.


@dataclass(frozen=True)
class Duplicates:
    """Rows that agree in the `key` columns far more often than chance gives."""

    key: tuple[str, ...]
    row_count: int  # Rows that repeat an earlier one.
    is_whole_row: bool  # Whether the key is every column but row ids.
    is_material: bool  # Whether they are frequent enough to set the folds and the standard errors.


@dataclass(frozen=True)
class Structure:
    group: str | None = None
    time: str | None = None
    drift: Drift | None = None
    duplicates: Duplicates | None = None
    entity: str | None = None  # The group, or a column nested in it, if new rows will have new values of it.
    has_fixed_groups: bool = False  # Whether new rows belong to the same groups, as they do to districts.

    @property
    def material_duplicates(self) -> Duplicates | None:
        return self.duplicates if self.duplicates and self.duplicates.is_material else None

    @property
    def for_folds(self) -> Self:
        group, time = self.entity if self.has_fixed_groups else self.group, self.time
        if self.drift:
            group, time = self.drift.folds_group, time or self.drift.folds_time
        return type(self)(group, time, duplicates=self.material_duplicates)

    @property
    def estimator(self) -> Estimator:
        if self.time:
            return NeweyWest(self.time, self.group)
        if self.group:
            return Clustered(self.group, self.drift.along if self.drift else None)
        return ClusteredByDuplicates() if self.material_duplicates else HC3()

    def make_splitter(self, row_count: int, get_column: Callable[[str], pd.Series]) -> Arrangement:
        """Return the cross-validation scheme for the rows that `get_column` gives."""
        folds, groups = self.for_folds, None
        if folds.group:
            groups = group_codes(get_column(folds.group))
        elif folds.duplicates:
            groups = encode_duplicates(map(get_column, folds.duplicates.key))
        return Arrangement(row_count, groups, period_codes(get_column(folds.time)) if folds.time else None)


def encode_values(values: pd.Series) -> np.ndarray:
    """Return consecutive codes from 0, with one code for all missing values."""
    codes, unique_values = factorize(values)
    return np.where(codes < 0, len(unique_values), codes)


def encode_duplicates(key_columns: Iterable[pd.Series]) -> np.ndarray:
    """Return one code per row, shared by the rows that agree in all `key_columns`."""
    return combine_codes(map(encode_values, key_columns))


def group_codes(cells: pd.Series) -> np.ndarray:
    """A row without a value is a group of its own."""
    codes = factorize(cells)[0].copy()
    codes[codes < 0] = codes.max() + 1 + np.arange(np.count_nonzero(codes < 0))
    return codes


def period_codes(cells: pd.Series) -> np.ndarray:
    """Counted from the earliest. A row without a time takes that of the row above it.

    Text without a time order, such as the conditions under which a unit is measured, is sorted.
    """
    if (times := compute_time_order(cells)) is not None:
        cells = pd.Series(times)
    return np.maximum(pd.factorize(cells.ffill().bfill(), sort=True)[0], 0)


def check_structure(spec: Spec, column: Callable[[str], pd.Series]) -> None:
    if isinstance(spec.time, str) and compute_time_order(times := column(spec.time)) is None:
        examples = listed([repr(str(value)[:40]) for value in times.dropna().astype("str").unique()[:3]])
        raise DataError(
            f"time='{spec.time}' has text that cannot be put in time order, such as {examples}. "
            "Use dates, numbers or an ordered Categorical. If these are dates, set day_first or types "
            "in read_table."
        )
    for option, codes, fewest in (("group", group_codes, 2), ("time", period_codes, FEWEST_PERIODS)):
        name = getattr(spec, option)
        if isinstance(name, str) and all(
            codes(column(name).iloc[:rows]).max() + 1 < fewest for rows in (1_000, None)
        ):
            raise DataError(
                f"'{name}' has fewer than {fewest} different values, so it cannot be the {option}."
            )
