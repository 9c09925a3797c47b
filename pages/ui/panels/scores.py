"""A classifier's mistakes: the confusion matrix, and each class's precision and recall."""

import numpy as np

from pages.ui import writing
from pages.ui.stage import Stage
from playground_core import metrics
from playground_core.checks import Array
from playground_core.lab.figures import text
from playground_core.lab.figures.palette import ACCENT, faded


def present_classes(stage: Stage) -> Array:
    return np.unique(stage.dataset.y)


def class_labels(stage: Stage, labels: Array) -> list[text.Html]:
    return list(map(text.class_label, stage.dataset.colours(labels), labels))


def confusion_table(stage: Stage) -> text.Html:
    rows, _ = stage.judged
    labels = present_classes(stage)
    counts = metrics.confusion_matrix(stage.dataset.y[rows], stage.predictions[rows], labels=labels)
    names = class_labels(stage, labels)

    def cell(true: int, predicted: int) -> text.Html:
        share = counts[true, predicted] / max(counts[true].sum(), 1)
        colour = faded(ACCENT if true == predicted else "#d99000", round(0.4 * share**0.6, 2))
        weight = 700 if true == predicted else 400
        return text.tag(
            "td", f"{counts[true, predicted]:,}", style=f"background:{colour};font-weight:{weight}"
        )

    head = text.tag(
        "tr",
        text.tag("th", text.Html("predicted&nbsp;→<br>true&nbsp;↓")),
        *(text.tag("th", name) for name in names),
    )
    body = [
        text.tag("tr", text.tag("th", name), *(cell(true, other) for other in range(len(names))))
        for true, name in enumerate(names)
    ]
    table = text.tag("table", text.tag("thead", head), text.tag("tbody", *body))
    return text.tag("div", table, class_="pg-table matrix", tabindex="0")


def confusion_panel(stage: Stage) -> None:
    rows, called = stage.judged
    truth, predicted = stage.dataset.y[rows], stage.predictions[rows]
    labels = present_classes(stage)
    columns: dict[str, list] = {
        "class": [*class_labels(stage, labels), "macro mean", "weighted mean"]
    }
    measures = {
        "precision": metrics.precision_score,
        "recall": metrics.recall_score,
        "F1": metrics.f1_score,
    }
    for name, measure in measures.items():
        values = [
            measure(truth, predicted, labels=labels, average=kind)
            for kind in (None, "macro", "weighted")
        ]
        columns[name] = [text.decimal(value) for value in np.hstack(values)]
    columns["rows"] = [*(int(np.sum(truth == label)) for label in labels), "", ""]
    writing.write(
        text.title(f"Confusion matrix, on the {len(rows):,} {called}"),
        confusion_table(stage),
        text.title("Class by class"),
        text.table(columns),
        text.note(
            "Precision: of the rows predicted as this class, the share that were right. Recall: of "
            "this class's rows, the share that were found. F1 is high only if both are."
        ),
        _log_loss(stage),
    )


def _log_loss(stage: Stage) -> text.Html | None:
    rows, _ = stage.judged
    truth = stage.dataset.y[rows]
    if not stage.fit.entry.gives_probabilities or not np.isin(truth, stage.fit.labels).all():
        return None
    loss = metrics.log_loss(truth, stage.fit.responses[rows], labels=stage.fit.labels)
    return text.paragraph(
        f"Log loss: {text.decimal(loss)}. Lower is better; it punishes confident mistakes."
    )
