"""Charts of one house's prediction."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linreg.charts.base import (
    BLUE,
    GREEN,
    ORANGE,
    PALE_BLUE,
    RED,
    figure,
    levels_to_show,
    line,
    markers,
    ranged_markers,
    rows_axis,
)
from linreg.charts.data import MOST_TERMS, of_many
from linreg.text import number

_THIS_ONE = {"color": ORANGE, "size": 13, "symbol": "diamond"}


def waterfall(steps: pd.Series, target: str) -> go.Figure:
    """`steps` holds the typical prediction, then each feature's change."""
    values = steps.to_numpy()
    texts = [
        number(values[0]),
        *(f"+{number(step)}" if step > 0 else number(step) for step in values[1:]),
        number(values.sum()),
    ]
    bars = {
        "type": "waterfall",
        "orientation": "h",
        "x": [*values, 0],
        "y": np.arange(len(texts)),
        "measure": ["absolute", *["relative"] * (len(values) - 1), "total"],
        "text": texts,
        "textposition": "auto",
        "textangle": 0,
        "cliponaxis": False,
        "hoverinfo": "skip",
        "increasing": {"marker": {"color": GREEN}},
        "decreasing": {"marker": {"color": RED}},
        "totals": {"marker": {"color": BLUE}},
    }
    return figure(
        [bars],
        target,
        height=120 + 36 * len(texts),
        yaxis=rows_axis([*steps.index, "this one"]),
        margin={"l": 10, "r": 70, "t": 10, "b": 10},
    )


def varying(table: pd.DataFrame, name: str, target: str, value: object, prediction: float) -> go.Figure:
    """`table` holds predictions indexed by the feature's value; the house itself is marked."""
    ranges = table[["prediction", "lower", "upper"]]
    if isinstance(value, str):
        return _varying_levels(ranges, f"{target}, by {name}", value)
    x, (middle, lower, upper) = table.index.to_numpy(), ranges.to_numpy().T
    band = line(np.r_[x, x[::-1]], np.r_[lower, upper[::-1]], "range", width=0)
    band |= {"fill": "toself", "fillcolor": PALE_BLUE, "hoverinfo": "skip"}
    own = markers([value], [prediction], "this one", **_THIS_ONE)
    return figure([band, line(x, middle, "prediction", color=BLUE), own], name, target)


def _varying_levels(ranges: pd.DataFrame, title: str, own: str) -> go.Figure:
    shown = ranges.iloc[levels_to_show(ranges["prediction"].to_numpy(), MOST_TERMS)]
    if own in ranges.index and own not in shown.index:
        shown = pd.concat([shown, ranges.loc[[own]]]).sort_values("prediction", ascending=False)
    rows = np.arange(len(shown))
    traces = [ranged_markers(rows, shown.to_numpy(), "prediction and range", color=BLUE, size=7)]
    if own in shown.index:
        traces.append(
            markers([shown.loc[own, "prediction"]], rows[shown.index == own], "this one", **_THIS_ONE)
        )
    title += of_many(len(ranges), "highest and lowest")
    return figure(traces, title, height=140 + 24 * len(shown), yaxis=rows_axis(shown.index))
