"""The perceptron's updates, as an exercise lists them, and its mistakes in each epoch."""

import numpy as np

from playground_core import neural
from playground_core.explanation.phrases import counted, sentences
from playground_core.formatting import show
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis, figure
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.views.blocks import Blocks, Chart
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Floats

_MAX_LISTED = 40
_MAX_WEIGHTS = 3


def _vector(values: Floats) -> str:
    shown = list(map(show, values[:_MAX_WEIGHTS]))
    if len(values) > _MAX_WEIGHTS:
        shown.append("…")
    return f"({', '.join(shown)})"


def _table(context: FitContext) -> text.Html:
    fit = context.fit
    run = neural.Corrections(fit.model, fit.X_train, fit.y_train)
    found = list(run.numbered(range(1, min(run.count, _MAX_LISTED) + 1)))
    weights = [run.tidy(one.after[one.boundary]) for one in found]
    columns = {
        "Epoch": [one.epoch for one in found],
        "Row": [fit.names.row(one.row) for one in found],
        "For": [fit.labels[one.boundary] for one in found],
        "y": ["+1" if one.sign > 0 else "−1" for one in found],
        "Score": [one.score for one in found],
        "New w": [_vector(row[:-1]) for row in weights],
        "New b": [row[-1] for row in weights],
    }
    if len(fit.labels) == 2:
        del columns["For"]
    return text.table(columns, is_part=run.count > _MAX_LISTED)


def panel(context: FitContext) -> Blocks:
    fit, mistakes = context.fit, context.fit.model.mistakes_
    count = int(mistakes.sum())
    verdict = sentences(
        f"It made {counted(count, 'update')} in {counted(len(mistakes), 'epoch')}.",
        "No training row is a mistake now."
        if fit.model.converged_ and context.threshold is None
        else "",
    )
    yield text.paragraph(verdict)
    if len(mistakes) > 2:
        epochs = np.arange(1, len(mistakes) + 1)
        mode = "lines+markers" if len(epochs) <= 40 else "lines"
        curve = charts.curve(epochs, mistakes, mode=mode)
        across = axis("Epoch", **charts.whole_ticks(epochs))
        up = axis("Mistakes", rangemode="tozero", **charts.whole_ticks([0, *mistakes]))
        yield Chart("mistakes", figure([curve], across, up), "The mistakes in each epoch.", 170)
    if not count:
        return
    whose = f"class {fit.labels[1]}" if len(fit.labels) == 2 else "the class that the line is for"
    yield text.note(
        text.first_few(_MAX_LISTED, count, "updates"),
        f"y is +1 for {whose}. A row is a mistake if y × score is not above 0.",
        "The weights are those of the scaled features." if fit.scaler or fit.term_scaler else "",
        "Open Play to watch the decision boundary move.",
    )
    yield context.cached("updates", lambda: _table(context))
