"""A map, drawn from the model alone."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sequential

from linreg.charts.base import figure, literal


def price_map(table: pd.DataFrame, target: str) -> go.Figure:
    """`table` is what `Model.map` gives. Its colours run from dark to light, so they read without hue too."""
    north, east = (table.index.get_level_values(level).to_numpy() for level in (0, 1))
    tall, wide = table.attrs["cell"]
    rows, columns = (
        np.round((each - each.min()) / step).astype(int) for each, step in ((north, tall), (east, wide))
    )
    grid = np.full((rows.max() + 1, columns.max() + 1), np.nan, np.float32)
    grid[rows, columns] = table["prediction"]
    low, high = table["prediction"].quantile([0.02, 0.98])
    cells = {
        "type": "heatmap",
        "x0": east.min(),
        "dx": wide,
        "y0": north.min(),
        "dy": tall,
        "z": grid,
        "zmin": low,
        "zmax": high,
        "colorscale": sequential.Viridis[2:],  # Its darkest would look like no data on a dark page.
        "colorbar": {"title": {"text": literal(target)}, "orientation": "h", "thickness": 10, "len": 0.8},
        "hoverongaps": False,
        "hovertemplate": "%{z:,.4~r}<br>%{y:.4~f}, %{x:.4~f}<extra></extra>",
    }
    latitude, longitude = table.index.names
    yaxis = {"scaleanchor": "x", "scaleratio": wide / tall, "showgrid": False}
    margin = {"l": 10, "r": 10, "t": 70, "b": 60}
    chart = figure([cells], longitude, latitude, 600, yaxis=yaxis, margin=margin)
    return chart.update_xaxes(title_standoff=30)  # Left to itself, the title lands among the ticks.
