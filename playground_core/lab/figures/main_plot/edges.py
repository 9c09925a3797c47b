"""The decision boundary with one feature: the few x values at which the prediction changes."""

import math
from collections.abc import Callable

import numpy as np

from playground_core.formatting import show
from playground_core.lab.experiment.fit.scene import LINE_SPAN, Scene
from playground_core.lab.figures.basics import Spec, line, segments
from playground_core.lab.figures.palette import INK
from playground_core.validation.checks import Array, Floats

_PARTS, _ROUNDS = 32, 3
_MAX_REFINED = 40
# The share of the plot's width that a character takes on a phone.
_LETTER = 0.027
_LABEL_HEIGHTS = (1.05, 1.105)
_MAX_STRONG = 6


def changes(xs: Floats, labels: Array, decide: Callable[[Floats], Array]) -> Floats:
    """Where `decide` changes, given its `labels` at `xs`, narrowed down between those."""
    at = np.flatnonzero(labels[1:] != labels[:-1])
    low, high, before = xs[at], xs[at + 1], labels[at]
    for _ in range(_ROUNDS if 0 < len(at) <= _MAX_REFINED else 0):
        tried = np.linspace(low, high, _PARTS + 1, axis=1)
        differs = decide(tried.ravel()).reshape(tried.shape) != before[:, None]
        differs[:, 0], differs[:, -1] = False, True
        first, each = differs.argmax(axis=1), np.arange(len(at))
        low, high = tried[each, first - 1], tried[each, first]
    return (low + high) / 2


def uprights(places: Floats) -> tuple[Floats, Floats]:
    ends = [np.column_stack([places, np.full(len(places), y)]) for y in (LINE_SPAN[0], 1.02)]
    return segments(*ends)


def boundary(places: Floats, name: str) -> Spec:
    """A vertical line at each place. Many lines are drawn thin, or they would hide the curve."""
    width = 1.8 if len(places) <= _MAX_STRONG else 0.6
    return line(*uprights(places), INK, width, name=name, legendrank=1150)


def labels(scene: Scene, places: Floats) -> list[Spec]:
    """Each place's value above it, if there is room for them all."""
    column, (left, right) = scene.columns[0], scene.window[:2]
    if not column.is_number or column.origin or not 0 < len(places) <= _MAX_REFINED:
        return []
    decimals = 3 - math.floor(math.log10(right - left))
    # Four digits, as in the calculation, or more if that is too few to tell places apart.
    texts = [
        show(round(place, decimals + 2), max(4, decimals + _magnitude(place) - 1))
        for place in places.tolist()
    ]
    room = _LETTER * (right - left) * (max(map(len, texts)) + 1)
    spots = places.clip(left + room / 2, right - room / 2)
    for rows in 1, 2:  # Close neighbours take turns on two rows.
        if (spots[rows:] - spots[:-rows] >= room).all():
            trace = line(spots, np.resize(_LABEL_HEIGHTS[:rows], len(spots)))
            return [trace | {"mode": "text", "text": texts, "textfont": {"color": INK, "size": 13}}]
    return []


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) + 1 if value else 0
