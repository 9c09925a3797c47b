"""The nearest centroid of many rows, for many starts of k-means at once, and of a whole grid."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from playground_core.cluster.dendrogram import TIE
from playground_core.distances import FEW_FEATURES, squared_distances_to, typical_row
from playground_core.numerics.noise import NOISE, first_least
from playground_core.validation.checks import Array, Bools, Floats, Ints

# If one column's rounding error swamps the others, clusters would keep emptying for ever.
LAST_RESEEDING = 50
# With more rows than this, updating the clusters' sums is quicker than adding them up again.
LONG = 1000
# Grid points in a row that are settled together if both ends agree.
RUN = 8


def first_nearest(squared: Floats) -> tuple[Array, Floats]:
    """Which entry along the first axis is least (the first, in a tie), and its value."""
    k, least = len(squared), squared.min(axis=0)
    # The same as an argmin, which is slow along a short axis.
    countdown = np.arange(k, 0, -1, dtype=np.min_scalar_type(k)).reshape(-1, *[1] * least.ndim)
    return k - ((squared <= least * TIE) * countdown).max(axis=0), least


def assign(X: Floats, centres: Floats) -> tuple[Array, Floats]:
    """Each row's nearest centre, and its squared distance from it."""
    return first_nearest(squared_distances_to(X)(centres))


class CentredRows:
    """The rows X, prepared for many rounds of k-means from many starts at once.

    Centres are shaped (starts, clusters, features). Distances come from one matrix product, by
    ‖x − c‖² = ‖x‖² − 2 c·x + ‖c‖². That loses digits, so near ties are measured again.
    """

    def __init__(self, X: Floats) -> None:
        self.X = X
        # A column (x, 1, ‖x‖²) for each row, with x measured from a typical row.
        self._origin = typical_row(X)
        self._corner = self._origin[:, None]
        self._columns = np.ones((X.shape[1] + 2, len(X)))
        shifted = np.subtract(X.T, self._corner, out=self._columns[:-2])
        lengths = np.einsum("ij,ij->j", shifted, shifted, out=self._columns[-1])
        self._longest = float(lengths.max())
        # About how much rounding there is in a sum of `rough_squared` over the rows.
        self.rough_error = 4e-15 * len(X) * self._longest
        sums = shifted.sum(axis=1)
        self.variance = float(lengths.sum() - sums @ (sums / len(X))) / X.size
        # The same in single precision, in units of the longest row: twice as quick.
        unit = self._longest**0.5 or 1.0
        self._units = np.array([[unit]] * X.shape[1] + [[unit * unit]])
        self._coarse = np.ones((X.shape[1] + 1, len(X)), dtype=np.float32)
        self._coarse[:-1] = shifted * (-2 / unit)
        self._coarse_error = np.float32(4e-7 * (X.shape[1] + 3))
        self._last = np.empty(0, bool), np.empty(0)
        # Taking an outlier out of a sum would leave few of the other rows' digits.
        is_large = len(X) > LONG and X.shape[1] > FEW_FEATURES
        self.can_update = is_large and self._longest < 1e6 * float(typical_row(lengths))

    def members(self, centres: Floats) -> Bools:
        """Whether each row is nearest to each centre, as (clusters, starts, rows)."""
        n_starts, k, n_features = centres.shape
        # A column (c, ‖c‖²) for each centre. ‖x‖² is the same for them all, so it is left out.
        factors = np.empty((n_features + 1, k * n_starts))
        shifted = np.subtract(centres.T.reshape(n_features, -1), self._corner, out=factors[:-1])
        lengths = np.vecdot(shifted.T, shifted.T, out=factors[-1])
        # The bound on the error holds only for centres that are no further out than the rows.
        if lengths[lengths.argmax()] > 1.01 * self._longest:
            labels = np.array([assign(self.X, start)[0] for start in centres])
            return np.equal.outer(np.arange(k), labels)
        factors /= self._units
        scores = factors.astype(np.float32).T.dot(self._coarse).reshape(k, n_starts, -1)
        reach = np.minimum.reduce(scores)
        reach += self._coarse_error
        members = scores <= reach
        if np.count_nonzero(members) > reach.size:
            self._settle_near_ties(members, centres)
        return members

    def means(self, members: Bools, may_update: bool = False) -> tuple[Floats, Floats]:
        """Each cluster's mean, and its number of rows, shaped (starts, clusters)."""
        totals = self._totals(members.reshape(-1, len(self.X)), may_update)
        means = totals[:-1] / np.maximum(totals[-1], 1)
        means += self._corner
        shape = members.shape[:2]
        return means.reshape(-1, *shape).T, totals[-1].reshape(shape).T

    def rough_squared(self, points: Floats) -> Floats:
        """The squared distance from each of `points` to each row, give or take rounding."""
        shifted = points.reshape(-1, points.shape[-1]) - self._origin
        factors = np.empty((len(shifted), len(self._columns)))
        factors[:, :-2], factors[:, -2] = -2 * shifted, np.vecdot(shifted, shifted)
        factors[:, -1] = 1
        return (factors @ self._columns).reshape(*points.shape[:-1], -1)

    def best_start(self, centres: Floats) -> int:
        """The start with the least inertia."""
        inertias = self.rough_squared(centres).min(axis=1).sum(axis=1)
        if inertias.min() > 1e9 * self.rough_error:
            return int(first_least(inertias))
        exact = [assign(self.X, start)[1].sum() for start in centres]
        return int(first_least(exact, (NOISE / 100) ** 2 * np.vdot(self.X, self.X)))

    def _totals(self, members: Bools, may_update: bool) -> Floats:
        """Σ (x, 1) for each row of `members`. An update adds up only the rows that have moved."""
        if self.X.shape[1] <= FEW_FEATURES:
            return (members.view(np.uint8).astype(float) @ self._columns[:-1, :, None])[..., 0]
        columns, (before, totals) = self._columns[:-1], self._last
        moved = None
        if may_update and members.shape == before.shape:
            moved = (members != before).any(axis=0).nonzero()[0]
        if moved is not None and len(moved) < len(self.X) / 8:
            changes = members[:, moved].astype(float) - before[:, moved]
            totals = totals + columns[:, moved] @ changes.T
        else:
            totals = columns @ members.view(np.uint8).astype(float).T
        self._last = members, totals
        return totals

    def _settle_near_ties(self, members: Bools, centres: Floats) -> None:
        k = len(members)
        claims = members.view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(k))
        for start in (claims.max(axis=1) > 1).nonzero()[0]:
            rows: Ints = (claims[start] > 1).nonzero()[0]
            members[:, start, rows] = (
                np.arange(k)[:, None] == assign(self.X[rows], centres[start])[0]
            )


def lloyd_in_batch(
    points: CentredRows, centres: Floats, tol: float
) -> Iterator[tuple[Floats, Bools]]:
    """`kmeans.lloyd` from several starts at once. `centres` is (starts, k, features).

    Each iteration yields the centres of the starts still running, and which have now converged.
    """
    for iteration in count(1):
        # Late in a long run on a long table, few rows change cluster.
        members, is_long = points.members(centres), iteration > 5 and points.can_update
        means, sizes = points.means(members, may_update=is_long)
        moves = (means - centres).reshape(len(centres), -1)
        converged = np.vecdot(moves, moves) <= tol * points.variance
        if is_long and converged.any():
            # Updates leave rounding error where a mean should be exactly 0.
            means[converged] = points.means(members[:, converged])[0]
        if np.count_nonzero(sizes) < sizes.size and iteration < LAST_RESEEDING:
            for start in np.flatnonzero(sizes.min(axis=1) == 0):
                means[start] = _reseeded(points, centres[start])
                converged[start] = False
        yield means, converged
        centres = means[~converged] if np.count_nonzero(converged) else means
        if not len(centres):
            return


def _reseeded(points: CentredRows, centres: Floats) -> Floats:
    """For one start: each empty cluster first takes the row that is furthest from its centre."""
    labels, squared = assign(points.X, centres)
    sizes = np.bincount(labels, minlength=len(centres))
    for empty in np.flatnonzero(sizes == 0):
        row = first_least(np.where(sizes[labels] > 1, -squared, 1))
        sizes[labels[row]] -= 1
        labels[row], sizes[empty] = empty, 1
    means, _ = points.means(np.equal.outer(np.arange(len(centres)), labels[None]))
    return means[0]


def voronoi_surface(centres: Floats, xs: Floats, ys: Floats) -> Array:
    """Each grid point's nearest centroid. Cells are convex, so a run's two ends often decide it."""
    n_runs = math.ceil(len(xs) / RUN)
    padded = xs.take(np.arange(n_runs * RUN + 1), mode="clip")
    across, down = (padded - centres[:, :1]) ** 2, (ys - centres[:, 1:]) ** 2
    squared = across[:, ::RUN, None] + down[:, None, :]
    ends, least = first_nearest(squared)
    labels = ends[:-1].T.repeat(RUN, axis=1).reshape(len(ys), n_runs, RUN)
    unsettled = ends[:-1] != ends[1:]
    contenders = squared <= least * TIE
    if np.count_nonzero(contenders) > least.size:
        # A tied end does not show which cell the points beside it are in.
        tied = contenders.sum(axis=0) > 1
        unsettled |= tied[:-1] | tied[1:]
    runs, rows = np.divmod(unsettled.ravel().nonzero()[0], len(ys))
    # The many runs go last, since NumPy is slow along a short last axis.
    in_runs = across.take(np.arange(RUN)[:, None] + RUN * runs, axis=1)
    in_runs += down[:, None, rows]
    labels[rows, runs] = first_nearest(in_runs)[0].T
    return labels.reshape(len(ys), -1)[:, : len(xs)].astype(np.intp)
