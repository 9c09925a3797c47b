"""The calculation of the cross-entropy and its gradient, at one set of weights."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from playground_core.explanation.arithmetic import Expression, ln, number, total
from playground_core.explanation.calculation import Line, Names, Step
from playground_core.explanation.formulas import (
    CONFIDENT_SCORE,
    probability_of,
    sigmoid_of,
    squared_length,
)
from playground_core.explanation.phrases import sentences, short_total
from playground_core.explanation.tabulate import (
    likewise,
    row_numbers,
    rows_remark,
    shown_rows,
    table_of,
)
from playground_core.linear.explain.descent_steps import (
    linear_score,
    shown_weights,
    weight_names,
    weighted_total,
)
from playground_core.linear.logistic import LogisticRegression
from playground_core.numerics.probabilities import log_sum_exp, sigmoid, softmax, softplus
from playground_core.validation.checks import Floats, Ints

MAX_CLASSES = 3
# A slope whose terms cancel to this share of their size is 0, as far as the solver can tell.
_CONVERGED = 1e-8


@dataclass
class LossAtWeights:
    """The loss and its gradient at some weights. Arrays over the rows are (outputs, rows)."""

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
        self.outputs = range(min(outputs, MAX_CLASSES))
        self.shown = [(k, j) for k in self.outputs for j in shown_weights(self.X.shape[1])]

    def label(self, k: int, j: int) -> str:
        return self._for_class(weight_names(self.names)[j], k)

    def _for_class(self, symbol: str, k: int) -> str:
        return symbol if len(self.weights) == 1 else f"{symbol} for {self.classes[k]}"

    def given(self) -> list[Line]:
        lines = [Line(self.label(k, j), number(self.weights[k, j])) for k, j in self.shown]
        if self.model.solver != "newton":
            lines.append(Line("η", number(self.model.learning_rate)))
        if self.model.penalty:
            lines.append(Line("λ", number(self.model.objective_.l1 + self.model.objective_.l2)))
        return lines

    def mean(self, values: Floats, at: int) -> Expression:
        """The mean of values × feature `at`. After the last feature comes the intercept's 1."""
        weighted = values * self.shares if self.is_weighted else values
        added = replace(weighted_total(weighted, self.X, at), noise=_CONVERGED)
        return added if self.is_weighted else added / len(values)

    def _probability(self, k: int, i: int) -> Expression:
        return probability_of(self.z[:, i], k) if self.is_softmax else sigmoid_of(self.z[k, i])

    @cached_property
    def row_losses(self) -> Floats:
        if self.is_softmax:
            return log_sum_exp(self.z - (self.z * self.truth).sum(axis=0), axis=0)
        return softplus(self.z * (1 - 2 * self.truth)).sum(axis=0)

    def _row_loss(self, i: int) -> Expression:
        if np.abs(self.z[:, i]).max() > CONFIDENT_SCORE:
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
            penalty = number(l2) / 2 * squared_length(w)
        else:
            return lines
        return [*lines, Line("with the penalty", number(lines[0].value) + penalty)]

    def error_steps(self) -> list[Step]:
        rows, one = shown_rows(len(self.X)), len(self.weights) == 1
        numbers = row_numbers(self.names, rows)
        scores = [
            (self._for_class("z", k), [linear_score(self.weights[k], self.X[i]) for i in rows])
            for k in self.outputs
        ]
        probabilities = [
            (self._for_class("P", k), [self._probability(k, i) for i in rows]) for k in self.outputs
        ]
        errors = [
            (self._for_class("P − y", k), [number(self.P[k, i]) - self.truth[k, i] for i in rows])
            for k in self.outputs
        ]
        truth = self.truth[0] if one else self.model.classes_[self.codes]
        known = [numbers, ("y" if one else "Class", truth[rows].tolist())]
        if self.is_weighted:
            known.append(("Row weight", self.shares[rows].tolist()))
        to_probability = (
            r"\frac{e^{z_k}}{\sum_j e^{z_j}}" if self.is_softmax else r"\frac{1}{1 + e^{-z}}"
        )
        formula = r"z = w \cdot x + b, \quad P = " + to_probability
        remark = sentences(
            rows_remark(len(self.X)), likewise(len(self.outputs), len(self.P), "class", "classes")
        )
        title = f"Find each row's probability of {self.classes[0] if one else 'each class'}"
        if one:
            steps = [Step(title, formula, (), table_of(numbers, *scores, *probabilities), remark)]
        else:
            steps = [
                Step("Score each class", formula, (), table_of(numbers, *scores), remark),
                Step(title, table=table_of(numbers, *probabilities)),
            ]
        positive = self.classes[0] if one else "the row's own class"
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
                    f"y is 1 for {positive}, and otherwise 0.",
                    "" if one or self.is_softmax else "A row's loss is the total over all classes.",
                    "Each term of a sum is already multiplied by its row's weight."
                    if self.is_weighted
                    else "",
                    f"The penalty is {penalty}, with λ = 1 / (C n)." if penalty else "",
                ),
            ),
        ]

    @cached_property
    def slopes(self) -> dict[tuple[int, int], Line]:
        def slope(k: int, j: int) -> Expression:
            mean, l2 = self.mean(self.errors[k], j), self.model.objective_.l2
            if not l2 or j == self.X.shape[1]:
                return mean
            return replace(mean + number(l2) * self.weights[k, j], noise=_CONVERGED)

        return {at: Line(f"∂L/∂{self.label(*at)}", slope(*at)) for at in self.shown}

    @cached_property
    def gradient(self) -> Floats:
        weighted = self.errors * self.shares
        shrink = self.model.objective_.l2 * self.weights[:, :-1]
        gradient = np.column_stack([weighted @ self.X + shrink, weighted.sum(axis=1)])
        for at, line in self.slopes.items():
            gradient[at] = line.value
        return gradient

    def gradient_step(self) -> Step:
        shrinks = bool(self.model.objective_.l2)
        return Step(
            "Find the gradient",
            r"\frac{\partial L}{\partial w} = \frac{1}{n} \sum (P - y) \, x"
            + (r" + \lambda w" if shrinks else ""),
            list(self.slopes.values()),
            remark=sentences(
                "For b, x is 1" + (", and there is no penalty." if shrinks else "."),
                likewise(len(self.shown), self.weights.size, "weight"),
            ),
        )
