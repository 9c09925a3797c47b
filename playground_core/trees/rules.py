"""A tree as if-then rules, one for each leaf."""

import math
from dataclasses import dataclass, replace
from typing import Any

from playground_core.base import Classifier
from playground_core.trees import wording
from playground_core.trees.base import TreeModel
from playground_core.trees.tree import NONE
from playground_core.working import Names


@dataclass(frozen=True)
class Rule:
    node: int
    # One for each feature, in the order first asked.
    conditions: tuple[str, ...]
    prediction: Any
    n_rows: int
    # How many of those rows it gets right; None in regression.
    n_right: int | None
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
    tree, rules = model._tree, []
    waiting: list[tuple[int, _Limits]] = [(0, {})]
    while waiting:
        node, limits = waiting.pop()
        children = tree.children(node)
        if tree.is_leaf[node]:
            rules.append(_rule(model, names, node, limits))
        elif tree.raised[node] != NONE:
            waiting.append((children[tree.raised[node]], limits))
        else:
            waiting += zip(children[::-1], _narrowed(model, node, limits)[::-1], strict=True)
    return rules


def _narrowed(model: TreeModel, node: int, limits: _Limits) -> list[_Limits]:
    """The limits in each branch: for a feature, a `_Range` or a list of categories."""
    tree = model._tree
    feature = int(tree.feature[node])
    if groups := wording.groups_at(model, tree, node):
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
    value, n_rows = model._tree.value[leaf], int(model._tree.size[leaf])
    prediction = wording.prediction_of(model, value)
    outcome = f"{names.target} = {wording.prediction_text(model, prediction)}"
    text = f"If {' and '.join(conditions)}, then {outcome}" if conditions else f"Always {outcome}"
    n_right = round(value.max() * n_rows) if isinstance(model, Classifier) else None
    return Rule(leaf, conditions, prediction, n_rows, n_right, text)
