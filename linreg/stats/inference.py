"""The statistics of a whole fit, one small function each."""

import math

import numpy as np

from linreg.solvers.normal_equation import Solution
from linreg.solvers.problem import Problem
from linreg.solvers.summary import Summary, invert, triangular


def parameters(problem: Problem) -> float:
    return float(problem.freedoms.sum()) + problem.summary.absorbed


def residual_freedom(problem: Problem) -> float:
    freedom = problem.rows - parameters(problem)
    return freedom if freedom > 0 else math.nan


def noise_variance(solution: Solution) -> float:
    return solution.squared_error / residual_freedom(solution.problem)


def constant_weights(problem: Problem) -> np.ndarray | None:
    """The thetas that make a column of ones, as the intercept or all levels of a category do; if any can."""
    if problem.intercept:
        return np.eye(1, len(problem.ridges))[0]
    columns, ones = problem.summary.factor[:, Summary.FEATURES], problem.summary.factor[:, 0]
    lengths = np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
    weights = np.linalg.lstsq(columns / lengths, ones)[0] / lengths
    return weights if np.linalg.norm(columns @ weights - ones) < 1e-9 * abs(ones[0]) else None


def unexplained(solution: Solution) -> float:
    """1 - R². A model that cannot make a constant takes the total about zero, as NIST and R do."""
    summary = solution.problem.summary
    totals = summary.sizes if constant_weights(solution.problem) is None else summary.spreads
    return solution.squared_error / float(np.hypot(totals, summary.between)[-1]) ** 2


def adjusted_r2(solution: Solution) -> float:
    problem = solution.problem
    total_freedom = problem.rows if constant_weights(problem) is None else problem.rows - 1
    return 1 - unexplained(solution) * total_freedom / residual_freedom(problem)


def beyond_a_constant(problem: Problem) -> np.ndarray:
    """Combinations of shifted theta that are all 0 where the model predicts one value for every row."""
    identity, weights = np.eye(len(problem.inverse)), constant_weights(problem)
    if weights is None:
        return identity
    pivot = int(np.abs(weights).argmax())
    return np.delete(identity - np.outer(weights / weights[pivot], identity[pivot]), pivot, axis=0)


def aic(solution: Solution, log_weights: float = 0.0) -> float:
    """`log_weights` is their sum over the rows."""
    rows, error = solution.problem.rows, solution.squared_error
    if not error:
        return -math.inf
    level_dof = solution.problem.summary.random_intercept_dof
    if level_dof:  # The squared error includes the penalty on those levels.
        error *= 1 - level_dof / rows
    parameter_count = parameters(solution.problem) + level_dof
    return rows * (math.log(2 * math.pi * error / rows) + 1) + 2 * parameter_count - log_weights


def variance_inflation(problem: Problem) -> np.ndarray:
    """For each feature, 1 / (1 - R²) of it on the others, about their means.

    With a penalty, what that leaves. NaN for columns that together stand in for the intercept.
    """
    centred = problem.original.factor[1:, Summary.FEATURES]
    lengths = np.where(problem.summary.constant[Summary.FEATURES], 1, np.linalg.norm(centred, axis=0))
    # Without an intercept, all levels of a category add up to 1. The trifle keeps that from
    # spoiling the rest.
    trifle = np.eye(len(lengths)) * (0 if problem.intercept and problem.active is None else 1e-8)
    penalty = problem.penalty_rows[:, problem.features]
    inverse = invert(triangular(np.vstack([centred / lengths, penalty / lengths, trifle])))
    if not len(penalty):
        factors = np.where(problem.summary.constant[Summary.FEATURES], 1, np.sum(inverse**2, axis=1))
        return factors if not trifle.any() else np.where(factors < 1e12, factors, np.nan)
    return np.sum((inverse @ inverse.T @ (centred / lengths).T) ** 2, axis=1)


def correlations(problem: Problem) -> np.ndarray:
    """Between the features and y, in that order."""
    centred = problem.original.factor[1:, 1:]
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    return unit.T @ unit
