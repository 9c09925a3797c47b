"""The panels' small charts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures.basics import (
    Spec,
    axis,
    categories,
    figure,
    line,
    markers,
    numbers,
    xy,
)
from playground_core.lab.figures.palette import ACCENT, INK, MUTED, style
from playground_core.lab.figures.text import plot_text
from playground_core.validation.checks import Array, Floats, Ints

# The held-out score comes first, and is solid. The training score is grey and dashed.
_LOOKS = ((ACCENT, "solid"), (MUTED, "dash"), (INK, "dot"))
PERCENT = {"tickformat": ".0%", "hoverformat": ".1%"}
HOVER: Spec = {"hoverinfo": "x+y"}


def curve(xs: Any, ys: Any, colour: str = ACCENT, *look: Any, **more: Any) -> Spec:
    """A `line` that shows its values. They are not rounded, as a log axis needs the small ones."""
    return line([], [], colour, *look, x=numbers(xs), y=numbers(ys), **HOVER | more)


def bar(xs: Any, ys: Any, colour: Any, name: str = "", **more: Any) -> Spec:
    trace = {"type": "bar", "x": numbers(xs), "y": numbers(ys), "marker": {"color": colour}}
    return trace | {"name": name, "showlegend": bool(name)} | HOVER | more


def curves(
    xs: Any, series: Mapping[str, Any], across: Spec, up: Spec, *extra: Spec, **more: Any
) -> Spec:
    """A line chart whose first series is the main one. A lone series gets no legend."""
    traces = [
        curve(xs, ys, colour, 2.2, dash, name if len(series) > 1 else "")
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


def share_axis(title: str) -> Spec:
    return axis(title, rangemode="tozero", **PERCENT)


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


def bars(
    labels: Sequence[Any],
    values: Any,
    title: str,
    colours: Any = ACCENT,
    spread: Floats | None = None,
) -> Spec:
    """Horizontal bars, the first at the top."""
    hover = {"hovertext": [plot_text(label) for label in labels], "hoverinfo": "x+text"}
    trace = bar(values, range(len(labels)), colours, orientation="h") | hover
    if spread is not None:
        trace["error_x"] = {"array": numbers(spread), "color": INK, "thickness": 1.2, "width": 3}
    rows = axis("", **categories(labels, 40), autorange="reversed", showgrid=False)
    rows["tickfont"] = {"color": INK}
    return figure([trace], axis(title, zeroline=True, zerolinecolor=MUTED), rows, bargap=0.3)


def class_bars(fit: Fit, bins: Floats, y: Array, weights: Floats, width: float) -> list[Spec]:
    """A histogram for each class. `bins` has the middle of each row's bin."""
    traces = []
    for label, code in zip(fit.labels, fit.colours, strict=True):
        middles, place = np.unique(bins[y == label], return_inverse=True)
        counts = np.bincount(place, weights[y == label]).round(2)
        hover = {"hovertext": plot_text(label), "hoverinfo": "y+text"}
        traces.append(bar(middles, counts, style(code).colour, width=width) | hover)
    return traces


def class_marks(places: Floats, codes: Ints, size: float, **look: Any) -> list[Spec]:
    """The points in their classes' colours and shapes, which `codes` picks from the palette."""
    return [
        markers(*xy(places[codes == code]), *style(code)[:2], size, **look)
        for code in np.unique(codes).tolist()
    ]


def bars_height(count: int) -> int:
    return 65 + 22 * max(count, 2)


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
