"""Cutting a grown tree back. Each kind of pruning gives its cuts in the order it makes them."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from playground_core import training
from playground_core.checks import Bools, Floats, Ints
from playground_core.trees.criteria import Criterion, sums_by_group
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.tree import NONE, Tree

# Costs within this share of each other differ only by rounding.
ROUNDING = 1e-9
# C4.5 prefers the smaller tree unless it is worse by more than this many errors.
ALLOWANCE = 0.1


@dataclass(frozen=True)
class Cut:
    """`node` becomes a leaf or, with `raised`, gives its place to that one of its branches.

    `kind` is the parameter that asked for it, or "collapse". `before` and `after` are what that
    kind compared; for cost-complexity, the link's strength and the impurity that it saved.
    """

    node: int
    kind: str
    before: float
    after: float
    raised: int = NONE


def apply_cuts(tree: Tree, cuts: Sequence[Cut]) -> Tree:
    if not cuts:
        return tree
    is_leaf, raised = tree.is_leaf.copy(), tree.raised.copy()
    for cut in cuts:
        is_leaf[cut.node], raised[cut.node] = cut.raised == NONE, cut.raised
    return replace(tree, is_leaf=is_leaf, raised=raised)


def leaf_impurities(tree: Tree) -> Floats:
    """R(t): each node's impurity, weighted by its share of the rows."""
    return tree.impurity * (tree.size / tree.size[0])


def leaf_errors(tree: Tree) -> Floats:
    """What each node would add to the training error rate, or mean squared error, as a leaf."""
    if tree.outcome.shape[1] == 1:
        return leaf_impurities(tree)
    return (tree.size - tree.outcome.max(axis=1)) / tree.size[0]


def row_errors(value: Floats, targets: Floats) -> Floats:
    """1 for a wrong class, or the squared error, when each row is answered with its `value`."""
    if len(targets) == 1:
        return (targets[0] - value[:, 0]) ** 2
    return 1 - targets[value.argmax(axis=1), np.arange(len(value))]


def best_first(tree: Tree, most_leaves: float = np.inf) -> list[int]:
    """The splits in the order of the impurity they remove, for as long as there is room.

    A node's split does not depend on when it is made, so this can pick from a grown tree.
    """
    # Rounded to about ten digits, so that gains which tie on paper go in the order of their nodes.
    digits, exponent = np.frexp(tree.impurity_removed())
    priority = (-np.ldexp(digits.round(10), exponent)).tolist()
    order, n_leaves = [], 1
    waiting = [] if tree.is_leaf[0] else [(priority[0], 0)]
    while waiting and n_leaves < most_leaves:
        _, node = heapq.heappop(waiting)
        children = tree.children(node)
        if n_leaves + len(children) - 1 <= most_leaves:
            order.append(node)
            n_leaves += len(children) - 1
            for child in children:
                if not tree.is_leaf[child]:
                    heapq.heappush(waiting, (priority[child], child))
    return order


def weakest_links(tree: Tree, as_leaf: Floats, per_node: bool = False) -> Iterator[Cut]:
    """Cut, down to the root, whichever branch saves the least for its size.

    strength(t) = (R(t) − R(branch below t)) / (its leaves − 1), or with `per_node` its nodes − 1.
    """
    questions = tree.questions
    below = np.bincount(tree.parent[1:], as_leaf[1:], len(tree))
    own_saving, own_size = np.zeros((2, len(tree)))
    saves = np.abs(as_leaf - below) > as_leaf * 1e-13
    own_saving[questions] = np.where(saves, as_leaf - below, 0)[questions]
    own_size[questions] = tree.n_children[questions] - (not per_node)
    saving, size = tree.add_up(own_saving).tolist(), tree.add_up(own_size).tolist()

    parent, is_leaf = tree.parent.tolist(), tree.is_leaf.tolist()
    waiting = sorted((saving[node] / size[node], node) for node in questions.tolist())
    strongest = 0.0
    while waiting:
        strength, node = heapq.heappop(waiting)
        # Cuts lower down only make a link stronger, so its place in the queue can be mended late.
        if saving[node] / size[node] > strength:
            heapq.heappush(waiting, (saving[node] / size[node], node))
            continue
        ancestors = [node]
        while (above := parent[ancestors[-1]]) != NONE and not is_leaf[above]:
            ancestors.append(above)
        if above != NONE:
            continue
        is_leaf[node], strongest = True, max(strongest, strength)
        for ancestor in ancestors[1:]:
            saving[ancestor] -= saving[node]
            size[ancestor] -= size[node]
        yield Cut(node, "ccp_alpha", strongest, saving[node])


def cost_complexity(tree: Tree, alpha: float) -> list[Cut]:
    """CART's pruning: the smallest tree with the least impurity + α × leaves."""
    cuts = []
    for cut in weakest_links(tree, leaf_impurities(tree)):
        if cut.before > alpha * (1 + ROUNDING):
            break
        cuts.append(cut)
    return cuts


def error_plus_size(tree: Tree, node_cost: float) -> list[Cut]:
    """Cut wherever training error + λ × nodes falls."""
    as_question = np.full(len(tree), node_cost)
    as_leaf = leaf_errors(tree) + node_cost
    return _bottom_up(tree, "node_cost", as_leaf, as_question, cut_ties=False)


def reduced_error(tree: Tree, matrix: FeatureMatrix, targets: Floats) -> list[Cut]:
    """Cut wherever a leaf does at least as well on these held-out rows."""
    as_leaf, as_question = held_out_errors(tree, matrix, targets)
    return _bottom_up(tree, "validation_fraction", as_leaf, as_question, cut_ties=True)


def held_out_errors(tree: Tree, matrix: FeatureMatrix, targets: Floats) -> tuple[Floats, Floats]:
    """Each node's errors as a leaf, and as a question that has no branch for some categories."""
    as_leaf, as_question = np.zeros((2, len(tree)))
    node: Ints = tree.ends(matrix)[0]
    np.add.at(as_question, node, row_errors(tree.value(node), targets))
    while len(node):
        np.add.at(as_leaf, node, row_errors(tree.value(node), targets))
        below_root = node != 0
        node, targets = tree.parent[node[below_root]], targets[:, below_root]
    return as_leaf, as_question


def collapse(tree: Tree) -> list[Cut]:
    """C4.5 drops at once any branch that gets no more training rows right than a leaf would."""
    errors = np.rint(leaf_errors(tree) * tree.size[0])
    return _bottom_up(tree, "collapse", errors, np.zeros(len(tree)), cut_ties=True)


def _bottom_up(
    tree: Tree, kind: str, as_leaf: Floats, as_question: Floats, cut_ties: bool
) -> list[Cut]:
    """From the deepest question up, compare a leaf's cost with that of the branch as it stands."""
    cost, own_cost, cuts = as_leaf.tolist(), as_question.tolist(), []
    allowance = 1 + ROUNDING if cut_ties else 1 - ROUNDING
    for node in tree.questions[::-1].tolist():
        children = tree.children(node)
        as_branch = own_cost[node] + sum(cost[children.start : children.stop])
        if cost[node] <= as_branch * allowance:
            cuts.append(Cut(node, kind, as_branch, cost[node]))
        else:
            cost[node] = as_branch
    return cuts


def pessimistic_errors(n_rows: Floats, errors: Floats, confidence: float) -> Floats:
    """n × the upper limit of the error rate, for leaves that get `errors` of their n rows wrong.

    With no errors the limit is exact: 1 − confidence^(1/n). Otherwise it is Wilson's limit
    (f + z²/2n + z √(f(1 − f)/n + z²/4n²)) / (1 + z²/n), with f = (errors + ½)/n.
    """
    n, z = np.maximum(n_rows, 1), -NormalDist().inv_cdf(confidence)
    f = (errors + 0.5) / n
    wilson = (f + z**2 / (2 * n) + z * np.sqrt(f * (1 - f) / n + (z / n) ** 2 / 4)) / (1 + z**2 / n)
    return n_rows * np.where(errors == 0, 1 - confidence ** (1 / n), wilson)


def pessimistic(
    tree: Tree, matrix: FeatureMatrix, targets: Floats, confidence: float
) -> tuple[list[Cut], bool]:
    """From the bottom up, replace a question by a leaf or by its largest branch, if no worse.

    Each round settles all the questions that have none unsettled below them. A raised branch gets
    new rows, so it is settled again. The flag is False if time ran out first.
    """
    labels, ids = targets.argmax(axis=0), np.arange(len(tree))
    end = tree.ends(matrix)[0]
    unsettled = ~tree.is_leaf & tree.is_live
    cuts: list[Cut] = []

    def estimate(rows: Ints, leaves: Ints, charged_to: Ints) -> Floats:
        counts = np.bincount(labels[rows] * len(tree) + leaves, minlength=len(targets) * len(tree))
        counts = counts.reshape(len(targets), -1)
        used = np.flatnonzero(counts.any(axis=0))
        size = counts[:, used].sum(axis=0)
        errors = pessimistic_errors(size, size - counts[:, used].max(axis=0), confidence)
        return np.bincount(charged_to[used], errors, len(tree)).astype(np.float64)

    while unsettled.any():
        if training.checkpoint(1.0):
            return cuts, False
        ready = unsettled.copy()
        ready[tree.parent[1:][unsettled[1:]]] = False
        top = tree.nearest(ready)
        rows = np.flatnonzero(top[end] != NONE)
        largest = _largest_branch(tree, ready, end[rows])
        moved = tree.descend(matrix, rows, (tree.first_child + largest)[top[end[rows]]])

        as_is, as_raised = estimate(rows, end[rows], top), estimate(rows, moved, top)
        as_leaf = estimate(rows, top[end[rows]], ids)
        # A branch that has no leaf for some row's category can't take over.
        as_raised[top[moved[~tree.is_leaf[moved]]]] = np.inf
        to_leaf = ready & (as_leaf <= np.minimum(as_is, as_raised) + ALLOWANCE)
        to_raise = ready & ~to_leaf & (as_raised <= as_is + ALLOWANCE) & (tree.raised == NONE)

        after, branch = np.where(to_leaf, as_leaf, as_raised), np.where(to_leaf, NONE, largest)
        made = [
            Cut(node, "confidence", float(as_is[node]), float(after[node]), int(branch[node]))
            for node in np.flatnonzero(to_leaf | to_raise).tolist()
        ]
        cuts += made
        tree = apply_cuts(tree, made)
        owner = top[end[rows]]
        end[rows] = np.where(to_leaf[owner], owner, np.where(to_raise[owner], moved, end[rows]))
        unsettled &= ~ready
        if to_raise.any():
            unsettled |= (top != NONE) & to_raise[top] & ~tree.is_leaf & tree.is_live
    return cuts, True


def _largest_branch(tree: Tree, nodes: Bools, ends: Ints) -> Ints:
    """For each of the nodes, the branch with the most rows; the last of any tie, as in J48."""
    is_child = nodes[tree.parent] & (tree.parent != NONE)
    size = np.bincount(tree.nearest(is_child)[ends], minlength=len(tree))
    best = np.zeros(len(tree), np.intp)
    np.maximum.at(best, tree.parent[is_child], (size * len(tree) + tree.branch)[is_child])
    return best % len(tree)


def recount(tree: Tree, matrix: FeatureMatrix, targets: Floats, criterion: Criterion) -> Tree:
    """Bring the counts up to date after raised branches have taken over their siblings' rows."""
    if not tree.has_raised:
        return tree
    terms = np.vstack([np.ones(matrix.n_rows), targets])
    sums = tree.add_up(sums_by_group(terms, tree.ends(matrix)[0], len(tree)).T).T
    counts, impurity = criterion.describe(sums[0], sums[1:])
    live = tree.is_live
    return replace(
        tree,
        size=np.where(live, sums[0], tree.size).astype(tree.size.dtype),
        outcome=np.where(live[:, None], counts, tree.outcome).astype(tree.outcome.dtype),
        impurity=np.where(live, impurity, tree.impurity),
    )
