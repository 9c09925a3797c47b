"""Expressions and steps that the calculations of several families share."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from playground_core.explanation.arithmetic import Expression, absolute, exp, number, sqrt, total
from playground_core.explanation.calculation import Line, Step
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.phrases import MAX_TERMS, largest, short_total
from playground_core.numerics.probabilities import level_ties
from playground_core.validation.checks import SMALLEST_SPREAD, Array, Floats

# Past this score, a probability is too near 0 or 1 to take its logarithm from its digits.
CONFIDENT_SCORE = 20
DISTANCE_FORMULAS = {
    "euclidean": r"d = \sqrt{\sum_j (x_j - z_j)^2}",
    "manhattan": r"d = \sum_j |x_j - z_j|",
    "cosine": r"d = 1 - \frac{x \cdot z}{\lVert x \rVert \, \lVert z \rVert}",
}


def dot(w: Floats, x: Floats, *bias: float) -> Expression:
    """w · x, or w · x + b"""
    return short_total(w * x, lambda j: number(w[j]) * x[j], *bias)


def squared_length(w: Floats) -> Expression:
    """‖w‖²"""
    return short_total(w**2, lambda j: number(w[j]) ** 2)


def sigmoid_of(z: float) -> Expression:
    return number(1) / (number(1) + exp(-z))


def probability_of(scores: Floats, k: int) -> Expression:
    """The sigmoid of one score, or class k's softmax of several."""
    if len(scores) == 1:
        return sigmoid_of(scores[0])
    top = scores.max() if np.abs(scores).max() > CONFIDENT_SCORE else 0
    powers = [exp(number(score) - top if top else score) for score in scores]
    return powers[k] / total(powers)


def sigmoid_step(classes: Array, z: float) -> tuple[Step, Floats]:
    """The step from the log-odds z of the second class, and both classes' probabilities."""
    second = Line(f"P({classes[1]})", sigmoid_of(z))
    # For a large z, 1 − P would lose its digits.
    first = Line(f"P({classes[0]})", number(1) - second.value if z < 10 else sigmoid_of(-z))
    step = Step(
        "Turn the log-odds into a probability", r"P = \frac{1}{1 + e^{-z}}", [second, first]
    )
    return step, np.array([first.value, second.value])


def normalised(labels: Iterable[object], parts: Sequence[Expression]) -> tuple[list[Line], Floats]:
    """The lines that divide each part by the total, and the probabilities that result."""
    whole = Line("total", total(parts))
    pairs = zip(labels, parts, strict=True)
    shares = [Line(f"P({label})", part / whole.value) for label, part in pairs]
    return [whole, *shares], np.array([share.value for share in shares])


def descent_update(old: float, rate: float, slope: float) -> Expression:
    """w − η × gradient"""
    move = number(rate) * slope
    return (number(old) - move).with_mistake(CommonMistake.UPHILL, number(old) + move)


def score_lines(
    w: Floats, x: Floats, bias: float, features: Sequence[str], label: str
) -> list[Line]:
    """The terms of w · x, and then their total with the bias, which is called `label`."""
    terms = term_lines(w, x, features)
    return [*terms, Line(label, total([*(term.value for term in terms), bias]))]


def term_lines(w: Floats, x: Floats, features: Sequence[str]) -> list[Line]:
    """A line for each of the largest terms of w · x, and one for all the others."""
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

    distance = number(1) - dot(x, z) / (sqrt(squared_length(x)) * sqrt(squared_length(z)))
    # Equal directions must give exactly 0, in spite of rounding.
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
        step = Step(
            title, lines=lines, remark="Every score is −∞, so the probabilities are the priors."
        )
        return step, level_ties(np.array([line.value for line in lines]))
    powers = [exp(number(line.value) - best) for line in scores]
    lines, probabilities = normalised((f"{name} | x" for name in names), powers)
    step = Step(
        title,
        r"P(c \mid x) = \frac{e^{s_c - m}}{\sum_k e^{s_k - m}}",
        lines,
        remark="Subtracting the highest score m changes no ratio, and prevents overflow.",
    )
    return step, level_ties(probabilities)
