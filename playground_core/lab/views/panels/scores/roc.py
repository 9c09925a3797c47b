"""The threshold, tied to the ROC and precision-recall curves and to the cost of each mistake."""

import numpy as np

from playground_core import metrics
from playground_core.explanation.phrases import sentences
from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.evaluate.cross_validation import Folds, cross_validate
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.evaluate.tuning import by_threshold, rank_estimates
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, line
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.palette import ACCENT, MUTED, style
from playground_core.lab.views import forms, verdicts
from playground_core.lab.views.blocks import PAUSE, Blocks, Box, Chart, Form, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls import score_form
from playground_core.lab.views.panels.scores.confusion import confusion_table
from playground_core.validation.checks import Array, Floats
from playground_core.validation.refusal import Refusal

_UNIT = {"range": [-0.03, 1.03], "dtick": 0.5}


def panel(context: FitContext) -> Blocks:
    if len(context.fit.labels) > 2:
        yield from _one_against_the_rest(context)
        return
    rows, which_rows = context.judged
    positive = context.fit.labels[context.fit.positive_at]
    what = "its probability" if context.fit.entry.gives_probabilities else "its score"
    yield form(
        context.setting("threshold"),
        forms.note(
            f"The model predicts “{positive}” when {what} is above this. The curves and counts are "
            f"for the {which_rows}."
        ),
    )
    truth = context.dataset.y[rows] == positive
    scores = context.fit.ranking(context.fit.responses[rows], context.fit.positive_at)
    if truth.all() or not truth.any():
        raise Refusal(f"The curves need both classes among the {which_rows}. Raise Test size.")
    yield from _curves(truth, scores, context.predictions[rows] == positive)
    yield text.stack(confusion_table(context))
    yield from _costs(context)


def _curves(truth: Array, scores: Floats, flagged: Array) -> Blocks:
    false_rates, true_rates, _ = metrics.roc_curve(truth, scores, pos_label=True)
    precisions, recalls, _ = metrics.precision_recall_curve(truth, scores, pos_label=True)
    area = text.decimal(metrics.roc_auc_score(truth, scores))
    average = text.decimal(metrics.average_precision_score(truth, scores, pos_label=True))
    recall, precision = flagged[truth].mean(), truth[flagged].mean() if flagged.any() else np.nan
    roc = [
        line([0, 1], [0, 1], MUTED, 1, "dot"),
        line(false_rates, true_rates, ACCENT),
        charts.current_mark(flagged[~truth].mean(), recall, ""),
    ]
    chance = line([0, 1], [truth.mean()] * 2, MUTED, 1, "dot")
    steps = line(recalls, precisions, ACCENT)
    steps["line"]["shape"] = "hv"
    traces = [chance, steps, charts.current_mark(recall, precision, "")]
    roc_figure = _titled(roc, f"ROC: area {area}", "False positive rate", "Recall")
    precision_figure = _titled(traces, f"Avg. precision {average}", "Recall", "Precision")
    summary = f"Precision against recall, average precision {average}."
    roc_chart = Chart("roc", roc_figure, f"ROC curve, area {area}.", 195)
    yield Box("pair", [roc_chart, Chart("precision", precision_figure, summary, 195)])


def _titled(traces: list[Spec], title: str, across: str, up: str) -> Spec:
    heading = {"text": title, "font": {"size": 13}, "x": 0.98, "y": 0.97}
    margin = {"l": 4, "r": 6, "t": 26, "b": 4}
    return figure(traces, axis(across, **_UNIT), axis(up, **_UNIT), title=heading, margin=margin)


def _costs(context: FitContext) -> Blocks:
    yield form(forms.row(*score_form.cost_fields(context)))
    yield PAUSE
    plain = context.recipe.changed({}, ("threshold", "score"))
    folds = context.cached_with_progress(
        "Trying thresholds", lambda: cross_validate(plain, context.dataset)
    )
    # With equal costs the cheapest threshold is the most accurate. Other scores have their own.
    scoring, costs = context.scoring, context.scoring.costs
    metric = scoring.metric
    has_own_best = metric.reads == "predicted" and metric.id not in ("accuracy", "cost")
    if has_own_best:
        yield _recommendation(context, scoring, folds)
    if not has_own_best or costs.false_alarm != costs.miss:
        yield _recommendation(context, scoring.by("cost"), folds)


def _recommendation(context: FitContext, scoring: Scoring, folds: Folds) -> Form:
    control, metric = context.recipe.controls["threshold"], scoring.metric
    assert isinstance(control, Slider)
    options = control.stops(context.recipe["threshold"])
    estimates = by_threshold(scoring, context.fit, folds, options)
    found = rank_estimates(metric, estimates, middle=True)
    now = options.index(context.recipe["threshold"])
    best, theirs, yours = options[found.best], estimates[found.best].value, estimates[now].value
    if metric.id == "cost":
        name = "cheapest"
        scores = f"it costs {show(theirs, 3)} a row, against {show(yours, 3)}"
    else:
        name = "best"
        scores = (
            f"{metric.name} is {text.score(metric, theirs)}, against {text.score(metric, yours)}"
        )
    verdict = sentences(
        f"In cross-validation the {name} threshold is {show(best)}: {scores} for yours.",
        verdicts.against_yours(found, now, "threshold"),
        "The test rows are not used to choose it.",
    )
    use = forms.setter(f"Use the {name}: {show(best)}", {"threshold": control.write(best)})
    return form(forms.row(use), forms.note(verdict))


def _one_against_the_rest(context: FitContext) -> Blocks:
    rows, which_rows = context.judged
    traces, areas = [line([0, 1], [0, 1], MUTED, 1, "dot")], []
    codes = context.fit.colours
    for at, (label, code) in enumerate(zip(context.fit.labels, codes, strict=True)):
        truth = context.dataset.y[rows] == label
        scores = context.fit.ranking(context.fit.responses[rows], at)
        areas.append(text.decimal(metrics.roc_auc_score(truth, scores)))
        if truth.any() and not truth.all():
            false_rates, true_rates, _ = metrics.roc_curve(truth, scores, pos_label=True)
            curve = line(false_rates, true_rates, style(code).colour, name=str(label))
            marker = {"symbol": style(code).symbol, "size": 7, "maxdisplayed": 8}
            traces.append(curve | {"mode": "lines+markers", "marker": marker})
    remark = f"A threshold needs two classes. These are one-vs-rest curves, on the {which_rows}."
    yield text.stack(text.note(remark))
    chart = figure(traces, axis("False positive rate", **_UNIT), axis("Recall", **_UNIT))
    yield Chart("roc", chart, "Each class's ROC curve.", 320)
    names = list(map(text.class_label, codes, context.fit.labels))
    yield text.stack(text.table({"class": names, "area under the ROC curve": areas}))
