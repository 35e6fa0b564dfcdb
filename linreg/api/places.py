"""A model's locations as maps."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.model.estimate import Estimate
from linreg.model.prediction import encode, predicted_by
from linreg.model.training import Training
from linreg.preparing.sampling import some_rows
from linreg.terms import Location
from linreg.terms.location import search_tree

_ENOUGH_ROWS, _FEWEST_CELLS, _MOST_CELLS = 30_000, 8, 80
_STRAYS = 0.001  # So many of the rows may lie off each edge, so that a typing error cannot shrink the map.


def locations(estimate: Estimate) -> list[Location]:
    """One for each pair of coordinates: the finest."""
    factors = (factor for term in estimate.design.terms for factor in term.factors)
    located = sorted(
        (each for each in factors if isinstance(each, Location)), key=lambda each: len(each.names())
    )
    return list({location.inputs: location for location in located}.values())


def _is_an_area(codes: np.ndarray, neighbours: np.ndarray) -> bool:
    """Like a ZIP code, it is part of the place: a row nearly always shares it with the nearest one."""
    by_chance = np.sum((np.unique(codes, return_counts=True)[1] / len(codes)) ** 2)
    return bool(np.mean(codes != codes[neighbours]) < 0.15 * (1 - by_chance))


def map_table(
    estimate: Estimate,
    training: Training | None,
    house: Mapping[str, Any],
    which: int,
) -> pd.DataFrame:
    """For the cells of a grid that hold training rows or, without those, the location's centres."""
    if which not in range(len(locations(estimate))):
        raise DataError("This model has no such location. Add Location(latitude, longitude) to its features.")
    location = locations(estimate)[which]
    if training:
        rows = some_rows(training.dataset.count, _ENOUGH_ROWS)
        points = np.column_stack([training.dataset.column(name, rows) for name in location.inputs])
    else:
        points = np.array(location.scales[-1].centres) * location.units
    placed = np.flatnonzero(np.isfinite(points).all(axis=1))
    low, high = (
        np.quantile(points[placed], share, axis=0, method="nearest") for share in (_STRAYS, 1 - _STRAYS)
    )
    placed = placed[((low <= points[placed]) & (points[placed] <= high)).all(axis=1)]
    across = np.clip(np.sqrt(len(placed)), _FEWEST_CELLS, _MOST_CELLS)
    step = np.array(location.units) * (((high - low) / location.units).max() or 1) / across
    cells, first = np.unique(np.round((points[placed] - low) / step), axis=0, return_index=True)

    places = dict(zip(location.inputs, (low + cells * step).T, strict=True))
    areas = {}
    if training:
        land = points[placed] / location.units
        neighbours = search_tree(land).query(land, 2)[1][:, 1] % len(land)
        for column in (column for column in estimate.design.inputs if column.levels):
            codes = training.dataset.column(column.name, rows[placed])
            if _is_an_area(codes, neighbours):
                areas[column.name] = codes[first]
    houses, _ = encode(estimate, pd.DataFrame([house] * len(cells)))
    houses = replace(houses, values=houses.values | areas | places)
    predictions = predicted_by(estimate, estimate.solution.shifted, houses)
    table = pd.DataFrame({"prediction": predictions}, pd.MultiIndex.from_frame(pd.DataFrame(places)))
    table.attrs["cell"] = tuple(step.tolist())
    return table
