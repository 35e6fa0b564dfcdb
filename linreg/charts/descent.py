"""Charts of the cost during descent, and of where alpha sits."""

import itertools
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import plotly.graph_objects as go

from linreg.charts.base import BLUE, GREEN, GREY, ORANGE, RED, REFERENCE, figure, line, markers
from linreg.descent.run import Run
from linreg.solvers.landscape import Advice
from linreg.text import number

View = Literal["Linear", "Log", "Gap to minimum"]
_POINTS = 300


def thinned(run: Run) -> tuple[np.ndarray, np.ndarray]:
    """Iterations and their costs from 0 on: the early ones densely, the rest evenly."""
    last = run.iterations
    marks = np.unique(
        np.r_[np.linspace(0, last, _POINTS), np.geomspace(1, last + 1, _POINTS // 3) - 1, last].round()
    )
    marks = marks.astype(int)
    return marks, np.r_[run.trace.start_cost, run.costs[marks[1:] - 1]]


def _falls_at_once(run: Run) -> bool:
    """Whether the curve would hide along the axes, having done nearly all its falling at the very start."""
    if run.iterations <= 500 or run.status == "diverged":
        return False
    return run.costs[run.iterations // 50] - run.final_cost < 0.02 * (run.trace.start_cost - run.final_cost)


def cost_curves(runs: Mapping[str, Run], view: View = "Linear") -> go.Figure:
    """The runs must be of one model."""
    first = next(iter(runs.values()))
    minimum, start = first.minimum_cost, first.trace.start_cost
    floor = max(1e-15 * minimum, 1e-30 * start)  # Anything lower is rounding error.
    last = max(run.iterations for run in runs.values())
    colours = itertools.cycle([BLUE, ORANGE, GREEN, RED, "#9a63d9", "#c9579a", "#17a2b8"])
    dashes = itertools.cycle(["solid", "dash", "dot", "dashdot", "longdash"])
    traces: list[dict[str, Any]] = []
    for name, run in runs.items():
        marks, costs = thinned(run)
        shown = np.maximum(costs - minimum if view == "Gap to minimum" else costs, floor)
        traces.append(line(marks, shown, name, color=next(colours), dash=next(dashes), width=2.5))
    if view == "Linear" or (view == "Log" and minimum > floor):
        traces.append(line([0, 1, last], [minimum] * 3, f"true minimum: {number(minimum)}", **REFERENCE))

    axis: dict[str, Any] = (
        {"rangemode": "tozero"} if view == "Linear" else {"type": "log", "exponentformat": "power"}
    )
    if any(run.final_cost > 10 * start for run in runs.values()) and len(runs) > 1:
        # A diverging run would flatten all the others.
        lowest = min(trace["y"][-1] for trace in traces)
        axis["range"] = (
            [0, 1.5 * start] if view == "Linear" else np.log10([min(lowest, start) / 2, 10 * start])
        )
    title = "cost above its minimum" if view == "Gap to minimum" else "cost"
    stretched = view != "Gap to minimum" and all(map(_falls_at_once, runs.values()))
    xaxis, label = ({"type": "log", "dtick": 1}, "iteration (log scale)") if stretched else ({}, "iteration")
    return figure(traces, label, title, 380, xaxis=xaxis, yaxis=axis, showlegend=True)


def alpha_gauge(alpha: float, advice: Advice, is_limit_sharp: bool) -> go.Figure:
    """`advice` is for the advised alpha."""
    low, high = min(advice.alpha / 300, alpha / 3), max(advice.alpha_limit * 10, alpha * 3)
    zones = [
        (low, advice.alpha / 10, "too slow", GREY),
        (advice.alpha / 10, advice.alpha_limit, "good", GREEN),
        (advice.alpha_limit, high, "diverges" if is_limit_sharp else "may diverge", RED),
    ]
    traces = []
    for start, end, name, colour in zones:
        zone = line([start, np.sqrt(start * end), end], [0, 0, 0], name, color=colour, width=22)
        label = {
            "mode": "lines+text",
            "text": ["", name, ""],
            "textfont": {"color": "white"},
            "hoverinfo": "skip",
        }
        traces.append(zone | label)
    for value, height, name, symbol, side in (
        (alpha, 0.42, "yours", "triangle-down", "top center"),
        (advice.alpha, -0.42, "advised", "triangle-up", "bottom center"),
    ):
        pointer = markers([value], [height], color=BLUE if height > 0 else GREEN, size=13, symbol=symbol)
        traces.append(
            pointer | {"mode": "markers+text", "text": [f"{name}: {number(value)}"], "textposition": side}
        )
    xaxis = {"type": "log", "range": np.log10([low, high]), "dtick": 1, "showgrid": False}
    return figure(
        traces,
        "alpha",
        height=200,
        xaxis=xaxis,
        yaxis={"visible": False, "range": [-1.2, 1.2]},
        showlegend=False,
    )
