"""Generated data sets for classification and clustering.

In every maker, `imbalance` is how many times larger the first class is than the last, and
`label_noise` is the share of rows that are given another class's label.
"""

from typing import Any

import numpy as np

from playground_core.validation.checks import Floats, Ints, check_number, make_rng

Sample = tuple[Floats, Ints]

# Age and salary: where each starts, how far it runs, and its weight in the inclination to buy.
LOWEST, RANGES, INCLINATION = (18, 15_000), (47, 135_000), (3, 1.5)
INCLINATION_SD = 0.3
# The number of words in a message, less one, is Poisson with a mean in this range.
MORE_WORDS = (1, 14)
# For each class, the chance that a word is the first of the two.
FIRST_WORD = (0.75, 0.3)
# The directions along the stretched groups and across them.
SLANT, STRETCH = ((0.8, 0.6), (-0.6, 0.8)), 2.2
UNEQUAL_SPREADS = (1.7, 0.4, 0.4)


def make_moons(
    n_samples: int = 100,
    *,
    noise: float | None = None,
    imbalance: float = 1,
    label_noise: float = 0,
    random_state: Any = None,
) -> Sample:
    """Two interleaved half circles."""
    rng = make_rng(random_state)
    y, along = _classes(n_samples, 2, imbalance)
    X = _on_circle(np.pi * along)
    X[y == 1] = [1, 0.5] - X[y == 1]
    return _finish(X, y, noise, label_noise, rng)


def make_circles(
    n_samples: int = 100,
    *,
    noise: float | None = None,
    factor: float = 0.8,
    imbalance: float = 1,
    label_noise: float = 0,
    random_state: Any = None,
) -> Sample:
    """A circle of radius 1 around one of radius `factor`."""
    check_number("factor", factor, 0, 1)
    rng = make_rng(random_state)
    y, along = _classes(n_samples, 2, imbalance, closed=True)
    X = _on_circle(2 * np.pi * along) * np.where(y == 0, 1, factor)[:, None]
    return _finish(X, y, noise, label_noise, rng)


def make_blobs(
    n_samples: int = 100,
    *,
    centers: int = 3,
    cluster_std: float = 1.0,
    imbalance: float = 1,
    label_noise: float = 0,
    random_state: Any = None,
) -> Sample:
    """Round groups about `centers` random centres, which keep apart from each other."""
    rng = make_rng(random_state)
    check_number("cluster_std", cluster_std, 0)
    y, _ = _classes(n_samples, centers, imbalance)
    return _finish(_spread_centres(centers, rng)[y], y, cluster_std, label_noise, rng)


def make_xor(
    n_samples: int = 100,
    *,
    noise: float | None = None,
    imbalance: float = 1,
    label_noise: float = 0,
    random_state: Any = None,
) -> Sample:
    """Groups at (±1, ±1); class 1 where the signs differ."""
    rng = make_rng(random_state)
    y, _ = _classes(n_samples, 2, imbalance)
    side = np.where(np.arange(n_samples) % 2, 1.0, -1.0)
    X = np.column_stack([side, np.where(y == 1, -side, side)])
    return _finish(X, y, noise, label_noise, rng)


def make_spirals(
    n_samples: int = 100,
    *,
    n_classes: int = 2,
    noise: float | None = None,
    imbalance: float = 1,
    label_noise: float = 0,
    random_state: Any = None,
) -> Sample:
    """One arm per class, winding out from the centre."""
    rng = make_rng(random_state)
    y, along = _classes(n_samples, n_classes, imbalance)
    radius = np.sqrt(0.02 + 0.98 * along)  # The root spaces the points evenly along an arm.
    X = 2 * radius[:, None] * _on_circle(2 * np.pi * (3 * radius + y) / n_classes)
    return _finish(X, y, noise, label_noise, rng)


def make_gaussians(
    n_samples: int = 100,
    *,
    n_classes: int = 2,
    noise: float = 1.0,
    spread_ratio: float = 1,
    imbalance: float = 1,
    label_noise: float = 0,
    random_state: Any = None,
) -> Sample:
    """Overlapping Gaussians; the first class is `spread_ratio` times as wide as the last."""
    check_number("noise", noise, 0)
    check_number("spread_ratio", spread_ratio, 0, above=True)
    rng = make_rng(random_state)
    y, _ = _classes(n_samples, n_classes, imbalance)
    centres = 0.6 * (n_classes + 0.2) * _on_circle(2 * np.pi * (y / n_classes + 0.6))
    spread = noise * relative_spreads(n_classes, spread_ratio)[y]
    X = centres + spread[:, None] * rng.standard_normal((n_samples, 2))
    return _finish(X, y, None, label_noise, rng)


def relative_spreads(n_classes: int, spread_ratio: float) -> Floats:
    return spread_ratio ** (0.4 - np.arange(n_classes) / max(n_classes - 1, 1))


def make_age_salary(
    n_samples: int = 100,
    *,
    noise: float = 1.0,
    imbalance: float = 1,
    label_noise: float = 0,
    random_state: Any = None,
) -> Sample:
    """Invented customers: age in years, salary in the tens of thousands, and who bought."""
    check_number("noise", noise, 0)
    rng = make_rng(random_state)
    y, _ = _classes(n_samples, 2, imbalance)
    shares = rng.random((2, n_samples)).T
    inclination = shares @ INCLINATION + INCLINATION_SD * noise * rng.standard_normal(n_samples)
    age, salary = (LOWEST + shares * RANGES).T
    X = np.column_stack([np.round(age), np.round(salary, -2)])
    return _finish(X[np.argsort(inclination)], y, None, label_noise, rng)


def make_counts(
    n_samples: int = 100, *, imbalance: float = 1, label_noise: float = 0, random_state: Any = None
) -> Sample:
    """How often two words occur in a message; each class favours one of them."""
    rng = make_rng(random_state)
    y, _ = _classes(n_samples, 2, imbalance)
    lengths = 1 + rng.poisson(rng.uniform(*MORE_WORDS, n_samples))
    first = rng.binomial(lengths, np.take(FIRST_WORD, y))
    X = np.column_stack([first, lengths - first]).astype(float)
    return _finish(X, y, None, label_noise, rng)


def make_stretched(n_samples: int = 100, *, noise: float = 0.4, random_state: Any = None) -> Sample:
    """Three long, thin, slanted groups side by side."""
    rng = make_rng(random_state)
    y, _ = _classes(n_samples, 3, 1)
    along, across = STRETCH * rng.standard_normal(n_samples), STRETCH * (y - 1)
    X = np.outer(along, SLANT[0]) + np.outer(across, SLANT[1])
    return _finish(X, y, noise, 0, rng)


def make_unequal_blobs(
    n_samples: int = 100, *, noise: float = 1.0, random_state: Any = None
) -> Sample:
    """One large, wide group beside two small, tight ones."""
    check_number("noise", noise, 0)
    rng = make_rng(random_state)
    y, _ = _classes(n_samples, 3, 16)
    centres, spreads = np.array([[-2, 0], [4, 1.2], [4, -1.2]]), noise * np.array(UNEQUAL_SPREADS)
    X = centres[y] + spreads[y, None] * rng.standard_normal((n_samples, 2))
    return _finish(X, y, None, 0, rng)


def _classes(
    n_samples: int, n_classes: int, imbalance: float, closed: bool = False
) -> tuple[Ints, Floats]:
    """Each row's class, in order, and how far along its class it lies, from 0 to 1."""
    check_number("The number of classes", n_classes, 1, integer=True)
    check_number("n_samples", n_samples, n_classes, integer=True)
    check_number("imbalance", imbalance, 1)
    weights = np.geomspace(imbalance, 1, n_classes)
    sizes = np.maximum(1, np.floor(n_samples * weights / weights.sum() + 1e-9)).astype(int)
    sizes[: max(n_samples - sizes.sum(), 0)] += 1
    while sizes.sum() > n_samples:
        sizes[np.argmax(sizes)] -= 1
    along = np.concatenate([np.linspace(0, 1, size, endpoint=not closed) for size in sizes])
    return np.repeat(np.arange(n_classes), sizes), along


def _on_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _spread_centres(count: int, rng: np.random.Generator) -> Floats:
    """Each centre is the farthest, of a few random candidates, from those already chosen."""
    centres = [5 * _on_circle(rng.uniform(0, 2 * np.pi, 1))[0]]
    while len(centres) < count:
        candidates = rng.uniform(-6, 6, (20, 2))
        distances = np.linalg.norm(candidates[:, None] - np.array(centres), axis=2).min(axis=1)
        centres.append(candidates[np.argmax(np.minimum(distances, 7))])
    return np.array(centres)


def _finish(
    X: Floats, y: Ints, noise: float | None, label_noise: float, rng: np.random.Generator
) -> Sample:
    """Add noise and shuffle. The draws are the same at any noise, so points move smoothly."""
    noise = 0 if noise is None else noise
    check_number("noise", noise, 0)
    check_number("label_noise", label_noise, 0, 1)
    X = X + noise * rng.standard_normal(X.shape)
    order, n_classes = rng.permutation(len(y)), y.max() + 1
    X, y = X[order], y[order]
    mislabelled = rng.permutation(len(y)) < round(label_noise * len(y))
    shift = rng.integers(1, max(n_classes, 2), len(y))
    return X, np.where(mislabelled, (y + shift) % n_classes, y)
