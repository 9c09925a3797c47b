"""Weights that the user gave. They go by name, so that none can land on another input."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.checks import Floats
from playground_core.lab.catalogue.controls import parse_number
from playground_core.lab.experiment.table import as_text
from playground_core.phrases import listed

INTERCEPT = "intercept"
# Any more can't be typed one by one.
MOST_WEIGHTS = 40

# Shaped as the weights are: (outputs, 1 + inputs), with the intercept first.
WeightNames = list[list[str]]


def weight_names(inputs: Sequence[str], classes: Sequence[Any] = ()) -> WeightNames:
    """Two classes share one row of weights, and more have one each."""
    terms: dict[str, None] = {}
    for name in (INTERCEPT, *inputs):
        while name in terms:  # A column may be called x² beside the square of x.
            name += "*"
        terms[name] = None
    if len(classes) < 3:
        return [list(terms)]
    return [[f"{label}: {term}" for term in terms] for label in classes]


def by_name(given: Sequence[str] | None) -> dict[str, float]:
    return dict(zip(given[::2], map(parse_number, given[1::2]), strict=True)) if given else {}


def read_weights(given: Sequence[str] | None, names: WeightNames) -> Floats:
    """One that is not given is 0."""
    known = by_name(given)
    return np.array([[known.get(name, 0.0) for name in row] for row in names])


def write_weights(weights: Floats, names: WeightNames) -> tuple[str, ...]:
    """The first is always there, so that all zeros differ from no weights at all."""
    pairs = zip((name for row in names for name in row), weights.ravel().tolist(), strict=True)
    kept = [pair for at, pair in enumerate(pairs) if pair[1] or not at]
    return tuple(part for name, weight in kept for part in (name, as_text(weight + 0.0)))


def unused_note(given: Sequence[str] | None, names: WeightNames, whose: str) -> list[str]:
    known = {name for row in names for name in row}
    unused = [name for name, weight in by_name(given).items() if weight and name not in known]
    if not unused:
        return []
    return [f"{whose} for {listed(unused, 4)} is left out, as the model has no such input now."]
