"""The sums of each step down the cross-entropy, by gradient descent or by Newton's method."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from playground_core.arithmetic import Expression, exp, ln, maximum, number, show, total
from playground_core.checks import Array, Floats, Ints
from playground_core.linalg import soft_threshold, standardise
from playground_core.linear.explain.descent_sums import (
    downhill,
    linear_score,
    new_weights,
    shown_weights,
    weight_names,
    weighted_total,
)
from playground_core.linear.explain.equations import MOST_UNKNOWNS, agrees, by_cramer
from playground_core.linear.log_loss import Status
from playground_core.linear.logistic import LogisticRegression, Progress
from playground_core.phrases import sentences, short_total
from playground_core.probabilities import log_sum_exp, sigmoid, softmax, softplus
from playground_core.sums import Rerun, Sums, training_sums
from playground_core.tabulate import (
    SMALL_TABLE,
    likewise,
    row_numbers,
    row_total,
    rows_remark,
    shown_rows,
    table_of,
)
from playground_core.working import Line, Names, Step, Working

MOST_CLASSES = 3
# Past this score, a probability is too near 0 or 1 to take its logarithm from its digits.
SURE = 20


@training_sums.register
def _logistic(model: LogisticRegression, X: Array, y: Array, names: Names) -> Sums:
    X = model.check_query(X)
    codes = model.class_codes(y, X)
    states = Rerun(lambda: model.descend(X, standardise(X), codes))

    def at(step: int) -> Working:
        before = states[step - 1]
        here = _Place(model, X, codes, names, _weights(before))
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
        return Working(sentence, steps, reached=reached, given=here.given())

    return Sums(range(1, model.n_iter_ + 1), at)


def _weights(progress: Progress) -> Floats:
    """(outputs, features + 1) in the features' own units, with the intercept last."""
    solved = np.concatenate([state.weights for state in progress.states])
    return np.column_stack(progress.publish(solved))


@dataclass
class _Place:
    """The loss and its slope at some weights. Arrays over the rows are (outputs, rows)."""

    model: LogisticRegression
    X: Floats
    codes: Ints
    names: Names
    weights: Floats

    def __post_init__(self) -> None:
        objective, outputs = self.model.objective_, len(self.weights)
        self.is_softmax = outputs > 1 and not objective.one_vs_rest
        self.classes = self.model.classes_[-outputs:]
        self.truth = np.concatenate(objective.truths(self.codes)).astype(int)
        self.z = self.weights[:, :-1] @ self.X.T + self.weights[:, -1:]
        self.P = softmax(self.z, axis=0) if self.is_softmax else sigmoid(self.z)
        self.errors = self.P - self.truth
        self.shares = objective.shares[self.codes]
        self.is_weighted = bool(np.ptp(objective.shares))
        self.outputs = range(min(outputs, MOST_CLASSES))
        self.shown = [(k, j) for k in self.outputs for j in shown_weights(self.X.shape[1])]

    def label(self, k: int, j: int) -> str:
        return weight_names(self.names)[j] + f" for {self.classes[k]}" * (len(self.weights) > 1)

    def given(self) -> list[Line]:
        lines = [Line(self.label(k, j), number(self.weights[k, j])) for k, j in self.shown]
        if self.model.solver != "newton":
            lines.append(Line("η", number(self.model.learning_rate)))
        if self.model.penalty:
            lines.append(Line("λ", number(self.model.objective_.l1 + self.model.objective_.l2)))
        return lines

    def mean(self, values: Floats, at: int) -> Expression:
        """Of values × feature `at`, where the feature after the last is 1."""
        if self.is_weighted:
            return weighted_total(values * self.shares, self.X, at)
        return weighted_total(values, self.X, at) / len(values)

    def _probability(self, k: int, i: int) -> Expression:
        z = self.z[:, i]
        if not self.is_softmax:
            return number(1) / (number(1) + exp(-z[k]))
        top = z.max() if np.abs(z).max() > SURE else 0
        powers = [exp(number(score) - top if top else score) for score in z]
        return powers[k] / total(powers)

    @cached_property
    def row_losses(self) -> Floats:
        if self.is_softmax:
            return log_sum_exp(self.z - (self.z * self.truth).sum(axis=0), axis=0)
        return softplus(self.z * (1 - 2 * self.truth)).sum(axis=0)

    def _row_loss(self, i: int) -> Expression:
        if np.abs(self.z[:, i]).max() > SURE:
            return number(self.row_losses[i])
        if self.is_softmax:
            return -ln(self.P[self.codes[i], i])
        pairs = zip(self.P[:, i], self.truth[:, i], strict=True)
        return -total(ln(p if is_own else number(1) - p) for p, is_own in pairs)

    @cached_property
    def loss_lines(self) -> list[Line]:
        lines = [Line("cross-entropy", self.mean(self.row_losses, self.X.shape[1]))]
        (_, l1, l2, _), w = self.model.objective_, self.weights[:, :-1].ravel()
        if l1:
            penalty = number(l1) * short_total(np.abs(w), np.abs(w).item)
        elif l2:
            penalty = number(l2) / 2 * short_total(w**2, lambda j: number(w[j]) ** 2)
        else:
            return lines
        return [*lines, Line("with the penalty", number(lines[0].value) + penalty)]

    def error_steps(self) -> list[Step]:
        rows, one = shown_rows(len(self.X)), len(self.weights) == 1

        def of(symbol: str, k: int) -> str:
            return symbol if one else f"{symbol} for {self.classes[k]}"

        numbers = row_numbers(self.names, rows)
        scores = [
            (of("z", k), [linear_score(self.weights[k], self.X[i]) for i in rows])
            for k in self.outputs
        ]
        chances = [(of("P", k), [self._probability(k, i) for i in rows]) for k in self.outputs]
        errors = [
            (of("P − y", k), [number(self.P[k, i]) - self.truth[k, i] for i in rows])
            for k in self.outputs
        ]
        truth = self.truth[0] if one else self.model.classes_[self.codes]
        known = [numbers, ("y" if one else "Class", truth[rows].tolist())]
        known += [("Share", self.shares[rows].tolist())] * self.is_weighted
        squash = r"\frac{e^{z_k}}{\sum_j e^{z_j}}" if self.is_softmax else r"\frac{1}{1 + e^{-z}}"
        formula = r"z = w \cdot x + b, \quad P = " + squash
        remark = sentences(
            rows_remark(len(self.X)), likewise(len(self.outputs), len(self.P), "class", "classes")
        )
        title = f"Find each row's probability of {self.classes[0] if one else 'each class'}"
        if one:
            steps = [Step(title, formula, (), table_of(numbers, *scores, *chances), remark)]
        else:
            steps = [
                Step("Score each class", formula, (), table_of(numbers, *scores), remark),
                Step(title, table=table_of(numbers, *chances)),
            ]
        penalty = {"l1": "λ Σ|w|", "l2": "½ λ Σw²"}.get(self.model.penalty or "")
        return [
            *steps,
            Step(
                "Find each row's error, and the loss",
                r"\text{loss} = -\ln P(\text{its own class})"
                if self.is_softmax
                else r"\text{loss} = -y \ln P - (1 - y) \ln(1 - P)",
                self.loss_lines,
                table_of(*known, *errors, ("loss", map(self._row_loss, rows))),
                sentences(
                    f"y is 1 for {self.classes[0] if one else 'the row’s own class'}, and else 0.",
                    "A row's loss adds up those of every class." * (not (one or self.is_softmax)),
                    "In each sum over the rows, a term is already multiplied by the row's share."
                    * self.is_weighted,
                    f"The penalty is {penalty}, with λ = 1 / (C n)." if penalty else "",
                ),
            ),
        ]

    @cached_property
    def slopes(self) -> dict[tuple[int, int], Line]:
        def slope(k: int, j: int) -> Expression:
            mean, l2 = self.mean(self.errors[k], j), self.model.objective_.l2
            return mean + number(l2) * self.weights[k, j] if l2 and j < self.X.shape[1] else mean

        return {at: Line(f"∂L/∂{self.label(*at)}", slope(*at)) for at in self.shown}

    @cached_property
    def gradient(self) -> Floats:
        pulls = self.errors * self.shares
        shrink = self.model.objective_.l2 * self.weights[:, :-1]
        gradient = np.column_stack([pulls @ self.X + shrink, pulls.sum(axis=1)])
        for at, line in self.slopes.items():
            gradient[at] = line.value
        return gradient

    def gradient_step(self) -> Step:
        shrinks = bool(self.model.objective_.l2)
        return Step(
            "Find the gradient",
            r"\frac{\partial L}{\partial w} = \frac{1}{n} \sum (P - y) \, x"
            + r" + \lambda w" * shrinks,
            list(self.slopes.values()),
            remark=sentences(
                "For b, x is 1" + (", and there is no penalty." if shrinks else "."),
                likewise(len(self.shown), self.weights.size, "weight"),
            ),
        )


def _descent(here: _Place, before: Progress) -> tuple[list[Step], Floats]:
    rate, l1 = here.model.learning_rate, here.model.objective_.l1
    after = here.weights - rate * here.gradient
    after[:, :-1] = soft_threshold(after[:, :-1], rate * l1)
    running = [state.status is Status.RUNNING for state in before.states for _ in state.weights]
    after = np.where(np.array(running)[:, None], after, here.weights)
    lines = []
    for k, j in here.shown:
        moved = downhill(here.weights[k, j], rate, here.slopes[k, j].value)
        if l1 and j < here.X.shape[1]:
            by = number(rate) * l1
            moved = maximum(0, moved - by) if moved.value >= 0 else -maximum(0, -moved - by)
        if running[k]:
            after[k, j] = moved.value
            lines.append(Line(f"new {here.label(k, j)}", moved))
    remark = sentences(
        "The L1 penalty then moves each w by η λ towards 0, and stops it there." * bool(l1),
        "A class whose fit has settled takes no step." * (not all(running)),
    )
    formula = r"w \leftarrow w - \eta \, \frac{\partial L}{\partial w}"
    return [Step("Step downhill", formula, lines, remark=remark)], after


def _newton(here: _Place, real: Floats) -> tuple[list[Step], Floats]:
    """The solver's move is written as a plain Newton step whenever it is one."""
    steps, move = [], real - here.weights
    if here.weights.size <= MOST_UNKNOWNS and not here.model.objective_.l1:
        curvature, H = _curvature(here)
        steps, labels = [curvature], [f"Δ{here.label(*at)}" for at in here.shown]
        if solved := by_cramer(H, -here.gradient[0], labels, "Solve H Δ = −gradient"):
            plain = np.array([line.value for line in solved.lines[1:]])
            length = _length(plain, move[0], here.weights[0])
            if agrees(here.weights[0] + length * plain, real[0]):
                return [*steps, solved, _take(here, plain[None], length)], here.weights + (
                    length * plain
                )
    how = "to the bottom of the bowl that the gradient and the curvature H describe"
    if here.model.objective_.l1:
        how += ", with the L1 penalty's corners"
    remark = f"The solver finds each Δ: the move {how}, shortened or lengthened to lower the loss."
    return [*steps, _take(here, move, 1, remark)], here.weights + move


def _curvature(here: _Place) -> tuple[Step, Floats]:
    design = np.column_stack([here.X, np.ones(len(here.X))])
    spread, size = sigmoid(here.z[0]) * sigmoid(-here.z[0]), design.shape[1]
    labels, H, lines = weight_names(here.names), np.zeros((size, size)), []
    if here.is_weighted:
        spread = spread * here.shares

    def entry(j: int, k: int) -> Expression:
        def term(i: int) -> Expression:
            P, is_plain = here.P[0, i], abs(here.z[0, i]) < SURE / 2 and not here.is_weighted
            found = number(P) * (number(1) - P) if is_plain else number(spread[i])
            for at in (j, k):
                found = found * design[i, at] if at < size - 1 else found
            return found

        added = row_total(spread * design[:, j] * design[:, k], term)
        mean, l2 = added if here.is_weighted else added / len(spread), here.model.objective_.l2
        return mean + l2 if l2 and j == k < size - 1 else mean

    for j, k in combinations_with_replacement(range(size), 2):
        lines.append(Line(f"H({labels[j]}, {labels[k]})", entry(j, k)))
        H[j, k] = H[k, j] = lines[-1].value
    formula = r"H_{jk} = \frac{1}{n} \sum P (1 - P) \, x_j x_k"
    remark = "H is symmetric." + " λ is added to it for each w." * bool(here.model.objective_.l2)
    if len(here.X) <= SMALL_TABLE:
        return Step("Find the curvature", formula, lines, remark=remark), H
    # Written out, the sums of a long table would fill the screen.
    table = table_of(("H", labels), *zip(labels, H.tolist(), strict=True))
    return Step("Find the curvature", formula, (), table, remark), H


def _length(plain: Floats, move: Floats, weights: Floats) -> float:
    """How many times the plain step the solver went."""
    if agrees(weights + plain, weights + move) or not math.isfinite(size := plain @ plain):
        return 1
    return float(f"{move @ plain / size:.10g}")


def _take(here: _Place, move: Floats, length: float, remark: str = "") -> Step:
    def moved(at: tuple[int, int]) -> Expression:
        return number(here.weights[at]) + (move[at] if length == 1 else number(length) * move[at])

    if length != 1:
        reason = "overshoots" if length < 1 else "falls short"
        remark = f"The plain step {reason}, so the solver takes {show(length)} times it."
    lines = [Line(f"new {here.label(*at)}", moved(at)) for at in here.shown]
    formula = r"w \leftarrow w + " + ("" if length == 1 else r"t \, ") + r"\Delta"
    return Step("Take Newton's step", formula, lines, remark=remark)
