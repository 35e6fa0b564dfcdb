"""One descent step on the user's rows, done three ways and timed."""

import inspect
import timeit
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linreg.descent.run import Run, examples
from linreg.model.training import Training

_MOST_CELLS = 100_000


def with_loops(X: list[list[float]], y: list[float], theta: list[float], alpha: float) -> list[float]:
    m, n = len(X), len(theta)
    gradient = [0.0] * n
    for i in range(m):
        error = -y[i]
        for j in range(n):
            error += X[i][j] * theta[j]
        for j in range(n):
            gradient[j] += error * X[i][j] / m
    return [theta[j] - alpha * gradient[j] for j in range(n)]


def with_matrices(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return theta - alpha / len(y) * (X.T @ (X @ theta - y))


def with_summary(XtX: np.ndarray, Xty: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    # XtX = X.T @ X / m and Xty = X.T @ y / m come from one pass, before the first step.
    return theta - alpha * (XtX @ theta - Xty)


@dataclass(frozen=True)
class Way:
    name: str
    code: str
    theta: np.ndarray
    seconds: float


def three_ways(training: Training, run: Run) -> tuple[tuple[int, int], list[Way]]:
    """The shape of X, and the first batch step from the start of `run`, without any penalty."""
    most_rows = max(1, _MOST_CELLS // training.dataset.width)
    rows = examples(training, normalize=run.settings.normalize, rows=slice(most_rows))
    X, y, theta = np.ascontiguousarray(rows[:, :-1]), rows[:, -1].copy(), run.landscape.start
    alpha = run.alpha

    def way(name: str, step: Callable, repeats: int, *arguments: object) -> Way:
        seconds = min(timeit.repeat(lambda: step(*arguments, alpha), number=repeats, repeat=3)) / repeats
        return Way(name, inspect.getsource(step), np.array(step(*arguments, alpha)), seconds)

    return X.shape, [
        way("Explicit loops", with_loops, 1, X.tolist(), y.tolist(), theta.tolist()),
        way("Matrix form", with_matrices, 10, X, y, theta),
        way("From the summary", with_summary, 10, X.T @ X / len(y), X.T @ y / len(y), theta),
    ]
