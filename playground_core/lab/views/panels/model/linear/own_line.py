"""A line of the user's own, typed or dragged, beside the fitted one."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from playground_core.explanation.calculation import Line
from playground_core.explanation.phrases import sentences
from playground_core.lab.experiment.explain.equation import Equation, equation, weights_of
from playground_core.lab.experiment.explain.line_handles import Plane
from playground_core.lab.experiment.explain.line_scores import Judged, crossing
from playground_core.lab.experiment.explain.own_line import (
    first_weights,
    has_line,
    own_fit,
    own_inputs,
    straight_of,
)
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.recipe.settings import WEIGHTS
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot import overlays
from playground_core.lab.figures.marks import own_line
from playground_core.lab.figures.palette import STAR
from playground_core.lab.state import events
from playground_core.lab.state.handlers.own_line import HANDLES
from playground_core.lab.views import forms, hiding
from playground_core.lab.views.blocks import Blocks, explanation_steps, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls.start_form import weight_fields
from playground_core.lab.views.panels.model.linear.equation import about_references, equation_lines
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

ID = "your-line"
_FIT = "The fit"
_DISCARD = forms.button("Discard your line", events.DiscardLine())


def is_offered(context: FitContext) -> bool:
    """Whether the model can take a line of the user's. A class link may show one read-only."""
    recipe, key = context.recipe, WEIGHTS.key
    return bool(straight_of(recipe, context.dataset) and (recipe.offers(key) or recipe[key]))


def _inputs(context: FitContext) -> Fit:
    fitted = context.of_the_fit
    return fitted.cached("own-inputs", lambda: own_inputs(fitted.recipe, fitted.dataset))


def _first(context: FitContext) -> Floats:
    fitted = context.of_the_fit
    return fitted.cached("first-weights", lambda: first_weights(fitted.fit))


def _yours(context: FitContext) -> FitContext:
    if not has_line(context.recipe, inputs := _inputs(context)):
        return context
    fitted, given = context.of_the_fit, context.recipe[WEIGHTS.key]
    own = fitted.cached("own-fit", lambda: own_fit(context.recipe, fitted.fit, inputs), given)
    return replace(context, fit=own, set_aside=fitted.fit)


def in_place_of_the_fit(context: FitContext) -> FitContext:
    """The context with the user's line as its model, if there is a valid one."""
    if context.recipe.get(WEIGHTS.key):
        with suppress(Refusal):  # The panel says why.
            return _yours(context)
    return context


def _plane(context: FitContext) -> Plane | None:
    weights = weights_of(context.fit) if context.set_aside else _first(context)
    return Plane.of(_inputs(context), context.scene, weights, context.threshold)


def _handles(context: FitContext) -> list[Spec]:
    if not context.recipe.offers(WEIGHTS.key) or (plane := _plane(context)) is None:
        return []
    places = plane.handles(context.state.choices.get(HANDLES, ()))
    is_on_a_line = context.dataset.is_on_a_line
    if is_on_a_line:
        places[:, 1] = own_line.curve_heights(context.fit, context.scene, places[:, 0])
    event = forms.drags(events.DragLine(first=_first(context).ravel().tolist()))
    return [overlays.handles(places, STAR, "", event, None if is_on_a_line else places)]


def first_handles(context: FitContext) -> list[Spec]:
    """Handles on the fitted line, from which the user's own line starts."""
    return [] if context.set_aside else _handles(context)


def marks(context: FitContext) -> list[Spec]:
    """The fitted line, the margin and the handles, drawn beside the user's line."""
    fitted, scene = context.of_the_fit, context.scene
    key = context.plane_key, context.threshold
    found = fitted.cached(
        "fitted-line", lambda: own_line.fitted_line(fitted.fit, scene, context.threshold), key
    )
    if (straight := context.fit.entry.straight) and straight.band:
        found = found + own_line.edges(context.fit, scene, *straight.band(fitted.fit.model))
    return found + _handles(context)


def reminder(context: FitContext, takes_line: bool) -> Blocks:
    if not takes_line:
        note = "The link and the pictures have your line. Scripts and predictions use the fit."
        yield text.note(note)
        return
    whose = forms.note("This is about your line, not the fit.")
    yield form(forms.row(whose, None if hiding.hides_panel(context, ID) else _DISCARD))


def _crossing(context: FitContext, weights: Floats) -> Line | None:
    if context.dataset.task == "regress" or not context.dataset.is_numeric:
        return None
    middle = "P = 0.5" if context.fit.entry.gives_probabilities else "the score is 0"
    return crossing(weights, f"{context.dataset.features[0].title} where {middle}")


def _table(context: FitContext, judged: dict[str, Judged]) -> text.Html:
    figures = {whose: one.figures() for whose, one in judged.items()}
    fitted = context.of_the_fit
    found = fitted.cached("equation", lambda: equation(fitted.fit))
    for whose, one in judged.items():
        weights = found.weights if one.fit is one.fitted else weights_of(one.fit)
        if line := _crossing(context, weights):
            figures[whose] = {line.label: line.value} | figures[whose]
    labels = dict.fromkeys(label for own in figures.values() for label in own)
    if not any(own.get("Rows on the boundary") for own in figures.values()):
        labels.pop("Rows on the boundary", None)
    columns = {whose: [own.get(label, "") for label in labels] for whose, own in figures.items()}
    lowered = list(labels).index(judged[_FIT].loss_lines[-1].label)
    return text.table({"": list(labels), **columns}, marked=[lowered])


def _remarks(context: FitContext, judged: Judged) -> str:
    fitted, inputs = judged.fitted, _inputs(context)
    is_scaled = bool(fitted.scaler or fitted.term_scaler)
    has_size = judged.has_margin or judged.straight.objective(fitted.model, judged.losses)
    return sentences(
        judged.straight.remark,
        "Your weights are in the original units. Margins and penalties are in the scaled ones, "
        "where the model is fitted."
        if is_scaled and has_size
        else "",
        about_references(inputs),
    )


def panel(context: FitContext) -> Blocks:
    try:
        inputs, context = _inputs(context), _yours(context)
    except Refusal:
        yield form(forms.row(_DISCARD if context.recipe[WEIGHTS.key] else None))
        raise
    fitted, first = context.of_the_fit.fit, _first(context)
    weights = weights_of(context.fit) if context.set_aside else first
    straight, listed_first = fitted.entry.straight, first.ravel().tolist()
    assert straight is not None
    can_drag = _plane(context) and not context.state.has_plain_charts
    fields = weight_fields(
        weights, inputs.weight_names, lambda name: events.TypeWeight(name, listed_first), "weight"
    )
    if context.recipe.offers(WEIGHTS.key):
        drag = ", or drag the gold handles on the plot" if can_drag else ""
        yield form(forms.note(f"Type your own weights{drag}."), forms.columns(*fields))
    judged = {_FIT: Judged(fitted, fitted, straight, context.threshold)}
    if not context.set_aside:
        yield text.stack(_table(context, judged), text.note(_remarks(context, judged[_FIT])))
        return
    own = replace(judged[_FIT], fit=context.fit)
    terms = ["", *context.fit.names.features]
    yield from equation_lines(context, Equation(terms, weights, 15, True))
    if line := _crossing(context, weights):
        yield text.calculation(line)
    yield _table(context, {"Yours": own, **judged})
    yield text.note(_remarks(context, own))
    for note in fitted.notes:
        yield text.notice(f"The fit: {note}")
    yield form(forms.row(_DISCARD, forms.setter("Work out a point", {"panel": "why"})))
    with np.errstate(all="ignore"):
        steps = list(own.steps())
    yield from explanation_steps(steps)
