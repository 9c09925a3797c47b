"""How a forest's trees, or boosting's stages, add up to one prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.ensembles.boosting import BoostingModel
from playground_core.ensembles.forest import DECIMALS, ForestModel
from playground_core.explanation.arithmetic import exp, number, total
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.formulas import normalised, sigmoid_of
from playground_core.explanation.phrases import MAX_TERMS, counted, short_total, shortening_remark
from playground_core.formatting import show
from playground_core.numerics.probabilities import level_ties
from playground_core.trees.explain.prediction import one_row
from playground_core.trees.explain.wording import verdict
from playground_core.validation.checks import Array, Floats


@explain.register
def _explain_forest(model: ForestModel, row: Array, names: Names) -> Explanation:
    answers = next(model.forest_.trees.answers(one_row(model, row)))[1][:, 0]
    if isinstance(model, Classifier):
        return _class_votes(model, answers)
    values, shown = answers[:, 0], slice(MAX_TERMS)
    terms, remark = values[shown].tolist(), ""
    if others := len(values[MAX_TERMS:]):
        terms.append(float(values[MAX_TERMS:].sum()))
        remark = f"The first {MAX_TERMS} trees, and then the other {others} added together."
    added = Line("sum", total(terms))
    mean = Line(names.target, number(added.value) / len(values))
    sentence = (
        f"The answers of {counted(len(values), 'tree')} run from {show(values.min())} to "
        f"{show(values.max())}, and their mean is {show(mean.value)}."
    )
    steps = [
        Step("Ask every tree", lines=[added], remark=remark),
        Step("Take the mean", r"\hat y = \frac{1}{T} \sum_t \hat y_t", [mean]),
    ]
    return Explanation(sentence, steps, mean.value)


def _class_votes(model: Classifier, shares: Floats) -> Explanation:
    n_trees, labels = len(shares), [str(label) for label in model.classes_]
    votes, sums = np.bincount(shares.argmax(axis=1), minlength=len(labels)), shares.sum(axis=0)
    lines = [Line(f"P({label})", number(sums[k]) / n_trees) for k, label in enumerate(labels)]
    probabilities = np.round([line.value for line in lines], DECIMALS)
    prediction, tie = verdict(model, probabilities)
    winner = int(probabilities.argmax())

    shown = np.flatnonzero((sums > 0) | (len(labels) <= 4))
    table: dict[str, Sequence[Any]] = {
        "class": [labels[k] for k in shown],
        "trees that pick it": votes[shown].tolist(),
        "sum of leaf shares": sums[shown].tolist(),
    }
    remark = "The forest averages the class shares of the trees' leaves; it does not count votes."
    if (shares.max(axis=1) == 1).all():
        remark += " Here every leaf is pure, so both give the same result."
    elif votes[winner] < votes.max():
        remark += f" Here that matters: a count of votes would give {labels[votes.argmax()]}."
    steps = [
        Step("Ask every tree", table=table, remark=remark),
        Step("Take the mean", r"P(k) = \frac{1}{T} \sum_t P_t(k)", [lines[k] for k in shown]),
    ]
    sentence = (
        f"{prediction} is picked by {votes[winner]} of {counted(n_trees, 'tree')}, and has the "
        f"highest mean probability, {show(probabilities[winner])}.{tie}"
    )
    return Explanation(sentence, steps, prediction, probabilities.tolist())


@explain.register
def _explain_boosting(model: BoostingModel, row: Array, names: Names) -> Explanation:
    fitted = model.stages_
    answers = next(fitted.steps(one_row(model, row)))[1][:, :, 0].T
    if not isinstance(model, Classifier):
        labels, start = [names.target], f"the mean of {names.target}"
    elif len(answers) == 1:
        labels, start = [f"log-odds of {model.classes_[1]}"], "the log-odds in the training rows"
    else:
        labels = [f"score of {label}" for label in model.classes_]
        start = "the log of each class's share of the training rows, minus the mean of those logs"

    sums = [short_total(steps, steps.item) for steps in answers]
    remark = shortening_remark(model.n_iter_, "stage")
    added = [Line(f"trees for {label}", terms) for label, terms in zip(labels, sums, strict=True)]
    scores = [
        Line(label, number(first) + number(fitted.rate) * line.value)
        for label, first, line in zip(labels, fitted.start.tolist(), added, strict=True)
    ]
    steps = [
        Step("Add up each stage's correction", lines=added, remark=remark),
        Step(
            "Shrink it by the learning rate, and add it to the start",
            r"F = F_0 + \nu \sum_m h_m(x)",
            scores,
            remark=f"The start is {start}.",
        ),
    ]
    stages = counted(model.n_iter_, "stage")
    if isinstance(model, Classifier):
        return _class_scores(model, [line.value for line in scores], steps, stages)
    value = scores[0].value
    sentence = (
        f"From a start of {show(fitted.start[0])}, boosting reaches {show(value)} in {stages}."
    )
    return Explanation(sentence, steps, value)


def _class_scores(
    model: Classifier, scores: list[float], steps: list[Step], stages: str
) -> Explanation:
    if len(scores) == 1:
        pairs = zip(model.classes_, (-scores[0], scores[0]), strict=True)
        lines = [Line(f"P({label})", sigmoid_of(log_odds)) for label, log_odds in pairs]
        probabilities = np.array([line.value for line in lines])
        step = Step("Turn it into a probability", r"P = \frac{1}{1 + e^{-F}}", lines)
    else:
        powers = [exp(number(score) - max(scores)) for score in scores]
        lines, probabilities = normalised(model.classes_, powers)
        formula = r"P(k) = \frac{e^{F_k - F_{\max}}}{\sum_j e^{F_j - F_{\max}}}"
        step = Step("Turn them into probabilities", formula, lines)
    probabilities = level_ties(probabilities)
    prediction, tie = verdict(model, probabilities)
    sentence = (
        f"After {stages} of corrections, {prediction} has the highest probability, "
        f"{show(probabilities.max())}.{tie}"
    )
    return Explanation(sentence, [*steps, step], prediction, probabilities.tolist())
