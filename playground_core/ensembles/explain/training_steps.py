"""The calculation of each stage of boosting, and of each tree that joins a forest."""

from dataclasses import replace
from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.ensembles.boosting import BoostingModel
from playground_core.ensembles.forest import ForestModel
from playground_core.explanation.arithmetic import Expression, ln, number, total
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.formulas import probability_of
from playground_core.explanation.phrases import MAX_TERMS, counted, listed, sentences
from playground_core.explanation.tabulate import (
    likewise,
    row_mean,
    row_numbers,
    row_products,
    row_total,
    rows_remark,
    shown_rows,
    table_of,
    values_of,
)
from playground_core.trees.explain.wording import conditions_to
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.tree import Tree
from playground_core.validation import checks
from playground_core.validation.checks import Floats, Ints


def boosting_start(model: BoostingModel, targets: Floats, names: Names) -> Explanation:
    if not isinstance(model, Classifier):
        formula, lines = r"F_0 = \bar y", [Line(f"mean of {names.target}", row_mean(targets[0]))]
    elif len(counts := targets.sum(axis=1).astype(int).tolist()) == 2:
        formula = r"F_0 = \ln(n_{+} / n_{-})"
        lines = [Line(f"log-odds of {model.classes_[1]}", ln(number(counts[1]) / counts[0]))]
    else:
        formula = r"F_{0k} = \ln n_k - \frac{1}{K} \sum_j \ln n_j"
        mean = total(map(ln, counts)) / len(counts)
        pairs = zip(model.classes_, counts, strict=True)
        lines = [Line(f"score of {label}", ln(count) - mean) for label, count in pairs]
    return Explanation(
        "Boosting starts from the best constant prediction.",
        [Step("Find the initial prediction", formula, lines[:MAX_TERMS])],
        reached={"stages_.start": [line.value for line in lines]},
    )


def boosting_stage(
    model: BoostingModel, matrix: FeatureMatrix, targets: Floats, stage: int, names: Names
) -> Explanation:
    """With several classes, the first one's tree stands for all."""
    stages, n, width = model.stages_, matrix.n_rows, len(model.stages_.start)
    F = stages.start[:, None].repeat(n, axis=1)
    if stage > 1:
        F = replace(stages, trees=stages.trees.first((stage - 1) * width)).scores(matrix)
    y, r, rows = targets[-width], stages.loss.residuals(targets, F)[0], shown_rows(n)
    known = [row_numbers(names, rows), ("y", y[rows].tolist()), ("F", F[0, rows].tolist())]
    if isinstance(model, Classifier):
        chances = [probability_of(F[:, i], 0) for i in rows]
        known.append(("P", chances))
        residuals = [number(int(y[i])) - chances[i].value for i in rows]
        formula = "r = y - P, \\quad P = " + (
            r"\frac{1}{1 + e^{-F}}" if width == 1 else r"\frac{e^{F}}{\sum_k e^{F_k}}"
        )
        remark = sentences(
            f"y is 1 for {model.classes_[-width]}, and else 0.",
            likewise(1, width, "class", "classes"),
        )
    else:
        residuals, formula, remark = [number(y[i]) - F[0, i] for i in rows], "r = y - F", ""
    table = table_of(*known, ("Residual r", residuals))
    first = Step("Find each row's residual", formula, (), table, sentences(remark, rows_remark(n)))

    tree = stages.trees.tree((stage - 1) * width)
    leaf, rng = tree.ends(matrix)[0], checks.make_rng(model.random_state)
    for _ in range(stage):
        sample = np.sort(model.draw_rows(rng, n))
    groups = {int(node): sample[leaf[sample] == node] for node in tree.leaves}
    lines = {
        node: Line(f"h of leaf {at}", _leaf_value(model, r[members], width))
        for at, (node, members) in enumerate(groups.items(), 1)
        if at <= MAX_TERMS or node in leaf[rows]
    }
    for node in sorted(set(leaf[rows].tolist()) - groups.keys()):
        below = np.concatenate([own for end, own in groups.items() if node in tree.path_to(end)])
        stopped = listed(names.row(i) for i in rows if leaf[i] == node)
        label = f"h of the node that has no branch for row {stopped}"
        lines[node] = Line(label, _leaf_value(model, r[below], width))
    scores = [number(F[0, i]) + number(stages.rate) * lines[leaf[i]].value for i in rows]
    newton = (r"\frac{K - 1}{K} \cdot " if width > 1 else "") + r"\frac{\sum r}{\sum P (1 - P)}"
    steps = [
        first,
        _leaves_step(tree, groups, len(sample) < n, names),
        Step(
            "Give each leaf its step",
            "h = " + (newton if isinstance(model, Classifier) else r"\text{the mean of } r"),
            list(lines.values()),
        ),
        Step(
            "Add each row's step, times the learning rate",
            r"F \leftarrow F + \nu \, h",
            table=table_of(row_numbers(names, rows), ("New F", scores)),
        ),
    ]
    shown = matrix.take(np.array(rows))
    return Explanation(
        f"Stage {stage:,} fits a tree with {counted(len(groups), 'leaf', 'leaves')} to the "
        "residuals.",
        steps,
        reached={lambda model: model.stages_.scores(shown)[0]: values_of(scores)},
        given=[Line("ν", number(stages.rate))],
    )


def _leaf_value(model: BoostingModel, r: Floats, width: int) -> Expression:
    if not isinstance(model, Classifier):
        return row_mean(r)
    curve = row_products(np.abs(r), 1 - np.abs(r))
    if curve.value <= 1e-150:
        return number(0.0)
    step = row_total(r, r.item) / curve
    return step if width == 1 else number(width - 1) / width * step


def _leaves_step(tree: Tree, groups: dict[int, Ints], is_sampled: bool, names: Names) -> Step:

    shown = list(groups)[:MAX_TERMS]
    table = table_of(
        ("Leaf", range(1, len(shown) + 1)),
        ("Where", [", ".join(conditions_to(tree, leaf, names)) or "every row" for leaf in shown]),
        ("Rows", [listed(map(names.row, groups[leaf]), 8) for leaf in shown]),
    )
    remark = sentences(
        "The splits are those that lower the residuals' squared error most.",
        "This stage sees only a sample of the rows." if is_sampled else "",
        likewise(len(shown), len(groups), "leaf", "leaves"),
    )
    return Step("Fit a tree to the residuals", table=table, remark=remark)


def added_tree(
    model: ForestModel, matrix: FeatureMatrix, targets: Floats, names: Names, count: int
) -> Explanation:
    """The calculation that takes tree number `count`, from 1, into the forest's average."""
    forest, rows = model.forest_, shown_rows(matrix.n_rows)
    shown, own = matrix.take(np.array(rows)), targets[:, rows].argmax(axis=0)

    def answers(model: Any) -> Floats:
        """Each tree's value for each shown row, or its probability of that row's own class."""
        found = np.hstack([values for _, values in model.forest_.trees.answers(shown)])
        return found[:, rows, own]

    rng = np.random.default_rng(forest.bagging.seed)
    for _ in range(count):
        (draws,) = forest.bagging.resample(rng, 1)
    *earlier, new = answers(model)[:count]
    before = np.mean(earlier, axis=0) if earlier else np.zeros(len(rows))
    means = [(number(count - 1) * before[i] + new[i]) / count for i in rows]
    left_out = Line("share out of the bag", number(int(np.sum(draws == 0))) / len(draws))
    what = "probability of the row's own class" if isinstance(model, Classifier) else "prediction"
    steps = [
        Step(
            "Draw the tree's bootstrap sample",
            table=table_of(row_numbers(names, rows), ("Times drawn", draws[rows].tolist())),
            remark=likewise(len(rows), len(draws), "row"),
        ),
        Step("Count the rows that it never drew", lines=[left_out]),
        Step(
            "Grow the tree, and update the mean prediction",
            r"\text{mean} \leftarrow \frac{(T - 1) \, \text{mean} + \text{tree}}{T}",
            table=table_of(
                row_numbers(names, rows),
                *([("Mean so far", before.tolist())] if earlier else []),
                ("This tree", new.tolist()),
                ("New mean", means),
            ),
            remark=f"Each number is a {what}. A split tries "
            f"{counted(forest.bagging.n_tried, 'feature')}, drawn at random.",
        ),
    ]
    root = targets @ draws / (len(draws) if len(targets) == 1 else 1)
    reached = {
        lambda model: answers(model).mean(axis=0): values_of(means),
        lambda model: model.forest_.trees.tree(count - 1).outcome[0]: root,
    }
    sentence = f"Tree {count:,} is grown on its own sample of the rows, and joins the average."
    return Explanation(sentence, steps, reached=reached, given=[Line("T", number(count))])
