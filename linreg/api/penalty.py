"""What other strengths of a model's penalty would give."""

from dataclasses import replace

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.model.estimate import Estimate
from linreg.model.training import Training
from linreg.solvers.penalties import NoPenalty
from linreg.solvers.problem import Problem
from linreg.stats.tuning import validation_curve


def _penalised(estimate: Estimate) -> Problem:
    if not estimate.problem.penalty.shrinks:
        raise DataError("This model has no penalty. Fit it with penalty=Ridge() or penalty=Lasso().")
    return replace(estimate.problem, active=None)


def validated_by_strength(training: Training) -> pd.Series:
    errors = validation_curve(_penalised(training.estimate), training.dataset, training.arrangement)
    return pd.Series(errors, name="rmse").rename_axis("strength")


def theta_by_strength(estimate: Estimate) -> pd.DataFrame:
    problem = _penalised(estimate)
    bare = replace(problem, penalty=NoPenalty())
    strengths = np.union1d(problem.penalty.strengths(bare), [problem.penalty.strength])[::-1]
    thetas = np.vstack(list(problem.penalty.path(bare, bare.standard, strengths)))
    slopes = thetas[:, problem.features.start :]
    table = pd.DataFrame(slopes * problem.sigma, pd.Index(strengths, name="strength"), estimate.design.names)
    return table.loc[:, problem.is_shrunk]
