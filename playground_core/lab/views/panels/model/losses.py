"""The usual losses against the margin, with a classifier's training rows on its own loss."""

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.catalogue.margin_losses import USUAL, MarginLoss
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis, figure, line, markers, upright
from playground_core.lab.figures.palette import DASHES, INK, MUTED, style
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Floats

_MARGIN = Slider(
    "view.margin", "Margin m", "Where to read off the losses.", -1.0, low=-3, high=3, step=0.1
)
_MAX_MARKS = 300
# The axis has only two lengths each way, so that it holds still while a slider moves.
_NEAR, _FAR = 3, 6
_HEIGHT = 5


def is_offered(context: FitContext) -> bool:
    entry = context.fit.entry
    return (
        entry.task == "classify"
        and entry.picture.margin_loss is not None
        and len(context.fit.labels) == 2
    )


def _margins(fit: Fit, loss: MarginLoss) -> Floats:
    scores = loss.scores(fit.model, fit.X_train)
    return np.where(fit.y_train == fit.labels[1], scores, -scores)


def panel(context: FitContext) -> Blocks:
    own = context.fit.entry.picture.margin_loss
    assert own is not None
    margins = context.cached("margins", lambda: _margins(context.fit, own))
    losses = {loss: style(at + 2).colour for at, loss in enumerate(dict.fromkeys([*USUAL, own]))}
    margin, field = context.option(_MARGIN)
    left, right = (_FAR if side.max() > _NEAR else _NEAR for side in (-margins, margins))
    marked = np.sort(margins)[:: 1 + len(margins) // _MAX_MARKS].clip(-left, right)
    top = max(_HEIGHT, 1.1 * own.of(marked).max())
    # The 0-1 loss jumps just after 0.
    xs = np.union1d(np.linspace(-left, right, 20 * (left + right) + 1), [1e-6])
    traces = []
    for at, (loss, colour) in enumerate(losses.items()):
        width, dash = (3, "solid") if loss is own else (1.5, DASHES[at])
        traces.append(line(xs, np.minimum(loss.of(xs), 2 * top), colour, width, dash, loss.name))
    traces.append(
        markers(
            marked, own.of(marked), INK, "circle", 6, "training rows", edge_width=0, opacity=0.6
        )
    )
    across = axis(
        "Margin m = y f(x)",
        range=[-left - 0.1, right + 0.1],
        dtick=1,
        zeroline=True,
        zerolinecolor=MUTED,
    )
    chart = figure(traces, across, axis("Loss", range=[-0.04 * top, top]), shapes=[upright(margin)])
    verdict = (
        f"This model lowers the {own.name} loss. Its mean over the training rows is "
        f"{show(own.of(margins).mean())}, before any penalty or class weights."
    )
    yield Chart("margin-losses", chart, verdict, 300)
    yield form(field)
    columns = {
        "loss": [loss.name for loss in losses],
        "formula": [loss.formula for loss in losses],
        f"at m = {show(margin)}": [float(loss.of(np.array([margin]))[0]) for loss in losses],
    }
    yield text.table(columns, marked=[list(losses).index(own)])
    yield text.paragraph(verdict)
    yield text.note(
        f"y is +1 for {context.fit.labels[1]} and −1 for the other class, and f(x) is the model's "
        f"{own.score_name}, so a row with a negative margin is on the wrong side.",
        "This is without your threshold." if context.threshold is not None else "",
        f"The chart marks {len(marked):,} of the {len(margins):,} rows."
        if len(marked) < len(margins)
        else "",
        f"A margin beyond ±{_FAR} is drawn at the edge." if np.abs(margins).max() > _FAR else "",
    )
