"""Find the features that add nothing: constants, and exact combinations of earlier ones."""

from itertools import compress

import numpy as np
from scipy.linalg import qr_delete, solve_triangular

from linreg.effort import overseer
from linreg.solvers.problem import Form, Problem
from linreg.solvers.summary import Summary, triangular


def find_redundant(problem: Problem, rounding: np.ndarray | float = 0.0) -> dict[int, list[int]]:
    """Map each redundant feature to the earlier features it follows from; to none, if it is constant.

    `rounding` is the relative rounding of any column that was stored with fewer digits than a double.
    """
    summary, features = problem.summary, Summary.FEATURES
    if problem.form.layers is not None:  # Their penalty settles the smooth columns, even the empty ones.
        free = np.flatnonzero(problem.form.layers < 0)
        alone = Problem(summary.keeping(free), Form(problem.intercept), problem.penalty)
        found = find_redundant(alone, np.broadcast_to(rounding, len(summary.shift))[np.r_[0, free + 1, -1]])
        return {int(free[feature]): free[causes].tolist() for feature, causes in found.items()}
    is_empty = summary.constant if problem.intercept else summary.sizes == 0
    redundant: dict[int, list[int]] = {int(feature): [] for feature in np.flatnonzero(is_empty[features])}
    if problem.penalty.shrinks:
        return redundant

    # From here on, positions are among theta's columns.
    sizes = summary.sizes[problem.theta_columns]
    spreads = summary.spreads[problem.theta_columns] if problem.intercept else sizes
    # What rounding can leave of a column: its stored values have about 15 digits, and QR loses a few.
    noise = ((1e-14 + rounding) * summary.sizes + 1e-11 * summary.between)[problem.theta_columns]
    noise += 1e-12 * spreads
    first = problem.features.start
    columns = [column for column in range(len(sizes)) if column - first not in redundant]
    factor = triangular(problem.factor[:, columns]) if redundant else problem.factor[:-1, :-1]
    at = 1
    while at < len(columns):
        column, earlier, left = columns[at], columns[:at], abs(factor[at, at])
        if left <= 1e-3 * spreads[column] + noise[column]:
            overseer().check()
            weights = np.abs(solve_triangular(factor[:at, :at], factor[:at, at]))
            if left <= noise[column] + weights @ noise[earlier]:
                matters = weights * spreads[earlier] > max(1e-7 * spreads[column], 10 * left)
                redundant[column - first] = [
                    cause - first for cause in compress(earlier, matters) if cause >= first
                ]
                factor = qr_delete(np.eye(len(factor)), factor, at, which="col", check_finite=False)[1][:-1]
                del columns[at]
                continue
        at += 1
    return dict(sorted(redundant.items()))


def independent_features(summary: Summary, redundant: dict[int, list[int]]) -> list[int]:
    return [feature for feature in range(summary.feature_count) if feature not in redundant]


def prediction_weights(problem: Problem) -> np.ndarray:
    """w such that w·([1 X] - shift) is the shifted prediction. Redundant features get 0."""
    kept = independent_features(problem.summary, find_redundant(problem))
    weights = np.zeros(1 + problem.summary.feature_count)
    if kept or problem.intercept:
        columns = [feature + 1 for feature in kept]
        smaller = Problem(problem.summary.keeping(kept), problem.form.for_predicting(kept), problem.penalty)
        weights[[0, *columns] if problem.intercept else columns] = smaller.solve().shifted
    return weights


def relations(summary: Summary, intercept: bool, redundant: dict[int, list[int]]) -> np.ndarray:
    """Weights that give each redundant feature from [1, the others], in original units: one row each."""
    kept = np.array([-1, *independent_features(summary, redundant)]) + 1
    dropped = np.array(list(redundant), int) + 1
    result = np.zeros((len(dropped), len(kept)))
    result[:, 0] = summary.means[dropped]
    if (varying := ~summary.constant[dropped]).any():
        first = 0 if intercept else 1
        count = len(kept) - first
        factor = triangular(summary.factor[:, [*kept[first:], *dropped[varying]]])
        result[varying, 0] = 0
        result[varying, first:] = solve_triangular(factor[:count, :count], factor[:count, count:]).T
        result[varying, 0] += summary.shift[dropped[varying]] - result[varying] @ summary.shift[kept]
    return result
