"""What `Model` tells about one house beyond its prediction. Each function takes the model's `predict`."""

import math
from collections.abc import Callable, Hashable, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.model.comparables import find_comparables
from linreg.model.estimate import Estimate, Profile
from linreg.model.seeking import seek
from linreg.model.sway import inputs_by_sway
from linreg.model.training import Training
from linreg.preparing.columns import Column
from linreg.preparing.lookup import Lookup
from linreg.text import distinct, listed, match_key, number

Predict = Callable[[pd.DataFrame], pd.DataFrame]
_MOST_COLUMNS = 60


def priced(predict: Predict, house: pd.DataFrame, function: str) -> float:
    if len(house) != 1:
        raise DataError(f"{function} takes one house.")
    result = predict(house).iloc[0]
    if math.isnan(result["prediction"]):
        raise DataError(result["note"])
    return float(result["prediction"])


def inputs_of(estimate: Estimate, house: pd.DataFrame) -> dict[str, Any]:
    lookup = Lookup(house)
    return {column.name: lookup.for_model(column).iloc[0] for column in estimate.inputs}


def comparable_table(
    training: Training, predict: Predict, house: pd.DataFrame, count: int, exclude: Iterable[Hashable]
) -> pd.DataFrame:
    if not (isinstance(count, Integral) and count > 0):
        raise DataError("count must be a whole number above 0.")
    price, spec = priced(predict, house, "comparables"), training.estimate.spec
    found = find_comparables(training, house, count, training.labels.isin(list(exclude)))
    rows = training.frame.iloc[training.dataset.frame_rows(found.rows)]
    actual, fitted = training.actual[found.rows], training.residuals.fitted[found.rows]
    results = {"adjusted": actual * price / np.exp(fitted) if spec.log_target else actual + price - fitted}
    if found.kilometres is not None:
        results["distance_km"] = found.kilometres
    inputs = [name for name in inputs_by_sway(training.estimate) if name not in found.place]
    names = [*inputs[:_MOST_COLUMNS], *found.place]
    lookup = Lookup(rows)
    parts = [lookup.table([spec.target_column]), pd.DataFrame(results, rows.index), lookup.table(names)]
    table = pd.concat([part.reset_index(drop=True) for part in parts], axis=1).set_axis(rows.index)
    table = table.set_axis(distinct(table.columns), axis=1)
    table.attrs = {"near_in": list(found.place)}
    return table


def is_gradual(column: Column, profile: Profile) -> bool:
    return column.kind != "category" and not profile.spans[column.name].is_flag


def needed_input(
    estimate: Estimate, profile: Profile, predict: Predict, house: pd.DataFrame, name: str, wanted: float
) -> object:
    columns = {match_key(column.name): column for column in estimate.inputs if is_gradual(column, profile)}
    if match_key(name) not in columns:
        names = listed([column.name for column in columns.values()], most=12) or "none"
        raise DataError(f"'{name}' is not one of the model's numbers or dates, which are {names}.")
    if not (isinstance(wanted, Real) and math.isfinite(wanted)):
        raise DataError("The wanted prediction must be a number.")
    column, target = columns[match_key(name)], estimate.spec.target_column
    span = profile.spans[column.name]
    if len(house) == 1 and column.name not in Lookup(house):
        house = house.assign(**{column.name: column.decode(span.typical)})
    priced(predict, house, "solve")
    given = inputs_of(estimate, house)

    def at(values: np.ndarray) -> np.ndarray:
        houses = pd.DataFrame(given | {column.name: [column.decode(value) for value in values]})
        return predict(houses)["prediction"].to_numpy()

    start = float(np.nan_to_num(column.encode(pd.Series([given[column.name]]))[0], nan=span.typical))
    value, seen = seek(at, span.low, span.high, start, float(wanted))
    if value is None and np.nanmin(seen) == np.nanmax(seen):
        raise DataError(f"With the other inputs as they are, {column.name} does not move the prediction.")
    if value is None:
        raise DataError(
            f"No {column.name} from {column.show(span.low)} to {column.show(span.high)} gives a {target} of "
            f"{number(float(wanted))}. Over that range, the prediction runs from "
            f"{number(np.nanmin(seen))} to {number(np.nanmax(seen))}."
        )
    return column.decode(value)
