"""DBSCAN's neighbourhoods, and the discs of its core points on a grid."""

import math

import numpy as np

from playground_core.cluster.neighborhoods import Neighborhoods
from playground_core.distances import BLOCK_SIZE, distance_blocks
from playground_core.numerics.nearest import nearest_blocks
from playground_core.resources import progress
from playground_core.validation.checks import Array, Bools, Floats, Ints

# Up to these sizes it is faster to store one bit for every pair that could be within ε.
MAX_TABLED_ROWS = 8192
MAX_TABLED_PAIRS = 2**22
# Past this many crossings of a disc by a grid line, tiles are quicker than painting the discs.
MAX_CHORDS = 2**17
CHORDS_AT_ONCE = 2**13
UNSURE = -2


class SortedNeighborhoods(Neighborhoods):
    """The same answers without a full distance matrix.

    Rows are sorted by their widest feature: those far along it can't be near in any direction.
    """

    def __init__(self, X: Floats, radius: float, metric: str) -> None:
        self.X, self.radius, self.metric = X, float(radius), metric
        along = X[:, np.ptp(X, axis=0).argmax()] * (metric != "cosine")
        self.order = np.argsort(along)
        self.place, along = np.argsort(self.order), along[self.order]
        self.first = along.searchsorted(along - radius, side="left")
        self.last = along.searchsorted(along + radius, side="right")
        is_small = (self.last - self.first).sum() <= MAX_TABLED_PAIRS
        self.bits = self._table() if is_small and len(X) <= MAX_TABLED_ROWS else None

    def have_at_least(self, count: int) -> Bools:
        if self.bits is None:
            return self._have_within(self.X, self.X, count)
        return np.bitwise_count(self.bits.view(np.uint64)).sum(axis=1) >= count

    def around(self, rows: Ints, among: Bools) -> Ints:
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
            # ‖a‖² + ‖b‖² − 2 a · b − ε² is one matrix product, which is reliable except near 0.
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
                if progress.checkpoint(seen / len(queries) if queries is rows else 0):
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
    if (n_chords := (last - first).sum()) > MAX_CHORDS:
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
    """Fill the grid from the chords x ± half, in one pass, row by row."""
    start, end = xs.searchsorted(x - half, side="left"), xs.searchsorted(x + half, side="right")
    if max(-xs[0], xs[-1]) > 1e4 * half.max(initial=0):
        # This far from zero, x ± half is rounded, and may take in one point too many.
        start = np.minimum(start + (x - xs.take(start, mode="clip") > half), len(xs))
        end -= xs.take(end - 1, mode="clip") - x > half
    # An event holds a place, a label, and whether a chord starts.
    edges = np.array([start, np.maximum(start, end)], np.int64) + lines * len(xs)
    events = ((edges << 32) + 2 * labels).ravel()
    events[: len(start)] += 1
    events.sort()
    places = np.concatenate([[0], events >> 32, [grid.size]], dtype=np.intp)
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
