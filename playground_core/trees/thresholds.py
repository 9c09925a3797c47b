"""Scoring every way to cut sorted rows in two, for all the nodes of a level at once."""

from typing import NamedTuple

import numpy as np

from playground_core.checks import Array, Bools, Floats, Ints
from playground_core.trees.criteria import TIE, Criterion


class Level(NamedTuple):
    """The nodes that wait for a split, and their rows. Every node has at least two."""

    rows: Ints
    node: Ints
    # (1 + targets, rows): what each row adds to the sums of a group.
    terms: Array
    # For each node. A row that a bootstrap drew twice counts once.
    n_rows: Ints
    # How much of the fit is done, for progress reports.
    done: float = 0.0

    def only(self, wanted: Bools) -> "Level":
        if wanted.all():
            return self
        kept = wanted[self.node].nonzero()[0]
        node = (wanted.cumsum() - 1)[self.node[kept]]
        terms = self.terms.take(kept, axis=1)
        return Level(self.rows[kept], node, terms, self.n_rows[wanted], self.done)


class Scan(NamedTuple):
    """Rows sorted by node and then by value, with the cut that follows each.

    The last two axes are always (orderings, rows).
    """

    order: Ints
    left: Array
    right: Array
    # −∞ where the next row has the same value, or a side would be too small.
    scores: Floats
    starts: Ints
    n_rows: Ints

    def best(self) -> Ints:
        """The flat position of each node's best cut, the first of any tie: (orderings, nodes)."""
        top = np.maximum.reduceat(self.scores, self.starts, axis=1)
        as_good = (self.scores >= (top - TIE).repeat(self.n_rows, axis=1)).ravel().nonzero()[0]
        first_of_ordering = np.arange(0, self.scores.size, self.scores.shape[1])
        return as_good[as_good.searchsorted(first_of_ordering[:, None] + self.starts)]

    def sides(self, cuts: Ints) -> tuple[Floats, Floats]:
        left, right = (sums.reshape(len(sums), -1)[:, cuts] for sums in (self.left, self.right))
        return left.astype(np.float64), right.astype(np.float64)


def scan(level: Level, ranks: Ints, criterion: Criterion, least_rows: Ints | int) -> Scan:
    """Score each cut of each node. `ranks`, shaped (orderings, rows), sorts the rows."""
    order, keys = _sort_within_nodes(level.node, ranks)
    ends = level.n_rows.cumsum()
    starts = ends - level.n_rows

    # One running sum serves every node: a side is the difference of two of its entries.
    left = _running_sums(level.terms.take(order, axis=1))
    last = ends - 1
    right = left.take(last, axis=2).repeat(level.n_rows, axis=2)
    right -= left
    before_node = left.take(starts - 1, axis=2)
    before_node[:, :, 0] = 0
    left -= before_node.repeat(level.n_rows, axis=2)
    # No cut follows a node's last row. A size of 1 only spares its score a division by zero.
    right[0][:, last] = 1
    scores = criterion.score(left, right)

    scores[:, last] = -np.inf
    np.copyto(scores[:, :-1], -np.inf, where=keys[:, 1:] == keys[:, :-1])
    if isinstance(least_rows, np.ndarray) or least_rows > 1:
        on_left = np.arange(1, len(level.rows) + 1) - starts.repeat(level.n_rows)
        smaller_side = np.minimum(on_left, level.n_rows.repeat(level.n_rows) - on_left)
        needed = np.broadcast_to(least_rows, starts.shape).repeat(level.n_rows)
        scores[:, smaller_side < needed] = -np.inf
    return Scan(order, left, right, scores, starts, level.n_rows)


def _running_sums(terms: Array) -> Array:
    """In place. NumPy runs through whole numbers ten times faster, and sizes are always whole."""
    if terms.dtype.kind == "i":
        return np.add.accumulate(terms, axis=2, out=terms)
    terms[0] = np.add.accumulate(terms[0].astype(np.intp), axis=1)
    np.add.accumulate(terms[1:], axis=2, out=terms[1:])
    return terms


def _sort_within_nodes(node: Ints, ranks: Ints) -> tuple[Ints, Ints]:
    """The sorting order and the sorted (node, rank) keys."""
    rank_bits, row_bits = ranks.item(ranks.argmax()).bit_length(), len(node).bit_length()
    keys = ranks | (node << rank_bits)
    if rank_bits + 2 * row_bits > 63:
        return keys.argsort(axis=1), np.sort(keys, axis=1)
    # Sorting keys that carry the row in their low bits is several times faster than argsort.
    keys <<= row_bits
    keys |= np.arange(len(node))
    keys.sort(axis=1)
    order = keys & ((1 << row_bits) - 1)
    keys >>= row_bits
    return order, keys


def midpoints(below: Floats, above: Floats) -> Floats:
    """(below + above) / 2 as a person gets it: 2.45, and not 2.4499999999999997."""
    middle = (below + above) / 2
    magnitude = np.maximum(np.maximum(-below, above), 1e-8)
    scale = 10.0 ** np.maximum(11 - np.floor(np.log10(magnitude)), 0)
    tidy = np.rint(middle * scale) / scale
    harmless = np.abs(tidy - middle) < np.minimum(magnitude * 5e-16, (above - below) * 1e-3)
    middle = np.where(harmless, tidy, middle)
    # Neighbouring floats have nothing between them.
    return np.where(middle < above, middle, below)
