"""A problem with only the thetas that a penalty shrinks, each per standard deviation of its column."""

from dataclasses import dataclass

import numpy as np

from linreg.solvers.products import FromRows, Products, Square
from linreg.solvers.summary import invert, solve_definite, triangular


@dataclass(frozen=True)
class Standard:
    products: Products  # Of what the other thetas leave of the shrunk columns and of y.
    weight: float  # Of all the rows together.
    is_shrunk: np.ndarray
    sigma: np.ndarray
    others: np.ndarray  # The other thetas' fit to each shrunk column and, last, to y.

    def shifted_theta(self, slopes: np.ndarray) -> np.ndarray:
        """All of it, from a solution of this smaller problem. Several solutions give a row each."""
        theta = np.empty((*slopes.shape[:-1], len(self.is_shrunk)))
        theta[..., self.is_shrunk] = slopes / self.sigma
        theta[..., ~self.is_shrunk] = self.others[:, -1] - slopes / self.sigma @ self.others[:, :-1].T
        return theta


def standard_form(factor: np.ndarray, weight: float, is_shrunk: np.ndarray, sigma: np.ndarray) -> Standard:
    """`factor` is that of theta's columns and y."""
    count = np.count_nonzero(~is_shrunk)
    if is_shrunk[:count].any():  # The others must come first.
        factor = triangular(factor[:, np.r_[np.argsort(is_shrunk, kind="stable"), -1]])
    others, left = invert(factor[:count, :count]) @ factor[:count, count:], factor[count:, count:]
    products = FromRows(np.ascontiguousarray((left[:, :-1] / sigma).T), left[:, -1])
    return Standard(products, weight, is_shrunk, sigma, others)


def standard_of_products(
    products: np.ndarray, weight: float, is_shrunk: np.ndarray, sigma: np.ndarray
) -> Standard:
    """The same from the cross-products of theta's columns and y, which spares factoring them."""
    free, kept = np.flatnonzero(~is_shrunk), np.r_[is_shrunk, True]
    across = products[free][:, kept]
    others = solve_definite(products[np.ix_(free, free)], across)
    left = products[kept].compress(kept, axis=1)
    left -= np.dot(across.T, others)
    left[:-1] /= sigma[:, None]
    left[:, :-1] /= sigma
    return Standard(Square(left[:-1, :-1], left[-1, :-1]), weight, is_shrunk, sigma, others)
