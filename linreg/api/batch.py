"""Predictions for a table whose rows or cells could not all be read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linreg.model.estimate import Estimate
from linreg.model.findings import REFUSALS, Doubt
from linreg.model.prediction import Predictions
from linreg.preparing.lookup import Lookup
from linreg.reading import Table


def apply_read_errors(predictions: Predictions, table: Table, estimate: Estimate) -> Predictions:
    """Refuse the rows with a read error, and report it in place of the missing values that it caused."""
    errors = [error for error in _list_read_errors(table, estimate) if len(error.rows)]
    if not errors:
        return predictions

    def is_superseded(doubt: Doubt, error: Doubt) -> bool:
        is_independent = doubt.cause in REFUSALS and error.name not in estimate.recipe.behind([doubt.name])
        return error.cause == "malformed" or not is_independent

    doubts = predictions.doubts
    is_refused = np.zeros(len(table.frame), bool)
    for error in errors:
        is_refused[error.rows] = True
        doubts = [
            replace(doubt, rows=np.setdiff1d(doubt.rows, error.rows))
            if is_superseded(doubt, error)
            else doubt
            for doubt in doubts
        ]
    columns = {name: np.where(is_refused, np.nan, values) for name, values in predictions.columns.items()}
    return Predictions(columns, errors + doubts)


def _list_read_errors(table: Table, estimate: Estimate) -> Iterator[Doubt]:
    for field_count, lines in table.read_errors.malformed_lines.items():
        yield Doubt("malformed", np.flatnonzero(np.isin(table.lines, lines)), field_count=field_count)
    lookup, unreadable_lines = Lookup(table.frame), table.read_errors.unreadable_lines
    for column in estimate.inputs:
        if column.name in lookup and (name := lookup.name(column.name)) in unreadable_lines:
            yield Doubt(
                "unreadable", np.flatnonzero(np.isin(table.lines, unreadable_lines[name])), column.name
            )
