"""Dates that are written as numbers: spreadsheet serial numbers, Unix time, and months such as 201001."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.column import Cells
from linreg.reading.cells.patterns import COMPACT_DAY
from linreg.reading.cells.periods import NUMERIC_MONTH, parse_periods
from linreg.reading.grid import SAMPLE_CELLS, blanked, matches
from linreg.reading.receipt import quoted
from linreg.reading.spelling import SERIAL_OF_1970, UNITS_PER_DAY, EpochUnit
from linreg.reading.table import Question
from linreg.text import words

EPOCH_DESCRIPTIONS: dict[EpochUnit, str] = {
    "D": "a spreadsheet's serial numbers of days",
    "s": "seconds since 1970, in UTC",
    "ms": "milliseconds since 1970, in UTC",
    "us": "microseconds since 1970, in UTC",
    "ns": "nanoseconds since 1970, in UTC",
}
# The bounds of a column's largest magnitude: 1927 to 2099 for serial numbers, and 1973 to 2103 otherwise.
_RANGES: dict[EpochUnit, tuple[float, float]] = {
    "D": (10_000, 73_051),
    "s": (1e8, 4.2e9),
    "ms": (1e11, 4.2e12),
    "us": (1e14, 4.2e15),
    "ns": (1e17, 4.2e18),
}
_SUBSECOND_UNITS = ("ms", "us", "ns")
_DATE_WORDS = {"date", "datum", "fecha", "dob", "datetime", "timestamp"}
_PERIOD_NAMES = {"day", "week", "month", "quarter", "period", "yearmonth", "yyyymm"}
_UNIX_TIME_WORDS = {"time", "at", "ts", "created", "modified", "updated"}
_MIN_DISTINCT_MONTHS = 10  # So many different numbers are not all valid months by chance.
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896  # The years 1 and 9999, in days since 1970.


def detect_numeric_dates(column: Cells) -> bool:
    """Return whether a numeric column is evidently dates. If it only may be, add a question to `column`."""
    first_cells = column.given[:SAMPLE_CELLS]
    if first_cells.null_count == len(first_cells):
        return False
    if first_cells.null_count:
        first_cells = first_cells.drop_null()
    first_text, name = str(first_cells[0].as_py()), words(column.name)
    outer_words = {*name[:1], *name[-1:]}
    has_date_name = bool(outer_words & _DATE_WORDS) or "".join(name) in _PERIOD_NAMES

    if re.fullmatch(NUMERIC_MONTH, first_text.removesuffix(".0")):
        distinct = pa.chunked_array([pc.unique(first_cells).cast(pa.string())])
        if (has_date_name or len(distinct) >= _MIN_DISTINCT_MONTHS) and matches(
            distinct, NUMERIC_MONTH
        ).all():
            _ask_about_dates(column, "months", first_text, parse_periods(distinct)[0][0])
            return False

    is_named = has_date_name or bool(outer_words & _UNIX_TIME_WORDS)
    # Most columns stop at one of these two tests for whole days, without a pass over all rows.
    if not is_named and first_cells[0].cast(pa.float64(), safe=False).as_py() % UNITS_PER_DAY["s"]:
        return False
    if not is_named and not _infer_unit(pc.cast(first_cells, pa.float64(), safe=False).to_numpy()):
        return False
    values = column.given.to_numpy() if column.plain is None else column.plain
    values = values[np.isfinite(values)].astype(float)
    unit = _infer_unit(values)
    if unit == "D":
        is_plausible = has_date_name and values.min() > 366  # Smaller numbers are days of a year.
    elif unit:
        are_whole_days = not (values % UNITS_PER_DAY[unit]).any()
        is_plausible = are_whole_days or (is_named and np.median(np.abs(values)) >= _RANGES[unit][0])
    if not unit or not is_plausible:
        return False
    if unit in _SUBSECOND_UNITS:
        return True
    _ask_about_dates(
        column, EPOCH_DESCRIPTIONS[unit], f"{values[0]:.15g}", _decode_epoch(values[:1], unit)[0]
    )
    return False


def _ask_about_dates(column: Cells, description: str, example: str, date: np.datetime64) -> None:
    day = pd.Timestamp(date)
    text = (
        f"The numbers in {quoted(column.name)} may be {description}. Then {example} is {day.day} {day:%B %Y}."
    )
    choices: dict[str, object] = {
        "Read them as dates": {**column.options.types, column.name: "date"},
        "Keep the numbers": {**column.options.types, column.name: "number"},
    }
    column.questions.append(Question(text, "types", choices, "Keep the numbers"))


def parse_epoch_dates(column: Cells) -> tuple[np.ndarray, EpochUnit] | None:
    """Return the dates that the numbers of a date column count to, NaT for other cells, and their unit."""
    unit = column.like.epoch_unit if column.like else None
    if not (column.wanted or column.is_numeric):
        return None
    cells = column.cells
    is_count = matches(cells, r"-?[0-9]+(?:\.[0-9]*)?(?:e\+?[0-9]+)?")
    if not is_count.any():
        return None
    is_count &= ~matches(cells, COMPACT_DAY) & ~column.is_in(column.missing)
    values = blanked(cells, ~is_count).cast(pa.float64()).to_numpy()
    if not unit:
        unit = _infer_unit(values[np.isfinite(values)])
        if not unit or (column.like and unit not in _SUBSECOND_UNITS):  # New rows get no question.
            return None
    return _decode_epoch(values, unit), unit


def _infer_unit(values: np.ndarray) -> EpochUnit | None:
    largest = np.abs(values).max(initial=0)
    return next((unit for unit, (low, high) in _RANGES.items() if low <= largest < high), None)


def _decode_epoch(values: np.ndarray, unit: EpochUnit) -> np.ndarray:
    if unit == "D":  # A float resolves a serial number to about a microsecond, so round to milliseconds.
        return convert_counts(np.round((values - SERIAL_OF_1970) * UNITS_PER_DAY["ms"]), "ms")
    return convert_counts(values, unit)


def convert_counts(counts: np.ndarray, unit: EpochUnit) -> np.ndarray:
    """Return the times `counts` units after 1970, or NaT outside the years 1 to 9999."""
    days = counts / UNITS_PER_DAY[unit]
    counts = np.where((days >= _FIRST_DAY) & (days < _LAST_DAY + 1), counts, np.nan)
    return np.rint(counts * (UNITS_PER_DAY["us"] / UNITS_PER_DAY[unit])).astype("datetime64[us]")
