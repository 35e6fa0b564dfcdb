"""The summary of every training part, from one reading of each row."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, reduce
from operator import iadd

import numpy as np

from linreg.effort import overseer
from linreg.solvers.passes import working_memory
from linreg.solvers.problem import Problem
from linreg.solvers.standard import Standard
from linreg.solvers.summary import (
    Summary,
    is_wide,
    merge,
    products_by_group,
    quick_summary,
    summarize,
    wide_summary,
)
from linreg.stats.folds import Folds
from linreg.stats.summaries import products_of
from linreg.terms.dataset import Dataset

_WIDE = 500  # Past this, a pass for each fold costs less than every worker's sums for all of them.


class FoldSums:
    """The cross-products of each fold, from which any training part's summary follows."""

    def __init__(self, dataset: Dataset, shift: np.ndarray, folds: Folds) -> None:
        self._dataset, self._shift, self._folds = dataset, shift, folds
        self._sizes = np.bincount(folds.of_row)

    @cached_property
    def _products(self) -> list[np.ndarray]:
        dataset = self._dataset
        if dataset.width > _WIDE or (dataset.split and not dataset.design.absorbed):
            overseer().reserve(working_memory(dataset.count, dataset.width, squares=2 * self._folds.count))
            return [products_of(rows, self._shift) for rows in self._members()]
        return list(products_by_group(dataset, self._shift, self._folds.of_row))

    def _members(self) -> Iterator[Dataset]:
        return (self._dataset.subset(self._folds.rows([fold])) for fold in range(self._folds.count))

    @cached_property
    def _summaries(self) -> list[Summary]:
        dataset = self._dataset
        overseer().reserve(working_memory(dataset.count, dataset.width, squares=4 * self._folds.count))
        pairs = zip(self._members(), self._products, strict=True)
        return [summarize(rows, self._shift, products, dataset.smoothed) for rows, products in pairs]

    def _training_products(self, tested: int) -> np.ndarray:
        first, *others = (self._products[fold] for fold in self._folds.training(tested))
        return reduce(iadd, others, first.copy())

    def training(self, tested: int) -> Summary:
        folds, products = self._folds.training(tested), self._training_products(tested)
        quick = quick_summary(products, int(self._sizes[folds].sum()), self._shift, self._dataset.smoothed)
        return quick or merge([self._summaries[fold] for fold in folds])

    def standard(self, tested: int, problem: Problem) -> Standard:
        """Of the training part. The problem is that of all the rows."""
        return problem.standard_for(self._training_products(tested))

    def squared_errors(self, tested: int, to_miss: np.ndarray) -> np.ndarray:
        """Over one fold's rows. Each row of `to_miss` has weights on [1 X y] that give a miss."""
        return np.maximum(0, np.sum(to_miss @ self._products[tested] * to_miss, axis=1))


class FoldRows:
    """The same from the rows themselves, where those are fewer than the columns."""

    def __init__(self, dataset: Dataset, shift: np.ndarray, folds: Folds) -> None:
        block, self._shift, self._folds = dataset.block(slice(None), shift), shift, folds
        self._of_fold = [block[:, folds.rows([fold])] for fold in range(folds.count)]

    def training(self, tested: int) -> Summary:
        return wide_summary(
            np.hstack([self._of_fold[fold] for fold in self._folds.training(tested)]), self._shift
        )

    def standard(self, tested: int, problem: Problem) -> Standard:
        return replace(problem, summary=self.training(tested)).standard

    def squared_errors(self, tested: int, to_miss: np.ndarray) -> np.ndarray:
        return np.sum((to_miss @ self._of_fold[tested]) ** 2, axis=1)


def by_fold(dataset: Dataset, shift: np.ndarray, folds: Folds) -> FoldSums | FoldRows:
    return (FoldRows if is_wide(dataset.count, dataset.width) else FoldSums)(dataset, shift, folds)
