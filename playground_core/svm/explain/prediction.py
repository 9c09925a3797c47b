"""The calculation of an SVM's prediction: a score, its sign, and with several classes a vote."""

from dataclasses import dataclass, replace

import numpy as np

from playground_core.explanation.arithmetic import absolute, exp, number, sqrt, total
from playground_core.explanation.calculation import (
    Evidence,
    Explanation,
    Line,
    Names,
    Step,
    explain,
)
from playground_core.explanation.formulas import dot, score_lines, squared_length
from playground_core.explanation.phrases import MAX_TERMS, largest, short_total
from playground_core.formatting import show
from playground_core.svm.estimators import SVC, SVR, settle_ties
from playground_core.svm.kernels import Kernel
from playground_core.svm.machine import KernelModel
from playground_core.svm.problem import Machine
from playground_core.validation.checks import Array, Floats

# With more pairs than this, only the winner's pairs are listed.
MAX_LISTED_PAIRS = 15
KERNEL_FORMULAS = {
    "linear": r"K(s, x) = s \cdot x",
    "poly": r"K(s, x) = (\gamma \, s \cdot x + c_0)^d",
    "rbf": r"K(s, x) = e^{-\gamma \lVert s - x \rVert^2}",
}
TOO_LARGE = (
    "The sum over the support vectors is left out: its terms are so much larger than their total "
    "that rounding would spoil it. This gives the same score. Scale the features to see both."
)
UNFINISHED = "The solver has not finished, so its α do not yet add up to w. The score comes from w."


@dataclass(frozen=True)
class KernelSum:
    steps: list[Step]
    score: float
    largest_terms: list[int]  # training rows, by the size of their term


@explain.register
def _regression(model: SVR, row: Array, names: Names) -> Explanation:
    x = model.check_query([row])[0]
    signs = "Here y is +1 for a row above the tube and −1 for one below; rows inside have α = 0."
    scored = score_steps(model, model.machines_[0], x, names, f"predicted {names.target}", signs)
    count = len(model.support_)
    sentence = (
        f"The predicted {names.target} is {show(scored.score)}: the bias plus a term for each of "
        f"the {count:,} support vectors, the rows on or outside the tube."
    )
    return Explanation(
        sentence, scored.steps, scored.score, evidence=Evidence(scored.largest_terms)
    )


@explain.register
def _classification(model: SVC, row: Array, names: Names) -> Explanation:
    x = model.check_query([row])[0]
    if len(model.classes_) > 2:
        return _vote(model, x, names)
    scored = _score_pair(model, 0, x, names)
    winner, size = model.classes_[int(scored.score > 0)], abs(scored.score)
    if size == 0:
        reason = "the score is 0, so the point is on the boundary: a tie goes to the first class"
    else:
        place = "on the edge of" if abs(size - 1) < 1e-9 else "inside" if size < 1 else "outside"
        side = "above" if scored.score > 0 else "below"
        reason = f"the score of {show(scored.score)} is {side} 0; the point is {place} the margin"
    sentence = f"Predicted {winner}, as {reason}."
    return Explanation(sentence, scored.steps, winner, evidence=Evidence(scored.largest_terms))


def _score_pair(model: SVC, index: int, x: Floats, names: Names) -> KernelSum:
    machine = model.machines_[index]
    first, second = model.classes_[list(machine.pair or ())]
    signs = f"y is +1 for {second} and −1 for {first}."
    scored = score_steps(model, machine, x, names, "score", signs)
    score, steps = float(settle_ties(np.array([scored.score]))[0]), scored.steps
    if machine.kernel.name == "linear" and machine.w is not None and machine.norm:
        steps = [*steps, distance_step(machine.w, score)]
    return KernelSum(steps, score, scored.largest_terms)


def _vote(model: SVC, x: Floats, names: Names) -> Explanation:
    labels, pairs = model.classes_, [machine.pair for machine in model.machines_ if machine.pair]
    scores = settle_ties(model.pair_scores([x])[0])
    winners = [pair[int(score > 0)] for pair, score in zip(pairs, scores, strict=True)]
    votes = np.bincount(winners, minlength=len(labels))
    best, runner_up = np.argsort(-votes, kind="stable")[:2].tolist()
    first, second = sorted((best, runner_up))
    scored = _score_pair(model, pairs.index((first, second)), x, names)

    listed = [i for i, pair in enumerate(pairs) if len(pairs) <= MAX_LISTED_PAIRS or best in pair]
    table = {
        "−1": [str(labels[pairs[index][0]]) for index in listed],
        "+1": [str(labels[pairs[index][1]]) for index in listed],
        "score": scores[listed].tolist(),
        "vote": [str(labels[winners[index]]) for index in listed],
    }
    remark = "A score above 0 votes for the +1 class, and any other for the −1 class."
    if len(listed) < len(pairs):
        remark += f" Of the {len(pairs)} pairs, these are the ones with {labels[best]}."
    opening = (
        f"Each pair of classes has its own SVM and one vote. Here is the one for {labels[first]} "
        f"against {labels[second]}, the two leading classes, in full."
    )
    steps = [
        Step("Take the classes in pairs", remark=opening),
        *scored.steps,
        Step("Score every pair in the same way", table=table, remark=remark),
        Step("Count the votes", table={"class": list(map(str, labels)), "votes": votes.tolist()}),
    ]
    sentence = f"Predicted {labels[best]}, which wins {votes[best]} of its {len(labels) - 1} pairs"
    if votes[runner_up] == votes[best]:
        others = ", ".join(map(str, labels[votes == votes[best]][1:]))
        sentence += f": a tie with {others}, which goes to the first class"
    return Explanation(f"{sentence}.", steps, labels[best], evidence=Evidence(scored.largest_terms))


def score_steps(
    model: KernelModel, machine: Machine, x: Floats, names: Names, label: str, signs: str
) -> KernelSum:
    """`label` names the score, and `signs` says what y = ±1 means."""
    kernel, vectors = machine.kernel, model.vectors(machine)
    kernel.check_range(x[None])
    if not len(vectors):
        line = Line(label, number(machine.bias))
        if machine.w is None or not machine.w.any():
            remark = "No row is a support vector, so only the bias is left."
            step = Step("Take the bias", "f(x) = b", [line], remark=remark)
        else:
            step = _weight_step(kernel, machine.w, machine.bias, x, names, label)
        return KernelSum([step], step.lines[-1].value, [])

    K = kernel(x[None], vectors)[0]
    terms = machine.dual * K
    order = np.argsort(-np.abs(terms), kind="stable")[:MAX_TERMS]
    steps = [
        _kernel_step(kernel, vectors[order[0]], x, names.row(machine.rows[order[0]])),
        *_sum_steps(machine, K, names, label, signs),
    ]
    score = steps[-1].lines[-1].value
    if machine.w is not None:
        direct = _weight_step(kernel, machine.w, machine.bias, x, names, label)
        by_vectors, score = score, direct.lines[-1].value
        if abs(by_vectors - score) > 1e-6 * abs(score) + 1e-9:
            why = TOO_LARGE if machine.converged else UNFINISHED
            steps = [replace(direct, remark=f"{why} {direct.remark}".strip())]
        elif kernel.name == "linear":
            steps += [_w_step(machine, vectors, names), direct]
    return KernelSum(steps, score, machine.rows[order].tolist())


def distance_step(w: Floats, score: float) -> Step:
    length = Line("‖w‖", sqrt(squared_length(w)))
    lines = [
        length,
        Line("distance to the boundary", absolute(score) / length.value),
        Line("width of the margin", number(2) / length.value),
    ]
    formula = r"\text{distance} = \frac{|f(x)|}{\lVert w \rVert}"
    return Step("Turn the score into a distance", formula, lines)


def _kernel_step(kernel: Kernel, vector: Floats, x: Floats, row: int) -> Step:
    if kernel.name == "rbf":
        squares = short_total((vector - x) ** 2, lambda j: (number(vector[j]) - x[j]) ** 2)
        first = Line("squared distance", squares)
        lines = [first, Line("K", exp(number(-kernel.gamma) * first.value))]
    else:
        first = Line("dot product", dot(vector, x))
        lines = [Line("K", first.expression)]
        if kernel.name == "poly":
            base = number(kernel.gamma) * first.value + kernel.coef0
            lines = [first, Line("K", base**kernel.degree)]
    title = f"Compare the point with row {row}, the support vector that moves the score most"
    return Step(title, KERNEL_FORMULAS[kernel.name], lines)


def _sum_steps(machine: Machine, K: Floats, names: Names, label: str, signs: str) -> list[Step]:
    terms = machine.dual * K
    shown, rest = largest(terms)
    table = {
        "row": [names.row(row) for row in machine.rows[shown]],
        "α": machine.alpha[shown].tolist(),
        "y": machine.y[shown].astype(int).tolist(),
        "K": K[shown].tolist(),
        "α·y·K": terms[shown].tolist(),
    }
    parts = terms[shown].tolist()
    if len(rest):
        parts.append(float(terms[rest].sum()))
        signs += f" The other {len(rest):,} support vectors add {show(parts[-1])} in all."
    summed = Line("sum of the terms", total(parts))
    lines = [summed, Line(label, number(summed.value) + machine.bias)]
    return [
        Step(
            "Find each support vector's term", r"\alpha_i y_i K(s_i, x)", table=table, remark=signs
        ),
        Step("Add the terms and the bias", r"f(x) = \sum_i \alpha_i y_i K(s_i, x) + b", lines),
    ]


def _w_step(machine: Machine, vectors: Floats, names: Names) -> Step:
    assert machine.w is not None
    shown, _ = largest(machine.w)
    lines = [Line(f"w for {names.features[j]}", dot(machine.dual, vectors[:, j])) for j in shown]
    lines.append(Line("b", number(machine.bias)))
    title = "With a linear kernel, the support vectors add up to one vector"
    return Step(title, r"w = \sum_i \alpha_i y_i s_i", lines)


def _weight_step(
    kernel: Kernel, w: Floats, bias: float, x: Floats, names: Names, label: str
) -> Step:
    linear = kernel.name == "linear"
    features = names.features if linear else [f"φ{index + 1}" for index in range(len(w))]
    lines = score_lines(w, kernel.features(x[None])[0], bias, features, label)
    formula = r"f(x) = w \cdot x + b" if linear else r"f(x) = w \cdot \varphi(x) + b"
    remark = "" if linear else "φ lists the products of features that the kernel stands for."
    return Step("Score the point with w", formula, lines, remark=remark)
