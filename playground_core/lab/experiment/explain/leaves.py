"""A tree's nodes and rules, each with the class that it gives at the threshold in use."""

from dataclasses import replace

import numpy as np

from playground_core import trees
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.trees.explain.nodes import Node, Rule


def nodes_at(fit: Fit, threshold: float | None) -> list[Node]:
    nodes = trees.tree_nodes(fit.model, fit.names)
    if threshold is None or len(fit.labels) != 2:
        return nodes
    shares = fit.model.growth_.tree.value(np.arange(len(nodes)))
    labels = fit.decide(shares, threshold).tolist()
    return [replace(node, prediction=label) for node, label in zip(nodes, labels, strict=True)]


def rules_at(fit: Fit, threshold: float | None) -> list[Rule]:
    rules = trees.tree_rules(fit.model, fit.names)
    if threshold is None or len(fit.labels) != 2:
        return rules
    nodes = nodes_at(fit, threshold)
    return [_concluding(rule, nodes[rule.node]) for rule in rules]


def _concluding(rule: Rule, leaf: Node) -> Rule:
    if leaf.prediction == rule.prediction:
        return rule
    text = rule.text.removesuffix(str(rule.prediction)) + str(leaf.prediction)
    n_right = rule.n_rows - (rule.n_right or 0)
    return replace(rule, prediction=leaf.prediction, n_right=n_right, text=text)
