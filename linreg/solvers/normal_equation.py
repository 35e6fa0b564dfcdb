"""The exact solution: back-substitution on the summary, refined against the rows where that matters."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from linreg.double_double import Precise
from linreg.solvers.passes import Rows, each_part
from linreg.solvers.summary import Summary

if TYPE_CHECKING:
    from linreg.solvers.problem import Problem

_MOST_REFINEMENTS = 6


@dataclass(frozen=True)
class Solution:
    problem: Problem
    theta: np.ndarray  # In original units.
    shifted: np.ndarray  # Predictions use these units, in which large offsets do not cancel.

    @property
    def squared_error(self) -> float:
        return float(np.sum((self.problem.data_factor @ np.r_[self.shifted, -1]) ** 2))

    def with_zeros_held(self) -> Solution:
        """For a penalty that sets thetas to 0. Those then use no freedom, and add no leverage."""
        active = (self.shifted != 0) | np.r_[True, ~self.problem.is_shrunk][
            self.problem.theta_columns.start :
        ]
        return replace(self, problem=replace(self.problem, active=active))


def solve(problem: Problem, rows: Rows | None = None) -> Solution:
    """The features must be independent, or the penalty must make up for it."""
    factor = problem.factor[:-1, :-1]
    first_guess = solve_triangular(factor, problem.factor[:-1, -1])
    shifted = Precise(first_guess, np.zeros_like(first_guess))
    if rows is not None and problem.needs_care:
        shifted = _refine(problem, rows, shifted)
    return Solution(problem, _original_theta(problem, shifted), shifted.high)


def solution_at(problem: Problem, shifted: np.ndarray) -> Solution:
    return Solution(problem, _original_theta(problem, Precise(shifted, np.zeros_like(shifted))), shifted)


def _refine(problem: Problem, rows: Rows, shifted: Precise) -> Precise:
    """Newton steps whose columns, residuals and slopes have twice the digits."""

    def pull(part: slice) -> Precise:
        block = rows.precise_block(part, problem.summary.shift)
        columns = block[problem.theta_columns]
        residuals = block[-1] - (columns * shifted[:, None]).sum(axis=0)
        return (columns * residuals).sum(axis=1)

    for _ in range(_MOST_REFINEMENTS):
        slope = sum(each_part(rows, pull), Precise(-problem.ridges * shifted.high))
        step = cho_solve((problem.factor[:-1, :-1], False), slope.high, check_finite=False)
        if not np.isfinite(step).all():
            break
        shifted = shifted + Precise(step)
        if np.all(np.abs(step) <= 1e-10 * np.abs(shifted.high)):  # The next step would be far smaller still.
            break
    return shifted


def _original_theta(problem: Problem, shifted: Precise) -> np.ndarray:
    """Undoing shifts and centring cancels digits, so it is done with digits to spare."""
    if not problem.intercept:
        return shifted.high
    shift = problem.summary.shift
    intercept = (shifted * Precise(np.r_[1, -shift[Summary.FEATURES]])).sum(axis=0) + Precise(shift[-1])
    theta = Precise(np.r_[intercept.high, shifted.high[1:]], np.r_[intercept.low, shifted.low[1:]])
    if not problem.form.expansions:
        return theta.high
    exact = theta.fractions()
    for features, expansion in problem.form.expansions:
        places = np.r_[0, 1 + np.r_[features]]
        exact[places] = expansion @ exact[places]
    return exact.astype(float)
