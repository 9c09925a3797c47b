"""Distances written out, for the working of every model that measures."""

import numpy as np

from playground_core.arithmetic import Expression, absolute, number, sqrt
from playground_core.checks import Floats
from playground_core.distances import magnifier
from playground_core.phrases import short_total
from playground_core.working import Line

FORMULAS = {
    "euclidean": r"d = \sqrt{\sum_j (x_j - z_j)^2}",
    "manhattan": r"d = \sum_j |x_j - z_j|",
    "cosine": r"d = 1 - \frac{x \cdot z}{\lVert x \rVert \, \lVert z \rVert}",
}


def distance_line(label: str, x: Floats, z: Floats, metric: str) -> Line:
    if metric == "manhattan":
        return Line(label, short_total(np.abs(x - z), lambda j: absolute(number(x[j]) - z[j])))
    if metric == "cosine":
        return Line(label, _cosine(x, z))
    zoom = magnifier(x - z) if (x != z).any() else 1

    def square(j: int) -> Expression:
        gap = number(x[j]) - z[j]
        return (gap if zoom == 1 else gap * zoom) ** 2

    root = sqrt(short_total(((x - z) * zoom) ** 2, square))
    return Line(label, root if zoom == 1 else root / zoom)


def _cosine(x: Floats, z: Floats) -> Expression:
    if not (x.any() and z.any()):
        return number(1)
    x, z = x * magnifier(x), z * magnifier(z)

    def length(point: Floats) -> Expression:
        return sqrt(short_total(point**2, lambda j: number(point[j]) ** 2))

    product = short_total(x * z, lambda j: number(x[j]) * z[j])
    distance = number(1) - product / (length(x) * length(z))
    # Rounding leaves a trace, of either sign, where the directions are the same.
    return distance if distance.value > 1e-15 else number(0)
