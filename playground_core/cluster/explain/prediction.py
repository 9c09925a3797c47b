"""The calculation behind a row's cluster, and behind its silhouette."""

import math
from typing import Any

import numpy as np

from playground_core.cluster.dbscan import DBSCAN, NOISE
from playground_core.cluster.dendrogram import TIE
from playground_core.cluster.kmeans import KMeans
from playground_core.cluster.mixture import GaussianMixture
from playground_core.distances import pairwise_distances
from playground_core.explanation.arithmetic import Expression, ln, number, total
from playground_core.explanation.calculation import (
    Evidence,
    Explanation,
    Line,
    Names,
    Step,
    explain,
)
from playground_core.explanation.formulas import DISTANCE_FORMULAS, distance_line, posterior_step
from playground_core.explanation.phrases import (
    MAX_TERMS,
    counted,
    listed,
    sentences,
    short_total,
    shortening_remark,
    top_percent,
)
from playground_core.formatting import show
from playground_core.numerics.nearest import nearest, smallest
from playground_core.numerics.noise import first_least
from playground_core.validation import checks
from playground_core.validation.checks import Array, Floats

# With more features than this, a Mahalanobis distance written out in full is too long to read.
MAX_FEATURES_IN_FULL = 3


def cluster_name(label: Any) -> str:
    return "Noise" if label == NOISE else f"Cluster {label + 1}"


def centroid_lines(centres: Floats, names: Names) -> list[Line]:
    """A line for each coordinate of each centroid, or no lines if there are too many."""
    return [
        Line(f"{feature} of centroid {label + 1}", number(value))
        for label, centre in enumerate(centres if centres.size <= 2 * MAX_TERMS else ())
        for feature, value in zip(names.features, centre, strict=True)
    ]


@explain.register
def _explain_kmeans(model: KMeans, row: Array, names: Names) -> Explanation:
    point, centres = model.check_query([row])[0], model.cluster_centers_
    lines = [
        distance_line(f"to {cluster_name(label)}", point, centre, "euclidean")
        for label, centre in enumerate(centres)
    ]
    distances = np.array([line.value for line in lines])
    leaders = np.flatnonzero(distances <= distances.min() * math.sqrt(TIE))
    name, distance = cluster_name(leaders[0]), show(distances.min())
    if len(leaders) > 1:
        sentence = (
            f"The centroids of {listed(map(cluster_name, leaders))} tie at a distance of "
            f"{distance}, and a tie goes to the first: {name}."
        )
    else:
        sentence = f"The nearest centroid, {distance} away, is that of {name}."
    step = Step(
        "Measure the distance to each centroid",
        DISTANCE_FORMULAS["euclidean"],
        lines,
        remark=sentences(
            "A centroid z is the mean of its cluster's rows.",
            shortening_remark(len(point), "feature"),
        ),
    )
    evidence, given = Evidence(points=centres), centroid_lines(centres, names)
    return Explanation(sentence, [step], int(leaders[0]), evidence=evidence, given=given)


def silhouette_step(X: Any, labels: Any, index: int, metric: str = "euclidean") -> Step:
    """The silhouette of row `index` of X. Its last line, if it has any, is the result."""
    X, labels = checks.check_matrix(X), checks.check_vector(labels, "labels")
    checks.check_same_length(X=X, labels=labels)
    title, clusters = "This row's silhouette", np.unique(labels)
    if len(clusters) in (1, len(X)):
        return Step(title, remark="It is undefined with one cluster, or a cluster for each row.")
    to_all = X[index] if metric == "precomputed" else pairwise_distances(X[[index]], X, metric)[0]
    distances = np.delete(to_all, index)
    own, labels = labels[index], np.delete(labels, index)
    if own not in labels:
        lone = "A row that is alone in its cluster scores 0."
        return Step(title, lines=[Line("s", number(0))], remark=lone)

    def mean_distance(cluster: Any) -> Expression:
        theirs = distances[labels == cluster]
        return (total(theirs) if len(theirs) <= MAX_TERMS else number(theirs.sum())) / len(theirs)

    others = clusters[clusters != own]
    rival = others[first_least([mean_distance(cluster).value for cluster in others])]
    a, b = Line("a", mean_distance(own)), Line("b", mean_distance(rival))
    larger = max(a.value, b.value)
    return Step(
        title,
        r"s = \frac{b - a}{\max(a, b)}",
        [a, b, Line("s", (number(b.value) - a.value) / larger if larger else number(0))],
        remark=f"a is its mean distance to the rest of {cluster_name(own)}, and b to the rows of "
        f"{cluster_name(rival)}, the next nearest. Near 1 it is well placed; below 0 it is nearer "
        "to the other cluster.",
    )


@explain.register
def _explain_dbscan(model: DBSCAN, row: Array, names: Names) -> Explanation:
    point, eps = model.check_query([row])[0], show(model.eps)
    distances = pairwise_distances([point], model.rows_, model.metric)[0]
    _, ranked = smallest(distances, len(distances), np.arange(len(distances)), len(distances))
    inside = ranked[distances[ranked] <= model.radius]
    steps = [_neighborhood_step(model, inside, distances, names)]
    evidence = Evidence(rows=inside.tolist(), ball=(model.metric, float(model.eps)))
    if not len(model.components_):
        sentence = "There are no core points, so this point is noise."
        return Explanation(sentence, steps, NOISE, evidence=evidence)

    _, place = nearest(point[None], model.components_, 1, model.metric)
    core = int(model.core_sample_indices_[place.item()])
    line = distance_line(f"to row {names.row(core)}", point, model.rows_[core], model.metric)
    label = int(model.labels_[core]) if line.value <= model.radius else NOISE
    itself = next((index for index in inside if (model.rows_[index] == point).all()), None)
    remarks = [
        f"That is {'beyond' if label == NOISE else 'within'} ε = {eps}.",
        shortening_remark(len(point), "feature"),
    ]
    if itself is not None and model.labels_[itself] != label:
        remarks.append(
            f"Two clusters reach row {names.row(itself)}, which lies here. In training it stayed "
            f"with {cluster_name(model.labels_[itself])}, which reached it first."
        )
    formula = DISTANCE_FORMULAS[model.metric]
    steps.append(Step("Find the nearest core point", formula, [line], remark=sentences(*remarks)))
    if label == NOISE:
        sentence = f"No core point is within ε = {eps}, so this point is noise."
    elif itself is not None and itself in model.core_sample_indices_:
        sentence = (
            f"This is a core point of {cluster_name(label)}, with {counted(len(inside), 'row')} "
            f"within ε = {eps}, counting itself."
        )
    else:
        kind = "This point joins" if itself is None else "This is a border point of"
        sentence = f"{kind} {cluster_name(label)}, which has a core point within ε = {eps}."
    return Explanation(sentence, steps, label, evidence=evidence)


def _neighborhood_step(model: DBSCAN, inside: Array, distances: Floats, names: Names) -> Step:
    shown = inside[:MAX_TERMS]
    kinds = np.where(model.labels_[shown] == NOISE, "noise", "border")
    table = {
        "Row": [names.row(index) for index in shown],
        "Distance": distances[shown].tolist(),
        "Kind": np.where(np.isin(shown, model.core_sample_indices_), "core", kinds).tolist(),
        "Cluster": [cluster_name(label) for label in model.labels_[shown]],
    }
    remark = sentences(
        f"A core point needs {model.min_samples} rows within ε, counting itself.",
        f"The nearest {MAX_TERMS} are listed." if len(inside) > MAX_TERMS else "",
    )
    count = Line("rows within ε", number(len(inside)))
    return Step("Count the rows within ε", "", [count], table if len(shown) else {}, remark)


@explain.register
def _explain_mixture(model: GaussianMixture, row: Array, names: Names) -> Explanation:
    point, mixture = model.check_query([row])[0], model.run_.mixture
    clusters = [cluster_name(label) for label in range(len(model.weights_))]
    squares = [
        Line(f"m² to {name}", _mahalanobis(model, label, point))
        for label, name in enumerate(clusters)
    ]
    constant = number(len(point)) * ln(number(2) * math.pi)
    scores = [
        Line(f"score of {name}", ln(weight) - total([square.value, log_size, constant]) / 2)
        for name, weight, square, log_size in zip(
            clusters, model.weights_, squares, mixture.log_determinants, strict=True
        )
    ]
    last, probabilities = posterior_step(clusters, scores, model.weights_.tolist())
    steps = [
        Step(
            "Measure the Mahalanobis distance to each cluster",
            r"m^2 = (x - \mu)^\top \Sigma^{-1} (x - \mu) = \lVert W (x - \mu) \rVert^2",
            squares,
            remark=sentences(
                "W undoes the stretch and rotation of the cluster's ellipse, so each squared term "
                "is a number of standard deviations.",
                shortening_remark(len(point), "feature"),
            ),
        ),
        Step(
            "Score each cluster",
            r"s_c = \ln w_c - \frac{m^2 + \ln \lvert \Sigma \rvert + d \ln 2\pi}{2}",
            scores,
            {
                "Cluster": clusters,
                "Weight w": model.weights_.tolist(),
                "ln |Σ|": mixture.log_determinants.tolist(),
            },
            "The score is the logarithm of the cluster's weight times its density here.",
        ),
        last,
    ]
    leaders = np.flatnonzero(probabilities == probabilities.max())
    name, percent = clusters[leaders[0]], top_percent(probabilities)
    if len(leaders) > 1:
        tied = listed(map(cluster_name, leaders))
        sentence = f"{tied} tie at {percent}, and a tie goes to the first: {name}."
    else:
        sentence = f"{name} is the most likely to have produced this point, at {percent}."
    evidence = Evidence(points=model.means_)
    return Explanation(sentence, steps, int(leaders[0]), probabilities.tolist(), evidence)


def _mahalanobis(model: GaussianMixture, label: int, point: Floats) -> Expression:
    mean, whitener = model.means_[label], model.run_.mixture.whiteners[label]
    standard = model.run_.mixture.standardise(label, point[:, None])[:, 0]

    def coordinate(i: int) -> Expression:
        if whitener.ndim == 1:
            return number(whitener[i]) * (number(point[i]) - mean[i])
        if len(point) > MAX_FEATURES_IN_FULL:
            return number(standard[i])
        return total(number(whitener[i, j]) * (number(point[j]) - mean[j]) for j in range(i + 1))

    with np.errstate(over="ignore"):
        return short_total(standard**2, lambda i: coordinate(i) ** 2)
