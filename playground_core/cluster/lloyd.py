"""Lloyd's algorithm and its starting points, for several starts side by side.

Centres are shaped (starts, clusters, features).
"""

import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from playground_core.checks import Bools, Floats, Ints
from playground_core.cluster.assignment import Table


class Round(NamedTuple):
    """The starts that are still running, after `iteration` moves."""

    iteration: int
    starts: Ints
    centres: Floats
    converged: Bools


def lloyd(table: Table, centres: Floats, tol: float) -> Iterator[Round]:
    """Assign each row to its nearest centre, move each centre to its rows' mean, and repeat."""
    starts = np.arange(len(centres))
    # Where one column's rounding swamps the others, clusters would empty again for ever.
    reseeds_left = [2 * centres.shape[1]] * len(centres)
    for iteration in count(1):
        means, sizes = table.means(table.members(centres))
        moves = (means - centres).reshape(len(starts), -1)
        converged = np.vecdot(moves, moves) <= tol * table.mean_variance
        if np.count_nonzero(sizes) < sizes.size:
            for start in np.flatnonzero(sizes.min(axis=1) == 0):
                if reseeds_left[starts[start]]:
                    reseeds_left[starts[start]] -= 1
                    means[start], converged[start] = _reseeded_means(table, centres[start]), False
        centres = means
        yield Round(iteration, starts, centres, converged)
        if np.count_nonzero(converged):
            running = ~converged
            starts, centres = starts[running], centres[running]
            if not len(starts):
                return


def _reseeded_means(table: Table, centres: Floats) -> Floats:
    """For one start: each empty cluster first takes the row that is furthest from its centre."""
    labels, squared = table.assign(centres)
    sizes = np.bincount(labels, minlength=len(centres))
    for empty in np.flatnonzero(sizes == 0):
        row = np.argmax(np.where(sizes[labels] > 1, squared, -1))
        sizes[labels[row]] -= 1
        labels[row], sizes[empty] = empty, 1
    means, _ = table.means(np.equal.outer(np.arange(len(centres)), labels[None]))
    return means[0]


def random_starts(table: Table, n_starts: int, k: int, rng: np.random.Generator) -> Floats:
    """Any k different rows."""
    rows = [rng.choice(len(table.X), k, replace=False) for _ in range(n_starts)]
    return table.X[np.array(rows)]


def spread_starts(table: Table, n_starts: int, k: int, rng: np.random.Generator) -> Floats:
    """k-means++: a row's chance to be the next centre is its squared distance to the nearest.

    A few rows are drawn each time, and the one that leaves the least inertia is kept.
    """
    X, each, tries = table.X, np.arange(n_starts), 2 + int(math.log(k))
    chosen = [rng.integers(len(X), size=n_starts)]
    nearest = table.rough_squared(X[chosen[0]])
    for _ in range(k - 1):
        running = np.abs(nearest).cumsum(axis=1)
        draws = rng.random((n_starts, tries)) * running[:, -1:]
        drawn = np.array(list(map(np.ndarray.searchsorted, running, draws)))
        outcomes = table.rough_squared(X[drawn])
        np.minimum(outcomes, nearest[:, None], out=outcomes)
        best = np.einsum("ijk->ij", outcomes).argmin(axis=1)
        chosen.append(drawn[each, best])
        nearest = outcomes[each, best]
    return X[np.array(chosen).T]
