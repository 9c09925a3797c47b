"""A fitted tree's nodes and regions, for drawing. Ids are those of the tree before pruning."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core import checks
from playground_core.base import Classifier
from playground_core.checks import Bools, Floats, Ints
from playground_core.phrases import counted
from playground_core.trees.base import TreeModel
from playground_core.trees.reasons import why_pruned, why_stopped
from playground_core.trees.surface import bounds, is_numeric
from playground_core.trees.table import Table
from playground_core.trees.tree import NONE, Tree
from playground_core.trees.wording import Question, prediction_of, question_at
from playground_core.working import Names


@dataclass(frozen=True)
class Node:
    id: int
    parent: int | None
    # A leaf that pruning made still has its question and its children.
    children: tuple[int, ...]
    depth: int
    n_rows: int
    # One for each of `classes_`; None in regression, where `prediction` is the mean.
    counts: tuple[int, ...] | None
    prediction: Any
    impurity: float
    impurity_name: str
    feature: int | None
    threshold: float | None
    question: str
    # How this node answers its parent's question: "yes", and in full, "age ≤ 30".
    answer: str
    condition: str
    is_leaf: bool
    # It lies below a cut.
    is_pruned_away: bool
    # C4.5's pruning dropped its question, and all its rows go on to the one child that is left.
    is_bypassed: bool
    # Why it is a leaf, or what pruning did to it. Empty for a node that splits its rows.
    reason: str


def tree_nodes(model: TreeModel, names: Names) -> list[Node]:
    """Every node that was grown, by id. Parents come before their children."""
    model.require_fitted()
    tree = model._tree
    pruned = {cut.node: why_pruned(model, cut) for cut in model._cuts if tree.is_live[cut.node]}
    labels = {0: ("", "")}
    nodes = []
    for node in range(len(tree)):
        children, live = tree.children(node), bool(tree.is_live[node])
        question = question_at(model, tree, node, names) if children else Question("", (), ())
        answers = zip(question.answers, question.conditions, strict=True)
        labels.update(zip(children, answers, strict=True))
        bypassed = live and bool(tree.raised[node] != NONE)
        if bypassed:
            labels[children[tree.raised[node]]] = ("all rows", "")
        numeric = bool(children) and model._categories[tree.feature[node]] is None
        counts = tuple(round(share * tree.size[node]) for share in tree.value[node].tolist())
        reason = pruned.get(node) or why_stopped(model, node)
        if reason and not bypassed and (added := tree.size[node] - model._grown.size[node]):
            reason = f"Raising a branch brought it {counted(added, 'extra row')}. " + (
                reason if node in pruned else f"Before that: {reason}"
            )
        nodes.append(
            Node(
                id=node,
                parent=int(tree.parent[node]) if node else None,
                children=tuple(children),
                depth=int(tree.depth[node]),
                n_rows=int(tree.size[node]),
                counts=counts if isinstance(model, Classifier) else None,
                prediction=prediction_of(model, tree.value[node]),
                impurity=float(tree.impurity[node]),
                impurity_name=model._splitter.criterion.impurity_name,
                feature=int(tree.feature[node]) if children else None,
                threshold=float(tree.threshold[node]) if numeric else None,
                question=question.text,
                answer=labels[node][0],
                condition=labels[node][1],
                is_leaf=live and bool(tree.is_leaf[node]),
                is_pruned_away=not live,
                is_bypassed=bypassed,
                reason=reason if live else "Pruning removed it, along with a question above it.",
            )
        )
    return nodes


def check_node(model: TreeModel, node: int) -> None:
    model.require_fitted()
    checks.check_number("node", node, 0, len(model._tree) - 1, integer=True)


def passes_through(tree: Tree, table: Table, node: int) -> Bools:
    return tree.cut([node]).ends(table)[0] == node


def rows_through(model: TreeModel, X: Any, node: int) -> Bools:
    """Which rows of X reach the node or, if it was pruned away, did so before pruning."""
    check_node(model, node)
    tree = model._tree if model._tree.is_live[node] else model._grown
    return passes_through(tree, model._query_table(X), node)


def held_out_rows(model: TreeModel) -> Bools:
    """The training rows that were kept for reduced-error pruning, and that no node counts."""
    model.require_fitted()
    return np.array([] if model._held_out is None else model._held_out, bool)


def node_boxes(model: TreeModel) -> Floats:
    """Each node's low < x ≤ high, shaped (nodes, 2 features, 2 ends). Open ends are infinite."""
    model.require_fitted()
    if model.n_features_in_ != 2 or not is_numeric(model):
        raise ValueError("Rectangles need a tree that was fitted on exactly two numeric features.")
    return np.where(model._tree.is_live[:, None, None], bounds(model._tree), bounds(model._grown))


@dataclass(frozen=True)
class Segments:
    """The line that each split draws. `ends` is shaped (splits, 2 ends, x and y)."""

    node: Ints
    depth: Ints
    is_pruned_away: Bools
    ends: Floats


def split_segments(
    model: TreeModel, x_range: tuple[float, float], y_range: tuple[float, float]
) -> Segments:
    """The splits of a two-feature tree, cut to a window. Those outside it are left out."""
    tree, window = model._tree, np.array([x_range, y_range], dtype=np.float64)
    nodes = np.flatnonzero(tree.n_children)
    box = node_boxes(model)[nodes].clip(window[:, :1], window[:, 1:])
    across, threshold = (np.arange(len(nodes)), tree.feature[nodes]), tree.threshold[nodes]
    seen = (box[across][:, 0] < threshold) & (threshold < box[across][:, 1])
    seen &= (box[:, :, 0] < box[:, :, 1]).all(axis=1)
    box[across] = threshold[:, None]
    nodes = nodes[seen]
    return Segments(
        nodes, tree.depth[nodes], ~np.isin(nodes, tree.questions), box[seen].swapaxes(1, 2)
    )
