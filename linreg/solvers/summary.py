"""Read the rows once, into a triangular factor from which everything else follows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import iadd
from typing import ClassVar, Self

import numpy as np
from scipy.linalg import cho_solve, lapack

from linreg.effort import overseer
from linreg.errors import DataError
from linreg.solvers.passes import Blocks, Rows, sweep, total, working_memory

# Cross-products lose about log10(inflation) of their 16 digits.
_MOST_INFLATION = 1e6
# Below this many cells the careful route takes about a millisecond, so it is always taken.
_SMALL_CELLS = 20_000
# SciPy's routines are the quicker, but keep the interpreter's lock. Past this width, others feel that.
_NARROW = 200
# Of a column's sum of squares: more than rounding takes from it, and far less than any penalty adds.
JITTER = 1e-11


@dataclass(frozen=True)
class Summary:
    """RᵀR is the cross-product matrix of [1 X y] - shift. R is `factor`, upper triangular and square.

    Where there are too few rows to determine theta, it is only the means over the centred rows.
    """

    FEATURES: ClassVar[slice] = slice(1, -1)  # Where X is in [1 X y].

    rows: int
    weight: float  # Of all the rows together.
    shift: np.ndarray
    factor: np.ndarray
    absorbed: int = 0  # The number of thetas that were absorbed before the rows were read,
    between: np.ndarray | float = 0.0  # and the root sum of squares that this took out of each column.
    random_intercept_dof: float = 0.0  # The free thetas that absorbed pooled levels amount to.

    @property
    def feature_count(self) -> int:
        return len(self.shift[self.FEATURES])

    @property
    def means(self) -> np.ndarray:
        return self.shift + self.factor[0] / self.factor[0, 0]

    @cached_property
    def spreads(self) -> np.ndarray:
        """Each column's root sum of squares about its mean."""
        return np.sqrt(np.einsum("ij,ij->j", self.factor[1:], self.factor[1:]))

    @property
    def sizes(self) -> np.ndarray:
        """Each column's root sum of squares about zero."""
        return np.hypot(self.spreads, np.sqrt(self.weight) * self.means)

    @property
    def constant(self) -> np.ndarray:
        """Which columns vary by no more than rounding error."""
        return self.spreads <= 1e-14 * self.sizes + 1e-11 * self.between

    def keeping(self, features: Sequence[int] | np.ndarray) -> Self:
        if len(features) == self.feature_count:
            return self
        columns = [0, *(np.asarray(features, int) + 1), -1]
        factor, between = triangular(self.factor[:, columns]), np.broadcast_to(self.between, len(self.shift))
        return replace(self, shift=self.shift[columns], factor=factor, between=between[columns])


def triangular(matrix: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def invert(factor: np.ndarray) -> np.ndarray:
    if len(factor) <= _NARROW:
        return lapack.dtrtri(factor)[0] if factor.size else factor
    half, inverse = len(factor) // 2, np.zeros_like(factor)
    inverse[:half, :half], inverse[half:, half:] = invert(factor[:half, :half]), invert(factor[half:, half:])
    inverse[:half, half:] = -inverse[:half, :half] @ factor[:half, half:] @ inverse[half:, half:]
    return inverse


def solve_definite(square: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For a symmetric matrix that is positive definite, or would be but for rounding."""
    if 0 < len(right) <= _NARROW:
        _, solution, failure = lapack.dposv(square.T, right)
        if not failure:
            return solution
    elif len(right):
        with suppress(np.linalg.LinAlgError):
            return cho_solve((np.linalg.cholesky(square).T, False), right, check_finite=False)
    return np.linalg.solve(square, right)


def merge(summaries: Sequence[Summary]) -> Summary:
    """The summary of all their rows together. They must share a shift."""
    stacked = np.vstack([summary.factor for summary in summaries])
    rows, weight = sum(summary.rows for summary in summaries), sum(summary.weight for summary in summaries)
    return Summary(rows, weight, summaries[0].shift, triangular(stacked))


def central_shift(rows: Rows) -> np.ndarray:
    """A middling value of each column. It is a value that occurs, so a constant column becomes exactly 0."""
    some = np.linspace(0, rows.count - 1, min(rows.count, 31)).astype(int)
    with np.errstate(all="ignore"):
        shift = np.sort(rows.block(some, np.zeros(rows.width)))[:, len(some) // 2]
    shift[0] = 0
    return shift


def _products(block: np.ndarray) -> np.ndarray:
    return np.dot(block, block.T)  # The @ operator would keep the interpreter's lock, its result being small.


def cross_products(rows: Rows, shift: np.ndarray) -> np.ndarray:
    overseer().reserve(working_memory(rows.count, rows.width, squares=4))
    return total(rows, shift, lambda _, block: _products(block))


def products_by_group(rows: Rows, shift: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The cross-products of each group's rows, in a single pass: shape (groups, width, width)."""
    groups = int(group.max()) + 1
    overseer().reserve(working_memory(rows.count, rows.width, squares=2 * groups))

    def add_up(blocks: Blocks) -> np.ndarray:
        sums = np.zeros((groups, rows.width, rows.width))
        for part, block in blocks:
            for k in range(groups):
                sums[k] += _products(block.take(np.flatnonzero(group[part] == k), axis=1))
        return sums

    return reduce(iadd, sweep(rows, shift, add_up))


def is_wide(rows: int, width: int) -> bool:
    """Whether the rows themselves are a smaller summary than their cross-products."""
    return rows < width - 1


def wide_summary(block: np.ndarray, shift: np.ndarray) -> Summary:
    """Of a block with fewer rows than columns."""
    _check_size(np.einsum("ij,ij->i", block, block))
    weight = float(block[0] @ block[0])
    direction = block[0] / np.sqrt(weight)
    factor = np.empty((len(block), 1 + len(direction)))
    factor[:, 0] = block @ direction
    np.subtract(block, factor[:, :1] * direction, out=factor[:, 1:])
    factor[0, 1:] = 0
    return Summary(len(direction), weight, shift, factor.T)


def summarize(
    rows: Rows, shift: np.ndarray, products: np.ndarray | None = None, penalised: np.ndarray | None = None
) -> Summary:
    """From the cross-products where they prove accurate, and by Householder QR on the rows otherwise."""
    if is_wide(rows.count, rows.width):
        return wide_summary(rows.block(slice(None), shift), shift)
    products = cross_products(rows, shift) if products is None else products
    if summary := quick_summary(products, rows.count, shift, penalised):
        return summary
    factor = triangular(np.vstack(sweep(rows, shift, lambda blocks: _householder(blocks, rows.width))))
    factor[:, np.diag(products) == 0] = 0
    return Summary(rows.count, float(products[0, 0]), shift, factor)


def _check_size(squares: np.ndarray) -> None:
    if not np.isfinite(squares).all():
        raise DataError("Some values are too large to square (above about 1e150). Use larger units for them.")


def quick_summary(
    products: np.ndarray, rows: int, shift: np.ndarray, penalised: np.ndarray | None = None
) -> Summary | None:
    """None where it would lose too many digits.

    The `penalised` columns may overlap. Their penalty makes up for that, so they need few digits.
    """
    _check_size(products)
    penalised = np.zeros(len(products), bool) if penalised is None else penalised
    # A zero column would stop Cholesky, yet it is exact: factor around it.
    zero = np.diag(products) == 0
    try:
        factor = np.linalg.cholesky(
            products + np.diag(zero + JITTER * penalised * np.diag(products)), upper=True
        )
    except np.linalg.LinAlgError:
        return None
    free = triangular(factor[:, ~penalised]) if penalised.any() else factor
    if rows * len(factor) <= _SMALL_CELLS or _is_inflated(free):
        return None
    factor[:, zero] = 0
    return Summary(rows, float(products[0, 0]), shift, factor)


def with_diagonal(factor: np.ndarray, roots: np.ndarray, is_rough: bool) -> np.ndarray:
    """The factor with a made-up row for each root that is not 0. `is_rough` spares checking its digits."""
    if len(roots) > _NARROW:
        with suppress(np.linalg.LinAlgError):
            quick = np.linalg.cholesky(factor.T @ factor + np.diag(roots**2), upper=True)
            if is_rough or not _is_inflated(quick):
                return quick
    return triangular(np.vstack([factor, np.diag(roots)[roots > 0]]))


def squared(factor: np.ndarray) -> np.ndarray:
    """Triangular, and with rows of zeros below it, if it has too few."""
    missing = factor.shape[1] - len(factor)
    return np.vstack([triangular(factor), np.zeros((missing, factor.shape[1]))]) if missing else factor


def _householder(blocks: Blocks, width: int) -> np.ndarray:
    factor = np.zeros((width, width), order="F")
    for _, block in blocks:
        if width <= _NARROW:
            factor = lapack.dtpqrt(0, min(16, width), factor, block.T, overwrite_a=1, overwrite_b=1)[0]
        else:
            factor = triangular(np.hstack([factor.T, block]).T)
    return factor


def needs_care(factor: np.ndarray, rows: int) -> bool:
    return rows * len(factor) <= _SMALL_CELLS or _is_inflated(factor)


def _is_inflated(factor: np.ndarray) -> bool:
    """Whether the variance inflation factors of these columns add up to too much for the quick route."""
    with np.errstate(all="ignore"):
        inverse = invert(factor / np.linalg.norm(factor, axis=0))
        return not np.sum(inverse**2) <= _MOST_INFLATION
