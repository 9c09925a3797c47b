"""The working behind one machine's score."""

from dataclasses import dataclass, replace

import numpy as np

from playground_core.arithmetic import Expression, absolute, exp, number, show, sqrt, total
from playground_core.checks import Floats
from playground_core.linear.working import term_lines
from playground_core.phrases import MOST_TERMS, largest, short_total
from playground_core.svm.kernels import Kernel
from playground_core.svm.machine import KernelModel, Machine
from playground_core.working import Line, Names, Step

KERNEL_FORMULAS = {
    "linear": r"K(s, x) = s \cdot x",
    "poly": r"K(s, x) = (\gamma \, s \cdot x + c_0)^d",
    "rbf": r"K(s, x) = e^{-\gamma \lVert s - x \rVert^2}",
}
TOO_LARGE = (
    "The sum over the support vectors is left out: its terms are so much larger than their total "
    "that rounding would swamp it. This gives the same score. Scale the features to see both."
)
UNFINISHED = "The solver has not finished, so its α do not yet add up to w. The score comes from w."


@dataclass(frozen=True)
class Scored:
    steps: list[Step]
    score: float
    heaviest: list[int]  # training rows, by the size of their term


def score_steps(
    model: KernelModel, machine: Machine, x: Floats, names: Names, label: str, signs: str
) -> Scored:
    """`label` names the score, and `signs` says what y = ±1 means."""
    kernel, vectors = model._kernel, model.support_vectors_[model._positions(machine)]
    kernel.check_range(x[None])
    if not len(vectors):
        line = Line(label, number(machine.bias))
        if machine.w is None or not machine.w.any():
            remark = "No row is a support vector, so only the bias is left."
            step = Step("Take the bias", "f(x) = b", [line], remark=remark)
        else:
            step = _weight_step(kernel, machine.w, machine.bias, x, names, label)
        return Scored([step], step.lines[-1].value, [])

    K = kernel(x[None], vectors)[0]
    terms = machine.dual * K
    order = np.argsort(-np.abs(terms), kind="stable")[:MOST_TERMS]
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
    return Scored(steps, score, machine.rows[order].tolist())


def distance_step(w: Floats, score: float) -> Step:
    length = Line("‖w‖", sqrt(_lumped([number(weight) ** 2 for weight in w])))
    lines = [
        length,
        Line("distance to the boundary", absolute(score) / length.value),
        Line("width of the margin", number(2) / length.value),
    ]
    formula = r"\text{distance} = \frac{|f(x)|}{\lVert w \rVert}"
    return Step("Turn the score into a distance", formula, lines)


def _lumped(terms: list[Expression]) -> Expression:
    """The sum of the terms; of many, the largest and then the rest as one number."""
    return short_total(np.array([term.value for term in terms]), terms.__getitem__)


def _kernel_step(kernel: Kernel, vector: Floats, x: Floats, row: int) -> Step:
    pairs = list(zip(vector, x, strict=True))
    if kernel.name == "rbf":
        first = Line("squared distance", _lumped([(number(s) - value) ** 2 for s, value in pairs]))
        lines = [first, Line("K", exp(number(-kernel.gamma) * first.value))]
    else:
        first = Line("dot product", _lumped([number(s) * value for s, value in pairs]))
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
        "α": np.abs(machine.dual[shown]).tolist(),
        "y": np.sign(machine.dual[shown]).astype(int).tolist(),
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
        Step("Weigh each support vector", r"\alpha_i y_i K(s_i, x)", table=table, remark=signs),
        Step("Add the terms and the bias", r"f(x) = \sum_i \alpha_i y_i K(s_i, x) + b", lines),
    ]


def _w_step(machine: Machine, vectors: Floats, names: Names) -> Step:
    assert machine.w is not None
    lines = []
    for feature in largest(machine.w)[0]:
        column = vectors[:, feature]
        shown, rest = largest(machine.dual * column)
        terms = [number(machine.dual[index]) * column[index] for index in shown]
        if len(rest):
            terms.append(number(float(machine.dual[rest] @ column[rest])))
        lines.append(Line(f"w for {names.features[feature]}", total(terms)))
    lines.append(Line("b", number(machine.bias)))
    title = "With a linear kernel, the support vectors add up to one vector"
    return Step(title, r"w = \sum_i \alpha_i y_i s_i", lines)


def _weight_step(
    kernel: Kernel, w: Floats, bias: float, x: Floats, names: Names, label: str
) -> Step:
    linear = kernel.name == "linear"
    features = names.features if linear else [f"φ{index + 1}" for index in range(len(w))]
    terms = term_lines(w, kernel.features(x[None])[0], features)
    score = Line(label, total([*(term.value for term in terms), bias]))
    formula = r"f(x) = w \cdot x + b" if linear else r"f(x) = w \cdot \varphi(x) + b"
    remark = "" if linear else "φ lists the products of features that the kernel stands for."
    return Step("Score the point with w", formula, [*terms, score], remark=remark)
