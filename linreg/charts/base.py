"""What every chart shares: colours, layout, escaping, and a scatter that stays quick at any size."""

import html
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.lib.stride_tricks import sliding_window_view

# Each has enough contrast on both the light and the dark background.
BLUE, ORANGE, GREEN, RED, GREY = "#2f7de1", "#e07b00", "#1f9d6b", "#dc4747", "#868d99"
PALE_BLUE = "rgba(47, 125, 225, 0.18)"
REFERENCE = {"color": GREY, "dash": "dash", "width": 1.5}
# Each group differs in more than its colour.
STYLES = [
    (BLUE, "solid", "circle"),
    (ORANGE, "dash", "square"),
    (GREEN, "dot", "diamond"),
    (RED, "dashdot", "triangle-up"),
    (GREY, "longdash", "cross"),
    ("#9d6bdb", "longdashdot", "x"),
    ("#17a2b0", "2px,8px", "star"),
    ("#b8873a", "20px,4px", "pentagon"),
]
_MOST_MARKERS = 1_000
_MOST_OUTLIERS = 120  # Any more are still shaded. Markers take most of the time that drawing does.
_CELLS = 80
_LONGEST_LINE = 32  # Of an axis title, so that it fits a phone and a small chart.


def literal(text: object) -> str:
    """Plotly reads tags such as <a href> in any label, and %{...} in hover templates."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def named_axis(names: Iterable[object], **options: Any) -> dict[str, Any]:
    """An axis whose positions 0, 1, 2... carry names, so that long or number-like ones stay apart."""
    labels = [
        literal(text if len(text := str(name)) <= 30 else f"{text[:16]}…{text[-13:]}") for name in names
    ]
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "showgrid": False,
        "zeroline": False,
        **options,
    }


def rows_axis(names: Iterable[object]) -> dict[str, Any]:
    axis = named_axis(names)
    return axis | {"range": [len(axis["tickvals"]) - 0.5, -0.5]}


def levels_to_show(values: np.ndarray, most: int) -> np.ndarray:
    """Their positions: all in their own order or, of too many, the highest and the lowest."""
    if len(values) <= most:
        return np.arange(len(values))
    falling = np.argsort(-values, kind="stable")
    return np.r_[falling[: most - most // 2], falling[-(most // 2) :]]


def ranged_markers(rows: np.ndarray, ranges: np.ndarray, name: str, **style: Any) -> dict[str, Any]:
    """Each on its row. `ranges` has a value, a lower bound and an upper one for each."""
    middle, lower, upper = ranges.T
    reach = {"array": upper - middle, "arrayminus": middle - lower, "color": style["color"], "width": 0}
    return markers(middle, rows, name, **style) | {"error_x": reach, "hoverinfo": "x"}


def largest(values: Any, count: int) -> np.ndarray:
    """The positions of the values furthest from 0, in their own order."""
    return np.sort(np.argsort(-np.abs(np.asarray(values)))[:count])


def figure(traces: list[Any], x: str = "", y: str = "", height: int = 360, **layout: Any) -> go.Figure:
    for key, title in (("xaxis", x), ("yaxis", y)):
        axis = {
            "title": {
                "text": "<br>".join(
                    map(literal, textwrap.wrap(title, _LONGEST_LINE, max_lines=3, placeholder="…"))
                )
            },
            "automargin": True,
            "exponentformat": "B",
            "minexponent": 4,
        }
        layout[key] = axis | layout.get(key, {})
    defaults = {
        "height": height,
        "dragmode": False,  # A swipe must scroll the page. The toolbar turns zooming on.
        # With room for the usual titles, ticks and legend, Plotly need not widen these and draw again.
        "margin": {"l": 84 if y else 10, "r": 16, "t": 44, "b": 76 if x else 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
    }
    return go.Figure(traces, defaults | layout)


def line(x: Any, y: Any, name: str, **style: Any) -> dict[str, Any]:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": literal(name), "line": style}


def markers(x: Any, y: Any, name: str = "", **style: Any) -> dict[str, Any]:
    trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": style}
    return trace | {"name": literal(name), "showlegend": bool(name)}


def bars(values: Any, name: str, **style: Any) -> dict[str, Any]:
    trace = {"type": "bar", "orientation": "h", "x": np.asarray(values), "marker": style}
    return trace | {"name": literal(name), "hovertemplate": "%{x:,.6~r}<extra></extra>"}


def cloud(x: np.ndarray, y: np.ndarray) -> list[dict[str, Any]]:
    """A marker per row or, for many rows, shading where they crowd and markers for the loneliest."""
    finite = np.isfinite(x) & np.isfinite(y)
    x, y = (np.asarray(values if finite.all() else values[finite], float) for values in (x, y))
    if len(x) <= _MOST_MARKERS:
        return [markers(x, y, color=BLUE, size=7 if len(x) < 200 else 5, opacity=0.7)]
    (column, xs), (row, ys) = _bin(x), _bin(y)
    cell = row * _CELLS + column
    counts = np.bincount(cell, minlength=_CELLS**2)
    # Cells of one or two rows hold the outliers. One marker shows each such cell, the most remote first.
    lonely = np.flatnonzero(((counts > 0) & (counts <= 2))[cell])
    shown = lonely[np.unique(cell[lonely], return_index=True)[1]]
    around = sliding_window_view(np.pad(counts.reshape(_CELLS, _CELLS), 2), (5, 5)).sum(axis=(2, 3)).ravel()
    shown = shown[np.argsort(around[cell[shown]], kind="stable")[:_MOST_OUTLIERS]]
    counts[cell[shown]] = 0
    grid = np.where(counts, counts, np.nan).reshape(_CELLS, _CELLS).astype(np.float32)
    shading = {
        "type": "heatmap",
        "x": xs,
        "y": ys,
        "z": np.log(grid),
        "customdata": grid,
        "colorscale": [[0, "rgba(47, 125, 225, 0.42)"], [1, "rgba(25, 95, 215, 1)"]],
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{customdata:,} rows<extra></extra>",
    }
    return [shading, markers(x[shown], y[shown], color=BLUE, size=5, opacity=0.7)]


def _bin(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, step = values.min(), (np.ptp(values) or 1) / (_CELLS - 1)
    return ((values - low) / step + 0.5).astype(np.intp), low + step * np.arange(_CELLS)
