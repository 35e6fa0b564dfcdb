"""The average row of the design, if some columns had other values in every training row."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from itertools import compress, product

import numpy as np
import pandas as pd

from linreg.effort import overseer
from linreg.language.syntax import names_in
from linreg.model.estimate import Estimate
from linreg.preparing.columns import kind_of, numbers
from linreg.preparing.sampling import some_rows
from linreg.terms import Term
from linreg.terms.dataset import Dataset
from linreg.terms.design import Stretch
from linreg.terms.term import Cells

_MOST_CELLS = 2_000_000  # Of one derived column, at all the points of a curve.

Changes = Mapping[str, np.ndarray]  # By column: its values at each point, for all rows alike or row by row.


class Averager:
    """Its features are the design's, followed by those that were left out."""

    def __init__(self, estimate: Estimate, dataset: Dataset, column: Callable[[str], pd.Series]) -> None:
        self.dataset, self._column, self._recipe = dataset, column, estimate.recipe
        self._design = replace(estimate.design, places=estimate.design.places + estimate.left_out.places)
        self._inputs = {column.name: column for column in estimate.design.inputs}
        self._read = {name for term in self._design.terms for name in term.inputs}
        self._moving = {
            name: names_in(tree)
            for name, tree in self._recipe.trees.items()
            if self._recipe.is_smooth(name) and all(map(self._is_a_number, [name, *names_in(tree)]))
        }

    def _is_a_number(self, name: str) -> bool:
        kind = self._design.columns[name].kind if name in self._read else kind_of(self._column(name))
        return kind == "number"

    def is_bound(self, name: str) -> bool:
        """Whether it is derived from other inputs alone, and so cannot change without them."""
        behind = self._recipe.behind(
            [name], lambda its: its in self._moving and (its == name or its not in self._inputs)
        )
        return name in self._moving and all(its in self._inputs or its in self._moving for its in behind)

    def _followers(self, changed: Collection[str]) -> list[str]:
        """The derived columns that move with these, in order."""
        followers: list[str] = []
        for name, sources in self._moving.items():
            if name not in changed and not {*changed, *followers}.isdisjoint(sources):
                followers.append(name)
        return followers

    def stretches(self, changed: Collection[str]) -> list[Stretch]:
        moved = {*changed, *(name for name in self._followers(changed) if name in self._inputs)}
        return [stretch for stretch in self._design.stretches if not moved.isdisjoint(stretch.term.inputs)]

    def means(self, changes: Changes, per: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The features that the changes move, and their means: shape (points, those features).

        For a slope, there are two points, and `per` has each row's step between them.
        """
        dataset, followers = self.dataset, self._followers(changes)
        points = len(next(iter(changes.values())))
        # Only a derived column has to be worked out for every row at every point.
        rows = some_rows(dataset.count, _MOST_CELLS // points) if followers and per is None else slice(None)
        weights, known = dataset.weights(rows), dict(changes)
        weights = np.ones(len(dataset.column(next(iter(changes)), rows))) if weights is None else weights
        shares = weights / weights.sum() / (1 if per is None else per)

        def as_trained(name: str) -> np.ndarray:
            own = dataset.column(name, rows) if name in self._read else numbers(self._column(name))[rows]
            return own[None, :]

        def cells(name: str) -> np.ndarray:
            return known[name] if name in known else known.setdefault(name, as_trained(name))

        for name in followers:
            moved = self._recipe.recomputed(name, lambda source: cells(source).astype(float))
            # A row whose value was filled in keeps it. For a slope, so does one at the edge of a root.
            stays = np.isnan(numbers(self._column(name))[rows])
            stays = stays if per is None else stays | np.isnan(moved).any(axis=0)
            known[name] = np.where(stays, as_trained(name), moved)
        stretches = self.stretches(changes)
        with np.errstate(all="ignore"):
            means = [
                mean
                for each in stretches
                for mean in compress(_averages(each.term, cells, shares), each.is_kept)
            ]
        features = np.concatenate([np.r_[stretch.features] for stretch in stretches])
        return features, np.column_stack(np.broadcast_arrays(*means))


def _averages(term: Term, cells: Cells, shares: np.ndarray) -> Iterator[np.ndarray]:
    """Of each of its columns, at each point. Values of shape (points, 1) are the same in every row."""
    total = shares.sum()

    def average(values: np.ndarray) -> np.ndarray:
        overseer().check()
        return values @ shares if values.shape[1] > 1 else values[:, 0] * total

    if len(term.factors) == 2 and any(next(factor.values(cells)).shape[1] == 1 for factor in term.factors):
        first, second = (map(average, factor.values(cells)) for factor in term.factors)
        return (left * right / total for left, right in product(first, second))
    return map(average, term.values(cells))
