"""The calculation of a linear model's prediction: the terms, their sum and any probability."""

import numpy as np

from playground_core.explanation.arithmetic import exp, number
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.formulas import (
    dot,
    normalised,
    score_lines,
    sigmoid_of,
    sigmoid_step,
    term_lines,
    weight_lines,
)
from playground_core.explanation.phrases import MAX_TERMS, largest
from playground_core.formatting import show
from playground_core.linear.least_squares import LinearModel
from playground_core.linear.logistic import LogisticRegression
from playground_core.numerics.probabilities import SCORE_TIE
from playground_core.validation.checks import Array, Floats

# With no more features than this, each class's terms fit on one line.
FEW_FEATURES = 3
# Past this, exp(score) is too large or too small to read.
LARGEST_EXPONENT = 30


def _sum_steps(
    w: Floats, bias: float, x: Floats, names: Names, label: str, symbol: str
) -> tuple[list[Step], float]:
    *terms, result = score_lines(w, x, bias, names.features, label)
    steps = [
        Step("Multiply each coefficient by its feature", r"w_j \, x_j", terms),
        Step("Add the terms and the intercept", symbol + r" = \sum_j w_j x_j + b", [result]),
    ]
    return steps, result.value


@explain.register
def _regression(model: LinearModel, row: Array, names: Names) -> Explanation:
    x = model.check_query([row])[0]
    label = f"predicted {names.target}"
    steps, value = _sum_steps(model.coef_, model.intercept_, x, names, label, r"\hat y")
    which = "scaled feature" if any("′" in name for name in names.features) else "feature"
    sentence = (
        f"The predicted {names.target} is {show(value)}: each {which} times its coefficient, "
        f"plus the intercept of {show(model.intercept_)}."
    )
    return Explanation(
        sentence, steps, value, given=weight_lines(model.coef_, model.intercept_, names.features)
    )


@explain.register
def _logistic(model: LogisticRegression, row: Array, names: Names) -> Explanation:
    x = model.check_query([row])[0]
    return (_two_classes if len(model.classes_) == 2 else _many_classes)(model, x, names)


def _two_classes(model: LogisticRegression, x: Floats, names: Names) -> Explanation:
    first, second = model.classes_
    label = f"log-odds of {second}"
    steps, z = _sum_steps(model.coef_[0], model.intercept_[0], x, names, label, "z")
    step, chances = sigmoid_step(model.classes_, z)
    lead = z - model.threshold_log_odds()
    winner, threshold = second if lead > SCORE_TIE else first, show(model.threshold)
    if abs(lead) <= SCORE_TIE:
        verdict = f"equals the threshold of {threshold}: a tie, which goes to the first class"
    else:
        verdict = f"is {'above' if lead > 0 else 'below'} the threshold of {threshold}"
    reason = f"P({second}) = {show(chances[1])} {verdict}"
    steps += [
        step,
        Step("Compare with the threshold", remark=f"{reason}, so the class is {winner}."),
    ]
    sentence = f"Predicted {winner}, as {reason}."
    given = weight_lines(model.coef_[0], model.intercept_[0], names.features)
    return Explanation(sentence, steps, winner, chances.tolist(), given=given)


def _many_classes(model: LogisticRegression, x: Floats, names: Names) -> Explanation:
    labels = model.classes_
    scores = [
        Line(f"score of {label}", dot(w, x, bias))
        for label, w, bias in zip(labels, model.coef_, model.intercept_, strict=True)
    ]
    z = np.array([score.value for score in scores])
    tied = np.flatnonzero(z >= z.max() - SCORE_TIE)
    best = tied[0]

    steps = []
    if len(x) > FEW_FEATURES:
        title = f"Multiply each coefficient of {labels[best]} by its feature"
        steps.append(Step(title, r"w_j \, x_j", term_lines(model.coef_[best], x, names.features)))
    lumped = f"Each sum shows its {MAX_TERMS} largest terms, then the rest as one, then b."
    remark = lumped if len(largest(x)[1]) else ""
    formula = r"z_k = \sum_j w_{kj} x_j + b_k"
    steps.append(Step("Score each class", formula, scores, remark=remark))

    steps.append(_unnormalised(model, z))
    lines, shares = normalised(labels, [number(line.value) for line in steps[-1].lines])
    formula = r"P_k = \frac{s_k}{\sum_i s_i}"
    steps.append(Step("Divide by the total, so that they sum to 1", formula, lines))

    reason = f"which has the highest score and a probability of {show(shares[best])}"
    if len(tied) > 1:
        others = ", ".join(map(str, labels[tied[1:]]))
        reason = f"which is in a tie with {others}; a tie goes to the first class"
    return Explanation(f"Predicted {labels[best]}, {reason}.", steps, labels[best], shares.tolist())


def _unnormalised(model: LogisticRegression, z: Floats) -> Step:
    top = z.max()
    title, formula, remark = "Softmax: raise e to each score", "s_k = e^{z_k}", ""
    if model.objective_.one_vs_rest and top > -LARGEST_EXPONENT:
        title, formula = "Each class against the rest", r"s_k = \frac{1}{1 + e^{-z_k}}"
        parts = [sigmoid_of(score) for score in z]
    elif abs(top) < LARGEST_EXPONENT:
        parts = [exp(score) for score in z]
    else:
        formula, parts = r"s_k = e^{z_k - \max z}", [exp(number(score) - top) for score in z]
        remark = "Subtracting the highest score prevents overflow, and changes no probability."
        if model.objective_.one_vs_rest:
            title = "Each class against the rest"
            remark = f"So far below 0, the sigmoid of a score is exp(score). {remark}"
    lines = [Line(f"s({label})", part) for label, part in zip(model.classes_, parts, strict=True)]
    return Step(title, formula, lines, remark=remark)
