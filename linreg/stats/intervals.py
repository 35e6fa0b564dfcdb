"""Prediction ranges, calibrated on leave-one-out residuals."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy import optimize, special

from linreg.stats.duplicates import get_first_indices
from linreg.stats.residuals import SOLITARY, Residuals

FEWEST_ROWS = 20
MOST_BANDS = 20
PROBABILITIES = np.arange(1, 200) / 200
_BAND_ROWS = 250
_STEP = 2  # The ratio of two neighbouring bands' widths.
_CHUNK_CELL_COUNT = 2_000_000
_MIN_BASE_VARIANCE = 1e-3  # Of complete rows, relative to that of all rows.

# From predictions and leverages to what must be added for the lower and the upper bound.
Offsets = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class ErrorScale:
    """How large errors are: a straight line in the prediction, and never less than `least`."""

    at_zero: float = 1.0
    slope: float = 0.0
    least: float = 1.0

    def at(self, fitted: np.ndarray) -> np.ndarray:
        return np.maximum(self.at_zero + self.slope * fitted, self.least)


@dataclass(frozen=True)
class Calibration:
    scale: ErrorScale
    centres: np.ndarray  # The median prediction in each band of rows and the edge at each step, ascending.
    quantiles: np.ndarray  # Of errors over their scale: shape (bands, len(PROBABILITIES)).
    # By input: the error variance that a missing value adds, relative to that of a complete row.
    missing_variances: Mapping[str, float] = field(default_factory=dict)
    # Above 1 where duplicates lower the leverage. Below 1 where the widening must not apply to it.
    leverage_scale: float = 1.0

    def compute_added_variances(
        self, leverage: np.ndarray, missing_masks: Mapping[str, np.ndarray]
    ) -> np.ndarray:
        """Return what new rows add to the noise variance, relative to it, for `offsets` as leverage."""
        variances = self.leverage_scale * leverage
        for name, mask in missing_masks.items():
            variances[mask] += self.missing_variances.get(name, 0)
        return variances

    def offsets(self, level: float) -> Offsets:
        tail = (1 - level) / 2
        # Past the last quantile, grow as a normal tail would.
        stretch = max(1.0, float(special.ndtri(tail) / special.ndtri(PROBABILITIES[0])))
        lows, highs = (
            stretch * np.array([np.interp(p, PROBABILITIES, band) for band in self.quantiles])
            for p in (tail, 1 - tail)
        )
        lower, upper = (
            _Polyline(self.centres, np.minimum(lows, 0)),
            _Polyline(self.centres, np.maximum(highs, 0)),
        )

        def offsets(fitted: np.ndarray, leverage: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            # Counting the centres below is several times quicker than the binary search of np.interp.
            piece = (fitted >= self.centres[:, None]).sum(axis=0, dtype=np.uint8).astype(np.intp)
            size = self.scale.at(fitted) * np.sqrt(1 + leverage)
            return lower.at(fitted, piece) * size, upper.at(fitted, piece) * size

        return offsets


class _Polyline:
    """Straight pieces between some points, and a level one before the first and after the last."""

    def __init__(self, xs: np.ndarray, ys: np.ndarray) -> None:
        self._slopes = np.r_[0, np.diff(ys) / np.diff(xs), 0]
        self._at_zero = np.r_[ys[0], ys] - self._slopes * np.r_[xs[0], xs]

    def at(self, x: np.ndarray, piece: np.ndarray) -> np.ndarray:
        return self._at_zero[piece] + self._slopes[piece] * x


def textbook_offsets(reach: float) -> Offsets:
    def offsets(_: np.ndarray, leverage: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        above = reach * np.sqrt(leverage + 1)
        return -above, above

    return offsets


def calibrate(
    residuals: Residuals,
    widening: float,
    missing_masks: Mapping[str, np.ndarray],
    duplicate_codes: np.ndarray | None,
) -> Calibration | None:
    """None when there are too few rows.

    The errors are leave-one-out residuals, each over √(1 + its row's leverage in that fit + the variance of
    its missing inputs). A new row's error, scaled alike, is drawn from the same distribution. Duplicates are
    left out together, and count once.
    """
    freedom, leverage, copy_count = residuals.freedom, residuals.new_leverage, 1.0
    rows = np.flatnonzero(np.isfinite(freedom))
    if duplicate_codes is not None:
        copy_counts = np.bincount(duplicate_codes)[duplicate_codes]
        copy_count = float(copy_counts.mean())
        freedom, leverage = 1 - copy_counts * (1 - freedom), copy_count * leverage
        rows = np.flatnonzero(freedom > 1 - SOLITARY)
        distinct_rows = rows[get_first_indices(duplicate_codes[rows])]
        rows = distinct_rows if len(distinct_rows) >= FEWEST_ROWS else rows
    fitted, loo_errors = residuals.fitted[rows], residuals.residuals[rows] / freedom[rows]
    if len(rows) < FEWEST_ROWS or not loo_errors.any():
        return None
    variances = 1 + leverage[rows] / freedom[rows]
    masks = {name: mask[rows] for name, mask in missing_masks.items() if mask[rows].any()}
    missing_variances = _estimate_missing_variances(loo_errors**2 / variances, masks, fitted.var())
    for name, variance in missing_variances.items():
        variances[masks[name]] += variance
    errors = loo_errors / np.sqrt(variances)
    scale = _error_scale(fitted, np.abs(errors))
    scores, bands = errors / scale.at(fitted), _bands(fitted)
    centres = np.array([np.median(fitted[band]) for band in bands])
    quantiles = widening * np.array([_quantiles(scores[band]) for band in bands])
    edges = [(fitted[below[-1]] + fitted[above[0]]) / 2 for below, above in pairwise(bands)]
    return Calibration(
        scale, *_with_steps(centres, quantiles, np.array(edges)), missing_variances, copy_count
    )


def compute_t_inflation(dofs: np.ndarray) -> np.ndarray:
    """Return the factor on a variance that makes a normal 95% interval as wide as Student's."""
    unique_dofs, indices = np.unique(dofs, return_inverse=True)
    return (special.stdtrit(unique_dofs, 0.975) / special.ndtri(0.975))[indices] ** 2


def _estimate_missing_variances(
    squared_errors: np.ndarray, masks: Mapping[str, np.ndarray], explained_variance: float
) -> dict[str, float]:
    """Regress `squared_errors` on the masks by non-negative least squares, relative to complete rows.

    A variance that rests on few rows is raised as Student's t is above the normal. None exceeds twice
    `explained_variance`: a missing value loses at most that, and its own theta can err by as much.
    """
    if not masks:
        return {}
    indicators = np.array([np.ones(len(squared_errors), bool), *masks.values()])
    gram = np.zeros((len(indicators), len(indicators)))
    for chunk in np.array_split(indicators, 1 + indicators.size // _CHUNK_CELL_COUNT, axis=1):
        gram += chunk.astype(float) @ chunk.T.astype(float)
    sums = np.array([squared_errors[mask].sum() for mask in indicators]) / squared_errors.mean()
    factor = np.linalg.cholesky(gram + 1e-9 * np.diag(np.diag(gram)))  # Two inputs may share their gaps.
    base, *added = optimize.nnls(factor.T, np.linalg.solve(factor, sums))[0]
    base = max(base, _MIN_BASE_VARIANCE)
    inflations = compute_t_inflation(gram[0, 1:])
    variances = np.minimum(
        (base + np.array(added)) * inflations - base, 2 * explained_variance / squared_errors.mean()
    )
    return dict(zip(masks, (variances / base).tolist(), strict=True))


def _with_steps(
    centres: np.ndarray, quantiles: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A band far wider than its neighbour keeps its width up to their edge, where its rows may crowd."""
    widths = np.abs(quantiles).mean(axis=1)
    below, above = widths[:-1], widths[1:]
    steps = np.flatnonzero(np.maximum(below, above) > _STEP * np.minimum(below, above))
    wider = steps + (above > below)[steps]
    points, order = np.unique(np.r_[centres, edges[steps]], return_index=True)
    return points, np.vstack([quantiles, quantiles[wider]])[order]


def _error_scale(fitted: np.ndarray, sizes: np.ndarray) -> ErrorScale:
    centred, usual = fitted - fitted.mean(), float(sizes.mean())
    spread = centred @ centred
    slope = float(centred @ sizes / spread) if spread > 1e-20 * (fitted @ fitted) else 0.0
    standard_error = float(np.linalg.norm(centred * (sizes - usual)) / spread) if slope else 0.0
    if abs(slope) > 1.5 * standard_error:
        # Too flat a line costs coverage at the wide end, while `least` guards the other against too steep.
        slope += math.copysign(standard_error, slope)
    at_zero = usual - slope * float(fitted.mean())
    # A line through few rows may fall to nothing at one end by chance.
    least = usual * np.clip(8 / np.sqrt(len(sizes)), 0.3, 0.85)
    # Beyond the training predictions, errors do not go on shrinking.
    lowest_in_range = at_zero + min(slope * fitted.min(), slope * fitted.max())
    return ErrorScale(at_zero, slope, float(max(least, lowest_in_range)))


def _bands(fitted: np.ndarray) -> list[np.ndarray]:
    """Rows by prediction.

    Bands follow the full fit, since leaving a row out moves it away from its own target.
    """
    order = np.argsort(fitted)
    ranked, count = fitted[order], min(MOST_BANDS, len(fitted) // _BAND_ROWS)
    cuts = [0]
    for cut in np.searchsorted(ranked, ranked[np.arange(1, count) * len(ranked) // max(count, 1)]):
        if min(cut - cuts[-1], len(ranked) - cut) >= 0.8 * _BAND_ROWS:  # Ties move a cut a little.
            cuts.append(int(cut))
    return np.split(order, cuts[1:])


def _quantiles(scores: np.ndarray) -> np.ndarray:
    """Weibull's positions, k / (n + 1), are the ones that a new draw falls below at the stated rate."""
    quantiles = np.quantile(np.sort(scores), PROBABILITIES, method="weibull")
    # Few rows do not reach the outer quantiles, so those grow from the last as a heavy tail would.
    tails = np.minimum(PROBABILITIES, 1 - PROBABILITIES)
    return quantiles * np.maximum(1, special.stdtrit(5, tails) / special.stdtrit(5, 1 / (len(scores) + 1)))
