"""The panels' small charts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.figures.basics import (
    Spec,
    axis,
    categories,
    figure,
    line,
    markers,
    numbers,
)
from playground_core.lab.figures.palette import ACCENT, INK, MUTED
from playground_core.lab.figures.text import plot_text
from playground_core.validation.checks import Floats

# The held-out score comes first, and is solid. The training score is grey and dashed.
_LOOKS = ((ACCENT, "solid"), (MUTED, "dash"), (INK, "dot"))
PERCENT = {"tickformat": ".0%", "hoverformat": ".1%"}
HOVER: Spec = {"hoverinfo": "x+y"}


def curves(
    xs: Any, series: Mapping[str, Any], across: Spec, up: Spec, *extra: Spec, **more: Any
) -> Spec:
    """A line chart whose first series is the main one. A lone series gets no legend."""
    traces = [
        line(xs, ys, colour, 2.2, dash, name if len(series) > 1 else "", **HOVER)
        for (name, ys), (colour, dash) in zip(series.items(), _LOOKS, strict=False)
    ]
    return figure([*traces, *extra], across, up, **more)


def current_mark(x: Any, y: Any, name: str = "now") -> Spec:
    return markers([x], [y], INK, "circle-open", 14, name, edge_width=2, cliponaxis=False, **HOVER)


def best_mark(x: Any, y: Any, name: str = "best") -> Spec:
    return markers([x], [y], ACCENT, "star", 14, name, cliponaxis=False, **HOVER)


def score_axis(metric: Metric, *heights: Any) -> Spec:
    if metric.style == "percent":
        return axis(metric.title, **PERCENT)
    # Errors have no bound, and one wild fit would flatten all the others.
    known = np.concatenate([np.ravel(part) for part in heights])
    known = known[np.isfinite(known)]
    if metric.lower_is_better and len(known) and known.max() > 20 * np.quantile(known, 0.25) > 0:
        return axis(metric.title, range=[0, 10 * float(np.quantile(known, 0.25))])
    if metric.lower_is_better or not (known < -1).any():
        return axis(metric.title)
    return axis(metric.title, range=[min(-1.05, 3 * float(np.nanmax(heights[0]))), 1.05])


def loss_axis(name: str, losses: Any) -> Spec:
    losses = np.asarray(losses, dtype=float)
    steep = losses.min() > 0 and losses.max() > 200 * losses.min()
    if not steep:
        return axis(name)
    # Whole powers of ten, as the ticks between them come in type too small to read.
    decades = np.ptp(np.log10(losses[np.isfinite(losses)]))
    return axis(name, type="log", minexponent=3, dtick=int(np.ceil(decades / 4)) or 1)


def whole_ticks(values: Any) -> Spec:
    """Keeps a short axis of counts from getting ticks at the halves."""
    values = np.asarray(values)
    return {"dtick": 1} if values.dtype.kind == "i" and np.ptp(values) < 6 else {}


def exact(trace: Spec, xs: Any, ys: Any) -> Spec:
    """The trace with unrounded points. On a log axis, rounding would turn small values into 0."""
    return trace | {"x": numbers(xs), "y": numbers(ys)}


def bars(
    labels: Sequence[Any],
    values: Any,
    title: str,
    colours: Any = ACCENT,
    spread: Floats | None = None,
) -> Spec:
    """Horizontal bars, the first at the top."""
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(values),
        "marker": {"color": colours},
        "hovertext": [plot_text(label) for label in labels],
        "hoverinfo": "x+text",
        "showlegend": False,
    }
    if spread is not None:
        trace["error_x"] = {"array": numbers(spread), "color": INK, "thickness": 1.2, "width": 3}
    rows = axis("", **categories(labels, 40), autorange="reversed", showgrid=False)
    rows["tickfont"] = {"color": INK}
    return figure([trace], axis(title, zeroline=True, zerolinecolor=MUTED), rows, bargap=0.3)


def bars_height(count: int) -> int:
    return 65 + 22 * count


def space(traces: Sequence[Spec], titles: Sequence[str], revision: str, **scene: Any) -> Spec:
    """A 3-D view that keeps the angle from which it is seen."""
    axes = {
        f"{name}axis": {
            "title": {"text": plot_text(title, 24)},
            "gridcolor": MUTED,
            "tickfont": {"size": 11},
        }
        for name, title in zip("xyz", titles, strict=True)
    }
    view = {"aspectmode": "cube", "camera": {"eye": {"x": 1.45, "y": -1.85, "z": 0.6}}, **axes}
    for name, settings in scene.items():
        view[name] = view.get(name, {}) | settings
    margin = dict.fromkeys("lrtb", 0)
    found = figure(
        traces, {}, {}, scene=view, uirevision=revision, margin=margin, dragmode="turntable"
    )
    del found["layout"]["xaxis"], found["layout"]["yaxis"]
    return found


def markers_3d(points: Floats, colour: Any, symbol: str = "circle", name: str = "") -> Spec:
    # Plotly's 3-D markers have only a few shapes.
    shape = symbol if symbol in ("circle", "square", "diamond", "cross") else "x"
    return {
        "type": "scatter3d",
        "mode": "markers",
        **{name: numbers(values, 4) for name, values in zip("xyz", points.T, strict=True)},
        "marker": {"color": colour, "symbol": shape, "size": 3},
        "name": plot_text(name, 32),
        "showlegend": bool(name),
        "hoverinfo": "skip",
    }


def sheet(xs: Floats, ys: Floats, heights: Floats, **more: Any) -> Spec:
    grid = {"x": numbers(xs), "y": numbers(ys), "z": numbers(heights, 4)}
    plain = {"colorscale": [[0, "#8a91a0"], [1, "#8a91a0"]], "opacity": 0.55}
    return {"type": "surface", **grid, **plain, "showscale": False, "hoverinfo": "skip"} | more


def exact_curves(
    xs: Sequence[Any], series: dict[str, Any], across: Spec, up: Spec, **layout: Any
) -> Spec:
    """`curves`, with every digit of their points."""
    chart = curves(xs, series, across, up, **layout)
    pairs = zip(chart["data"], series.values(), strict=True)
    return chart | {"data": [exact(trace, xs, ys) for trace, ys in pairs]}
