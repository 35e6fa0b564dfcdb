"""Rows of the design matrix, built a block at a time so that the whole is never held."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any, Self

import numpy as np
from scipy import sparse

from linreg import limits
from linreg.double_double import Precise
from linreg.preparing.levels import MISSING
from linreg.terms.category import Category
from linreg.terms.curve import Curve
from linreg.terms.design import Design
from linreg.terms.plain import Plain
from linreg.terms.pooled import Pooled
from linreg.terms.term import Cells, Term

Which = slice | np.ndarray
_MANY_LEVELS = 12


@dataclass(frozen=True)
class Dataset:
    design: Design
    values: dict[str, np.ndarray]  # Each column encoded, over all the frame's rows.
    count: int
    positions: np.ndarray | None = None  # The rows in use; None for all.
    roots: np.ndarray | None = None  # Of the weights, over all the frame's rows. Blocks are scaled by them.

    @property
    def width(self) -> int:
        """Of [1 X y]."""
        return len(self.design.places) + 2

    @property
    def rounding(self) -> np.ndarray:
        """For each of [1 X y], the relative rounding that it has from being stored as float32."""
        features = np.zeros(len(self.design.places))
        for stretch in self.design.stretches:
            if isinstance(stretch.term, Plain) and self.values[stretch.term.column].dtype == np.float32:
                features[stretch.features] = np.finfo(np.float32).eps
        return np.r_[0, features, 0]

    @property
    def smoothed(self) -> np.ndarray:
        """Which of [1 X y] belong to smooth terms."""
        return np.r_[False, self.design.layers >= 0, False]

    def frame_rows(self, rows: Which = slice(None)) -> Which:
        return rows if self.positions is None else self.positions[rows]

    def subset(self, rows: np.ndarray) -> Self:
        return replace(self, count=len(rows), positions=np.asarray(self.frame_rows(rows)))

    @property
    def unweighted(self) -> Self:
        return self if self.roots is None else replace(self, roots=None)

    @property
    def unabsorbed(self) -> Self:
        return (
            replace(self, design=replace(self.design, level_means=None)) if self.design.level_means else self
        )

    @property
    def bare(self) -> Self:
        """The columns as they are."""
        return self.unabsorbed.unweighted

    def weights(self, rows: Which = slice(None)) -> np.ndarray | None:
        return None if self.roots is None else self.roots[self.frame_rows(rows)] ** 2

    def scaled(self, factors: np.ndarray) -> Self:
        """With each row in use multiplied by its factor as well."""
        roots = np.ones(len(next(iter(self.values.values())))) if self.roots is None else self.roots.copy()
        roots[self.frame_rows()] *= factors
        return replace(self, roots=roots)

    def level_offsets(self, rows: Which = slice(None)) -> np.ndarray | float:
        """What absorbing took from each row's y."""
        return self.design.offsets[-1][self.absorbed_codes(rows)] if self.design.level_means else 0.0

    def level_leverage(self, rows: Which) -> np.ndarray:
        """What having to estimate its absorbed level adds to a row's leverage."""
        assert self.design.level_means
        return self.design.level_means.leverages[self.absorbed_codes(rows)]

    def absorbed_codes(self, rows: Which = slice(None)) -> np.ndarray:
        codes = self.column(str(self.design.absorbed), rows).astype(np.intp)
        return codes % self.design.absorbed_level_count if self.design.has_random_intercepts else codes

    @cached_property
    def split(self) -> Split | None:
        """None unless a category has so many columns that they are better not built."""
        stretches = [stretch for stretch in self.design.stretches if isinstance(stretch.term, Category)]
        widest = max(stretches, key=lambda stretch: len(stretch.positions), default=None)
        if not widest or len(widest.positions) < max(_MANY_LEVELS, self.width / 4):
            return None
        if self.design.has_random_intercepts:  # The sums by level rely on complete demeaning.
            return None
        term, count = widest.term, len(widest.positions)
        assert isinstance(term, Category)
        # The last two are for the negative codes of a missing and an unseen level.
        by_code = np.full(len(self.design.columns[term.column].levels) + 2, count, np.int16)
        by_code[[term.levels[position][0] for position in widest.positions]] = np.arange(count)
        levels = slice(widest.features.start + 1, widest.features.stop + 1)
        others = np.delete(np.arange(self.width), levels)
        rest = replace(self, design=self.design.keeping(others[1:-1] - 1))
        return Split(rest, others, levels, by_code.take(self.column(term.column)))

    def column(self, name: str, rows: Which = slice(None)) -> np.ndarray:
        return self._cells(self.frame_rows(rows), name)

    def _cells(self, frame_rows: Which, name: str) -> np.ndarray:
        cells, fill = self.values[name][frame_rows], self.design.columns[name].fill
        return cells if fill is None else np.where(np.isfinite(cells), cells, fill)

    def get_missing_masks(self) -> dict[str, np.ndarray]:
        """Return, by input, the rows that the model predicts without knowing their value or their level."""
        masks = {}
        for column in self.design.inputs:
            if column.has_gaps or column.fill is not None:
                values = self.values[column.name][self.frame_rows()]
                masks[column.name] = values == MISSING if column.levels else ~np.isfinite(values)
        for term in self.design.terms:
            if isinstance(term, Pooled) and len(self.design.columns[term.column].levels) > limits.MAX_LEVELS:
                codes = self.column(term.column)
                is_rare = (codes >= 0) & ~np.isin(codes, [code for code, _ in term.levels])
                masks[term.column] = is_rare | masks.get(term.column, False)
        return masks

    def compute_bend_variances(self, rows: slice, training_row_count: int) -> np.ndarray | float:
        """Return the sum of `Curve.compute_bend_variances` over the curves that have a term of their own."""
        curves = (term for term in self.design.terms if isinstance(term, Curve))
        return sum(
            curve.compute_bend_variances(self.column(curve.column, rows), training_row_count)
            for curve in curves
        )

    def with_medians(self) -> Self:
        """Fill gaps in the number features with their medians over the rows in use."""
        columns = dict(self.design.columns)
        for column in self.design.inputs:
            columns[column.name] = column.filled(self.values[column.name][self.frame_rows()])
        return replace(self, design=replace(self.design, columns=columns))

    def block(self, rows: Which, shift: np.ndarray) -> np.ndarray:
        """[1 X y] minus `shift`, transposed: shape (width, rows). New houses have no y and get 0."""
        block = self._empty_block(rows)
        for index, values in enumerate(self._columns(rows, lambda term, cells: term.values(cells)), 1):
            np.subtract(values, shift[index], out=block[index], dtype=float)
        if self.design.level_means:
            levels = self.absorbed_codes(rows)
            for column, offsets in zip(block[1:], self.design.offsets, strict=True):
                column -= offsets.take(levels, mode="wrap")
        if self.roots is not None:
            block *= self.roots[self.frame_rows(rows)]
        return block

    def precise_block(self, rows: Which, shift: np.ndarray) -> Precise:
        high = self._empty_block(rows)
        low = np.zeros_like(high)
        for index, values in enumerate(
            self._columns(rows, lambda term, cells: term.precise_values(cells)), 1
        ):
            high[index], low[index] = values.high, values.low
        block = Precise(high, low) - Precise(shift[:, None])
        if self.design.level_means:
            block = block - Precise(
                np.pad(self.design.offsets[:, self.absorbed_codes(rows)], ((1, 0), (0, 0)))
            )
        return block if self.roots is None else block * Precise(self.roots[self.frame_rows(rows)])

    def _empty_block(self, rows: Which) -> np.ndarray:
        size = len(range(self.count)[rows]) if isinstance(rows, slice) else len(rows)
        block = np.empty((self.width, size))
        block[0], block[-1] = 1, 0
        return block

    def _columns(self, rows: Which, values_of: Callable[[Term, Cells], Iterator[Any]]) -> Iterator[Any]:
        """Those of X, and then y if these rows have one."""
        cells, target = partial(self._cells, self.frame_rows(rows)), self.design.target
        for stretch in self.design.stretches:
            yield from compress(values_of(stretch.term, cells), stretch.is_kept)
        if target.inputs[0] in self.values:
            yield from values_of(target, cells)


@dataclass(frozen=True)
class Split:
    """A dataset as one category, of whose columns a row has a 1 in one at most, and all the rest."""

    rest: Dataset
    others: np.ndarray  # Where the rest's columns are in [1 X y],
    levels: slice  # and where the category's are.
    which: np.ndarray  # Each row's column among those; one past the last if it has none.

    @property
    def count(self) -> int:
        return self.levels.stop - self.levels.start

    def look_up(self, weights: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """What each value of `which` adds to `weights` @ a shifted row of [1 X y], along the last axis."""
        on_levels = weights[..., self.levels]
        with_none = np.insert(on_levels, self.count, 0, axis=-1)
        return with_none - (on_levels @ shift[self.levels])[..., None]

    def sums_by(
        self, codes: np.ndarray, count: int, factors: np.ndarray | None, shift: np.ndarray
    ) -> np.ndarray:
        """The category's columns less their shift, times each row's factor, summed by code."""
        factors = np.ones(len(codes)) if factors is None else factors
        sums = sparse.coo_array((factors, (self.which, codes)), (self.count + 1, count)).toarray()
        return sums[:-1] - np.outer(shift[self.levels], sums.sum(axis=0))
