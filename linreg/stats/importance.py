"""How much of what a model explains is due to each term."""

import math
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from linreg.effort import overseer
from linreg.solvers.normal_equation import Solution
from linreg.solvers.problem import Problem
from linreg.solvers.summary import invert, triangular
from linreg.stats.inference import constant_weights

_MOST_ORDERS = 240
_EFFORT = 2e9  # Orders times the cube of the width.
_TIE_DECIMALS = 6  # Relative differences beyond these may be rounding error, which depends on column order.
_TRIFLE = 1e-7  # Keeps a column that follows from others from explaining anything.


def shares(
    solution: Solution,
    terms: Sequence[slice | None],
    factor_names: Sequence[Sequence[str]],
    between: np.ndarray | None,
) -> np.ndarray:
    """What each term removes from the squared error, averaged over the orders in which they could enter.

    This is Lindeman, Merenda and Gold's measure. A term is a slice of the features, or None for the
    absorbed one, whose `between` rows restore what it took out. `factor_names` has one name for a main
    effect and two for a product. The result does not depend on the order of `terms`.
    """
    problem = solution.problem
    columns = [np.empty(0, int) if term is None else np.r_[term] + 1 for term in terms]
    if problem.form.layers is not None or problem.active is not None:
        mix, columns = _as_fitted(solution, columns)
        within = _steadied(problem.summary.factor @ mix)
        between = None if between is None else between @ mix[1:, 1:]
    else:
        within = _factor(problem)
    whole = within if between is None else triangular(np.vstack([within, np.pad(between, ((0, 0), (1, 0)))]))
    first = [] if constant_weights(problem) is None else [0]
    phases = _sort_terms(whole, first, columns, factor_names)
    orders, is_exhaustive = _generate_orders(phases, len(within))
    gains = np.zeros(len(terms))
    for order in overseer().steps(orders):
        chosen = np.concatenate([first, *(columns[term] for term in order), [-1]]).astype(int)
        ends = len(first) + np.cumsum([0, *(len(columns[term]) for term in order)])
        # Each factor applies to the prefixes of `order` from this length on.
        factors = [(0, triangular(whole[:, chosen]))]
        if between is not None:
            after = 1 + next(place for place, term in enumerate(order) if terms[term] is None)
            factors.append((after, triangular(within[:, chosen])))
        errors = np.empty(len(ends))
        for start, factor in factors:
            errors[start:] = _sum_to_end(factor[:, -1] ** 2)[ends[start:]]
        order_gains = -np.diff(errors)
        if not is_exhaustive:
            order_gains = _average_over_positions(order_gains, factors, ends, len(phases[0]))
        gains[order] += order_gains
    return np.maximum(gains, 0) / (gains.sum() or math.nan)


def _factor(problem: Problem) -> np.ndarray:
    """Of [1 X y] with the penalty, whether or not the model has an intercept."""
    factor = problem.summary.factor
    penalty = np.pad(problem.penalty_rows[:, problem.features], ((0, 0), (1, 1)))
    if problem.intercept and not len(penalty):
        return factor
    return _steadied(np.vstack([factor, penalty]))


def _steadied(rows: np.ndarray) -> np.ndarray:
    return triangular(np.vstack([rows, np.diag(_TRIFLE * np.linalg.norm(rows, axis=0))[:-1]]))


def _as_fitted(solution: Solution, columns: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """A smooth or thinned term enters as one column: what it adds to the fit.

    This gives the weights on [1 X y] that make the new columns, and each term's place among those.
    """
    thetas = np.r_[0, solution.shifted[solution.problem.features.start :], 0]
    is_used = [bool(thetas[own].any()) for own in columns]
    mix = np.zeros((len(thetas), sum(is_used) + 2))
    mix[0, 0] = mix[-1, -1] = 1
    places = [
        np.array([place] if used else [], int)
        for place, used in zip(np.cumsum(is_used), is_used, strict=True)
    ]
    for own, place in zip(columns, places, strict=True):
        mix[np.ix_(own, place)] = thetas[own, None]
    return mix, places


def _sum_to_end(values: np.ndarray) -> np.ndarray:
    """Return the sum from each index to the end of the last axis."""
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]


def _sort_terms(
    factor: np.ndarray, first: list[int], columns: list[np.ndarray], factor_names: Sequence[Sequence[str]]
) -> list[list[int]]:
    """Return the indices of the main effects and of the products, each in a canonical order.

    The key is the squared error that the term leaves alone, so neither its position nor its name changes
    the sampled orders. Names only break ties. Products enter last, since before their factors they would
    depend on where those have their zero.
    """
    errors = np.array([triangular(factor[:, [*first, *own, -1]])[-1, -1] ** 2 for own in columns])
    keys = np.round(errors / (errors.max(initial=0) or 1), _TIE_DECIMALS)
    terms = sorted(range(len(columns)), key=lambda term: (keys[term], sorted(factor_names[term])))
    return [[term for term in terms if (len(factor_names[term]) > 1) == last] for last in (False, True)]


def _generate_orders(phases: list[list[int]], width: int) -> tuple[list[list[int]], bool]:
    """Return all orders if there are few, else a seeded sample with its reverses; and whether it is all."""
    mains, products = phases
    most = int(np.clip(_EFFORT / width**3, 2, _MOST_ORDERS))
    if math.factorial(len(mains)) * math.factorial(len(products)) <= most:
        return [[*first, *last] for first in permutations(mains) for last in permutations(products)], True
    random, orders = np.random.default_rng(0), []
    for _ in range(most // 2):
        first, last = random.permutation(mains), random.permutation(products)
        orders += [[*first, *last], [*first[::-1], *last[::-1]]]
    return orders, False


def _average_over_positions(
    gains: np.ndarray, factors: list[tuple[int, np.ndarray]], ends: np.ndarray, main_count: int
) -> np.ndarray:
    """Return `gains`, with each one-column term's averaged over all its positions among the other terms.

    This stratifies the sample by position. Among correlated terms nearly all the gain goes to the first few,
    so without it a share mostly counts how often the term was drawn early. `ends[k]` is the number of
    columns in the first k terms.
    """
    positions = np.flatnonzero(np.diff(ends) == 1)
    by_prefix = np.empty((len(positions), len(ends)))
    for start, factor in factors:
        by_prefix[:, start:] = _compute_column_gains(factor, ends[positions], ends[start:])
    lengths, own = np.arange(len(ends)), positions[:, None]
    in_phase = np.where(own < main_count, lengths <= main_count, lengths >= main_count)
    averaged = gains.copy()
    # The prefix that ends with the term repeats the one before it.
    averaged[positions] = by_prefix.mean(axis=1, where=in_phase & (lengths != own + 1))
    return averaged


def _compute_column_gains(factor: np.ndarray, columns: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return each column's extra sum of squares, given the other columns of each prefix `[:end]`.

    With R and z the triangular factor of X and y, adding column j to a prefix of k columns gains
    (Σ R[i, j] z[i])² / Σ R[i, j]² over i ≥ k. Removing it loses the same with R⁻¹[j, i], over i < k.
    """
    r, z = factor[:-1, :-1] / np.linalg.norm(factor[:, :-1], axis=0), factor[:-1, -1]
    added, removed = np.pad(r.T[columns], ((0, 0), (0, 1))), np.pad(invert(r)[columns], ((0, 0), (1, 0)))
    is_outside = columns[:, None] >= ends
    products, squares = (
        np.where(is_outside, _sum_to_end(outside)[:, ends], np.cumsum(inside, axis=1)[:, ends])
        for outside, inside in [(added * np.r_[z, 0], removed * np.r_[0, z]), (added**2, removed**2)]
    )
    return products**2 / squares
