"""The calculation for a row with a missing value, which C4.5 sends down every branch."""

from functools import reduce
from itertools import pairwise
from operator import mul
from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.explanation.arithmetic import Expression, number
from playground_core.explanation.calculation import Evidence, Explanation, Line, Names, Step
from playground_core.explanation.phrases import (
    MAX_TERMS,
    listed,
    sentences,
    short_total,
    tally,
    top_percent,
)
from playground_core.numerics.probabilities import level_ties
from playground_core.trees.explain import wording
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.missing_values import Parts
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Tree
from playground_core.validation.checks import Floats


def every_branch(
    model: Classifier, tree: Tree, row: FeatureMatrix, ends: Parts, names: Names
) -> Explanation:
    """`ends` are the leaves that the row reaches, of which there are several."""
    ends = ends.only(np.lexsort((ends.node, -ends.weights)))
    paths = [tree.path_to(end) for end in ends.node[:MAX_TERMS]]
    is_missing = np.isnan(row.values[:, 0])
    forks = {node for path in paths for node in path[:-1] if _is_fork(tree, is_missing, node)}
    weights = [_weight(tree, path, forks) for path in paths]
    parts = np.concatenate([[weight.value for weight in weights], ends.weights[MAX_TERMS:]])
    # A leaf that no training row reached answers as its parent does.
    sources = np.where(tree.size[ends.node] == 0, tree.parent[ends.node], ends.node)
    counts, sizes = tree.outcome[sources], tree.size[sources]

    def chance(code: int) -> Expression:
        terms = parts * counts[:, code] / sizes
        return short_total(
            terms, lambda at: number(parts[at]) * counts.item(at, code) / sizes.item(at)
        )

    lines = [Line(f"P({label})", chance(code)) for code, label in enumerate(model.classes_)]
    table: dict[str, Any] = {
        "leaf": [" and ".join(wording.conditions_to(tree, path[-1], names)) for path in paths],
        "its rows": [_class_counts(model, own) for own in counts[:MAX_TERMS]],
        "part": weights,
    }
    more = (
        f"The {MAX_TERMS} largest of {len(parts):,} parts are shown."
        if len(parts) > MAX_TERMS
        else ""
    )
    steps = [
        _fork_step(tree, sorted(forks), names),
        Step(
            "See how much of the row reaches each leaf",
            table=table,
            remark=sentences("A part is the product of the shares on its way.", more),
        ),
        Step(
            "Add up the leaves' probabilities, weighted by those parts",
            r"P(k) = \sum_{\text{leaves}} w \cdot n_k / n",
            [line for line in lines if line.value or len(lines) <= 4],
        ),
    ]
    shares = level_ties(np.array([line.value for line in lines]))
    prediction, tie = wording.verdict(model, shares)
    missing = listed(dict.fromkeys(names.features[tree.feature[at]] for at in sorted(forks)), 4)
    sentence = (
        f"With {missing} missing, it goes down every branch and reaches {len(parts):,} leaves. "
        f"Together they give {prediction}, at {top_percent(shares)}.{tie}"
    )
    evidence = Evidence(nodes=paths[0], ends=ends.node[:MAX_TERMS].tolist())
    return Explanation(sentence, steps, prediction, shares.tolist(), evidence)


def _is_fork(tree: Tree, is_missing: Any, node: int) -> bool:
    return bool(tree.raised[node] == NONE and is_missing[tree.feature[node]])


def _share(tree: Tree, child: int) -> Expression:
    return number(tree.size[child].item()) / tree.size[tree.parent[child]].item()


def _weight(tree: Tree, path: list[int], forks: set[int]) -> Expression:
    return reduce(mul, [_share(tree, child) for node, child in pairwise(path) if node in forks])


def _class_counts(model: Classifier, counts: Floats) -> str:
    pairs = zip(counts.tolist(), model.classes_, strict=True)
    return ", ".join(f"{tally(count)} {label}" for count, label in pairs if count)


def _fork_step(tree: Tree, forks: list[int], names: Names) -> Step:
    lines = [
        Line(f"share of “{condition}”", _share(tree, child))
        for node in forks
        for child, condition in zip(
            tree.children(node), wording.question_at(tree, node, names).conditions, strict=True
        )
        if tree.size[child]
    ]
    remark = sentences(
        "Where a value is missing, each branch gets the same share as it got of the training rows.",
        f"Likewise {len(lines) - MAX_TERMS:,} more." if len(lines) > MAX_TERMS else "",
    )
    return Step("Divide the row at each missing value", lines=lines[:MAX_TERMS], remark=remark)
