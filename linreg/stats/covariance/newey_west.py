"""Errors that carry over from one period to the next."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from linreg.solvers.normal_equation import Solution
from linreg.solvers.passes import sums_by_code
from linreg.solvers.problem import Problem
from linreg.stats.covariance.clustered import Clustered
from linreg.stats.covariance.estimator import Covariance, Estimator, Sample, compute_covariance_shortfall
from linreg.stats.covariance.scores import score_sums
from linreg.stats.covariance.units import directions, shares_of_few, unsmoothed
from linreg.stats.inference import residual_freedom
from linreg.terms import Category
from linreg.terms.dataset import Dataset
from linreg.terms.pooled import Pooled

_MOST_PERSISTENCE = 0.97
_MANY_LEVELS = 4
_BRIEF = 0.5  # Of the time, in windows. A trend rests on a little more.


@dataclass(frozen=True)
class NeweyWest(Estimator):
    """Rows of one period are summed first (Driscoll and Kraay).

    With `group`, its clustered errors are added.
    """

    kind = "newey-west"
    has_few_units = True
    time: str
    group: str | None = None

    def __str__(self) -> str:
        return f"Newey–West by {self.time}" + (f", and clustered by {self.group}" if self.group else "")

    def estimate(self, solution: Solution, sample: Sample) -> Covariance:
        rows, codes = sample.rows, sample.codes(self.time)
        basis, leading = _levels_last(solution.problem, rows)
        scores = score_sums(solution, rows, codes) @ basis
        periods, problem = len(scores), solution.problem
        # Lags alone miss most of a slow drift, so the part that simply carries over is taken out first.
        persistence = _persistence(scores)
        fresh = (scores[1:] - persistence * scores[:-1]) / (1 - persistence)
        lags = math.ceil(math.sqrt(periods))
        # The fit follows a slow drift as it would a few independent rows, and so hides more of the error.
        slowest = persistence[:leading].max()
        independent = max(2, periods * (1 - slowest) / (1 + slowest))
        hidden = max(problem.rows / residual_freedom(problem), 1 + 2 / independent)
        middle = _bartlett(fresh @ basis.T, lags) * periods / (periods - 1) * hidden
        # A long window, or few independent periods, makes the estimate noisy. Few degrees of freedom say so.
        freedom = max(2.0, min(1.5 * periods / lags, independent / 2))
        leverage, windows = sample.reach(solution), codes // lags
        brief = shares_of_few(problem, rows, leverage, windows, unsmoothed(rows, problem), _BRIEF).thetas
        if len(brief):
            middle = middle + _missed(solution, rows, codes, brief, middle)
        if not self.group:
            return Covariance(self, middle, freedom)
        within = Clustered(self.group).estimate(solution, sample)
        return Covariance(self, middle + within.middle, min(freedom, within.freedom), within.few_units)


def _levels_last(problem: Problem, rows: Dataset) -> tuple[np.ndarray, int]:
    """A basis for R·theta, and how many of its directions the other thetas need, apart from levels.

    One state's errors persist far more than a slope's do, and must not lend it their persistence.
    """
    is_level = np.zeros(len(rows.design.places), bool)
    for stretch in rows.design.stretches:
        has_levels = any(isinstance(factor, Category | Pooled) for factor in stretch.term.factors)
        is_level[stretch.features] = has_levels and len(stretch.positions) >= _MANY_LEVELS
    first, identity = problem.features.start, np.eye(len(problem.ridges))
    if not is_level.any():
        return identity, len(identity)
    # With an intercept, the first direction is that of the overall mean.
    leading = np.vstack([identity[:first], directions(problem, first + np.flatnonzero(~is_level))])
    return np.linalg.qr(leading.T, mode="complete")[0], len(leading) or len(identity)


def _missed(
    solution: Solution, rows: Dataset, codes: np.ndarray, brief: np.ndarray, middle: np.ndarray
) -> np.ndarray:
    """The theta of a brief event fits away the very errors that would show its variance.

    So this moves the event to every other time, and gives what `middle` lacks of the variance seen there.
    """
    problem, periods = solution.problem, int(codes.max()) + 1
    sums = sums_by_code(rows, problem.summary.shift, codes, periods, lambda _, block: block[0])
    basis = np.linalg.qr(directions(problem, brief).T)[0]
    pulls = (problem.inverse @ basis).T @ sums[problem.theta_columns]
    misses = (sums[-1] - solution.shifted @ sums[problem.theta_columns]) / sums[0]
    elsewhere = np.fft.irfft(np.fft.rfft(pulls).conj() * np.fft.rfft(misses), periods)
    return compute_covariance_shortfall(middle, basis, elsewhere)


def _persistence(scores: np.ndarray) -> np.ndarray:
    """Each column's correlation with the period before, less its bias in a short series."""
    squares = np.maximum(np.sum(scores[:-1] ** 2, axis=0), 1e-300)
    correlation = np.sum(scores[1:] * scores[:-1], axis=0) / squares
    most = min(_MOST_PERSISTENCE, 1 - 1 / math.sqrt(len(scores)))  # Sul, Phillips and Choi's bound.
    return np.clip(correlation + (2 + 4 * correlation) / len(scores), 0, most)


def _bartlett(scores: np.ndarray, lags: int) -> np.ndarray:
    """Products of scores, with weights that fall to 0 at `lags` apart. Moving sums give them all at once."""
    means = uniform_filter1d(np.pad(scores, ((lags, lags), (0, 0))), lags, axis=0, mode="constant")
    return lags * means.T @ means
