"""The calculations of hierarchical clustering: a row's path up the tree, and each merge."""

import copy
from itertools import islice
from typing import Any

import numpy as np

from playground_core.cluster.dendrogram import TIE, Dendrogram
from playground_core.cluster.explain.prediction import cluster_name
from playground_core.cluster.hierarchical import AgglomerativeClustering, agglomerate
from playground_core.distances import distance_blocks
from playground_core.explanation.arithmetic import Expression, maximum, minimum, number, sqrt, total
from playground_core.explanation.calculation import (
    Evidence,
    Explanation,
    Line,
    Names,
    Step,
    explain,
)
from playground_core.explanation.formulas import DISTANCE_FORMULAS, distance_line
from playground_core.explanation.phrases import (
    MAX_TERMS,
    counted,
    sentences,
    shorten,
    shortening_remark,
)
from playground_core.explanation.trace import (
    FIRST_STEPS,
    MAX_SNAPSHOTS,
    Snapshot,
    Trace,
    steps_to_keep,
    trace,
)
from playground_core.formatting import show_result
from playground_core.numerics.nearest import nearest
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import Array, Bools, Floats, Ints

_MAX_REPLAYED_ROWS = 200
# Up to this many rows, each merge shows the whole table of distances, as homework does.
MAX_TABLED_ROWS = 12
_MAX_NAMED = 4
_DEFINITIONS = {
    "single": r"d(A, B) = \min_{a \in A,\, b \in B} d(a, b)",
    "complete": r"d(A, B) = \max_{a \in A,\, b \in B} d(a, b)",
    "average": r"d(A, B) = \frac{1}{n_A n_B} \sum_{a \in A,\, b \in B} d(a, b)",
    "ward": r"d(A, B) = \sqrt{\frac{2 n_A n_B}{n_A + n_B}} \, \lVert \mu_A - \mu_B \rVert",
}
_UPDATES = {
    "single": r"d(A \cup B, C) = \min(d_{AC}, d_{BC})",
    "complete": r"d(A \cup B, C) = \max(d_{AC}, d_{BC})",
    "average": r"d(A \cup B, C) = \frac{n_A d_{AC} + n_B d_{BC}}{n_A + n_B}",
    "ward": r"\sqrt{\frac{n_{AC} \, d_{AC}^2 + n_{BC} \, d_{BC}^2 - n_C \, d_{AB}^2}{n_{ABC}}}",
}


def group_name(rows: Ints, names: Names) -> str:
    """{A, B}, or for many rows {3, 7, … 40 rows}"""
    if len(rows) > _MAX_NAMED:
        return f"{{{', '.join(map(names.label, rows[:2]))}, … {len(rows):,} rows}}"
    return "{" + ", ".join(map(names.label, rows)) + "}"


def _called(row: int, names: Names) -> str:
    return f"row {names.row(row)}" if names.labels is None else names.label(row)


def merge_caption(tree: Dendrogram, merge: int, names: Names) -> str:
    first, second = (group_name(tree.rows_of(node), names) for node in tree.children[merge])
    return f"{first} and {second} merge, at a height of {show_result(tree.heights[merge])}."


@explain.register
def _explain(model: AgglomerativeClustering, row: Array, names: Names) -> Explanation:
    point, steps = model.check_query([row])[0], []
    if model.rows_ is None:
        index = int((point <= point.min() * TIE).argmax())
        apart = Line(f"to {names.label(index)}", number(point[index]))
    else:
        index = int(nearest(point[None], model.rows_, 1, model.metric)[1].item())
        apart = distance_line(
            f"to {_called(index, names)}", point, model.rows_[index], model.metric
        )
    label, whose = int(model.labels_[index]), f"This is {_called(index, names)}"
    if apart.value:
        remark = "The tree holds only the rows that it was grown from, so the nearest is used."
        formula = DISTANCE_FORMULAS.get(model.metric, "")
        remark = sentences(remark, shortening_remark(len(point), "feature") if formula else "")
        steps.append(Step("Find the nearest row", formula, [apart], remark=remark))
        whose = f"The nearest is {_called(index, names)}"
    steps.append(_way_up(model, index, names))
    size = counted(int(np.sum(model.labels_ == label)), "row")
    sentence = f"{whose}, in {cluster_name(label)}: a branch of {size} below the cut."
    return Explanation(sentence, steps, label, evidence=Evidence(rows=[index]))


def _way_up(model: AgglomerativeClustering, row: int, names: Names) -> Step:
    tree = model.dendrogram_
    merges, made = tree.merges_of(row), tree.n_rows - model.n_clusters_
    nodes = [row, *(merges + tree.n_rows)]
    count = int(np.count_nonzero(merges < made))
    shown = range(max(count - MAX_TERMS, 0), min(count + 1, len(merges)))
    partners = [tree.children[merges[at]].sum() - nodes[at] for at in shown]
    table: dict[str, list[Any]] = {
        "Merge": [int(merges[at]) + 1 for at in shown],
        "With": [group_name(tree.rows_of(node), names) for node in partners],
        "Height": [float(tree.heights[merges[at]]) for at in shown],
        "Cut": ["below" if at < count else "above" for at in shown],
    }
    remark = sentences(
        f"Not listed: its first {counted(shown.start, 'merge')}." if shown.start else "",
        "A merge above the cut is undone." if count < len(merges) else "No merge is above the cut.",
    )
    return Step(f"Follow {_called(row, names)} up the tree", table=table, remark=remark)


@trace.register
def _trace(model: AgglomerativeClustering, X: Array, y: Array | None, names: Names) -> Trace:
    """Step i is merge i. The animation ends at the cut, but every merge has a calculation."""
    X, tree = model.check_query(X), model.dendrogram_
    made = tree.n_rows - model.n_clusters_

    def snapshot(step: int) -> Snapshot:
        frame, clusters = model, counted(tree.n_rows - step, "cluster")
        if step != made:
            frame = copy.copy(model)
            frame.cut(tree.n_rows - step)
        caption = f"Each row starts as a cluster of its own: {clusters}."
        if step:
            caption = f"{merge_caption(tree, step - 1, names)} That leaves {clusters}."
        if step == made < len(tree.heights):
            caption += f" The next merge, at {show_result(tree.heights[step])}, is above the cut."
        height = float(tree.heights[step - 1]) if step else 0.0
        return Snapshot(frame, step, height, caption, ("Find", "Merge") if step else ("Start",))

    def calculation(step: int) -> Explanation:
        return _merge(model, X, step - 1, names)

    # The first and the last merges matter most, so only those in between are thinned.
    last = (made - back for back in steps_to_keep(made + 1, MAX_SNAPSHOTS - FIRST_STEPS))
    animated = sorted({*range(min(made, FIRST_STEPS) + 1), *last})
    return Trace("Merge", "Height", range(len(X)), snapshot, calculation, animated=animated)


def _merge(model: AgglomerativeClustering, X: Floats, merge: int, names: Names) -> Explanation:
    tree = model.dendrogram_
    A, B = map(tree.rows_of, tree.children[merge])
    measured = _measure(model, X, A, B, names)
    steps = _with_tables(model, X, merge, measured, names) if len(X) <= MAX_TABLED_ROWS else None
    reached = {lambda fitted: fitted.distances_[merge]: measured.lines[-1].value}
    evidence = Evidence(rows=[*A.tolist(), *B.tolist()])
    caption = merge_caption(tree, merge, names)
    return Explanation(caption, steps or [measured], evidence=evidence, reached=reached)


def _measure(model: AgglomerativeClustering, X: Floats, A: Ints, B: Ints, names: Names) -> Step:
    """The linkage from its definition. Its last line is the merge's height."""
    title, linkage = "Measure the closest two clusters", model.linkage
    label = f"d({group_name(A, names)}, {group_name(B, names)})"
    if len(A) == len(B) == 1:
        if model.rows_ is None:
            return Step(title, lines=[Line(label, number(X[A[0], B[0]]))])
        line = distance_line(label, X[A[0]], X[B[0]], model.metric)
        remark = shortening_remark(X.shape[1], "feature")
        return Step(title, DISTANCE_FORMULAS[model.metric], [line], remark=remark)
    if linkage == "ward":
        return _ward(model, X, A, B, title, label)
    blocks = (
        (block for _, block in distance_blocks(X[A], X[B], model.metric))
        if model.rows_ is not None
        else (X[a, B][None] for a in A)
    )
    pairs = len(A) * len(B)
    remark = "These are the distances from a row of one to a row of the other."
    if pairs <= MAX_TERMS:
        distances = np.vstack(list(blocks)).ravel().tolist()
    else:
        reduce = {"single": np.minimum, "complete": np.maximum, "average": np.add}[linkage].reduce
        distances = [float(reduce([reduce(block.ravel()) for block in blocks]))]
        which = {"single": "minimum", "complete": "maximum", "average": "mean"}[linkage]
        remark = f"It is the {which} of {pairs:,} distances, from a row of one to one of the other."
    if linkage == "average":
        height = total(distances) / pairs
    else:
        height = (minimum if linkage == "single" else maximum)(*distances)
    return Step(title, _DEFINITIONS[linkage], [Line(label, height)], remark=remark)


def _ward(
    model: AgglomerativeClustering, X: Floats, A: Ints, B: Ints, title: str, label: str
) -> Step:
    remark = "The square of this height is twice what the merge adds to the clusters' inertia."
    if model.rows_ is None:
        across, first, second = (
            number(float(np.mean([np.mean(X[row, other] ** 2) for row in one])))
            for one, other in ((A, B), (A, A), (B, B))
        )
        apart = Line("between the means", sqrt(across - first / 2 - second / 2))
        remark += (
            " With no points to average, the means' distance comes from the mean squared "
            "distances between the two clusters and within each."
        )
    else:
        a, b = (without_noise(X[rows].mean(0), X[rows].std(0)) for rows in (A, B))
        apart = distance_line("between the means", a, b, "euclidean")
        remark = sentences(remark, shortening_remark(X.shape[1], "feature"))
    weight = sqrt(number(2) * len(A) * len(B) / (number(len(A)) + len(B)))
    return Step(
        title, _DEFINITIONS["ward"], [apart, Line(label, weight * apart.value)], remark=remark
    )


def tied_merges(model: AgglomerativeClustering, X: Floats) -> Bools:
    """For each merge, whether another pair of clusters was as close."""
    if len(X) > _MAX_REPLAYED_ROWS:  # Then only ties between merges that were both made are seen.
        return np.r_[model.distances_[1:] <= model.distances_[:-1] * TIE, False]
    D = model.distance_table(X)
    merges = agglomerate(D, model.linkage)
    return np.array([np.count_nonzero(merge.height * TIE >= D) > 2 for merge in merges])


def _with_tables(
    model: AgglomerativeClustering, X: Floats, merge: int, measured: Step, names: Names
) -> list[Step]:
    """The merge with the whole distance matrix, which is found by repeating the earlier merges."""
    D, members = model.distance_table(X), {row: [row] for row in range(len(X))}
    merges = agglomerate(D, model.linkage)
    for a, b, _ in islice(merges, merge):
        members[a] = sorted(members[a] + members.pop(b))
    a, b, _ = next(merges)
    n = [len(members.get(row, ())) for row in range(len(X))]
    called = {at: group_name(np.array(rows), names) for at, rows in members.items()}
    order = list(members)

    def distance(row: int, column: int) -> float:
        """The smallest is exactly the next step's result, so that Practice hides it too."""
        return measured.lines[-1].value if {row, column} == {a, b} else float(D[row, column])

    grid: dict[str, list[float | str | None]] = {"": [called[at] for at in order[1:]]}
    for place, column in enumerate(order[:-1]):
        # The spaces keep apart two rows that have the same name.
        head = shorten(called[column], 24) + " " * place
        grid[head] = [distance(row, column) if row > column else None for row in order[1:]]
    ties = int(np.count_nonzero(D[np.ix_(order, order)] <= D[a, b] * TIE)) // 2
    remark = sentences(
        f"The smallest is between {called[a]} and {called[b]}.",
        f"Of the {ties} pairs that tie, the one with the earliest rows goes first."
        if ties > 1
        else "",
    )
    steps = [Step("Find the smallest distance", table=grid, remark=remark), measured]
    union = group_name(np.array(sorted(members[a] + members[b])), names)
    lines = [
        Line(f"d({union}, {called[c]})", _updated(model.linkage, D, n, a, b, c))
        for c in order
        if c not in (a, b)
    ]
    if lines:
        counts = (
            "Each n counts the rows of the clusters in its subscript."
            if model.linkage == "ward"
            else ""
        )
        steps.append(Step("Update the distances", _UPDATES[model.linkage], lines, remark=counts))
    return steps


def _updated(linkage: str, D: Floats, n: list[int], a: int, b: int, c: int) -> Expression:
    if linkage == "single":
        return minimum(D[a, c], D[b, c])
    if linkage == "complete":
        return maximum(D[a, c], D[b, c])
    if linkage == "average":
        return (number(n[a]) * D[a, c] + number(n[b]) * D[b, c]) / (n[a] + n[b])
    first, second = (number(n[at] + n[c]) * number(D[at, c]) ** 2 for at in (a, b))
    return sqrt((first + second - number(n[c]) * number(D[a, b]) ** 2) / (n[a] + n[b] + n[c]))
