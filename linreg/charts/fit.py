"""Charts of theta."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from linreg.api.model import Model
from linreg.charts.base import (
    BLUE,
    ORANGE,
    REFERENCE,
    bars,
    figure,
    largest,
    line,
    markers,
    rows_axis,
)
from linreg.charts.data import MOST_TERMS, of_many


def both_solvers(descent: pd.Series, exact: pd.Series, title: str, solver: str) -> go.Figure:
    slopes = exact.drop("intercept", errors="ignore")
    if exact.abs().max() > 5 * slopes.abs().max():  # The intercept would flatten the other bars.
        descent, exact, title = descent[slopes.index], slopes, f"{title}, without the intercept"
    shown, reach = largest(exact, MOST_TERMS), 3 * exact.abs().max()
    traces = [
        bars(descent.iloc[shown], "gradient descent", color=BLUE),
        bars(exact.iloc[shown], solver, color=ORANGE, pattern={"shape": "/", "solidity": 0.75}),
    ]
    xaxis = {"range": [-reach, reach]} if descent.abs().max() > reach else {}
    yaxis = rows_axis(exact.index[shown])
    return figure(traces, title + of_many(len(exact)), height=130 + 38 * len(shown), xaxis=xaxis, yaxis=yaxis)


def coefficients(model: Model, table: pd.DataFrame, unit: str = "unit") -> go.Figure:
    """The table's thetas and intervals, without the intercept and the terms that have very many."""
    thetas = table.drop("intercept", errors="ignore")
    folded = [name for names in model.estimate.design.long_terms.values() for name in names]
    thetas = thetas.drop(folded, errors="ignore") if thetas.index.difference(folded).size else thetas
    count = len(thetas)
    thetas = thetas.iloc[largest(thetas["theta"], MOST_TERMS)]
    # A solid dot without a bar, among others that have one, would look certain.
    symbols = np.where(thetas["upper"].isna() & thetas["upper"].notna().any(), "circle-open", "circle")
    dots = markers(thetas["theta"].to_numpy(), np.arange(len(thetas)), color=BLUE, size=9, symbol=symbols)
    dots |= {
        "error_x": {"array": (thetas["upper"] - thetas["theta"]).to_numpy(), "color": BLUE},
        "hoverinfo": "x",
    }
    zero = line([0, 0], [-0.5, len(thetas) - 0.5], "", **REFERENCE) | {"showlegend": False}
    title = f"change in {model.spec.target} per {unit}{of_many(count)}"
    return figure([zero, dots], title, height=120 + 28 * len(thetas), yaxis=rows_axis(thetas.index))
