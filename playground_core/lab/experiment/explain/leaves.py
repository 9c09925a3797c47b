"""A tree's nodes and rules, each with the class that it gives at the threshold in use."""

from dataclasses import replace

import numpy as np

from playground_core import trees
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.trees.explain.nodes import Rule
from playground_core.validation.checks import Array


def predictions_at(fit: Fit, threshold: float | None) -> Array:
    """For each node, the index of its class, or its mean."""
    tree = fit.model.growth_.tree
    values = tree.value(np.arange(len(tree)))
    if threshold is not None and values.shape[1] == 2:
        return (fit.decide(values, threshold) == fit.labels[1]).astype(int)
    return values.argmax(axis=1) if fit.dataset.task == "classify" else values[:, 0]


def rules_at(fit: Fit, threshold: float | None) -> list[Rule]:
    rules = trees.tree_rules(fit.model, fit.names)
    if threshold is None or len(fit.labels) != 2:
        return rules
    labels = fit.labels[predictions_at(fit, threshold)].tolist()
    return [_concluding(rule, labels[rule.node]) for rule in rules]


def _concluding(rule: Rule, label: object) -> Rule:
    if label == rule.prediction:
        return rule
    text = rule.text.removesuffix(str(rule.prediction)) + str(label)
    return replace(rule, prediction=label, n_right=rule.n_rows - (rule.n_right or 0), text=text)
