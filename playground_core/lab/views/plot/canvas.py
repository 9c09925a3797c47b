"""The middle of the page: the scores, the plot, the tools that act on it, and its notes."""

from dataclasses import replace

import numpy as np

from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.advice import as_offered
from playground_core.lab.experiment.fit.scene import Scene, frame
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot import layers, messages, plot
from playground_core.lab.figures.marks import own_line
from playground_core.lab.state.handlers import pointer
from playground_core.lab.views import forms, hiding, panels, plot_kinds
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import Context, FitContext, rows_key
from playground_core.lab.views.controls import start_form, undo
from playground_core.lab.views.hiding import AnswerKind
from playground_core.lab.views.panels.model.linear import own_line as own_line_panel
from playground_core.lab.views.panels.why import prediction
from playground_core.lab.views.plot import captions, toolbar
from playground_core.validation.refusal import Refusal

# The window's height, less what goes above and below; in a low window, less only what goes above.
HEIGHT = "max(22rem, min(33rem, 100vh - 8.5rem), 100vh - 13.6rem)"
SLICE_HEIGHT = "max(22rem, min(30rem, 100vh - 8.5rem), 100vh - 17rem)"


def show(context: Context, dataset: Dataset, fitted: FitContext | Refusal) -> Blocks:
    """Without a fit, the points are still shown, with the reason in place of the scores."""
    scene, rows = context.scene_of(dataset), None
    try:
        if isinstance(fitted, Refusal):
            raise fitted
        headline = captions.headline(fitted)
        if rows := plot_kinds.of_the_page(fitted):
            figure = rows.figure(panels.own_marks(fitted, rows.places))
        else:
            figure = _figure(fitted, fitted.scene) if scene else _messages(fitted)
        top = text.scores(*headline, ranges=captions.ranges(fitted))
        summary = captions.summary(fitted, headline)
    except Refusal as refusal:
        fitted, summary = refusal, "The points, with no model."
        top = text.notice(str(refusal), "warning" if len(dataset) > 20 else "info")
        figure = (
            _framed(context, scene, layers.Layer(), plot.points(scene, None), []) if scene else {}
        )
    if isinstance(fitted, FitContext) and (warning := captions.weak_clusters(fitted)):
        yield text.notice(warning)
    # The scores never change height, or the plot would jump under the pointer.
    yield text.tag("div", top, class_="pg-headline")
    if figure:
        tool = "row" if rows else pointer.tool(context.state, dataset) if scene else ""
        is_slice = dataset.hidden and plot_kinds.has_axes(context, dataset)
        yield Chart("main", figure, summary, SLICE_HEIGHT if is_slice else HEIGHT, tool)
    can_tell = not hiding.hides(context, hiding.FIT_NOTES)
    if isinstance(fitted, FitContext) and fitted.fit.notes and can_tell:
        for note in fitted.fit.notes:
            yield text.notice(as_offered(note, context.recipe))
    yield (
        toolbar.tools(context, scene, rows is None)
        if scene
        else form(forms.row(*undo.buttons(context)))
    )
    if not isinstance(fitted, FitContext):
        return
    small_print = captions.small_print(fitted)
    if context.state.is_presenting:  # At that size, it would take the plot's room.
        yield text.stack(text.details("Notes", small_print))
    else:
        yield text.stack(_answer_for_phones(fitted), small_print)


def _answer_for_phones(context: FitContext) -> text.Html | None:
    """The prediction, shown under the plot on a phone, where the panel is out of sight."""
    is_open = panels.open_id(context) == "why" and not hiding.hides_panel(context, "why")
    if not is_open or not (verdict := prediction.verdict(context)):
        return None
    answer = text.notice(f"{verdict} The calculation is further down.", "info")
    return text.tag("div", answer, class_="pg-phone-only")


def _figure(context: FitContext, scene: Scene) -> Spec:
    if hiding.hides(context, AnswerKind.BOUNDARY):
        dots = plot.points(scene, None)
        return _framed(context, scene, layers.Layer(), dots, panels.marks(context))
    fit, view = context.fit, panels.view(context)
    plane = context.plane_key
    found = context.cached("surface", lambda: layers.surface(fit, scene), plane)
    layer = context.cached(
        "layer", lambda: layers.model_layer(fit, scene, view, found), plane, view
    )
    marks = [*panels.marks(context), *start_form.marks(context)]
    if context.set_aside:
        layer = replace(layer, under=own_line.named(layer.under))
        marks = [*own_line_panel.marks(context), *marks]
    dataset = context.dataset
    if fit.entry.picture.row_weights and not view.has_overlay:
        dots = plot.points(scene, fit)
    elif fit.entry.changes_points or np.isnan(dataset.values).any():
        dots = context.cached("points", lambda: plot.own_points(scene, fit))
    else:
        rows = rows_key(context.state.recipe, dataset)
        dots = context.cache.get("points", rows, lambda: plot.points(scene, fit))
    return _framed(context, scene, layer, dots, marks)


def _framed(
    context: Context, scene: Scene, layer: layers.Layer, dots: list[Spec], marks: list[Spec]
) -> Spec:
    zooms = pointer.tool(context.state, scene.dataset) == "probe"
    layout: Spec = {
        # Keeps a zoom that the server has not yet seen when it answers an earlier change.
        "uirevision": repr(scene.window),
        "dragmode": zooms and "zoom",
        "hovermode": zooms and "closest",
        "meta": {"movable": pointer.can_move(context.state, scene.dataset)},
    }
    marks = [*marks, *toolbar.marks(context, scene.dataset)]
    whole = context.state.frame or frame(scene.dataset)
    figure = plot.main_figure(scene, whole, layer, dots, marks, **layout)
    if hiding.hides(context, AnswerKind.COMPONENTS):
        return figure
    return plot.with_variance_shares(figure, scene.dataset)


def _messages(context: FitContext) -> Spec:
    if hiding.hides(context, AnswerKind.BOUNDARY):  # A message's place is its prediction.
        return {}
    fit, typed = context.fit, not hiding.hides_panel(context, "why") and context.recipe["probe"]
    scores = context.cached("surface", lambda: messages.class_scores(fit, context.dataset.X))
    probe = messages.class_scores(fit, np.array(typed[:1], dtype=object))[0] if typed else None
    return messages.messages_figure(fit, scores, context.recipe.threshold, probe)
