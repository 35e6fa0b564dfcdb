"""One prediction, taken apart."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from linreg import limits
from linreg.api.model import Model, as_frame
from linreg.api.places import locations
from linreg.descent.run import Run
from linreg.model.prediction import Interval, encode, predicted_by
from linreg.model.training import Training
from linreg.preparing.lookup import Lookup

House = Mapping[str, Any]
_MOST_COLUMNS = 60


def descent_prediction(run: Run, house: House) -> float:
    row, _ = encode(run.estimate, as_frame(house))
    return float(predicted_by(run.estimate, run.shifted_theta, row)[0])


def waterfall(model: Model, house: House, most: int = 14) -> pd.Series:
    """The typical house's prediction, then each differing column's share of the gap, the largest first."""
    shares, typical = model.explain(house), model.predict(model.typical)["prediction"].set_axis(["typical"])
    for location in locations(model.estimate):  # Its coordinates mean nothing apart.
        if set(location.inputs) <= set(shares.index):
            place = pd.Series({" and ".join(location.inputs): shares[list(location.inputs)].sum()})
            shares = pd.concat([shares.drop(list(location.inputs)), place])
    shares = shares[shares != 0].sort_values(key=abs, ascending=False)
    if len(shares) > most:
        rest = shares.iloc[most - 1 :]
        shares = pd.concat([shares.iloc[: most - 1], pd.Series({f"{len(rest)} others": rest.sum()})])
    return pd.concat([typical, shares])


def vary(model: Model, house: House, name: str, level: float, interval: Interval) -> pd.DataFrame:
    """Predictions as one feature crosses its training range and the rest stay put, indexed by its value."""
    column, span = model.estimate.design.columns[name], model.profile.spans[name]
    grid = np.linspace(span.low, span.high, min(len(column.levels), limits.MAX_LEVELS) or 80)
    if house[name] in column.levels:  # Of a great many, some must stand for all, and the house's own is one.
        grid = np.r_[grid, column.levels.index(house[name])]
    values = [column.decode(value) for value in (np.unique(grid.round()) if span.whole else grid)]
    return model.predict({**house, name: values}, level, interval).set_axis(values)


def rows_of(training: Training, rows: np.ndarray) -> pd.DataFrame:
    """Some training rows as the table has them: the target, then the first features."""
    lookup = Lookup(training.frame.iloc[training.dataset.frame_rows(rows)])
    names = [
        training.estimate.spec.target_column,
        *(column.name for column in training.estimate.design.inputs),
    ]
    return lookup.table(names[:_MOST_COLUMNS])
