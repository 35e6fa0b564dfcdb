"""One column of a frame as numbers: its values, days since a date, or level codes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from linreg.preparing.levels import MISSING, UNSEEN, LevelCodes, factorize, level_label
from linreg.preparing.names import is_code, names_an_id
from linreg.reading.spelling import Spelling
from linreg.reading.values import are_gaps, read_values
from linreg.text import cell

Kind = Literal["number", "date", "category"]
_EPOCH, _DAY = pd.Timestamp(0, unit="s"), pd.Timedelta(1, "D")


@dataclass(frozen=True)
class Column:
    """What training learned about a column, and needs again for every new input."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    origin: float = 0.0  # For a date: the first training day, in days since 1970.
    fill: float | None = None
    spelling: Spelling = field(default_factory=Spelling)
    has_gaps: bool = False  # Whether the rows used had some, which smooth terms then learned from.

    @cached_property
    def _codes(self) -> LevelCodes:
        return LevelCodes(self.levels)

    def encode(self, series: pd.Series) -> np.ndarray:
        """Level codes for a category. Otherwise numbers, not finite where a cell is unusable."""
        if self.kind != "category":
            values = read_values(series, self.spelling)
            if self.spelling.clock == "utc" and isinstance(values.dtype, pd.DatetimeTZDtype):
                values = values.dt.tz_convert(None)
            return days(values) - self.origin if self.kind == "date" else numbers(values)
        cells, distinct = factorize(series)
        if self.spelling.kind == "text" and series.dtype.kind == "M":
            return self._encode_dates(pd.Series(distinct))[cells]
        labels = [level_label(value) for value in read_values(pd.Series(distinct), self.spelling).array]
        codes = self._codes.of(labels)
        # A level may be given by its own name, as 1.5 where the table wrote 1,5.
        by_name = self._codes.of([level_label(value) for value in distinct])
        is_marker = np.r_[are_gaps(pd.Series(distinct), self.spelling), True] & (by_name == UNSEEN)
        return np.where(codes >= 0, codes, np.where(is_marker, MISSING, by_name)).astype(codes.dtype)[cells]

    def _encode_dates(self, dates: pd.Series) -> np.ndarray:
        """Return the code of each date among text levels such as Jan-10, and then MISSING."""
        codes = self._codes.of([level_label(date) for date in dates])
        level_days = pd.Series(days(pd.Series(self.levels))).dropna().drop_duplicates(keep=False)
        code_by_day = dict(zip(level_days, level_days.index, strict=True))
        by_day = [code_by_day.get(day, UNSEEN) for day in days(dates)]
        return np.where(codes == UNSEEN, [*by_day, MISSING], codes).astype(codes.dtype)

    def filled(self, cells: np.ndarray) -> Column:
        """The column with the median of these cells as the value for its gaps."""
        if self.kind == "category":
            return self
        present = cells[np.isfinite(cells)].astype(float)
        # A fold may hold no value at all. The column is then constant, and 1 has a log.
        return replace(self, fill=float(np.median(present)) if len(present) else 1.0)

    def decode(self, value: float) -> object:
        if self.kind == "category":
            return self.levels[int(value)]
        return (_EPOCH + (value + self.origin) * _DAY).round("s") if self.kind == "date" else float(value)

    def show(self, value: float) -> str:
        return writer_for(self.name)(self.decode(value))


def writer_for(name: object) -> Callable[[object], str]:
    """What writes a column's values for people. Codes and ids stay as they were typed."""
    return level_label if is_code(name) or names_an_id(name) else cell


def kind_of(series: pd.Series) -> Kind:
    if series.dtype.kind in "fiubm":
        return "number"
    if isinstance(series.dtype, pd.CategoricalDtype):
        return "category"
    if isinstance(series.dtype, pd.PeriodDtype):
        return "date"
    held = pd.api.types.infer_dtype(series)
    if held in ("mixed", "mixed-integer"):  # Numbers with a stray word among them are still numbers.
        return "number" if 2 * np.isfinite(numbers(series)).sum() > series.count() else "category"
    if held in ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty", "timedelta64"):
        return "number"
    return "date" if held in ("datetime64", "datetime", "date") else "category"


def numbers(series: pd.Series) -> np.ndarray:
    """A duration counts in days, and yes or no as 1 or 0."""
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiub":
        return series.to_numpy()  # A view: blocks convert to float as they go.
    if series.dtype.kind == "m" or pd.api.types.infer_dtype(series) == "timedelta":
        series = pd.to_timedelta(series) / _DAY
    elif series.dtype.kind not in "fiub":
        series = read_values(series, Spelling())
    return series.to_numpy(dtype=float, na_value=np.nan)


def days(series: pd.Series) -> np.ndarray:
    """Return days since 1970, by the local clock if the times have a zone or an offset."""
    moments = pd.to_datetime(read_values(series, Spelling("date"))).dt.tz_localize(None)
    return ((moments - _EPOCH) / _DAY).to_numpy(dtype=float, na_value=np.nan)
