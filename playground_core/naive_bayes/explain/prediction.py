"""The calculation of a naive Bayes prediction, from priors and likelihoods to the posterior."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.explanation.arithmetic import (
    LOG_DIGITS,
    Expression,
    fraction,
    ln,
    number,
    product,
    total,
)
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.formulas import posterior_step
from playground_core.explanation.phrases import MAX_TERMS, most_probable, sentences
from playground_core.naive_bayes.bayes import NaiveBayes
from playground_core.naive_bayes.explain.likelihoods import LARGEST_LOG, as_factor, factors
from playground_core.validation.checks import Array, Floats, Ints


@explain.register
def _explain_bayes(model: NaiveBayes, row: Array, names: Names) -> Explanation:
    found, classes = factors(model, row, names), model.classes_
    first = prior_step(model)
    priors = first.lines
    shown = _most_informative(found.logs, max(2, min(MAX_TERMS, 36 // len(classes))))
    lumps = dict(found.lumps)
    if len(shown) < len(found.logs):
        others = np.delete(found.logs, shown, axis=0)
        lumps = {f"the other {len(others):,}": others.sum(axis=0), **lumps}

    written = [[found.write(place, code) for code in range(len(classes))] for place in shown]
    rows = [
        ("prior", [ln(as_factor(line)).with_mistake(CommonMistake.NO_PRIOR, 0) for line in priors]),
        *zip((found.labels[place] for place in shown), map(_terms, written), strict=True),
        *((label, list(map(number, logs))) for label, logs in lumps.items()),
    ]
    scores = [
        Line(f"score of {name}", total(row_terms[code] for _, row_terms in rows), LOG_DIGITS)
        for code, name in enumerate(classes)
    ]
    last, probabilities = posterior_step(classes, scores, [line.value for line in priors])

    uses = [found.uses.get(place, 1) for place in shown]
    steps = [
        first,
        Step(
            "Find each likelihood",
            found.formula,
            [line for feature in written for line, _ in feature],
            remark=found.remark,
        ),
        *([] if lumps else _product_steps(classes, priors, written, scores, uses)),
        _sum_step(classes, rows, scores, list(lumps)),
        last,
    ]
    winner = classes[np.argmax(probabilities)]
    opening = "By prior times likelihood,"
    if all(line.value == -math.inf for line in scores):
        opening = "Every class is ruled out by a zero, so the priors decide:"
    verdict = f"{opening} {most_probable(classes, probabilities)}."
    return Explanation(verdict, steps, winner, probabilities.tolist(), given=found.given)


def prior_step(model: NaiveBayes) -> Step:
    title, counts = "Start from the priors", model.class_count_.astype(int).tolist()
    if model.given_prior() is None:
        priors, formula, remark = [fraction(n, sum(counts)) for n in counts], r"P(c) = n_c / n", ""
    else:
        priors, formula = list(map(number, model.class_prior_)), ""
        remark = "These were set, not counted from the rows."
    lines = [Line(f"P({name})", p) for name, p in zip(model.classes_, priors, strict=True)]
    return Step(title, formula, lines, remark=remark)


def _product_steps(
    classes: Array,
    priors: Sequence[Line],
    written: list[list[tuple[Line, Expression]]],
    scores: list[Line],
    uses: list[float],
) -> list[Step]:
    """Bayes' rule as it is done by hand, unless that would leave a calculator's range."""
    logs = [term.value for feature in written for _, term in feature] + [s.value for s in scores]
    if any(abs(log) > LARGEST_LOG for log in logs if math.isfinite(log)) or any(
        n % 1 for n in uses
    ):
        return []
    products = []
    for code, (name, prior) in enumerate(zip(classes, priors, strict=True)):
        parts = [as_factor(feature[code][0]) for feature in written]
        powers = [part ** int(n) if n > 1 else part for part, n in zip(parts, uses, strict=True)]
        first = as_factor(prior).with_mistake(CommonMistake.NO_PRIOR, 1)
        products.append(Line(f"product for {name}", product([first, *powers])))
    lines, values = list(products), [line.value for line in products]
    if any(values):
        pairs = zip(classes, values, strict=True)
        lines += [Line(f"share of {name}", number(value) / total(values)) for name, value in pairs]
    formula = r"P(c \mid x) \propto P(c) \prod_j P(x_j \mid c)"
    remark = sentences(
        "A factor of 0 rules that class out." if not all(values) else "",
        "Each share is that class's probability. A product of many factors is too small for a "
        "computer to store, so the model adds logarithms instead, as follows.",
    )
    return [Step("Multiply them", formula, lines, remark=remark)]


def _terms(written: list[tuple[Line, Expression]]) -> list[Expression]:
    return [term for _, term in written]


def _most_informative(logs: Floats, limit: int) -> Ints:
    """The features on which the classes differ most, in their own order."""
    if len(logs) <= limit + 1:
        return np.arange(len(logs))
    spread = np.ptp(np.maximum(logs, -1e300), axis=1)
    return np.sort(np.argsort(-spread, kind="stable")[:limit])


def _sum_step(
    classes: Array, rows: list[tuple[str, list[Expression]]], scores: list[Line], lumps: list[str]
) -> Step:
    """The sums of logarithms, with a table of how each term separates the two best classes."""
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
