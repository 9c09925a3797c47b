"""The pieces that every figure is made of.

Figures are plain dictionaries, since building Plotly's own objects takes longer than a fit.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from playground_core.lab.figures.palette import FONT, GRID, INK, MUTED, PAPER
from playground_core.lab.figures.text import plot_text
from playground_core.validation.checks import Floats

Spec = dict[str, Any]
CLEAR = "rgba(0,0,0,0)"


def numbers(values: Any, digits: int | None = None) -> list[Any]:
    """A list for JSON. NaN, which breaks a line in two, becomes null."""
    values = np.asarray(values)
    if values.dtype.kind != "f":
        return values.tolist()
    finite = np.isfinite(values)
    if digits is not None and finite.any() and (span := np.ptp(values[finite])) > 1e-200:
        values = np.where(finite, values, 0).round(digits - math.floor(math.log10(span)))
    if not finite.all():
        values = values.astype(object)
        values[~finite] = None
    return values.tolist()


def line(
    xs: Any,
    ys: Any,
    colour: str = INK,
    width: float = 2,
    dash: str = "solid",
    name: str = "",
    **more: Any,
) -> Spec:
    style = {"color": colour, "width": width, "dash": dash}
    return _trace(xs, ys, name) | {"mode": "lines", "line": style} | more


def markers(
    xs: Any,
    ys: Any,
    colour: Any = INK,
    symbol: str = "circle",
    size: float = 8,
    name: str = "",
    **more: Any,
) -> Spec:
    edge = {"color": more.pop("edge", PAPER), "width": more.pop("edge_width", 1)}
    marker = {"color": colour, "symbol": symbol, "size": size, "line": edge}
    return _trace(xs, ys, name) | {"mode": "markers", "marker": marker} | more


def _trace(xs: Any, ys: Any, name: str) -> Spec:
    return {
        "type": "scatter",
        "x": numbers(xs, 5),
        "y": numbers(ys, 5),
        "name": plot_text(name, 32),
        "showlegend": bool(name),
        "hoverinfo": "skip",
    }


def xy(points: Any) -> tuple[Floats, Floats]:
    """The two coordinates of one point, or of several."""
    points = np.reshape(points, (-1, 2))
    return points[:, 0], points[:, 1]


def points_of(trace: Spec) -> Floats:
    return np.array([trace["x"], trace["y"]], dtype=float).T


def joined(pieces: Iterable[Floats]) -> tuple[Floats, Floats]:
    """Several runs of points as one line with breaks in it."""
    gap = np.full((1, 2), np.nan)
    points = np.vstack([np.empty((0, 2)), *(part for piece in pieces for part in (piece, gap))])
    return xy(points)


def segments(starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    starts, ends = np.broadcast_arrays(starts, ends)
    return xy(np.stack([starts, ends, np.full(ends.shape, np.nan)], axis=1))


def band(xs: Any, low: Floats, high: Floats, colour: str, name: str = "") -> Spec:
    xs = np.asarray(xs)
    known = np.isfinite(low + high)
    around = np.concatenate([xs[known], xs[known][::-1]]), np.r_[low[known], high[known][::-1]]
    return line(*around, CLEAR, 0, name=name, fill="toself", fillcolor=colour)


def axis(title: str, **more: Any) -> Spec:
    return {
        "title": {"text": plot_text(title), "standoff": 6, "font": {"size": 13}},
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
        # The two axes' first labels would meet in the corner.
        "ticklabelstandoff": 4,
        "tickfont": {"color": MUTED},
        "exponentformat": "power",
        "minexponent": 6,
        "separatethousands": False,
    } | more


def categories(labels: Sequence[Any], max_ticks: int = 12) -> Spec:
    """Ticks for positions 0, 1, 2… that stand for those labels."""
    shown = range(0, len(labels), math.ceil(len(labels) / max_ticks) or 1)
    return {"tickvals": list(shown), "ticktext": [plot_text(labels[at], 22) for at in shown]}


def figure(traces: Iterable[Spec], x_axis: Spec, y_axis: Spec, **more: Any) -> Spec:
    layout = {
        "xaxis": x_axis,
        "yaxis": y_axis,
        "font": {"color": INK, "family": FONT, "size": 13},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "showlegend": True,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "font": {"size": 13},
            "itemclick": False,
            "itemdoubleclick": False,
            "traceorder": "normal",
        },
        "hovermode": "closest",
        "dragmode": False,
    }
    return {"data": list(traces), "layout": layout | more}


def upright(x: float, dash: str = "dot") -> Spec:
    """A layout shape: a vertical line from the bottom of the chart to the top."""
    style = {"color": INK, "width": 1.5, "dash": dash}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": style}
