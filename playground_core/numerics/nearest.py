"""Finds the nearest rows without measuring every pair. Tests check it against brute force.

The rows are cut into boxes, as in a k-d tree. A query first searches the box that it falls in.
If it has found k rows within r, a box that is further away than r holds no neighbour.
"""

import math
from collections.abc import Iterator

import numpy as np

from playground_core.distances import (
    BLOCK_SIZE,
    distance_blocks,
    squared_distances_at,
    sum_over_features,
    typical_row,
    unit_rows,
)
from playground_core.resources import progress
from playground_core.validation.checks import Floats, Ints

# With more features than this, the boxes rule out too few rows to help.
MAX_FEATURES_FOR_BOXES = 8
PAIRS_WORTH_BOXING = 2**17
GROUP_SIZE = 16
# Keeps the rows that could tie with the k-th neighbour.
SLACK = 1 + 1e-7
# Covers directions that differ only by rounding.
_TRACE = 1e-29
_NO_ROW = np.iinfo(np.int64).max


def nearest(queries: Floats, rows: Floats, k: int, metric: str) -> tuple[Floats, Ints]:
    """The distances and indices of each query's k nearest rows, nearest first: (queries, k)."""
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), dtype=np.intp)
    done = 0
    for asked, found_distances, found in nearest_blocks(queries, rows, k, metric):
        distances[asked], indices[asked] = found_distances, found
        done += len(asked)
        progress.checkpoint(done / len(queries))
    return distances, indices


def nearest_blocks(
    queries: Floats, rows: Floats, k: int, metric: str
) -> Iterator[tuple[Ints, Floats, Ints]]:
    """`nearest` for some queries at a time: which queries, their distances, their indices."""
    everyone = np.arange(len(queries))
    is_small = len(queries) < 64 or len(queries) * len(rows) < PAIRS_WORTH_BOXING
    if is_small or rows.shape[1] > MAX_FEATURES_FOR_BOXES or 16 * k > len(rows):
        done = 0
        if not is_small and metric == "euclidean" and 4 * GROUP_SIZE * k <= len(rows):
            for found in _screened(queries, rows, k):
                yield found
                done += len(found[0])
        for block, distances in distance_blocks(queries[done:], rows, metric):
            _, places = smallest(distances, k, np.arange(len(rows)), len(rows))
            yield done + everyone[block], np.take_along_axis(distances, places, axis=1), places
        return
    usable = first_duplicates(rows, k)
    for asked in np.array_split(everyone, 1 + len(queries) * max(k, 16) // 2**18):
        yield asked, *_BoxSearch(queries[asked], rows, k, metric).run(usable)


def _screened(queries: Floats, rows: Floats, k: int) -> Iterator[tuple[Ints, Floats, Ints]]:
    """`nearest_blocks`, measuring only the rows that single precision can't rule out.

    It stops early if that leaves too many, as when many distances tie.
    """
    middle, error = typical_row(rows), 1.2e-7 * (rows.shape[1] + 4)
    unit = np.ptp(rows, axis=0).max() or 1.0
    # (a, 1) · (−2 b, ‖b‖²) = ‖a − b‖² − ‖a‖². Each ‖b‖² is lowered by its share of the error.
    factors = np.empty((rows.shape[1] + 1, len(rows)), np.float32)
    np.divide((rows - middle).T, -unit / 2, out=factors[:-1])
    factors[-1] = np.einsum("ij,ij->j", factors[:-1], factors[:-1]) * ((1 - 2 * error) / 4)
    height, grouped = max(64, 4 * BLOCK_SIZE // len(rows)), len(rows) // GROUP_SIZE * GROUP_SIZE
    for start in range(0, len(queries), height):
        some = queries[start : start + height]
        if np.abs(shifted := some - middle).max() > 1e15 * unit:
            return
        terms = np.column_stack([shifted / unit, np.ones(len(some))]).astype(np.float32)
        rough, own = terms @ factors, np.vecdot(terms[:, :-1], terms[:, :-1])
        # k groups have a row this near, so the k-th neighbour is no further.
        minima = rough[:, :grouped].reshape(len(some), GROUP_SIZE, -1).min(axis=1)
        kth = np.partition(minima, k - 1)[:, k - 1]
        within = np.flatnonzero(rough <= (kth + 20 * error * (2 * own + abs(kth)) + 1e-30)[:, None])
        if len(within) > rough.size / GROUP_SIZE:
            return
        who, found = np.divmod(within, len(rows))
        distances = np.sqrt(squared_distances_at(some, rows, within))
        order = np.lexsort([sort_keys(distances, found, len(rows)), who])
        best = order[who.searchsorted(np.arange(len(some)))[:, None] + np.arange(k)]
        yield start + np.arange(len(some)), distances[best], found[best]


class _BoxSearch:
    """`best` holds the `sort_keys` of each query's k nearest rows so far."""

    def __init__(self, queries: Floats, rows: Floats, k: int, metric: str) -> None:
        self.k, self.metric, self.spare = k, metric, _spare(len(rows))
        self.queries, self.rows = _in_space(queries, rows, metric)
        self.size = np.abs if metric == "manhattan" else np.square
        self.margin = _TRACE if metric == "cosine" else 0.0
        self.best = np.full((len(queries), k), _NO_ROW)
        # How far each query's k-th row is, as a sum over the features of `size`.
        self.reach, self.home = np.empty(len(queries)), np.empty(len(queries), dtype=np.intp)

    def run(self, usable: Ints) -> tuple[Floats, Ints]:
        # This balances the cost of a visit to a box against that of measuring its rows.
        max_rows = max(4 * self.k, 2 * math.sqrt(len(usable) * (1 + 25_000 / len(self.best))))
        boxes = list(self._boxes(usable, np.arange(len(self.best)), max_rows))
        for place, (box, inside) in enumerate(boxes):
            self.home[inside] = place
            self._visit(box, inside, is_first=True)
        self._look_around([box for box, _ in boxes], 0, np.arange(len(self.best)))
        indices = self.best & (self.spare - 1)
        return self._distances(np.arange(len(indices))[:, None], indices), indices

    def _boxes(self, box: Ints, inside: Ints, max_rows: float) -> Iterator[tuple[Ints, Ints]]:
        """Halve the rows along their widest feature. Gives each box's rows and its queries."""
        if len(box) <= max_rows:
            yield box, inside
            return
        feature = np.ptp(self.rows[:, box[:: 1 + len(box) // 64]], axis=1).argmax()
        half = len(box) // 2
        box = box[self.rows[feature].take(box).argpartition(half)]
        is_low = self.queries[feature].take(inside) < self.rows[feature, box[half]]
        yield from self._boxes(box[:half], inside[is_low], max_rows)
        yield from self._boxes(box[half:], inside[~is_low], max_rows)

    def _look_around(self, boxes: list[Ints], first: int, asked: Ints) -> None:
        """Take each query to the other boxes that it reaches, ruling out many at a time."""
        points = self.rows.take(np.concatenate(boxes), axis=1)
        queries = self.queries.take(asked, axis=1)
        differences = np.maximum(queries, points.min(axis=1, keepdims=True))
        np.minimum(differences, points.max(axis=1, keepdims=True), out=differences)
        differences -= queries
        asked = asked[self.size(differences, out=differences).sum(axis=0) <= self.reach.take(asked)]
        if len(boxes) == 1:
            self._visit(boxes[0], asked[self.home.take(asked) != first], is_first=False)
        elif len(asked):
            step = math.ceil(len(boxes) / 4)
            for start in range(0, len(boxes), step):
                self._look_around(boxes[start : start + step], first + start, asked)

    def _visit(self, box: Ints, asked: Ints, is_first: bool) -> None:
        """Find the pairs within reach by rough distances, which are quick, and measure those."""
        points, height = self.rows.take(box, axis=1), max(16, BLOCK_SIZE // len(box))
        centred = points - points[:, :1]
        lengths = np.einsum("ij,ij->j", centred, centred)
        factors, longest = np.vstack([-2 * centred, lengths]), lengths.max()
        for start in range(0, len(asked), height):
            some = asked[start : start + height]
            queries = self.queries.take(some, axis=1)
            if self.metric == "manhattan":
                rough, own, error = sum_over_features(np.abs, queries.T, points), 0, 0
            else:
                # ‖a − b‖² − ‖a‖² = ‖b‖² − 2 a · b is one matrix product, but less accurate.
                shifted = np.ones((len(factors), len(some)))
                np.subtract(queries, points[:, :1], out=shifted[:-1])
                own = np.einsum("ij,ij->j", shifted[:-1], shifted[:-1])
                rough, error = shifted.T @ factors, 1e-13 * (own + longest)
            if is_first:
                kth = np.partition(rough, self.k - 1)[:, self.k - 1]
                self.reach[some] = (kth + own + error) * SLACK + self.margin
            within = np.flatnonzero(rough <= (self.reach[some] - own + error)[:, None])
            if len(within):
                who, places = np.divmod(within, len(box))
                self._keep_best(some[who], box[places])

    def _keep_best(self, who: Ints, found: Ints) -> None:
        """Merge the pairs, which come query by query, into `best`."""
        ends = np.concatenate([[True], who[1:] != who[:-1], [True]]).nonzero()[0]
        starts = ends[:-1]
        asked, counts = who[starts], ends[1:] - starts
        keys = np.full((len(asked), self.k + counts.max()), _NO_ROW)
        keys[:, : self.k] = self.best[asked]
        offsets = np.arange(len(asked)) * keys.shape[1] - starts
        slots = np.arange(len(who)) + offsets.repeat(counts)
        keys.ravel()[slots + self.k] = sort_keys(self._distances(who, found), found, self.spare - 1)
        keys.sort()
        self.best[asked] = keys[:, : self.k]
        last = (keys[:, self.k - 1] & -self.spare).view(np.float64)
        summed = 2 * last if self.metric == "cosine" else self.size(last)
        self.reach[asked] = SLACK * (summed + self.margin)

    def _distances(self, who: Ints, found: Ints) -> Floats:
        differences = self.rows.take(found, axis=1) - self.queries.take(who, axis=1)
        summed = self.size(differences, out=differences).sum(axis=0)
        if self.metric == "cosine":
            return np.where(summed < 2e-30, 0, summed / 2)
        return np.sqrt(summed) if self.metric == "euclidean" else summed


def sort_keys(distances: Floats, indices: Ints, n_rows: int) -> Ints:
    """Whole numbers that sort as the distances do to 11 digits, and then as their `indices`.

    Positive floats sort like their bits. Rounding off the last bits makes distances that are
    mathematically equal compare equal, and leaves room for the index, so earlier rows win ties.
    """
    spare = _spare(n_rows)
    keys = distances.view(np.int64) + spare // 2
    keys &= -spare
    keys |= indices
    return keys


def _spare(n_rows: int) -> int:
    return 1 << max(16, n_rows.bit_length())


def smallest(distances: Floats, k: int, indices: Ints, n_rows: int) -> tuple[Floats, Ints]:
    """The k smallest along the last axis in order, to 11 digits, and their `indices`."""
    keys, spare = sort_keys(distances, indices, n_rows), _spare(n_rows)
    if k == 1:
        keys = keys.min(axis=-1, keepdims=True)
    elif keys.shape[-1] > max(64, 2 * k):
        keys.partition(k - 1)
        keys = keys[..., :k]
    keys.sort()
    keys = keys[..., :k].copy()
    return (keys & -spare).view(np.float64), keys & (spare - 1)


def first_duplicates(rows: Floats, k: int) -> Ints:
    """The rows that can be among k neighbours: of identical rows, only the first k."""
    firsts = np.sort(rows[:, 0])
    if not (firsts[k:] == firsts[:-k]).any():
        return np.arange(len(rows))
    order = np.lexsort(rows.T)
    surplus = (rows[order[k:]] == rows[order[:-k]]).all(axis=1)
    return np.sort(np.concatenate([order[:k], order[k:][~surplus]]))


def _in_space(queries: Floats, rows: Floats, metric: str) -> tuple[Floats, Floats]:
    """Both as (features, points), with unit rows for cosine so that boxes work for it too."""
    if metric != "cosine":
        return np.ascontiguousarray(queries.T), np.ascontiguousarray(rows.T)
    if queries.any(axis=1).all() and rows.any(axis=1).all():
        return _in_space(unit_rows(queries), unit_rows(rows), "euclidean")
    # A row of zeros is at right angles to everything, so it gets an axis of its own.
    return (
        np.vstack([unit_rows(queries).T, ~queries.any(axis=1), np.zeros(len(queries))]),
        np.vstack([unit_rows(rows).T, np.zeros(len(rows)), ~rows.any(axis=1)]),
    )
