"""Which type a column has, and its values for the types that need no other column as evidence."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.column import Cells, Reading
from linreg.reading.cells.dates import LOCAL_CLOCK_REMARK, are_fiscal_years
from linreg.reading.cells.durations import are_durations
from linreg.reading.cells.markers import drop_placeholders
from linreg.reading.cells.numerals import marker_values, take_apart
from linreg.reading.cells.patterns import COMPACT_DAY, DATE, FALSE_WORDS, GAPS, TRUE_WORDS
from linreg.reading.cells.periods import NUMERIC_MONTH, PERIOD
from linreg.reading.grid import mask, matches, sample
from linreg.reading.spelling import CellKind, are_fractions
from linreg.text import words

_DATE_WORDS = {"date", "day", "datum", "fecha", "data", "dt", "yyyymmdd", "sold", "born", "dob", "time"}
_NUMBERED_LABEL = r"[0-9]+\. \pL{3}.*|[0-9]+-|(?:1[89]|20)[0-9]0s"  # "2. Widowed", the band 50-, the 1960s
_ENOUGH_DAYS = 10  # So many different numbers are not all valid days by chance.


def likely_kind(column: Cells) -> CellKind:
    if column.plain is None and not column.missing and _are_words(drop_placeholders(sample(column.given))):
        return "text"
    seen = drop_placeholders(sample(column.cells))
    if not len(seen):
        return "text" if column.written.null_count < len(column.written) and not column.missing else "number"
    if _are_compact_days(column.name, seen):
        return "date"
    if column.plain is not None:
        return "number"
    answers = TRUE_WORDS + FALSE_WORDS
    if seen[0].as_py().lower() in answers and not column.is_in(["none", "unknown"]).any():
        only_answers = column.is_in(answers).sum() + column.cells.null_count == len(column.cells)
        return "boolean" if only_answers else "text"
    if are_fiscal_years(seen) or matches(seen, _NUMBERED_LABEL).all():
        return "text"
    is_date = matches(seen, DATE)
    if is_date.mean() < 0.5 and (is_period := matches(seen, PERIOD)).any():
        is_date = is_date | (is_period & ~matches(seen, NUMERIC_MONTH))
    if is_date.mean() >= 0.5:
        return "date"
    if are_durations(column.name, seen):
        return "duration"
    could_be = matches(seen, ".*[-–—0-9].*").mean() >= 0.5
    return "number" if could_be and 2 * take_apart(seen).figures.null_count <= len(seen) else "text"


def _are_words(seen: pa.ChunkedArray) -> bool:
    """A quick look, which spares most text columns the search for gaps among all their cells."""
    known = pa.array([*GAPS, *TRUE_WORDS, *FALSE_WORDS])
    is_known = mask(pc.is_in(pc.ascii_lower(pc.utf8_trim_whitespace(seen)), known))
    return len(seen) > 100 and bool((matches(seen, r"\PN*\pL\PN*") & ~is_known).mean() > 0.9)


def _are_compact_days(name: str, seen: pa.ChunkedArray) -> bool:
    if len(seen[0].as_py()) != 8 or not matches(seen, COMPACT_DAY).all():
        return False
    return not _DATE_WORDS.isdisjoint(words(name)) or len(pc.unique(seen)) >= _ENOUGH_DAYS


def read_booleans(column: Cells) -> Reading:
    is_true, is_false = column.is_in([*TRUE_WORDS, "1", "1.0"]), column.is_in([*FALSE_WORDS, "0", "0.0"])
    unread = ~(is_true | is_false) | mask(column.cells.is_null())
    column.note_missing(unread)
    return pd.arrays.BooleanArray(is_true, unread) if unread.any() else is_true, column.spelling("boolean")


def stored_kind(cells: pa.ChunkedArray) -> CellKind | None:
    """The type of a column that a file holds as something other than text."""
    kinds: dict[CellKind, bool] = {
        "number": pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type),
        "date": pa.types.is_timestamp(cells.type),
        "duration": pa.types.is_duration(cells.type),
        "boolean": pa.types.is_boolean(cells.type),
    }
    return next((kind for kind, applies in kinds.items() if applies), None)


def read_stored(column: Cells, kind: CellKind) -> Reading:
    """Such a column keeps its type, down to single precision, which tells `fit` how exact it is."""
    if kind == "boolean":
        return read_booleans(column)
    values = np.require(column.given.to_numpy(), requirements="W")
    if column.has_time_zone and not column.uses_utc:
        column.remarks.append(LOCAL_CLOCK_REMARK)
        return values, column.spelling(kind, clock="local")
    if kind != "number":
        return values, column.spelling(kind)
    unread = ~np.isfinite(values)
    if column.missing:
        markers = marker_values(column.missing, ".")
        unread |= np.isin(values, markers.astype(values.dtype) if values.dtype.kind == "f" else markers)
    if unread.any():
        column.note_missing(unread & ~np.isnan(values))
        values = np.where(unread, np.nan, values)
    elif values.dtype.kind != "f" and values.dtype != np.uint64:
        values = values.astype(np.int64)  # Arithmetic on narrow integers overflows.
    return values, column.spelling(kind, fractions=are_fractions(values))
