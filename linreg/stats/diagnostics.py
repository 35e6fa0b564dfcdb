"""Measures of what the residuals say about a model's assumptions."""

import math

import numpy as np
from scipy import special

from linreg.solvers.normal_equation import Solution
from linreg.stats.inference import noise_variance, parameters, residual_freedom
from linreg.stats.residuals import Residuals


def studentized(solution: Solution, residuals: Residuals) -> np.ndarray:
    """Each residual in units of its own standard deviation (internally studentised)."""
    return residuals.weighted / np.sqrt(residuals.freedom * (noise_variance(solution) or math.nan))


def externally_studentized(solution: Solution, residuals: Residuals) -> np.ndarray:
    """The same, by the deviation of the fit without that row.

    A gross error then cannot hide behind itself.
    """
    scores, freedom = studentized(solution, residuals), residual_freedom(solution.problem)
    return scores * np.sqrt(max(0, freedom - 1) / np.maximum(freedom - scores**2, 1e-12))


def outlier_test(solution: Solution, residuals: Residuals) -> tuple[np.ndarray, np.ndarray]:
    """Those scores, and Bonferroni's p: at most the chance that any of so many rows lies that far out."""
    scores = externally_studentized(solution, residuals)
    p = np.ones(len(scores))
    far = np.abs(scores) > 2
    p[far] = 2 * len(scores) * special.stdtr(residual_freedom(solution.problem) - 1, -np.abs(scores[far]))
    return scores, p


def cooks_distance(solution: Solution, residuals: Residuals) -> np.ndarray:
    odds = residuals.leverage / residuals.freedom
    return studentized(solution, residuals) ** 2 * odds / parameters(solution.problem)


def normal_quantiles(values: np.ndarray, most: int = 240) -> tuple[np.ndarray, np.ndarray]:
    """Points of a Q-Q plot. Past `most`, the middle is thinned and both tails are kept whole."""
    ordered = np.sort(values[np.isfinite(values)])
    ranks = np.arange(len(ordered))
    if len(ordered) > most:
        lower = np.r_[np.arange(most // 6), np.geomspace(most // 6, len(ordered) // 2, most // 3)].astype(int)
        ranks = np.unique(np.r_[lower, len(ordered) - 1 - lower])
    return special.ndtri((ranks + 0.5) / max(1, len(ordered))), ordered[ranks]


def bend(x: np.ndarray, residuals: np.ndarray) -> tuple[float, float]:
    """The share of the squared error that a parabola in x would remove, and its p-value."""
    centred = (x - x.mean()) / (x.std() or 1)
    square = centred**2 - 1
    square -= centred * (square @ centred) / len(x)
    if square @ square < 1e-9 * len(x) or not residuals.any() or len(x) < 5:
        return 0.0, 1.0
    share = min(float((square @ residuals) ** 2 / (square @ square) / (residuals @ residuals)), 1 - 1e-12)
    return share, float(special.fdtrc(1, len(x) - 3, share / (1 - share) * (len(x) - 3)))


def residuals_of_line(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """In units of their standard deviation."""
    x, y = x - x.mean(), y - y.mean()
    residuals = y - x * (x @ y) / (x @ x or 1)
    return residuals / (residuals.std() or 1)


def fan(fitted: np.ndarray, residuals: np.ndarray) -> tuple[float, float]:
    """Spread in the top third of predictions over that in the bottom third, and its p-value."""
    low, high = (residuals[side] for side in _outer_thirds(fitted))
    if min(len(low), len(high)) < 3 or not low.any() or not high.any():
        return 1.0, 1.0
    variances = float(np.mean(high**2) / np.mean(low**2))
    below = float(special.fdtr(len(high), len(low), variances))
    return math.sqrt(variances), 2 * min(below, 1 - below)


def _outer_thirds(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.quantile(values, [1 / 3, 2 / 3])
    return values <= low, values >= high


def far_out(scores: np.ndarray) -> tuple[float, float]:
    """The share of studentised residuals beyond ±3, and the chance of so many in a normal sample."""
    count = int(np.count_nonzero(np.abs(scores) > 3))
    return count / len(scores), float(special.bdtrc(count - 1, len(scores), 2 * special.ndtr(-3)))
