"""Evaluate predictions: scores a column of predictions against a column of true values."""

import math
from dataclasses import replace

import numpy as np

from playground_core.explanation.phrases import listed
from playground_core.formatting import show as written
from playground_core.lab.catalogue.controls import Choice, Text
from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.answers import (
    Answers,
    guess_columns,
    high_class,
    likely_positive,
    training_rows,
    usual_threshold,
)
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import as_text
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, band
from playground_core.lab.figures.diagrams import charts, score_curves
from playground_core.lab.figures.palette import ACCENT, faded
from playground_core.lab.views import calibration, forms
from playground_core.lab.views.blocks import Blocks, Box, Chart, explanation_steps, form
from playground_core.lab.views.context import Context
from playground_core.metrics.calibration import are_probabilities
from playground_core.metrics.explain import (
    MAX_ROWS,
    Scored,
    explain_classes,
    explain_ranking,
    explain_regression,
)
from playground_core.validation.checks import Bools, Floats
from playground_core.validation.refusal import Refusal

_KINDS = {"classes": "Classes", "scores": "Scores", "amounts": "Numbers"}
_THRESHOLD = Text("view.cutoff", "Threshold", "A score at or above this counts as positive.")
_HOW = (
    "Score predictions that you already have, with no model. The table needs a column of true "
    "values, and one of predicted classes, scores or numbers."
)


def show(context: Context, recipe: Recipe, dataset: Dataset | None) -> Blocks:
    table = context.table
    names = [column.name for column in table if column.filled]
    if len(names) < 2 or recipe.source.maker:
        yield text.paragraph(f"{_HOW} Type, paste or upload one, and come back here.")
        yield form(forms.row(forms.setter("Type a table", {"view.data": "type"}, primary=True)))
        return
    guessed = guess_columns(table) if recipe.source.own else ("", "")
    roles = (
        ("view.actual", "True values", "The column of true classes or numbers."),
        ("view.given", "Predictions", "The column of predictions or scores."),
    )
    (truth, first), (given, second) = (
        context.menu(*role, names, name, prompt="Choose…")
        for role, name in zip(roles, guessed, strict=True)
    )
    yield form(forms.row(first, second))
    if not (truth and given):
        yield text.paragraph(f"{_HOW} Choose them above.")
        return
    answers = Answers.of(table, truth, given)
    help_text = (
        "Predicted classes, scores that rank one class above the other, or predicted numbers."
    )
    kind, field = context.option(
        Choice("view.kind", "The predictions are", help_text, answers.likely_kind, options=_KINDS)
    )
    yield form(forms.row(field))
    if 0 < (trained := training_rows(table, answers.rows)) < len(answers.rows):
        words = (
            f"These scores include {text.count(trained, 'training row')}, on which a model does "
            "better than on new data. For a fair score, keep only the test rows."
        )
        yield text.notice(words, "info")
    yield from {"classes": _classes, "scores": _scores, "amounts": _numbers}[kind](context, answers)


def _positive(names: list[str], label: str, default: str) -> Choice:
    options = {name: text.shorten(name, 40) for name in names}
    help_text = "The positive class, which precision and recall are about."
    return Choice("view.positive", label, help_text, default, options=options)


def _rows_used(answers: Answers) -> text.Html:
    used = f"On {text.count(len(answers.rows), 'row')}."
    if answers.n_missing:
        used += f" Left out for a missing value: {text.count(answers.n_missing, 'other row')}."
    return text.note(used)


def _results(answers: Answers, found: Scored, *pictures: Box) -> Blocks:
    scores = ((name, written(value), True) for name, value in found.scores.items())
    yield text.stack(text.scores(*scores), _rows_used(answers))
    yield from pictures
    yield from explanation_steps(found.steps)


def _classes(context: Context, answers: Answers) -> Blocks:
    truth, given, names = answers.classes()
    positive = 0
    if len(names) == 2:
        name, field = context.option(_positive(names, "Positive class", likely_positive(names)))
        positive = names.index(name)
        yield form(forms.row(field))
    if len(names) > 2 and len(unseen := np.setdiff1d(given, truth)):
        unknown = listed((f"“{text.shorten(names[at], 30)}”" for at in unseen), 4)
        yield text.notice(
            f"{answers.given.name} has {unknown}, which {answers.truth.name} never has. If "
            "that is a typing mistake, spell the labels the same way in both columns."
        )
    yield from _results(answers, explain_classes(truth, given, names, positive))


def _scores(context: Context, answers: Answers) -> Blocks:
    truth, scores, names = answers.scores()
    column, unit = answers.given.name, answers.given.unit
    expected = high_class(column, names)
    control = _positive(names, "A high score means", expected)
    name, field = context.option(control, kind="select", prompt="Choose…")
    typed = context.chosen(_THRESHOLD) or as_text(usual_threshold(scores, unit))
    probabilities = scores / 100 if unit == "%" else scores
    chart_id, chart_field = context.option(calibration.CHART)
    is_calibration = chart_id == "calibration"
    yield form(
        forms.row(
            field,
            chart_field if is_calibration or are_probabilities(probabilities) else None,
            None if is_calibration else forms.field(_THRESHOLD, typed),
        )
    )
    if not name:
        question = f"Does a high {column} mean “{names[0]}” or “{names[1]}”? Choose it above."
        yield text.notice(question, "info")
        return
    if expected and name != expected:
        yield text.notice(f"By the names, a high {column} would mean “{expected}”.")
    positive = names.index(name)
    if is_calibration:
        if not are_probabilities(probabilities):
            raise Refusal(f"Calibration needs probabilities from 0 to 1, and {column} has others.")
        yield _rows_used(answers)
        yield from calibration.blocks(context, truth == positive, probabilities, name)
        return
    if math.isnan(threshold := parse_number(typed.strip().removesuffix(unit))):
        raise Refusal(
            f"Threshold must be a number, not “{text.shorten(typed, 41)}”.", _THRESHOLD.key
        )
    is_positive, flagged = truth == positive, scores >= threshold
    ranking = explain_ranking(is_positive, scores)
    counting = explain_classes(truth, np.where(flagged, positive, 1 - positive), names, positive)
    matrix, *rest = counting.steps
    matrix = replace(
        matrix, title=f"The confusion matrix, for scores of {written(threshold, 12)} or more"
    )
    found = Scored({**ranking.scores, **counting.scores}, [*ranking.steps, matrix, *rest])
    summary = f"The ROC curve, with an area of {written(ranking.scores['AUC'])}."
    chart = Chart("given-roc", _roc(is_positive, scores, flagged), summary, 300)
    yield from _results(answers, found, Box("square", [chart]))


def _roc(is_positive: Bools, scores: Floats, flagged: Bools) -> Spec:
    curves = score_curves.Curves.of(is_positive, scores, flagged)
    false, true = curves.roc
    mode = "lines+markers" if len(false) <= MAX_ROWS else "lines"
    traces = [
        band(false, 0 * true, true, faded(ACCENT, 0.14)),
        score_curves.diagonal(),
        charts.curve(false, true, name="ROC curve", mode=mode),
        charts.current_mark(curves.false_rate, curves.recall, "threshold"),
    ]
    return score_curves.unit_square(traces, "False positive rate", "True positive rate")


def _numbers(context: Context, answers: Answers) -> Blocks:
    yield from _results(answers, explain_regression(*answers.numbers(), answers.rows + 1))
