"""Sums written out for the working of more than one family."""

import math
from collections.abc import Sequence

import numpy as np

from playground_core.explanation.arithmetic import Expression, absolute, exp, number, sqrt, total
from playground_core.explanation.calculation import Line, Step
from playground_core.explanation.phrases import MAX_TERMS, largest, short_total
from playground_core.numerics.probabilities import level_ties
from playground_core.validation.checks import SMALLEST_SPREAD, Array, Floats

DISTANCE_FORMULAS = {
    "euclidean": r"d = \sqrt{\sum_j (x_j - z_j)^2}",
    "manhattan": r"d = \sum_j |x_j - z_j|",
    "cosine": r"d = 1 - \frac{x \cdot z}{\lVert x \rVert \, \lVert z \rVert}",
}


def term_lines(w: Floats, x: Floats, features: Sequence[str]) -> list[Line]:
    shown, rest = largest(w * x)
    lines = [Line(f"{features[j]} term", number(w[j]) * x[j]) for j in shown]
    if len(rest):
        lines.append(Line(f"the other {len(rest):,} terms", number(float(w[rest] @ x[rest]))))
    return lines


def weight_lines(w: Floats, bias: float, features: Sequence[str]) -> list[Line]:
    """The coefficients, unless there are too many to list, and the intercept."""
    pairs = zip(features if len(w) <= MAX_TERMS else (), w, strict=False)
    return [*(Line(f"w({name})", number(value)) for name, value in pairs), Line("b", number(bias))]


def distance_line(label: str, x: Floats, z: Floats, metric: str) -> Line:
    if metric == "manhattan":
        return Line(label, short_total(np.abs(x - z), lambda j: absolute(number(x[j]) - z[j])))
    if metric == "cosine":
        return Line(label, _cosine(x, z))
    return Line(label, sqrt(short_total((x - z) ** 2, lambda j: (number(x[j]) - z[j]) ** 2)))


def _cosine(x: Floats, z: Floats) -> Expression:
    if not (x.any() and z.any()):
        return number(1)
    x, z = (row if row @ row > SMALLEST_SPREAD**2 else row / abs(row).max() for row in (x, z))

    def length(point: Floats) -> Expression:
        return sqrt(short_total(point**2, lambda j: number(point[j]) ** 2))

    product = short_total(x * z, lambda j: number(x[j]) * z[j])
    distance = number(1) - product / (length(x) * length(z))
    # Rounding leaves a trace, of either sign, where the directions are the same.
    return distance if distance.value > 1e-15 else number(0)


def posterior_step(
    names: Array | Sequence[str], scores: Sequence[Line], priors: Sequence[float]
) -> tuple[Step, Floats]:
    """From each class's ln P(class, x) to P(class | x)."""
    title, best = "Turn the scores into probabilities", max(line.value for line in scores)
    if best == -math.inf:
        lines = [
            Line(f"P({name} | x)", number(prior)) for name, prior in zip(names, priors, strict=True)
        ]
        step = Step(title, lines=lines, remark="Every score is −∞, so the priors stand.")
        return step, level_ties(np.array([line.value for line in lines]))
    powers = [exp(number(line.value) - best) for line in scores]
    added = Line("total", total(powers))
    lines = [
        Line(f"P({name} | x)", power / added.value)
        for name, power in zip(names, powers, strict=True)
    ]
    step = Step(
        title,
        r"P(c \mid x) = \frac{e^{s_c - m}}{\sum_k e^{s_k - m}}",
        [added, *lines],
        remark="Taking away the best score m changes no ratio, and keeps the powers in range.",
    )
    return step, level_ties(np.array([line.value for line in lines]))
