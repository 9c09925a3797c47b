"""Cutting a grown tree back. Each kind of pruning gives its cuts in the order it makes them."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from playground_core.trees import missing_values
from playground_core.trees.criteria import Criterion, sums_by_group
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Tree
from playground_core.validation.checks import Floats

# Costs within this share of each other differ only by rounding.
ROUNDING = 1e-9
# A branch must correct at least this fraction of a row to count as better than a leaf.
_MIN_CORRECTED = 1e-3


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


def best_first(tree: Tree, max_leaves: float = np.inf) -> list[int]:
    """The splits in the order of the impurity they remove, for as long as there is room.

    A node's split does not depend on when it is made, so this can pick from a grown tree.
    """
    # Rounded to about ten digits, so that gains which tie on paper go in the order of their nodes.
    digits, exponent = np.frexp(tree.impurity_removed())
    priority = (-np.ldexp(digits.round(10), exponent)).tolist()
    order, n_leaves = [], 1
    waiting = [] if tree.is_leaf[0] else [(priority[0], 0)]
    while waiting and n_leaves < max_leaves:
        _, node = heapq.heappop(waiting)
        children = tree.children(node)
        if n_leaves + len(children) - 1 <= max_leaves:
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
        # Cuts lower down only make a link stronger, so its place in the queue can be updated late.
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

    def errors(parts: missing_values.Parts) -> Floats:
        return parts.weights * row_errors(tree.value(parts.node), targets[:, parts.rows])

    parts = missing_values.ends(tree, matrix)
    np.add.at(as_question, parts.node, errors(parts))
    while len(parts.node):
        np.add.at(as_leaf, parts.node, errors(parts))
        parts = parts._replace(node=tree.parent[parts.node]).only(parts.node != 0)
    return as_leaf, as_question


def collapse(tree: Tree) -> list[Cut]:
    """C4.5 drops at once any branch that gets no more training rows right than a leaf would."""
    as_leaf = (tree.size - tree.outcome.max(axis=1)).astype(np.float64)
    as_branch = tree.add_up(as_leaf * (tree.is_leaf & tree.is_live))
    return [
        Cut(node, "collapse", float(as_branch[node]), float(as_leaf[node]))
        for node in tree.questions[::-1].tolist()
        if as_branch[node] >= as_leaf[node] - _MIN_CORRECTED
    ]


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


def pessimistic_errors(n: Floats, errors: Floats, confidence: float) -> Floats:
    """n × the upper limit of the error rate, for leaves that get `errors` of their n rows wrong."""
    z = -NormalDist().inv_cdf(confidence)

    # Wilson's limit, which is 1 when f is.
    f = np.minimum((np.maximum(errors, 1) + 0.5) / n, 1)
    spread = np.sqrt(f * (1 - f) / n + (z / n) ** 2 / 4)
    wilson = (f + z**2 / (2 * n) + z * spread) / (1 + z**2 / n)

    # With no errors the limit is exact. Missing values can
    # leave a fraction of an error, which is interpolated.
    none, some = n * (1 - confidence ** (1 / n)), np.maximum(n * wilson, 1)
    return np.where(errors < 1, none + errors * (some - none), some)


def recount(tree: Tree, matrix: FeatureMatrix, targets: Floats, criterion: Criterion) -> Tree:
    """Bring the counts up to date after raised branches have taken over their siblings' rows."""
    if not tree.has_raised:
        return tree
    rows, node, weights = missing_values.ends(tree, matrix, afresh=True)
    terms = np.vstack([weights, targets[:, rows] * weights])
    sums = tree.add_up(sums_by_group(terms, node, len(tree)).T).T
    counts, impurity = criterion.describe(sums[0], sums[1:])
    live = tree.is_live
    return replace(
        tree,
        size=np.where(live, sums[0], tree.size).astype(tree.size.dtype),
        outcome=np.where(live[:, None], counts, tree.outcome).astype(tree.outcome.dtype),
        impurity=np.where(live, impurity, tree.impurity),
    )
