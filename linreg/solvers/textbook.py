"""The textbook's four functions on arrays, as fronts on the same solvers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linreg.double_double import Precise
from linreg.errors import DataError
from linreg.options import check_option
from linreg.solvers.arguments import check_descent
from linreg.solvers.dependence import find_redundant, independent_features
from linreg.solvers.descent import batch_steps, cost, follow
from linreg.solvers.problem import Form, Problem
from linreg.solvers.summary import central_shift, summarize


@dataclass(frozen=True)
class _Arrays:
    x: np.ndarray
    y: np.ndarray

    @property
    def count(self) -> int:
        return len(self.x)

    @property
    def width(self) -> int:
        return self.x.shape[1] + 2

    def block(self, rows: slice | np.ndarray, shift: np.ndarray) -> np.ndarray:
        y = self.y[rows]
        return np.vstack([np.ones_like(y), self.x[rows].T, y]) - shift[:, None]

    def precise_block(self, rows: slice | np.ndarray, shift: np.ndarray) -> Precise:
        return Precise(self.block(rows, np.zeros_like(shift))) - Precise(shift[:, None])

    def problem(self) -> Problem:
        """X brings its own column of ones."""
        return Problem(summarize(self, np.zeros(self.width)), Form(intercept=False))

    def cost_factor(self) -> np.ndarray:
        return self.problem().factor / np.sqrt(self.count)


def _finite(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must be an array of numbers.") from error
    if not array.size or not np.isfinite(array).all():
        raise DataError(f"{name} is empty or holds a missing or infinite value. Remove those rows first.")
    return array


def _matrix(values: ArrayLike) -> np.ndarray:
    x = _finite(values, "X")
    if x.ndim not in (1, 2):
        raise DataError("X must have one row per example and one column per feature.")
    return x.reshape(len(x), -1)


def _vector(values: ArrayLike, name: str, length: int, per: str) -> np.ndarray:
    vector = _finite(values, name).ravel()
    if len(vector) != length:
        raise DataError(f"{name} has {len(vector):,} values, but needs one per {per} of X: {length:,}.")
    return vector


def _examples(X: ArrayLike, y: ArrayLike) -> _Arrays:
    x = _matrix(X)
    return _Arrays(x, _vector(y, "y", len(x), "row"))


def feature_normalize(X: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(X - mu) / sigma, mu and sigma. A constant column gets sigma 1."""
    x = _matrix(X)
    rows = _Arrays(x, np.zeros(len(x)))
    problem = Problem(summarize(rows, central_shift(rows)))
    return ((x - problem.mu) / problem.sigma).reshape(np.shape(X)), problem.mu, problem.sigma


def compute_cost(X: ArrayLike, y: ArrayLike, theta: ArrayLike) -> float:
    """‖X theta - y‖² / 2m. X includes the column of ones."""
    rows = _examples(X, y)
    return float(cost(rows.cost_factor(), np.r_[_vector(theta, "theta", rows.x.shape[1], "column"), -1]))


def gradient_descent(
    X: ArrayLike, y: ArrayLike, theta: ArrayLike, alpha: float, iterations: int
) -> tuple[np.ndarray, np.ndarray]:
    """The final theta, and the cost after each update. A diverging run stops early, so has fewer costs."""
    for name, value in {"alpha": alpha, "iterations": iterations}.items():
        check_option(name, value, value is not None, "a number above 0")
    check_descent(alpha, iterations)
    rows = _examples(X, y)
    start, factor = _vector(theta, "theta", rows.x.shape[1], "column"), rows.cost_factor()
    trace = follow(batch_steps(factor, start, alpha, iterations), factor, start)
    return trace.path[-1], trace.costs


def normal_equation(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """The theta that solves XᵀX theta = Xᵀy. A column that follows from earlier ones gets 0."""
    rows = _examples(X, y)
    theta = np.zeros(rows.x.shape[1])
    if rows.count < len(theta):
        raise DataError(f"X has fewer rows ({rows.count}) than columns ({len(theta)}). Add rows.")
    whole = rows.problem()
    if kept := independent_features(whole.summary, find_redundant(whole)):
        problem = Problem(whole.summary.keeping(kept), whole.form)
        theta[kept] = problem.solve(_Arrays(rows.x[:, kept], rows.y)).theta
    return theta
