"""The penalty on the random intercepts of an absorbed pooled category."""

import numpy as np

from linreg.solvers.dependence import prediction_weights
from linreg.solvers.problem import Form, Problem
from linreg.stats.residuals import compute_residuals
from linreg.stats.summaries import summary_of
from linreg.terms.dataset import Dataset

_MIN_PENALTY, _MAX_PENALTY = 1e-6, 1e6


def estimate_level_penalty(dataset: Dataset, shift: np.ndarray, form: Form) -> float:
    """Return the noise variance over that of the levels, by Wallace and Hussain's method.

    That is the analysis of variance, by level, of the residuals of the fit without the levels.
    """
    weights = prediction_weights(Problem(summary_of(dataset, shift), form.for_predicting()).smoothed())
    residuals = compute_residuals(weights, shift, dataset)
    codes, row_weights = dataset.absorbed_codes(), dataset.weights()
    row_weights = np.ones(dataset.count) if row_weights is None else row_weights
    level_weights = np.bincount(codes, row_weights)
    level_count, total_weight = np.count_nonzero(level_weights), level_weights.sum()
    between = np.sum(
        np.bincount(codes, row_weights * residuals) ** 2 / np.where(level_weights, level_weights, 1)
    )
    if level_count >= dataset.count:
        return _MAX_PENALTY
    noise_variance = (row_weights @ residuals**2 - between) / (dataset.count - level_count)
    level_variance = (between - (level_count - 1) * noise_variance) / (
        total_weight - level_weights @ level_weights / total_weight
    )
    if level_variance <= 0:
        return _MAX_PENALTY
    return float(np.clip(noise_variance / level_variance, _MIN_PENALTY, _MAX_PENALTY))
