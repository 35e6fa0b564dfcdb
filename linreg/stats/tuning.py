"""Choose a penalty's strength by how well each fold is predicted from the others."""

import numpy as np

from linreg.effort import overseer
from linreg.solvers.penalties import NoPenalty, Penalty
from linreg.solvers.problem import Problem
from linreg.stats.fold_sums import by_fold
from linreg.stats.folds import Arrangement
from linreg.terms.dataset import Dataset

_CLEARLY_WORSE = 1.01


def validation_curve(problem: Problem, dataset: Dataset, arrangement: Arrangement) -> dict[float, float]:
    """The held-out RMSE, on the scale fitted, at each strength of the problem's kind of penalty."""
    penalty, folds = problem.penalty, arrangement.folds()
    bare = Problem(problem.summary, problem.form.for_predicting(), NoPenalty())
    strengths = np.array([float(f"{strength:.3g}") for strength in penalty.strengths(bare)])
    if dataset.count < 2:  # The training part of a tiny table's fold.
        return {strengths[0]: 0.0}
    sums = by_fold(dataset, problem.summary.shift, folds)
    errors: list[float] = []
    paths = [
        penalty.path(bare, sums.standard(tested, bare), strengths)
        for tested in overseer().steps(folds.tested)
    ]
    by_size = np.bincount(folds.of_row)
    sizes = [int(by_size[folds.training(tested)].sum()) for tested in folds.tested]
    for batches in zip(*paths, strict=True):
        shrunk = (thetas[-1, problem.features.start :][problem.is_shrunk] for thetas in batches)
        if errors and any(map(penalty.is_saturated, shrunk, sizes, strict=True)):
            break
        pairs = zip(folds.tested, batches, strict=True)
        by_tested = [sums.squared_errors(tested, _to_miss(problem, thetas)) for tested, thetas in pairs]
        errors.extend(np.sum(by_tested, axis=0))
        since_best = len(errors) - 1 - np.argmin(errors)
        if since_best >= penalty.patience and errors[-1] > _CLEARLY_WORSE * min(errors):
            break
    weight = np.bincount(folds.of_row, dataset.weights())[folds.tested].sum()
    return dict(zip(strengths.tolist(), np.sqrt(np.array(errors) / weight).tolist(), strict=False))


def _to_miss(problem: Problem, thetas: np.ndarray) -> np.ndarray:
    """For each theta, the weights on [1 X y] that give a row's miss."""
    weights = np.zeros((len(thetas), len(problem.summary.shift)))
    weights[:, problem.theta_columns], weights[:, -1] = thetas, -1
    return weights


def choose_penalty(problem: Problem, dataset: Dataset, arrangement: Arrangement) -> Penalty:
    errors = validation_curve(problem, dataset, arrangement)
    return problem.penalty.at(min(errors, key=errors.__getitem__))
