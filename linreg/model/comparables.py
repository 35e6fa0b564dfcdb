"""The training rows most like a house: near it in place, and alike in what matters to the model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.model.prediction import encode
from linreg.model.sway import sways
from linreg.model.training import Training
from linreg.preparing.columns import Column, kind_of, numbers
from linreg.preparing.levels import LevelCodes, factorize, level_label
from linreg.preparing.lookup import Lookup
from linreg.preparing.names import names_an_area, names_an_individual
from linreg.preparing.roles import coordinates_in
from linreg.preparing.sampling import some_rows
from linreg.terms import Location
from linreg.terms.dataset import Dataset

_NEIGHBOURS = 50  # The distance within which so many rows lie counts as near,
_COST_OF_NEAR = 0.1  # and as this much unlikeness. Two rows at random are unlike by 2.
_COST_OF_ANOTHER_AREA = 20
_MOST_SALES = 3  # Of one house. More rows that match it in everything are other houses of its kind.
_KM_PER_DEGREE = 111.195


@dataclass(frozen=True)
class Comparables:
    rows: np.ndarray  # Among the training rows, the most alike first.
    kilometres: np.ndarray | None
    place: tuple[str, ...]  # The columns that placed the house; none if it gives none.


def place_columns(training: Training) -> list[str]:
    """Those of the table that say where a row is."""
    areas = [name for name in training.frame.columns if names_an_area(name)]
    return [*(_coordinates(training) or ()), *map(str, areas)]


def _coordinates(training: Training) -> tuple[str, ...] | None:
    factors = (factor for term in training.estimate.design.terms for factor in term.factors)
    located = [factor.inputs for factor in factors if isinstance(factor, Location)]
    return next(iter([*located, *coordinates_in(training.frame)]), None)


def find_comparables(training: Training, house: pd.DataFrame, count: int, known: np.ndarray) -> Comparables:
    """`known` marks training rows that are the house itself. Others are recognised by their values."""
    (wanted, given), coordinates = encode(training.estimate, house), _coordinates(training) or ()
    distances, is_in_km = _distances(training, given, coordinates) if coordinates else (None, False)
    costs = _unlikeness(training, wanted, without=() if distances is None else coordinates)
    place: tuple[str, ...] = ()
    if distances is not None:
        near = np.nanquantile(distances[distances > 0], min(1, _NEIGHBOURS / len(distances)))
        costs += np.nan_to_num(_COST_OF_NEAR * (distances / near) ** 2, nan=1e200)
        place = coordinates
    else:
        place = tuple(name for name in place_columns(training) if name in given and name not in coordinates)
        for name in place:
            costs += _COST_OF_ANOTHER_AREA * ~_matches(training.cells(name), given.series(name))
    others = np.flatnonzero(~known & ~_is_itself(training, house))
    nearest = others[np.argpartition(costs[others], count)[:count]] if len(others) > count else others
    nearest = nearest[np.argsort(costs[nearest], kind="stable")]
    return Comparables(nearest, distances[nearest] if distances is not None and is_in_km else None, place)


def _distances(training: Training, given: Lookup, names: tuple[str, ...]) -> tuple[np.ndarray | None, bool]:
    """From each row, and whether in kilometres. None where the house has no coordinates."""
    if not all(name in given for name in names):
        return None, False
    north, east = (float(numbers(given.series(name))[0]) for name in names)
    norths, easts = (numbers(training.cells(name)).astype(float) for name in names)
    is_named_so = names in coordinates_in(training.frame)
    is_in_degrees = is_named_so and abs(north) <= 90 and not (np.abs(easts) > 360).any()
    if is_in_degrees:
        across = ((easts - east + 180) % 360 - 180) * np.cos(np.radians((norths + north) / 2))
        distances = _KM_PER_DEGREE * np.hypot(norths - north, across)
    else:
        distances = np.hypot(norths - north, easts - east)
    return distances if (distances > 0).any() else None, is_in_degrees


def _unlikeness(training: Training, wanted: Dataset, without: tuple[str, ...]) -> np.ndarray:
    """Squared gaps in standard deviations, each weighted by its column's share of the variance explained."""
    design, rows = training.estimate.design, training.dataset
    weights = {name: sway**2 for name, sway in sways(training.estimate).items() if name not in without}
    total, costs = sum(weights.values()) or 1, np.zeros(rows.count)
    for name, weight in weights.items():
        column, cells, value = design.columns[name], rows.column(name), float(wanted.column(name)[0])
        costs += weight / total * _squared_gaps(column, cells, value, name in design.positive_inputs)
    return costs


def _squared_gaps(column: Column, cells: np.ndarray, value: float, as_ratios: bool) -> np.ndarray:
    if column.kind == "category":
        return 2.0 * (cells != value)
    if not np.isfinite(value):
        return 2.0 * np.isfinite(cells)
    gaps = np.log(cells / value) if as_ratios else np.subtract(cells, value, dtype=float)
    some = gaps[some_rows(len(gaps), 20_000)]
    spread = some[np.isfinite(some)].var() if np.isfinite(some).any() else 0
    return np.nan_to_num(gaps**2 / (spread or np.nanvar(gaps) or 1), nan=2)


def _matches(cells: pd.Series, wanted: pd.Series) -> np.ndarray:
    if kind_of(cells) == "number":
        ours, theirs = numbers(cells), numbers(wanted)[0]
        return (ours == theirs) | (np.isnan(ours.astype(float)) & np.isnan(float(theirs)))
    places, distinct = factorize(cells)
    label = level_label(wanted.iloc[0]) if wanted.notna().all() else ""
    codes = LevelCodes([label or "?"]).of([level_label(value) for value in distinct])
    return codes[places] == (0 if label else -1)


def _is_itself(training: Training, house: pd.DataFrame) -> np.ndarray:
    """It has the house's id, or all its values. Another sale of it has another date and price."""
    given, target = Lookup(house), training.estimate.spec.target_column
    names = [name for name in training.frame.columns if name in given and name != target]
    is_itself, is_same = np.zeros(training.dataset.count, bool), np.ones(training.dataset.count, bool)
    for name in names:
        cells = training.cells(name)
        if names_an_individual(name) and given.series(name).notna().all():
            has_id = _matches(cells, given.series(name))
            is_itself |= has_id & (np.count_nonzero(has_id) <= _MOST_SALES)
        if kind_of(cells) != "date":
            is_same[is_same] = _matches(cells[is_same], given.series(name)) if is_same.any() else False
    if np.count_nonzero(is_same) > _MOST_SALES and target in given:
        is_same &= _matches(training.cells(target), given.series(target))
    return is_itself | (is_same & (np.count_nonzero(is_same) <= _MOST_SALES))
