"""A fitted tree's nodes, regions and rules. Ids are those of the tree before pruning."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.explanation.calculation import Names
from playground_core.explanation.phrases import counted
from playground_core.trees import missing_values
from playground_core.trees.base import TreeModel
from playground_core.trees.explain import wording
from playground_core.trees.explain.wording import Question, why_pruned, why_stopped
from playground_core.trees.fast.surface import bounds
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Tree
from playground_core.validation import checks
from playground_core.validation.checks import Bools, Floats, Ints


@dataclass(frozen=True)
class Node:
    id: int
    parent: int | None
    # A leaf that pruning made still has its question and its children.
    children: tuple[int, ...]
    depth: int
    # Rows with missing values count in part.
    n_rows: float
    # One for each of `classes_`; None in regression, where `prediction` is the mean.
    counts: tuple[float, ...] | None
    prediction: Any
    impurity: float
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
    growth, tree = model.growth_, model.growth_.tree
    values = tree.value(np.arange(len(tree)))
    pruned = {cut.node: why_pruned(model, cut) for cut in growth.cuts if tree.is_live[cut.node]}
    labels = {0: ("", "")}
    nodes = []
    for node in range(len(tree)):
        children, live = tree.children(node), bool(tree.is_live[node])
        question = wording.question_at(tree, node, names) if children else Question("", (), ())
        answers = zip(question.answers, question.conditions, strict=True)
        labels.update(zip(children, answers, strict=True))
        bypassed = live and bool(tree.raised[node] != NONE)
        if bypassed:
            labels[children[tree.raised[node]]] = ("all rows", "")
        numeric = bool(children) and tree.categories[tree.feature[node]] is None
        counts = tuple(tree.outcome[node].tolist())
        reason = pruned.get(node) or why_stopped(model, node)
        added = tree.size[node] - growth.grown.size[node]
        if reason and not bypassed and abs(added) > missing_values.SLIVER:
            change = f"brought it {counted(added, 'extra row')}"
            if added < 0:  # The rows with missing values were divided again.
                change = f"took {counted(-added, 'row')} from it"
            reason = f"Raising a branch {change}. " + (
                reason if node in pruned else f"Before that: {reason}"
            )
        nodes.append(
            Node(
                id=node,
                parent=int(tree.parent[node]) if node else None,
                children=tuple(children),
                depth=int(tree.depth[node]),
                n_rows=tree.size[node].item(),
                counts=counts if isinstance(model, Classifier) else None,
                prediction=wording.prediction_of(model, values[node]),
                impurity=float(tree.impurity[node]),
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
    checks.check_number("node", node, 0, len(model.growth_.tree) - 1, integer=True)


def rows_through(model: TreeModel, X: Any, node: int) -> Bools:
    return parts_through(model, X, node) > 0


def parts_through(model: TreeModel, X: Any, node: int) -> Floats:
    """How much of each row reaches the node or, if it was pruned away, did so before pruning."""
    check_node(model, node)
    growth = model.growth_
    tree = growth.tree if growth.tree.is_live[node] else growth.grown
    return missing_values.arrivals(tree, model.encode(X), node)


def held_out_rows(model: TreeModel) -> Bools:
    """The training rows that were kept for reduced-error pruning, and that no node counts."""
    model.require_fitted()
    held_out = model.growth_.held_out
    return np.array([] if held_out is None else held_out, bool)


def node_boxes(model: TreeModel) -> Floats:
    """Each node's low < x ≤ high, shaped (nodes, 2 features, 2 ends). Open ends are infinite."""
    model.require_fitted()
    tree, grown = model.growth_.tree, model.growth_.grown
    if model.n_features_in_ != 2 or not tree.is_numeric:
        raise ValueError("Rectangles need a tree that was fitted on exactly two numeric features.")
    now, before = (bounds(each, each.threshold, np.inf) for each in (tree, grown))
    return np.where(tree.is_live[:, None, None], now, before)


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
    tree, window = model.growth_.tree, np.array([x_range, y_range], dtype=np.float64)
    nodes = np.flatnonzero(tree.n_children)
    box = node_boxes(model)[nodes].clip(window[:, :1], window[:, 1:])
    across, threshold = (np.arange(len(nodes)), tree.feature[nodes]), tree.threshold[nodes]
    seen = (box[across][:, 0] < threshold) & (threshold < box[across][:, 1])
    seen &= (box[:, :, 0] < box[:, :, 1]).all(axis=1)
    box[across] = threshold[:, None]
    nodes = nodes[seen]
    depth, is_pruned_away = tree.depth[nodes].astype(np.intp), ~np.isin(nodes, tree.questions)
    return Segments(nodes, depth, is_pruned_away, box[seen].swapaxes(1, 2))


@dataclass(frozen=True)
class Rule:
    node: int
    # One for each feature, in the order first asked.
    conditions: tuple[str, ...]
    prediction: Any
    n_rows: float
    # How many of those rows it gets right; None in regression.
    n_right: float | None
    text: str


@dataclass(frozen=True)
class _Range:
    """low < x ≤ high, with each end as a number and as it is printed."""

    low: tuple[float, str] = (-math.inf, "")
    high: tuple[float, str] = (math.inf, "")

    def text(self, name: str) -> str:
        low, high = self.low[1], self.high[1]
        if low and high:
            return f"{low} < {name} ≤ {high}"
        return f"{name} > {low}" if low else f"{name} ≤ {high}"


_Limits = dict[int, Any]


def tree_rules(model: TreeModel, names: Names) -> list[Rule]:
    """The rules from left to right, with the conditions on each feature merged into one."""
    model.require_fitted()
    tree, rules = model.growth_.tree, []
    waiting: list[tuple[int, _Limits]] = [(0, {})]
    while waiting:
        node, limits = waiting.pop()
        children = tree.children(node)
        if tree.is_leaf[node]:
            rules.append(_rule(model, names, node, limits))
        elif tree.raised[node] != NONE:
            waiting.append((children[tree.raised[node]], limits))
        else:
            waiting += zip(children[::-1], _narrowed(tree, node, limits)[::-1], strict=True)
    return rules


def _narrowed(tree: Tree, node: int, limits: _Limits) -> list[_Limits]:
    """The limits in each branch: for a feature, a `_Range` or a list of categories."""
    feature = int(tree.feature[node])
    if groups := wording.groups_at(tree, node):
        # A node lists only categories that got past the questions above it.
        return [limits | {feature: group} for group in groups]
    end = (float(tree.threshold[node]), wording.node_threshold_text(tree, node))
    known = limits.get(feature, _Range())
    sides = replace(known, high=min(known.high, end)), replace(known, low=max(known.low, end))
    return [limits | {feature: side} for side in sides]


def _rule(model: TreeModel, names: Names, leaf: int, limits: _Limits) -> Rule:
    conditions = tuple(
        limit.text(names.features[feature])
        if isinstance(limit, _Range)
        else wording.membership(names.features[feature], limit, most=math.inf)
        for feature, limit in limits.items()
    )
    tree = model.growth_.tree
    value, n_rows = tree.value(leaf), tree.size[leaf].item()
    prediction = wording.prediction_of(model, value)
    outcome = f"{names.target} = {wording.prediction_text(model, prediction)}"
    text = f"If {' and '.join(conditions)}, then {outcome}" if conditions else f"Always {outcome}"
    n_right = tree.outcome[leaf].max().item() if isinstance(model, Classifier) else None
    return Rule(leaf, conditions, prediction, n_rows, n_right, text)
