"""One covariance matrix, from which standard errors, intervals and joint tests all follow."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from scipy import special

from linreg.errors import DataError
from linreg.solvers.normal_equation import Solution
from linreg.solvers.problem import Problem
from linreg.stats.covariance.units import FEW, at_length_one, directions
from linreg.stats.inference import noise_variance
from linreg.stats.residuals import Residuals, residuals_of
from linreg.tagged import Tagged
from linreg.terms.dataset import Dataset

_FREEDOM_PER_THETA = 50  # With more, the usual F distribution holds.
_ALONE = 1.5


@dataclass(frozen=True)
class Sample:
    """The training rows, as an estimator needs them."""

    rows: Dataset
    codes: Callable[[str], np.ndarray]  # From a column's name to each row's group or period, counted from 0.
    residuals: Callable[[], Residuals]
    get_duplicate_codes: Callable[[], np.ndarray]

    def reach(self, solution: Solution) -> np.ndarray:
        """For each row, at least half of the largest share that it can have of a theta's variance."""
        if not self.rows.design.absorbed:
            return self.residuals().leverage
        # The columns as they are can be read far quicker. A level's means lie no further out than its rows.
        bare, levels = residuals_of(solution, self.rows.unabsorbed), self.rows.absorbed_codes()
        assert self.rows.design.level_means
        weights = self.rows.design.level_means.weights
        of_levels = (np.bincount(levels, bare.leverage, len(weights)) / np.where(weights, weights, 1)).take(
            levels
        )
        return bare.leverage + (of_levels if bare.weights is None else of_levels * bare.weights)


class Estimator(Tagged, ABC):
    """Each kind is a frozen dataclass, whose `str` is its name in tables and reports."""

    kinds: ClassVar[dict[str, Any]] = {}
    has_few_units: ClassVar[bool] = False  # Whether it rests on groups or periods, and not on rows.

    @abstractmethod
    def estimate(self, solution: Solution, sample: Sample) -> Covariance: ...


@dataclass(frozen=True)
class Covariance:
    """`middle` is the covariance of R·theta, which stays well scaled however entangled the columns are."""

    estimator: Estimator
    middle: np.ndarray
    freedom: float  # For the denominator of F, and for t unless it rests on few units.
    few_units: Mapping[int, float] = field(default_factory=dict)  # The thetas that do, and on how many.

    def allowing_for_smoothing(self, solution: Solution) -> Covariance:
        """What smoothing may have taken away is uncertain too. Classical errors hold that already."""
        problem = solution.problem
        if problem.form.layers is None or self.estimator.kind == "classical":
            return self
        made_up = np.sqrt(problem.ridges * problem.design_effects)[:, None] * problem.inverse
        return replace(self, middle=self.middle + noise_variance(solution) * made_up.T @ made_up)

    def errors_of(self, problem: Problem, combinations: np.ndarray) -> Uncertainty:
        """Of each row of `combinations` @ shifted theta."""
        outer = combinations @ problem.inverse
        errors = np.sqrt(np.maximum(np.sum(outer @ self.middle * outer, axis=1), 0))
        freedoms = self._freedoms(problem, outer)
        return Uncertainty(np.where(np.isnan(freedoms), np.nan, errors), freedoms)

    def rests_on_one_unit(self, theta: int) -> bool:
        return self.few_units.get(theta, math.inf) < _ALONE

    def _freedoms(self, problem: Problem, outer: np.ndarray) -> np.ndarray:
        """Of each row of `outer` @ R·theta. NaN for a single unit, whose residuals cannot show its error."""
        if not self.few_units:
            return np.full(len(outer), self.freedom)
        # A combination rests on the units of the theta most like it, as far as the two are alike.
        likeness = (at_length_one(outer) @ directions(problem).T) ** 2
        behind = np.array([self.few_units.get(theta, np.inf) for theta in likeness.argmax(axis=1).tolist()])
        units = behind / likeness.max(axis=1) ** 2
        freedoms = np.where(units < FEW, np.clip(units - 1, 1, self.freedom), self.freedom)
        return np.where(units < _ALONE, np.nan, freedoms)

    def f_test(
        self, solution: Solution, tested: np.ndarray, count: float | None = None
    ) -> tuple[float, float]:
        """Wald's F and its p-value, for `tested` @ shifted theta being 0 in every row.

        `count` is the number of free thetas that smooth ones amount to.
        """
        problem, count = solution.problem, count or len(tested)
        outer = tested @ problem.inverse
        basis = np.linalg.qr(outer.T)[0]
        stated, covariance = basis.T @ problem.factor[:-1, -1], basis.T @ self.middle @ basis
        if not covariance.any():
            return math.inf, 0.0
        if not np.isfinite(covariance).all() or np.linalg.matrix_rank(covariance, hermitian=True) < len(
            tested
        ):
            return math.nan, math.nan  # Too few groups or periods for so many thetas.
        f = float(stated @ np.linalg.solve(covariance, stated)) / count
        if not self.estimator.has_few_units:
            return f, float(special.fdtrc(count, self.freedom, f))
        left = self.freedom - count + 1
        if count - 1 <= self.freedom / _FREEDOM_PER_THETA:
            p = special.fdtrc(count, self.freedom, f)
        else:  # Hotelling's distribution allows for a noisy covariance.
            p = special.fdtrc(count, left, f * left / self.freedom) if left > 0 else math.nan
        freedoms = self._freedoms(problem, outer)
        if np.isnan(freedoms).mean() > 0.5:
            return f, math.nan
        if not (freedoms == self.freedom).all():
            # A few groups may all miss little by chance, and their thetas fit away part of their error.
            # So pool the variances, and allow for the part that is hidden.
            seen = np.nan_to_num(freedoms / (freedoms + 1))
            pooled = stated @ stated / np.trace(covariance) * np.mean(seen**2)
            p = np.maximum(p, special.fdtrc(count, min(left, np.nansum(freedoms)), pooled))
        return f, float(p)


@dataclass(frozen=True)
class Uncertainty:
    """Of some estimates: their standard errors, and the degrees of freedom of each one's t."""

    errors: np.ndarray
    freedoms: np.ndarray

    def t(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):  # An exact fit has no error.
            return values / self.errors

    def p_values(self, values: np.ndarray) -> np.ndarray:
        return 2 * special.stdtr(self.freedoms, -np.abs(self.t(values)))

    def bounds(self, values: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        reach = critical_t(self.freedoms, level) * self.errors
        return values - reach, values + reach


def compute_covariance_shortfall(middle: np.ndarray, basis: np.ndarray, placebos: np.ndarray) -> np.ndarray:
    """Return what `middle` lacks, in the span of `basis`, of the mean square of the columns of `placebos`."""
    shortfall = placebos @ placebos.T / placebos.shape[1] - basis.T @ middle @ basis
    eigenvalues, eigenvectors = np.linalg.eigh(shortfall)
    eigenvectors = basis @ eigenvectors
    return eigenvectors * np.maximum(eigenvalues, 0) @ eigenvectors.T


def critical_t(freedom: float | np.ndarray, level: float) -> np.ndarray:
    if not 0 < level < 1:
        raise DataError("The level must lie between 0 and 1, such as 0.95.")
    return special.stdtrit(freedom, (1 + level) / 2)
