"""One pass over rows with a solution: predictions, leverage, and errors in the target's own units."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from linreg.solvers.normal_equation import Solution
from linreg.solvers.passes import each
from linreg.terms.dataset import Dataset, Split

# A row with leverage this near 1 has a theta to itself, so its residual says nothing.
SOLITARY = 1 - 1e-9
_SOLITARY_UNDER_LASSO = 1 - 1e-5  # Its leverages are worked out with a slight jitter.
_STRAY_SIGNS = 0.005  # Of the rows. So few of the other sign are slips, or refunds.

# From a part of the rows and its block to their fitted values in shifted units, and their leverages.
_Projection = Callable[[slice, np.ndarray], tuple[np.ndarray, np.ndarray]]


def _squared_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", vectors, vectors)


def project(solution: Solution, block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A block's fitted values in shifted units, its leverages, and R⁻ᵀx, whose squared lengths those are."""
    both = np.vstack([solution.problem.inverse.T, solution.shifted]) @ block[solution.problem.theta_columns]
    fitted, whitened = both[-1], both[:-1]
    return fitted, _squared_lengths(whitened), whitened


def _split_projection(solution: Solution, split: Split) -> _Projection:
    """A level adds a fixed vector to R⁻ᵀx. Only its part along the few other columns needs any row."""
    problem = solution.problem
    both = np.zeros((len(solution.shifted) + 1, len(problem.summary.shift)))
    both[:, problem.theta_columns] = np.vstack([problem.inverse.T, solution.shifted])
    by_level = split.look_up(both, problem.summary.shift)

    basis, small = np.linalg.qr(both[:-1, split.others])
    along = basis.T @ by_level[:-1]
    across = _squared_lengths(by_level[:-1] - basis @ along)
    small, along = np.vstack([small, both[-1, split.others]]), np.vstack([along, by_level[-1]])

    def projection(part: slice, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        projected = small @ block + along.take(split.which[part], axis=1)
        return projected[-1], _squared_lengths(projected[:-1]) + across[split.which[part]]

    return projection


def each_fitted[Outcome](
    solution: Solution, dataset: Dataset, work: Callable[[slice, np.ndarray, np.ndarray, np.ndarray], Outcome]
) -> list[Outcome]:
    """What `work` makes of each part of the rows, with its fitted values, residuals and leverages.

    The leverage is that of a row of average weight.
    """
    rows, shift = dataset.unweighted, solution.problem.summary.shift
    projection = None
    if not rows.design.absorbed and (split := rows.split):
        rows, shift, projection = split.rest, shift[split.others], _split_projection(solution, split)

    def in_block(part: slice, block: np.ndarray) -> Outcome:
        shifted, leverage, *_ = projection(part, block) if projection else project(solution, block)
        if rows.design.level_means:
            leverage += rows.level_leverage(part)
        return work(part, shifted + (shift[-1] + rows.level_offsets(part)), block[-1] - shifted, leverage)

    return each(rows, shift, in_block)


def own_units(values: np.ndarray, log_target: bool) -> np.ndarray:
    return np.exp(np.minimum(values, 300)) if log_target else values  # Capped so that squares stay finite.


@dataclass(frozen=True)
class Misses:
    """How far predictions miss, in the target's own units."""

    rmse: float
    mae: float
    median_error: float  # As a share of the actual value; NaN where that means nothing.

    def __eq__(self, other: object) -> bool:
        """A median that is NaN in both is the same."""
        return isinstance(other, Misses) and np.array_equal(astuple(self), astuple(other), equal_nan=True)

    def __hash__(self) -> int:
        return hash(self.rmse)


def measure(actual: np.ndarray, predicted: np.ndarray) -> Misses:
    """Over the rows that have a prediction."""
    if (is_untested := np.isnan(predicted)).any():
        actual, predicted = actual[~is_untested], predicted[~is_untested]
    misses = np.abs(actual - predicted)
    rmse = float(np.sqrt(misses @ misses / len(misses)))
    return Misses(rmse, float(misses.mean()), _median_share(misses, actual))


def _median_share(misses: np.ndarray, actual: np.ndarray) -> float:
    """A target with both signs has no size to take a share of. Any miss of a 0 is the largest share."""
    if not len(actual) or min(np.mean(actual < 0), np.mean(actual > 0)) > _STRAY_SIGNS:
        return np.nan
    with np.errstate(all="ignore"):
        shares = np.where(misses, misses / np.abs(actual), 0)
    median = float(np.median(shares, overwrite_input=True))
    return median if np.isfinite(median) else np.nan


def on_shared_rows(actual: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[Misses, Misses]:
    """The misses of two sets of predictions, over the rows that both have."""
    is_shared = ~np.isnan(first + second)
    return measure(actual[is_shared], first[is_shared]), measure(actual[is_shared], second[is_shared])


@dataclass(frozen=True)
class Residuals:
    """The training rows, on the scale that was fitted. Each array has one value per row."""

    fitted: np.ndarray
    residuals: np.ndarray
    leverage: np.ndarray
    weights: np.ndarray | None = None
    is_lasso: bool = False

    @cached_property
    def freedom(self) -> np.ndarray:
        """1 - leverage, and NaN for a row that is fitted exactly whatever its target."""
        freedom = np.where(self.leverage < SOLITARY, 1 - self.leverage, np.nan)
        if not self.is_lasso:
            return freedom
        # A residual over its freedom is the miss without that row. But without it, a lasso would hold
        # the row's own thetas at 0, which leaves its prediction among the others.
        sizes = np.abs(self.residuals)
        furthest = sizes + np.abs(self.fitted - self.fitted.mean()) + 2 * self.fitted.std()
        return np.maximum(freedom, sizes / np.where(furthest, furthest, 1))

    @cached_property
    def weighted(self) -> np.ndarray:
        """Residuals that are all of one size, if the weights are right."""
        return self.residuals if self.weights is None else self.residuals * np.sqrt(self.weights)

    @cached_property
    def new_leverage(self) -> np.ndarray:
        """What each row's would be as a new house, which has no weight."""
        return self.leverage if self.weights is None else self.leverage / self.weights


def compute_residuals(weights: np.ndarray, shift: np.ndarray, rows: Dataset) -> np.ndarray:
    """Return y - `weights` @ [1 X] in shifted units, without the cost of the leverages."""
    return np.concatenate(each(rows.unweighted, shift, lambda _, block: block[-1] - weights @ block[:-1]))


def residuals_of(solution: Solution, rows: Dataset) -> Residuals:
    results, weights = np.empty((3, rows.count)), rows.weights()

    def fill(part: slice, *values: np.ndarray) -> None:
        results[0, part], results[1, part], results[2, part] = values

    each_fitted(solution, rows, fill)
    fitted, residuals, leverage = results
    if weights is not None:
        leverage *= weights
    is_lasso = solution.problem.active is not None
    if is_lasso:
        leverage[leverage > _SOLITARY_UNDER_LASSO] = 1
    return Residuals(fitted, residuals, leverage, weights, is_lasso)
