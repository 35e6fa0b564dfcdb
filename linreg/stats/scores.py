"""Predictions against known values: their misses, and the ratio statistics that appraisers report."""

import math
from dataclasses import asdict

import numpy as np

from linreg.stats.residuals import measure


def ratio_statistics(actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """As the IAAO's Standard on Ratio Studies defines them, on predicted / actual.

    The coefficient of dispersion is in percent. A price-related differential above 1 means that the
    dearer ones are valued lower for their price. None has a meaning unless every actual value is above 0.
    """
    if not (actual > 0).all():
        return dict.fromkeys(["median_ratio", "cod", "prd"], math.nan)
    ratios = predicted / actual
    median = np.median(ratios)
    with np.errstate(all="ignore"):
        return {
            "median_ratio": float(median),
            "cod": float(100 * np.mean(np.abs(ratios - median)) / median),
            "prd": float(ratios.mean() / (predicted.sum() / actual.sum())),
        }


def score(actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """A positive bias means that the predictions are too high."""
    return {
        "rows": len(actual),
        "bias": float(np.mean(predicted - actual)),
        **asdict(measure(actual, predicted)),
        **ratio_statistics(actual, predicted),
    }
