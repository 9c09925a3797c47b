"""Generated data sets for regression."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playground_core.validation.checks import Floats, check_choice, check_number, make_rng

SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "line": lambda x: 1 + 0.8 * x,
    "sine": lambda x: 2 * np.sin(1.5 * x),
    "step": lambda x: np.select([x < -1, x < 1], [-1.5, 2.0], 0.0),
    "cubic": lambda x: 0.3 * x**3 - 1.5 * x,
}
OUTLIER_DROP = (5, 8)


def plane(X: Floats) -> Floats:
    return 2 * X[:, 0] + 0.5 * X[:, 1]


def saddle(X: Floats) -> Floats:
    return X[:, 0] ** 2 - X[:, 1] ** 2


def make_curve(
    n_samples: int = 100,
    *,
    shape: str = "line",
    noise: float = 0.0,
    growing_noise: bool = False,
    outliers: float = 0.0,
    random_state: Any = None,
) -> tuple[Floats, Floats]:
    """One feature from −3 to 3. The share `outliers` of the rows, on the right, lie far below."""
    check_choice("shape", shape, SHAPES)
    check_number("outliers", outliers, 0, 0.5)
    rng = _checked_rng(n_samples, noise, random_state)
    x = rng.uniform(-3, 3, n_samples)
    spread = noise * (x + 3) / 3 if growing_noise else noise
    y = SHAPES[shape](x) + spread * rng.standard_normal(n_samples)
    stray = np.argsort(-x - 3 * rng.random(n_samples))[: round(outliers * n_samples)]
    y[stray] -= rng.uniform(*OUTLIER_DROP, n_samples)[stray]
    return x[:, None], y


def make_collinear(
    n_samples: int = 100, *, noise: float = 0.0, correlation: float = 0.98, random_state: Any = None
) -> tuple[Floats, Floats]:
    """y = 2·x₁ + 0.5·x₂, where the two features have that correlation."""
    check_number("correlation", correlation, -1, 1)
    rng = _checked_rng(n_samples, noise, random_state)
    first, other, error = rng.standard_normal((3, n_samples))
    second = correlation * first + np.sqrt(1 - correlation**2) * other
    X = np.column_stack([first, second])
    return X, plane(X) + noise * error


def make_saddle(
    n_samples: int = 100, *, noise: float = 0.0, random_state: Any = None
) -> tuple[Floats, Floats]:
    """y = x₁² − x₂², for features from −2 to 2."""
    rng = _checked_rng(n_samples, noise, random_state)
    X = rng.uniform(-2, 2, (n_samples, 2))
    return X, saddle(X) + noise * rng.standard_normal(n_samples)


def _checked_rng(n_samples: int, noise: float, random_state: Any) -> np.random.Generator:
    check_number("n_samples", n_samples, 1, integer=True)
    check_number("noise", noise, 0)
    return make_rng(random_state)
