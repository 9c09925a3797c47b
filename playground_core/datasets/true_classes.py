"""Each generator's true class probabilities and its Bayes error, the lowest possible error rate.

A function here takes the parameters of the generator that it is named after.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core.datasets import classification as made
from playground_core.datasets import one_feature, tables
from playground_core.numerics.probabilities import log_sum_exp, softmax
from playground_core.validation.checks import Array, Floats

# A curved class is approximated by this many Gaussians along the curve.
_GAUSSIANS_PER_CLASS = 100
# With no noise the density is undefined, so this much is always added.
_MIN_SPREAD = 1e-3
_GRID = {1: 4000, 2: 170}
_BLOCK = 4000


@dataclass(frozen=True)
class TrueClasses:
    # ln P(class) + ln p(x | class), shaped (rows, classes), up to a constant in each row.
    log_joint: Callable[[Array], Floats]
    n_classes: int
    # ∫ p(x) · (1 − max P(class | x)) dx, before any label is swapped.
    overlap: float
    label_noise: float = 0.0

    def probabilities(self, X: Array) -> Floats:
        return self._mislabelled(softmax(self.log_joint(X)))

    @property
    def bayes_error(self) -> float:
        return float(1 - self._mislabelled(1 - self.overlap))

    def _mislabelled(self, chance: Any) -> Any:
        """The probability after label noise, which picks each other class with equal chance."""
        share = self.label_noise
        return (1 - share) * chance + share * (1 - chance) / (self.n_classes - 1)


def _mixture(
    centres: Sequence[Floats], covariances: Sequence[Floats], priors: Floats, label_noise: float = 0
) -> TrueClasses:
    """Each class is an equal mixture of Gaussians at its `centres`, with one covariance."""
    width = centres[0].shape[1]
    covariances = [own + _MIN_SPREAD**2 * np.eye(width) for own in covariances]
    roots = [np.linalg.cholesky(own) for own in covariances]

    def log_density(X: Floats, own: Floats, root: Array) -> Floats:
        z, means = np.linalg.solve(root, X.T).T, np.linalg.solve(root, own.T).T
        near = log_sum_exp(z @ means.T - (means**2).sum(axis=1) / 2) - (z**2).sum(axis=1) / 2
        return near - np.log(len(own) * root.diagonal().prod() * (2 * np.pi) ** (width / 2))

    def log_joint(X: Array) -> Floats:
        blocks = np.array_split(np.asarray(X, float), 1 + len(X) // _BLOCK)
        columns = [
            np.concatenate([log_density(block, own, root) for block in blocks])
            for own, root in zip(centres, roots, strict=True)
        ]
        return np.column_stack(columns) + np.log(priors)

    # Classes overlap only near at least two of them, so the widest one's tails are left out.
    reaches = [5 * np.sqrt(own.diagonal()) for own in covariances]
    pairs = list(zip(centres, reaches, strict=True))
    low = np.sort([own.min(axis=0) - reach for own, reach in pairs], axis=0)[1]
    high = np.sort([own.max(axis=0) + reach for own, reach in pairs], axis=0)[-2]
    if (high <= low).any():
        return TrueClasses(log_joint, len(priors), 0.0, label_noise)
    lines = np.linspace(low, high, _GRID[width]).T
    points = np.column_stack([part.ravel() for part in np.meshgrid(*lines)])
    cell = (lines[:, 1] - lines[:, 0]).prod()
    return TrueClasses(
        log_joint, len(priors), _overlap(np.exp(log_joint(points)) * cell), label_noise
    )


def _overlap(masses: Floats) -> float:
    """The Bayes error from P(place, class): the total of all but each place's largest entry."""
    return float((masses.sum(axis=1) - masses.max(axis=1)).sum())


def _priors(maker: Callable[..., made.Sample], params: dict[str, Any]) -> Floats:
    unswapped = {key: value for key, value in params.items() if key != "label_noise"}
    sizes = np.bincount(maker(**unswapped)[1])
    return sizes / sizes.sum()


def scattered(
    maker: Callable[..., made.Sample],
    noise_name: str = "noise",
    spreads: Callable[[dict[str, Any], int], Any] = lambda params, count: np.ones(count),
) -> Callable[..., TrueClasses]:
    """The true classes of a maker that adds round Gaussian noise to a fixed shape."""

    def truth(**params: Any) -> TrueClasses:
        priors, noise = _priors(maker, params), params[noise_name]
        plain = {key: params[key] for key in params.keys() - {"imbalance", "label_noise"}}
        X, y = maker(**plain | {noise_name: 0, "n_samples": _GAUSSIANS_PER_CLASS * len(priors)})
        centres = [np.unique(X[y == code], axis=0) for code in range(len(priors))]
        covariances = [(noise * own) ** 2 * np.eye(2) for own in spreads(params, len(priors))]
        return _mixture(centres, covariances, priors, params.get("label_noise", 0))

    return truth


def gaussian_spreads(params: dict[str, Any], count: int) -> Floats:
    return made.relative_spreads(count, params.get("spread_ratio", 1))


def stretched(**params: Any) -> TrueClasses:
    along, across = made.STRETCH * np.array(made.SLANT)
    covariance = np.outer(along, along) + params["noise"] ** 2 * np.eye(2)
    centres = [side * across[None] for side in (-1, 0, 1)]
    return _mixture(centres, [covariance] * 3, _priors(made.make_stretched, params))


def age_salary(**params: Any) -> TrueClasses:
    """Customers buy if their inclination is above a threshold, which the class sizes determine."""
    first, second = made.INCLINATION
    spread, share = (
        max(made.INCLINATION_SD * params["noise"], 1e-9),
        _priors(made.make_age_salary, params)[1],
    )
    tail = np.vectorize(lambda z: math.erfc(z / math.sqrt(2)) / 2, otypes=[float])
    # A sum of two uniform numbers has a density shaped like a trapezium.
    sums = (np.arange(1500) + 0.5) / 1500 * (first + second)
    weights = np.minimum(np.minimum(sums, first + second - sums), min(first, second))
    weights /= weights.sum()
    low, high = -8 * spread, first + second + 8 * spread
    for _ in range(30):
        bar = (low + high) / 2
        low, high = (bar, high) if weights @ tail((bar - sums) / spread) > share else (low, bar)

    def log_joint(X: Array) -> Floats:
        z = ((X - made.LOWEST) / made.RANGES @ made.INCLINATION - bar) / spread
        return np.log(np.column_stack([tail(z), tail(-z)]).clip(1e-300))

    overlap = float(weights @ tail(np.abs(sums - bar) / spread))
    return TrueClasses(log_joint, 2, overlap, params["label_noise"])


def counts(**params: Any) -> TrueClasses:
    priors, chances = _priors(made.make_counts, params), np.array(made.FIRST_WORD)

    def log_joint(X: Array) -> Floats:
        return np.log(priors) + X[:, :1] * np.log(chances) + X[:, 1:] * np.log(1 - chances)

    low, high = made.MORE_WORDS
    rates, overlap = low + (high - low) * (np.arange(200) + 0.5) / 200, 0.0
    for length in range(1, 50):
        chance = np.exp((length - 1) * np.log(rates) - rates - math.lgamma(length)).mean()
        first = np.arange(length + 1)
        ways = np.array([[math.comb(length, count)] for count in first], float)
        overlap += chance * _overlap(ways * np.exp(log_joint(np.c_[first, length - first])))
    return TrueClasses(log_joint, 2, overlap, params["label_noise"])


def loans(**params: Any) -> TrueClasses:
    def log_joint(X: Array) -> Floats:
        approved = tables.loan_rule(X[:, 0].astype(float), X[:, 1].astype(float), *X[:, 2:].T)
        return np.where(np.column_stack([~approved, approved]), 0.0, -700.0)

    return TrueClasses(log_joint, 2, 0.0, params["label_noise"])


def exams(**params: Any) -> TrueClasses:
    shape, scales = one_feature.HOURS_SHAPE, one_feature.HOURS_SCALES

    def log_joint(X: Array) -> Floats:
        return -X / scales - shape * np.log(scales)

    hours, step = np.linspace(0, 40, _GRID[1], retstep=True)
    shared = hours[:, None] ** (shape - 1) / math.gamma(shape) / 2
    return TrueClasses(log_joint, 2, _overlap(step * shared * np.exp(log_joint(hours[:, None]))))


def doses(**params: Any) -> TrueClasses:
    means, share = one_feature.DOSES[:, None], one_feature.DOSE_SHARES[1]
    variances = [np.array([[one_feature.DOSE_SPREAD**2]])] * 2
    return _mixture([means[[0, 2]], means[[1]]], variances, np.array([1 - share, share]))
