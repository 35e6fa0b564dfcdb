"""Ridge: a penalty on the sum of the squared thetas, each taken per standard deviation of its column."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from linreg.effort import overseer
from linreg.solvers.normal_equation import Solution, solution_at
from linreg.solvers.passes import Rows
from linreg.solvers.penalties.penalty import NoPenalty, Penalty
from linreg.solvers.products import Products, Square
from linreg.solvers.standard import Standard

if TYPE_CHECKING:
    from linreg.solvers.problem import Problem

_MANY = 500  # Columns and rows. With fewer, the decomposition is quick.
_STEPS_PER_CHECK, _CLOSE = 10, 1e-7


@dataclass(frozen=True)
class Ridge(Penalty):
    kind = "ridge"

    def stored(self) -> object:
        return self.strength

    def ridge(self, problem: Problem) -> np.ndarray:
        return float(self.strength) * problem.sigma**2

    def solve(self, problem: Problem, rows: Rows | None = None) -> Solution:
        if len(problem.data_factor) > len(problem.sigma) / 2:
            return super().solve(problem, rows)
        standard = replace(problem, penalty=NoPenalty()).standard
        (slopes,) = standard.products.ridge_thetas(np.array([self.strength]))
        return solution_at(problem, standard.shifted_theta(slopes))

    def path(self, problem: Problem, standard: Standard, strengths: np.ndarray) -> Iterator[np.ndarray]:
        products = standard.products
        slopes = _by_lanczos(products, strengths) if products.largest_rank > _MANY else None
        return iter([standard.shifted_theta(products.ridge_thetas(strengths) if slopes is None else slopes)])


def _by_lanczos(products: Products, strengths: np.ndarray) -> np.ndarray | None:
    """Every strength's theta lies close to the first few of Xᵀy, (XᵀX)Xᵀy, and so on; None if it does not."""
    most, with_y = products.largest_rank // 5, products.with_y
    basis, images = np.empty((2, most, len(with_y)))
    following, size = with_y, np.linalg.norm(with_y)
    for count in range(1, most + 1):
        if not following.any():
            break
        known = basis[:count]
        known[-1] = following / np.linalg.norm(following)
        images[count - 1] = following = products.times(known[-1])
        for _ in range(2):  # Once leaves rounding errors that would grow.
            following -= known @ following @ known
        if count % _STEPS_PER_CHECK == 0:
            overseer().check()
            within = Square(known @ images[:count].T, known @ with_y).ridge_thetas(strengths)
            # What each theta leaves of its normal equation lies along the next direction.
            if np.abs(within[:, -1]).max() * np.linalg.norm(following) < _CLOSE * size:
                return within @ known
    return None
