"""How many rows, groups or stretches of time each theta really rests on.

Robust errors learn a theta's variance from the residuals of those units alone, so a few give a poor estimate.
If a unit has the share s of that variance, the count is 1 / Σs² (Carter, Schnepel and Steigerwald).
"""

from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np

from linreg.effort import overseer
from linreg.solvers.passes import Blocks, adder_by_code, sweep, total, working_memory
from linreg.solvers.problem import Problem
from linreg.terms.dataset import Dataset

FEW = 15
# No row has a larger share of any theta than its leverage, so the rows below this hardly count.
TELLING_LEVERAGE = 0.5 / FEW
_SMALL_PART = 0.25  # Of all the units. An ordinary column rests on a third of them or more.
# A power of 1 gives the degrees of freedom. The rest, set by simulation, makes up for too small an error.
_DISCOUNT = 1.5
_LEAST_SEEN = 0.4  # Two groups show half of their error, and one shows none.
_MANY_ROWS, _DRAWS_PER_THETA = 50_000, 100


def count_few_units(unit_count: int, fraction: float = _SMALL_PART) -> float:
    """Return the number of units, out of `unit_count`, below which a theta rests on few."""
    return min(FEW, fraction * unit_count)


def at_length_one(rows: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def directions(problem: Problem, thetas: np.ndarray | slice = slice(None)) -> np.ndarray:
    """What each of these thetas takes from R·theta."""
    return at_length_one(problem.from_shifted[thetas] @ problem.inverse)


def unsmoothed(rows: Dataset, problem: Problem) -> np.ndarray:
    """Which thetas to count for. The others lean on their neighbours."""
    return np.flatnonzero(~rows.smoothed[problem.theta_columns])


def rows_behind(problem: Problem, rows: Dataset, telling: np.ndarray) -> dict[int, float]:
    """For each theta that has few. `telling` are the positions of the rows that can count."""
    if not len(telling):
        return {}
    thetas = unsmoothed(rows, problem)
    pulls = compute_row_weights(problem, thetas)

    def squared_shares(_: slice, block: np.ndarray) -> np.ndarray:
        shares = np.square(pulls @ block[problem.theta_columns])
        return np.einsum("ij,ij->i", shares, shares)

    sums = total(rows.subset(telling), problem.summary.shift, squared_shares)
    are_few = sums > 1 / count_few_units(rows.count)
    return dict(zip(thetas[are_few].tolist(), (1 / sums[are_few]).tolist(), strict=True))


@dataclass(frozen=True)
class Shares:
    """Of the thetas that rest on few groups."""

    thetas: np.ndarray
    groups: np.ndarray  # The codes of those that can count.
    values: np.ndarray  # Shape (thetas, groups).


def shares_of_few(
    problem: Problem,
    rows: Dataset,
    leverage: np.ndarray,
    codes: np.ndarray,
    thetas: np.ndarray,
    part: float = _SMALL_PART,
) -> Shares:
    """Among these thetas. Few is also under this part of all the groups."""
    by_group = np.bincount(codes, leverage)
    is_telling = by_group > TELLING_LEVERAGE
    groups = np.flatnonzero(is_telling)
    if not len(groups):
        return Shares(thetas[:0], groups, np.empty((0, 0)))
    chosen, stands_for = _thinned(np.flatnonzero(is_telling[codes]), leverage)
    places = np.searchsorted(groups, codes[chosen])
    overseer().reserve(working_memory(len(chosen), rows.width) + 32 * len(thetas) * len(groups))
    weights = np.zeros((len(thetas), rows.width))
    weights[:, problem.theta_columns] = compute_row_weights(problem, thetas)
    shares = _squares_by_code(
        weights, rows.subset(chosen), problem.summary.shift, places, stands_for, len(groups)
    )
    are_few = np.einsum("ij,ij->i", shares, shares) > 1 / count_few_units(len(by_group), part)
    return Shares(thetas[are_few], groups, shares[are_few])


def _squares_by_code(
    weights: np.ndarray, rows: Dataset, shift: np.ndarray, codes: np.ndarray, factors: np.ndarray, count: int
) -> np.ndarray:
    """Of `weights` @ each row of [1 X y], times the row's factor. A large category enters by look-up."""
    split = None if rows.design.absorbed else rows.split
    if split:
        by_level = np.ascontiguousarray(split.look_up(weights, shift).T)
        weights, rows, shift = weights[:, split.others], split.rest, shift[split.others]

    def add_up(blocks: Blocks) -> np.ndarray:
        sums = np.zeros((count, len(weights)))
        for part, block in blocks:
            values = block.T @ weights.T
            if split:
                values += block[0, :, None] * by_level[split.which[part]]
            sums += adder_by_code(codes[part], factors[part], count) @ np.square(values, out=values)
        return sums

    return reduce(iadd, sweep(rows, shift, add_up)).T


def groups_behind(problem: Problem, rows: Dataset, codes: np.ndarray, shares: Shares) -> dict[int, float]:
    """A group draws the fit towards itself, which hides part of its error. So each counts for less."""
    pulls, hidden = compute_row_weights(problem, shares.thetas), np.zeros(len(shares.thetas))
    are_large = shares.values > TELLING_LEVERAGE
    for place in np.flatnonzero(are_large.any(axis=0)):
        members, which = rows.subset(np.flatnonzero(codes == shares.groups[place])), are_large[:, place]
        hidden[which] += _fitted_away(problem, members, pulls[which])
    seen = np.maximum(1 - hidden, 0)
    counts = np.where(seen < _LEAST_SEEN, 1, 1 + seen**_DISCOUNT / np.sum(shares.values**2, axis=1))
    return dict(zip(shares.thetas.tolist(), counts.tolist(), strict=True))


def _fitted_away(problem: Problem, members: Dataset, pulls: np.ndarray) -> np.ndarray:
    """The share of each theta's variance that comes from these rows, and is missing from their residuals."""

    def drawn(_: slice, block: np.ndarray) -> np.ndarray:
        x = block[problem.theta_columns]
        return pulls @ x @ x.T

    return np.sum((total(members, problem.summary.shift, drawn) @ problem.inverse) ** 2, axis=1)


def _thinned(positions: np.ndarray, leverage: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of very many rows, a sample that has all those of much leverage; and how many each stands for."""
    if len(positions) <= _MANY_ROWS:
        return positions, np.ones(len(positions))
    leverage = leverage[positions]
    chances = np.minimum(1, leverage * max(_DRAWS_PER_THETA, _MANY_ROWS / leverage.sum()))
    is_drawn = np.random.default_rng(0).random(len(positions)) < chances
    return positions[is_drawn], 1 / chances[is_drawn]


def compute_row_weights(problem: Problem, thetas: np.ndarray) -> np.ndarray:
    """Times a row of X, and squared, these give that row's share of each theta's variance."""
    return directions(problem, thetas) @ problem.inverse.T
