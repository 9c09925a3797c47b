"""A node of a tree, highlighted on the plot."""

import numpy as np

from playground_core import trees
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene, positions
from playground_core.lab.figures.basics import CLEAR, Spec, joined, line, xy
from playground_core.lab.figures.main_plot import regions
from playground_core.lab.figures.main_plot.overlays import curve_xs
from playground_core.lab.figures.main_plot.points import rings
from playground_core.lab.figures.palette import ACCENT, PAPER
from playground_core.validation.checks import Array, Bools, Floats


def parts_in(fit: Fit, X_train: Array, node: int) -> Floats:
    """The fraction of each training row that reaches the node. A missing value can split a row."""
    parts, held_out = trees.parts_through(fit.model, X_train, node), trees.held_out_rows(fit.model)
    return parts * ~held_out if len(held_out) else parts


def rows_in(fit: Fit, X_train: Array, node: int) -> Bools:
    return parts_in(fit, X_train, node) > 0


def lit_node(fit: Fit, scene: Scene, node: int) -> list[Spec]:
    """Highlights the node's region, and rings its rows if the region alone doesn't show them."""
    dataset, marks = fit.dataset, lit_region(fit, scene, node)
    if dataset.hidden or trees.held_out_rows(fit.model).any():
        marks.append(ringed_rows(fit, positions(dataset, fit), node))
    return marks


def ringed_rows(fit: Fit, places: Floats, node: int) -> Spec:
    rows = fit.dataset.train[rows_in(fit, fit.X_train, node)]
    return rings(fit.dataset, places, rows, "in this node", 1.5)


def lit_region(fit: Fit, scene: Scene, node: int) -> list[Spec]:
    """Outlines the node's region, and fades everything outside it."""
    pieces = _outlines(fit, scene, node)
    # One path that runs clockwise around the plot, and the other way around each piece, has holes.
    around = _rectangle(*scene.window)[::-1]
    veil = np.vstack([around, *(part for piece in pieces for part in (piece, around[:1]))])
    return [
        line(*xy(veil), CLEAR, 0, fill="toself", fillcolor=PAPER, opacity=0.6),
        line(*joined(pieces), ACCENT, 3.5),
    ]


def _rectangle(left: float, right: float, bottom: float, top: float) -> Floats:
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])


def _outlines(fit: Fit, scene: Scene, node: int) -> list[Floats]:
    """Anticlockwise loops around the part of the plot that the node covers."""

    def reaches(X: Array) -> Array:
        return trees.rows_through(fit.model, fit.prepare(X), node)

    if scene.is_plain(fit) and not fit.scaler:
        window = np.reshape(scene.window, (2, 2))
        box = trees.node_boxes(fit.model)[node].clip(window[:, :1], window[:, 1:])
        return [_rectangle(*box.ravel())]
    if scene.is_curve:
        xs, ys = curve_xs(scene), np.array(scene.window[2:])
        return regions.outline(xs, ys, np.tile(reaches(scene.rows_at(xs[:, None], fit)), (2, 1)))
    xs, ys = scene.grid(fit)
    return regions.outline(xs, ys, scene.over_grid(reaches, fit, xs, ys))
