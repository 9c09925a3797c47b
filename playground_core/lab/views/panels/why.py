"""The working behind the prediction at the probe."""

import numpy as np

from playground_core.checks import Array, Floats
from playground_core.lab.experiment.reach import outside_note
from playground_core.lab.experiment.why import why
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, line
from playground_core.lab.figures.evidence import evidence_marks
from playground_core.lab.figures.palette import STAR
from playground_core.lab.figures.points import star
from playground_core.lab.state import events
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import (
    Blocks,
    form,
    working_steps,
)
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels import tree
from playground_core.lab.views.panels.words import word_shares
from playground_core.refusal import Refusal
from playground_core.working import Working


def _place(context: FitContext) -> Floats:
    columns = context.scene.columns[: len(context.dataset.axes)]
    if len(context.recipe["probe"]) != len(columns):
        raise Refusal(
            f"The probe needs {text.count(len(columns), 'value')}. Click the plot to set it."
        )
    return np.array(
        [
            column.parse(value)
            for column, value in zip(columns, context.recipe["probe"], strict=True)
        ]
    )


def _row(context: FitContext) -> Array:
    if context.dataset.is_text:
        return np.array(context.recipe["probe"][:1], dtype=object)
    return context.dataset.inputs(context.scene.values_at(_place(context)[None]))


def _working(context: FitContext) -> Working:
    key = context.recipe["probe"], context.recipe["slice"], context.recipe.threshold
    return context.cached(
        "working", lambda: why(context.fit, _row(context), context.recipe.threshold), key
    )


def marks(context: FitContext) -> list[Spec]:
    if not context.recipe["probe"]:
        return []
    return evidence_marks(context.fit, context.scene, _place(context), _working(context))


def bare_marks(context: FitContext) -> list[Spec]:
    """Where the probe is, with nothing of its prediction."""
    if not context.recipe["probe"]:
        return []
    place = _place(context)
    if len(place) > 1:
        return star(place)
    return [line([place[0]] * 2, context.scene.window[2:], STAR, 2.5, "dash")]


def verdict(context: FitContext) -> str:
    try:
        return _working(context).sentence if context.recipe["probe"] else ""
    except Refusal:  # The panel says why.
        return ""


def _coordinates(context: FitContext) -> Spec | None:
    typed = [*(context.recipe["probe"] or ()), "", ""]
    if context.dataset.is_text:
        return {
            "kind": "text",
            "key": "place:0",
            "label": "Message",
            "value": typed[0],
            "prompt": "Type one and press Enter",
            "longest": 500,
            **forms.sends(events.PlaceProbe(0)),
        }
    fields = []
    for axis, at in enumerate(context.dataset.axes):
        column = context.dataset.features[at]
        field = {
            "key": f"place:{axis}",
            "label": text.shorten(column.title, 30),
            "value": typed[axis],
            **forms.sends(events.PlaceProbe(axis)),
        }
        if column.categories is None:
            fields.append(field | {"kind": "text"})
        else:
            names = dict.fromkeys(
                [*map(str, column.categories[:500]), *filter(None, [typed[axis]])]
            )
            fields.append(
                field
                | {
                    "kind": "select",
                    "options": [[name, name] for name in names],
                    "prompt": "Choose…",
                }
            )
    return forms.row(*fields)


def _extrapolation(context: FitContext) -> text.Html | None:
    if context.dataset.is_text or context.dataset.task == "cluster":
        return None
    note = outside_note(context.dataset, context.scene.values_at(_place(context)[None]), "point")
    return text.notice(note) if note else None


def panel(context: FitContext) -> Blocks:
    yield form(_coordinates(context))
    if not context.recipe["probe"]:
        how = (
            "Type a message"
            if context.dataset.is_text
            else "Click anywhere on the plot, or type a place above,"
        )
        yield text.stack(text.paragraph(f"{how} to see the sums behind the prediction."))
        return
    working = _working(context)
    yield text.stack(text.notice(working.sentence, "info"), _extrapolation(context))
    if context.dataset.is_text:
        yield from word_shares(context, _row(context))
    if len(working.evidence.nodes):
        yield tree.path_drawing(context, int(working.evidence.nodes[-1]))
    yield from working_steps(working.steps)
