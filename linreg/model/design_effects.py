"""How much correlated rows inflate the noise in each layer of smooth terms, which must be smoothed more."""

import numpy as np

from linreg.model.group_kinds import pair_rows_within_groups
from linreg.stats.togetherness import estimate_intraclass_correlation
from linreg.terms.dataset import Dataset


def estimate_design_effects(
    dataset: Dataset, residuals: np.ndarray, clusterings: list[np.ndarray]
) -> np.ndarray:
    """Return Moulton's factor for each feature, as the average over its layer; 1 outside smooth terms.

    It is 1 + (cluster size - 1) x the intraclass correlation of the residuals x that of the columns. The
    excesses over 1 of all `clusterings` add up.
    """
    layers = dataset.design.layers + 1
    excesses = np.zeros(layers.max() + 1)
    for codes in clusterings:
        if not (residual_correlation := estimate_intraclass_correlation(residuals, codes)):
            continue
        first_rows, second_rows = pair_rows_within_groups(codes)
        first, second = (
            dataset.unweighted.block(rows, np.zeros(dataset.width))[1:-1]
            for rows in (first_rows, second_rows)
        )
        means = (first + second).mean(axis=1, keepdims=True) / 2
        first, second = first - means, second - means
        covariances = np.bincount(layers, np.sum(first * second, axis=1))
        variances = np.bincount(layers, np.sum(first**2 + second**2, axis=1) / 2)
        column_correlations = np.clip(covariances / np.where(variances, variances, 1), 0, 1)
        sizes = np.bincount(codes)
        excesses += (sizes @ sizes / len(codes) - 1) * residual_correlation * column_correlations
    return np.where(layers > 0, 1 + excesses[layers], 1)
