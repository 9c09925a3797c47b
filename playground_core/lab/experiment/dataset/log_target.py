"""Fitting the logarithm of a skewed target, and turning the predictions back."""

from dataclasses import dataclass

import numpy as np

from playground_core.lab.experiment.tables.table import Column
from playground_core.validation.checks import LARGEST_VALUE, Floats
from playground_core.validation.refusal import Refusal

# The usual rule of thumb for a highly skewed distribution.
_HIGH_SKEWNESS = 1


@dataclass(frozen=True)
class Logarithm:
    """ln(y + shift). The shift is 1 for a target that has zeros, and otherwise 0."""

    shift: int

    @classmethod
    def for_target(cls, target: Column) -> "Logarithm":
        if (target.values < 0).any():
            raise Refusal(
                f"{target.name} has negative values, which have no logarithm. Set Log of the "
                "target to No.",
                "data.log_target",
            )
        return cls(int((target.values == 0).any()))

    def of(self, y: Floats) -> Floats:
        return np.log1p(y) if self.shift else np.log(y)

    def undo(self, logs: Floats) -> Floats:
        logs = np.minimum(logs, np.log(LARGEST_VALUE))  # An extrapolation could overflow.
        return np.expm1(logs) if self.shift else np.exp(logs)

    def name(self, target: str) -> str:
        return f"ln(1 + {target})" if self.shift else f"ln({target})"


def is_skewed(target: Column) -> bool:
    """Whether it has a long tail of large values, which its logarithm would shorten."""
    y = target.values[~np.isnan(target.values)]
    if not target.is_number or target.origin or target.n_distinct < 3 or y.min() < 0:
        return False
    return _skewness(y) > max(_HIGH_SKEWNESS, abs(_skewness(Logarithm.for_target(target).of(y))))


def _skewness(y: Floats) -> float:
    deviations = (y - y.mean()) / (np.ptp(y) or 1)
    return float(np.mean(deviations**3) / (deviations.std() ** 3 or 1))
