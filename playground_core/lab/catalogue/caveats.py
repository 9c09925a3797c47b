"""Why scikit-learn's scores for a model may differ from ours, and when each reason applies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core.validation.checks import Array


@dataclass(frozen=True)
class Case:
    """One fitted model, with the rows as it sees them."""

    model: Any
    X_train: Array
    y_train: Array
    X: Array
    has_powers: bool
    threshold: float | None

    @property
    def n_classes(self) -> int:
        return len(np.unique(self.y_train))

    @property
    def is_unscaled(self) -> bool:
        spreads = self.X_train.std(axis=0)
        unequal = (spreads > 0) & (30 * spreads < spreads.max())
        return bool(np.abs(self.X_train).max() > 10 or unequal.any())


@dataclass(frozen=True)
class Caveat:
    reason: str
    applies: Callable[[Case], Any] = lambda case: True


def random_draws(applies: Callable[[Case], Any] = lambda case: True) -> Caveat:
    return Caveat("scikit-learn draws different random numbers", applies)


def slow_unscaled(strains: Callable[[Case], bool]) -> Caveat:
    return Caveat(
        "scikit-learn's solver can be very slow, or fail to converge, on unscaled data",
        lambda case: strains(case) and case.is_unscaled,
    )
