"""Finding the nearest rows without measuring every pair. Tests hold it equal to brute force.

Rows and queries are each cut into boxes, as in a k-d tree. Once every query in a box has k rows
within r, a box of rows that is further away than r holds no neighbour.
"""

import math
from collections.abc import Iterator

import numpy as np

from playground_core import training
from playground_core.checks import Bools, Floats, Ints
from playground_core.distances import BLOCK_SIZE, distance_blocks, unit_rows

# Beyond this many features boxes are too roomy to rule much out.
MOST_FEATURES_FOR_BOXES = 8
ROWS_IN_A_BOX = 24
PAIRS_WORTH_BOXING = 2**17
# Candidates are dealt into piles of this many, and a pile is judged by its nearest.
PILE = 16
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
    is_small = len(queries) < 64 or len(queries) * len(rows) < PAIRS_WORTH_BOXING
    if is_small or rows.shape[1] > MOST_FEATURES_FOR_BOXES or 8 * k > len(rows):
        yield from _search(queries, np.arange(len(queries)), rows, np.arange(len(rows)), k, metric)
        return
    usable = first_copies(rows, k)
    query_columns, row_columns = _in_space(queries, rows[usable], metric)
    boxes = _boxes(row_columns, ROWS_IN_A_BOX)
    corners = row_columns[:, boxes.T]
    low, high, boxes = corners.min(axis=1), corners.max(axis=1), usable[boxes]
    # Enough boxes to hold k different rows, though a row may be in two.
    enough = min(len(boxes) - 1, 4 + 2 * k // boxes.shape[1])

    def among(asked: Ints, chosen: Bools) -> Iterator[tuple[Ints, Floats, Ints]]:
        is_candidate = np.zeros(len(rows), dtype=bool)
        is_candidate[boxes[chosen]] = True
        return _search(queries, asked, rows, is_candidate.nonzero()[0], k, metric)

    size = np.abs if metric == "manhattan" else np.square
    for box in _boxes(query_columns, 32 + 160 * (len(queries) / len(usable)) ** 0.5):
        asked = np.unique(box)
        points = query_columns.take(asked, axis=1)[:, None]
        outside = np.maximum(low - points.max(axis=2), points.min(axis=2) - high)
        gaps = size(np.maximum(outside, 0)).sum(axis=0)
        close = gaps <= np.partition(gaps, enough)[enough]
        _, distances, indices = map(np.concatenate, zip(*among(asked, close), strict=True))
        # The constant covers directions that differ only by rounding.
        last = distances[:, -1]
        reach = SLACK * (2 * last + 1e-29 if metric == "cosine" else size(last))
        # A query is done unless it reaches a box that was left out.
        beyond = np.flatnonzero(~close & (gaps <= reach.max()))
        pending = _reaches(points, reach, low[:, beyond], high[:, beyond], size)
        again = pending.any(axis=0)
        if not again.all():
            yield asked[~again], distances[~again], indices[~again]
        if again.any():
            close[beyond] = pending.any(axis=1)
            yield from among(asked[again], close)


def _reaches(points: Floats, reach: Floats, low: Floats, high: Floats, size: np.ufunc) -> Bools:
    """Whether each box is within reach of each point: (boxes, points). Of many, say yes."""
    if low.size * len(reach) > 2**16:
        return np.ones((low.shape[1], len(reach)), dtype=bool)
    return size(points.clip(low[..., None], high[..., None]) - points).sum(axis=0) <= reach


def _boxes(columns: Floats, most: float) -> Ints:
    """Halve the points along their widest feature, down to (boxes, points). A few repeat."""
    n_points = columns.shape[1]
    n_boxes = 2 ** max(0, math.ceil(math.log2(n_points / most)))
    boxes = np.arange(n_boxes * math.ceil(n_points / n_boxes))[None] % n_points
    while len(boxes) < n_boxes:
        sample = columns[:, boxes.T[:: 1 + boxes.shape[1] // 32]]
        values = columns[np.ptp(sample, axis=1).argmax(axis=0)[:, None], boxes]
        order = values.argpartition(boxes.shape[1] // 2)
        boxes = np.take_along_axis(boxes, order, axis=1).reshape(2 * len(boxes), -1)
    return boxes


def _search(
    queries: Floats, asked: Ints, rows: Floats, candidates: Ints, k: int, metric: str
) -> Iterator[tuple[Ints, Floats, Ints]]:
    """The k nearest of the ascending `candidates`, for a few of the `asked` queries at a time."""
    A = queries.take(asked, axis=0)
    B = rows if len(candidates) == len(rows) else rows.take(candidates, axis=0)
    if metric == "euclidean" and len(B) > 4 * PILE * k and B.shape[1] <= 16 < len(A):
        for block, who, places in _contenders(A, B, k):
            gaps = A[block].take(who, axis=0) - B.take(places, axis=0)
            distances = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
            order = np.lexsort((sort_keys(distances, places, len(rows)), who))
            best = order[who.searchsorted(np.arange(who[-1] + 1))[:, None] + np.arange(k)]
            yield asked[block], distances[best], candidates[places[best]]
        return
    for block, distances in distance_blocks(A, B, metric):
        _, places = smallest(distances, k, np.arange(len(B)), len(rows))
        yield asked[block], np.take_along_axis(distances, places, axis=1), candidates[places]


def _contenders(A: Floats, B: Floats, k: int) -> Iterator[tuple[slice, Ints, Ints]]:
    """For each block of A, the pairs (place in the block, row of B) that could be neighbours.

    ‖a − b‖² − ‖a‖² = ‖b‖² − 2 a · b is one matrix product. It is short of digits, so it only sifts.
    """
    origin, n_piles = A[len(A) // 2], math.ceil(len(B) / PILE)
    factors, shifted = np.zeros((B.shape[1] + 1, PILE * n_piles)), np.ones((len(A), B.shape[1] + 1))
    centred = np.subtract(B.T, origin[:, None], out=factors[:-1, : len(B)])
    factors[-1, : len(B)], factors[-1, len(B) :] = np.einsum("ij,ij->j", centred, centred), 1e308
    shifted[:, :-1] = -2 * (A - origin)
    lengths = np.einsum("ij,ij->i", shifted[:, :-1], shifted[:, :-1]) / 4
    height = max(16, 2 * BLOCK_SIZE // len(B))
    for start in range(0, len(A), height):
        block = slice(start, start + height)
        rough = (shifted[block] @ factors).reshape(-1, PILE, n_piles)
        least = rough.min(axis=1)
        # k piles each hold a row this near, so the k-th neighbour is no further.
        bound, own = np.partition(least, k - 1)[:, k - 1], lengths[block]
        bound += (SLACK - 1) * np.abs(bound + own) + 1e-12 * own + 1e-300
        who, piles = np.divmod(np.flatnonzero(least <= bound[:, None]), n_piles)
        pairs, depths = (rough[who, :, piles] <= bound[who, None]).nonzero()
        yield block, who[pairs], depths * n_piles + piles[pairs]


def sort_keys(distances: Floats, indices: Ints, n_rows: int) -> Ints:
    """Whole numbers that sort as the distances do to 11 digits, and then as their `indices`.

    Positive floats sort like their bits. Rounding off the last bits makes distances that are
    equal on paper equal here, and leaves room for the index, so a tie goes to the earlier row.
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


def first_copies(rows: Floats, k: int) -> Ints:
    """The rows that can be among k neighbours: of identical rows, only the first k."""
    firsts = np.sort(rows[:, 0])
    if not (firsts[k:] == firsts[:-k]).any():
        return np.arange(len(rows))
    order = np.lexsort(rows.T)
    surplus = (rows[order[k:]] == rows[order[:-k]]).all(axis=1)
    return np.sort(np.concatenate([order[:k], order[k:][~surplus]]))


def _in_space(queries: Floats, rows: Floats, metric: str) -> tuple[Floats, Floats]:
    """Both as (features, points), such that nearness by `metric` is nearness in space."""
    if metric != "cosine":
        return np.ascontiguousarray(queries.T), np.ascontiguousarray(rows.T)
    # A row of zeros is at right angles to everything, so it gets an axis of its own.
    return (
        np.vstack([unit_rows(queries).T, ~queries.any(axis=1), np.zeros(len(queries))]),
        np.vstack([unit_rows(rows).T, np.zeros(len(rows)), ~rows.any(axis=1)]),
    )
