"""The house that a visitor has typed in. It outlasts the model that it was typed for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from linreg import limits
from linreg.api.model import Model
from linreg.app.sources import Source
from linreg.errors import DataError
from linreg.model.comparables import place_columns
from linreg.preparing.columns import Column
from linreg.preparing.levels import MISSING, level_label
from linreg.preparing.lookup import Lookup


@dataclass(frozen=True)
class Case:
    line: int | None = None  # Of the file: the row that it starts from, in place of the typical one.
    edits: Mapping[str, Any] = field(default_factory=dict)

    def edited(self, name: str, value: object) -> Self:
        return replace(self, edits={**self.edits, name: value})

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        return replace(self, edits={new_name(name): value for name, value in self.edits.items()})

    def row_in(self, source: Source | None) -> int | None:
        if not (source and self.line):
            return None
        rows = np.flatnonzero(source.table.lines == self.line)
        return int(rows[0]) if len(rows) else None

    def inputs(self, model: Model, source: Source | None) -> dict[str, Any]:
        """A gap is None or, for a category, empty. An edit that no longer suits the model is passed over."""
        house, row = model.typical, self.row_in(source)
        cells = Lookup(source.table.frame.iloc[[row]]) if source and row is not None else None
        for column in model.estimate.inputs:
            name = column.name
            if cells:
                house[name] = _as_input(column, cells.series(name))
            if name in self.edits and _suits(
                column, self.edits[name], name in model.estimate.design.lenient_inputs
            ):
                house[name] = _as_input(column, pd.Series([self.edits[name]]))
        return house

    def place(self, model: Model, source: Source | None) -> dict[str, Any]:
        """Where its row is, also by columns that the model does not use."""
        row = self.row_in(source)
        if not model.training or row is None:
            return {}
        return {name: model.training.frame[name].iloc[row] for name in place_columns(model.training)}


def starting_at(line: int | None, source: Source) -> Case:
    case, lines = Case(line), source.table.lines
    if line is not None and case.row_in(source) is None:
        raise DataError(
            f"Line {line:,} is no row of the table. Its rows run from {lines[0]:,} to {lines[-1]:,}."
        )
    return case


def is_typed(column: Column) -> bool:
    """Whether it has too many levels for a list."""
    return len(column.levels) > limits.MAX_LEVELS


def _suits(column: Column, value: object, takes_any_level: bool) -> bool:
    if column.kind == "category":
        return isinstance(value, str) and (takes_any_level or is_typed(column) or value in column.levels)
    return value is None or isinstance(value, pd.Timestamp if column.kind == "date" else float)


def _as_input(column: Column, cell: pd.Series) -> object:
    (value,) = column.encode(cell)
    if column.kind == "category":
        return column.levels[value] if value >= 0 else "" if value == MISSING else level_label(cell.iloc[0])
    return column.decode(value) if np.isfinite(value) else None
