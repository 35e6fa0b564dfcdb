"""The variance of a coefficient that rests on one treated group of a panel, after Conley and Taber.

That group's own residuals cannot show its error. The estimate's weights on its periods are applied to the
residuals of every other group instead, as if that one had been treated.
"""

from dataclasses import replace

import numpy as np

from linreg.solvers.normal_equation import Solution
from linreg.stats.covariance.estimator import Covariance, Sample, compute_covariance_shortfall
from linreg.stats.covariance.units import Shares, compute_row_weights, directions

_MIN_CONTROL_COUNT = 4


def add_placebo_variance(
    covariance: Covariance,
    solution: Solution,
    sample: Sample,
    group_codes: np.ndarray,
    period_codes: np.ndarray,
    shares: Shares,
) -> Covariance:
    """Return `covariance` with a variance for each contrast between periods of a single group."""
    has_one_group = np.array([covariance.rests_on_one_unit(theta) for theta in shares.thetas.tolist()], bool)
    if not has_one_group.any():
        return covariance
    problem, residuals = solution.problem, sample.residuals().weighted
    treated_groups = shares.groups[shares.values.argmax(axis=1)]
    shape = int(group_codes.max()) + 1, int(period_codes.max()) + 1
    cell_codes = np.ravel_multi_index((group_codes, period_codes), shape)
    cell_sizes = np.bincount(cell_codes, minlength=np.prod(shape)).reshape(shape)
    cell_means = np.bincount(cell_codes, residuals, np.prod(shape)).reshape(shape) / cell_sizes.clip(1)

    contrasts = {}  # By treated group: its thetas, and the sum of its rows of X in each period.
    for group in np.unique(treated_groups[has_one_group]).tolist():
        treated_rows = np.flatnonzero(group_codes == group)
        block = sample.rows.block(treated_rows, problem.summary.shift)[problem.theta_columns]
        period_sums = block @ np.equal.outer(period_codes[treated_rows], np.arange(shape[1]))
        thetas = shares.thetas[has_one_group & (treated_groups == group)]
        period_weights = compute_row_weights(problem, thetas) @ period_sums
        # A group's level cannot be compared so, since the fit sets each control's mean residual to 0.
        is_contrast = np.abs(period_weights.sum(axis=1)) < 1e-6 * np.abs(period_weights).sum(axis=1)
        if is_contrast.any():
            contrasts[group] = thetas[is_contrast], period_sums

    for group, (thetas, period_sums) in contrasts.items():
        # A control with fewer periods, or far more rows, would understate the treated group's noise.
        is_control = cell_sizes[:, cell_sizes[group] > 0].all(axis=1)
        is_control &= cell_sizes.sum(axis=1) <= 2 * cell_sizes[group].sum()
        is_control[list(contrasts)] = False
        if (control_count := int(np.count_nonzero(is_control))) < _MIN_CONTROL_COUNT:
            continue
        basis = np.linalg.qr(directions(problem, thetas).T)[0]
        placebos = (problem.inverse @ basis).T @ period_sums @ cell_means[is_control].T
        # The controls' mean has an error too, and their residuals have lost a degree of freedom to it.
        placebos *= np.sqrt(shape[0] / (shape[0] - 2))
        covariance = replace(
            covariance,
            middle=covariance.middle + compute_covariance_shortfall(covariance.middle, basis, placebos),
            few_units={**covariance.few_units, **dict.fromkeys(thetas.tolist(), float(control_count))},
        )
    return covariance
