"""The trace of DBSCAN: it finds the core points, and then grows each cluster in waves."""

from copy import copy
from dataclasses import replace
from itertools import islice

import numpy as np

from playground_core.cluster.dbscan import DBSCAN, NOISE, dbscan
from playground_core.cluster.explain.prediction import cluster_name
from playground_core.cluster.fast.density import SortedNeighborhoods
from playground_core.distances import pairwise_distances
from playground_core.explanation.arithmetic import number
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.formulas import DISTANCE_FORMULAS, distance_line
from playground_core.explanation.phrases import MAX_TERMS, counted, listed, sentences
from playground_core.explanation.tabulate import likewise, row_numbers, shown_rows, table_of
from playground_core.explanation.trace import MAX_SNAPSHOTS, Snapshot, Trace, trace
from playground_core.numerics.nearest import nearest
from playground_core.validation.checks import Array, Floats, Ints


@trace.register
def _trace(model: DBSCAN, X: Array, y: Array | None, names: Names) -> Trace:
    """Step 0 finds the core points, step i is wave i, and the last step counts the noise."""
    X, labels = model.check_query(X), model.labels_
    run = dbscan(SortedNeighborhoods(X, model.radius, model.metric), model.min_samples)
    waves = [wave.reached for wave in islice(run, 1, None)] if model.converged_ else []
    core, last = np.isin(np.arange(len(X)), model.core_sample_indices_), len(waves) + 1
    wave_of = np.full(len(X), last)
    for step, reached in enumerate(waves, 1):
        wave_of[reached] = step

    def front(step: int) -> Ints:
        """The core points that a wave spreads from. There are none if it starts a cluster."""
        same_cluster = labels == labels[waves[step - 1][0]]
        return np.flatnonzero((wave_of == step - 1) & core & same_cluster)

    def describe(step: int) -> tuple[str, str]:
        """The step's stage in the code, and a sentence about it."""
        if step == 0:
            rule = f"with at least {model.min_samples} rows within ε, counting themselves"
            return "Count", f"The core points are the rows {rule}: {core.sum():,} of {len(X):,}."
        if step == last:
            cause = "No core point is left" if model.converged_ else "Time ran out"
            found, noise = counted(labels.max() + 1, "cluster"), counted(_n_noise(model), "row")
            return "Seed", f"{cause}. The result is {found}, and {noise} of noise."
        reached = waves[step - 1]
        name, rows = cluster_name(labels[reached[0]]), counted(len(reached), "row")
        if len(front(step)):
            return "Spread", f"{name} gains {rows} near its newest core points."
        return "Seed", f"{name} starts at row {names.row(reached[0])}, a core point in no cluster."

    def snapshot(step: int) -> Snapshot:
        frame, (stage, caption) = model, describe(step)
        if step < last:
            frame = copy(model)
            frame.set_fitted_state(np.where(wave_of <= step, labels, NOISE), core)
        return Snapshot(frame, step, _n_noise(frame), caption, (stage,))

    def calculation(step: int) -> Explanation:
        if step == 0:
            steps, left = [_count_step(model, X, names)], Line("", number(len(X)))
        elif step == last:
            noise = np.flatnonzero(labels == NOISE)
            left = Line("rows of noise", number(len(X)) - (len(X) - len(noise)))
            steps = [Step("Count the rows that no cluster reached", lines=[left])]
            if len(noise) > 1:
                remark = f"They are rows {listed(map(names.row, noise), MAX_TERMS)}."
                steps = [replace(steps[0], remark=remark)]
        else:
            reached, before = waves[step - 1], int(np.count_nonzero(wave_of >= step))
            left = Line("rows in no cluster", number(before) - len(reached))
            steps = [Step("Count the rows that are still in no cluster", lines=[left])]
            if len(sources := front(step)):
                steps.insert(0, _reach_step(model, X, reached, sources, names))
        given = [Line("ε", number(model.eps)), Line("min samples", number(model.min_samples))]
        return Explanation(describe(step)[1], steps, reached={_n_noise: left.value}, given=given)

    # The waves are thinned evenly, so that the later clusters get frames too.
    kept = np.rint(np.linspace(0, last - 1, min(last, MAX_SNAPSHOTS - 1))).astype(int).tolist()
    steps, animated = range(last + 1), [*kept, last]
    return Trace("Wave", "Rows in no cluster", steps, snapshot, calculation, True, animated)


def _n_noise(model: DBSCAN) -> int:
    return int(np.count_nonzero(model.labels_ == NOISE))


def _count_step(model: DBSCAN, X: Floats, names: Names) -> Step:
    rows = shown_rows(len(X))
    near = [np.flatnonzero(d <= model.radius) for d in pairwise_distances(X[rows], X, model.metric)]
    table = table_of(
        row_numbers(names, rows),
        ("Rows within ε", [number(len(found)) for found in near]),
        ("Which", [listed(map(names.row, found), 6) if len(found) else "" for found in near]),
        ("Core", ["yes" if len(found) >= model.min_samples else "no" for found in near]),
    )
    remark = likewise(len(rows), len(X), "row")
    return Step("Count each row's neighbours", DISTANCE_FORMULAS[model.metric], (), table, remark)


def _reach_step(model: DBSCAN, X: Floats, reached: Ints, front: Ints, names: Names) -> Step:
    shown = reached[shown_rows(len(reached))]
    sources = front[nearest(X[shown], X[front], 1, model.metric)[1][:, 0]]
    lines = [
        distance_line(f"row {names.row(a)} to row {names.row(b)}", X[a], X[b], model.metric)
        for a, b in zip(sources, shown, strict=True)
    ]
    remark = sentences("Each is within ε, so it joins.", likewise(len(shown), len(reached), "row"))
    title = "Measure from the newest core points to the rows in no cluster"
    return Step(title, DISTANCE_FORMULAS[model.metric], lines, remark=remark)
