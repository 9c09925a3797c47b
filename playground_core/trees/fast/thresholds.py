"""Scoring every way to cut sorted rows in two, for all the nodes of a level at once."""

from typing import NamedTuple

import numpy as np

from playground_core.trees.criteria import TIE, Criterion
from playground_core.trees.missing_values import SLIVER
from playground_core.trees.routes import narrow_type
from playground_core.validation.checks import Array, Bools, Floats, Ints

# How many running sums one scan may hold.
SCAN_SIZE = 120_000
# Up to this many, it does not pay to turn them into integers.
_FEW_CELLS = 2000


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
    # Then `terms` holds only the criterion's `deviations`, and any weights are apart. For Gini on
    # many classes it is empty, and the `labels` serve.
    is_centred: bool = False
    weights: Array | None = None
    # Whether missing values may have split rows, so that a count of rows is a sum of weights.
    has_parts: bool = False
    # A short form of the uncentred terms, to sum by category: each row's class, or its last term.
    labels: Array | None = None
    n_classes: int = 1

    @property
    def size(self) -> Array:
        if not self.has_parts:
            return self.n_rows
        return np.bincount(self.node, self.terms[0], len(self.n_rows))

    @property
    def n_terms(self) -> int:
        """About how many sums it takes to search one feature."""
        return self.terms.size or len(self.rows) * self.n_classes // 5

    @property
    def tie(self) -> float:
        """Scores closer than this are tied. Sums of fractions round more than sums of counts."""
        return SLIVER if self.has_parts else TIE

    def keeping(self, rows: Bools) -> "Level":
        """Only these rows, which may leave a node with fewer than two."""
        node = self.node[rows]
        return self._of(rows.nonzero()[0], node, np.bincount(node, None, len(self.n_rows)))

    def only(self, wanted: Bools) -> "Level":
        return self if wanted.all() else self._of(*rows_at(wanted, self.node), self.n_rows[wanted])

    def paired(self, wanted: Bools) -> "Level":
        """A node with its own copy of the rows for each of the `wanted`, shaped (tried, nodes)."""
        kept = [row.nonzero()[0] for row in wanted.take(self.node, 1)]
        new_numbers = wanted.cumsum().reshape(wanted.shape) - 1
        node = [new.take(self.node.take(rows)) for new, rows in zip(new_numbers, kept, strict=True)]
        n_rows = self.n_rows[wanted.nonzero()[1]]
        return self._of(np.concatenate(kept), np.concatenate(node), n_rows)

    def _of(self, kept: Ints, node: Ints, n_rows: Ints) -> "Level":
        return self._replace(
            rows=self.rows[kept],
            node=node,
            terms=self.terms.take(kept, axis=1),
            n_rows=n_rows,
            weights=None if self.weights is None else self.weights[kept],
            labels=None if self.labels is None else self.labels[kept],
        )

    def sums_by_group(self, group: Ints, n_groups: int) -> Floats:
        """The criterion's sums for each group. `group` is shaped (tried, rows)."""

        def add_up(keys: Ints, amounts: Array | None, n_keys: int) -> Array:
            if amounts is None:
                return np.bincount(keys.ravel(), None, n_keys).astype(np.float64)
            sums = np.zeros(n_keys, amounts.dtype)
            np.add.at(sums, keys.ravel(), amounts[None].repeat(len(keys), 0).ravel())
            return sums.astype(np.float64, copy=False)

        if self.labels is None or self.n_classes == 1:
            terms = self.terms if self.labels is None else (self.weights, self.labels)
            return np.array([add_up(group, amounts, n_groups) for amounts in terms])
        keys, n_sums = group + (self.labels + 1) * n_groups, self.n_classes + 1
        sums = add_up(keys, self.weights, n_sums * n_groups).reshape(n_sums, n_groups)
        np.add.reduce(sums[1:], out=sums[0])
        return sums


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
        return self.level.rows.take(self.order.take(np.array([thresholds, thresholds + 1])))

    def running(self, amounts: Array) -> tuple[Array, Array]:
        """The sum of `amounts` on the left of every threshold, and over its whole node."""
        n_rows = self.level.n_rows
        left = _running_sums(amounts, self.order, n_rows, self.starts)
        return left, left[0, self.starts + n_rows - 1].repeat(n_rows)

    def sums(self, thresholds: Ints) -> tuple[Floats, Floats]:
        """The sums on the left of each ordering's thresholds, and over the whole of their nodes."""
        left = _running_sums(self.level.terms, self.order, self.level.n_rows, self.starts)
        whole = left[:, :1, self.starts + self.level.n_rows - 1].astype(np.float64)
        return left.reshape(len(left), -1)[:, thresholds].astype(np.float64), whole


def scan(
    level: Level, ranks: Ints, criterion: Criterion, min_rows: Floats | int, repeats: bool = True
) -> Scan:
    """Score each threshold of each node.

    `ranks`, shaped (orderings, rows), sorts the rows, and is used up. Without `repeats`, a
    threshold may follow any row.
    """
    n_rows = level.n_rows
    order, keys = _sort_within_nodes(level.node, ranks, repeats)
    ends = np.add.accumulate(n_rows)
    starts, last = ends - n_rows, ends - 1

    if not len(level.terms):
        scores = _gini_gains(level, order, starts, last)
    elif level.is_centred:
        scores = _variance_gains(level, order, starts, last)
    else:
        left = _running_sums(level.terms, order, n_rows, starts)
        whole = left[:, :1].take(last, 2).repeat(n_rows, 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = criterion.score(left, whole)

    # No threshold follows a node's last row.
    scores.T[last] = -np.inf
    if repeats:
        scores.ravel()[(keys.ravel()[1:] == keys.ravel()[:-1]).nonzero()[0]] = -np.inf
    if level.has_parts:
        least = np.broadcast_to(min_rows, starts.shape).repeat(n_rows) - SLIVER
        scores[np.minimum(left[0], whole[0] - left[0]) < least] = -np.inf
    elif isinstance(min_rows, np.ndarray) or min_rows > 1:
        on_left = np.arange(1, len(level.rows) + 1) - starts.repeat(n_rows)
        smaller_side = np.minimum(on_left, n_rows.repeat(n_rows) - on_left)
        scores[:, smaller_side < np.broadcast_to(min_rows, starts.shape).repeat(n_rows)] = -np.inf
    return Scan(level, order, scores, starts)


def _running_sums(terms: Array, order: Ints, n_rows: Ints, starts: Ints) -> Array:
    return _accumulate(terms.take(order, -1, mode="clip"), n_rows, starts)


def _accumulate(left: Array, n_rows: Ints, starts: Ints) -> Array:
    """One running sum serves every node, once its value before the node is taken away."""
    np.add.accumulate(left, -1, out=left)
    if len(n_rows) > 1:
        before_node = left.take(starts - 1, -1)
        before_node[..., 0] = 0
        left -= before_node.repeat(n_rows, -1)
    return left


def _variance_gains(level: Level, order: Ints, starts: Ints, last: Ints) -> Floats:
    """Σ S² / (n_left × n_right), where S is the sum of a target's deviations on the left."""
    n_rows, terms, weights = level.n_rows, level.terms, level.weights
    if weights is None:
        # Then every ordering has the same sizes.
        n_left, size = np.arange(1, len(level.rows) + 1) - starts.repeat(n_rows), n_rows
    else:
        n_left = _running_sums(weights, order, n_rows, starts)
        size = n_left[0][last]
    pairs = np.multiply(n_left, size.repeat(n_rows) - n_left, dtype=np.float64)
    pairs.T[last] = 1
    if order.size > _FEW_CELLS and size.dtype.kind == "i":
        # Integers add up ten times as fast. No S is larger than its node, so this unit loses
        # no digits that matter, and can't overflow.
        scale = 2.0 ** (62 - int(size.max()).bit_length())
        terms = (terms * (scale if weights is None else weights * scale)).astype(np.int64)
        pairs *= scale * scale
    elif weights is not None:
        terms = terms * weights
    sums = _running_sums(terms, order, n_rows, starts).astype(np.float64, copy=False)
    gains = (
        np.square(sums[0], out=sums[0]) if len(sums) == 1 else np.einsum("k...,k...", sums, sums)
    )
    gains /= pairs
    return gains


def _gini_gains(level: Level, order: Ints, starts: Ints, last: Ints) -> Floats:
    """(Σ L²/n_left + Σ R²/n_right − Σ N²/n) / n, for the class counts L on the left and R = N − L.

    A row changes only its own class's count, so the work does not grow with the classes.
    """
    n_rows, weights = level.n_rows, np.asarray(level.weights, np.int64)
    labels = np.asarray(level.labels)
    group = labels * len(n_rows) + level.node
    counts = np.bincount(group, weights).astype(np.int64)
    # Sorted by class and then as before, the rows of each class at each node lie together.
    by_class = labels.astype(narrow_type(level.n_classes)).take(order).argsort(kind="stable")
    by_class += np.arange(0, order.size, len(group))[:, None]
    ordered, groups, own = weights.take(order), group.take(order), np.empty(order.shape, np.int64)
    own.ravel()[by_class] = ordered.take(by_class).cumsum(axis=1)
    own -= (counts.cumsum() - counts).take(groups)
    steps = np.array([ordered, ordered * (2 * own - ordered), ordered * counts.take(groups)])
    n_left, left, products = sums = _accumulate(steps, n_rows, starts)
    n, whole = sums[:2, 0, last].repeat(n_rows, axis=1)
    gains = left / n_left + (whole - 2 * products + left) / np.maximum(n - n_left, 1)
    return (gains - whole / n) / n


def _sort_within_nodes(node: Ints, keys: Array, repeats: bool) -> tuple[Ints, Array]:
    """The sorting order and, if there are `repeats`, the sorted (node, rank) pairs as numbers."""
    rank_bits, row_bits = keys.item(keys.argmax()).bit_length(), len(node).bit_length()
    keys, node = keys.astype(np.int64, copy=False), node.astype(np.int64, copy=False)
    if rank_bits + 2 * row_bits > 63:
        keys |= node << rank_bits
        return keys.argsort(axis=1, kind="stable"), np.sort(keys, axis=1)
    # Sorting keys that carry the row in their low bits is several times faster than argsort.
    keys <<= row_bits
    keys |= (node << rank_bits + row_bits) | np.arange(len(node))
    keys.sort()
    order = (keys & ((1 << row_bits) - 1)).astype(np.intp, copy=False)
    return order, np.right_shift(keys, row_bits, out=keys) if repeats else keys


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
