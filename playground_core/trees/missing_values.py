"""C4.5 sends a row with a missing value down every branch, in proportion to the known rows.

So what travels down a tree is parts of rows, each with a weight. A complete row stays whole.
"""

from typing import NamedTuple

import numpy as np

from playground_core.numerics.probabilities import level_ties
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Tree, runs
from playground_core.validation.checks import Bools, Floats, Ints

# Numbers of rows that differ by less than this are the same, as in J48.
SLIVER = 1e-6
# Rows with missing values are predicted in batches that make at most this many parts.
_MAX_PARTS = 250_000


class Parts(NamedTuple):
    rows: Ints
    node: Ints
    weights: Floats

    @staticmethod
    def at_root(rows: Ints) -> "Parts":
        return Parts(rows, np.zeros(len(rows), np.intp), np.ones(len(rows)))

    @staticmethod
    def join(*some: "Parts") -> "Parts":
        return Parts(*map(np.concatenate, zip(*some, strict=True)))

    def only(self, wanted: Bools | Ints) -> "Parts":
        return Parts(self.rows[wanted], self.node[wanted], self.weights[wanted])

    def merged(self) -> "Parts":
        """The parts of one row at one node, as one."""
        span = int(self.rows.max(initial=0)) + 1
        keys, place = np.unique(self.node.astype(np.int64) * span + self.rows, return_inverse=True)
        node, rows = np.array(np.divmod(keys, span), np.intp)
        return Parts(rows, node, np.bincount(place, self.weights).astype(float))


def known_shares(child: Ints, weights: Floats, parent: Ints) -> Floats:
    """Each node's share of the known rows that left its `parent`. `child` says where each went."""
    arrived = np.bincount(child, weights, len(parent))
    left, branches = np.bincount(parent + 1, arrived)[parent + 1], np.bincount(parent + 1)
    return np.divide(arrived, left, out=1 / branches[parent + 1], where=left > 0)


def share_out(
    first: Ints, branch: Ints, n_branches: Ints, is_missing: Bools, shares: Floats
) -> tuple[Ints, Ints, Floats]:
    """For each new part: the part that it comes from, the child that it goes to, and its share.

    The first four have an entry for each part. A node's children are numbered on from `first`.
    """
    known, missing = (~is_missing).nonzero()[0], is_missing.nonzero()[0]
    run, place = runs(n_branches[missing])
    source = missing[run]
    child = first[source] + place
    taken = shares[child] > SLIVER
    source, child = source[taken], child[taken]
    return (
        np.concatenate([known, source]),
        np.concatenate([first[known] + branch[known], child]),
        np.concatenate([np.ones(len(known)), shares[child]]),
    )


def descend(tree: Tree, matrix: FeatureMatrix, parts: Parts, afresh: bool = False) -> Parts:
    """Where the parts end. The branches' shares come from training or, if `afresh`, from them."""
    if not matrix.has_missing:
        return parts._replace(node=tree.descend(matrix, parts.rows, parts.node))
    shares = tree.size / np.maximum(tree.size[tree.parent], SLIVER)
    ended, take_branch = [parts.only(parts.rows[:0])], tree.asker(matrix)
    while len(parts.rows):
        ended.append(parts.only(tree.is_leaf[parts.node]))
        rows, at, weights = parts = parts.only(~tree.is_leaf[parts.node])
        is_asked = tree.raised[at] == NONE
        is_missing = np.isnan(matrix.cells(tree.feature[at], rows)) & is_asked
        branch = take_branch(rows, at)
        branch = np.where(is_asked, branch, tree.raised[at]).astype(np.intp)
        # A category with no branch stops here.
        moves = is_missing | (branch != NONE)
        ended.append(parts.only(~moves))
        first, known = tree.first_child[at].astype(np.intp), moves & ~is_missing
        if afresh:
            shares = known_shares((first + branch)[known], weights[known], tree.parent)
        widths = tree.n_children[at].astype(np.intp)
        source, child, share = share_out(
            first[moves], branch[moves], widths[moves], is_missing[moves], shares
        )
        parts = Parts(rows[moves][source], child, weights[moves][source] * share)
    return Parts.join(*ended)


def ends(tree: Tree, matrix: FeatureMatrix, afresh: bool = False) -> Parts:
    return descend(tree, matrix, Parts.at_root(np.arange(matrix.n_rows)), afresh)


def arrivals(tree: Tree, matrix: FeatureMatrix, node: int) -> Floats:
    """How much of each row reaches the node."""
    # Only the path to the node matters, so every other node becomes a leaf.
    way = tree.path_to(node)[:-1]
    parts = ends(tree.cut(np.setdiff1d(np.arange(len(tree)), way)), matrix)
    weights = np.where(parts.node == node, parts.weights, 0)
    return np.bincount(parts.rows, weights, matrix.n_rows).astype(float)


def answers(tree: Tree, matrix: FeatureMatrix) -> Floats:
    """A single tree's value for each row: its leaves' values, weighted by its part in each."""
    found = tree.value(tree.ends(matrix)[0])
    if not matrix.has_missing:
        return found
    rows = np.flatnonzero(np.isnan(matrix.values).any(axis=0))
    for batch in np.array_split(rows, 1 + len(rows) * len(tree.leaves) // _MAX_PARTS):
        parts = descend(tree, matrix, Parts.at_root(batch))
        place, values = batch.searchsorted(parts.rows), tree.value(parts.node).T * parts.weights
        sums = np.array([np.bincount(place, row, len(batch)) for row in values]).T
        found[batch] = level_ties(sums / sums.sum(axis=1, keepdims=True))
    return found
