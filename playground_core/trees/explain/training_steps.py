"""The calculation of each split as a tree grows, and of each cut as it is pruned."""

from copy import copy
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.explanation.arithmetic import Expression, exp, ln, number, sqrt
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.phrases import MAX_TERMS, short_total
from playground_core.explanation.tabulate import likewise, table_of
from playground_core.formatting import show
from playground_core.trees import pruning
from playground_core.trees.base import TreeModel
from playground_core.trees.explain import wording
from playground_core.trees.explain.candidates import why_this_split
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Tree
from playground_core.validation.checks import Array, Floats, Ints


def unsplit_root(model: TreeModel, X: Array, y: Any, names: Names) -> Explanation:
    sentence = f"The root is not split. {wording.why_stopped(model, 0)}"
    steps = why_this_split(model, X, y, names, 0).steps
    return Explanation(sentence, steps, reached={_asked: np.zeros(model.n_features_in_)})


def _asked(model: TreeModel) -> Ints:
    """How many questions the tree asks of each feature."""
    tree = model.growth_.tree
    return np.bincount(tree.feature[tree.questions], minlength=model.n_features_in_)


def last_split(model: TreeModel, X: Array, y: Any, names: Names, splits: list[int]) -> Explanation:
    """The calculation that chooses the split of the last node in `splits`."""
    *earlier, node = splits
    grown = model.growth_.grown
    # As the tree stood before any pruning, which may have removed this node.
    unpruned = copy(model)
    unpruned.growth_ = replace(model.growth_, tree=grown, cuts=())
    report = why_this_split(unpruned, X, y, names, node)
    ranked = sorted(report.candidates, key=lambda one: -np.nan_to_num(one.score, nan=-np.inf))
    shown = ranked[:MAX_TERMS]
    scores = ["none" if np.isnan(one.score) else one.score for one in shown]
    questions = [one.question or one.name for one in shown]
    table = table_of(("Split", questions), (report.score_name.capitalize(), scores))
    if any(one.ineligible for one in shown):
        table["Ruled out"] = [one.ineligible for one in shown]
    remark = likewise(len(shown), len(ranked), "feature")
    rivals = Step("Compare it with each feature's best split", table=table, remark=remark)
    steps = [*report.steps, rivals]
    if conditions := wording.conditions_to(grown, node, names):
        place = f"Take the rows with {' and '.join(conditions[-MAX_TERMS:])}."
        steps.insert(0, Step("Find this node's rows", remark=place))
    features = np.array([*grown.feature[earlier], report.winner], np.intp)
    asked = np.bincount(features, minlength=model.n_features_in_)
    given = [Line("rows at this node", number(grown.size[node].item()))]
    return Explanation(report.sentence, steps, reached={_asked: asked}, given=given)


def _training_error(model: TreeModel) -> float:
    tree = model.growth_.tree
    return float(pruning.leaf_errors(tree)[tree.leaves].sum())


def _leaves_below(tree: Tree, node: int) -> Ints:
    return tree.leaves[tree.nearest(np.arange(len(tree)) == node)[tree.leaves] == node]


def _mean_over_leaves(tree: Tree, shares: Floats, is_count: bool) -> Expression:
    """Σ over the leaves, where each of `shares` is a leaf's total divided by all the rows."""
    n, totals = tree.size[0].item(), shares[tree.leaves] * tree.size[0]
    if is_count:
        return number(round(totals.sum(), 9)) / n
    return short_total(totals, totals.item) / n


def one_cut(
    model: TreeModel, cut: pruning.Cut, before: Tree, after: Tree, names: Names
) -> Explanation:
    trees, is_class = {"before": before, "after": after}, isinstance(model, Classifier)
    errors = [
        Line(f"error {when}", _mean_over_leaves(tree, pruning.leaf_errors(tree), is_class))
        for when, tree in trees.items()
    ]
    sizes = table_of(
        ("Tree", trees),
        ("Leaves", [len(tree.leaves) for tree in trees.values()]),
        ("Nodes", [len(tree.leaves) + len(tree.questions) for tree in trees.values()]),
    )
    question = wording.question_at(model.growth_.grown, cut.node, names).text
    formula = (
        r"\text{wrong rows} \,/\, n"
        if is_class
        else r"\sum_{\text{leaves}} \sum (y - \bar y)^2 \,/\, n"
    )
    remark = (
        "Each part of a row is judged by its own leaf." if before.size.dtype.kind == "f" else ""
    )
    steps = [
        Step(f"Count the tree with and without “{question}”", table=sizes),
        Step("Find its training error", r"\text{error} = " + formula, errors, remark=remark),
    ]
    given: list[Line] = []
    if cut.kind == "node_cost":
        given = [Line("λ", number(model.node_cost))]
        steps.append(_cost_step("error + λ × nodes", errors, model.node_cost, sizes["Nodes"]))
    elif cut.kind == "ccp_alpha":
        given = [Line("α", number(model.ccp_alpha))]
        steps += _link_steps(trees, model.ccp_alpha, sizes["Leaves"])
    elif cut.kind == "confidence" and model.confidence:
        steps.append(_pessimistic_step(cut, before, after, model.confidence))
    elif cut.kind == "validation_fraction":
        lines = [
            Line("with its branches", number(cut.before)),
            Line("as a leaf", number(cut.after)),
        ]
        lines.append(Line("saved by the cut", number(cut.before) - cut.after))
        title = f"Compare the node's {'errors' if is_class else 'squared error'} on held-out rows"
        steps.append(Step(title, lines=lines))
    reached: dict[Any, Any] = {
        _training_error: errors[1].value,
        TreeModel.get_n_leaves: sizes["Leaves"][1],
    }
    return Explanation(wording.why_pruned(model, cut), steps, reached=reached, given=given)


def _cost_step(name: str, errors: list[Line], penalty: float, sizes: list[int]) -> Step:
    lines = [
        Line(f"cost {when}", number(error.value) + number(penalty) * size)
        for when, error, size in zip(("before", "after"), errors, sizes, strict=True)
    ]
    return Step(f"Compare {name}", lines=lines, remark="The cut does not raise it, so it is made.")


def _link_steps(trees: dict[str, Tree], alpha: float, leaves: list[int]) -> list[Step]:
    impurities = [
        Line(f"R {when}", _mean_over_leaves(tree, pruning.leaf_impurities(tree), False))
        for when, tree in trees.items()
    ]
    rise = number(impurities[1].value) - impurities[0].value
    strength = Line("effective α", rise / (number(leaves[0]) - leaves[1]))
    return [
        Step(
            "Find its impurity",
            r"R = \sum_{\text{leaves}} n_t \, I(t) \,/\, n",
            [*impurities, strength],
            remark="The effective α is the rise in R per leaf removed. No cut has a smaller one.",
        ),
        _cost_step("R + α × leaves", impurities, alpha, leaves),
    ]


def _pessimistic_step(cut: pruning.Cut, before: Tree, after: Tree, confidence: float) -> Step:
    z = -NormalDist().inv_cdf(confidence)

    def estimate(tree: Tree, leaf: int) -> Line:
        n = tree.size[leaf].item()
        wrong = n - tree.outcome[leaf].max().item()
        if wrong < 1 or wrong + 0.5 >= n:
            limit = number(1) - exp(ln(confidence) / n)
            if wrong:
                errors = pruning.pessimistic_errors(np.array([n]), np.array([wrong]), confidence)
                limit = number(errors[0] / n)
        else:
            f, z2 = (wrong + 0.5) / n, number(z) ** 2
            spread = sqrt(number(f) * (number(1) - f) / n + z2 / (number(4) * number(n) ** 2))
            limit = (number(f) + z2 / (number(2) * n) + number(z) * spread) / (number(1) + z2 / n)
        return Line(f"leaf with {show(wrong)} of {show(n)} wrong", number(n) * limit)

    lines = []
    for name, tree in ("before", before), ("after", after):
        leaves = [estimate(tree, leaf) for leaf in _leaves_below(tree, cut.node) if tree.size[leaf]]
        values = np.array([line.value for line in leaves])
        lines += [*leaves[:MAX_TERMS], Line(f"estimate {name}", short_total(values, values.item))]
    remark = (
        f"Here f = (wrong + ½) / n, and z = {show(z)} for a confidence of {show(confidence)}. With "
        "none wrong, the limit is 1 − confidence^(1/n)."
    )
    if cut.raised != NONE:
        remark += " After the cut, all the rows take the largest branch."
    if before.size.dtype.kind == "f":
        remark += " Less than one wrong gets an estimate between those for none and for one."
    formula = (
        r"n \cdot \frac{f + \frac{z^2}{2n} + z \sqrt{\frac{f(1 - f)}{n} + \frac{z^2}{4n^2}}}"
        r"{1 + \frac{z^2}{n}}"
    )
    return Step("Estimate the node's errors pessimistically", formula, lines, remark=remark)
