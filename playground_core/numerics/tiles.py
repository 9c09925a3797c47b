"""Nearest neighbours for a whole grid, by cutting it into ever smaller tiles.

If k rows are within r of all of a tile, then a row that is further than r from every part of it
is not a neighbour there. A tile is filled if its remaining rows all agree, and else cut again.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from playground_core.numerics.nearest import SLACK, first_duplicates, smallest, sort_keys
from playground_core.resources import progress
from playground_core.validation.checks import Array, Bools, Floats, Ints

# The number of distances that are computed at once.
BATCH_SIZE = 2**15
# Height and width, in grid points.
Shape = tuple[int, int]


@dataclass(frozen=True)
class Query:
    """What to compute at each point from its k nearest `rows`, by Euclidean or Manhattan distance.

    `answer` maps distances and indices, shaped (points, neighbours), to a result per point. If
    `labels` are given, neighbours that share a label must give the answer that any one of them
    gives alone, so long as they are on the same side of `radius`. If `votes` are given, one for
    each row, the answer must be the mean of the neighbours' votes.
    """

    rows: Floats
    k: int
    metric: str
    answer: Callable[[Floats, Ints], Array]
    labels: Ints | None = None
    radius: float = math.inf
    votes: Floats | None = None


@dataclass(frozen=True)
class _Tiles:
    """Tiles of one shape: each one's place among such tiles, and a row of candidates for it."""

    down: Ints
    across: Ints
    candidates: Array

    def batches(self, pieces: int, filler: int) -> list["_Tiles"]:
        """The tiles in batches with similar numbers of candidates, to keep the padding small."""
        counts = np.einsum("ij->i", self.candidates != filler, dtype=np.int32)
        order, batches = np.argsort(-counts), []
        while len(order):
            longest = counts[order[0]]
            size = max(1, BATCH_SIZE // (pieces * int(longest)))
            some, order = order[:size], order[size:]
            lists = self.candidates[some, :longest].astype(np.intp)
            batches.append(_Tiles(self.down[some], self.across[some], lists))
        return batches


def answer_grid(question: Query, xs: Floats, ys: Floats) -> Array:
    """The answer at each point of an ascending grid, shaped (len(ys), len(xs), ...)."""
    shapes = _tile_shapes(xs, ys)
    painter = _Painter(question, xs, ys, shapes[0])
    candidates = first_duplicates(question.rows, question.k)
    corner = np.zeros(1, dtype=np.intp)
    painter.paint(_Tiles(corner, corner, candidates[None]), list(pairwise(shapes)))
    return painter.canvas[: len(ys), : len(xs)]


def _tile_shapes(xs: Floats, ys: Floats) -> list[Shape]:
    """Nearly square tile shapes from the whole grid to one point, each about 1/16 of the last."""
    sizes, steps = (len(ys), len(xs)), (np.ptp(ys) / len(ys), np.ptp(xs) / len(xs))
    shape, shapes = [1, 1], [(1, 1)]
    while True:
        counts = [math.ceil(size / side) for size, side in zip(sizes, shape, strict=True)]
        if counts[0] * counts[1] <= 32:
            return [(counts[0] * shape[0], counts[1] * shape[1]), *reversed(shapes)]
        for _ in range(4):
            shorter = min((0, 1), key=lambda a: (shape[a] >= sizes[a], shape[a] * steps[a]))
            shape[shorter] *= 2
        shapes.append((shape[0], shape[1]))


class _Painter:
    def __init__(self, question: Query, xs: Floats, ys: Floats, whole: Shape) -> None:
        self.question = question
        self.grid = len(ys), len(xs)
        self.xs = xs.take(np.arange(whole[1]), mode="clip")
        self.ys = ys.take(np.arange(whole[0]), mode="clip")
        # Lists of candidates are filled up with an extra row that is infinitely far away.
        self.filler = len(question.rows)
        self.row_x, self.row_y = (np.append(axis, np.inf) for axis in question.rows.T)
        if question.labels is not None:
            compact = np.min_scalar_type(question.labels.max())
            self.labels = np.append(question.labels, 0).astype(compact)
        self.size = np.square if question.metric == "euclidean" else np.abs
        sample = question.answer(np.ones((1, 1)), np.zeros((1, 1), dtype=np.intp))
        self.canvas = np.empty((*whole, *sample.shape[1:]), dtype=sample.dtype)
        self.done = 0.0

    def paint(self, tiles: _Tiles, cuts: list[tuple[Shape, Shape]]) -> None:
        shape, piece = cuts[0]
        if len(cuts) == 1:
            self._answer_each_point(tiles, shape)
            return
        unsettled = self._cut(tiles, shape, piece)
        for batch in unsettled.batches(math.prod(piece) // math.prod(cuts[1][1]), self.filler):
            self.paint(batch, cuts[1:])

    def _cut(self, tiles: _Tiles, shape: Shape, piece: Shape) -> _Tiles:
        """Cut the tiles into pieces, fill those that are settled, and return the others."""
        near, far = self._bounds(tiles, shape, piece)
        far.partition(self.question.k - 1)
        reach = far[..., self.question.k - 1]
        possible = near <= reach[..., None] * SLACK
        places: Array = np.indices(reach.shape)
        parents, down, across = places
        down += tiles.down[:, None, None] * reach.shape[1]
        across += tiles.across[:, None, None] * reach.shape[2]
        wanted = (down * piece[0] < self.grid[0]) & (across * piece[1] < self.grid[1])

        if self.question.labels is not None:
            first = tiles.candidates[parents, possible.argmax(axis=-1)]
            reach = self._distance(reach)
            settled = wanted & self._settled(tiles, possible, first, near, reach)
            answers = self.question.answer(reach[settled, None], first[settled, None])
            lines = answers[:, None, None].repeat(piece[1], axis=2)
            self._fill(down[settled], across[settled], piece, lines)
            wanted &= ~settled

        lists = tiles.candidates.astype(np.int32)[parents[wanted]]
        kept = np.where(possible[wanted], lists, self.filler)
        kept.sort()
        return _Tiles(down[wanted], across[wanted], kept)

    def _bounds(self, tiles: _Tiles, shape: Shape, piece: Shape) -> tuple[Floats, Floats]:
        """Each candidate's smallest and largest distance to each piece, before any square root.

        Both are shaped (tiles, pieces down, pieces across, candidates).
        """
        xs = self.xs.reshape(-1, shape[1] // piece[1], piece[1], 1)[tiles.across]
        ys = self.ys.reshape(-1, shape[0] // piece[0], piece[0], 1)[tiles.down]
        rows = tiles.candidates[:, None]
        near_x, far_x = _interval_distances(self.row_x[rows], xs[:, :, 0], xs[:, :, -1])
        near_y, far_y = _interval_distances(self.row_y[rows], ys[:, :, 0], ys[:, :, -1])
        return self._add_axes(near_x, near_y), self._add_axes(far_x, far_y)

    def _settled(
        self, tiles: _Tiles, possible: Bools, first: Array, near: Floats, reach: Floats
    ) -> Bools:
        """The pieces whose possible neighbours all have the label of the first, or are too far."""
        differ = self.labels[tiles.candidates][:, None, None] != self.labels.take(first[..., None])
        differ &= possible
        agreed, radius = ~differ.any(axis=-1), self.question.radius
        if radius == math.inf:
            return agreed
        return (agreed & (reach * SLACK <= radius)) | (self._distance(near.min(axis=-1)) > radius)

    def _answer_each_point(self, tiles: _Tiles, shape: Shape) -> None:
        k, rows = self.question.k, tiles.candidates[:, None]
        dx = self.xs.reshape(-1, shape[1], 1)[tiles.across] - self.row_x[rows]
        dy = self.ys.reshape(-1, shape[0], 1)[tiles.down] - self.row_y[rows]
        distances = self._distance(self._add_axes(dx, dy))
        if (votes := self.question.votes) is not None:
            keys = sort_keys(distances.reshape(len(rows), -1, rows.shape[-1]), rows, self.filler)
            is_neighbor = keys <= np.partition(keys, k - 1)[..., k - 1, None]
            offered = votes.reshape(len(votes), -1).take(tiles.candidates, axis=0, mode="clip")
            answers = (is_neighbor.astype(np.float64) @ offered).reshape(-1, *votes.shape[1:]) / k
        else:
            distances, indices = smallest(distances, k, rows[:, None], self.filler)
            answers = self.question.answer(distances.reshape(-1, k), indices.reshape(-1, k))
        self._fill(tiles.down, tiles.across, shape, answers.reshape(-1, *shape, *answers.shape[1:]))

    def _add_axes(self, dx: Floats, dy: Floats) -> Floats:
        return self.size(dx)[:, None] + self.size(dy)[:, :, None]

    def _distance(self, summed: Floats) -> Floats:
        return np.sqrt(summed) if self.question.metric == "euclidean" else summed

    def _fill(self, down: Ints, across: Ints, shape: Shape, answers: Array) -> None:
        height, width, *rest = self.canvas.shape
        tiled = self.canvas.reshape(height // shape[0], shape[0], -1, shape[1], *rest)
        tiled[down, :, across] = answers
        self.done += len(down) * math.prod(shape) / (height * width)
        progress.checkpoint(self.done)


def _interval_distances(values: Floats, low: Array, high: Array) -> tuple[Floats, Floats]:
    """How far each value is from the nearest and from the furthest point of [low, high]."""
    below, above = low - values, values - high
    return np.maximum(np.maximum(below, above), 0), np.abs(np.minimum(below, above))
