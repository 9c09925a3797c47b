"""Support vector machines: the margin and the tube."""

from typing import Any

import numpy as np

from playground_core import svm
from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.figures import text
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.scores.confusion import class_labels

_LISTED = 40
# The solver stops within its tolerance, so slack below this is none.
_ON_THE_EDGE = 2e-3


def _pair_control(context: FitContext) -> Choice:
    labels = context.fit.labels
    pairs = [
        f"{first} and {second}" for at, first in enumerate(labels) for second in labels[at + 1 :]
    ]
    help_text = "Each pair of classes has its own margin, and the pairs vote."
    return Choice("view.pair", "Pair", help_text, 0, options=dict(enumerate(pairs)))


def chosen_pair(context: FitContext) -> int:
    return context.chosen(_pair_control(context))


def _support_table(context: FitContext, machine: svm.Machine, side: dict) -> text.Html:
    order = np.lexsort((machine.rows, machine.slack > _ON_THE_EDGE))[:_LISTED]
    columns: dict[str, Any] = {
        "row": [context.fit.names.row(row) for row in machine.rows[order]],
        **{name: [values[at] for at in order] for name, values in side.items()},
        "α": machine.alpha[order],
        "slack": np.where(machine.slack > _ON_THE_EDGE, machine.slack, 0.0)[order],
    }
    parts = [text.table(columns)]
    if len(machine.rows) > _LISTED:
        parts.append(text.note(f"The first {_LISTED} of {len(machine.rows):,} are shown."))
    attributes = {"open": ""} if len(order) <= 8 else {}
    return text.details("List the support vectors", *parts, **attributes)


def margin_panel(context: FitContext) -> Blocks:
    fit, machines = context.fit, context.fit.model.machines_
    machine = machines[chosen_pair(context)]
    if len(machines) > 1:
        yield form(context.option(_pair_control(context), kind="select")[1])
    inside = np.count_nonzero(machine.slack > _ON_THE_EDGE)
    wrong = np.count_nonzero(machine.slack > 1)
    w = machine.w if machine.kernel.name == "linear" else None
    if w is None:
        where = "in the kernel's feature space, so it can't be measured on the plot"
    else:
        where = "in scaled units" if fit.scaler else "in the features' own units"
    middle, slack, moved = "on the wrong side of the decision boundary", "it is a mistake", ""
    if context.threshold is not None:
        middle, slack = "past its middle", "it is past the middle"
        mistakes = np.count_nonzero(context.predictions[context.dataset.train] != fit.y_train)
        moved = (
            f" Your threshold moves the boundary off that middle, and leaves "
            f"{text.count(int(mistakes), 'training row')} on the wrong side."
        )
    weights = None
    if w is not None and len(w) <= 12:
        weights = text.calculation(f"w = ({', '.join(map(show, w))}),  b = {show(machine.bias)}")

    def listed() -> text.Html:
        classes = class_labels(context, fit.y_train[machine.rows])
        return _support_table(context, machine, {"class": classes})

    yield text.stack(
        text.scores(
            ("Margin width 2 / ‖w‖", show(machine.width), True),
            ("Support vectors", f"{len(machine.rows):,}", True),
        ),
        weights,
        text.paragraph(
            f"{len(machine.rows) - inside} lie on the margin's dashed edges, {inside - wrong} "
            f"inside the margin, and {wrong} {middle}. No other row affects the fit.{moved}"
        ),
        text.note(
            f"The width is {where}. Slack is how far a row is past its side of the margin. Above "
            f"1, {slack}. The largest C gives a hard margin, which allows no slack."
        ),
        context.cached("support vectors", listed, chosen_pair(context)),
    )


def tube_panel(context: FitContext) -> Blocks:
    (machine,) = context.fit.model.machines_
    total = len(context.dataset.train)
    yield text.stack(
        text.scores(("Support vectors", f"{len(machine.rows):,} of {total:,}", True)),
        text.paragraph(
            f"The other {total - len(machine.rows):,} training rows lie inside the tube, within "
            f"ε = {show(context.fit.model.epsilon)} of the prediction, and do not affect it."
        ),
        text.note(
            "Slack is how far a row lies outside the tube. A wider tube has fewer support "
            "vectors and a flatter fit."
        ),
        _support_table(
            context, machine, {"side": np.where(machine.y > 0, "above", "below").tolist()}
        ),
    )
