"""Arithmetic, comparisons and logic. What depends on a missing cell is missing."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from linreg.preparing.expressions.value import Value, ValueKind, finite
from linreg.preparing.levels import LevelCodes


def condition(holds: np.ndarray, *values: Value) -> Value:
    is_unknown = reduce(np.logical_or, (value.is_missing for value in values))
    return Value("condition", np.where(is_unknown, np.nan, holds))


def on_numbers(function: Callable[..., np.ndarray]) -> Callable[..., Value]:
    def apply(*values: Value) -> Value:
        return finite("number", function(*(value.as_kind("number").cells for value in values)))

    return apply


def _add(first: Value, second: Value) -> Value:
    """A date and a number of days make a date."""
    date, other = (second, first) if second.kind == "date" else (first, second)
    if date.kind == "date":
        return finite("date", date.cells + other.as_kind("number").cells)
    return on_numbers(np.add)(first, second)


def _subtract(first: Value, second: Value) -> Value:
    if second.kind == "date" or (first.kind == "date" and second.kind == "text"):
        return finite("number", first.as_kind("date").cells - second.as_kind("date").cells)
    return _add(first, on_numbers(np.negative)(second))


def _power(base: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(base + exponent), np.nan, base**exponent)  # NumPy's NaN to the 0 is 1.


def shared_kind(first: Value, second: Value) -> ValueKind:
    """A constant gives way to a column, and text to whatever it can be read as."""
    if {first.kind, second.kind} == {"number", "condition"}:
        return "number"
    return min(first, second, key=lambda value: (value.is_constant, value.kind == "text")).kind


def _order(compare: np.ufunc, first: Value, second: Value) -> Value:
    kind = shared_kind(first, second)
    if kind == "text":
        kind = "number" if first.read_as("number") or not first.read_as("date") else "date"
    pair = [value.as_kind(kind) for value in (first, second)]
    cells = [value.cells for value in pair]
    if kind == "date" and any(value.is_constant and value.cells % 1 == 0 for value in pair):
        cells = [np.floor(days) for days in cells]  # Up to a day means up to its end.
    return condition(compare(*cells), *pair)


def is_among(value: Value, *items: Value) -> Value:
    """Text matches whatever its letter case and spaces, as levels do. Empty text matches a missing cell."""
    others = [item for item in items if not (item.is_constant and item.kind == "text" and item.is_missing)]
    if len(others) < len(items):
        return Value("condition", np.where(value.is_missing, 1.0, is_among(value, *others).cells))
    if all(shared_kind(value, item) == "text" for item in items) and value.kind == "text":
        codes = LevelCodes(value.labels)
        own = value.by_label(codes.of(value.labels)[:-1])
        texts = (item.as_kind("text") for item in items)
        matches = (own == text.by_label(codes.of(text.labels)[:-1]) for text in texts)
    else:
        matches = (_order(np.equal, value, item).cells == 1 for item in items)
    return condition(reduce(np.logical_or, matches, np.array(False)), value, *items)


def _not(value: Value) -> Value:
    return Value("condition", np.asarray(1 - value.as_kind("condition").cells))


def _and(first: Value, second: Value) -> Value:
    """One part that is false settles it, even if the other is missing."""
    left, right = first.as_kind("condition").cells, second.as_kind("condition").cells
    return Value("condition", np.where((left == 0) | (right == 0), 0, left * right))


OPERATORS: dict[str, Callable[..., Value]] = {
    "+": _add,
    "-": _subtract,
    "*": on_numbers(np.multiply),
    "/": on_numbers(np.divide),
    "%": on_numbers(np.mod),
    "^": on_numbers(_power),
    "negative": on_numbers(np.negative),
    "<": partial(_order, np.less),
    "<=": partial(_order, np.less_equal),
    ">": partial(_order, np.greater),
    ">=": partial(_order, np.greater_equal),
    "==": is_among,
    "in": is_among,
    "!=": lambda *values: _not(is_among(*values)),
    "not in": lambda *values: _not(is_among(*values)),
    "not": _not,
    "and": _and,
    "or": lambda first, second: _not(_and(_not(first), _not(second))),
}
