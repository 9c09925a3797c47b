"""Distances and long sums written out, for the working of every model that measures."""

from collections.abc import Callable, Iterable

import numpy as np

from playground_core.arithmetic import Expression, absolute, number, show, sqrt, total
from playground_core.checks import Floats
from playground_core.distances import magnifier
from playground_core.working import Line

MOST_SHOWN = 12
FORMULAS = {
    "euclidean": r"d = \sqrt{\sum_j (x_j - z_j)^2}",
    "manhattan": r"d = \sum_j |x_j - z_j|",
    "cosine": r"d = 1 - \frac{x \cdot z}{\lVert x \rVert \, \lVert z \rVert}",
}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def top_percent(probabilities: Floats) -> str:
    """The largest probability, never rounded up to a certainty."""
    if probabilities.max() > 0.999 and np.count_nonzero(probabilities) > 1:
        return "over 99.9%"
    return f"{show(100 * probabilities.max(), 3)}%"


def listed(names: Iterable[object]) -> str:
    """a, b and c"""
    *others, last = map(str, names)
    return f"{', '.join(others)} and {last}" if others else last


def short_total(values: Floats, term: Callable[[int], Expression]) -> Expression:
    """The sum of `values`: the largest are written out by `term`, and the rest as one number."""
    if len(values) <= MOST_SHOWN + 1:
        return total(map(term, range(len(values))))
    order = np.argsort(-np.abs(values), kind="stable")
    shown, rest = np.sort(order[:MOST_SHOWN]), values[order[MOST_SHOWN:]].sum()
    return total([*map(term, shown.tolist()), rest])


def shortening_remark(count: int, noun: str) -> str:
    """What `short_total` did to a sum of `count` terms."""
    if count <= MOST_SHOWN + 1:
        return ""
    return f"The last term of each sum stands for the other {plural(count - MOST_SHOWN, noun)}."


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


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
