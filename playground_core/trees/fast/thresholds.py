"""Scoring every way to cut sorted rows in two, for all the nodes of a level at once."""

from typing import NamedTuple

import numpy as np

from playground_core.trees.criteria import TIE, Criterion
from playground_core.trees.missing_values import SLIVER
from playground_core.validation.checks import Array, Bools, Floats, Ints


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
    # Then `terms` holds only the criterion's `deviations`, and any weights are apart.
    is_centred: bool = False
    weights: Floats | None = None
    # Whether missing values may have split rows, so that a count of rows is a sum of weights.
    has_parts: bool = False

    @property
    def size(self) -> Array:
        if not self.has_parts:
            return self.n_rows
        return np.bincount(self.node, self.terms[0], len(self.n_rows))

    @property
    def tie(self) -> float:
        """Scores closer than this are tied. Sums of fractions round more than sums of counts."""
        return SLIVER if self.has_parts else TIE

    def keeping(self, rows: Bools) -> "Level":
        """Only these rows, which may leave a node with fewer than two."""
        node = self.node[rows]
        n_rows = np.bincount(node, None, len(self.n_rows))
        return self._replace(
            rows=self.rows[rows], node=node, terms=self.terms[:, rows], n_rows=n_rows
        )

    def only(self, wanted: Bools) -> "Level":
        if wanted.all():
            return self
        kept, node = rows_at(wanted, self.node)
        terms, n_rows = self.terms.take(kept, axis=1), self.n_rows[wanted]
        weights = None if self.weights is None else self.weights[kept]
        return self._replace(
            rows=self.rows[kept], node=node, terms=terms, n_rows=n_rows, weights=weights
        )


def rows_at(wanted: Bools, node: Ints) -> tuple[Ints, Ints]:
    """The rows that are at the wanted nodes, and their nodes renumbered from 0."""
    kept = wanted[node].nonzero()[0]
    new_number = np.add.accumulate(wanted.astype(np.intp))
    new_number -= 1
    return kept, new_number[node[kept]]


class Scan(NamedTuple):
    """Rows sorted by node and then by value, with the threshold that follows each.

    The last two axes are always (orderings, rows). A threshold is known by its flat position.
    """

    level: Level
    order: Ints
    # −∞ where the next row has the same value, or a side would be too small.
    scores: Floats
    starts: Ints

    def best_of_each(self) -> Ints:
        """The best threshold in each ordering, the first of any tie: (orderings, nodes)."""
        as_good = self._as_good_as(np.maximum.reduceat(self.scores, self.starts, axis=1))
        first_of_ordering = np.arange(0, self.scores.size, self.scores.shape[1])
        return as_good[as_good.searchsorted(first_of_ordering[:, None] + self.starts)]

    def best_of_all(self) -> Ints:
        """Each node's best threshold in any ordering, the first of any tie."""
        top = self.scores[0] if len(self.scores) == 1 else np.maximum.reduce(self.scores)
        as_good = self._as_good_as(np.maximum.reduceat(top, self.starts))[::-1]
        best = np.empty(len(self.starts), np.intp)
        # They are written from last to first, so each node is left with its first.
        best.put(self.level.node[self.order.ravel()[as_good]], as_good)
        return best

    def _as_good_as(self, top: Floats) -> Ints:
        least = (top - self.level.tie).repeat(self.level.n_rows, -1)
        return (self.scores >= least).ravel().nonzero()[0]

    def rows_around(self, thresholds: Ints) -> Ints:
        """The row before and the row after each, along a new first axis."""
        return self.level.rows[self.order.ravel()[np.array([thresholds, thresholds + 1])]]

    def sums(self, thresholds: Ints) -> tuple[Floats, Floats]:
        """The sums on the left of each ordering's thresholds, and over the whole of their nodes."""
        left = _running_sums(self.level.terms, self.order, self.level.n_rows, self.starts)
        whole = left[:, :1, self.starts + self.level.n_rows - 1].astype(np.float64)
        return left.reshape(len(left), -1)[:, thresholds].astype(np.float64), whole


def scan(
    level: Level, ranks: Ints, criterion: Criterion, min_rows: Floats | int, repeats: bool = True
) -> Scan:
    """Score each threshold of each node.

    `ranks`, shaped (orderings, rows), sorts the rows, and is used up. Without `repeats`, no two
    rows of a node share a rank.
    """
    n_rows = level.n_rows
    order, keys = _sort_within_nodes(level.node, ranks, repeats)
    ends = np.add.accumulate(n_rows)
    starts, last = ends - n_rows, ends - 1

    if level.is_centred:
        scores = _variance_gains(level, order, starts, last)
    else:
        left = _running_sums(level.terms, order, n_rows, starts)
        whole = left[:, :1].take(last, 2).repeat(n_rows, 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = criterion.score(left, whole)

    # No threshold follows a node's last row.
    scores[:, last] = -np.inf
    if repeats:
        np.copyto(scores[:, :-1], -np.inf, where=keys[:, 1:] == keys[:, :-1])
    if level.has_parts:
        least = np.broadcast_to(min_rows, starts.shape).repeat(n_rows) - SLIVER
        scores[np.minimum(left[0], whole[0] - left[0]) < least] = -np.inf
    elif isinstance(min_rows, np.ndarray) or min_rows > 1:
        on_left = np.arange(1, len(level.rows) + 1) - starts.repeat(n_rows)
        smaller_side = np.minimum(on_left, n_rows.repeat(n_rows) - on_left)
        scores[:, smaller_side < np.broadcast_to(min_rows, starts.shape).repeat(n_rows)] = -np.inf
    return Scan(level, order, scores, starts)


def _running_sums(terms: Array, order: Ints, n_rows: Ints, starts: Ints) -> Array:
    """One running sum serves every node, once its value before the node is taken away."""
    left = terms.take(order, -1, mode="clip")
    np.add.accumulate(left, -1, out=left)
    if len(n_rows) > 1:
        before_node = left.take(starts - 1, -1)
        before_node[..., 0] = 0
        left -= before_node.repeat(n_rows, -1)
    return left


def _variance_gains(level: Level, order: Ints, starts: Ints, last: Ints) -> Floats:
    """Σ S² / (n_left × n_right), where S is the sum of a target's deviations on the left."""
    n_rows, terms = level.n_rows, level.terms
    if level.weights is None:
        # Then every ordering has the same sizes.
        n_left = np.arange(1, len(level.rows) + 1) - starts.repeat(n_rows)
        pairs = (n_left * (n_rows.repeat(n_rows) - n_left)).astype(np.float64)
    else:
        terms, n_left = terms * level.weights, _running_sums(level.weights, order, n_rows, starts)
        pairs = n_left * (n_left[0][last].repeat(n_rows) - n_left)
    pairs[..., last] = 1
    squares = _running_sums(terms, order, n_rows, starts)
    squares *= squares
    gains = squares[0] if len(squares) == 1 else np.add.reduce(squares)
    gains /= pairs
    return gains


def _sort_within_nodes(node: Ints, keys: Ints, repeats: bool) -> tuple[Ints, Ints]:
    """The sorting order and, if there are `repeats`, the sorted (node, rank) pairs as numbers."""
    rank_bits, row_bits = keys.item(keys.argmax()).bit_length(), len(node).bit_length()
    if rank_bits + 2 * row_bits > 63:
        keys |= node << rank_bits
        return keys.argsort(axis=1), np.sort(keys, axis=1)
    # Sorting keys that carry the row in their low bits is several times faster than argsort.
    keys <<= row_bits
    keys |= (node << rank_bits + row_bits) | np.arange(len(node))
    keys.sort()
    return keys & ((1 << row_bits) - 1), keys >> row_bits if repeats else keys


def midpoints(below: Floats, above: Floats) -> Floats:
    """(below + above) / 2 without rounding error: 2.45, and not 2.4499999999999997."""
    middle = (below + above) / 2
    magnitude = np.maximum(np.maximum(-below, above), 1e-8)
    scale = 10.0 ** np.maximum(11 - np.floor(np.log10(magnitude)), 0)
    tidy = np.rint(middle * scale) / scale
    harmless = np.abs(tidy - middle) < np.minimum(magnitude * 5e-16, (above - below) * 1e-3)
    middle = np.where(harmless, tidy, middle)
    # Neighbouring floats have nothing between them.
    return np.where(middle < above, middle, below)
