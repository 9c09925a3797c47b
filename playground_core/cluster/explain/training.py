"""Clusterings retold: Lloyd's half-steps, DBSCAN's waves and the rounds of EM."""

import copy
from itertools import islice

import numpy as np

from playground_core.cluster.dbscan import DBSCAN, NOISE, dbscan
from playground_core.cluster.explain.prediction import cluster_name
from playground_core.cluster.fast.centroids import CentredRows, assign, lloyd_in_batch
from playground_core.cluster.fast.density import SortedNeighborhoods
from playground_core.cluster.kmeans import KMeans, starting_labels
from playground_core.cluster.mixture import EM, GaussianMixture
from playground_core.explanation.calculation import Names
from playground_core.explanation.phrases import counted
from playground_core.explanation.replay import (
    MAX_SNAPSHOTS,
    Replay,
    Snapshot,
    replay,
    steps_to_keep,
)
from playground_core.resources import progress
from playground_core.validation.checks import Array, Floats


def centre_path(model: KMeans, X: Floats) -> list[Floats]:
    """The start that won, run again: its centroids at first, and after each move."""
    points, path = CentredRows(X), [model.run_.start]
    for centres, _ in islice(lloyd_in_batch(points, path[0][None], model.tol), model.n_iter_):
        path.append(centres[0])
        progress.checkpoint(len(path) / model.n_iter_)
    # A move that goes nowhere only repeats the picture.
    if len(path) > 2 and np.array_equal(path[-1], path[-2]):
        path.pop()
    return path


@replay.register
def _replay_kmeans(model: KMeans, X: Array, y: Array | None, names: Names) -> Replay:
    """Iteration i is an assignment at i − ½ and a move at i."""
    path = centre_path(model, X := model.check_query(X))

    def snapshot(centres: Floats, labels: Array, step: float, caption: str) -> Snapshot:
        frame = copy.copy(model)
        frame.place(centres)
        frame.labels_, frame.n_iter_ = labels.astype(np.intp), int(step)
        frame.inertia_ = float(np.sum((X - centres[labels]) ** 2))
        frame.converged_ = False
        return Snapshot(frame, step, frame.inertia_, caption, ("Assign" if step % 1 else "Move",))

    snapshots = []
    if len(path[0]) == model.n_clusters and (given := starting_labels(model, len(X))) is not None:
        caption = "Move: each centroid starts at the mean of the rows that were given its label."
        snapshots.append(snapshot(path[0], given, 0, caption))
    for index in steps_to_keep(len(path), MAX_SNAPSHOTS // 2):
        centres = path[index]
        labels, _ = assign(X, centres)
        caption = "Assign: each row joins the nearest of the starting centroids."
        if index:
            before, _ = assign(X, path[index - 1])
            snapshots.append(snapshot(centres, before, index, _moved(before, len(centres))))
            caption = _assigned(int(np.count_nonzero(labels != before)))
        snapshots.append(snapshot(centres, labels, index + 0.5, caption))
    ending = "k-means has converged." if model.converged_ else "It stops here, not yet converged."
    last = snapshots.pop()
    caption = f"{last.caption} {ending}"
    snapshots.append(Snapshot(model, last.step, model.inertia_, caption, ("Assign", "Stop")))
    return Replay("Iteration", "Inertia", snapshots)


def _moved(labels: Array, k: int) -> str:
    if len(np.unique(labels)) < k:
        return "Move: centroids go to their rows' means; one with no rows jumps to a far row."
    return "Move: each centroid goes to the mean of its rows."


def _assigned(changed: int) -> str:
    if not changed:
        return "Assign: no row changes cluster."
    return f"Assign: {counted(changed, 'row')} went over to a nearer centroid."


@replay.register
def _replay_dbscan(model: DBSCAN, X: Array, y: Array | None, names: Names) -> Replay:
    X = model.check_query(X)
    core = np.zeros(len(X), dtype=bool)
    core[model.core_sample_indices_] = True
    opening = f"Rows with enough neighbours to be core points: {core.sum():,} of {len(X):,}."
    captions, wave_of, newest = [opening], np.full(len(X), len(X) + 1), NOISE
    stages, waves = (
        ["Count"],
        dbscan(SortedNeighborhoods(X, model.radius, model.metric), model.min_samples),
    )
    for _, labels, reached in islice(waves, 1, None) if model.converged_ else ():
        cluster = labels[reached[0]]
        stages.append("Seed" if cluster > newest else "Spread")
        wave_of[reached], name = len(captions), cluster_name(cluster)
        if cluster > newest:
            captions.append(f"{name} starts at row {names.row(reached[0])}, a free core point.")
        else:
            captions.append(
                f"{name} takes in {counted(len(reached), 'row')} near its newest core points."
            )
        newest = cluster

    # Every cluster deserves its share of the film, so the waves are thinned evenly.
    kept = np.linspace(0, len(captions) - 1, min(len(captions), MAX_SNAPSHOTS - 1))
    snapshots = []
    for wave in np.rint(kept).astype(int).tolist():
        frame = copy.copy(model)
        frame.set_fitted_state(np.where(wave_of <= wave, model.labels_, NOISE), core)
        snapshots.append(
            Snapshot(frame, wave, _unclustered(frame), captions[wave], (stages[wave],))
        )
    noise, found = _unclustered(model), counted(int(model.labels_.max()) + 1, "cluster")
    cause = "No core point is left" if model.converged_ else "Time ran out"
    ending = f"{cause}: {found}, and {counted(noise, 'row')} of noise."
    snapshots.append(Snapshot(model, len(captions), noise, ending, ("Seed",)))
    return Replay("Wave", "Rows in no cluster", snapshots)


def _unclustered(model: DBSCAN) -> int:
    return int(np.count_nonzero(model.labels_ == NOISE))


@replay.register
def _replay_mixture(model: GaussianMixture, X: Array, y: Array | None, names: Names) -> Replay:
    X = model.check_query(X)
    em = EM(X, model.covariance_type, model.reg_covar)
    kept, mixtures = steps_to_keep(model.n_iter_ + 1), {0: model.run_.start}
    for state in islice(em.rounds(model.run_.start, model.tol), model.n_iter_ - 1):
        if state.iteration in kept:
            mixtures[state.iteration] = state.mixture
        progress.checkpoint(state.iteration / model.n_iter_)

    snapshots = []
    for iteration, mixture in mixtures.items():
        frame = copy.copy(model)
        frame.set_fitted_state(model.run_._replace(mixture=mixture), X)
        frame.n_iter_, frame.converged_ = iteration, False
        caption = (
            "Rows are shared out by probability (E), and each cluster is refitted to its share (M)."
            if iteration
            else "Each cluster starts as a bell curve fitted to one cluster of k-means."
        )
        stages = ("Expect", "Maximise") if iteration else ("Start",)
        snapshots.append(Snapshot(frame, iteration, -frame.score(X), caption, stages))
    ending = (
        "The likelihood has all but stopped rising: EM has converged."
        if model.converged_
        else "EM stops here, with the likelihood still changing."
    )
    snapshots.append(
        Snapshot(model, model.n_iter_, -model.score(X), ending, ("Expect", "Maximise", "Stop"))
    )
    return Replay("Iteration", "Negative log-likelihood", snapshots)
