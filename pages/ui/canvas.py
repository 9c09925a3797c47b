"""The middle of the page: scores, the plot, the tools that act on it, and its small print."""

from typing import Any

import numpy as np
import streamlit as st

from pages.ui import captions, components, forms, panels, pointer, text
from pages.ui.components import Spec
from pages.ui.figures import messages, overlays, plot
from pages.ui.palette import style
from pages.ui.stage import Stage
from pages.ui.visit import Visit
from pages.ui.work import Progress
from playground_core.catalogue.sources import Window
from playground_core.experiment.dataset import Dataset
from playground_core.experiment.fit import starting_places
from playground_core.experiment.recipe import Recipe
from playground_core.experiment.scene import Scene, frame, held_values, plotted_columns

HEIGHT = "max(33rem, calc(100vh - 13.6rem))"


def show(visit: Visit, recipe: Recipe, dataset: Dataset, progress: Progress) -> Stage | None:
    """Without a fit, the points are still shown, with the reason above them."""
    scene = None if dataset.is_text else _scene(visit, recipe, dataset)
    top = st.container()
    try:
        with progress("Fitting"):
            stage = Stage(visit, recipe, visit.work.fit(recipe, dataset), scene, progress)
            headline = captions.headline(stage)
            figure = _figure(stage, scene) if scene else _messages(stage)
    except ValueError as error:
        with top:
            text.write(text.notice(str(error), "warning" if len(dataset) > 20 else "info"))
        if scene is not None:
            figure = _framed(visit, scene, plot.Layer(), plot.points(scene, None), [])
            components.chart(
                "main", figure, "The points, with no model.", HEIGHT, pointer.tool(visit, dataset)
            )
            _toolbar(visit, recipe, scene)
        return None
    with top:
        text.write(text.scores(*headline), *map(text.notice, stage.fit.notes))
    tool = pointer.tool(visit, dataset) if scene else ""
    components.chart("main", figure, captions.summary(stage, headline), HEIGHT, tool)
    if scene is not None:
        _toolbar(visit, recipe, scene)
    text.write(text.note(" ".join(captions.small_print(stage))))
    return stage


def _scene(visit: Visit, recipe: Recipe, dataset: Dataset) -> Scene:
    subject = repr(
        [
            recipe.task,
            recipe["data"],
            recipe.get("data.digest"),
            [c.name for c in plotted_columns(dataset)],
        ]
    )
    is_new = subject != visit.window_for
    # The axes hold still under a moving slider and under the brush.
    held = visit.dragging or pointer.tool(visit, dataset) != "probe"
    if is_new or (not held and frame(dataset) != visit.window):
        visit.window, visit.window_for, visit.zoom = frame(dataset), subject, None
    return Scene(dataset, visit.zoom or _whole(visit), held_values(dataset, recipe["slice"] or ()))


def _whole(visit: Visit) -> Window:
    assert visit.window is not None
    return visit.window


def _figure(stage: Stage, scene: Scene) -> Spec:
    fit, view = stage.fit, panels.view(stage)
    plane = scene.window, tuple(scene.held)
    found = stage.cached("surface", lambda: plot.surface(fit, scene), plane)
    layer = stage.cached("layer", lambda: plot.model_layer(fit, scene, view, found), plane, view)
    marks, layout = panels.marks(stage), {}
    if (key := "model.starts") in stage.recipe.controls and stage.recipe.controls[key].applies(
        stage.recipe.settings
    ):
        places = starting_places(stage.recipe, stage.dataset, len(fit.labels))
        marks.append(overlays.handles(places))
        layout = {"meta": {"handles": {"key": key, "places": places.tolist()}}, "dragmode": False}
    dots = stage.visit.work.cached(
        "points",
        fit
        if stage.dataset.task == "cluster" or np.isnan(stage.dataset.values).any()
        else stage.dataset,
        lambda: plot.points(scene, fit),
    )
    return _framed(stage.visit, scene, layer, dots, marks, **layout)


def _framed(
    visit: Visit,
    scene: Scene,
    layer: plot.Layer,
    dots: list[Spec],
    marks: list[Spec],
    **layout: Any,
) -> Spec:
    zooms = pointer.tool(visit, scene.dataset) == "probe"
    revision = f"{hash((visit.window_for, visit.window))}-{visit.zoom_resets}"
    layout = {
        "uirevision": revision,
        "dragmode": zooms and "zoom",
        "hovermode": zooms and "closest",
    } | layout
    return plot.main_figure(scene, _whole(visit), layer, dots, marks, **layout)


def _messages(stage: Stage) -> Spec:
    fit, typed = stage.fit, stage.recipe["probe"]
    scores = stage.cached("surface", lambda: messages.class_scores(fit, stage.dataset.X))
    probe = messages.class_scores(fit, np.array(typed[:1], dtype=object))[0] if typed else None
    return messages.messages_figure(fit, scores, stage.recipe.threshold, probe)


def _toolbar(visit: Visit, recipe: Recipe, scene: Scene) -> None:
    dataset, tool = scene.dataset, pointer.tool(visit, scene.dataset)
    tools: list[Spec | None] = []
    if recipe["show"] is None and not st.session_state.get(components.STOCK_CHARTS):
        tools.append(forms.field(pointer.TOOL, tool, bare=True))
        if tool == "draw" and dataset.task == "classify":
            brush = pointer.brush(dataset)
            options = [
                [
                    brush.write(label),
                    text.shorten(name, 14),
                    {"mark": style(at).glyph, "colour": style(at).colour},
                ]
                for at, (label, name) in enumerate(brush.options.items())
            ]
            tools.append(
                forms.field(brush, visit.chosen(brush), kind="segments", options=options, bare=True)
            )
        if tool != "probe" or visit.undo[visit.task]:
            tools += [
                forms.button("Undo", {"action": "undo"}, disabled=not visit.undo[visit.task]),
                forms.button("Redo", {"action": "redo"}, disabled=not visit.redo[visit.task]),
                forms.button(
                    "Clear",
                    {"action": "clear"},
                    disabled=not recipe["data.points"],
                    help="Takes back all drawing and erasing.",
                ),
            ]
    if visit.zoom:
        tools.append(forms.button("Reset zoom", {"action": "zoom"}))
    elif tool == "probe" and len(tools) <= 1:
        tools.append(forms.note("Click the plot to see the working there. Drag to zoom."))
    components.form("toolbar", forms.row(*tools), forms.row(*_slice_fields(scene)))


def _slice_fields(scene: Scene) -> list[Spec]:
    """A control for each feature that the model uses and the plot can't show."""
    found = []
    for at in scene.dataset.hidden:
        column, value = scene.dataset.features[at], scene.held[at]
        common = {
            "key": f"hold:{column.name}",
            "label": text.shorten(column.name, 24),
            "help": "The plot shows the model with this feature held here.",
        }
        if column.categories is not None:
            names = dict.fromkeys([column.show(value), *map(str, column.categories[:200])])
            found.append(
                common
                | {
                    "kind": "select",
                    "options": sorted([name, text.shorten(name, 40)] for name in names),
                    "value": column.show(value),
                }
            )
        elif len(column.distinct):
            steps = column.distinct[
                np.linspace(0, len(column.distinct) - 1, 41).round().astype(int)
            ]
            stops = [
                [repr(stop), column.show(stop)] for stop in sorted({*steps.tolist(), float(value)})
            ]
            found.append(common | {"kind": "slider", "stops": stops, "value": repr(float(value))})
    return found[:6] + list(filter(None, [forms.fold("More held features", *found[6:])]))
