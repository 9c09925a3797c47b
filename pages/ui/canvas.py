"""The middle of the page: scores, the plot, the tools that act on it, and its small print."""

from typing import Any

import numpy as np
import streamlit as st

from pages.ui import captions, components, panels, pointer, toolbar, writing
from pages.ui.components import Spec
from pages.ui.stage import Stage
from pages.ui.visit import Visit
from pages.ui.work import Progress
from playground_core.lab.catalogue.source import Window
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.fit import starting_places
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.scene import Scene, frame, held_values, plotted_columns
from playground_core.lab.figures import messages, overlays, plot, text
from playground_core.refusal import Refusal

HEIGHT = "max(33rem, calc(100vh - 13.6rem))"
SLICE_HEIGHT = "max(30rem, calc(100vh - 17rem))"


def show(visit: Visit, recipe: Recipe, dataset: Dataset, progress: Progress) -> Stage | None:
    """Without a fit, the points are still shown, with the reason in place of the scores."""
    scene = None if dataset.is_text else _scene(visit, recipe, dataset)
    tool = pointer.tool(visit, dataset) if scene else ""
    height = SLICE_HEIGHT if dataset.hidden else HEIGHT
    stage: Stage | None
    try:
        with progress("Fitting"):
            stage = Stage(visit, recipe, visit.work.fit(recipe, dataset), scene, progress)
            headline = captions.headline(stage)
            figure = _figure(stage, scene) if scene else _messages(stage)
        top, summary = text.scores(*headline), captions.summary(stage, headline)
    except Refusal as error:
        stage, summary = None, "The points, with no model."
        top = text.notice(str(error), "warning" if len(dataset) > 20 else "info")
        figure = _framed(visit, scene, plot.Layer(), plot.points(scene, None), []) if scene else {}
    # Nothing above the plot changes height, or it would jump under the pointer.
    st.html(text.tag("div", top, class_="pg-headline"))
    if figure:
        components.chart("main", figure, summary, height, tool)
    with st.container():
        if stage is not None and stage.fit.notes:
            writing.write(*map(text.notice, stage.fit.notes))
    if scene is not None:
        toolbar.show(visit, recipe, scene)
    if stage is not None:
        writing.write(_answer_for_phones(stage), text.note(" ".join(captions.small_print(stage))))
    return stage


def _answer_for_phones(stage: Stage) -> text.Html | None:
    """There the panel is a long way down, so a tap would seem to do nothing."""
    if panels.open_id(stage) != "why" or not (verdict := panels.why.verdict(stage)):
        return None
    answer = text.notice(f"{verdict} The working is further down.", "info")
    return text.tag("div", answer, class_="pg-phone-only")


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
    # The axes hold still under a moving slider, under the brush, and while zoomed in.
    held = visit.dragging or visit.zoom or pointer.tool(visit, dataset) != "probe"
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
