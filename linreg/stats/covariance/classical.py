"""Errors that are independent and all of one size, as Excel and R's lm assume."""

from dataclasses import dataclass

import numpy as np

from linreg.solvers.normal_equation import Solution
from linreg.stats.covariance.estimator import Covariance, Estimator, Sample
from linreg.stats.inference import noise_variance, residual_freedom


@dataclass(frozen=True)
class Classical(Estimator):
    kind = "classical"

    def __str__(self) -> str:
        return "classical"

    def estimate(self, solution: Solution, sample: Sample | None = None) -> Covariance:
        """It needs no rows."""
        middle = noise_variance(solution) * np.eye(len(solution.shifted))
        return Covariance(self, middle, residual_freedom(solution.problem))
