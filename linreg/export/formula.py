"""The fitted equation as a spreadsheet formula."""

import itertools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from linreg.api.model import Model
from linreg.errors import DataError
from linreg.export.formula_cells import (
    build_number_expression,
    build_value_expression,
    is_native_number,
    literal,
    without_spaces,
)
from linreg.preparing.columns import Column, days, numbers
from linreg.reading import Spelling
from linreg.reading.values import read_values
from linreg.solvers.summary import Summary

# Excel's limits on a formula's length, and on the pairs in one SWITCH.
_MOST_CHARACTERS, _MOST_CASES = 8_192, 126
# A workbook counts date serials from 1900 or from 1904, so only a difference of dates is portable.
_UNIX_EPOCH = "DATE(1970,1,1)"


def input_cells(model: Model) -> dict[str, str]:
    """The cell that the formula reads for each input: A2, B2, and so on."""
    names = (
        "".join(name)
        for size in (1, 2, 3)
        for name in itertools.product("ABCDEFGHIJKLMNOPQRSTUVWXYZ", repeat=size)
    )
    return {
        column.name: f"{name}2" for column, name in zip(model.estimate.design.inputs, names, strict=False)
    }


def formula(model: Model) -> str:
    """A blank input or an unknown level gives an error, not a wrong number."""
    if absorbed := model.estimate.design.absorbed:
        raise DataError(f"'{absorbed}' has too many levels for one formula. Use the model file instead.")
    for is_brief in (False, True):
        text = _formula(model, is_brief)
        if len(text) <= _MOST_CHARACTERS:
            return text
    raise DataError("This model is too long for one spreadsheet formula. Use the model file instead.")


@dataclass(frozen=True)
class _Sheet:
    model: Model
    cells: dict[str, str]
    is_brief: bool  # Whether every number column requires a numeric cell, whatever its spelling.

    def requires_number(self, name: str) -> bool:
        """Return whether the formula rejects text in this input's cell instead of parsing it."""
        column = self.model.estimate.design.columns[name]
        is_number = column.kind == column.spelling.kind == "number"
        return is_number and (self.is_brief or is_native_number(column.spelling))

    def value(self, name: str) -> str:
        column, span = self.model.estimate.design.columns[name], self.model.profile.spans[name]
        if self.requires_number(name):
            return build_number_expression(self.cells[name], column.spelling, span)
        text = build_value_expression(self.cells[name], column.spelling, span)
        return f"({text}-{_UNIX_EPOCH}{-column.origin:+.15g})" if column.kind == "date" else text

    def by_level(self, name: str, values: Mapping[int, float]) -> str:
        return _by_level(self.model.estimate.design.columns[name], self.cells[name], values)


def _formula(model: Model, is_brief: bool) -> str:
    estimate, sheet = model.estimate, _Sheet(model, input_cells(model), is_brief)
    # The thetas of the columns as they were fitted, since centred powers keep more digits.
    shifted, shift = estimate.solution.shifted, estimate.shift
    slopes = shifted[estimate.problem.features.start :]
    intercept = shifted[0] + shift[-1] - slopes @ shift[Summary.FEATURES]
    pieces = [repr(float(intercept))] if model.spec.intercept else []
    for stretch in estimate.design.stretches:
        thetas = dict(zip(stretch.positions, slopes[stretch.features].tolist(), strict=True))
        pieces.append(stretch.term.formula(sheet, thetas))

    total = pieces[0] + "".join(piece if piece.startswith("-") else f"+{piece}" for piece in pieces[1:])
    total = f"EXP({total})" if model.spec.log_target else total
    ranges, cell_count = [], 0
    for requires_number, names in itertools.groupby(sheet.cells, sheet.requires_number):
        if requires_number:
            cells = [sheet.cells[name] for name in names]
            ranges.append(f"{cells[0]}:{cells[-1]}" if len(cells) > 1 else cells[0])
            cell_count += len(cells)
    return f"=IF(COUNT({','.join(ranges)})={cell_count},{total},NA())" if ranges else f"={total}"


def _by_level(column: Column, cell: str, values: Mapping[int, float]) -> str:
    """A SWITCH that gives each level its value, and 0 to the other known levels."""
    levels = pd.Series(column.levels)
    if column.spelling.kind == "text":
        subject = f"LOWER({without_spaces(cell)})"
        keys = {level.replace(" ", "").lower(): code for code, level in enumerate(levels)}
        # A spreadsheet holds the code 01730 as 1730, and the word TRUE as 1.
        numeric_keys = [(str(int(key)), code) for key, code in keys.items() if key.isdecimal()]
        key_counts = Counter(key for key, _ in numeric_keys)
        converted = {key: code for key, code in numeric_keys if key_counts[key] == 1}
        converted |= {str(int(key == "true")): code for key, code in keys.items() if key in ("true", "false")}
        codes = {literal(key): code for key, code in (converted | keys).items()}
    else:
        is_date = column.spelling.kind == "date"
        serials = days(levels) if is_date else numbers(read_values(levels, Spelling(column.spelling.kind)))
        value = build_value_expression(cell, column.spelling)
        subject = f"ROUND({value}-{_UNIX_EPOCH},8)" if is_date else f"ROUND({value},8)"
        codes = {f"{round(serial, 8):.15g}": code for code, serial in enumerate(serials.astype(float))}
    if len(codes) > _MOST_CASES:
        raise DataError(f"'{column.name}' has too many levels for one formula. Use the model file instead.")
    return f"SWITCH({subject},{','.join(f'{key},{values.get(code, 0)!r}' for key, code in codes.items())})"
