"""Support vector machines: the margin and the tube."""

import numpy as np

from playground_core import svm
from playground_core.formatting import show
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.scores.confusion import class_labels

_LISTED = 40
# The solver stops within its tolerance, so slack below this is none.
_ON_THE_EDGE = 2e-3


def chosen_pair(context: FitContext) -> tuple[int, Spec]:
    labels = context.fit.labels
    pairs = [
        f"{first} and {second}" for at, first in enumerate(labels) for second in labels[at + 1 :]
    ]
    help_text = "Each pair of classes has its own margin, and the pairs vote."
    return context.menu("view.pair", "Pair", help_text, dict(enumerate(pairs)))


def _support_table(context: FitContext, machine: svm.Machine, side: dict) -> text.Html:
    order = np.lexsort((machine.rows, machine.slack > _ON_THE_EDGE))[:_LISTED]
    columns = {
        "row": [context.fit.names.row(row) for row in machine.rows[order]],
        **{name: [values[at] for at in order] for name, values in side.items()},
        "α": machine.alpha[order],
        "slack": np.where(machine.slack > _ON_THE_EDGE, machine.slack, 0.0)[order],
    }
    more = text.note(text.first_few(_LISTED, len(machine.rows), "support vectors"))
    attributes = {"open": ""} if len(order) <= 8 else {}
    table = text.table(columns, is_part=bool(more))
    return text.details("List the support vectors", table, more, **attributes)


def margin_panel(context: FitContext) -> Blocks:
    fit, machines = context.fit, context.fit.model.machines_
    pair, field = chosen_pair(context)
    machine = machines[pair]
    if len(machines) > 1:
        yield form(field)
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

    def listed() -> text.Html:
        classes = class_labels(context, fit.y_train[machine.rows])
        return _support_table(context, machine, {"class": classes})

    yield text.scores(
        ("Margin width 2 / ‖w‖", show(machine.width), True),
        ("Support vectors", f"{len(machine.rows):,}", True),
    )
    if w is not None and len(w) <= 12:
        yield text.calculation(f"w = ({', '.join(map(show, w))}),  b = {show(machine.bias)}")
    yield text.paragraph(
        f"{len(machine.rows) - inside} lie on the margin's dashed edges, {inside - wrong} "
        f"inside the margin, and {wrong} {middle}. No other row affects the fit.{moved}"
    )
    yield text.note(
        f"The width is {where}. Slack is how far a row is past its side of the margin. Above "
        f"1, {slack}. The largest C gives a hard margin, which allows no slack."
    )
    yield context.cached("support vectors", listed, pair)


def tube_panel(context: FitContext) -> Blocks:
    (machine,) = context.fit.model.machines_
    total = len(context.dataset.train)
    yield text.scores(("Support vectors", f"{len(machine.rows):,} of {total:,}", True))
    yield text.paragraph(
        f"The other {total - len(machine.rows):,} training rows lie inside the tube, within "
        f"ε = {show(context.fit.model.epsilon)} of the prediction, and do not affect it."
    )
    yield text.note(
        "Slack is how far a row lies outside the tube. A wider tube has fewer support "
        "vectors and a flatter fit."
    )
    yield _support_table(
        context, machine, {"side": np.where(machine.y > 0, "above", "below").tolist()}
    )
