"""The confidence interval for the mean, from the model's own covariance of theta."""

import numpy as np

from linreg.model.estimate import Estimate, Profile
from linreg.model.structure import Structure
from linreg.solvers.passes import each
from linreg.stats.covariance import Classical, Covariance
from linreg.stats.covariance.estimator import critical_t
from linreg.stats.inference import noise_variance, residual_freedom
from linreg.stats.intervals import compute_t_inflation
from linreg.stats.residuals import SOLITARY, Residuals, project
from linreg.terms import Category
from linreg.terms.dataset import Dataset


def select_mean_covariance(
    estimate: Estimate, structure: Structure, covariance: Covariance | None
) -> Covariance | None:
    """Return the covariance for the interval; None where each mean rests on a single group.

    The residuals of a group with an effect of its own cannot show that effect's error. Random intercepts
    state it themselves, unless the rows also drift within the group.
    """
    if covariance is None or structure.group is None or isinstance(covariance.estimator, Classical):
        return covariance
    if structure.group in estimate.design.fixed_effect_inputs:
        return None
    if Category(structure.group, pooled=True) in estimate.spec.terms:
        return None if structure.drift else Classical().estimate(estimate.solution)
    return covariance


def estimate_level_noise_ratios(
    estimate: Estimate, rows: Dataset, residuals: Residuals, copy_count: float
) -> np.ndarray:
    """Return each absorbed level's noise variance over the overall one, which a level of one row takes.

    It is raised as Student's t on the level's distinct rows is above the normal, and by `copy_count`.
    """
    codes, level_count = rows.absorbed_codes(), estimate.design.absorbed_level_count
    row_counts = np.bincount(codes, minlength=level_count)
    dofs = np.round(row_counts / copy_count) - 1
    freedom = 1 - copy_count * residuals.leverage
    sums = np.bincount(
        codes, residuals.weighted**2 / np.where(freedom > 1 - SOLITARY, freedom, 1), level_count
    )
    with np.errstate(all="ignore"):
        ratios = sums / row_counts * compute_t_inflation(dofs.clip(1)) / noise_variance(estimate.solution)
    return copy_count * np.where((dofs > 0) & np.isfinite(ratios), ratios, 1)


def compute_mean_half_widths(
    estimate: Estimate, profile: Profile, rows: Dataset, covariance: Covariance | None, level: float
) -> np.ndarray:
    """Return half the width of each row's interval on the scale fitted, or NaN where it has none."""
    if covariance is None:
        return np.full(rows.count, np.nan)
    problem, variance = estimate.problem, noise_variance(estimate.solution)
    # For a log target, the smearing factor is an estimate too.
    smearing_variance = variance**2 / 2 / residual_freedom(problem) if estimate.spec.log_target else 0
    is_robust = not isinstance(covariance.estimator, Classical)
    level_variances = variance * _compute_level_variances(
        estimate, profile.level_noise_ratios if is_robust else None
    )

    def compute_chunk(row_slice: slice, block: np.ndarray) -> np.ndarray:
        uncertainty = covariance.errors_of(problem, block[problem.theta_columns].T)
        variances = uncertainty.errors**2 + smearing_variance
        variances += variance * rows.compute_bend_variances(row_slice, problem.rows)
        if estimate.design.absorbed:
            variances += level_variances[rows.absorbed_codes(row_slice)]
        if is_robust and estimate.design.smooth_terms and profile.calibration:
            # The smoothing takes the noise as even, so it allows too little for bias where that is larger.
            fitted, leverage, _ = project(estimate.solution, block)
            mean_absolute_errors = profile.calibration.scale.at(fitted + estimate.shift[-1])
            variances += np.maximum(np.pi / 2 * mean_absolute_errors**2 - variance, 0) * leverage
        unique_dofs, indices = np.unique(uncertainty.freedoms, return_inverse=True)
        return critical_t(unique_dofs, level)[indices] * np.sqrt(variances)

    return np.concatenate(each(rows, estimate.shift, compute_chunk))


def _compute_level_variances(estimate: Estimate, noise_ratios: np.ndarray | None) -> np.ndarray:
    """Return the variance that each absorbed level's effect adds, relative to the noise variance."""
    if not (means := estimate.design.level_means):
        return np.empty(0)
    excess_ratios = 0 if noise_ratios is None else noise_ratios - 1
    return np.maximum(
        means.leverages + excess_ratios * means.weights / (means.weights + means.penalty) ** 2, 0
    )
