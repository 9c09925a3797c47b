"""The threshold, tied to the ROC and precision-recall curves and to the cost of each mistake."""

from dataclasses import replace

import numpy as np
import streamlit as st

from pages.ui import components, forms, writing
from pages.ui.components import Spec
from pages.ui.panels.scores import confusion_table
from pages.ui.stage import Stage
from playground_core import metrics
from playground_core.arithmetic import show
from playground_core.checks import Array, Floats
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.scores import cheapest_threshold, cross_validate
from playground_core.lab.figures import charts, text
from playground_core.lab.figures.basics import axis, figure, line
from playground_core.lab.figures.palette import ACCENT, MUTED, style
from playground_core.refusal import Refusal

FALSE_ALARM = Slider(
    "view.false-alarm",
    "False alarm costs",
    "The price of wrongly predicting the second class.",
    1,
    low=1,
    high=100,
    log=True,
    integer=True,
)
MISS = replace(
    FALSE_ALARM,
    key="view.miss",
    label="Miss costs",
    help="The price of missing a row of the second class.",
)
_UNIT = {"range": [-0.03, 1.03], "dtick": 0.5}


def _positive_scores(answers: Array) -> Floats:
    return answers if answers.ndim == 1 else answers[:, 1]


def panel(stage: Stage) -> None:
    if len(stage.fit.labels) > 2:
        _one_against_the_rest(stage)
        return
    rows, called = stage.judged
    positive = stage.fit.labels[1]
    what = "its probability" if stage.fit.entry.gives_probabilities else "the score"
    components.form(
        "threshold-form",
        stage.setting("threshold"),
        forms.note(
            f"Predicts “{positive}” when {what} is above this. Curves and counts are for the "
            f"{called}."
        ),
    )
    truth, scores = stage.dataset.y[rows] == positive, _positive_scores(stage.fit.responses[rows])
    if truth.all() or not truth.any():
        raise Refusal(f"The curves need both classes among the {called}. Raise the test share.")
    _curves(truth, scores, stage.predictions[rows] == positive)
    writing.write(confusion_table(stage))
    _costs(stage)


def _curves(truth: Array, scores: Floats, called: Array) -> None:
    false_rates, true_rates, _ = metrics.roc_curve(truth, scores, pos_label=True)
    precisions, recalls, _ = metrics.precision_recall_curve(truth, scores, pos_label=True)
    area = text.decimal(metrics.roc_auc_score(truth, scores))
    average = text.decimal(metrics.average_precision_score(truth, scores, pos_label=True))
    recall, precision = called[truth].mean(), truth[called].mean() if called.any() else np.nan
    roc = [
        line([0, 1], [0, 1], MUTED, 1, "dot"),
        line(false_rates, true_rates, ACCENT),
        charts.current_mark(called[~truth].mean(), recall, ""),
    ]
    chance = line([0, 1], [truth.mean()] * 2, MUTED, 1, "dot")
    steps = line(recalls, precisions, ACCENT)
    steps["line"]["shape"] = "hv"
    left, right = st.columns(2, gap="xsmall", wrap=False)
    with left:
        components.chart(
            "roc",
            _titled(roc, f"ROC: area {area}", "False positive rate", "Recall"),
            f"ROC curve, area {area}.",
            195,
        )
    with right:
        traces = [chance, steps, charts.current_mark(recall, precision, "")]
        components.chart(
            "precision",
            _titled(traces, f"Avg. precision {average}", "Recall", "Precision"),
            f"Precision against recall, average precision {average}.",
            195,
        )


def _titled(traces: list[Spec], title: str, across: str, up: str) -> Spec:
    heading = {"text": title, "font": {"size": 13}, "x": 0.98, "y": 0.97}
    return figure(
        traces,
        axis(across, **_UNIT),
        axis(up, **_UNIT),
        title=heading,
        margin={"l": 4, "r": 6, "t": 26, "b": 4},
    )


def _costs(stage: Stage) -> None:
    (alarm, alarm_field), (miss, miss_field) = stage.option(FALSE_ALARM), stage.option(MISS)
    components.form("costs-form", forms.row(alarm_field, miss_field))
    folds = stage.slow(
        "Cross-validating",
        lambda: cross_validate(stage.recipe.changed({}, ("threshold",)), stage.dataset),
        None,
    )
    truth = stage.dataset.y[folds.rows] == stage.fit.labels[1]
    scores = np.concatenate([_positive_scores(answers) for answers in folds.answers])
    control = stage.recipe.controls["threshold"]
    assert isinstance(control, Slider)
    options = control.stops(stage.recipe["threshold"])
    best, costs = cheapest_threshold(truth, scores, options, (alarm, miss))
    now, least = costs[options.index(stage.recipe["threshold"])], costs.min()
    verdict = (
        f"In cross-validation the cheapest threshold is {show(best)}: it costs {show(least, 3)} a "
        f"row, against {show(now, 3)} for yours. Both costs come from the training rows, so the "
        "test rows have no say in the choice."
    )
    components.form(
        "cheapest-form",
        forms.row(
            forms.setter(f"Use the cheapest: {show(best)}", {"threshold": control.write(best)})
        ),
        forms.note(verdict),
    )


def _one_against_the_rest(stage: Stage) -> None:
    rows, called = stage.judged
    traces, areas = [line([0, 1], [0, 1], MUTED, 1, "dot")], []
    codes = stage.dataset.colours(stage.fit.labels)
    for at, (label, code) in enumerate(zip(stage.fit.labels, codes, strict=True)):
        truth, scores = stage.dataset.y[rows] == label, stage.fit.responses[rows, at]
        areas.append(text.decimal(metrics.roc_auc_score(truth, scores)))
        if truth.any() and not truth.all():
            curve = line(
                *metrics.roc_curve(truth, scores, pos_label=True)[:2],
                style(code).colour,
                name=str(label),
            )
            traces.append(
                curve
                | {
                    "mode": "lines+markers",
                    "marker": {"symbol": style(code).symbol, "size": 7, "maxdisplayed": 8},
                }
            )
    writing.write(
        text.note(
            "A threshold needs two classes. Here each class is set against the rest, on the "
            f"{called}."
        )
    )
    components.chart(
        "roc",
        figure(traces, axis("False positive rate", **_UNIT), axis("Recall", **_UNIT)),
        "Each class's ROC curve.",
        320,
    )
    writing.write(
        text.table(
            {
                "class": list(map(text.class_label, codes, stage.fit.labels)),
                "area under the ROC curve": areas,
            }
        )
    )
