"""The path that descent takes: over the cost's contours, and animated in the browser."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linreg.charts.base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    REFERENCE,
    cloud,
    figure,
    largest,
    line,
    markers,
    rows_axis,
)
from linreg.charts.descent import thinned
from linreg.descent.run import Run
from linreg.model.estimate import Estimate
from linreg.model.training import Training
from linreg.solvers.landscape import Landscape

MOST_ANIMATED_THETAS = 12
_FRAMES = 50


def _windows(landscape: Landscape, path: np.ndarray, pair: list[int]) -> np.ndarray:
    """For two thetas, a grid around the exact value that holds the start and the path, but not a runaway."""
    summary, exact = landscape.solution.problem.summary, landscape.exact[pair]
    natural = summary.spreads[-1] / np.sqrt(summary.weight * np.diag(landscape.hessian)[pair])
    distances = np.abs(path[:, pair] - exact)
    furthest = np.maximum(3 * np.maximum(np.abs(exact), natural), distances[0])
    reach = 1.25 * np.clip(distances.max(axis=0), 1e-3 * natural, furthest)
    if landscape.normalize:
        reach[:] = reach.max()  # Normalised thetas share a unit.
    return np.linspace(exact - reach, exact + reach, 61, axis=1)


def _over_rings(
    landscape: Landscape, path: np.ndarray, names: pd.Index, pair: list[int], traces: list[dict[str, Any]]
) -> go.Figure:
    (first, second), (xs, ys) = pair, _windows(landscape, path, pair)
    costs = landscape.plane(first, second, xs, ys)
    rings = {
        "type": "contour",
        "x": xs,
        "y": ys,
        "z": np.sqrt(np.maximum(costs - landscape.minimum, 0)),  # The root spaces the rings evenly.
        "ncontours": 14,
        "contours": {"coloring": "none"},
        "line": {"color": GREY, "width": 1},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    exact = markers(
        [landscape.exact[first]], [landscape.exact[second]], "exact", color=GREEN, size=15, symbol="star"
    )
    axes: dict[str, Any] = {
        "xaxis": {"range": xs[[0, -1]]},
        "yaxis": {"range": ys[[0, -1]], "showgrid": False},
    }
    return figure(
        [rings, *traces, exact], f"theta for {names[first]}", f"theta for {names[second]}", 420, **axes
    )


def contours(run: Run, first: int, second: int) -> go.Figure:
    path = run.trace.path
    trail = line(path[:, first], path[:, second], "descent", color=BLUE, width=1.5)
    trail |= {"mode": "lines+markers", "marker": {"size": 5}, "customdata": run.trace.iterations}
    trail["hovertemplate"] = "iteration %{customdata:,}<extra></extra>"
    start = markers(path[:1, first], path[:1, second], "start", color=ORANGE, size=11, symbol="square")
    return _over_rings(run.landscape, path, run.estimate.names, [first, second], [trail, start])


def own_point(estimate: Estimate, theta: np.ndarray, first: int, second: int) -> go.Figure:
    """In original units."""
    yours = markers([theta[first]], [theta[second]], "yours", color=ORANGE, size=12, symbol="square")
    around = np.array([theta, np.zeros_like(theta)])
    return _over_rings(estimate.landscape(normalize=False), around, estimate.names, [first, second], [yours])


def _animate(chart: go.Figure, run: Run, moving: Callable[[int], list[dict[str, Any]]]) -> go.Figure:
    """Add the traces that `moving` gives for a place on the path, and controls to play them."""
    kept = run.trace.iterations
    wanted = np.r_[0, np.geomspace(1, max(1, kept[-1]), _FRAMES).round()]
    places = np.unique(np.minimum(np.searchsorted(kept, wanted), len(kept) - 1))
    still = len(chart.data)
    chart.add_traces(moving(0))
    indices = list(range(still, len(chart.data)))
    chart.frames = [{"name": str(kept[place]), "data": moving(place), "traces": indices} for place in places]

    def timing(milliseconds: int) -> dict[str, Any]:
        frame = {"duration": milliseconds, "redraw": False}
        return {"frame": frame, "transition": {"duration": 0}, "mode": "immediate", "fromcurrent": True}

    buttons = [
        {"label": "Play", "method": "animate", "args": [None, timing(140)]},
        {"label": "Pause", "method": "animate", "args": [[None], timing(0)]},
    ]
    steps = [
        {"label": f"{kept[p]:,}", "method": "animate", "args": [[str(kept[p])], timing(0)]} for p in places
    ]
    below = {"x": 0, "y": 0, "xanchor": "left", "yanchor": "top"}
    menu = {"type": "buttons", "direction": "left", "showactive": False, "buttons": buttons, "pad": {"t": 55}}
    menu |= {"bgcolor": "#e6effc", "font": {"color": "#14366b"}}
    slider = {"steps": steps, "currentvalue": {"prefix": "iteration ", "xanchor": "right"}, "pad": {"t": 65}}
    return chart.update_layout(updatemenus=[menu | below], sliders=[slider | below])


def progress(run: Run) -> go.Figure:
    """Above, the cost; below, the largest thetas on their way to their exact values."""
    exact, path, kept = run.landscape.exact, run.trace.path, run.trace.iterations
    shown = largest(exact, MOST_ANIMATED_THETAS)
    rows, costs = np.arange(len(shown)), np.r_[run.trace.start_cost, run.costs]
    top = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
    marks, curve = thinned(run)

    def moving(place: int) -> list[dict[str, Any]]:
        thetas = path[place, shown]
        stems = np.c_[np.zeros(len(rows)), thetas, np.full(len(rows), np.nan)].ravel()
        return [
            markers([int(kept[place])], [float(costs[kept[place]])], color=BLUE, size=12) | top,
            line(stems.tolist(), np.repeat(rows, 3).tolist(), "descent", color=BLUE, width=9),
        ]

    reach = 3 * np.abs(exact).max()
    seen = np.clip(np.r_[path[:, shown].ravel(), exact], -reach, reach)
    traces = [
        line(marks, curve, "cost", color=BLUE) | top,
        line([0, int(marks[-1])], [run.minimum_cost] * 2, "minimum", **REFERENCE) | top,
        markers(exact[shown], rows, "exact", color=ORANGE, size=15, symbol="diamond-open", line={"width": 2}),
    ]
    chart = figure(
        traces,
        "theta, normalised units" if run.settings.normalize else "theta, original units",
        height=520 + 20 * len(rows),
        xaxis={"range": [seen.min() - 0.05 * np.ptp(seen), seen.max() + 0.05 * np.ptp(seen)]},
        yaxis=rows_axis(run.estimate.names[shown]) | {"domain": [0, 0.45]},
        xaxis2={"anchor": "y2", "title": {"text": "iteration", "standoff": 4}},
        yaxis2={
            "anchor": "x2",
            "domain": [0.6, 1],
            "title": {"text": "cost"},
            "type": "log" if run.status == "diverged" else "linear",
            "exponentformat": "power" if run.status == "diverged" else "B",
        },
    )
    return _animate(chart, run, moving)


def _over_the_data(training: Training) -> tuple[go.Figure, Callable[[np.ndarray, str], dict[str, Any]]]:
    """For a model of one term: its rows and exact line, and a way to draw the line of any original theta."""
    dataset, estimate = training.named_columns, training.estimate
    _, x, y = dataset.block(slice(None), np.zeros(dataset.width))
    ends = np.array([x.min(), x.max()])
    at_ends = np.c_[np.ones(2), ends][:, estimate.problem.theta_columns.start :]

    def line_of(theta: np.ndarray, name: str) -> dict[str, Any]:
        return line(ends.tolist(), (at_ends @ theta).tolist(), name, color=ORANGE, width=3)

    traces = [*cloud(x, y), line(ends, at_ends @ estimate.solution.theta, "exact", **REFERENCE)]
    low, high = min(0, y.min()), max(0, y.max())
    yaxis = {"range": [low - 0.05 * (high - low), high + 0.05 * (high - low)]}
    return figure(traces, estimate.names[-1], str(estimate.spec.target), 500, yaxis=yaxis), line_of


def moving_line(training: Training, run: Run) -> go.Figure:
    chart, line_of = _over_the_data(training)
    return _animate(
        chart, run, lambda place: [line_of(run.landscape.to_original @ run.trace.path[place], "descent")]
    )


def own_line(training: Training, theta: np.ndarray) -> go.Figure:
    chart, line_of = _over_the_data(training)
    return chart.add_trace(line_of(theta, "yours")).update_layout(height=420, yaxis={"autorange": True})
