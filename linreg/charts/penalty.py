"""What the strength of a penalty does to theta, and to the error."""

import pandas as pd
import plotly.graph_objects as go

from linreg.charts.base import BLUE, GREY, REFERENCE, STYLES, figure, line

_MOST_FAINT = 60


def _against_strength(traces: list[dict], chosen: float, ends: list[float], y: str) -> go.Figure:
    marked = line([chosen, chosen], ends, "this model", **REFERENCE)
    axis = {"type": "log", "exponentformat": "power"}
    return figure([*traces, marked], "strength of the penalty", y, 400, xaxis=axis, showlegend=True)


def validation_curve(errors: pd.Series, chosen: float, target: str) -> go.Figure:
    trace = line(errors.index.to_numpy(), errors.to_numpy(), "validated", color=BLUE) | {
        "mode": "lines+markers"
    }
    return _against_strength([trace], chosen, [errors.min(), errors.max()], f"RMSE of {target}")


def path(thetas: pd.DataFrame, chosen: float) -> go.Figure:
    """The thetas that are largest in this model are named."""
    nearest = abs(thetas.index - chosen).argmin()
    ranked = (thetas.iloc[nearest].abs() + 1e-9 * thetas.abs().max()).sort_values(ascending=False).index
    shown, strengths = thetas[ranked[:_MOST_FAINT]], thetas.index.to_numpy()
    named = [
        line(strengths, shown[name].to_numpy(), name[:30], color=colour, dash=dash)
        for name, (colour, dash, _) in zip(shown, STYLES[:4], strict=False)
    ]
    faint = [
        line(strengths, shown[name].to_numpy(), name, color=GREY, width=1)
        | {"showlegend": False, "opacity": 0.5}
        for name in shown.columns[len(named) :]
    ]
    ends = [min(0, shown.min(axis=None)), max(0, shown.max(axis=None))]
    return _against_strength([*faint, *named], chosen, ends, "theta per standard deviation")
