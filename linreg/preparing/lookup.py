"""A frame's columns by name, with how each was written in its file."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.preparing.columns import Column, kind_of
from linreg.reading.spelling import CellKind, Spelling, are_fractions, spellings_of
from linreg.reading.values import conflict
from linreg.text import listed, match_key


class Lookup:
    """Finds a frame's columns by name, whatever their letter case and spaces."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._names = [str(label) for label in frame.columns.tolist()]
        # Plain Python labels, since each look-up among Arrow-backed ones costs 100 µs.
        self._frame = frame.set_axis(pd.Index(self._names, dtype=object), axis=1)
        self._exact = self._grouped(str)

    def _grouped(self, key: Callable[[str], str]) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, name in enumerate(self._names):
            positions[key(name)].append(position)
        return positions

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        return self._grouped(match_key)

    def __contains__(self, name: object) -> bool:
        return match_key(name) in self._positions

    def _position(self, name: object) -> int:
        found = self._exact.get(str(name)) or self._positions.get(match_key(name), [])
        if len(found) > 1:
            raise DataError(f"More than one column is called '{name}'. Rename one of them.")
        if not found:
            close = difflib.get_close_matches(str(name), self._names, n=1)
            hint = f"Did you mean '{close[0]}'?" if close else "Add it, or check the spelling."
            raise DataError(f"The table has no column '{name}'. {hint}")
        return found[0]

    def check_for(self, names: Iterable[str]) -> None:
        """Several that are missing are named at once, and not one upload at a time."""
        absent = [f"'{name}'" for name in names if name not in self]
        if len(absent) > 1:
            raise DataError(
                f"The table has no column {absent[0]}, and also lacks {listed(absent[1:], most=12)}. "
                "Add them, or check the spelling."
            )

    def name(self, name: object) -> str:
        return self._names[self._position(name)]

    def series(self, name: object) -> pd.Series:
        return self._frame.iloc[:, self._position(name)]

    def each(self, names: Iterable[str]) -> dict[str, pd.Series]:
        """For many columns, this is three times as quick as one at a time."""
        positions = {name: self._position(name) for name in names}
        if 3 * len(positions) < len(self._names):
            return {name: self._frame.iloc[:, position] for name, position in positions.items()}
        columns = [cells for _, cells in self._frame.items()]
        return {name: columns[position] for name, position in positions.items()}

    def table(self, names: list[str]) -> pd.DataFrame:
        return self._frame.iloc[:, [self._position(name) for name in names]]

    @cached_property
    def _spellings(self) -> dict[str, Spelling]:
        return spellings_of(self._frame)

    def spelling(self, name: str, series: pd.Series) -> Spelling:
        """How the column was written in its file, unless it has since been given another type."""
        kind = _cell_kind(series)
        read = self._spellings.get(name)
        if read and read.kind == kind:
            return read
        is_float = isinstance(series.dtype, np.dtype) and series.dtype.kind == "f"
        return Spelling(kind, fractions=is_float and are_fractions(series.to_numpy()))

    def for_model(self, column: Column) -> pd.Series:
        series = self.series(column.name)
        if column.spelling.kind == "text" and series.dtype.kind == "M":
            return series  # `Column.encode` matches the dates to the levels.
        return self.as_trained(column.name, column.spelling)

    def as_trained(self, name: str, spelling: Spelling) -> pd.Series:
        """A model's input. It is refused if `read_table` gave its cells another meaning than in training."""
        series, read = self.series(name), self._spellings.get(self.name(name))
        if read and (problem := conflict(series, read, spelling)):
            raise DataError(f"'{name}' {problem}. Read the file with read_table(file, like=model).")
        return series


def _cell_kind(series: pd.Series) -> CellKind:
    if series.dtype.kind in "bm":
        return "boolean" if series.dtype.kind == "b" else "duration"
    if series.dtype == object and pd.api.types.infer_dtype(series) == "boolean":  # With missing values.
        return "boolean"
    kind = "number" if series.dtype.kind in "fiu" else kind_of(series)
    return "text" if kind == "category" else kind
