"""The calculation of each step of logistic regression, by gradient descent or Newton's method."""

import numpy as np

from playground_core.explanation.arithmetic import maximum, number
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.formulas import descent_update
from playground_core.explanation.phrases import sentences
from playground_core.explanation.trace import Rerun
from playground_core.formatting import show
from playground_core.linear.explain.cross_entropy import LossAtWeights
from playground_core.linear.explain.descent_steps import new_weights
from playground_core.linear.explain.newton_steps import newton_steps
from playground_core.linear.log_loss import Status
from playground_core.linear.logistic import Iterate, LogisticRegression
from playground_core.numerics.linalg import soft_threshold
from playground_core.validation.checks import Floats, Ints


def logistic_step(
    model: LogisticRegression,
    X: Floats,
    codes: Ints,
    names: Names,
    states: Rerun[Iterate],
    step: int,
) -> Explanation:
    """The calculation that leads from `states[step - 1]` to `states[step]`."""
    before = states[step - 1]
    here = LossAtWeights(model, X, codes, names, _weights(before))
    if model.solver == "newton":
        last, after = newton_steps(here, _weights(states[step]))
    else:
        last, after = _descent(here, before)
    steps = [*here.error_steps(), here.gradient_step(), *last]
    moves = new_weights(last[-1].lines) if after.size <= 3 else ""
    sentence = f"Step {step:,} starts from a loss of {show(here.loss_lines[-1].value)}"
    sentence += f", and gives {moves}." if moves else ", and moves every weight."
    reached = {
        "coef_": after[:, :-1],
        "intercept_": after[:, -1],
        lambda model: model.loss_curve_[-2]: here.loss_lines[-1].value,
    }
    return Explanation(sentence, steps, reached=reached, given=here.given())


def _weights(iterate: Iterate) -> Floats:
    """The weights, shaped (outputs, features + 1), in the original units and with b last."""
    solved = np.concatenate([state.weights for state in iterate.states])
    return np.column_stack(iterate.to_original_units(solved))


def _descent(here: LossAtWeights, before: Iterate) -> tuple[list[Step], Floats]:
    rate, l1 = here.model.learning_rate, here.model.objective_.l1
    after = here.weights - rate * here.gradient
    after[:, :-1] = soft_threshold(after[:, :-1], rate * l1)
    running = [state.status is Status.RUNNING for state in before.states for _ in state.weights]
    after = np.where(np.array(running)[:, None], after, here.weights)
    lines = []
    for k, j in here.shown:
        moved = descent_update(here.weights[k, j], rate, here.slopes[k, j].value)
        if l1 and j < here.X.shape[1]:
            by = number(rate) * l1
            moved = maximum(0, moved - by) if moved.value >= 0 else -maximum(0, -moved - by)
        if running[k]:
            after[k, j] = moved.value
            lines.append(Line(f"new {here.label(k, j)}", moved))
    remark = sentences(
        "The L1 penalty then moves each w by η λ towards 0, and stops it there." if l1 else "",
        "" if all(running) else "A class whose fit has converged takes no step.",
    )
    formula = r"w \leftarrow w - \eta \, \frac{\partial L}{\partial w}"
    return [Step("Update the weights", formula, lines, remark=remark)], after
