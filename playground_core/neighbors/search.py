"""Finding the nearest rows, without measuring every pair.

Put a box round some queries. If k rows are within r of all of the box, then a row that is
further than r from every part of it is nobody's neighbour. Halving the box rules out more.
"""

from collections.abc import Iterator

import numpy as np

from playground_core import training
from playground_core.checks import Array, Floats, Ints
from playground_core.distances import distance_blocks, magnifier, unit_rows

# Beyond this many features boxes are too roomy to rule much out.
MOST_FEATURES_FOR_BOXES = 8
PAIRS_WORTH_SPLITTING = 2**15
# Keeps the rows that could tie with the k-th neighbour.
SLACK = 1 + 1e-7


def nearest(queries: Floats, rows: Floats, k: int, metric: str) -> tuple[Floats, Ints]:
    """The distances and indices of each query's k nearest rows, nearest first: (queries, k)."""
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), dtype=np.intp)
    done = 0
    for asked, found_distances, found in nearest_blocks(queries, rows, k, metric):
        distances[asked], indices[asked] = found_distances, found
        done += len(asked)
        training.checkpoint(done / len(queries))
    return distances, indices


def nearest_blocks(
    queries: Floats, rows: Floats, k: int, metric: str
) -> Iterator[tuple[Ints, Floats, Ints]]:
    """`nearest` for a few queries at a time: which queries, their distances, their indices."""
    for asked, candidates, distances in candidate_distances(queries, rows, k, metric):
        _, places = smallest(distances, k, np.arange(len(candidates)), len(rows))
        yield asked, np.take_along_axis(distances, places, axis=1), candidates[places]


def candidate_distances(
    queries: Floats, rows: Floats, k: int, metric: str
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """A few queries at a time: which, some rows that include their k nearest, and the distances."""
    for asked, candidates in _shortlists(queries, rows, k, metric):
        shortlist = rows if len(candidates) == len(rows) else rows.take(candidates, axis=0)
        for block, distances in distance_blocks(queries.take(asked, axis=0), shortlist, metric):
            yield asked[block], candidates, distances


def smallest(distances: Floats, k: int, indices: Ints, n_rows: int) -> tuple[Floats, Ints]:
    """The k smallest along the last axis in order, to 11 digits, and their `indices`.

    Positive floats sort like their bits. Rounding off the last bits makes distances that are
    equal on paper equal here, and leaves room for the index, so a tie goes to the earlier row.
    """
    spare = 1 << max(16, n_rows.bit_length())
    keys = distances.view(np.int64) + spare // 2
    keys &= -spare
    keys |= indices
    if k == 1:
        keys = keys.min(axis=-1, keepdims=True)
    elif keys.shape[-1] > max(64, 2 * k):
        keys.partition(k - 1)
        keys = keys[..., :k]
    keys.sort()
    keys = keys[..., :k].copy()
    return (keys & -spare).view(np.float64), keys & (spare - 1)


def first_copies(rows: Floats, k: int) -> Ints:
    """The rows that can be among k neighbours: of identical rows, only the first k."""
    firsts = np.sort(rows[:, 0])
    if not (firsts[k:] == firsts[:-k]).any():
        return np.arange(len(rows))
    order = np.lexsort(rows.T)
    surplus = (rows[order[k:]] == rows[order[:-k]]).all(axis=1)
    return np.sort(np.concatenate([order[:k], order[k:][~surplus]]))


def gaps_to_interval(values: Floats, low: Array, high: Array) -> tuple[Floats, Floats]:
    """How far each value is from the nearest and from the furthest point of [low, high]."""
    below, above = low - values, values - high
    return np.maximum(np.maximum(below, above), 0), np.abs(np.minimum(below, above))


def as_points(queries: Floats, rows: Floats, metric: str) -> tuple[Floats, Floats]:
    """Coordinates in which nearness by `metric` is nearness in space, and squares don't vanish."""
    if metric != "cosine":
        zoom = magnifier(queries, rows)
        return queries * zoom, rows * zoom
    # A row of zeros is at right angles to everything, so it gets an axis of its own.
    return (
        np.column_stack([unit_rows(queries), ~queries.any(axis=1), np.zeros(len(queries))]),
        np.column_stack([unit_rows(rows), np.zeros(len(rows)), ~rows.any(axis=1)]),
    )


def _shortlists(queries: Floats, rows: Floats, k: int, metric: str) -> Iterator[tuple[Ints, Ints]]:
    """Groups of queries, each with the rows that could be their neighbours, in order."""

    def worth_splitting(n_queries: int, n_rows: int) -> bool:
        return n_queries > 32 and n_rows > 2 * k and n_queries * n_rows > PAIRS_WORTH_SPLITTING

    if rows.shape[1] > MOST_FEATURES_FOR_BOXES or not worth_splitting(len(queries), len(rows)):
        yield np.arange(len(queries)), np.arange(len(rows))
        return
    queries, rows = as_points(queries, rows, metric)
    size = np.abs if metric == "manhattan" else np.square
    query_columns, row_columns = np.ascontiguousarray(queries.T), np.ascontiguousarray(rows.T)
    pending = [(np.arange(len(queries)), first_copies(rows, k))]
    while pending:
        asked, candidates = pending.pop()
        box = query_columns.take(asked, axis=1)
        low, high = box.min(axis=1, keepdims=True), box.max(axis=1, keepdims=True)
        gaps = gaps_to_interval(row_columns.take(candidates, axis=1), low, high)
        near, far = (size(gap).sum(axis=0) for gap in gaps)
        # The small constant covers directions that differ only by rounding.
        reach = np.partition(far, k - 1)[k - 1] * SLACK + (1e-29 if metric == "cosine" else 0)
        candidates = candidates[near <= reach]
        if worth_splitting(len(asked), len(candidates)):
            half = len(asked) // 2
            asked = asked[np.argpartition(box[np.argmax(high - low)], half)]
            pending += [(asked[:half], candidates), (asked[half:], candidates)]
        else:
            yield asked, candidates
