"""The trace of the perceptron's updates, and the calculation of its prediction."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from playground_core.explanation.arithmetic import Expression, number
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.formulas import dot, score_lines, weight_lines
from playground_core.explanation.phrases import MAX_TERMS, listed, sentences
from playground_core.explanation.tabulate import likewise
from playground_core.explanation.trace import OutOfTime, Rerun, Snapshot, Trace, trace, with_state
from playground_core.formatting import show
from playground_core.neural.explain.forward_pass import inputs_remark
from playground_core.neural.perceptron import Perceptron, one_epoch
from playground_core.validation.checks import Array, Floats


class Correction(NamedTuple):
    """One update, counted from 1. The weights are shaped (boundaries, features + 1)."""

    number: int
    epoch: int
    row: int
    boundary: int
    sign: float
    score: float
    before: Floats
    after: Floats


class Corrections:
    """The updates of a fit, found by training again. Several boundaries take each row in turn."""

    def __init__(self, model: Perceptron, X: Array, y: Array) -> None:
        self.model, self.X = model, model.check_query(X)
        self.signs = model.signs(model.class_codes(y, self.X))
        self.count = int(model.mistakes_.sum())
        self.epochs = Rerun(partial(model.epochs, self.X, self.signs))
        self._made_before = np.append(0, model.mistakes_.cumsum())
        # Only an epoch that holds a wanted update is repeated row by row.
        self._in_epoch = lru_cache(maxsize=1)(lambda index: Rerun(partial(self._within, index)))

    def __getitem__(self, number: int) -> Correction:
        index = int(np.searchsorted(self._made_before, number)) - 1
        return self._in_epoch(index)[number - self._made_before[index] - 1]

    def numbered(self, numbers: Iterable[int]) -> Iterator[Correction]:
        """The updates with these numbers, or as many of them as there is time to find."""
        with suppress(OutOfTime):
            yield from (self[number] for number in numbers)

    def _within(self, index: int) -> Iterator[Correction]:
        done, made = self.epochs[index], int(self._made_before[index])
        rows, model, weights = self.X[done.order], self.model, done.before

        def mistakes(boundary: int) -> Iterator[tuple[int, int, float, Floats]]:
            y = self.signs[boundary, done.order]
            for at, score, new in one_epoch(rows, y, done.before[boundary], model.eta0, model.tie_):
                yield at, boundary, 0.0 if abs(score) <= model.tie_ else float(score), new

        merged = heapq.merge(*map(mistakes, done.mistakes))
        for count, (at, boundary, score, new) in enumerate(merged, made + 1):
            row, before, weights = int(done.order[at]), weights, weights.copy()
            weights[boundary] = new
            sign = self.signs[boundary, row]
            yield Correction(count, index + 1, row, boundary, sign, score, before, weights)

    def tidy(self, weights: Floats) -> Floats:
        """The weights, with any that are only rounding error set to 0."""
        steps = self.model.eta0 * np.append(np.abs(self.X).max(axis=0), 1)
        return np.where(np.abs(weights) < 1e-13 * steps, 0.0, weights)


def _described(run: Corrections, weights: Floats) -> str:
    *w, b = map(show, run.tidy(weights))
    return f"w = ({', '.join(w)}) and b = {b}" if len(w) <= 4 else ""


def _caption(run: Corrections, found: Correction, names: Names) -> str:
    classes, label = run.model.classes_, "+1" if found.sign > 0 else "−1"
    whose = f" for {classes[found.boundary]}" if len(classes) > 2 else ""
    now = _described(run, found.after[found.boundary])
    return sentences(
        f"Update {found.number:,}, in epoch {found.epoch:,}: row {names.row(found.row)} has "
        f"y = {label}{whose} but scores {show(found.score)}, so it is "
        f"{'added to' if found.sign > 0 else 'subtracted from'} w.",
        f"Now {now}." if now else "",
    )


@trace.register
def _perceptron(model: Perceptron, X: Array, y: Array, names: Names) -> Trace:
    run, y = Corrections(model, X, y), np.asarray(y)

    def snapshot(step: int) -> Snapshot:
        state, caption, rows, before = model, f"Update {step:,}.", [], None
        if step == 0:
            state = with_state(model, start := run.epochs[0].before)
            caption = "Start: every weight is 0, so there is no boundary yet and every score is 0."
            if start.any():
                caption = "Start: the weights are the given ones."
        elif found := next(run.numbered([step]), None):
            state, before = with_state(model, found.after), with_state(model, found.before)
            caption, rows = _caption(run, found, names), [found.row]
        elif step < run.count:
            raise OutOfTime
        if step == run.count:
            ending = (
                "No row is a mistake now." if model.converged_ else "It stops with mistakes left."
            )
            state, caption = model, f"{caption} {ending}"
        wrong = int(np.count_nonzero(state.predict(run.X) != y))
        stages = ("Score", "Update") if step else ("Start",)
        return Snapshot(state, step, wrong, caption, stages, rows, before)

    def calculation(step: int) -> Explanation:
        return _update(run, run[step], names)

    return Trace("Update", "Training rows wrong", range(run.count + 1), snapshot, calculation)


def _exact(expression: Expression, noise: float) -> Expression:
    """The expression, or 0 if its value is only rounding error."""
    return number(0) if 0 < abs(expression.value) <= noise else expression


def _update(run: Corrections, found: Correction, names: Names) -> Explanation:
    model, x, row = run.model, run.X[found.row], names.row(found.row)
    before, after = run.tidy(found.before[found.boundary]), run.tidy(found.after[found.boundary])
    positive = model.classes_[found.boundary if len(model.classes_) > 2 else 1]
    score = Line("score", _exact(dot(before[:-1], x, before[-1]), model.tie_))
    check = Line("y × score", number(found.sign) * score.value)
    labels = [*(f"w({name})" for name in names.features), "b"]
    moved = []
    for j in [*range(min(len(x), MAX_TERMS)), len(x)]:
        change = number(model.eta0) * found.sign
        change = change * x[j] if j < len(x) else change
        new = (number(before[j]) + change).with_mistake(
            CommonMistake.SIGN, number(before[j]) - change
        )
        moved.append((j, Line(f"new {labels[j]}", new if after[j] else _exact(new, np.inf))))
    steps = [
        Step(f"Score row {row}", r"w \cdot x + b", [score], remark=inputs_remark(len(x))),
        Step(
            "Check the sign",
            r"y \, (w \cdot x + b) \le 0",
            [check],
            remark=f"y is +1 for class {positive}, and otherwise −1. The product is not above 0, "
            "so this is a mistake. Rows that are right change nothing.",
        ),
        Step(
            "Update the weights",
            r"w \leftarrow w + \eta \, y \, x, \qquad b \leftarrow b + \eta \, y",
            [line for _, line in moved],
            remark=likewise(len(moved), len(x) + 1, "weight"),
        ),
    ]
    places = [j for j, _ in moved]

    def weights_of(fitted: Perceptron) -> Floats:
        return np.column_stack([fitted.coef_, fitted.intercept_])[found.boundary, places]

    reached = {weights_of: [line.value for _, line in moved]}
    sentence = f"Update {found.number:,}, in epoch {found.epoch:,}: row {row} is a mistake."
    given = [Line("η", number(model.eta0)), *(Line(labels[j], number(before[j])) for j in places)]
    return Explanation(sentence, steps, reached=reached, given=given)


@explain.register
def _prediction(model: Perceptron, row: Array, names: Names) -> Explanation:
    x, classes = model.check_query([row])[0], model.classes_
    if len(classes) > 2:
        lines = [
            Line(f"score of {label}", dot(w, x, b))
            for label, w, b in zip(classes, model.coef_, model.intercept_, strict=True)
        ]
        scores = model.level(np.array([line.value for line in lines]))
        best, *others = classes[scores == scores.max()]
        reason = "which has the highest score"
        if others:
            reason = f"which is in a tie with {listed(others)}; a tie goes to the first class"
        title, remark = "Score each class against the rest", inputs_remark(len(x))
        step = Step(title, r"w_k \cdot x + b_k", lines, remark=remark)
        return Explanation(f"Predicted {best}, {reason}.", [step], best)
    label = f"score of {classes[1]}"
    *terms, added = score_lines(model.coef_[0], x, model.intercept_[0], names.features, label)
    score = Line(label, _exact(added.expression, model.tie_))
    winner = classes[int(score.value > 0)]
    reason = f"the score, {show(score.value)}, is {'above' if score.value > 0 else 'below'} 0"
    if not score.value:
        reason = "the score is 0: a tie, which goes to the first class"
    steps = [
        Step("Multiply each weight by its feature", r"w_j \, x_j", terms),
        Step("Add the terms and the bias", r"\sum_j w_j x_j + b", [score]),
    ]
    given = weight_lines(model.coef_[0], model.intercept_[0], names.features)
    return Explanation(f"Predicted {winner}, as {reason}.", steps, winner, given=given)
