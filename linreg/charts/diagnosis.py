"""Charts of the residuals, each with its check."""

import numpy as np
import plotly.graph_objects as go

from linreg.charts.base import (
    BLUE,
    GREY,
    REFERENCE,
    bars,
    cloud,
    figure,
    largest,
    line,
    markers,
    named_axis,
    rows_axis,
)
from linreg.charts.data import MOST_TERMS, of_many
from linreg.model import checks
from linreg.model.estimate import Estimate
from linreg.model.training import Training
from linreg.preparing.columns import days, kind_of, numbers
from linreg.preparing.levels import factorize, level_label
from linreg.stats import diagnostics

_MOST_NAMED_LEVELS = 30
_ALIKE = {
    "time": "Rows close in time",
    "group": "Rows of one group",
    "drift": "Rows of one group",
    "order": "Neighbouring rows",
}


def examine(training: Training) -> dict[str, tuple[checks.Check, go.Figure]]:
    """By title."""
    findings = {
        "Predicted against actual": (checks.straightness(training), predicted_against_actual(training)),
        "Residuals": (checks.even_spread(training), residuals(training)),
        "Q–Q": (checks.normality(training), quantiles(training)),
        "Outliers": (checks.outliers(training), outliers(training)),
        "Influence": (checks.influence(training), influence(training)),
    }
    if (training.estimate.design.layers < 0).any() or not training.estimate.design.smooth_terms:
        findings["VIF"] = checks.independence(training.estimate), inflation(training.estimate)
    if alike := checks.togetherness(training):
        findings[_ALIKE[alike.subject]] = alike, _rows_alike(training, alike)
    return findings


def _rows_alike(training: Training, check: checks.Check) -> go.Figure:
    residuals = training.residuals.weighted
    if check.subject == "order":
        return _against(np.arange(1.0, len(residuals) + 1), training, "row")
    if check.subject != "drift":
        return residuals_against(training, check.columns[0])
    groups, occasions = map(training.codes, check.columns)
    order, before = np.lexsort((occasions, groups)), np.full(len(residuals), np.nan)
    follows = groups[order[1:]] == groups[order[:-1]]
    before[order[1:][follows]] = residuals[order[:-1][follows]]
    return _against(before, training, f"the residual before it, in the same {check.columns[0]}")


def predicted_against_actual(training: Training) -> go.Figure:
    predicted, target = training.predicted, training.estimate.spec.target_column
    ends = [predicted.min(), predicted.max()]
    traces = [*cloud(predicted, training.actual), line(ends, ends, "perfect prediction", **REFERENCE)]
    return figure(traces, f"predicted {target}", f"actual {target}", showlegend=True)


def _against(x: np.ndarray, training: Training, title: str, **layout: object) -> go.Figure:
    zero = line([np.fmin.reduce(x), np.fmax.reduce(x)], [0, 0], "no error", **REFERENCE)
    traces = [*cloud(x, training.residuals.weighted), zero]
    residual = "residual × √weight" if training.estimate.spec.weights else "residual (actual − predicted)"
    return figure(traces, title, residual, 360, showlegend=True, **layout)


def residuals(training: Training) -> go.Figure:
    return _against(training.residuals.fitted, training, f"predicted {training.estimate.spec.target}")


def residuals_against(training: Training, name: str) -> go.Figure:
    """Any column of the table, whether the model uses it or not."""
    cells = training.cells(name)
    if kind_of(cells) == "number":
        return _against(numbers(cells).astype(float), training, name)
    if kind_of(cells) == "date":  # Plotly's dates are milliseconds.
        return _against(days(cells) * 86_400_000, training, name, xaxis={"type": "date"})
    codes, levels = factorize(cells)
    is_named = len(levels) <= _MOST_NAMED_LEVELS
    axis = named_axis(map(level_label, levels)) if is_named else {"showticklabels": False}
    return _against(np.where(codes < 0, np.nan, codes), training, name, xaxis=axis)


def quantiles(training: Training) -> go.Figure:
    expected, seen = diagnostics.normal_quantiles(
        diagnostics.studentized(training.estimate.solution, training.residuals)
    )
    ends = np.r_[expected[:1], expected[-1:]]
    traces = [markers(expected, seen, color=BLUE, size=5), line(ends, ends, "bell curve", **REFERENCE)]
    return figure(traces, "normal quantile", "studentised residual", showlegend=True)


def outliers(training: Training) -> go.Figure:
    scores = diagnostics.externally_studentized(training.estimate.solution, training.residuals)
    return figure(cloud(np.arange(1.0, len(scores) + 1), scores), "row", "miss if left out, in deviations")


def influence(training: Training) -> go.Figure:
    distances = diagnostics.cooks_distance(training.estimate.solution, training.residuals)
    return figure(cloud(training.residuals.leverage, distances), "leverage", "Cook's distance")


def inflation(estimate: Estimate) -> go.Figure:
    """Only the columns that the verdict judges, if there are any."""
    factors, lone = (
        checks.inflation_factors(estimate),
        list(checks.lone_features(estimate).values()),
    )
    judged = np.array(lone or np.flatnonzero(estimate.design.layers < 0), int)
    shown = judged[largest(factors[judged], MOST_TERMS)]
    traces = [bars(factors[shown], "", color=BLUE) | {"showlegend": False}]
    if lone:
        limit = [checks.INFLATED] * 2
        traces.append(
            line(limit, [-0.5, len(shown) - 0.5], f"worrying above {limit[0]}", color=GREY, dash="dash")
        )
    title = "VIF" if len(judged) == len(factors) else "VIF, without levels, powers and interactions"
    axis = rows_axis(estimate.design.names[feature] for feature in shown)
    return figure(
        traces, title + of_many(len(judged)), height=130 + 26 * len(shown), yaxis=axis, showlegend=True
    )
