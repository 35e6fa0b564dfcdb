"""How small to keep the thetas of each layer of the smooth terms: as small as makes the rows most likely."""

import numpy as np

from linreg.effort import overseer
from linreg.solvers.summary import JITTER, invert

_MOST_ROUNDS, _FEWEST_ROUNDS = 30, 5
_EFFORT = 1e10  # Rounds times the cube of the width.
_SETTLED = 0.01  # In thetas' worth of freedom.
_FIRST_GUESS, _WEAKEST = 10, 1e-5  # In rows' worth of a layer's columns.
# Half a made-up theta joins each layer. It explains this share of the noise, and steadies a layer of few.
_PRIOR_THETAS, _PRIOR_SHARE = 0.5, 0.003


def learn_smoothing(
    products: np.ndarray, layers: np.ndarray, rows: int, design_effects: np.ndarray
) -> np.ndarray:
    """The penalty on each theta's square.

    `products` are those of theta's columns and y, and `layers` is -1 for a column that is free. This is
    Fellner and Schall's update: a layer's thetas should be as large as the freedom that they use.
    `design_effects` has, for each column, the factor by which correlated rows inflate the noise in its theta.
    """
    square, with_y, total = products[:-1, :-1], products[:-1, -1], products[-1, -1]
    is_smooth = layers >= 0
    layer = np.unique(layers[is_smooth], return_inverse=True)[1]
    inflations = np.bincount(layer, design_effects[is_smooth]) / np.bincount(layer)
    sizes = np.bincount(layer, np.diag(square)[is_smooth]) / rows
    sizes = np.where(sizes > 0, sizes, 1) * inflations
    strengths, used = _FIRST_GUESS * sizes, np.zeros(len(sizes))
    # Keeps a free column that follows from others from stopping Cholesky.
    penalties = JITTER * np.where(np.diag(square) > 0, np.diag(square), 1)
    for _ in overseer().steps(range(int(np.clip(_EFFORT / len(square) ** 3, _FEWEST_ROUNDS, _MOST_ROUNDS)))):
        penalties[is_smooth] = strengths[layer]
        inverse = invert(np.linalg.cholesky(square + np.diag(penalties), upper=True))
        theta = inverse @ (with_y @ inverse)
        freedoms = 1 - penalties * np.einsum("ij,ij->i", inverse, inverse)
        before, used = used, np.maximum(np.bincount(layer, freedoms[is_smooth]), 0)
        if np.abs(used - before).max() < _SETTLED:
            break
        error = max(total - theta @ with_y - penalties @ theta**2, JITTER * total)
        noise = inflations * error / max(rows - freedoms @ design_effects, design_effects.max())
        expected = np.bincount(layer, theta[is_smooth] ** 2) / noise + _PRIOR_THETAS * _PRIOR_SHARE / sizes
        strengths = np.maximum((used + _PRIOR_THETAS) / expected, max(_WEAKEST, JITTER * rows) * sizes)
    return np.where(is_smooth, penalties, 0)
