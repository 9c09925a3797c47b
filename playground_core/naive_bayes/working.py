"""The working of naive Bayes: priors, likelihoods, their log sum, the posterior."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.arithmetic import Expression, exp, ln, number, total
from playground_core.checks import Array, Floats, Ints
from playground_core.naive_bayes.bayes import NaiveBayes
from playground_core.naive_bayes.factors import factors
from playground_core.phrases import MOST_TERMS, listed, sentences, top_percent
from playground_core.probabilities import level_ties
from playground_core.working import Line, Names, Step, Working, explain


@explain.register
def _explain_bayes(model: NaiveBayes, row: Array, names: Names) -> Working:
    found, classes = factors(model, row, names), model.classes_
    priors = [Line(f"P({name})", _prior(model, code)) for code, name in enumerate(classes)]
    shown = _most_telling(found.logs, max(2, min(MOST_TERMS, 36 // len(classes))))
    lumps = dict(found.lumps)
    if len(shown) < len(found.logs):
        others = np.delete(found.logs, shown, axis=0)
        lumps = {f"the other {len(others):,}": others.sum(axis=0), **lumps}

    written = [[found.write(place, code) for code in range(len(classes))] for place in shown]
    rows = [
        ("prior", [ln(line.value) for line in priors]),
        *zip((found.labels[place] for place in shown), map(_terms, written), strict=True),
        *((label, list(map(number, logs))) for label, logs in lumps.items()),
    ]
    scores = [
        Line(f"score of {name}", total(row_terms[code] for _, row_terms in rows))
        for code, name in enumerate(classes)
    ]
    last, probabilities = posterior_step(classes, scores, [line.value for line in priors])

    steps = [
        Step(
            "Start from the priors",
            r"P(c) = n_c / n" if model._prior_is_learnt else "",
            priors,
            remark="" if model._prior_is_learnt else "These were set, not counted from the rows.",
        ),
        Step(
            "Find each likelihood",
            found.formula,
            [line for feature in written for line, _ in feature],
            remark=found.remark,
        ),
        _sum_step(classes, rows, scores, list(lumps)),
        last,
    ]
    winner = classes[np.argmax(probabilities)]
    return Working(_verdict(classes, scores, probabilities), steps, winner, probabilities.tolist())


def posterior_step(
    names: Array | Sequence[str], scores: Sequence[Line], priors: Sequence[float]
) -> tuple[Step, Floats]:
    """From each class's ln P(class, x) to P(class | x)."""
    title, best = "Turn the scores into probabilities", max(line.value for line in scores)
    if best == -math.inf:
        lines = [
            Line(f"P({name} | x)", number(prior)) for name, prior in zip(names, priors, strict=True)
        ]
        step = Step(title, lines=lines, remark="Every score is −∞, so the priors stand.")
        return step, level_ties(np.array([line.value for line in lines]))
    powers = [exp(number(line.value) - best) for line in scores]
    added = Line("total", total(powers))
    lines = [
        Line(f"P({name} | x)", power / added.value)
        for name, power in zip(names, powers, strict=True)
    ]
    step = Step(
        title,
        r"P(c \mid x) = \frac{e^{s_c - m}}{\sum_k e^{s_k - m}}",
        [added, *lines],
        remark="Taking away the best score m changes no ratio, and keeps the powers in range.",
    )
    return step, level_ties(np.array([line.value for line in lines]))


def _prior(model: NaiveBayes, code: int) -> Expression:
    if model._prior_is_learnt:
        return number(model.class_count_[code]) / model.class_count_.sum()
    return number(model._prior[code])


def _terms(written: list[tuple[Line, Expression]]) -> list[Expression]:
    return [term for _, term in written]


def _most_telling(logs: Floats, most: int) -> Ints:
    """The features on which the classes differ most, in their own order."""
    if len(logs) <= most + 1:
        return np.arange(len(logs))
    spread = np.ptp(np.maximum(logs, -1e300), axis=1)
    return np.sort(np.argsort(-spread, kind="stable")[:most])


def _sum_step(
    classes: Array, rows: list[tuple[str, list[Expression]]], scores: list[Line], lumps: list[str]
) -> Step:
    """The log sums, with a table of how each term parts the two best classes."""
    first, second = np.argsort([-line.value for line in scores], kind="stable")[:2]
    pairs = [(terms[first].value, terms[second].value) for _, terms in rows]
    leads = [0.0 if math.isclose(a, b, rel_tol=1e-12) else a - b for a, b in pairs]
    table: dict[str, Any] = {
        "Term": [label for label, _ in rows],
        "Favours": [
            str(classes[first if lead > 0 else second]) if lead else "neither" for lead in leads
        ],
        "By": [abs(lead) for lead in leads],
    }
    remark = sentences(
        f"Each sum ends with one term for {' and one for '.join(lumps)}." if lumps else "",
        f"The table shows how much each term adds to the lead of {classes[first]} or of "
        f"{classes[second]}.",
        "A likelihood or prior of 0 makes a score −∞, which rules that class out whatever else "
        "is known."
        if any(line.value == -math.inf for line in scores)
        else "",
    )
    formula = r"s_c = \ln P(c) + \sum_j \ln P(x_j \mid c)"
    return Step("Add up their logarithms", formula, scores, table, remark)


def _verdict(classes: Array, scores: list[Line], probabilities: Floats) -> str:
    leaders = classes[probabilities == probabilities.max()]
    if len(leaders) > 1:
        verdict = (
            f"it is a tie between {listed(leaders)}, which goes to {leaders[0]}, "
            "the first in sorted order."
        )
    else:
        percent = top_percent(probabilities)
        verdict = f"{leaders[0]} is the most probable class, at {percent}."
    if all(line.value == -math.inf for line in scores):
        return f"Every class is ruled out by a zero, so the priors decide: {verdict}"
    return f"By prior times likelihood, {verdict}"
