"""A network's first weights: drawn at random, or given."""

import numbers
from itertools import pairwise
from typing import Any

import numpy as np

from playground_core.neural.network import Layer
from playground_core.validation import checks
from playground_core.validation.refusal import Refusal

LARGEST_GIVEN = 1e6


def legacy_rng(random_state: Any) -> np.random.RandomState:
    """scikit-learn's generator, so that a seed gives its starting weights and its batches."""
    if isinstance(random_state, numbers.Integral) and 0 <= int(random_state) < 2**32:
        return np.random.RandomState(int(random_state))
    return np.random.RandomState(checks.make_rng(random_state).bit_generator)


def glorot_start(sizes: tuple[int, ...], gain: float, rng: np.random.RandomState) -> list[Layer]:
    """Uniform within ±√(gain / (units below + units)), which keeps each layer's sums moderate."""
    layers = []
    for below, units in pairwise(sizes):
        bound = np.sqrt(gain / (below + units))
        layers.append(
            (rng.uniform(-bound, bound, (below, units)), rng.uniform(-bound, bound, units))
        )
    return layers


def given_start(sizes: tuple[int, ...], given: Any) -> list[Layer]:
    """The layers from one list of numbers: for each unit, its weights and then its bias."""
    try:
        values = checks.check_values(given, "weights_init")
    except ValueError as error:
        raise Refusal("The starting weights (weights_init) must be a list of numbers.") from error
    if np.abs(values).max() > LARGEST_GIVEN:
        raise Refusal("A starting weight is beyond ±1e6. Start nearer 0.")
    counts = [(below + 1) * units for below, units in pairwise(sizes)]
    if len(values) != sum(counts):
        raise Refusal(
            f"A {'-'.join(map(str, sizes))} network needs {sum(counts):,} starting weights, and "
            f"{len(values):,} are given. They go unit by unit: its weights, then its bias. "
            "Give that many, or none."
        )
    parts = np.split(values, np.cumsum(counts)[:-1])
    tables = [part.reshape(units, -1) for part, units in zip(parts, sizes[1:], strict=True)]
    return [(table[:, :-1].T, table[:, -1]) for table in tables]
