"""A column or a constant, while an expression is worked out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from linreg.language.syntax import Mistake
from linreg.preparing.columns import days, numbers
from linreg.preparing.levels import factorize, level_label
from linreg.reading.spelling import Spelling
from linreg.reading.values import parse_iso_dates, read_values

ValueKind = Literal["number", "date", "condition", "text"]
_DESCRIPTIONS = {"number": "a number", "date": "a date", "condition": "a yes or no", "text": "text"}
_HINTS = {
    "date": " Write one in quotes, as in '2024-03-31'.",
    "condition": " Compare something, as in size > 0.",
}
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896  # The years 1 and 9999.


@dataclass(frozen=True)
class Value:
    """NaN is a missing cell. A constant has cells of no dimension."""

    kind: ValueKind
    cells: np.ndarray  # Numbers, days since 1970, 1 or 0 for a condition, or places in `labels`.
    labels: Sequence[str] = ()
    at: int = 0  # Where it is in the expression.
    uses_utc: bool = False  # For text that is read as dates: whether `Spelling.clock` is "utc".

    @property
    def is_constant(self) -> bool:
        return self.cells.ndim == 0

    @property
    def is_missing(self) -> np.ndarray:
        return np.isnan(self.cells)

    def by_label(self, results: Sequence[float] | np.ndarray) -> np.ndarray:
        """Each cell's result, given one for each label."""
        return np.r_[np.asarray(results, float), np.nan][np.nan_to_num(self.cells, nan=-1).astype(np.intp)]

    def as_kind(self, kind: ValueKind) -> Value:
        """A yes counts as 1."""
        if kind == self.kind or (kind, self.kind) == ("number", "condition"):
            return self
        if kind == "text":
            return text_value(self.series(self.cells.size), self.cells.shape)
        if (
            kind == "condition"
            and self.kind == "number"
            and np.isin(self.cells[~self.is_missing], (0, 1)).all()
        ):
            return Value(kind, self.cells)
        if read := self.read_as(kind):
            return read
        problem = f"This is {_DESCRIPTIONS[self.kind]}, where {_DESCRIPTIONS[kind]} is needed."
        raise Mistake(self.at, problem + _HINTS.get(kind, ""))

    def read_as(self, kind: ValueKind) -> Value | None:
        """Text, if all of it can be read as such cells."""
        if self.kind != "text":
            return None
        labels = pd.Series(self.labels, dtype="str")
        if not self.is_constant and kind != "condition":  # Strictly, so that a code such as 12A stays text.
            is_date = kind == "date"
            labels = parse_iso_dates(labels, self.uses_utc) if is_date else pd.to_numeric(labels, "coerce")
        cells = self.by_label(
            column_value(labels, Spelling("boolean" if kind == "condition" else kind)).cells
        )
        is_read = np.array_equal(np.isnan(cells), self.is_missing) and not (
            self.is_constant and self.is_missing
        )
        return Value(kind, np.asarray(cells), at=self.at) if is_read else None

    def series(self, count: int) -> pd.Series:
        cells = pd.Series(np.broadcast_to(self.cells, count), dtype=float)
        if self.kind == "text":
            places = cells.fillna(-1).to_numpy(np.intp)
            return pd.Series(pd.array(self.labels, dtype="str").take(places, allow_fill=True))
        if self.kind == "date":
            seconds = (cells.where(cells.between(_FIRST_DAY, _LAST_DAY)) * 86_400).round()
            return pd.Series(seconds.to_numpy().astype("M8[s]"))
        if self.kind == "condition":
            return cells.astype("boolean" if cells.hasnans else bool)
        return cells


def text_value(cells: pd.Series, shape: tuple[int, ...] = (-1,)) -> Value:
    codes, distinct = factorize(cells)
    labels = [level_label(value) for value in distinct]
    places = np.array([place if label else np.nan for place, label in enumerate(labels)] + [np.nan])
    return Value("text", places[codes].reshape(shape), labels)


def finite(kind: ValueKind, cells: np.ndarray) -> Value:
    """A division by 0 or a log of less is missing."""
    return Value(kind, np.where(np.isfinite(cells), cells, np.nan))


def column_value(cells: pd.Series, spelling: Spelling) -> Value:
    values = read_values(cells, spelling)
    if spelling.kind == "text":
        return replace(text_value(values), uses_utc=spelling.clock == "utc")
    if spelling.kind == "date":
        return Value("date", days(values))
    if values.dtype in (np.float32, pd.Float32Dtype()):  # Its 0.1 is to equal the 0.1 that is typed.
        values = values.astype("str").astype(float)
    return finite("condition" if spelling.kind == "boolean" else "number", numbers(values).astype(float))


def constant_value(value: float | str | bool) -> Value:
    if isinstance(value, str):
        return text_value(pd.Series([value]), ())
    return Value("condition" if isinstance(value, bool) else "number", np.array(float(value)))


def whole_number(value: Value, least: int, most: int = 1_000_000) -> int:
    cells = value.as_kind("number").cells
    if not (value.is_constant and least <= cells <= most and cells % 1 == 0):
        raise Mistake(value.at, f"This must be a whole number from {least} to {most:,}.")
    return int(cells)
