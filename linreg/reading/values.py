"""Cells that a program or a user hands over, read by the same parser as a file's."""

from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa

from linreg.errors import DataError
from linreg.reading.cells.affixes import unit_key
from linreg.reading.cells.frame import typed_frame
from linreg.reading.cells.numerals import marker_values
from linreg.reading.cells.patterns import GAPS, ISO_LOCAL_TIME, UTC_OFFSET
from linreg.reading.grid import Grid
from linreg.reading.options import Options
from linreg.reading.spelling import Spelling
from linreg.reading.table import AmbiguousFile

_DTYPE_KINDS = {"number": "fiub", "boolean": "fiub", "date": "M", "duration": "fium"}


def read_values(cells: pd.Series, spelling: Spelling) -> pd.Series:
    """The values that these cells would have had in the table with this spelling."""
    if spelling.kind == "text":
        return cells.mask(cells.isin(spelling.missing)) if spelling.missing else cells
    if spelling.kind == "date" and isinstance(cells.dtype, pd.PeriodDtype):
        return cells.dt.start_time
    if cells.dtype.kind in _DTYPE_KINDS[spelling.kind]:
        return cells.mask(_is_marker(cells, spelling)) if spelling.missing else cells
    if cells.dtype == object and spelling.kind in ("number", "boolean"):
        # Numbers among the text are values already, and no evidence of a decimal mark.
        is_number = np.array([isinstance(cell, Real) for cell in cells], bool)
        numbers = read_values(cells.where(is_number).astype(float), spelling)
        return numbers.where(is_number, _parsed(cells.mask(is_number), spelling).astype(float))
    return _parsed(cells, spelling)


def _parsed(cells: pd.Series, spelling: Spelling) -> pd.Series:
    if not len(cells):
        return pd.Series(np.empty(0, "M8[us]" if spelling.kind == "date" else float))
    grid = _make_grid(cells)
    try:
        values = typed_frame(grid, {"cells": "cells"}, ",", Options(like={"cells": spelling}))[0]["cells"]
    except AmbiguousFile as doubt:
        raise DataError(
            f"'{cells.name}' has cells that read differently with a decimal point and a decimal comma. "
            "Give them as numbers."
        ) from doubt
    if spelling.kind == "date" and values.dtype.kind != "M":  # The order of day and month is open.
        values = parse_iso_dates(values, spelling.clock == "utc")
    return values.set_axis(cells.index)


def _make_grid(cells: pd.Series) -> Grid:
    return Grid([pa.chunked_array([pa.array(cells.astype("str"), pa.string())])], np.arange(len(cells)))


def infer_dates(texts: pd.Series) -> np.ndarray | None:
    """Return the dates, if a file's column of these `texts` would be dates whose order is not in question."""
    try:
        frame, receipt = typed_frame(_make_grid(texts), {"cells": "cells"}, ",", Options())
    except AmbiguousFile:
        return None
    is_settled = all(question.option == "first_year" for question in receipt.questions)
    return frame["cells"].to_numpy() if is_settled and frame["cells"].dtype.kind == "M" else None


def parse_iso_dates(texts: pd.Series, uses_utc: bool) -> pd.Series:
    """Return naive times, NaT where a text is not ISO 8601. Offsets are dropped unless `uses_utc`."""
    if not uses_utc:
        texts = texts.str.replace(f"^({ISO_LOCAL_TIME}) ?{UTC_OFFSET}$", r"\1", regex=True)
    return pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)


def are_gaps(cells: pd.Series, spelling: Spelling) -> np.ndarray:
    """Which cells are blank or say that the value is missing, as opposed to holding something unreadable."""
    if cells.dtype.kind in "fiub":
        return cells.isna().to_numpy() | _is_marker(cells, spelling)
    words = cells.astype("str").str.strip().str.lower()
    is_gap = words.isna() | words.isin(["", *GAPS, *map(str.lower, spelling.missing)])
    return (
        is_gap | _is_marker(pd.to_numeric(words.str.replace(",", "."), errors="coerce"), spelling)
    ).to_numpy(bool)


def _is_marker(cells: pd.Series, spelling: Spelling) -> np.ndarray:
    if cells.dtype.kind not in "fiu" or not spelling.missing:
        return np.zeros(len(cells), bool)
    return cells.isin(marker_values(spelling.missing, spelling.decimal or ".")).to_numpy(bool)


def conflict(cells: pd.Series, read: Spelling, trained: Spelling) -> str | None:
    """How a column that was read on its own came to mean something other than it did in training."""
    if (read.clock, trained.clock) == ("local", "utc"):
        return "was read in local clock time, and the model was trained on UTC"
    if cells.dtype.kind == "M" and (trained.kind == "number" or (trained.kind == "text" and read.is_period)):
        return f"was read as dates, and was of type {trained.kind} in training"
    if read == trained or not read.kind == trained.kind == "number" or cells.dtype.kind not in "fiu":
        return None
    if read.decimal_assumed and trained.decimal not in (None, read.decimal):
        return "was read with another decimal mark than in training"
    if read.unit and trained.unit and unit_key(read.unit) != unit_key(trained.unit):
        return f"is in {read.unit}, and was in {trained.unit} in training"
    if read.largest_percentage and trained.fractions:
        return "was read with 42% as 42, which was 0.42 in training"
    if not read.unit and read.fractions and 0 < cells.abs().max() <= trained.fraction_limit:
        return "holds fractions such as 0.42, where training read 42% as 42"
    return None
