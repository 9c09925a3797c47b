"""Lloyd's algorithm, for several starts side by side.

Centres are shaped (starts, clusters, features), and labels (starts, rows).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from playground_core.checks import Array, Bools, Floats, Ints
from playground_core.distances import squared_distances_to

# Squared distances within this ratio differ only by rounding.
TIE_RATIO = 1 + 1e-11


@dataclass(frozen=True)
class Round:
    """The starts that are still running, after `iteration` moves and an assignment."""

    iteration: int
    starts: Ints
    centres: Floats
    labels: Array
    inertia: Floats
    converged: Bools


def first_nearest(squared: Floats) -> tuple[Array, Floats]:
    """Which entry along the first axis is least (the first, in a tie), and its value."""
    k, least = len(squared), squared.min(axis=0)
    # The same as an argmin, which is slow along a short axis.
    countdown = np.arange(k, 0, -1, dtype=np.min_scalar_type(k)).reshape(-1, *[1] * least.ndim)
    return k - ((squared <= least * TIE_RATIO) * countdown).max(axis=0), least


class Lloyd:
    """One table, prepared for many rounds."""

    def __init__(self, X: Floats) -> None:
        self.X = X
        self.squared_distances = squared_distances_to(X)
        # Sums are taken from the first row, so that a huge offset costs no digits.
        self.shifted = np.ascontiguousarray((X - X[0]).T)
        self.variance = self.shifted.var(axis=1).mean()

    def rounds(self, centres: Floats, tol: float) -> Iterator[Round]:
        """Assign each row to its nearest centre, move each centre to its rows' mean, repeat."""
        starts, shift = np.arange(len(centres)), np.full(len(centres), np.inf)
        for iteration in count():
            labels, squared = self.assign(centres)
            means, sizes = self.means(labels, centres.shape[1])
            filled = sizes.all(axis=1)
            converged = filled & (shift <= tol * self.variance)
            yield Round(iteration, starts, centres, labels, squared.sum(axis=1), converged)
            if converged.all():
                return
            for start in np.flatnonzero(~filled):
                reseeded = reseed(labels[start], squared[start], sizes[start])
                means[start] = self.means(reseeded[None], centres.shape[1])[0][0]
            shift = ((means - centres) ** 2).sum(axis=(1, 2))
            starts, centres, shift = starts[~converged], means[~converged], shift[~converged]

    def assign(self, centres: Floats) -> tuple[Array, Floats]:
        """Each row's nearest centre, and its squared distance to it."""
        return first_nearest(self._squared(centres).transpose(1, 0, 2))

    def means(self, labels: Array, k: int) -> tuple[Floats, Ints]:
        """The mean and the number of the rows in each cluster."""
        members = labels[:, None, :] == np.arange(k, dtype=labels.dtype)[:, None]
        members = members.reshape(-1, len(self.X)).astype(np.float64)
        sizes, sums = members.sum(axis=1), members @ self.shifted.T
        means = self.X[0] + sums / np.maximum(sizes, 1)[:, None]
        return means.reshape(len(labels), k, -1), sizes.reshape(len(labels), k).astype(np.intp)

    def random_starts(self, n_starts: int, k: int, rng: np.random.Generator) -> Floats:
        return self.X[
            np.array([rng.choice(len(self.X), k, replace=False) for _ in range(n_starts)])
        ]

    def spread_starts(self, n_starts: int, k: int, rng: np.random.Generator) -> Floats:
        """k-means++: a row's chance to be the next centre is its squared distance to the nearest.

        A few rows are drawn each time, and the one that leaves the least inertia is kept.
        """
        each, tries = np.arange(n_starts), 2 + int(math.log(k))
        chosen = [rng.integers(len(self.X), size=n_starts)]
        nearest = self.squared_distances(self.X[chosen[0]])
        for _ in range(k - 1):
            running = nearest.cumsum(axis=1)
            draws = rng.random((n_starts, tries)) * running[:, -1:]
            drawn = np.array(list(map(np.searchsorted, running, draws)))
            outcomes = np.minimum(self._squared(self.X[drawn]), nearest[:, None])
            best = outcomes.sum(axis=2).argmin(axis=1)
            chosen.append(drawn[each, best])
            nearest = outcomes[each, best]
        return self.X[np.transpose(chosen)]

    def _squared(self, centres: Floats) -> Floats:
        squared = self.squared_distances(centres.reshape(-1, centres.shape[2]))
        return squared.reshape(*centres.shape[:2], -1)


def reseed(labels: Array, squared: Floats, sizes: Ints) -> Array:
    """Give each empty cluster the row furthest from its centre that another cluster can spare."""
    labels, sizes = labels.copy(), sizes.copy()
    for empty in np.flatnonzero(sizes == 0):
        row = np.argmax(np.where(sizes[labels] > 1, squared, -1))
        sizes[labels[row]] -= 1
        labels[row], sizes[empty] = empty, 1
    return labels
