"""Whether the residuals of some rows are alike: those of one group, or those close in time."""

import numpy as np
from scipy import special

_SIGNIFICANT = 0.01
_LEAST_ADDED = 0.15
_LEAST_CORRELATION = 0.15


def added_variance_by_group(residuals: np.ndarray, codes: np.ndarray, test_count: int = 1) -> float:
    """The share that groups add to the variance of a mean; 0 if that is slight, or chance explains it.

    `test_count` is the number of columns that are tested, for Bonferroni's correction.
    """
    correlation, p_value = _run_one_way_anova(_tamed(residuals), codes)
    sizes = np.bincount(codes)
    added = (sizes @ sizes / len(codes) - 1) * correlation
    return float(added) if p_value * test_count < _SIGNIFICANT and added > _LEAST_ADDED else 0.0


def estimate_intraclass_correlation(values: np.ndarray, codes: np.ndarray) -> float:
    """Return the correlation of winsorized `values` between rows with the same code, at least 0."""
    return max(0.0, _run_one_way_anova(_tamed(values), codes)[0])


def _run_one_way_anova(centered_values: np.ndarray, codes: np.ndarray) -> tuple[float, float]:
    """Return the intraclass correlation and the p-value of the F test."""
    sizes = np.bincount(codes)
    row_count, group_count = len(codes), np.count_nonzero(sizes)
    if not 1 < group_count < row_count:
        return 0.0, 1.0
    between = np.sum(np.bincount(codes, centered_values) ** 2 / sizes.clip(1))
    within = max(centered_values @ centered_values - between, 1e-12 * row_count)
    f = between / (group_count - 1) / (within / (row_count - group_count))
    p_value = special.fdtrc(group_count - 1, row_count - group_count, f)
    return float((f - 1) / (f - 1 + row_count / group_count)), float(p_value)


def correlation_in_time(residuals: np.ndarray, periods: np.ndarray) -> float:
    """Between each row and the next in time; 0 if that is slight, or chance explains it."""
    # The file's order within a period says nothing.
    shuffled = np.random.default_rng(0).permutation(len(periods))
    periods = periods.astype(np.min_scalar_type(periods.max()))  # Short integers sort several times faster.
    values = _tamed(residuals)[shuffled[np.argsort(periods[shuffled], kind="stable")]]
    return _correlation_with_next(values)


def correlation_in_order(residuals: np.ndarray) -> float:
    """The same, in the order in which the rows stand."""
    return _correlation_with_next(_tamed(residuals))


def _correlation_with_next(values: np.ndarray) -> float:
    correlation = float(values[1:] @ values[:-1] / len(values))
    is_real = (
        special.ndtr(-correlation * np.sqrt(len(values))) < _SIGNIFICANT and correlation > _LEAST_CORRELATION
    )
    return correlation if is_real else 0.0


def drifts_within_groups(residuals: np.ndarray, groups: np.ndarray, occasions: np.ndarray) -> bool:
    """Whether the rows of one group and occasion miss alike, or carry their miss over to the next occasion.

    What all groups share at an occasion is left aside.
    """
    values = _tamed(residuals)
    values -= (np.bincount(occasions, values) / np.bincount(occasions).clip(1))[occasions]
    count = int(occasions.max()) + 1
    distinct, cells = np.unique(groups.astype(np.int64) * count + occasions, return_inverse=True)
    misses = np.bincount(cells, values) / np.sqrt(np.bincount(cells))
    return _carry_over(misses, distinct // count) or added_variance_by_group(values, cells) > 0


def _carry_over(misses: np.ndarray, groups: np.ndarray) -> bool:
    """Whether neighbours within each group correlate by enough to matter, and beyond chance."""
    pairs = np.flatnonzero(groups[1:] == groups[:-1])
    before, after = misses[pairs], misses[pairs + 1]
    squares = (before**2 + after**2) / 2
    # Fitting the mean of n misses makes them correlate by -1 / (n - 1).
    products = before * after + squares / (np.bincount(groups)[groups[pairs]] - 1)
    return bool(
        products.sum() > _LEAST_CORRELATION * squares.sum()
        and special.ndtr(-products.sum() / np.linalg.norm(products)) < _SIGNIFICANT
    )


def lies_within(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether all rows that share a code in `inner` share one in `outer` too."""
    outer_of = np.zeros(int(inner.max()) + 1, outer.dtype)
    outer_of[inner] = outer
    return np.array_equal(outer_of[inner], outer)


def _tamed(residuals: np.ndarray) -> np.ndarray:
    """Standardised, with outliers pulled in so that two of them cannot make a pattern."""
    values = np.clip(residuals, *np.quantile(residuals, [0.02, 0.98]))
    return (values - values.mean()) / (values.std() or 1)
