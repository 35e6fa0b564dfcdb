"""The exact minimum of ‖Xθ − y‖² / 2 + pull |θ| + ridge θ² / 2.

Once it is known which thetas are 0, and the signs of the rest, those solve a normal equation. So this
guesses the signs, solves, and mends the guess. It is Lee, Battle, Raina and Ng's feature-sign search.
"""

import numpy as np

from linreg.effort import overseer
from linreg.solvers.products import Products
from linreg.solvers.summary import solve_definite

_FEWEST_ENTERING = 25
_TRIFLE = 1e-13  # Of a column's sum of squares. It keeps dependent columns solvable.
_MOST_ROUNDS = 1_000  # Every round lowers the cost, so only rounding could use these up.


class ActiveSet:
    """Each solution starts from the one before."""

    def __init__(self, products: Products) -> None:
        self._products, self._with_y = products, products.with_y
        self._slack = 1e-11 * np.abs(self._with_y).max(initial=0)
        self._theta, self._slopes = np.zeros(len(self._with_y)), self._with_y

    def solve(self, pull: float, ridge: float) -> np.ndarray:
        theta, active = self._theta, np.flatnonzero(self._theta)
        entering = self._entering(pull, active)
        for _ in range(_MOST_ROUNDS):
            overseer().check()
            tried = np.concatenate([active, entering])
            signs = np.sign(np.concatenate([theta[active], self._slopes[entering]]))
            theta[tried] = _keeping_signs(
                self._square(tried, ridge), self._with_y[tried] - pull * signs, theta[tried], signs
            )
            active, before = tried[theta[tried] != 0], entering
            self._slopes = self._with_y - self._products.times(theta[active], active)
            entering = self._entering(pull, active)
            if not len(entering) or np.array_equal(entering, before):
                break
        return theta.copy()

    def _entering(self, pull: float, active: np.ndarray) -> np.ndarray:
        """Of the thetas at 0, those that the squared error draws away harder than the penalty holds them."""
        excess = np.abs(self._slopes) - (pull + self._slack)
        excess[active] = 0
        drawn = np.flatnonzero(excess > 0)
        return drawn[np.argsort(-excess[drawn])[: max(_FEWEST_ENTERING, len(active) // 2)]]

    def _square(self, which: np.ndarray, ridge: float) -> np.ndarray:
        square = self._products.among(which)
        np.fill_diagonal(square, square.diagonal() * (1 + _TRIFLE) + ridge)
        return square


def _keeping_signs(square: np.ndarray, right: np.ndarray, theta: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Move theta towards the solution of square θ = right. One that would change its sign stops at 0."""

    def cost(point: np.ndarray) -> float:
        return float(point @ (square @ point / 2 - right))

    is_free, aim = np.ones(len(theta), bool), solve_definite(square, right)
    while (crosses := aim * signs < 0).any():
        if (never_left := crosses & (theta == 0)).any():
            is_free &= ~never_left
        elif cost(stopped := np.where(crosses, 0, aim)) < cost(theta):
            theta, is_free = stopped, is_free & ~crosses
        else:
            shares = np.divide(theta, theta - aim, out=np.ones(len(theta)), where=crosses)
            first = np.flatnonzero(crosses)[shares[crosses].argmin()]
            theta = theta + shares[first] * (aim - theta)
            theta[first], is_free[first] = 0, False
        aim = np.zeros(len(theta))
        aim[is_free] = solve_definite(square[is_free][:, is_free], right[is_free])
    return aim
