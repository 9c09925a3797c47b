"""The path from the root to one prediction."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.explanation.arithmetic import number
from playground_core.explanation.calculation import (
    Evidence,
    Explanation,
    Line,
    Names,
    Step,
    explain,
)
from playground_core.explanation.phrases import MAX_TERMS, counted, tally
from playground_core.trees import missing_values
from playground_core.trees.base import TreeModel
from playground_core.trees.explain import wording
from playground_core.trees.explain.every_branch import every_branch
from playground_core.trees.inputs import FeatureMatrix, TreeBasedModel
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Tree
from playground_core.validation.checks import Array


def one_row(model: TreeBasedModel, row: Array) -> FeatureMatrix:
    return model.encode(np.array([list(row)], dtype=object))


@explain.register
def _explain_tree(model: TreeModel, row: Array, names: Names) -> Explanation:
    tree, matrix = model.growth_.tree, one_row(model, row)
    ends = missing_values.ends(tree, matrix)
    if len(ends.node) > 1 and isinstance(model, Classifier):
        return every_branch(model, tree, matrix, ends, names)
    end = int(ends.node[0])
    path = tree.path_to(end)
    asked = [node for node in path[:-1] if tree.raised[node] == NONE]
    taken = dict(pairwise(path))
    step, remark = _path_step(tree, names, matrix, asked, taken), ""
    source = end if tree.size[end] else int(tree.parent[end])
    rows = counted(tree.size[source], "training row")
    if not tree.is_leaf[end]:
        feature = tree.feature[end]
        remark = (
            f"No training row that got this far had {names.features[feature]} = {row[feature]}, "
            "so the walk stops here and uses this node's rows."
        )
        place = f"it stops at a node with no branch for {row[feature]}, which has {rows}"
    elif source != end:
        remark = "No training row took this branch, so it uses the rows of the node above."
        place = f"it reaches an empty leaf, below a node with {rows}"
    else:
        place = f"it reaches a leaf with {rows}"
    opening = f"After {counted(len(asked), 'question')} {place}"

    if not isinstance(model, Classifier):
        count = int(tree.size[source])
        mean = Line(f"mean of {names.target}", number(tree.outcome[end, 0] * count) / count)
        sentence = f"{opening}, whose mean is {wording.prediction_text(model, mean.value)}."
        steps = [step, Step("Take the mean", r"\hat y = \sum y \, / \, n", [mean], remark=remark)]
        return Explanation(
            sentence, steps, float(tree.outcome[end, 0]), evidence=Evidence(nodes=path)
        )

    counts = tree.outcome[source].astype(np.float64)
    whole = counts.astype(int) if (counts % 1 == 0).all() else counts
    lines = [
        Line(f"P({label})", number(count) / whole.sum())
        for label, count in zip(model.classes_, whole, strict=True)
    ]
    shares = np.array([line.value for line in lines])
    prediction, tie = wording.verdict(model, shares)
    shown = [line for line in lines if line.value or len(lines) <= 4]
    steps = [step, Step("Count the classes", r"P(k) = n_k / n", shown, remark=remark)]
    verb = "is" if counts.max() == 1 else "are"
    sentence = f"{opening}, of which {tally(counts.max())} {verb} {prediction}.{tie}"
    return Explanation(sentence, steps, prediction, shares.tolist(), Evidence(nodes=path))


def _path_step(
    tree: Tree, names: Names, matrix: FeatureMatrix, asked: list[int], taken: dict[int, int]
) -> Step:
    title = "Follow the questions"
    if not asked:
        return Step(title, remark="The row stays at the root.")
    shown = asked if len(asked) <= 2 * MAX_TERMS else asked[:MAX_TERMS] + asked[-MAX_TERMS:]
    lines = [
        (*_answer(tree, node, taken[node], names, matrix), tree.size[taken[node]].item())
        for node in shown
    ]
    headings = ("question", "this row", "answer", "rows left")
    columns: dict[str, Sequence[Any]] = dict(zip(headings, zip(*lines, strict=True), strict=True))
    skipped = len(asked) - len(shown)
    remark = f"{counted(skipped, 'question')} in the middle not shown." if skipped else ""
    return Step(title, table=columns, remark=remark)


def _answer(
    tree: Tree, node: int, child: int, names: Names, matrix: FeatureMatrix
) -> tuple[str, str, str]:
    feature, branch = tree.feature[node], child - tree.first_child[node]
    cell, known = float(matrix.values[feature, 0]), matrix.categories[feature]
    if known is not None:
        question = wording.question_at(tree, node, names)
        return question.text, str(known[int(cell)]), question.answers[branch]
    threshold = wording.node_threshold_text(tree, node, probe=cell)
    question = wording.threshold_question(names.features[feature], threshold)
    # Rounding the row's own value must not carry it over the threshold, or on to it.
    value = wording.number_text(cell, 6)
    limit = wording.read_number(threshold)
    if np.sign(wording.read_number(value) - limit) != np.sign(cell - limit):
        value = wording.number_text(cell)
    return question.text, value, question.answers[branch]
