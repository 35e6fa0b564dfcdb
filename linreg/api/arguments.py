"""Checks on what users pass to several functions."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from linreg.descent.run import Thetas
from linreg.errors import DataError
from linreg.model.estimate import Estimate
from linreg.options import check_option
from linreg.several import several
from linreg.solvers.arguments import check_thetas
from linreg.text import listed

ColumnChoice = Literal[True] | str | None
Theta = Mapping[str, float] | Iterable[Any]


def about_rows(group: object, time: object, derive: object, where: object, weights: Any) -> dict[str, Any]:
    if not isinstance(derive, Mapping | None):
        raise DataError('derive takes a dict of names to expressions, such as {"per_room": "size / rooms"}.')
    if not isinstance(where, str | None):
        raise DataError('where takes a condition as text, such as "price > 1000".')
    if pd.api.types.is_list_like(weights):
        raise DataError("weights takes a column's name. Add the weights to the table as a column.")
    pairs = tuple((str(name), text) for name, text in (derive or {}).items())
    group, time = _parse_column_choice(group), _parse_column_choice(time)
    return {"group": group, "time": time, "derive": pairs, "where": where or "", "weights": weights}


def _parse_column_choice(value: object) -> object:
    """Return True to search for the column, None to use none, or else the column's name."""
    return (bool(value) or None) if isinstance(value, bool | np.bool_) else value


def check_level(level: object) -> None:
    check_option(
        "level", level, isinstance(level, Real) and 0 < float(level) < 1, "between 0 and 1, such as 0.95"
    )


def check_frame(frame: object, function: str) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"{function} needs a pandas DataFrame, such as read_table(...).frame.")


def named_thetas(estimate: Estimate, given: Theta) -> Thetas:
    """Those that are not 0."""
    values = list(given.items() if isinstance(given, Mapping | pd.Series) else several(given))
    if not all(isinstance(each, tuple) for each in values):
        if len(values) != len(estimate.names):
            raise DataError(f"Give one value for each of {listed(list(estimate.names))}, or a dict by name.")
        values = list(zip(estimate.names, values, strict=True))
    if unknown := [str(name) for name, _ in values if name not in estimate.names]:
        raise DataError(f"The model has no theta '{unknown[0]}'. It has {listed(list(estimate.names))}.")
    check_thetas(values)
    return tuple((name, float(value)) for name, value in values if value)
