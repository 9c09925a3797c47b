"""The main plot: the model's layer, the points, and the axes in the user's own units."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from PIL import Image

from playground_core import ensembles
from playground_core.checks import Array, Floats, Ints
from playground_core.lab.catalogue.source import Window
from playground_core.lab.experiment.dataset import GAP
from playground_core.lab.experiment.fit import ROUNDING, Fit
from playground_core.lab.experiment.scene import GRID as GRID_POINTS
from playground_core.lab.experiment.scene import LINE_HEIGHT, Scene, positions
from playground_core.lab.experiment.table import Column
from playground_core.lab.figures import curves, edges, regions, units
from playground_core.lab.figures.basics import (
    Spec,
    axis,
    categories,
    figure,
    joined,
    line,
    segments,
)
from playground_core.lab.figures.overlays import OVERLAYS, View, curve_xs, within_reach
from playground_core.lab.figures.palette import DOUBT, GRID, INK, MUTED
from playground_core.lab.figures.points import (
    amount_range,
    class_points,
    data_points,
    mistakes,
    shown_rows,
    veils,
)
from playground_core.lab.figures.text import percent, plot_text

_MOST_EXACT_EDGES = 250
_MOST_RESIDUAL_LINES = 400
_MOST_HELD_NAMED = 3
# These cluster the rows, and not the plane, so the edge of a region says little.
_BY_ROWS = ("density", "hierarchy")
_SMOOTH = ("one-vs-rest", "ellipses", "factors", "gaussians", "mixture")


@dataclass(frozen=True)
class Layer:
    """What a fitted model adds to the plot, under the points and over them."""

    images: list[Spec] = field(default_factory=list)
    under: list[Spec] = field(default_factory=list)
    over: list[Spec] = field(default_factory=list)
    # On a line, the curve that the vertical axis is about.
    curve: curves.Curve | None = None


def surface(fit: Fit, scene: Scene, count: int = GRID_POINTS) -> tuple[Floats, Floats, Array]:
    """The grid's lines and the model's answers on it; on a curve, the answers along it."""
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
        layer = _amounts(fit, *found)
    else:
        layer = _classes(fit, scene, view, *found)
    if view.disagreement and not scene.is_curve:
        layer = replace(layer, images=[_disagreement(fit, scene, *found[:2])])
    if view.unit:
        image, fold = units.unit_surface(fit, scene, view.unit)
        layer = replace(layer, images=[image], under=[fold, *layer.under])
    if layer.curve:
        overlay = [t for t in layer.curve.traces if not view.plain or t["mode"] != "markers"]
    else:
        overlay = OVERLAYS["" if view.plain else fit.entry.overlay](fit, scene, view)
    traces = [trace | {"meta": "model"} for trace in (*overlay, *layer.under, *layer.over)]
    # Lines run under the points, and markers, such as centroids, stand on them.
    over = [trace for trace in traces if trace["mode"] == "markers"]
    under = [trace for trace in traces if trace["mode"] != "markers"]
    return replace(layer, under=under, over=over)


def line_picture(fit: Fit, answers: Array, threshold: float | None) -> Image.Image:
    """The regions along one feature, two pixels high."""
    return class_picture(fit, np.stack([answers, answers]), threshold)[0]


def _line(fit: Fit, scene: Scene, view: View, xs: Floats, answers: Array) -> Layer:
    def decide(tried: Floats) -> Array:
        return fit.decide(fit.respond(scene.rows_at(tried[:, None], fit)), view.threshold)

    picture = line_picture(fit, answers, view.threshold)
    image = regions.placed(picture, xs, np.array(scene.window[2:])) | {"opacity": 0.6}
    places = edges.changes(xs, fit.decide(answers, view.threshold), decide)
    under = [*([] if view.plain else edges.labels(scene, places)), edges.boundary(places)]
    curve = curves.own_curve(fit, scene, view, answers)
    return Layer([image], under, _wrong_marks(fit, scene, view), curve)


def _curve(fit: Fit, scene: Scene, xs: Floats, heights: Floats) -> Layer:
    dataset = fit.dataset
    traces = [line(xs, within_reach(scene, heights), INK, 2.6, name="prediction", legendrank=1200)]
    if len(rows := shown_rows(dataset)) <= _MOST_RESIDUAL_LINES:
        places = positions(dataset, fit)[rows]
        fitted = np.column_stack([places[:, 0], within_reach(scene, fit.responses[rows])])
        traces.insert(
            0, line(*segments(places, fitted), MUTED, 1, name="residual", legendrank=1250)
        )
    return Layer(under=traces)


def _amounts(fit: Fit, xs: Floats, ys: Floats, heights: Floats) -> Layer:
    low, high = amount_range(fit.dataset)
    image = regions.placed(regions.amount_picture(heights, low, high), xs, ys)
    if fit.entry.inputs == "mixed":  # Level lines would only trace the steps again.
        return Layer([image])
    levels = regions.level_lines(xs, ys, heights, *np.linspace(low, high, 9)[1:-1])
    return Layer([image], [line(*joined(levels), INK, 0.7, opacity=0.5)])


def _contest(fit: Fit, answers: Array, threshold: float | None) -> tuple[Array, Floats]:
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
    winners, leads = _contest(fit, answers, threshold)
    if not fit.entry.gives_probabilities:
        # A two-class score is sure from the margin outwards; votes and clusters are all alike.
        is_score = answers.ndim == 2 and answers.dtype.kind == "f"
        confidence = np.tanh(leads) if is_score else np.full(leads.shape, 0.55)
    elif threshold is not None and len(fit.labels) == 2:
        confidence = leads / np.maximum(
            np.where(winners == fit.positive_at, 1 - threshold, threshold), 1e-9
        )
    else:
        confidence = leads
    colours = curves.colours_of(fit).tolist()
    return regions.class_picture(winners, confidence, colours), winners, leads


def _classes(fit: Fit, scene: Scene, view: View, xs: Floats, ys: Floats, answers: Array) -> Layer:
    picture, winners, leads = class_picture(fit, answers, view.threshold)
    image = regions.placed(picture, xs, ys)
    if fit.entry.gives_probabilities and fit.entry.overlay in _SMOOTH:
        # Probabilities flatten out near 0 and 1; their log-odds place a sharp edge far better.
        leads = np.arctanh(np.minimum(leads, 1 - 1e-12))
    if exact := _exact_grid(fit, scene, xs, ys):
        xs, ys = exact
        winners, leads = _contest(fit, scene.answers(fit, xs, ys), view.threshold)
    if fit.entry.grouping == "centroids" and not exact:
        xs, ys, winners, leads = _nearest_centroids(fit, scene)
    is_dense = fit.entry.grouping in _BY_ROWS
    edge = line(
        *regions.boundary(xs, ys, winners, leads, soften=not exact), INK, 0.8 if is_dense else 1.8
    )
    return Layer([image], [edge], _wrong_marks(fit, scene, view))


def _wrong_marks(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    if fit.dataset.task == "cluster":
        return []
    predictions = fit.decide(fit.responses, view.threshold)
    places = positions(fit.dataset, fit)
    marks = [mistakes(fit.dataset, places, predictions)]
    if fit.dataset.hidden:
        rows = shown_rows(fit.dataset)
        here = fit.decide(fit.respond(scene.rows_at(places[rows], fit)), view.threshold)
        marks.insert(0, veils(fit.dataset, places[rows[here != predictions[rows]]]))
    return marks


def _nearest_centroids(fit: Fit, scene: Scene) -> tuple[Floats, Floats, Ints, Floats]:
    """Differences of squared distances are linear, so the cells' edges come out straight."""
    xs, ys = scene.grid(fit, GRID_POINTS // 2)
    gaps = scene.over_grid(lambda X: fit.model.transform(fit.prepare(X)), fit, xs, ys)
    return xs, ys, *regions.winners_and_leads(-(np.moveaxis(gaps / (gaps.max() or 1), 2, 0) ** 2))


def _exact_grid(fit: Fit, scene: Scene, xs: Floats, ys: Floats) -> tuple[Floats, Floats] | None:
    """Where the answer changes only at known places, a grid with a line on each side of each."""
    thresholds: list[Any] = [None, None]
    if (
        fit.entry.overlay == "splits"
        and fit.entry.inputs == "mixed"
        and not fit.scaler
        and fit.is_direct
    ):
        tree = fit.model.growth_.tree
        thresholds = [tree.threshold[tree.feature == at] for at in fit.dataset.axes]
    grid = []
    for column, lines, cuts in zip(scene.columns, (xs, ys), thresholds, strict=True):
        if column.categories is not None:
            cuts = np.arange(len(column.categories)) + 0.5
        if cuts is None or len(cuts) > _MOST_EXACT_EDGES:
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
    most = 0.5 if fit.dataset.task == "classify" else doubt.max() or 1
    return regions.placed(regions.shade_picture(doubt / most, DOUBT), xs, ys)


def points(scene: Scene, fit: Fit | None) -> list[Spec]:
    labels = fit.model.labels_ if fit and scene.dataset.task == "cluster" else None
    return data_points(scene.dataset, positions(scene.dataset, fit), labels)


def own_points(scene: Scene, fit: Fit) -> list[Spec]:
    """On the model's own plot, where they may also be sized by its weights."""
    if fit.entry.row_weights is None:
        return points(scene, fit)
    places = positions(scene.dataset, fit)
    return class_points(scene.dataset, places, fit.entry.row_weights(fit.model))


def _plot_axis(column: Column, seen: Sequence[float]) -> Spec:
    frame = {
        "showline": True,
        "mirror": True,
        "linecolor": GRID,
        "constrain": "domain",
        "ticklabelstandoff": 0,
    }
    # A date's ticks are dates, and not the days that its title speaks of.
    title = column.name if column.origin else column.title
    spec = axis(title, range=list(seen), showgrid=False, ticks="outside", tickcolor=GRID, **frame)
    if column.categories is not None:
        cells = {"tickvals": [at + 0.5 for at in range(min(len(column.categories), 40))]}
        return (
            spec
            | categories(column.categories)
            | {
                "minor": cells
                | {"showgrid": True, "gridcolor": MUTED, "griddash": "dot", "ticks": ""}
            }
        )
    if column.origin:
        days = np.linspace(seen[0], seen[1], 11)[1::2]
        days = days.round() if seen[1] - seen[0] > 10 else (days * 1440).round() / 1440
        return spec | {"tickvals": days.tolist(), "ticktext": list(map(column.show, days))}
    return spec


def _curve_axis(curve: curves.Curve, seen: Sequence[float]) -> Spec:
    ticks = {"tickvals": list(curve.ticks), "ticktext": list(curve.ticks.values())}
    return _plot_axis(Column(curve.title, np.empty(0)), seen) | ticks | {"fixedrange": True}


def _rule(height: float, colour: str) -> Spec:
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": height, "y1": height}
    return {"type": "line", "layer": "below", "line": {"color": colour, "width": 1}, **across}


def main_figure(
    scene: Scene,
    whole: Window,
    layer: Layer,
    dots: list[Spec],
    marks: Sequence[Spec] = (),
    **layout: Any,
) -> Spec:
    """`whole` is the window with no zoom; the scene's own is the part that is in view."""
    across = _plot_axis(scene.columns[0], scene.window[:2])
    if scene.dataset.is_on_a_line:
        up = _curve_axis(layer.curve or curves.Curve(""), scene.window[2:])
        layout = {"shapes": [_rule(LINE_HEIGHT, MUTED), _rule(0, GRID)]} | layout
    else:
        up = _plot_axis(scene.columns[1], scene.window[2:])
    if (projection := scene.dataset.projection) is not None:
        shares = projection.pca.explained_variance_ratio_[: len(scene.dataset.axes)]
        for spec, share in zip((across, up), shares, strict=False):
            spec["title"]["text"] += plot_text(f" ({percent(share)} of the variance)")
    if _looks_true_to_scale(scene, whole):
        up["scaleanchor"] = "x"
    traces = [*layer.under, *dots, *layer.over, *(mark | {"meta": "marks"} for mark in marks)]
    found = figure(traces, across, up, images=layer.images, **layout)
    for trace in traces:
        if "handles" in trace:
            found["layout"].setdefault("meta", {})["handles"] = trace.pop("handles")
    found["layout"]["font"]["size"] = 14
    if scene.dataset.task == "classify" and not scene.dataset.source.maker:
        # Classes such as 0 and 1 mean nothing without their column's name.
        assert scene.dataset.target is not None
        found["layout"]["legend"]["title"] = {
            "text": plot_text(scene.dataset.target.name, 20) + ":",
            "font": {"size": 13},
        }
    # Wide enough for usual labels, as a margin that grows costs a second drawing and moves the
    # plot. Clusters get two rows of legend.
    top = 64 if scene.dataset.task == "cluster" else 44
    found["layout"]["margin"] = {"l": 66, "r": 14, "t": top, "b": 58}
    for title in (across["title"], up["title"]):
        del title["font"]
    if scene.dataset.hidden and (layer.under or layer.images):
        found["layout"]["title"] = _slice_label(scene, has_faded=bool(layer.over))
    return found


def _slice_label(scene: Scene, has_faded: bool) -> Spec:
    """In the figure, so that an exported picture says so too, but clear of all that is drawn."""
    features, hidden = scene.dataset.features, scene.dataset.hidden
    held = [
        f"{plot_text(features[at].name, 30)} = "
        + plot_text(features[at].show(scene.held[at]) or GAP, 30)
        for at in hidden[:_MOST_HELD_NAMED]
    ]
    rest = len(hidden) - len(held)
    label = "A slice, at " + ", ".join(held) + f" and {rest} more" * bool(rest) + "."
    if scene.dataset.task == "classify" and has_faded:
        label += " Faded points get another prediction."
    return {"text": label, "x": 0, "yref": "container", "font": {"size": 13, "color": MUTED}}


def _looks_true_to_scale(scene: Scene, window: Window) -> bool:
    """Where both axes are in one unit, a circle should be round and a margin square on."""
    shape = (window[1] - window[0]) / (window[3] - window[2])
    numeric = all(column.is_number for column in scene.columns)
    return scene.dataset.source.same_units and numeric and not scene.is_curve and 0.6 < shape < 1.8
