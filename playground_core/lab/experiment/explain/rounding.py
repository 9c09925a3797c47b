"""How far rounding can move the result of a calculation by hand."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

# A student keeps at least MIN_DIGITS significant digits, and a calculator has MAX_DIGITS.
MIN_DIGITS, MAX_DIGITS = 3, 10
# There are enough digits if rounding changes no result by more than this fraction of it.
TOLERANCE = 0.01


class Rounded(NamedTuple):
    """A number, and a bound on its rounding error."""

    value: float
    error: float = 0.0

    def kept_to(self, digits: int) -> "Rounded":
        """The number rounded once more. Digits before the decimal point are never rounded away."""
        if is_round(self.value, digits) or math.isclose(self.value, round(self.value)):
            return self
        unit = min(1.0, 10.0 ** (math.floor(math.log10(abs(self.value))) + 1 - digits))
        return Rounded(self.value, self.error + unit / 2)

    @property
    def is_reliable(self) -> bool:
        return not self.value or self.error <= TOLERANCE * abs(self.value)


def is_round(value: float, digits: int = 2) -> bool:
    return not math.isfinite(value) or math.isclose(value, float(f"{value:.{digits}g}"))


def computed(compute: Callable[..., float], operands: Sequence[Rounded]) -> Rounded:
    """The result, with an error bound: the sum of the worst effects of each operand's error."""
    values = [np.float64(operand.value) for operand in operands]
    with np.errstate(all="ignore"):
        value, error = float(compute(*values)), 0.0
        for at, operand in enumerate(operands):
            moves = (-operand.error, operand.error) if operand.error else ()
            moved = (compute(*values[:at], values[at] + by, *values[at + 1 :]) for by in moves)
            effects = (abs(float(other) - value) for other in moved)
            error += max((effect for effect in effects if not math.isnan(effect)), default=0.0)
        # In a product of zeros, only errors that act together have an effect.
        together = compute(*(np.float64(part.value + part.error) for part in operands))
        error = max(error, abs(float(together) - value))
    return Rounded(value, error if math.isfinite(value) else 0.0)
