"""Errors that are independent, but of any size."""

import math
from dataclasses import dataclass

import numpy as np

from linreg.solvers.normal_equation import Solution
from linreg.solvers.passes import total
from linreg.stats.covariance.estimator import Covariance, Estimator, Sample
from linreg.stats.covariance.units import TELLING_LEVERAGE, rows_behind
from linreg.stats.inference import noise_variance, residual_freedom
from linreg.stats.residuals import SOLITARY, Residuals, project
from linreg.stats.summaries import get_level_penalty_rows, products_of
from linreg.terms.dataset import Dataset


@dataclass(frozen=True)
class HC3(Estimator):
    kind = "hc3"

    def __str__(self) -> str:
        return "HC3"

    def estimate(self, solution: Solution, sample: Sample) -> Covariance:
        problem, rows = solution.problem, sample.rows
        if not rows.design.absorbed and rows.split and not problem.needs_care:
            middle, leverage = _by_level_sums(solution, rows, sample.residuals())
        else:
            middle, leverage = _in_one_pass(solution, rows)
        if rows.design.has_random_intercepts:
            # The penalty on each level is one more observation, with the usual variance.
            whitened = get_level_penalty_rows(rows.design)[:, problem.theta_columns] @ problem.inverse
            middle = middle + noise_variance(solution) * whitened.T @ whitened
        is_telling = (leverage > TELLING_LEVERAGE) & (leverage < SOLITARY)
        behind = rows_behind(problem, rows, np.flatnonzero(is_telling))
        # Even one row that all but decides a theta is tested against the others, by being left out.
        few = {theta: max(2.0, count) for theta, count in behind.items()}
        return Covariance(self, middle, residual_freedom(problem), few)


def _sizes(solution: Solution, residuals: np.ndarray, leverage: np.ndarray) -> np.ndarray:
    """Each row counts by its leave-one-out residual. One with leverage 1 has none, so gets the usual size."""
    with np.errstate(all="ignore"):
        return np.where(leverage < SOLITARY, residuals / (1 - leverage), math.sqrt(noise_variance(solution)))


def _in_one_pass(solution: Solution, rows: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The covariance of R·theta, and each row's leverage."""
    leverages = np.empty(rows.count)

    def products(part: slice, block: np.ndarray) -> np.ndarray:
        fitted, leverage, scores = project(solution, block)
        if rows.design.level_means:
            leverage += block[0] ** 2 * rows.level_leverage(part)
        leverages[part] = leverage
        scores *= _sizes(solution, block[-1] - fitted, leverage)
        return np.dot(scores, scores.T)

    return total(rows, solution.problem.summary.shift, products), leverages


def _by_level_sums(solution: Solution, rows: Dataset, residuals: Residuals) -> tuple[np.ndarray, np.ndarray]:
    """The same, without building a large category's columns."""
    problem, thetas = solution.problem, solution.problem.theta_columns
    scaled = rows.scaled(_sizes(solution, residuals.weighted, residuals.leverage))
    products = products_of(scaled, problem.summary.shift)
    return problem.inverse.T @ products[thetas, thetas] @ problem.inverse, residuals.leverage
