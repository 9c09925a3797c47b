"""What a fitted model adds to the plot: its regions or its curve, its boundary and its overlay."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from PIL import Image

from playground_core import ensembles
from playground_core.lab.experiment.fit.fit import ROUNDING, Fit
from playground_core.lab.experiment.fit.scene import GRID as GRID_POINTS
from playground_core.lab.experiment.fit.scene import Scene, positions
from playground_core.lab.figures.basics import Spec, joined, line, segments
from playground_core.lab.figures.main_plot import curves, edges, regions, units
from playground_core.lab.figures.main_plot.overlays import OVERLAYS, View, curve_xs, within_reach
from playground_core.lab.figures.main_plot.points import mistakes, plotted_rows, value_range, veils
from playground_core.lab.figures.palette import DOUBT, INK, MUTED
from playground_core.validation.checks import Array, Floats, Ints

BOUNDARY = "decision boundary"
_MAX_EXACT_EDGES = 250
_MAX_RESIDUAL_LINES = 400


@dataclass(frozen=True)
class Layer:
    """What a fitted model adds to the plot, under the points and over them."""

    images: list[Spec] = field(default_factory=list)
    under: list[Spec] = field(default_factory=list)
    over: list[Spec] = field(default_factory=list)
    # On a line, the curve that the vertical axis is about.
    curve: curves.Curve | None = None


def surface(fit: Fit, scene: Scene, count: int = GRID_POINTS) -> tuple[Floats, Floats, Array]:
    """The grid's x and y values and the model's outputs on it. With one feature, y is empty."""
    if not fit.has_regions:
        return np.empty(0), np.empty(0), np.empty(0)
    if scene.is_curve:
        xs = curve_xs(scene)
        return xs, xs[:0], fit.respond(scene.rows_at(xs[:, None], fit))
    xs, ys = scene.grid(fit, count)
    return xs, ys, scene.answers(fit, xs, ys)


def model_layer(fit: Fit, scene: Scene, view: View, found: tuple[Floats, Floats, Array]) -> Layer:
    if not fit.has_regions:
        is_on_a_line = scene.dataset.is_on_a_line
        layer = Layer(curve=curves.own_curve(fit, scene, view, found[2]) if is_on_a_line else None)
    elif scene.dataset.is_on_a_line:
        layer = _line(fit, scene, view, found[0], found[2])
    elif scene.is_curve:
        layer = _curve(fit, scene, found[0], found[2])
    elif fit.dataset.task == "regress":
        layer = _heat_map(fit, *found)
    else:
        layer = _classes(fit, scene, view, *found)
    if view.disagreement and not scene.is_curve:
        layer = replace(layer, images=[_disagreement(fit, scene, *found[:2])])
    if view.unit:
        image, fold = units.unit_surface(fit, scene, view.unit)
        layer = replace(layer, images=[image], under=[fold, *layer.under])
    if not view.has_overlay:
        layer, overlay = replace(layer, curve=None), []
    elif layer.curve:
        overlay = [t for t in layer.curve.traces if not view.plain or t["mode"] != "markers"]
    else:
        overlay = OVERLAYS["" if view.plain else fit.entry.picture.overlay](fit, scene, view)
    traces = [trace | {"meta": "model"} for trace in (*overlay, *layer.under, *layer.over)]
    # Lines run under the points, and markers, such as centroids, stand on them.
    over = [trace for trace in traces if trace["mode"] == "markers"]
    under = [trace for trace in traces if trace["mode"] != "markers"]
    return replace(layer, under=under, over=over)


def outline(fit: Fit, scene: Scene, threshold: float | None, count: int) -> Spec:
    """Only the model's curve or decision boundary, from a grid of `count` lines each way."""
    view = View(threshold, plain=True)
    return model_layer(fit, scene, view, surface(fit, scene, count)).under[-1]


def line_picture(fit: Fit, answers: Array, threshold: float | None) -> Image.Image:
    """The regions along one feature, two pixels high."""
    return class_picture(fit, np.stack([answers, answers]), threshold)[0]


def _boundary_name(fit: Fit, view: View) -> str:
    """The boundary's name in the legend. A small plot has no room for one."""
    return BOUNDARY if fit.dataset.task == "classify" and not view.plain else ""


def _line(fit: Fit, scene: Scene, view: View, xs: Floats, answers: Array) -> Layer:
    def decide(tried: Floats) -> Array:
        return fit.decide(fit.respond(scene.rows_at(tried[:, None], fit)), view.threshold)

    picture = line_picture(fit, answers, view.threshold)
    image = regions.placed(picture, xs, np.array(scene.window[2:])) | {"opacity": 0.6}
    places = edges.changes(xs, fit.decide(answers, view.threshold), decide)
    labels = [] if view.plain else edges.labels(scene, places)
    under = [*labels, edges.boundary(places, _boundary_name(fit, view))]
    curve = curves.own_curve(fit, scene, view, answers)
    return Layer([image], under, _wrong_marks(fit, scene, view), curve)


def _curve(fit: Fit, scene: Scene, xs: Floats, heights: Floats) -> Layer:
    dataset = fit.dataset
    traces = [line(xs, within_reach(scene, heights), INK, 2.6, name="prediction", legendrank=1200)]
    if len(rows := plotted_rows(dataset)) <= _MAX_RESIDUAL_LINES:
        places = positions(dataset, fit)[rows]
        fitted = np.column_stack([places[:, 0], within_reach(scene, fit.responses[rows])])
        traces.insert(
            0, line(*segments(places, fitted), MUTED, 1, name="residual", legendrank=1250)
        )
    return Layer(under=traces)


def _heat_map(fit: Fit, xs: Floats, ys: Floats, heights: Floats) -> Layer:
    low, high = value_range(fit.dataset)
    image = regions.placed(regions.value_picture(heights, low, high), xs, ys)
    if fit.entry.inputs.kind == "mixed":  # Contours would only outline the steps again.
        return Layer([image])
    levels = regions.level_lines(xs, ys, heights, *np.linspace(low, high, 9)[1:-1])
    return Layer([image], [line(*joined(levels), INK, 0.7, opacity=0.5)])


def _winners(fit: Fit, answers: Array, threshold: float | None) -> tuple[Array, Floats]:
    """The winning class at each grid point, and its lead."""
    if answers.dtype.kind != "f":
        return answers - fit.labels[0], np.ones(answers.shape)
    if len(fit.labels) == 2 and threshold is None:  # The usual case, in a third of the passes.
        is_score = answers.ndim == 2
        lead = answers if is_score else answers[..., 1] - answers[..., 0]
        return (lead > (0 if is_score else ROUNDING)).view(np.int8), np.abs(lead)
    scores = fit.class_scores(answers.reshape(-1, *answers.shape[2:]), threshold)
    return regions.winners_and_leads(np.ascontiguousarray(scores.T).reshape(-1, *answers.shape[:2]))


def class_picture(
    fit: Fit, answers: Array, threshold: float | None
) -> tuple[Image.Image, Ints, Floats]:
    winners, leads = _winners(fit, answers, threshold)
    if not fit.entry.gives_probabilities:
        # A two-class score is shaded by its size. Votes and clusters get one even shade.
        is_score = answers.ndim == 2 and answers.dtype.kind == "f"
        confidence = np.tanh(leads) if is_score else np.full(leads.shape, 0.55)
    elif threshold is not None and len(fit.labels) == 2:
        confidence = leads / np.maximum(
            np.where(winners == fit.positive_at, 1 - threshold, threshold), 1e-9
        )
    else:
        confidence = leads
    colours = fit.colours.tolist()
    return regions.class_picture(winners, confidence, colours), winners, leads


def _classes(fit: Fit, scene: Scene, view: View, xs: Floats, ys: Floats, answers: Array) -> Layer:
    picture, winners, leads = class_picture(fit, answers, view.threshold)
    image = regions.placed(picture, xs, ys)
    if fit.entry.picture.has_smooth_odds:
        # Probabilities flatten out near 0 and 1; their log-odds place a sharp edge far better.
        leads = np.arctanh(np.minimum(leads, 1 - 1e-12))
    if exact := _exact_grid(fit, scene, xs, ys):
        xs, ys = exact
        winners, leads = _winners(fit, scene.answers(fit, xs, ys), view.threshold)
    if fit.entry.has_centroids and not exact:
        xs, ys, winners, leads = _nearest_centroids(fit, scene)
    is_faint = fit.entry.grouping and fit.entry.grouping.is_of_rows
    points = regions.boundary(xs, ys, winners, leads, soften=not exact)
    name = _boundary_name(fit, view)
    edge = line(*points, INK, 0.8 if is_faint else 1.8, name=name, legendrank=1150)
    return Layer([image], [edge], _wrong_marks(fit, scene, view))


def _wrong_marks(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    if fit.dataset.task == "cluster":
        return []
    predictions = fit.decide(fit.responses, view.threshold)
    places = positions(fit.dataset, fit)
    marks = [mistakes(fit.dataset, places, predictions)]
    if fit.dataset.hidden:
        rows = plotted_rows(fit.dataset)
        here = fit.decide(fit.respond(scene.rows_at(places[rows], fit)), view.threshold)
        marks.insert(0, veils(fit.dataset, places[rows[here != predictions[rows]]]))
    return marks


def _nearest_centroids(fit: Fit, scene: Scene) -> tuple[Floats, Floats, Ints, Floats]:
    """The nearest centroid on a grid. Squared distances are used, so that edges are straight."""
    xs, ys = scene.grid(fit, GRID_POINTS // 2)
    distances = scene.over_grid(lambda X: fit.model.transform(fit.prepare(X)), fit, xs, ys)
    scores = -(np.moveaxis(distances / (distances.max() or 1), 2, 0) ** 2)
    return xs, ys, *regions.winners_and_leads(scores)


def _exact_grid(fit: Fit, scene: Scene, xs: Floats, ys: Floats) -> tuple[Floats, Floats] | None:
    """A grid with a line on each side of each known step in the prediction, if there are any."""
    thresholds: list[Any] = [None, None]
    if fit.entry.picture.steps_at and not fit.scaler and fit.is_direct:
        thresholds = [fit.entry.picture.steps_at(fit.model, at) for at in fit.dataset.axes]
    grid = []
    for column, lines, cuts in zip(scene.columns, (xs, ys), thresholds, strict=True):
        if column.categories is not None:
            cuts = np.arange(len(column.categories)) + 0.5
        if cuts is None or len(cuts) > _MAX_EXACT_EDGES:
            grid.append(lines)
            continue
        sides = np.add.outer(cuts, np.array([-1e-4, 1e-4]) * (lines[1] - lines[0])).ravel()
        grid.append(np.unique(np.r_[lines[[0, -1]], sides].clip(lines[0], lines[-1])))
    return None if grid[0] is xs and grid[1] is ys else (grid[0], grid[1])


def _disagreement(fit: Fit, scene: Scene, xs: Floats, ys: Floats) -> Spec:
    if scene.is_plain(fit):
        doubt = ensembles.disagreement_surface(fit.model, *scene.model_axes(fit, xs, ys))
    else:
        doubt = scene.over_grid(
            lambda X: ensembles.disagreement(fit.model, fit.prepare(X)), fit, xs, ys
        )
    highest = 0.5 if fit.dataset.task == "classify" else doubt.max() or 1
    return regions.placed(regions.shade_picture(doubt / highest, DOUBT), xs, ys)
