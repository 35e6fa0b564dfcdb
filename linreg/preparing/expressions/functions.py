"""Every function that an expression may call."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise

import numpy as np
import pandas as pd

from linreg.language.syntax import Mistake
from linreg.preparing.expressions.lag import Lag
from linreg.preparing.expressions.operators import condition, on_numbers, shared_kind
from linreg.preparing.expressions.value import Value, text_value, whole_number
from linreg.preparing.levels import LevelCodes
from linreg.text import cell, match_key

OTHER = "other"
HAS_LOG = "has_log"


@dataclass(frozen=True)
class Function:
    example: str
    apply: Callable[..., Value]
    fewest: int = 1
    most: float = 1
    is_smooth: bool = False  # Whether a small change to what it is given makes a small change to it.


def _round(value: Value, digits: Value | None = None) -> Value:
    """Halves go away from 0, as in a spreadsheet."""
    scale = 10.0 ** (whole_number(digits, -15, 15) if digits else 0)
    return on_numbers(lambda x: np.trunc(np.round(x * scale, 9) + np.copysign(0.5, x)) / scale)(value)


def _date_part(part: str, value: Value, first: int = 0) -> Value:
    dates = value.as_kind("date").series(value.cells.size)
    return Value("number", getattr(dates.dt, part).to_numpy(float).reshape(value.cells.shape) + first)


def _if(test: Value, yes: Value, no: Value) -> Value:
    holds, kind = test.as_kind("condition").cells, shared_kind(yes, no)
    yes, no = yes.as_kind(kind), no.as_kind(kind)
    cells = np.where(holds == 1, yes.cells, np.where(holds == 0, no.cells + len(yes.labels), np.nan))
    return Value(kind, cells, [*yes.labels, *no.labels])


def _bands(value: Value, *edges: Value) -> Value:
    """An edge belongs to the band above it. The bands are numbered, so that they sort in order."""
    value = value if value.kind == "date" else value.as_kind("number")
    cuts = [edge.as_kind("date" if value.kind == "date" else "number") for edge in edges]
    for edge, before, cut in zip(edges, [None, *cuts], cuts, strict=False):
        if not cut.is_constant or cut.is_missing or (before and cut.cells <= before.cells):
            raise Mistake(edge.at, "The edges of the bands must be fixed values that rise.")
    shown = [cell(cut.series(1)[0]) for cut in cuts]
    names = [
        f"under {shown[0]}",
        *(f"{low} to {high}" for low, high in pairwise(shown)),
        f"{shown[-1]} and up",
    ]
    labels = [f"{place:0{len(str(len(names)))}}: {name}" for place, name in enumerate(names, 1)]
    band = np.searchsorted(np.array([cut.cells for cut in cuts]), value.cells, side="right")
    return Value("text", np.where(value.is_missing, np.nan, band), labels)


def common_levels(value: Value, fewest: int, counted: np.ndarray) -> tuple[str, ...]:
    """Those that so many of the counted rows have, under one spelling each."""
    codes = value.by_label(LevelCodes(value.labels).of(value.labels)[:-1])
    codes = np.broadcast_to(codes, len(counted))[counted]
    counts = np.bincount(codes[codes >= 0].astype(np.intp))
    return tuple(value.labels[code] for code in np.flatnonzero(counts >= fewest).tolist())


def keeping_levels(value: Value, levels: Sequence[str]) -> Value:
    codes = LevelCodes(levels).of(value.labels)[:-1]
    rest = f"all {OTHER}s" if OTHER in map(match_key, levels) else OTHER
    return Value("text", value.by_label(np.where(codes < 0, len(levels), codes)), [*levels, rest])


def _text_test(test: Callable[[str, str], bool], value: Value, part: Value) -> Value:
    text, wanted = value.as_kind("text"), part.as_kind("text")
    if not wanted.is_constant or wanted.is_missing:
        raise Mistake(part.at, "This must be some text in quotes.")
    piece = wanted.labels[int(wanted.cells)].casefold()
    return condition(text.by_label([test(label.casefold(), piece) for label in text.labels]), text)


def _left(value: Value, characters: Value) -> Value:
    text, count = value.as_kind("text"), whole_number(characters, 1)
    starts = text_value(pd.Series([label[:count] for label in text.labels], dtype="str"))
    return Value("text", text.by_label(starts.cells), starts.labels)


def _of_many(function: np.ufunc) -> Callable[..., Value]:
    return on_numbers(lambda *cells: reduce(function, cells))


FUNCTIONS = {
    "log": Function("log(price)", on_numbers(np.log), is_smooth=True),
    "log10": Function("log10(price)", on_numbers(np.log10), is_smooth=True),
    "exp": Function("exp(lwage)", on_numbers(np.exp), is_smooth=True),
    "sqrt": Function("sqrt(area)", on_numbers(np.sqrt), is_smooth=True),
    "abs": Function("abs(gap)", on_numbers(np.abs), is_smooth=True),
    "min": Function("min(age, 50)", _of_many(np.minimum), 2, math.inf, is_smooth=True),
    "max": Function("max(age, 0)", _of_many(np.maximum), 2, math.inf, is_smooth=True),
    "round": Function("round(size, -2)", _round, 1, 2),
    "floor": Function("floor(age / 10)", on_numbers(np.floor)),
    "year": Function("year(sold)", partial(_date_part, "year")),
    "quarter": Function("quarter(sold)", partial(_date_part, "quarter")),
    "month": Function("month(sold)", partial(_date_part, "month")),
    "day": Function("day(sold)", partial(_date_part, "day")),
    "weekday": Function("weekday(sold)", partial(_date_part, "day_of_week", first=1)),
    "hour": Function("hour(sold)", partial(_date_part, "hour")),
    "if": Function("if(rooms > 4, 'large', 'small')", _if, 3, 3),
    "missing": Function(
        "missing(garage)", lambda value: Value("condition", np.asarray(value.is_missing, float))
    ),
    HAS_LOG: Function(
        "has_log(age)",
        lambda value: Value("condition", np.asarray(~(value.as_kind("number").cells <= 0), float)),
    ),
    "bands": Function("bands(age, 10, 30, 60)", _bands, 2, 100),
    "group_rare": Function("group_rare(town, 20)", keeping_levels, 2, 2),
    "lag": Function("lag(sales, date, 1, shop)", Lag.compute_values, 2, 4),
    "contains": Function("contains(kind, 'family')", partial(_text_test, str.__contains__), 2, 2),
    "starts_with": Function("starts_with(kind, 'A')", partial(_text_test, str.startswith), 2, 2),
    "left": Function("left(postcode, 3)", _left, 2, 2),
}
