"""Charts of the rows that reach a tree's node: beside the tree, and inside the node's box."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from playground_core.formatting import show
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures.basics import (
    Spec,
    axis,
    categories,
    figure,
    line,
    markers,
    upright,
)
from playground_core.lab.figures.diagrams.charts import class_bars
from playground_core.lab.figures.diagrams.tree import separated
from playground_core.lab.figures.marks.node import parts_in, rows_in
from playground_core.lab.figures.palette import INK, style
from playground_core.trees.explain.nodes import Node
from playground_core.validation.checks import Array, Bools, Floats
from playground_core.validation.columns import find_missing

_BINS = 24
_MAX_DOTS = 600
MAX_CATEGORIES = 16
# In pixels, for the charts in the boxes.
_WIDTH, _LEAF_WIDTH, _HEIGHT = 144, 52, 36


def cut_figure(fit: Fit, node: Node, branches: Sequence[Node]) -> Spec:
    """Classes as stacked bars, or a number as dots with each branch's mean."""
    assert node.feature is not None
    X = fit.X_train
    parts = parts_in(fit, X, node.id)
    inside = (parts > 0) & ~find_missing(X[:, node.feature])
    cells, y, name = X[inside, node.feature], fit.y_train[inside], fit.names.features[node.feature]
    if (cut := node.threshold) is not None:
        places = cells.astype(float)
        low, high = np.nanmin(np.r_[places, cut]), np.nanmax(np.r_[places, cut])
        width = (high - low) / _BINS or 1.0
        # The cut is an edge between two bins, so no bar has rows of both branches.
        bins = cut + (np.ceil((places - cut) / width) - 0.5) * width
        edges, across = [low, cut, high], axis(f"{name}, split at {show(cut, 6)}")
    else:
        sides = [rows_in(fit, X, child.id)[inside] for child in branches[:MAX_CATEGORIES]]
        listed, edges = _by_branch(cells, sides)
        position = {category: at for at, category in enumerate(listed)}
        bins = places = np.array([position.get(cell, np.nan) for cell in cells], dtype=float)
        width, across = 0.7, axis(name, **categories(listed, MAX_CATEGORIES), showgrid=False)
    known = ~np.isnan(places)
    if node.counts is None:
        traces, up = _dots(places[known], y[known], edges, branches), axis(fit.names.target)
    else:
        traces = class_bars(fit, bins[known], y[known], parts[inside][known], width)
        up = axis("Rows", tickformat=",~r")
    cuts = [upright(float(edge), dash="dash") for edge in edges[1:-1]]
    return figure(traces, across, up, shapes=cuts, barmode="stack")


def _by_branch(cells: Array, sides: Sequence[Bools]) -> tuple[list, list[float]]:
    """The categories of each branch in turn, the commonest first, and the edges between them."""
    listed: list = []
    edges = [-0.5]
    for side in sides:
        found = Counter(cells[side].tolist()).most_common(MAX_CATEGORIES // len(sides))
        listed += [category for category, _ in found]
        edges.append(len(listed) - 0.5)
    return listed, edges


def _dots(places: Floats, y: Floats, edges: list[float], branches: Sequence[Node]) -> list[Spec]:
    every = len(y) // _MAX_DOTS + 1
    means = [
        line(ends, [branch.prediction] * 2, INK, 2.6)
        for ends, branch in zip(pairwise(edges), branches, strict=False)
    ]
    return [markers(places[::every], y[::every], style(0).colour, size=6), *means]


def small_chart(fit: Fit, nodes: Sequence[Node], id: int) -> Spec:
    """A split's `cut_figure` or a leaf's rows, as strokes: each has a path, colour and width."""
    node, ends = nodes[id], []
    if node.children and not (node.is_leaf or node.is_pruned_away or node.is_bypassed):
        chart = cut_figure(fit, node, [nodes[child] for child in node.children])
        traces, cuts = chart["data"], [shape["x0"] for shape in chart["layout"]["shapes"]]
        if node.threshold is not None:
            values = fit.X_train[rows_in(fit, fit.X_train, id), node.feature].astype(float)
            ends = [separated(show(end, 3)) for end in (np.nanmin(values), np.nanmax(values))]
        strokes = _strokes(fit, traces, cuts, _WIDTH)
        return {"width": _WIDTH, "height": _HEIGHT + 16, "strokes": strokes, "ends": ends}
    if node.counts is None:
        y = fit.y_train[rows_in(fit, fit.X_train, id)]
        traces = _dots(np.linspace(0, 1, len(y) + 2)[1:-1], y, [0, 1], [node])
        strokes = _strokes(fit, traces, [], _LEAF_WIDTH)
    else:
        strokes = _pie(node.counts, fit.colours.tolist())
    return {"width": _LEAF_WIDTH, "height": _HEIGHT + 4, "strokes": strokes, "ends": ends}


def _strokes(fit: Fit, traces: list[Spec], cuts: list[float], width: int) -> list[list]:
    xs = [*cuts, *(x for trace in traces for x in trace["x"])]
    margin = traces[0].get("width", 0) / 2
    low, high = min(xs, default=0) - margin, max(xs, default=0) + margin
    tops: Counter = Counter()
    for trace in traces:
        tops.update(dict(zip(trace["x"], trace["y"], strict=True)))
    # Every chart of a numeric target has the same scale, so that their heights can be compared.
    span = (0, max(tops.values(), default=1)) if margin else (fit.y_train.min(), fit.y_train.max())

    def point(x: float, y: float) -> str:
        return f"{np.interp(x, (low, high), (0, width)):.1f},{np.interp(y, span, (_HEIGHT, 0)):.1f}"

    strokes = []
    for trace in traces:
        pairs = list(zip(trace["x"], trace["y"], strict=True))
        if margin:
            path = "".join(f"M{point(x, tops[x])}L{point(x, tops[x] - y)}" for x, y in pairs)
            tops.subtract(dict(pairs))
            strokes.append([path, trace["marker"]["color"], 1.8 * margin * width / (high - low)])
        elif trace["mode"] == "lines":
            strokes.append([f"M{point(*pairs[0])}L{point(*pairs[1])}", "currentColor", 1.5])
        else:
            path = "".join(f"M{point(x, y)}m-1,0h2" for x, y in pairs[:: len(pairs) // 200 + 1])
            strokes.append([path, trace["marker"]["color"], 2])
    dashes = "".join(f"M{point(cut, span[1])}" + "v4m0,2" * (_HEIGHT // 6 + 1) for cut in cuts)
    return [*strokes, [f"M0,{_HEIGHT}h{width}{dashes}", "currentColor", 1]]


def _pie(counts: Sequence[float], colours: Sequence[int]) -> list[list]:
    """Each slice is an arc at half the radius, with a stroke as wide as the radius."""
    middle, radius = _HEIGHT / 2, _HEIGHT / 4
    # An arc can't be a whole circle, so they stop just short of one.
    turns = 6.282 * np.cumsum([0, *counts]) / (sum(counts) or 1)
    ends = [
        f"{_LEAF_WIDTH / 2 + radius * np.sin(a):.3f},{middle - radius * np.cos(a):.3f}"
        for a in turns
    ]
    return [
        [f"M{start}A{radius},{radius} 0 {int(angle > np.pi)} 1 {end}", style(code).colour, middle]
        for (start, end), angle, code in zip(pairwise(ends), np.diff(turns), colours, strict=True)
    ]
