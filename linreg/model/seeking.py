"""The value of one input at which a prediction reaches a wanted one."""

from collections.abc import Callable

import numpy as np

_POINTS, _ROUNDS = 257, 4


def seek(
    predict: Callable[[np.ndarray], np.ndarray], low: float, high: float, start: float, wanted: float
) -> tuple[float | None, np.ndarray]:
    """The crossing nearest to `start`, if there is one, and the predictions that were seen on the way."""
    # Half the points crowd towards the low end, where a skewed column has most of its rows.
    shares = np.union1d(np.linspace(0, 1, _POINTS), np.geomspace(1e-5, 1, _POINTS))
    grid = np.union1d(low + shares * (high - low), np.clip(start, low, high))
    seen = predictions = predict(grid)
    tolerance = 1e-6 * (np.fmax.reduce(seen) - np.fmin.reduce(seen))
    for attempt in range(_ROUNDS):
        sides = np.sign(predictions - wanted)
        crossings = np.flatnonzero(sides[:-1] * sides[1:] <= 0)
        if not len(crossings):
            return None, seen
        at = crossings[np.abs(np.clip(start, grid[crossings], grid[crossings + 1]) - start).argmin()]
        if attempt < _ROUNDS - 1:
            grid = np.linspace(grid[at], grid[at + 1], _POINTS)
            predictions = predict(grid)
    ends = np.array([at, at + 1])
    best = ends[np.lexsort([np.abs(grid[ends] - start), np.abs(predictions[ends] - wanted)])[0]]
    # A derived column may make the prediction jump over the wanted one.
    return float(grid[best]) if abs(predictions[best] - wanted) <= tolerance else None, seen
