"""A fit's results as tables: by theta, by term, for the whole, and by row."""

import math
from dataclasses import asdict

import numpy as np
import pandas as pd

from linreg.model.estimate import Estimate, Profile
from linreg.model.term_tests import term_tests
from linreg.model.training import Training
from linreg.stats import diagnostics, inference
from linreg.stats.covariance import Covariance

_BY_THETA = ["theta", "std_error", "t", "p", "lower", "upper"]


def error_kind(covariance: Covariance | None) -> str:
    return str(covariance.estimator) if covariance else "none, under a penalty"


def errors_label(covariance: Covariance | None) -> str:
    """Every table names the errors that it used."""
    return f"errors: {error_kind(covariance)}"


def by_theta(estimate: Estimate, covariance: Covariance | None, level: float) -> pd.DataFrame:
    theta, columns = estimate.solution.theta, pd.Index(_BY_THETA, name=errors_label(covariance))
    if not covariance:
        return pd.DataFrame({"theta": theta}, estimate.names, columns, float)
    found = covariance.errors_of(estimate.problem, estimate.problem.from_shifted)
    values = np.c_[theta, found.errors, found.t(theta), found.p_values(theta), *found.bounds(theta, level)]
    return pd.DataFrame(values, estimate.names, columns)


def per_deviation(thetas: pd.DataFrame, sigma: pd.Series) -> pd.DataFrame:
    """`by_theta`'s table for one standard deviation of each column. The intercept has none."""
    table = thetas.drop("intercept", errors="ignore")
    return table.assign(**{name: table[name] * sigma for name in ("theta", "std_error", "lower", "upper")})


def by_term(estimate: Estimate, covariance: Covariance | None) -> pd.DataFrame:
    found = term_tests(estimate, covariance)
    table = pd.DataFrame(map(asdict, found.values()), pd.Index(found, name="term"))
    return table.rename_axis(columns=errors_label(covariance))


def of_the_whole(estimate: Estimate, profile: Profile, covariance: Covariance | None) -> pd.Series:
    solution, tested = estimate.solution, inference.beyond_a_constant(estimate.problem)
    count = max(1, estimate.problem.freedoms.sum() - 1) if estimate.design.smooth_terms else None
    f, f_p = (
        covariance.f_test(solution, tested, count) if covariance and len(tested) else (math.nan, math.nan)
    )
    values = {
        "rows": estimate.problem.rows,
        "r2": 1 - inference.unexplained(solution),
        "adjusted_r2": inference.adjusted_r2(solution),
        "f": f,
        "f_p": f_p,
        "aic": inference.aic(solution, profile.log_weights),
        **asdict(profile.misses),
    }
    return pd.Series(values, name=errors_label(covariance))


def by_row(training: Training) -> pd.DataFrame:
    solution, residuals = training.estimate.solution, training.residuals
    columns = {
        "actual": training.actual,
        "predicted": training.predicted,
        "residual": residuals.residuals,
        "studentized": diagnostics.studentized(solution, residuals),
        "leverage": residuals.leverage,
        "cooks_distance": diagnostics.cooks_distance(solution, residuals),
        "externally_studentized": diagnostics.externally_studentized(solution, residuals),
    }
    return pd.DataFrame(columns, training.labels)
