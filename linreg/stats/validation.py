"""Predict each fold from the others."""

from dataclasses import replace

import numpy as np

from linreg.effort import overseer
from linreg.solvers.dependence import prediction_weights
from linreg.solvers.passes import each, one_blas_thread
from linreg.solvers.problem import Problem
from linreg.stats.fold_design import FoldDesigns
from linreg.stats.fold_sums import by_fold
from linreg.stats.folds import Arrangement, Folds
from linreg.stats.summaries import summary_of, with_level_means
from linreg.stats.tuning import choose_penalty
from linreg.terms.dataset import Dataset
from linreg.terms.design import Design


def predictions_by_fold(rows: Dataset, shift: np.ndarray, weights: np.ndarray, folds: Folds) -> np.ndarray:
    """Each row under its own fold's weights.

    `weights` is (folds, ..., width - 1), and the result (..., rows).
    """

    def predict(part: slice, block: np.ndarray) -> np.ndarray:
        every = weights @ block[:-1]
        return np.take_along_axis(every, folds.of_row[part].reshape([1] * (every.ndim - 1) + [-1]), axis=0)[0]

    return np.concatenate(each(rows.unweighted, shift, predict), axis=-1)


@one_blas_thread()
def held_out_fits(
    problem: Problem, dataset: Dataset, arrangement: Arrangement, folds: Folds, learns_medians: bool
) -> np.ndarray:
    """Each row's prediction on the scale fitted, or NaN where it is only trained on.

    The problem's penalty may be "auto". A level that only the held-out fold has counts as the average one.
    """
    shift, problem = problem.summary.shift, replace(problem, form=problem.form.for_predicting(), active=None)
    fold_designs = FoldDesigns(dataset, folds)

    def predicted(rows: np.ndarray, design: Design, weights: np.ndarray) -> np.ndarray:
        held_out = replace(dataset.subset(rows), design=design).unweighted
        shifted = np.concatenate(each(held_out, shift, lambda _, block: weights @ block[:-1]))
        return shifted + shift[-1] + held_out.level_offsets()

    if not (learns_medians or dataset.design.absorbed or problem.penalty.strength == "auto"):
        sums = by_fold(dataset, shift, folds)
        weights = np.full((folds.count, dataset.width - 1), np.nan)
        for tested in overseer().steps(folds.tested):
            weights[tested] = prediction_weights(replace(problem, summary=sums.training(tested)).smoothed())
        fitted = predictions_by_fold(dataset, shift, weights, folds) + shift[-1]
        for tested in folds.tested:
            if (design := fold_designs.adapt_design(dataset.design, tested)) is not dataset.design:
                rows = folds.rows([tested])
                fitted[rows] = predicted(rows, design, weights[tested])
        return fitted

    # Medians, absorbed levels and a chosen penalty are learned too, so each fold must learn its own.
    fitted = np.full(dataset.count, np.nan)
    for tested in overseer().steps(folds.tested):
        learning, rows = folds.rows(folds.training(tested)), folds.rows([tested])
        training = dataset.subset(learning).with_medians() if learns_medians else dataset.subset(learning)
        if means := dataset.design.level_means:
            training = with_level_means(training, shift, means.penalty)
        own = replace(problem, summary=summary_of(training, shift)).smoothed()
        if own.penalty.strength == "auto":
            own = replace(own, penalty=choose_penalty(own, training, arrangement.subset(learning)))
        fitted[rows] = predicted(
            rows, fold_designs.adapt_design(training.design, tested), prediction_weights(own)
        )
    return fitted
