"""The main plot: the model's layer, the points, and the axes in the user's own units."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.lab.catalogue.data.source import Window
from playground_core.lab.experiment.dataset.dataset import MISSING_TEXT, Dataset
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import LINE_HEIGHT, Scene, positions
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures.basics import Spec, axis, categories, figure
from playground_core.lab.figures.main_plot import curves
from playground_core.lab.figures.main_plot.layers import Layer
from playground_core.lab.figures.main_plot.points import class_points, data_points
from playground_core.lab.figures.palette import GRID, MUTED
from playground_core.lab.figures.text import percent, plot_text

_MAX_HELD_NAMED = 3


def points(scene: Scene, fit: Fit | None) -> list[Spec]:
    labels = fit.model.labels_ if fit and scene.dataset.task == "cluster" else None
    return data_points(scene.dataset, positions(scene.dataset, fit), labels)


def own_points(scene: Scene, fit: Fit) -> list[Spec]:
    """The points of the main plot, sized by their weights if the model weights its rows."""
    if fit.entry.picture.row_weights is None:
        return points(scene, fit)
    places = positions(scene.dataset, fit)
    return class_points(scene.dataset, places, fit.entry.picture.row_weights(fit.model))


def column_axis(column: Column, seen: Sequence[float]) -> Spec:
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
        edges = [at + 0.5 for at in range(min(len(column.categories), 40))]
        grid = {"showgrid": True, "gridcolor": MUTED, "griddash": "dot", "ticks": ""}
        return spec | categories(column.categories) | {"minor": {"tickvals": edges} | grid}
    if column.origin:
        days = np.linspace(seen[0], seen[1], 11)[1::2]
        days = days.round() if seen[1] - seen[0] > 10 else (days * 1440).round() / 1440
        return spec | {"tickvals": days.tolist(), "ticktext": list(map(column.show, days))}
    return spec


def _curve_axis(curve: curves.Curve, seen: Sequence[float]) -> Spec:
    ticks = {"tickvals": list(curve.ticks), "ticktext": list(curve.ticks.values())}
    return column_axis(Column(curve.title, np.empty(0)), seen) | ticks | {"fixedrange": True}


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
    """The main plot. `whole` is the window with no zoom, and `scene.window` the part in view."""
    across = column_axis(scene.columns[0], scene.window[:2])
    if scene.dataset.is_on_a_line:
        up = _curve_axis(layer.curve or curves.Curve(""), scene.window[2:])
        layout = {"shapes": [_rule(LINE_HEIGHT, MUTED), _rule(0, GRID)]} | layout
    else:
        up = column_axis(scene.columns[1], scene.window[2:])
    if _looks_true_to_scale(scene, whole):
        up |= {"scaleanchor": "x", "constraintoward": "top"}  # It stays by its legend.
    traces = [*layer.under, *dots, *layer.over, *(mark | {"meta": "marks"} for mark in marks)]
    found = figure(traces, across, up, images=layer.images, **layout)
    for trace in traces:
        if "handles" in trace:
            found["layout"].setdefault("meta", {})["handles"] = trace.pop("handles")
    found["layout"]["font"]["size"] = 14
    if scene.dataset.task == "classify" and not scene.dataset.source.maker:
        # Classes such as 0 and 1 mean nothing without their column's name.
        assert scene.dataset.target is not None
        found["layout"]["legend"]["title"] = legend_title(scene.dataset.target.name)
    # Wide enough for usual labels, as a margin that grows costs a second drawing and moves the
    # plot. Classes and clusters get two rows of legend.
    top = 44 if scene.dataset.task == "regress" else 64
    found["layout"]["margin"] = {"l": 68, "r": 14, "t": top, "b": 58}
    for title in (across["title"], up["title"]):
        del title["font"]
    if scene.dataset.hidden and (layer.under or layer.images):
        found["layout"]["title"] = slice_label(scene, has_faded=bool(layer.over))
    return found


def legend_title(name: str) -> Spec:
    return {"text": plot_text(name, 20) + ":", "font": {"size": 13}}


def with_variance_shares(main: Spec, dataset: Dataset) -> Spec:
    """A copy of the plot in which each of PCA's axes gives its share of the variance."""
    if dataset.projection is None:
        return main
    layout = dict(main["layout"])
    shares = dataset.projection.pca.explained_variance_ratio_[: len(dataset.axes)]
    for name, share in zip(("xaxis", "yaxis"), shares, strict=False):
        title = layout[name]["title"]
        words = title["text"] + plot_text(f" ({percent(share)} of the variance)")
        layout[name] = layout[name] | {"title": title | {"text": words}}
    return main | {"layout": layout}


def slice_label(scene: Scene, has_faded: bool) -> Spec:
    """A title that gives the fixed features' values, so that an exported picture has them too."""
    features, hidden = scene.dataset.features, scene.dataset.hidden
    held = [
        f"{plot_text(features[at].name, 30)} = "
        + plot_text(features[at].show(scene.held[at]) or MISSING_TEXT, 30)
        for at in hidden[:_MAX_HELD_NAMED]
    ]
    rest = len(hidden) - len(held)
    label = "A slice, at " + ", ".join(held) + (f" and {rest} more" if rest else "") + "."
    if scene.dataset.task == "classify" and has_faded:
        label += " Faded points get another prediction."
    return {"text": label, "x": 0, "yref": "container", "font": {"size": 13, "color": MUTED}}


def _looks_true_to_scale(scene: Scene, window: Window) -> bool:
    """Whether to draw both axes on one scale, so that circles and right angles look right."""
    shape = (window[1] - window[0]) / (window[3] - window[2])
    numeric = all(column.is_number for column in scene.columns)
    return scene.dataset.source.same_units and numeric and not scene.is_curve and 0.6 < shape < 1.8
