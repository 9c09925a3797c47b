"""Lloyd's algorithm, for several starts side by side.

Centres are shaped (starts, clusters, features).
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
# More than the error of a rough squared distance, as a share of the largest square in it.
ROUGHNESS = 2e-11


@dataclass(frozen=True)
class Round:
    """The starts that are still running, after `iteration` moves."""

    iteration: int
    starts: Ints
    centres: Floats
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
        self._squared_distances = squared_distances_to(X)
        # Measuring from the first row keeps a huge offset from costing digits.
        shifted = np.ascontiguousarray(X.T) - X[0, :, None]
        lengths = np.einsum("ij,ij->j", shifted, shifted)
        self._variance = shifted.var(axis=1).sum() / X.shape[1]
        self._longest = lengths.max()
        # A column (x, 1, ‖x‖²) for each row, so that sums and distances are matrix products.
        self._table = np.vstack([shifted, np.ones(len(X)), lengths])

    def rounds(self, centres: Floats, tol: float) -> Iterator[Round]:
        """Assign each row to its nearest centre, move each centre to its rows' mean, repeat."""
        starts, shift = np.arange(len(centres)), np.full(len(centres), np.inf)
        for iteration in count():
            sums, sizes = self._totals(self._members(centres))
            filled = sizes.all(axis=(1, 2))
            converged = filled & (shift <= tol * self._variance)
            yield Round(iteration, starts, centres, converged)
            for start in (~filled).nonzero()[0]:
                sums[start], sizes[start] = self._totals(self._reseeded_members(centres[start]))
            means = self.X[0] + sums / sizes
            shift = ((means - centres) ** 2).sum(axis=(1, 2))
            centres = means
            if converged.any():
                starts, centres, shift = starts[~converged], centres[~converged], shift[~converged]
                if not len(starts):
                    return

    def assign(self, centres: Floats) -> tuple[Array, Floats]:
        """For one start: each row's nearest centre, and its squared distance to it."""
        return first_nearest(self._squared_distances(centres))

    def best(self, centres: Floats) -> tuple[int, float]:
        """Which start has the least inertia, and that inertia."""
        rough = self._rough_squared(centres).min(axis=1).sum(axis=1)
        close = np.flatnonzero(rough <= rough.min() + len(self.X) * self._longest * ROUGHNESS)
        inertia, start = min((self.assign(centres[start])[1].sum(), start) for start in close)
        return int(start), float(inertia)

    def random_starts(self, n_starts: int, k: int, rng: np.random.Generator) -> Floats:
        rows = [rng.choice(len(self.X), k, replace=False) for _ in range(n_starts)]
        return self.X[np.array(rows)]

    def spread_starts(self, n_starts: int, k: int, rng: np.random.Generator) -> Floats:
        """k-means++: a row's chance to be the next centre is its squared distance to the nearest.

        A few rows are drawn each time, and the one that leaves the least inertia is kept.
        """
        each, tries = np.arange(n_starts), 2 + int(math.log(k))
        chosen = [rng.integers(len(self.X), size=n_starts)]
        nearest = self._rough_squared(self.X[chosen[0], None])[:, 0]
        for _ in range(k - 1):
            running = np.abs(nearest).cumsum(axis=1)
            draws = rng.random((n_starts, tries)) * running[:, -1:]
            drawn = np.array(list(map(np.ndarray.searchsorted, running, draws)))
            outcomes = self._rough_squared(self.X[drawn])
            best = np.minimum(outcomes, nearest[:, None], out=outcomes).sum(axis=2).argmin(axis=1)
            chosen.append(drawn[each, best])
            nearest = outcomes[each, best]
        return self.X[np.transpose(chosen)]

    def _rough_squared(self, centres: Floats) -> Floats:
        """‖x − c‖² = −2 c·x + ‖c‖² + ‖x‖²: quick, but short of digits when x is close to c."""
        shifted = (centres - self.X[0]).reshape(-1, centres.shape[2])
        factors = np.ones((len(shifted), len(self._table)))
        factors[:, :-2], factors[:, -2] = -2 * shifted, np.vecdot(shifted, shifted)
        return (factors @ self._table).reshape(*centres.shape[:2], -1)

    def _members(self, centres: Floats) -> Bools:
        """Whether each row is in each cluster, shaped (starts, clusters, rows)."""
        squared = self._rough_squared(centres)
        reach = squared.min(axis=1, keepdims=True)
        members = squared <= reach + ROUGHNESS * (self._longest + reach.max())
        if np.count_nonzero(members) > reach.size:
            # Some row is too close to call, so measure properly.
            labels = np.array([self.assign(start)[0] for start in centres])
            return labels[:, None, :] == np.arange(centres.shape[1])[:, None]
        return members

    def _reseeded_members(self, centres: Floats) -> Bools:
        """For one start: an empty cluster takes the row furthest from its own cluster's centre."""
        labels, squared = self.assign(centres)
        sizes = np.bincount(labels, minlength=len(centres))
        for empty in np.flatnonzero(sizes == 0):
            row = np.argmax(np.where(sizes[labels] > 1, squared, -1))
            sizes[labels[row]] -= 1
            labels[row], sizes[empty] = empty, 1
        return labels == np.arange(len(centres))[:, None]

    def _totals(self, members: Bools) -> tuple[Floats, Floats]:
        """The sum and the number of each cluster's rows."""
        totals = members.astype(np.float64) @ self._table[:-1].T
        return totals[..., :-1], totals[..., -1:]
