"""Writes numbers as people read them."""

import math
from collections.abc import Iterable

SHOWN_DIGITS = 4


def show(value: float, digits: int = SHOWN_DIGITS) -> str:
    """A number as people read it. Digits before the decimal point are never rounded away."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 10**digits <= abs(value) + 0.5 and abs(value) < 1e15:
        return f"{value:.0f}".replace("-", "−")
    text = f"{value + 0.0:.{digits}g}"
    if float(text) == value and abs(value) < 1e15:
        text = repr(float(value) + 0.0).removesuffix(".0")
    return text.replace("e-0", "e-").replace("e+", "e").replace("-", "−")


def show_result(value: float, digits: int = SHOWN_DIGITS) -> str:
    """As `show`, but a rounded result keeps its trailing zeros: 6.940, not 6.94."""
    short, padded = show(value, digits), f"{value:#.{digits}g}".removesuffix(".")
    longer = f"{value:#.{digits + 1}g}"
    if longer.endswith("5") and math.isclose(value, float(longer), rel_tol=1e-12):
        # People round a half-way value such as 3.0625 up and floats may not, so it is not rounded.
        return show(value, digits + 1)
    # Variance smoothing and solvers add errors of up to this size to a round number.
    is_exact = math.isclose(value, float(padded), rel_tol=1e-7)
    return short if is_exact or "e" in padded or math.isnan(value) else padded.replace("-", "−")


def show_apart(values: Iterable[float]) -> list[str]:
    """The values as text, with the fewest digits that make different values look different."""
    numbers = list(map(float, values))
    for digits in range(SHOWN_DIGITS, 18):
        texts = [show(number, digits) for number in numbers]
        if len(set(texts)) == len(set(numbers)):
            break
    return texts
