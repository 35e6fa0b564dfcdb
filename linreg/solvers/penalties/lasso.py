"""The lasso and the elastic net: a penalty on the thetas' absolute values, which sets the weak ones to 0."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from linreg.errors import DataError
from linreg.solvers.active_set import ActiveSet
from linreg.solvers.normal_equation import Solution, solution_at
from linreg.solvers.passes import Rows
from linreg.solvers.penalties.penalty import NoPenalty, Penalty
from linreg.solvers.standard import Standard

if TYPE_CHECKING:
    from linreg.solvers.problem import Problem

_FULL = 0.9  # Thetas kept, per row.
_STEP = 0.77  # From one strength to the next along a path.
_STRENGTHS, _STRENGTHS_IF_WIDE = 45, 27  # With few rows, the weaker ones would only fit the noise.


@dataclass(frozen=True)
class Lasso(Penalty):
    """It adds strength × (mix |θ| + (1 − mix) θ² / 2) to the cost, for each θ per standard deviation."""

    kind = "lasso"
    patience = 4
    mix: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.mix, Real) and 0 < self.mix <= 1):
            raise DataError("mix must be above 0 and at most 1. For a mix of 0, use Ridge.")
        object.__setattr__(self, "mix", float(self.mix))

    def __str__(self) -> str:
        return "lasso" if self.mix == 1 else "elastic net"

    def ridge(self, problem: Problem) -> np.ndarray:
        return float(self.strength) * (1 - self.mix) * problem.summary.weight * problem.sigma**2

    def pull(self, problem: Problem) -> np.ndarray:
        return float(self.strength) * self.mix * problem.sigma * problem.is_shrunk

    def solve(self, problem: Problem, rows: Rows | None = None) -> Solution:
        """Coming down from a strength that keeps nothing is quicker than starting at the one wanted."""
        bare = replace(problem, penalty=NoPenalty())
        stronger = self.strengths(bare)[::2]
        *_, (shifted,) = self.path(
            bare, bare.standard, np.r_[stronger[stronger > self.strength], self.strength]
        )
        return solution_at(problem, shifted).with_zeros_held()

    def strengths(self, problem: Problem) -> np.ndarray:
        with_y = problem.standard.products.with_y
        keeps_nothing = np.abs(with_y).max(initial=0) / problem.summary.weight / self.mix
        count = _STRENGTHS if problem.rows > len(problem.ridges) else _STRENGTHS_IF_WIDE
        return (keeps_nothing or 1) * _STEP ** np.arange(count)

    def is_saturated(self, theta: np.ndarray, rows: int) -> bool:
        return self.mix == 1 and bool(np.count_nonzero(theta) > _FULL * rows)

    def path(self, problem: Problem, standard: Standard, strengths: np.ndarray) -> Iterator[np.ndarray]:
        solver = ActiveSet(standard.products)
        for total in strengths * standard.weight:
            yield standard.shifted_theta(solver.solve(total * self.mix, total * (1 - self.mix)))[None]
