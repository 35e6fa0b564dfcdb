"""Errors that may be alike in any way within a group of rows, such as one person's years."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from linreg.solvers.normal_equation import Solution
from linreg.solvers.problem import Problem
from linreg.solvers.summary import products_by_group
from linreg.stats.covariance.estimator import Covariance, Estimator, Sample
from linreg.stats.covariance.placebo import add_placebo_variance
from linreg.stats.covariance.scores import score_sums
from linreg.stats.covariance.units import groups_behind, shares_of_few, unsmoothed
from linreg.stats.inference import residual_freedom
from linreg.stats.togetherness import lies_within
from linreg.terms import Category
from linreg.terms.absorbed import Absorbed
from linreg.terms.dataset import Dataset
from linreg.terms.design import Design
from linreg.terms.pooled import Pooled

_MANY_GROUPS = 30
_MOST_CELLS = 30_000_000


@dataclass(frozen=True)
class Clustered(Estimator):
    kind = "clustered"
    has_few_units = True
    group: str
    period: str | None = None  # In a panel, the column along which a placebo test compares the groups.

    def __str__(self) -> str:
        return f"clustered by {self.group}"

    def get_codes(self, sample: Sample) -> np.ndarray:
        return sample.codes(self.group)

    def estimate(self, solution: Solution, sample: Sample) -> Covariance:
        problem, codes = solution.problem, self.get_codes(sample)
        scores = score_sums(solution, sample.rows, codes)
        groups, nested = len(scores), _nested_categories(sample.rows, codes)
        if groups >= _MANY_GROUPS or groups * sample.rows.width**2 > _MOST_CELLS:
            # The correction that Stata, fixest and statsmodels make. Counting the groups has allowed for
            # the nested levels.
            freedom = residual_freedom(problem) + _free_levels(sample.rows.design, nested)
            scale = groups / (groups - 1) * (problem.rows - 1) / freedom
        else:
            scores, scale = _left_out_in_turn(solution, sample, codes, scores), (groups - 1) / groups
        own = _own_thetas(problem, sample.rows, nested)
        shared = np.setdiff1d(unsmoothed(sample.rows, problem), own)
        shares = shares_of_few(problem, sample.rows, sample.reach(solution), codes, shared)
        few = groups_behind(problem, sample.rows, codes, shares)
        covariance = Covariance(self, scale * scores.T @ scores, groups - 1, few | dict.fromkeys(own, 1.0))
        if self.period is None:
            return covariance
        return add_placebo_variance(covariance, solution, sample, codes, sample.codes(self.period), shares)


@dataclass(frozen=True)
class ClusteredByDuplicates(Clustered):
    kind = "clustered by duplicates"
    group: str = "duplicate rows"

    def get_codes(self, sample: Sample) -> np.ndarray:
        return sample.get_duplicate_codes()


def _nested_categories(rows: Dataset, groups: np.ndarray) -> list[str]:
    """Those, pooled or not, whose levels lie within one group each."""
    design, nested = rows.design, []
    for term in design.terms:
        if (
            isinstance(term, Category | Pooled | Absorbed)
            and len(design.columns[term.column].levels) > groups.max()
        ):
            codes = rows.column(term.column)
            has_level = slice(None) if codes.min() >= 0 else codes >= 0
            if lies_within(codes[has_level], groups[has_level]):
                nested.append(term.column)
    return nested


def _free_levels(design: Design, names: Collection[str]) -> int:
    """How many thetas these categories take, apart from pooled ones."""
    stretches = (each for each in design.stretches if isinstance(each.term, Category))
    count = sum(len(each.positions) for each in stretches if each.term.inputs[0] in names)
    if design.absorbed and design.absorbed in names and not design.has_random_intercepts:
        count += len(design.columns[design.absorbed].levels) - 1
    return count


def _own_thetas(problem: Problem, rows: Dataset, nested: Collection[str]) -> list[int]:
    """Those that fit a single group, and so leave no trace of their error in its residuals."""
    places = np.arange(len(problem.ridges))[problem.features.start :]
    return [
        int(theta)
        for stretch in rows.design.stretches
        if any(name in nested for name in stretch.term.inputs)
        for theta in places[stretch.features]
    ]


def _left_out_in_turn(
    solution: Solution, sample: Sample, codes: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """The jackknife: how far R·theta moves without each group.

    A few groups pull the fit too near themselves.
    """
    problem = solution.problem
    products = products_by_group(sample.rows, problem.summary.shift, codes)
    leverages = (
        problem.inverse.T @ products[:, problem.theta_columns, problem.theta_columns] @ problem.inverse
    )
    rests = np.linalg.pinv(np.eye(scores.shape[1]) - leverages, rcond=1e-9, hermitian=True)
    return np.einsum("gij,gj->gi", rests, scores)
