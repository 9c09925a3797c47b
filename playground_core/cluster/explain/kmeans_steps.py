"""The sums of k-means: the table of distances and the assignments, and then the new centres."""

import numpy as np

from playground_core.cluster.explain.prediction import centroid_lines, cluster_name
from playground_core.cluster.explain.training import centre_path
from playground_core.cluster.fast.centroids import assign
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
from playground_core.explanation.training_steps import TrainingSteps, explain_steps
from playground_core.formatting import show
from playground_core.validation.checks import Array, Floats, Ints


@explain_steps.register
def _kmeans(model: KMeans, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    X = model.check_query(X)
    path = centre_path(model, X)
    given = starting_labels(model, len(X)) if len(path[0]) == model.n_clusters else None

    def at(step: float) -> Explanation:
        if given is not None and step == 0:
            return move_explanation(X, given, path[0], names)
        index = int(step)
        centres = centres_without_noise(path[index], X, assign(X, path[index])[0])
        before = assign(X, path[index - 1])[0] if index else given
        if before is None or step % 1:
            return _assignment(X, centres, before, names)
        return move_explanation(X, before, centres, names)

    return TrainingSteps([half / 2 for half in range(given is None, 2 * len(path))], at)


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
                "A row joins the nearest, or the first of a tie.", rows_remark(len(X))
            ),
        ),
        Step("Add up the squares of the shortest", r"\text{inertia} = \sum_i d_i^2", [inertia]),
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


def move_explanation(X: Floats, labels: Ints, real: Floats, names: Names) -> Explanation:
    """From the rows' clusters to their means. `real` is needed only if a cluster is empty."""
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
        Step(
            "Add up the squared distances to the new centroids",
            r"\text{inertia} = \sum_i d_i^2",
            [inertia],
        ),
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
