"""The threshold, tied to the ROC and precision-recall curves and to the cost of each mistake."""

from playground_core import metrics
from playground_core.explanation.phrases import sentences
from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.evaluate.cross_validation import Folds, cross_validate
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.evaluate.tuning import by_threshold, rank_estimates
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import line
from playground_core.lab.figures.diagrams import score_curves
from playground_core.lab.figures.diagrams.score_curves import diagonal, unit_square
from playground_core.lab.figures.palette import style
from playground_core.lab.views import calibration, forms, verdicts
from playground_core.lab.views.blocks import PAUSE, Blocks, Box, Chart, Form, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls import score_form
from playground_core.lab.views.panels.scores.confusion import confusion_table
from playground_core.validation.checks import Array, Floats
from playground_core.validation.refusal import Refusal


def panel(context: FitContext) -> Blocks:
    chart, field = context.option(calibration.CHART)
    if context.fit.entry.gives_probabilities or chart == "calibration":
        yield form(field)
    if chart == "calibration":
        yield from _calibration(context)
        return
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
    yield confusion_table(context)
    yield from _costs(context)


def _curves(truth: Array, scores: Floats, flagged: Array) -> Blocks:
    curves = score_curves.Curves.of(truth, scores, flagged)
    area, average = text.decimal(curves.area), text.decimal(curves.average_precision)
    roc, traces = score_curves.both_curves(truth, {None: curves})
    roc_figure = unit_square(roc, "False positive rate", "Recall", f"ROC: area {area}")
    precision_figure = unit_square(traces, "Recall", "Precision", f"Avg. precision {average}")
    summary = f"Precision against recall, average precision {average}."
    roc_chart = Chart("roc", roc_figure, f"ROC curve, area {area}.", 195)
    yield Box("pair", [roc_chart, Chart("precision", precision_figure, summary, 195)])


def _calibration(context: FitContext) -> Blocks:
    fit, dataset, (rows, which_rows) = context.fit, context.dataset, context.judged
    if not fit.entry.gives_probabilities:
        raise Refusal(
            f"{fit.entry.label} gives no probabilities, so it has no calibration curve. Choose a "
            "model that does, such as logistic regression."
        )
    positive = dataset.classes[dataset.positive]
    # The sum is 0 for a class that the training rows lack, and rounding can take it past 1.
    probabilities = fit.responses[rows][:, fit.labels == positive].sum(axis=1).clip(0, 1)
    yield from calibration.blocks(context, dataset.y[rows] == positive, probabilities, positive)
    yield text.note(f"This is for the {which_rows}.", fit.balance_note)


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
    traces, areas = [diagonal()], []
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
    yield text.note(remark)
    chart = unit_square(traces, "False positive rate", "Recall")
    yield Chart("roc", chart, "Each class's ROC curve.", 320)
    names = list(map(text.class_label, codes, context.fit.labels))
    yield text.table({"class": names, "area under the ROC curve": areas})
