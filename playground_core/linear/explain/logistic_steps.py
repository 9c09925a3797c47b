"""The calculation of each step of logistic regression, by gradient descent or Newton's method."""

import math
from itertools import combinations_with_replacement

import numpy as np

from playground_core.explanation.arithmetic import Expression, maximum, number
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.formulas import CONFIDENT_SCORE, descent_update
from playground_core.explanation.phrases import sentences
from playground_core.explanation.tabulate import SMALL_TABLE, row_total, table_of
from playground_core.explanation.trace import Rerun
from playground_core.formatting import show
from playground_core.linear.explain.cross_entropy import LossAtWeights
from playground_core.linear.explain.descent_steps import new_weights, weight_names
from playground_core.linear.explain.equations import MAX_UNKNOWNS, agrees, by_cramer
from playground_core.linear.log_loss import Status
from playground_core.linear.logistic import Iterate, LogisticRegression
from playground_core.numerics.linalg import soft_threshold
from playground_core.numerics.probabilities import sigmoid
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
        last, after = _newton(here, _weights(states[step]))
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


def _newton(here: LossAtWeights, real: Floats) -> tuple[list[Step], Floats]:
    """The steps and the new weights. The solver's move is shown as a plain Newton step if it is."""
    steps, move = [], real - here.weights
    if here.weights.size <= MAX_UNKNOWNS and not here.model.objective_.l1:
        hessian, H = _hessian(here)
        steps, labels = [hessian], [f"Δ{here.label(*at)}" for at in here.shown]
        if solved := by_cramer(H, -here.gradient[0], labels, "Solve H Δ = −gradient"):
            plain = np.array([line.value for line in solved.lines[1:]])
            length = _length(plain, move[0], here.weights[0])
            if agrees(after := here.weights + length * plain, real):
                return [*steps, solved, _take(here, plain[None], length)], after
    penalty = ", plus the L1 penalty" if here.model.objective_.l1 else ""
    remark = (
        f"The step Δ minimises the quadratic that the gradient and the Hessian H give{penalty}. "
        "The solver may shorten or lengthen it to lower the loss."
    )
    return [*steps, _take(here, move, 1, remark)], here.weights + move


def _hessian(here: LossAtWeights) -> tuple[Step, Floats]:
    design, l2 = np.column_stack([here.X, np.ones(len(here.X))]), here.model.objective_.l2
    spread, size = sigmoid(here.z[0]) * sigmoid(-here.z[0]), design.shape[1]
    labels, H, lines = weight_names(here.names), np.zeros((size, size)), []
    if here.is_weighted:
        spread = spread * here.shares

    def entry(j: int, k: int) -> Expression:
        def term(i: int) -> Expression:
            P, is_plain = (
                here.P[0, i],
                abs(here.z[0, i]) < CONFIDENT_SCORE / 2 and not here.is_weighted,
            )
            found = number(P) * (number(1) - P) if is_plain else number(spread[i])
            for at in (j, k):
                found = found * design[i, at] if at < size - 1 else found
            return found

        added = row_total(spread * design[:, j] * design[:, k], term)
        mean = added if here.is_weighted else added / len(spread)
        return mean + l2 if l2 and j == k < size - 1 else mean

    for j, k in combinations_with_replacement(range(size), 2):
        lines.append(Line(f"H({labels[j]}, {labels[k]})", entry(j, k)))
        H[j, k] = H[k, j] = lines[-1].value
    formula = r"H_{jk} = \frac{1}{n} \sum P (1 - P) \, x_j x_k"
    remark = "H is symmetric." + (" λ is added to its diagonal for each w." if l2 else "")
    if len(here.X) <= SMALL_TABLE:
        return Step("Find the Hessian", formula, lines, remark=remark), H
    # Written out, the sums of a long table would fill the screen.
    table = table_of(("H", labels), *zip(labels, H.tolist(), strict=True))
    return Step("Find the Hessian", formula, (), table, remark), H


def _length(plain: Floats, move: Floats, weights: Floats) -> float:
    """The length of the solver's move, as a multiple of the plain Newton step."""
    if agrees(weights + plain, weights + move) or not math.isfinite(size := plain @ plain):
        return 1
    return float(f"{move @ plain / size:.10g}")


def _take(here: LossAtWeights, move: Floats, length: float, remark: str = "") -> Step:
    def moved(at: tuple[int, int]) -> Expression:
        return number(here.weights[at]) + (move[at] if length == 1 else number(length) * move[at])

    if length != 1:
        reason = "overshoots" if length < 1 else "falls short"
        remark = f"The plain step {reason}, so the solver takes {show(length)} times it."
    lines = [Line(f"new {here.label(*at)}", moved(at)) for at in here.shown]
    formula = r"w \leftarrow w + " + ("" if length == 1 else r"t \, ") + r"\Delta"
    return Step("Take Newton's step", formula, lines, remark=remark)
