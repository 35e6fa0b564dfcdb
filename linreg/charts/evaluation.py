"""Charts of what matters, of effects, and of where a model misses."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linreg.charts.base import (
    BLUE,
    REFERENCE,
    STYLES,
    bars,
    figure,
    largest,
    levels_to_show,
    line,
    markers,
    ranged_markers,
    rows_axis,
)
from linreg.charts.data import MOST_TERMS, of_many
from linreg.text import cell


def shares(tests: pd.DataFrame) -> go.Figure:
    shown = tests["share"].fillna(0).nlargest(MOST_TERMS)
    trace = bars(shown, "", color=BLUE) | {"hovertemplate": "%{x:.1%}<extra></extra>"}
    title = f"share of what the model explains{of_many(len(tests))}"
    return figure(
        [trace],
        title,
        height=110 + 30 * len(shown),
        xaxis={"tickformat": ".0%"},
        yaxis=rows_axis(shown.index),
    )


def effect(table: pd.DataFrame, target: str) -> go.Figure:
    """`table` is what `Model.effect` gives."""
    groups = {"": table}
    if table.index.nlevels == 2:
        by_group = table.groupby(level=0, sort=False)
        groups = {f"{table.index.names[0]} {cell(group)}": rows.droplevel(0) for group, rows in by_group}
    values = table.index.unique(-1)
    if values.dtype.kind not in "fM" or len(values) == 2:
        heights = table["prediction"].groupby(level=-1).mean()[values]
        return _effect_of_levels(groups, heights, target)
    traces = []
    for (name, rows), (colour, dash, _) in zip(groups.items(), STYLES, strict=False):
        x, (middle, lower, upper) = rows.index.to_numpy(), rows.to_numpy().T
        band = line(np.r_[x, x[::-1]], np.r_[lower, upper[::-1]], "", width=0)
        band |= {
            "fill": "toself",
            "fillcolor": colour,
            "opacity": 0.18,
            "hoverinfo": "skip",
            "showlegend": False,
        }
        traces += [band, line(x, middle, name, color=colour, dash=dash) | {"showlegend": bool(name)}]
    return figure(traces, str(values.name), target, 400)


def _effect_of_levels(groups: dict[str, pd.DataFrame], heights: pd.Series, target: str) -> go.Figure:
    levels, traces = heights.index[levels_to_show(heights.to_numpy(), MOST_TERMS)], []
    for place, ((name, rows), (colour, _, symbol)) in enumerate(zip(groups.items(), STYLES, strict=False)):
        beside = np.arange(len(levels)) + 0.7 * (place - (len(groups) - 1) / 2) / len(groups)
        ranges = rows.reindex(levels).to_numpy()
        traces.append(ranged_markers(beside, ranges, name, color=colour, symbol=symbol, size=9))
    title = f"{target}, by {levels.name}{of_many(len(heights), 'highest and lowest')}"
    height = 140 + (16 + 10 * len(groups)) * len(levels)
    return figure(traces, title, height=height, yaxis=rows_axis(map(cell, levels)))


def errors_by(table: pd.DataFrame, target: str) -> go.Figure:
    """For the parts with the most rows, in their own order."""
    title = of_many(len(table), "commonest")
    table = table.iloc[largest(table["rows"], MOST_TERMS)]
    has_ratios = table["median_ratio"].notna().all()
    values, right = (table["median_ratio"], 1) if has_ratios else (table["bias"], 0)
    title = (
        f"median of predicted / actual {target}" if has_ratios else f"mean of predicted − actual {target}"
    ) + title
    traces = [
        line([right, right], [-0.5, len(table) - 0.5], "no bias", **REFERENCE),
        markers(values.to_numpy(), np.arange(len(table)), color=BLUE, size=10) | {"hoverinfo": "x"},
    ]
    return figure(traces, title, height=130 + 28 * len(table), yaxis=rows_axis(table.index), showlegend=True)
