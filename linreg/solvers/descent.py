"""Gradient descent. It iterates from its start and never sees the exact solution."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from linreg import limits

# A run stops once its cost is this many times the starting cost, long before anything overflows.
_BLOW_UP = 1e9
# The iterations whose theta is kept: all the early ones, then ever fewer.
_KEPT = np.unique(np.r_[np.arange(200), np.geomspace(200, limits.MAX_ITERATIONS, 800)].astype(int))

Steps = Iterator[np.ndarray]  # Chunks of successive (theta, -1), each of shape (steps, terms + 1).
Ending = Literal["completed", "blew up", "settled", "out of time"]


def batch_steps(
    factor: np.ndarray,
    start: np.ndarray,
    alpha: float,
    iterations: int,
    momentum: float = 0.0,
    pull: np.ndarray | None = None,
) -> Steps:
    """theta ← theta - (alpha / m) Xᵀ(X theta - y), plus momentum times the previous step.

    FᵀF is [X y]ᵀ[X y] / m, so on (theta, -1) the whole update is one small matrix.
    A lasso's `pull` then moves each theta towards 0, and no further: a proximal step.
    """
    step = _batch_step(factor, alpha)
    chunk = int(np.clip(1e8 // factor.size, 16, 2048))
    previous = theta = np.r_[start, -1.0]
    for done in range(0, iterations, chunk):
        path = np.empty((min(chunk, iterations - done), len(theta)))
        for following in path:
            step(theta, following)
            if momentum:
                following += momentum * (theta - previous)
            if pull is not None:
                _shrink(following[:-1], alpha * pull)
            previous, theta = theta, following
        yield path


def _batch_step(factor: np.ndarray, alpha: float) -> Callable[[np.ndarray, np.ndarray], object]:
    """It writes the next (theta, -1) into its second argument."""
    rows, width = factor.shape
    back = np.pad(alpha * factor[:, :-1].T, ((0, 1), (0, 0)))
    if 2 * rows < width:  # Two thin products then cost less than the square one.
        return lambda theta, following: np.subtract(theta, back @ (factor @ theta), following)
    return (np.eye(width) - back @ factor).dot


def _shrink(theta: np.ndarray, by: np.ndarray) -> None:
    theta -= np.maximum(np.minimum(theta, by), -by)


def minibatch_steps(
    examples: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    rows: int,
    penalty: np.ndarray,
    alpha: float,
    iterations: int,
    batch_size: int,
    seed: int,
    pull: np.ndarray | None = None,
) -> Steps:
    """The same update, each time on the next `batch_size` rows of a seeded shuffle.

    `examples` gives [X y] for the rows asked for, and `penalty` has made-up rows of [X y], per real row.
    """
    random = np.random.default_rng(seed)
    theta = np.r_[start, -1.0]
    batch_size = min(batch_size, rows)
    chunk = int(np.clip(500_000 // (batch_size * len(theta)), 1, 2048))
    ridge = penalty[:, :-1].T @ penalty
    order = np.empty(0, int)
    for done in range(0, iterations, chunk):
        steps = min(chunk, iterations - done)
        wanted = steps * batch_size
        if len(order) < wanted:
            epochs = math.ceil((wanted - len(order)) / rows)
            order = np.concatenate([order, *(random.permutation(rows) for _ in range(epochs))])
        batches = examples(order[:wanted]).reshape(steps, batch_size, -1)
        order = order[wanted:]
        path = np.empty((steps, len(theta)))
        for batch, following in zip(batches, path, strict=True):
            gradient = (batch @ theta @ batch)[:-1] / batch_size
            if len(penalty):
                gradient += ridge @ theta
            theta[:-1] -= alpha * gradient
            if pull is not None:
                _shrink(theta[:-1], alpha * pull)
            following[:] = theta
        yield path


def cost(factor: np.ndarray, points: np.ndarray, pull: np.ndarray | None = None) -> np.ndarray:
    """J at each (theta, -1): a sum of squares, so it cannot cancel near the minimum."""
    residuals = points @ factor.T
    squares = np.einsum("...i,...i->...", residuals, residuals) / 2
    return squares if pull is None else squares + np.abs(points[..., :-1]) @ pull


@dataclass(frozen=True)
class Trace:
    start_cost: float
    costs: np.ndarray  # After each update.
    iterations: np.ndarray  # Those whose theta is in `path`: 0, some between, and the last.
    path: np.ndarray  # Shape (len(iterations), terms).
    ending: Ending


def follow(
    steps: Steps,
    factor: np.ndarray,
    start: np.ndarray,
    settled: Callable[[np.ndarray], np.ndarray] | None = None,
    progress: Callable[[int], None] | None = None,
    max_seconds: float = math.inf,
    pull: np.ndarray | None = None,
) -> Trace:
    """Take the steps, recording every cost and some thetas, until they end or there is cause to stop."""
    deadline = time.perf_counter() + max_seconds
    start_cost = float(cost(factor, np.r_[start, -1], pull))
    ceiling = _BLOW_UP * max(start_cost, np.sum(factor[:, -1] ** 2) / 2)
    costs, marks, thetas = [np.empty(0)], [np.zeros(1, int)], [start[None]]
    done, last = 0, start
    ending: Ending = "completed"
    with np.errstate(over="ignore", invalid="ignore"):
        for path in steps:
            if time.perf_counter() > deadline and done:
                ending = "out of time"
                break
            chunk_costs, end = cost(factor, path, pull), len(path)
            if (wild := ~(chunk_costs <= ceiling)).any():
                first = int(wild.argmax())
                ending, end = "blew up", first + 1 if chunk_costs[first] < 1e300 else first
            if settled and (close := settled(path[:end, :-1])).any():
                ending, end = "settled", int(close.argmax()) + 1
            kept = _KEPT[(done < _KEPT) & (done + end >= _KEPT)]
            costs.append(chunk_costs[:end])
            marks.append(kept)
            thetas.append(path[kept - done - 1, :-1])
            done, last = done + end, path[end - 1, :-1] if end else last
            if ending != "completed":
                break
            if progress:
                progress(done)
    iterations, rows = np.unique(np.concatenate([*marks, [done]]), return_index=True)
    return Trace(start_cost, np.concatenate(costs), iterations, np.vstack([*thetas, last])[rows], ending)
