"""What makes k-means and DBSCAN quick. Tests hold each part equal to the plain way."""

import math

import numpy as np

from playground_core import training
from playground_core.checks import Array, Bools, Floats, Ints
from playground_core.distances import (
    BLOCK_SIZE,
    FEW_FEATURES,
    distance_blocks,
    squared_distances_to,
    typical_row,
)
from playground_core.nearest import nearest_blocks

# Squared distances within this ratio differ only by rounding.
TIE_RATIO = 1 + 1e-11
# Grid points in a row that are settled together if both ends agree.
RUN = 8
# Up to these sizes it pays to table every pair that could be within ε, at one bit each.
MOST_TABLED_ROWS, MOST_TABLED_PAIRS = 8192, 2**22
# Past this many crossings of a disc by a grid line, tiles are quicker than painting the discs.
MOST_CHORDS = 2**17
CHORDS_AT_ONCE = 2**13
UNSURE = -2


def first_nearest(squared: Floats) -> tuple[Array, Floats]:
    """Which entry along the first axis is least (the first, in a tie), and its value."""
    k, least = len(squared), squared.min(axis=0)
    # The same as an argmin, which is slow along a short axis.
    countdown = np.arange(k, 0, -1, dtype=np.min_scalar_type(k)).reshape(-1, *[1] * least.ndim)
    return k - ((squared <= least * TIE_RATIO) * countdown).max(axis=0), least


class Points:
    """The rows X, prepared for many rounds of k-means from many starts at once.

    Centres are shaped (starts, clusters, features). Distances come from one matrix product, by
    ‖x − c‖² = ‖x‖² − 2 c·x + ‖c‖². That is short of digits, so close calls are measured again.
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
        sums = shifted.sum(axis=1)
        self.variance = float(lengths.sum() - sums @ (sums / len(X))) / X.size
        # The same in single precision, in units of the longest row: twice as quick.
        unit = self._longest**0.5 or 1.0
        self._units = np.array([[unit]] * X.shape[1] + [[unit * unit]])
        self._coarse = np.ones((X.shape[1] + 1, len(X)), dtype=np.float32)
        self._coarse[:-1] = shifted * (-2 / unit)
        self._coarse_error = np.float32(4e-7 * (X.shape[1] + 3))

    def _assign(self, centres: Floats) -> tuple[Array, Floats]:
        return first_nearest(squared_distances_to(self.X)(centres))

    def members(self, centres: Floats) -> Bools:
        """Whether each row is nearest to each centre, as (clusters, starts, rows)."""
        n_starts, k, n_features = centres.shape
        # A column (c, ‖c‖²) for each centre. ‖x‖² is the same for them all, so it is left out.
        factors = np.empty((n_features + 1, k * n_starts))
        shifted = np.subtract(centres.T.reshape(n_features, -1), self._corner, out=factors[:-1])
        lengths = np.vecdot(shifted.T, shifted.T, out=factors[-1])
        # The bound on the error holds only for centres that are no further out than the rows.
        if lengths[lengths.argmax()] > 1.01 * self._longest:
            labels = np.array([self._assign(start)[0] for start in centres])
            return np.equal.outer(np.arange(k), labels)
        factors /= self._units
        scores = factors.astype(np.float32).T.dot(self._coarse).reshape(k, n_starts, -1)
        reach = np.minimum.reduce(scores)
        reach += self._coarse_error
        members = scores <= reach
        if np.count_nonzero(members) > reach.size:
            self._settle_close_calls(members, centres)
        return members

    def means(self, members: Bools) -> tuple[Floats, Floats]:
        """Each cluster's mean, and its number of rows, shaped (starts, clusters)."""
        flags = members.reshape(-1, len(self.X)).view(np.uint8).astype(np.float64)
        if self.X.shape[1] <= FEW_FEATURES:
            totals = (flags @ self._columns[:-1, :, None])[..., 0]
        else:
            totals = self._columns[:-1] @ flags.T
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
        if inertias.min() < 1e-6 * len(self.X) * self._longest:
            inertias = np.array([self._assign(start)[1].sum() for start in centres])
        return int(inertias.argmin())

    def _settle_close_calls(self, members: Bools, centres: Floats) -> None:
        k = len(members)
        claims = members.view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(k))
        for start in (claims.max(axis=1) > 1).nonzero()[0]:
            rows: Ints = (claims[start] > 1).nonzero()[0]
            squared = squared_distances_to(self.X[rows])(centres[start])
            members[:, start, rows] = np.arange(k)[:, None] == first_nearest(squared)[0]


def voronoi_surface(centres: Floats, xs: Floats, ys: Floats) -> Array:
    """A centroid's cell is convex: between two of its points, every point is in it too."""
    n_runs = math.ceil(len(xs) / RUN)
    padded = xs.take(np.arange(n_runs * RUN + 1), mode="clip")
    across, down = (padded - centres[:, :1]) ** 2, (ys - centres[:, 1:]) ** 2
    squared = across[:, ::RUN, None] + down[:, None, :]
    ends, least = first_nearest(squared)
    labels = ends[:-1].T.repeat(RUN, axis=1).reshape(len(ys), n_runs, RUN)
    unsettled = ends[:-1] != ends[1:]
    contenders = squared <= least * TIE_RATIO
    if np.count_nonzero(contenders) > least.size:
        # An end that is tied vouches for neither cell.
        tied = contenders.sum(axis=0) > 1
        unsettled |= tied[:-1] | tied[1:]
    runs, rows = np.divmod(unsettled.ravel().nonzero()[0], len(ys))
    # The many runs go last, since NumPy is slow along a short last axis.
    in_runs = across.take(np.arange(RUN)[:, None] + RUN * runs, axis=1)
    in_runs += down[:, None, rows]
    labels[rows, runs] = first_nearest(in_runs)[0].T
    return labels.reshape(len(ys), -1)[:, : len(xs)].astype(np.intp)


class Neighborhoods:
    """Which rows are within `radius` of which.

    Rows are sorted by their widest feature: those far along it can't be near in any direction.
    """

    def __init__(self, X: Floats, radius: float, metric: str) -> None:
        self.X, self.radius, self.metric = X, float(radius), metric
        along = X[:, np.ptp(X, axis=0).argmax()] * (metric != "cosine")
        self.order = np.argsort(along)
        self.place, along = np.argsort(self.order), along[self.order]
        self.first = along.searchsorted(along - radius, side="left")
        self.last = along.searchsorted(along + radius, side="right")
        is_small = (self.last - self.first).sum() <= MOST_TABLED_PAIRS
        self.bits = self._table() if is_small and len(X) <= MOST_TABLED_ROWS else None

    def have_at_least(self, count: int) -> Bools:
        if self.bits is None:
            return self._have_within(self.X, self.X, count)
        return np.bitwise_count(self.bits.view(np.uint64)).sum(axis=1) >= count

    def around(self, rows: Ints, among: Bools) -> Ints:
        """Those of `among` that are near any of `rows`."""
        if not len(rows):
            return rows
        if self.bits is not None:
            lists = self.bits.take(rows, axis=0)
            near = np.unpackbits(lists if len(rows) == 1 else np.bitwise_or.reduce(lists))
            return (near.view(bool).take(self.place) & among).nonzero()[0]
        places = self.place[rows]
        strip = self.order[self.first[places.min()] : self.last[places.max()]]
        strip = strip[among[strip]]
        return strip[self._have_within(self.X[strip], self.X[rows], 1)]

    def _table(self) -> Array:
        X = np.asfortranarray(self.X[self.order])
        bits = np.zeros((len(X), 8 * math.ceil(len(X) / 64)), dtype=np.uint8)
        height = max(96, BLOCK_SIZE // len(X))
        for start in range(0, len(X), height):
            rows = slice(start, start + height)
            byte, last = self.first[start] // 8, self.last[rows][-1]
            packed = np.packbits(self._within(X[rows], X[8 * byte : last]), axis=1)
            bits[self.order[rows], byte : byte + packed.shape[1]] = packed
        return bits

    def _within(self, A: Floats, B: Floats) -> Bools:
        if self.metric == "euclidean":
            # ‖a‖² + ‖b‖² − 2 a · b − ε² is one matrix product, which will do but for close calls.
            a, b = np.ones((A.shape[1] + 2, len(A))), np.ones((A.shape[1] + 2, len(B)))
            a[:-2], b[:-2] = -2 * (A.T - A[0, :, None]), B.T - A[0, :, None]
            own, b[-2] = np.square(a[:-2] / 2).sum(axis=0), np.square(b[:-2]).sum(axis=0)
            a[-1] = own - min(self.radius * self.radius, 1e305)
            excess, error = a.T @ b, 1e-13 * (own.max() + b[-2].max()) + 1e-300
            near = excess <= error
            if np.count_nonzero(near) == np.count_nonzero(excess <= -error):
                return near
        return np.vstack([block <= self.radius for _, block in distance_blocks(A, B, self.metric)])

    def _have_within(self, queries: Floats, rows: Floats, k: int) -> Bools:
        within, seen = np.zeros(len(queries), dtype=bool), 0
        if k <= len(rows) and len(queries):
            for asked, distances, _ in nearest_blocks(queries, rows, k, self.metric):
                within[asked], seen = distances[:, -1] <= self.radius, seen + len(asked)
                if training.checkpoint(seen / len(queries) if queries is rows else 0):
                    break
        return within


def paint_discs(
    centres: Floats, labels: Ints, radius: float, metric: str, xs: Floats, ys: Floats
) -> Ints | None:
    """The label of the discs over each grid point: −1 for none, and UNSURE if they differ.

    Each grid line crosses a disc in one chord. None if the chords are too many.
    """
    # Searching is quicker in order.
    order = np.argsort(centres[:, 0])
    (x, y), labels = centres[order].T, labels[order]
    first, last = ys.searchsorted(y - radius, "left"), ys.searchsorted(y + radius, "right")
    if (n_chords := (last - first).sum()) > MOST_CHORDS:
        return None
    painted = np.empty((len(ys), len(xs)), dtype=np.intp)
    height = math.ceil(len(ys) / (1 + n_chords // CHORDS_AT_ONCE))
    for top in range(0, len(ys), height):
        low = np.maximum(first, top)
        counts = np.maximum(np.minimum(last, top + height) - low, 0)
        lines = np.arange(counts.sum()) + (low + counts - counts.cumsum()).repeat(counts)
        rise = np.abs(ys.take(lines) - y.repeat(counts))
        half = radius - rise
        if metric == "euclidean":
            half = np.copysign(np.sqrt(np.abs(half)) * np.sqrt(radius + rise), half)
        band = painted[top : top + height]
        _paint_chords(band, xs, lines - top, x.repeat(counts), half, labels.repeat(counts))
    return painted


def _paint_chords(
    grid: Ints, xs: Floats, lines: Ints, x: Floats, half: Floats, labels: Ints
) -> None:
    """Fill the grid from the chords x ± half, by one sweep in reading order."""
    start, end = xs.searchsorted(x - half, side="left"), xs.searchsorted(x + half, side="right")
    if max(-xs[0], xs[-1]) > 1e4 * half.max(initial=0):
        # This far from zero, x ± half is rounded, and may take in one point too many.
        start = np.minimum(start + (x - xs.take(start, mode="clip") > half), len(xs))
        end -= xs.take(end - 1, mode="clip") - x > half
    # An event holds a place, a label, and whether a chord starts.
    tags = (lines * len(xs) << 32) + 2 * labels
    events = np.concatenate([tags + (start << 32) + 1, tags + (np.maximum(start, end) << 32)])
    events.sort()
    places = np.concatenate([[0], events >> 32, [grid.size]])
    lengths = places[1:] - places[:-1]
    # Only the last event at each place decides a run of points.
    lasts = lengths[1:].astype(bool).nonzero()[0]
    change, label = 2 * (events & 1) - 1, (events & 0xFFFFFFFF) >> 1
    count, sums = change.cumsum().take(lasts), (change := change * label).cumsum().take(lasts)
    # The labels over a point all agree when their variance is 0.
    agree = count * (change * label).cumsum().take(lasts) == sums * sums
    runs = np.where(count > 0, np.where(agree, sums / np.maximum(count, 1), UNSURE), -1)
    grid.ravel()[: lengths[0]] = -1
    narrow = np.min_scalar_type(UNSURE - int(runs.max(initial=0)))
    grid.ravel()[lengths[0] :] = runs.astype(narrow).repeat(lengths[1:].take(lasts))
