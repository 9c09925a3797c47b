"""Linear models whose weights are given and not fitted.

`weights` is shaped (outputs, 1 + features), with the intercept first.
"""

import numpy as np

from playground_core.explanation.arithmetic import ln, number, total
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.phrases import listed
from playground_core.formatting import show
from playground_core.linear.least_squares import LinearRegression
from playground_core.linear.log_loss import Objective
from playground_core.linear.logistic import LogisticRegression
from playground_core.validation.checks import LARGEST_VALUE, Array, Floats
from playground_core.validation.refusal import Refusal


def given_regression(weights: Floats) -> LinearRegression:
    model = LinearRegression()
    model.intercept_, model.coef_ = float(weights[0, 0]), weights[0, 1:]
    model.n_features_in_, model.notes_ = len(model.coef_), []
    return model


def given_logistic(weights: Floats, classes: Array, one_vs_rest: bool) -> LogisticRegression:
    model = LogisticRegression(multi_class="ovr" if one_vs_rest else "softmax")
    model.intercept_, model.coef_, model.classes_ = weights[:, 0], weights[:, 1:], classes
    model.objective_ = Objective(np.ones(len(classes)), 0.0, 0.0, one_vs_rest)
    model.n_features_in_, model.notes_ = weights.shape[1] - 1, []
    return model


def solve_for(
    model: LinearRegression | LogisticRegression, x: Floats, at: int, goal: float, names: Names
) -> Explanation:
    """The value of feature `at` that makes the prediction `goal`, with the others as in x.

    For logistic regression, which must have two classes, `goal` is the second one's probability.
    """
    w, bias, name = np.ravel(model.coef_), np.ravel(model.intercept_)[0], names.features[at]
    steps, score, symbol, what = [], goal, r"\hat y", f"The predicted {names.target}"
    if isinstance(model, LogisticRegression):
        if not 0 < goal < 1:
            raise Refusal(
                "A sigmoid stays between 0 and 1. Give a probability such as 0.8, or 80%."
            )
        log_odds = Line("log-odds", ln(number(goal) / (number(1) - goal)))
        steps.append(
            Step("Turn the probability into log-odds", r"z = \ln \frac{P}{1 - P}", [log_odds])
        )
        score, symbol, what = log_odds.value, "z", f"P({model.classes_[1]})"
    others = [j for j in range(len(w)) if j != at]
    rest = Line("c", total([bias, *(number(w[j]) * x[j] for j in others)]))
    value = Line(name, (number(score) - rest.value) / w[at])
    if not abs(value.value) < LARGEST_VALUE:
        raise Refusal(
            f"The coefficient of {name} is {show(w[at])}, so changing {name} changes nothing. "
            "Solve for another feature."
        )
    steps += [
        Step("Add up the terms that stay fixed", r"c = b + \sum_{k \ne j} w_k x_k", [rest]),
        Step(f"Solve for {name}", rf"x_j = \frac{{{symbol} - c}}{{w_j}}", [value]),
    ]
    fixed = [f"{names.features[j]} = {show(x[j], 12)}" for j in others]
    sentence = (
        f"{what} is {show(goal, 12)} at {name} = {show(value.value)}"
        f"{', with ' + listed(fixed, 5) if fixed else ''}. "
        f"It {'rises' if w[at] > 0 else 'falls'} as {name} increases."
    )
    return Explanation(sentence, steps, value.value)
