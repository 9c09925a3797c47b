"""Predictions for values beyond any that the model was trained on."""

from collections.abc import Sequence

import numpy as np

from playground_core.explanation.phrases import counted, listed
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.validation.checks import Array, Floats


def outside(dataset: Dataset, values: Floats) -> Array:
    """For rows of feature values, whether each cell is a number outside the training range."""
    seen = dataset.values[dataset.train]
    low, high = np.fmin.reduce(seen), np.fmax.reduce(seen)
    is_number = np.array([column.is_number for column in dataset.features])
    return is_number & ((values < low) | (values > high))


def _ranges(dataset: Dataset, features: Sequence[int]) -> str:
    columns = [dataset.features[at].take(dataset.train) for at in features]
    spans = [
        f"{c.name} ({' to '.join(c.show(end, 6) for end in c.distinct[[0, -1]])})" for c in columns
    ]
    return listed(spans, 3)


def outside_note(dataset: Dataset, values: Floats, noun: str = "row") -> str:
    """A warning, if the prediction for any of these rows is an extrapolation."""
    cells = outside(dataset, values)
    if not (count := np.count_nonzero(cells.any(axis=1))):
        return ""
    subject = (
        f"This {noun}" if len(values) == 1 else f"{count:,} of the {counted(len(values), noun)}"
    )
    return (
        f"{subject} {'lies' if count == 1 else 'lie'} outside the training range of "
        f"{_ranges(dataset, np.flatnonzero(cells.any(axis=0)).tolist())}, where the model has seen "
        "nothing and can be far off."
    )
