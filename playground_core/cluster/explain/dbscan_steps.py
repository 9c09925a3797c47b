"""The sums of DBSCAN: who is a core point, and whom each wave reaches."""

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
from playground_core.explanation.training_steps import TrainingSteps, explain_steps
from playground_core.numerics.nearest import nearest
from playground_core.validation.checks import Array, Floats, Ints


@explain_steps.register
def _dbscan(model: DBSCAN, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    X = model.check_query(X)
    run = dbscan(SortedNeighborhoods(X, model.radius, model.metric), model.min_samples)
    waves = [wave.reached for wave in islice(run, 1, None)] if model.converged_ else []
    core = np.isin(np.arange(len(X)), model.core_sample_indices_)
    given = [Line("ε", number(model.eps)), Line("rows for a core point", number(model.min_samples))]

    def at(step: int) -> Explanation:
        taken = sum(map(len, waves[: max(step - 1, 0)]))
        if step == 0:
            sentence = f"A core point has at least {model.min_samples} rows within ε, itself too."
            steps, left = [_count_step(model, X, names)], Line("", number(len(X)))
        elif step > len(waves):
            noise = np.flatnonzero(model.labels_ == NOISE)
            left = Line("rows of noise", number(len(X)) - (len(X) - len(noise)))
            which = (
                f"They are rows {listed(map(names.row, noise), MAX_TERMS)}."
                if len(noise) > 1
                else ""
            )
            sentence = "The rows that no wave reached are noise."
            steps = [Step("Take the clusters' rows from all the rows", lines=[left], remark=which)]
        else:
            reached, before = waves[step - 1], waves[step - 2] if step > 1 else np.arange(0)
            name = cluster_name(model.labels_[reached[0]])
            front = before[core[before] & (model.labels_[before] == model.labels_[reached[0]])]
            left = Line("rows in no cluster", number(len(X) - taken) - len(reached))
            steps = [Step("Count the rows that are still free", lines=[left])]
            if len(front):
                sentence = f"{name} takes in {counted(len(reached), 'row')}."
                steps.insert(0, _reach_step(model, X, reached, front, names))
            else:
                sentence = (
                    f"{name} starts at row {names.row(reached[0])}, the first free core point."
                )
        free = {lambda model: np.count_nonzero(model.labels_ == NOISE): left.value}
        return Explanation(sentence, steps, reached=free, given=given)

    return TrainingSteps(range(len(waves) + 2), at)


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
    title = "Measure from the newest core points to the free rows"
    return Step(title, DISTANCE_FORMULAS[model.metric], lines, remark=remark)
