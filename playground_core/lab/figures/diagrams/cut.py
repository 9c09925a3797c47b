"""A chart of the rows that reach a tree's node, on each side of its split."""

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
    numbers,
    upright,
)
from playground_core.lab.figures.marks.node import parts_in, rows_in
from playground_core.lab.figures.palette import INK, style
from playground_core.lab.figures.text import plot_text
from playground_core.trees.explain.nodes import Node
from playground_core.validation.checks import Array, Bools, Floats
from playground_core.validation.columns import find_missing

_BINS = 24
_MAX_DOTS = 600
MAX_CATEGORIES = 16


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
        traces = _bars(fit, bins[known], y[known], parts[inside][known], width)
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


def _bars(fit: Fit, bins: Floats, y: Array, parts: Floats, width: float) -> list[Spec]:
    traces = []
    for label, code in zip(fit.labels, fit.colours, strict=True):
        middles, place = np.unique(bins[y == label], return_inverse=True)
        counts = np.bincount(place, parts[y == label]).round(2)
        bars = {"type": "bar", "x": numbers(middles), "y": numbers(counts), "width": width}
        look = {"marker": {"color": style(code).colour}, "showlegend": False}
        traces.append(bars | look | {"hovertext": plot_text(label), "hoverinfo": "y+text"})
    return traces


def _dots(places: Floats, y: Floats, edges: list[float], branches: Sequence[Node]) -> list[Spec]:
    every = len(y) // _MAX_DOTS + 1
    means = [
        line(ends, [branch.prediction] * 2, INK, 2.6)
        for ends, branch in zip(pairwise(edges), branches, strict=False)
    ]
    return [markers(places[::every], y[::every], style(0).colour, size=6), *means]
