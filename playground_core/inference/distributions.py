"""The tails of Student's t. With infinite degrees of freedom it is the normal distribution."""

import math
from functools import lru_cache

_MAX_TERMS = 10_000
_HALVINGS = 60


def two_sided_p(t: float, freedom: float) -> float:
    """P(|T| ≥ |t|) = I_x(ν/2, 1/2), where x = ν / (ν + t²)."""
    if math.isnan(t):
        return math.nan
    if math.isinf(freedom):
        return math.erfc(abs(t) / math.sqrt(2))
    if math.isinf(square := t * t):
        return 0.0
    x, rest = freedom / (freedom + square), square / (freedom + square)
    return incomplete_beta(freedom / 2, 0.5, x, rest)


@lru_cache(maxsize=256)
def critical_value(level: float, freedom: float) -> float:
    """The t* such that P(|T| < t*) = level, found by bisection."""
    low, high = 0.0, 1.0
    while two_sided_p(high, freedom) > 1 - level:
        low, high = high, 2 * high
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if two_sided_p(middle, freedom) > 1 - level else (low, middle)
    return high


def incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """The regularised I_x(a, b). `rest` is 1 − x, given separately so that neither loses digits."""
    if x == 0 or rest == 0:
        return float(rest == 0)
    # The fraction converges fast only below this point. Above it, I_x(a, b) = 1 − I_rest(b, a).
    if x > (a + 1) / (a + b + 2) and rest <= (b + 1) / (a + b + 2):
        return 1 - _below(b, a, rest, x)
    return _below(a, b, x, rest)


def _below(a: float, b: float, x: float, rest: float) -> float:
    """xᵃ (1 − x)ᵇ / (a B(a, b)) over 1 + d₁ / (1 + d₂ / (1 + …)), by Lentz's method."""
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(a * math.log(x) + b * math.log(rest) - log_beta) / a
    fraction, upper, lower = 1.0, 1.0, 0.0
    for term in range(1, _MAX_TERMS):
        m = term // 2
        d = (
            (-(a + m) * (a + b + m) if term % 2 else m * (b - m))
            * x
            / ((a + term - 1) * (a + term))
        )
        upper, lower = (1 + d / upper) or 1e-300, 1 / ((1 + d * lower) or 1e-300)
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return front / fraction
