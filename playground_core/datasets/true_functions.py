"""Each generator's true function, and its irreducible error: the noise that no model can predict.

A function here takes the parameters of the generator that it is named after.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core.datasets import regression as made
from playground_core.validation.checks import Floats


@dataclass(frozen=True)
class TrueFunction:
    # E[y | x], which has the lowest squared error of all predictions.
    mean: Callable[[Floats], Floats]
    # That error: the variance of y about the mean, averaged over x.
    noise: float
    # The curve that most rows follow, if outliers pull the mean off it.
    without_outliers: Callable[[Floats], Floats] | None = None


def curve(
    shape: str, noise: float, growing_noise: bool = False, outliers: float = 0, **params: Any
) -> TrueFunction:
    def plain(X: Floats) -> Floats:
        return made.SHAPES[shape](X[:, 0])

    # The growing spread is noise × a number that is uniform from 0 to 2.
    variance = noise**2 * (4 / 3 if growing_noise else 1)
    if not (share := round(outliers * params["n_samples"]) / params["n_samples"]):
        return TrueFunction(plain, variance)

    # The outliers are the rows with the highest x + 3u, which has a trapezium for its density.
    bar = 6 - np.sqrt(36 * share) if share <= 0.25 else 4.5 - 6 * share

    def chance(xs: Floats) -> Floats:
        return ((xs + 3 - bar) / 3).clip(0, 1)

    low, high = made.OUTLIER_DROP
    drop, squared_drop = (low + high) / 2, (low**2 + low * high + high**2) / 3
    chances = chance((np.arange(3000) + 0.5) / 500 - 3)
    variance += float(np.mean(chances * squared_drop - (chances * drop) ** 2))
    return TrueFunction(lambda X: plain(X) - drop * chance(X[:, 0]), variance, plain)


def collinear(noise: float, **params: Any) -> TrueFunction:
    return TrueFunction(made.plane, noise**2)


def saddle(noise: float, **params: Any) -> TrueFunction:
    return TrueFunction(made.saddle, noise**2)
