"""The flexible search's first fit, from which it chooses the target's scale and the terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from linreg import limits
from linreg.effort import overseer
from linreg.model.search.refining import clear_pairs, coarser, finer_curves
from linreg.model.search.smooth_forms import location_width, width_budget
from linreg.model.search.trial import Trial
from linreg.model.sway import sways
from linreg.model.training import Training
from linreg.stats.residuals import compute_residuals, measure
from linreg.terms import Feature, Location, Term
from linreg.terms.dataset import Dataset

_SKETCH_CENTRES, _MOST_FACTORS = 100, 40
_LEAST_WORTH = 0.2  # The squares that a term adds to the fit, in rows' worth of noise.
_CLOSE, _CHEAP_CELLS = 1.2, 1_200_000


@dataclass(frozen=True)
class _Fit:
    dataset: Dataset
    residuals: np.ndarray  # On the scale fitted.
    sums_of_squares: dict[str, float]  # By input: of its term's contribution, about its mean.


class Sketch:
    """Every column's own term, with any location coarse. Its residuals show the pairs."""

    def __init__(self, trial: Trial, terms: list[Term], tested: Sequence[int]) -> None:
        self._trial, self._terms = trial, terms
        self._fits: dict[tuple[Feature, int | None], _Fit] = {}
        by_target = {
            target: trial.predict_folds(partial(self._fit_fold, target), tested)
            for target in overseer().steps(trial.targets)
        }
        self.held_out = {key: value for key, value in by_target.items() if not np.isnan(value).all()}

    @property
    def contenders(self) -> list[Feature]:
        """The better scale for the target. Where pairs are cheap to try, the other too if it comes close."""
        errors = {target: measure(self._trial.actual, fits).mae for target, fits in self.held_out.items()}
        width = max((fit.dataset.width for fit in self._fits.values()), default=0)
        margin = _CLOSE if len(self._trial.some) * width <= _CHEAP_CELLS else 1
        return [target for target, error in errors.items() if error <= margin * min(errors.values())]

    def _fit_fold(self, target: Feature, fold: int | None) -> Training | None:
        """Fit without `fold`, or on all rows, and keep what the selection of terms needs."""
        trial = self._trial
        rows = np.arange(len(trial.some)) if fold is None else trial.get_training_rows(fold)
        rough_terms = (coarser(term, _SKETCH_CENTRES, len(trial.some)) for term in self._terms)
        if training := trial.fit_rows(target, rough_terms, rows):
            estimate, dataset = training.estimate, training.dataset
            residuals = compute_residuals(estimate.solution.shifted, estimate.shift, dataset)
            sums_of_squares = {name: dataset.count * sway**2 for name, sway in sways(estimate).items()}
            self._fits[target, fold] = _Fit(dataset, residuals, sums_of_squares)
        return training

    def select_features(self, target: Feature, fold: int | None) -> list[Feature]:
        """What the rows without `fold` call for: the terms that matter, most first, and then the pairs."""
        if fold is None:
            self._fit_fold(target, fold)
        if not (fit := self._fits.get((target, fold))):
            return list(self._terms)
        worths = {
            term: fit.sums_of_squares[term.inputs[0]]
            for term in self._terms
            if term.inputs[0] in fit.sums_of_squares
        }
        ranked = sorted(worths, key=worths.__getitem__, reverse=True)
        least = min(_LEAST_WORTH * fit.residuals.var(), worths[ranked[0]])
        kept = [term for term in ranked if worths[term] >= least]
        room = width_budget(self._trial, self._terms) - sum(self._count_columns(term, fit) for term in kept)
        finer = finer_curves(kept, fit.dataset, fit.residuals, room // 2)
        room -= len(finer) * limits.MAX_PIECES
        pairs = clear_pairs(ranked[:_MOST_FACTORS], fit.dataset, fit.residuals, min(room, fit.dataset.count))
        paired = {name for pair in pairs for name in pair.inputs}
        own = [term for term in ranked if term in kept or term.inputs[0] in paired]
        return [*(finer.get(term, term) for term in own), *pairs]

    def _count_columns(self, term: Term, fit: _Fit) -> int:
        if isinstance(term, Location):
            return location_width(term, len(self._trial.whole))
        stretches = fit.dataset.design.stretches
        return sum(len(each.positions) for each in stretches if each.term.inputs == term.inputs)
