"""A quick look at a long column."""

import numpy as np


def some_rows(count: int, enough: int) -> np.ndarray:
    """Positions spread over `count` rows: all of them, or between `enough` and twice as many.

    Each stretch gives a row at random. Every nth row would see one month only of a monthly table.
    """
    stretch = max(1, count // enough)
    starts = np.arange(count // stretch) * stretch
    return starts + np.random.default_rng(0).integers(stretch, size=len(starts))
