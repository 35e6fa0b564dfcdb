"""Stand-ins for missing numbers, so that a search can rank all its candidates on the same rows."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from linreg.preparing.columns import kind_of, numbers

_ITERATION_COUNT = 3
_MIN_RIDGE = 1e-3


def impute_by_regression(frame: pd.DataFrame, names: Iterable[str]) -> dict[str, pd.Series]:
    """Return the number columns among `names` that have missing values, each predicted from the others.

    A median would be far from what the correlated columns imply, and make the column look like noise beside
    them. The values stay within each column's range.
    """
    names = [name for name in dict.fromkeys(names) if kind_of(frame[name]) == "number"]
    if not frame[names].isna().any(axis=None):
        return {}
    values = np.array([numbers(frame[name]) for name in names], float)
    is_missing = ~np.isfinite(values)
    values[is_missing] = np.nan
    means, deviations = np.nanmean(values, axis=1, keepdims=True), np.nanstd(values, axis=1, keepdims=True)
    deviations[deviations == 0] = 1
    scores = np.nan_to_num((values - means) / deviations)
    lowest, highest = scores.min(axis=1), scores.max(axis=1)
    incomplete_indices = np.flatnonzero(is_missing.any(axis=1))
    ridge = np.eye(len(names)) * max(_MIN_RIDGE, len(names) / len(frame))
    for _ in range(_ITERATION_COUNT):
        precision = np.linalg.inv(scores @ scores.T / len(frame) + ridge)
        for index in incomplete_indices:
            rows = np.flatnonzero(is_missing[index])
            conditional_means = (
                scores[index, rows] - precision[index] @ scores[:, rows] / precision[index, index]
            )
            scores[index, rows] = np.clip(conditional_means, lowest[index], highest[index])
    filled = np.where(
        is_missing, np.maximum(means + deviations * scores, np.nanmin(values, axis=1)[:, None]), values
    )
    return {names[index]: pd.Series(filled[index], frame.index) for index in incomplete_indices}
