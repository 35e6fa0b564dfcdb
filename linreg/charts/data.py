"""Charts of the table and of the features."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linreg import limits
from linreg.api.model import Model
from linreg.charts.base import BLUE, GREY, ORANGE, cloud, figure, largest, line, named_axis, rows_axis
from linreg.model.training import Training
from linreg.solvers.passes import each
from linreg.solvers.summary import Summary

MOST_TERMS = 25


def of_many(count: int, which: str = "largest") -> str:
    return f" (the {MOST_TERMS} {which} of {count:,})" if count > MOST_TERMS else ""


def against_target(training: Training, name: str) -> go.Figure:
    column, target = training.estimate.design.columns[name], training.estimate.spec.target_column
    cells, actual = training.dataset.column(name), training.actual
    if column.kind != "category":
        return figure(cloud(cells, actual), f"{name} (days)" if column.kind == "date" else name, target, 300)
    means = np.bincount(cells[cells >= 0], actual[cells >= 0]) / np.bincount(cells[cells >= 0])
    if len(means) > limits.MAX_LEVELS:
        ranks = np.arange(1.0, len(means) + 1)
        return figure(cloud(ranks, np.sort(means)), f"{name}, in order of its mean", f"mean {target}", 300)
    bars = {
        "type": "bar",
        "y": means,
        "marker": {"color": BLUE},
        "hovertemplate": "%{y:,.4~r}<extra></extra>",
    }
    axis = named_axis(column.levels)
    every = -(-len(column.levels) // 12)
    axis |= {"tickvals": axis["tickvals"][::every], "ticktext": axis["ticktext"][::every]}
    return figure([bars], name, f"mean {target}", 300, xaxis=axis)


def correlations(model: Model) -> go.Figure:
    """For a wide model, only the terms most correlated with the target."""
    # A smooth term shows as its line, if it has one.
    design, table = model.estimate.design, model.correlations()
    lines = {design.names[feature]: label for feature, label in design.lines.items()}
    hidden = [name for name in design.smooth_names if name not in lines]
    table = table.drop(index=hidden, columns=hidden).rename(index=lines, columns=lines)
    shown = largest(table.iloc[-1], MOST_TERMS)
    title, table = "correlation" + of_many(len(table), "nearest the target"), table.iloc[shown, shown]
    heatmap = {
        "type": "heatmap",
        "z": table.to_numpy(),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, ORANGE], [0.5, "#f3f4f6"], [1, BLUE]],
        "texttemplate": "%{z:.2f}" if len(table) <= 12 else "%{z:.1f}",
        "hovertemplate": "%{z:.3f}<extra></extra>",
        "showscale": False,
    }
    return figure(
        [heatmap],
        title,
        height=200 + 26 * len(table),
        xaxis=named_axis(table, tickangle=-45),
        yaxis=rows_axis(table.index),
    )


def scale_table(training: Training) -> pd.DataFrame:
    """Each term's mu, sigma and range, before and after normalising. Smooth terms scale themselves."""
    problem, free = training.estimate.problem, np.flatnonzero(training.estimate.design.layers < 0)
    dataset = replace(training.named_columns, design=training.named_columns.design.keeping(free))
    ends = np.array(
        each(dataset, np.zeros(dataset.width), lambda _, block: (block.min(axis=1), block.max(axis=1)))
    )
    table = pd.DataFrame({"mu": problem.mu[free], "sigma": problem.sigma[free]}, dataset.design.names)
    table["lowest"], table["highest"] = (
        ends[:, 0, Summary.FEATURES].min(axis=0),
        ends[:, 1, Summary.FEATURES].max(axis=0),
    )
    for end in ("lowest", "highest"):
        table[f"{end}, normalised"] = (table[end] - table["mu"]) / table["sigma"]
    return table


def ranges(table: pd.DataFrame, normalised: bool) -> go.Figure:
    cut, table = of_many(len(table), "first"), table.head(MOST_TERMS)
    suffix = ", normalised" if normalised else ""
    gaps, rows = np.full(len(table), np.nan), np.arange(len(table))
    x, y = np.c_[table[f"lowest{suffix}"], table[f"highest{suffix}"], gaps], np.c_[rows, rows, gaps]
    spans = line(x.ravel(), y.ravel(), "", color=BLUE if normalised else GREY, width=6)
    spans |= {"mode": "lines+markers", "hoverinfo": "x"}
    title = "normalised: (x − mu) / sigma" if normalised else "raw values"
    return figure([spans], title + cut, height=110 + 26 * len(table), yaxis=rows_axis(table.index))
