"""Which two terms act together: a look at the residuals against every product of their columns."""

from collections.abc import Sequence

import numpy as np

# The sizes that a pair's effect might have, as its share of the noise.
_SIZES = (0.001, 0.004, 0.016, 0.06, 0.25)
_FURTHEST = 2.5  # In standard deviations. Larger residuals are pulled in, so no pair is taken for one row.


def pair_evidence(factors: Sequence[np.ndarray], residuals: np.ndarray) -> np.ndarray:
    """For each two factors, the log of the odds that their product has an effect, against none.

    A factor has shape (columns, rows).
    """
    reach = _FURTHEST * 1.48 * np.median(np.abs(residuals))
    residuals = np.clip(residuals, -reach, reach)
    residuals = ((residuals - residuals.mean()) / (residuals.std() or 1)).astype(np.float32)
    columns = np.vstack([_uncorrelated(factor) for factor in factors])
    squares = columns**2
    sums, lengths = (columns * residuals) @ columns.T, squares @ squares.T
    variances = (squares * (residuals**2 + 1) / 2) @ squares.T  # Halfway to a robust estimate.
    scores = sums**2 / (variances + 1e-20)
    owner = np.repeat(np.eye(len(factors)), [len(factor) for factor in factors], axis=0)
    by_size = (scores * (size * lengths) / (1 + size * lengths) - np.log1p(size * lengths) for size in _SIZES)
    return np.max([owner.T @ each @ owner / 2 for each in by_size], axis=0)


def _uncorrelated(factor: np.ndarray) -> np.ndarray:
    """Turned so that no evidence counts twice, and scaled so that their variances add up to 1."""
    centred = factor - factor.mean(axis=1, keepdims=True)
    variances, directions = np.linalg.eigh(centred @ centred.T / centred.shape[1])
    return (directions.T @ centred / np.sqrt(max(variances.sum(), 1e-20))).astype(np.float32)
