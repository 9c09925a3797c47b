"""A classifier's mistakes: the confusion matrix, and each class's precision and recall."""

import numpy as np

from playground_core import metrics
from playground_core.lab.figures import text
from playground_core.lab.figures.palette import ACCENT, faded
from playground_core.lab.views.blocks import Blocks
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Array


def class_labels(context: FitContext, labels: Array) -> list[text.Html]:
    return list(map(text.class_label, context.dataset.colours(labels), labels))


def confusion_table(context: FitContext) -> text.Html:
    rows, _ = context.judged
    labels = np.unique(context.dataset.y)
    counts = metrics.confusion_matrix(
        context.dataset.y[rows], context.predictions[rows], labels=labels
    )
    names = class_labels(context, labels)

    def cell(true: int, predicted: int) -> text.Html:
        share = counts[true, predicted] / max(counts[true].sum(), 1)
        colour = faded(ACCENT if true == predicted else "#d99000", round(0.4 * share**0.6, 2))
        weight = 700 if true == predicted else 400
        return text.tag(
            "td", f"{counts[true, predicted]:,}", style=f"background:{colour};font-weight:{weight}"
        )

    head = [text.tag("th", name) for name in (text.Html("predicted&nbsp;→<br>true&nbsp;↓"), *names)]
    body = (
        [text.tag("th", name), *(cell(true, other) for other in range(len(names)))]
        for true, name in enumerate(names)
    )
    return text.table_of_cells(head, body, (), "matrix")


def confusion_panel(context: FitContext) -> Blocks:
    rows, which_rows = context.judged
    truth, predicted = context.dataset.y[rows], context.predictions[rows]
    labels = np.unique(context.dataset.y)
    columns: dict[str, list] = {
        "class": [*class_labels(context, labels), "macro mean", "weighted mean"]
    }
    scorers = {
        "precision": metrics.precision_score,
        "recall": metrics.recall_score,
        "F1": metrics.f1_score,
    }
    for name, metric in scorers.items():
        values = [
            metric(truth, predicted, labels=labels, average=kind)
            for kind in (None, "macro", "weighted")
        ]
        columns[name] = [text.decimal(value) for value in np.hstack(values)]
    columns["rows"] = [*(int(np.sum(truth == label)) for label in labels), "", ""]
    yield text.title(f"Confusion matrix, on the {len(rows):,} {which_rows}")
    yield confusion_table(context)
    yield text.title("Class by class")
    yield text.table(columns)
    yield text.note(
        "Precision: of the rows predicted as this class, the share that were right. Recall: of "
        "this class's rows, the share that were found. F1 is high only if both are."
    )
    if context.fit.entry.gives_probabilities and np.isin(truth, context.fit.labels).all():
        loss = metrics.log_loss(truth, context.fit.responses[rows], labels=context.fit.labels)
        yield text.paragraph(
            f"Log loss: {text.decimal(loss)}. Lower is better; it penalises confident mistakes."
        )
