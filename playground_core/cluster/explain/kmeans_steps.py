"""The trace of k-means: each iteration assigns the rows and then moves the centroids."""

from copy import copy
from itertools import islice

import numpy as np

from playground_core.cluster.explain.prediction import centroid_lines, cluster_name
from playground_core.cluster.fast.centroids import CentredRows, assign, lloyd_in_batch
from playground_core.cluster.kmeans import KMeans, centres_without_noise, starting_labels
from playground_core.explanation.arithmetic import number
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.formulas import DISTANCE_FORMULAS, distance_line
from playground_core.explanation.phrases import MAX_TERMS, counted, listed, sentences
from playground_core.explanation.tabulate import (
    MAX_COLUMNS,
    likewise,
    row_mean,
    row_numbers,
    row_total,
    rows_remark,
    shown_rows,
    table_of,
)
from playground_core.explanation.trace import MAX_SNAPSHOTS, Snapshot, Trace, steps_to_keep, trace
from playground_core.formatting import show
from playground_core.resources import progress
from playground_core.validation.checks import Array, Floats, Ints

_INERTIA = r"\text{inertia} = \sum_i d_i^2"


@trace.register
def _trace(model: KMeans, X: Array, y: Array | None, names: Names) -> Trace:
    """Iteration i is an assignment at step i − ½ and a move at step i."""
    X = model.check_query(X)
    path = _centre_path(model, X)
    given = starting_labels(model, len(X)) if len(path[0]) == model.n_clusters else None
    steps = [half / 2 for half in range(1 if given is None else 0, 2 * len(path))]

    def labels_before(step: float) -> Ints | None:
        return assign(X, path[int(step) - 1])[0] if step >= 1 else given

    def snapshot(step: float) -> Snapshot:
        centres, before = path[int(step)], labels_before(step)
        if before is None or step % 1:
            labels, stage = assign(X, centres)[0], "Assign"
            caption = _assignment_caption(labels, before if step > 1 else None)
        else:
            labels, stage, caption = before, "Move", _move_caption(before, len(centres), step)
        if step == steps[-1]:
            ending = "has converged" if model.converged_ else "stops here without converging"
            caption = f"{caption} k-means {ending}."
            return Snapshot(model, step, model.inertia_, caption, ("Assign", "Stop"))
        frame = copy(model)
        frame.place(centres)
        frame.labels_, frame.n_iter_, frame.converged_ = labels.astype(np.intp), int(step), False
        frame.inertia_ = float(np.sum((X - centres[labels]) ** 2))
        return Snapshot(frame, step, frame.inertia_, caption, (stage,))

    def calculation(step: float) -> Explanation:
        centres, before = path[int(step)], labels_before(step)
        if step:
            centres = centres_without_noise(centres, X, assign(X, centres)[0])
        if before is None or step % 1:
            return _assignment(X, centres, before, names)
        return _move(X, before, centres, names)

    kept = steps_to_keep(len(path), MAX_SNAPSHOTS // 2)
    animated = [step for step in steps if int(step) in kept]
    return Trace("Iteration", "Inertia", steps, snapshot, calculation, True, animated)


def _centre_path(model: KMeans, X: Floats) -> list[Floats]:
    """The centroids of the best start: at first, and after each move."""
    path = [model.run_.start]
    iterations = lloyd_in_batch(CentredRows(X), path[0][None], model.tol)
    for centres, _ in islice(iterations, model.n_iter_):
        path.append(centres[0])
        progress.checkpoint(len(path) / model.n_iter_)
    # A last move that changes nothing would only repeat the picture.
    if len(path) > 2 and np.array_equal(path[-1], path[-2]):
        path.pop()
    return path


def _assignment_caption(labels: Ints, before: Ints | None) -> str:
    if before is None:
        return "Assign: each row joins the nearest of the starting centroids."
    if changed := int(np.count_nonzero(labels != before)):
        return f"Assign: {counted(changed, 'row')} changed to a nearer centroid."
    return "Assign: no row changes cluster."


def _move_caption(labels: Ints, k: int, step: float) -> str:
    if step == 0:
        return "Move: each centroid starts at the mean of the rows that were given its label."
    if len(np.unique(labels)) < k:
        return "Move: centroids go to their rows' means; one with no rows jumps to a far row."
    return "Move: each centroid goes to the mean of its rows."


def _inertia(X: Floats, centres: Floats, labels: Ints) -> Line:
    distances = np.sqrt(np.sum((X - centres[labels]) ** 2, axis=1))
    return Line("inertia", row_total(distances**2, lambda i: number(distances[i]) ** 2))


def _assignment(X: Floats, centres: Floats, before: Ints | None, names: Names) -> Explanation:
    rows, (labels, _) = shown_rows(len(X)), assign(X, centres)

    def distances(to: Floats) -> list:
        return [distance_line("", X[i], to[i], "euclidean").expression for i in rows]

    if len(centres) <= MAX_COLUMNS + 2:
        columns = [
            (f"to {k + 1}", distances(c[None].repeat(len(rows), 0))) for k, c in enumerate(centres)
        ]
    else:
        columns = [("to the nearest", distances(centres[labels[rows]]))]
    table = table_of(row_numbers(names, rows), *columns, ("Joins", map(cluster_name, labels[rows])))
    inertia = _inertia(X, centres, labels)
    steps = [
        Step(
            "Measure each row's distance to each centroid",
            DISTANCE_FORMULAS["euclidean"],
            table=table,
            remark=sentences(
                "Each row joins the nearest. In a tie, it joins the first.", rows_remark(len(X))
            ),
        ),
        Step("Add up the squared distances to the nearest centroids", _INERTIA, [inertia]),
    ]
    sentence = "Each row joins the nearest of the starting centroids."
    if before is not None:
        moved = np.flatnonzero(labels != before)
        sentence = "No row changes cluster."
        if len(moved):
            which = listed(map(names.row, moved), MAX_TERMS)
            sentence = f"Row {which} changes" if len(moved) == 1 else f"Rows {which} change"
            sentence += " cluster."
    reached = {"labels_": labels, "inertia_": inertia.value}
    return Explanation(sentence, steps, reached=reached, given=centroid_lines(centres, names))


def _move(X: Floats, labels: Ints, real: Floats, names: Names) -> Explanation:
    """The calculation of each cluster's mean. An empty cluster takes its centroid from `real`."""
    members = [np.flatnonzero(labels == cluster) for cluster in range(len(real))]
    centres, lines, jumped = real.copy(), [], []
    is_reseeded = not all(map(len, members))
    for cluster, rows in enumerate(members):
        means = X[rows].mean(axis=0) if len(rows) else np.full(X.shape[1], np.nan)
        if is_reseeded and not np.allclose(means, real[cluster], 1e-12, 0):
            jumped.append(cluster_name(cluster))
            continue
        centres[cluster] = means
        for j, feature in enumerate(names.features[:MAX_COLUMNS] if cluster < MAX_TERMS else ()):
            lines.append(Line(f"{feature} of centroid {cluster + 1}", row_mean(X[rows, j])))
            centres[cluster, j] = lines[-1].value
    groups = {
        "Cluster": [cluster_name(cluster) for cluster in range(len(real))][:MAX_TERMS],
        "Rows": [
            listed(map(names.row, rows), MAX_TERMS) if len(rows) else "none"
            for rows in members[:MAX_TERMS]
        ],
    }
    remark = sentences(
        likewise(MAX_COLUMNS, X.shape[1], "feature"),
        likewise(MAX_TERMS, len(real), "cluster"),
        rows_remark(max(map(len, members))) and "In a long sum, the last term stands for the rest.",
        f"A cluster with no rows takes the row that is furthest from its own centroid, which "
        f"places {listed(jumped)}."
        if jumped
        else "",
    )
    inertia = _inertia(X, centres, labels)
    steps = [
        Step("Gather each cluster's rows", table=groups),
        Step("Take their means", r"z_c = \frac{1}{n_c} \sum_{i \in c} x_i", lines, remark=remark),
        Step("Add up the squared distances to the new centroids", _INERTIA, [inertia]),
    ]
    sentence = f"Each of {counted(len(real), 'centroid')} moves to the mean of its rows."
    if centres.size <= MAX_TERMS:
        places = [", ".join(map(show, centre)) for centre in centres.tolist()]
        wrapped = places if X.shape[1] == 1 else [f"({place})" for place in places]
        sentence = f"The centroids move to {listed(wrapped)}."
    # With too few distinct rows, the model repeats its last centroid.
    reached = {
        lambda model: model.cluster_centers_[: len(real)]: centres,
        "inertia_": inertia.value,
    }
    return Explanation(sentence, steps, reached=reached, given=[Line("k", number(len(real)))])
