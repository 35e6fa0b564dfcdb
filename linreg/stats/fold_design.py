"""The design that predicts a held-out fold as a model of the training folds alone would."""

from dataclasses import replace

import numpy as np

from linreg.stats.folds import Folds
from linreg.terms import Category, Curve, Interaction, Term
from linreg.terms.category import AveragingCategory
from linreg.terms.dataset import Dataset
from linreg.terms.design import Design


class FoldDesigns:
    """A level that only the held-out fold has is the average one, and a later period is extrapolated."""

    def __init__(self, dataset: Dataset, folds: Folds) -> None:
        design, self._dataset, self._folds = dataset.design, dataset, folds
        factors = [factor for stretch in design.stretches for factor in stretch.term.factors]
        # Shuffled folds span the whole range of a column, but for its last few values.
        self._curves = [factor for factor in factors if isinstance(factor, Curve) and folds.first_tested]
        self._counts = {}  # Of each category's rows: shape (folds, levels).
        for name in {factor.column for factor in factors if isinstance(factor, Category)}:
            shape = folds.count, len(design.columns[name].levels)
            cells = np.ravel_multi_index((folds.of_row, dataset.column(name)), shape)
            self._counts[name] = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)

    def adapt_design(self, design: Design, tested: int) -> Design:
        """The design to predict a fold with. It is the same object where the fold needs no change."""
        shares = {}
        for name, counts in self._counts.items():
            seen = counts[self._folds.training(tested)].sum(axis=0)
            if counts[tested, seen == 0].any():
                shares[name] = tuple(seen / seen.sum())

        bounds = {curve.column: self._get_training_bounds(curve, tested) for curve in self._curves}

        def adapt_term(term: Term) -> Term:
            if isinstance(term, Interaction):
                return Interaction(*map(adapt_term, term.factors))
            if isinstance(term, Category) and term.column in shares:
                return AveragingCategory(term.column, levels=term.levels, shares=shares[term.column])
            if isinstance(term, Curve) and term.column in bounds:
                return replace(term, bounds=bounds[term.column])
            return term

        return replace(design, terms=tuple(map(adapt_term, design.terms))) if shares or bounds else design

    def _get_training_bounds(self, curve: Curve, tested: int) -> tuple[float, float]:
        values = self._dataset.column(curve.column, self._folds.rows(self._folds.training(tested)))
        values = np.clip(values[np.isfinite(values)], *curve.bounds, dtype=float)
        return (float(values.min()), float(values.max())) if len(values) else curve.bounds
