"""Each term as a whole: whether it could be nothing, and its share of what is explained."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from linreg.model.estimate import Estimate
from linreg.solvers.summary import Summary, triangular
from linreg.stats.covariance import Classical, Covariance
from linreg.stats.importance import shares
from linreg.stats.inference import noise_variance
from linreg.stats.summaries import between_levels
from linreg.terms import Category, Term
from linreg.terms.absorbed import Absorbed
from linreg.terms.formula import term_label
from linreg.text import distinct

_ENOUGH_ROWS, _ENOUGH_IN_GROUPS = 30, 10
_UNTESTED = math.nan, math.nan


@dataclass(frozen=True)
class TermTest:
    df: float  # Its thetas or, for a smooth term, the number of free ones that they amount to.
    f: float
    p: float
    share: float


def term_tests(estimate: Estimate, covariance: Covariance | None) -> dict[str, TermTest]:
    design = estimate.design
    features: dict[Term, slice | None] = {stretch.term: stretch.features for stretch in design.stretches}
    tests = dict(zip(features, _wald_tests(estimate, covariance), strict=True)) if covariance else {}
    between = None
    if design.absorbed:
        between, absorbed = (
            triangular(between_levels(design)),
            next(term for term in design.terms if isinstance(term, Absorbed)),
        )
        features[absorbed], tests[absorbed] = None, _absorbed_test(estimate, covariance, between)

    terms = [term for term in dict.fromkeys(design.terms) if term in features]
    slices = [features[term] for term in terms]
    sizes = [_freedom(estimate, term, features[term]) for term in terms]
    factor_names = [[term_label(factor) for factor in term.factors] for term in terms]
    parts = shares(estimate.solution, slices, factor_names, between).tolist()
    return {
        label: TermTest(size, *tests.get(term, _UNTESTED), share)
        for label, term, size, share in zip(
            distinct(map(term_label, terms)), terms, sizes, parts, strict=True
        )
    }


def _freedom(estimate: Estimate, term: Term, features: slice | None) -> float:
    problem = estimate.problem
    if not features:
        return problem.summary.absorbed or problem.summary.random_intercept_dof
    if not term.is_smooth:
        return features.stop - features.start
    return max(1.0, float(problem.freedoms[problem.features.start :][features].sum()))


def _wald_tests(estimate: Estimate, covariance: Covariance) -> Iterator[tuple[float, float]]:
    problem, solution = estimate.problem, estimate.solution
    features = slice(problem.features.start, None)
    thetas, classical = np.eye(len(solution.shifted))[features], Classical().estimate(solution)
    alone, values = covariance.errors_of(problem, thetas), solution.shifted[features]
    t, p_alone, rows_behind = alone.t(values), alone.p_values(values), _rows_behind(problem.summary)
    for stretch in estimate.design.stretches:
        first, count = stretch.features.start, len(stretch.positions)
        tested = thetas[stretch.features]
        if stretch.term.is_smooth:
            yield covariance.f_test(solution, tested, _freedom(estimate, stretch.term, stretch.features))
            continue
        f, p = covariance.f_test(solution, tested) if count > 1 else (t[first] ** 2, p_alone[first])
        if any(isinstance(factor, Category) for factor in stretch.term.factors):
            rows = rows_behind[stretch.features]
            at_baseline = problem.summary.weight - rows.sum()
            enough = _ENOUGH_IN_GROUPS if covariance.estimator.has_few_units else _ENOUGH_ROWS + count
            # A few rows may all miss little by chance, and robust errors then take their level for certain.
            if min(rows.min(), at_baseline if at_baseline > 0.5 else math.inf) < enough:
                p = np.maximum(p, classical.f_test(solution, tested)[1])
        yield float(f), float(p)


def _rows_behind(summary: Summary) -> np.ndarray:
    """For a level's column, its rows; for its product with a number, somewhat fewer."""
    sums, sizes = summary.weight * summary.means, np.maximum(np.hypot(summary.sizes, summary.between), 1e-300)
    return (sums[Summary.FEATURES] / sizes[Summary.FEATURES]) ** 2


def _absorbed_test(
    estimate: Estimate, covariance: Covariance | None, between: np.ndarray
) -> tuple[float, float]:
    """Only the classical test can do without the covariance of all its levels."""
    variance, summary = noise_variance(estimate.solution), estimate.problem.summary
    if not (covariance and isinstance(covariance.estimator, Classical) and variance > 0 and summary.absorbed):
        return _UNTESTED
    without = triangular(np.vstack([summary.factor[1:, 1:], between]))[-1, -1] ** 2
    f = (without - estimate.solution.squared_error) / summary.absorbed / variance
    return float(f), float(special.fdtrc(summary.absorbed, covariance.freedom, f))
