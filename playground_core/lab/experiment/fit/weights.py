"""Weights that the user gave. They are stored by name, so that each stays with its input."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playground_core.explanation.phrases import listed
from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.tables.references import REFERENCE
from playground_core.lab.experiment.tables.table import as_text
from playground_core.validation.checks import Floats

INTERCEPT = "intercept"
# More weights than this would be too many to type.
MAX_WEIGHTS = 40

# Shaped as the weights are: (outputs, 1 + inputs), with the intercept first.
WeightNames = list[list[str]]


def weight_names(inputs: Sequence[str], classes: Sequence[Any] = ()) -> WeightNames:
    """A name for each weight. Two classes share one row of weights, and more have one each."""
    terms: dict[str, None] = {}
    for name in (INTERCEPT, *inputs):
        while name in terms:  # A column may be called x² beside the square of x.
            name += "*"
        terms[name] = None
    if len(classes) < 3:
        return [list(terms)]
    return [[f"{label}: {term}" for term in terms] for label in classes]


def by_name(given: Sequence[str] | None, dataset: Dataset) -> dict[str, float]:
    """The weights in a setting, by their full names."""
    if not given:
        return {}
    names = given[::2]
    if any(map(REFERENCE.search, names)):
        names = _respelled(names, {short: full for full, short in _references(dataset).items()})
    return dict(zip(names, map(parse_number, given[1::2]), strict=True))


def _references(dataset: Dataset) -> dict[str, str]:
    """For an upload, the row reference that replaces each class or category in a link."""
    if dataset.file is None:
        return {}
    found = {}
    for column in dataset.features:
        for cell in column.categories or ():
            if reference := dataset.file.reference(column.name, cell):
                found[f"[{column.name} is {cell}]"] = f"[{column.name} is {reference}]"
    for label in dataset.classes:
        assert dataset.target is not None
        if reference := dataset.file.reference(dataset.target.name, label):
            found[f"{label}: "] = f"{reference}: "
    return found


def _respelled(names: Sequence[str], spellings: Mapping[str, str]) -> list[str]:
    """The names with those replacements: a class at the start, and a category anywhere."""
    if not spellings:
        return list(names)
    parts = sorted(spellings, key=len, reverse=True)
    pattern = re.compile("|".join(("" if p.endswith("]") else "^") + re.escape(p) for p in parts))
    return [pattern.sub(lambda match: spellings[match[0]], name) for name in names]


def read_weights(given: Sequence[str] | None, names: WeightNames, dataset: Dataset) -> Floats:
    """The given weights, shaped as `names` is. A weight that is not given is 0."""
    known = by_name(given, dataset)
    return np.array([[known.get(name, 0.0) for name in row] for row in names])


def write_weights(weights: Floats, names: WeightNames, dataset: Dataset) -> tuple[str, ...]:
    """The weights as a setting. The first is kept even if 0, so that the setting is not empty."""
    written = _respelled([name for row in names for name in row], _references(dataset))
    pairs = zip(written, weights.ravel().tolist(), strict=True)
    kept = [pair for at, pair in enumerate(pairs) if pair[1] or not at]
    return tuple(part for name, weight in kept for part in (name, as_text(weight + 0.0)))


def unused_note(
    given: Sequence[str] | None, names: WeightNames, dataset: Dataset, whose: str
) -> list[str]:
    known = {name for row in names for name in row}
    weights = by_name(given, dataset)
    unused = [name for name, weight in weights.items() if weight and name not in known]
    if not unused:
        return []
    return [f"{whose} for {listed(unused, 4)} is left out, as the model has no such input now."]
