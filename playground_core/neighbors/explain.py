"""The calculation of k-nearest neighbours: distances, weights, and then a vote or a mean."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core.distances import pairwise_distances
from playground_core.explanation.arithmetic import Expression, number, total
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
    listed,
    sentences,
    short_total,
    shortening_remark,
    top_percent,
)
from playground_core.explanation.tabulate import SMALL_TABLE
from playground_core.explanation.training_steps import TrainingSteps, explain_steps
from playground_core.formatting import show
from playground_core.neighbors.knn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    Neighbors,
    k_nearest,
)
from playground_core.numerics.probabilities import level_ties
from playground_core.validation.checks import Array, Floats, Ints


@dataclass(frozen=True)
class _Neighborhood:
    indices: Ints
    distances: Floats
    weights: Floats
    # Whether the weights are 1 / distance, rather than 1 or 0.
    inverse: bool
    step: Step
    evidence: Evidence

    def weight(self, place: int) -> Expression:
        return number(1) / self.distances[place] if self.inverse else number(self.weights[place])

    def total_weight(self, places: Ints) -> Expression:
        if not self.inverse:
            return number(int(self.weights[places].sum()))
        return short_total(self.weights[places], lambda term: self.weight(places[term]))


@explain.register
def _explain_vote(model: KNeighborsClassifier, row: Array, names: Names) -> Explanation:
    near = _find(model, row, names, "Class", model.classes_[model.memory_.targets])
    codes, k = model.memory_.targets[near.indices], model.n_neighbors
    voted = np.unique(codes[near.weights > 0])
    votes = [
        Line(f"votes for {model.classes_[code]}", near.total_weight(np.flatnonzero(codes == code)))
        for code in voted
    ]
    counts = np.array([line.value for line in votes])
    everyone = Line("all votes", total(counts))
    shares = [
        Line(f"P({model.classes_[code]})", number(count) / everyone.value)
        for code, count in zip(voted, counts, strict=True)
    ]
    probabilities = np.zeros(len(model.classes_))
    probabilities[voted] = level_ties(np.array([line.value for line in shares]))
    leaders = np.flatnonzero(probabilities == probabilities.max())
    winner = model.classes_[leaders[0]]

    if len(leaders) > 1:
        sentence = (
            f"The vote of the {k} nearest rows is a tie between {listed(model.classes_[leaders])}, "
            f"which goes to {winner}, the first in sorted order."
        )
    elif k == 1:
        sentence = f"The nearest row is {winner}, so the prediction is {winner}."
    elif model.weights == "uniform":
        count = np.count_nonzero(codes == leaders[0])
        sentence = f"{winner} wins, with the votes of {count} of the {k} nearest rows."
    else:
        sentence = (
            f"{winner} wins, with {top_percent(probabilities)} of the vote of the {k} "
            "nearest rows, in which nearer rows count for more."
        )
    vote = Step(
        "Count the votes",
        r"P(c) = \frac{\sum_{i \in c} w_i}{\sum_i w_i}, \quad " + _weight_formula(near),
        [*votes, everyone, *shares],
        remark=_weight_remark(model, near, int(np.bincount(codes).max())),
    )
    steps, given = [near.step, vote], [Line("k", number(k))]
    return Explanation(sentence, steps, winner, probabilities.tolist(), near.evidence, given=given)


@explain.register
def _explain_mean(model: KNeighborsRegressor, row: Array, names: Names) -> Explanation:
    near = _find(model, row, names, "Value", model.memory_.targets)
    used = np.flatnonzero(near.weights)
    values = model.memory_.targets[near.indices[used]]

    def term(place: int) -> Expression:
        value = number(values[place])
        return value / near.distances[used[place]] if near.inverse else value

    added = Line(
        "weighted sum" if near.inverse else "sum", short_total(near.weights[used] * values, term)
    )
    divisor = Line("all weights" if near.inverse else "rows", near.total_weight(used))
    mean = Line(f"predicted {names.target}", number(added.value) / divisor.value)
    average = Step(
        "Take their mean",
        r"\hat y = \frac{\sum_i w_i y_i}{\sum_i w_i}, \quad " + _weight_formula(near),
        [added, divisor, mean],
        remark=_weight_remark(model, near, len(used)),
    )
    if model.n_neighbors == 1:
        source = "that of the nearest row"
    else:
        source = f"the mean of the {model.n_neighbors} nearest rows"
        source += ", in which nearer rows count for more" if model.weights == "distance" else ""
    sentence = f"The predicted {names.target} is {show(mean.value)}, {source}."
    given = [Line("k", number(model.n_neighbors))]
    return Explanation(
        sentence, [near.step, average], mean.value, evidence=near.evidence, given=given
    )


@explain_steps.register
def _remembering(model: Neighbors, X: Array, y: Array, names: Names) -> TrainingSteps:
    sentence = (
        f"Training needs no calculation: the model only stores its {counted(len(X), 'row')}. "
        "All the work is done when it predicts."
    )
    return TrainingSteps.of(lambda: Explanation(sentence, (), reached={"memory_.rows": X}))


def _find(
    model: Neighbors, row: Array, names: Names, heading: str, targets: Array
) -> _Neighborhood:
    k, metric, point = model.n_neighbors, model.memory_.metric, model.check_query([row])[0]
    # One more than k shows whether the last place was a tie.
    found, ranked = k_nearest(point, model.memory_.rows, k + 1, metric)
    indices, distances = ranked[:k], found[:k]
    is_small = model.n_samples_fit_ <= SMALL_TABLE
    shown = indices if is_small else indices[:MAX_TERMS]
    lines = {
        index: distance_line(f"to row {names.row(index)}", point, model.memory_.rows[index], metric)
        for index in (range(model.n_samples_fit_) if is_small else shown)
    }
    inverse = model.weights == "distance" and distances[0] > 0
    if model.weights == "uniform":
        weights = np.ones(k)
    else:
        weights = 1 / distances if inverse else (distances == 0) * 1.0
    table: dict[str, Any] = {
        "Row": [names.row(index) for index in shown],
        "Distance": [lines[index].value for index in shown],
        heading: targets[shown].tolist(),
        "Weight": weights[: len(shown)].tolist(),
    }
    remarks = [shortening_remark(len(point), "feature")]
    if k > len(shown):
        remarks.append(f"Not listed: {counted(k - MAX_TERMS, 'row')}, out to {show(found[k - 1])}.")
    if len(found) > k and math.isclose(found[k - 1], found[k], rel_tol=1e-11):
        remarks.append(
            f"Rows {names.row(ranked[k - 1])} and {names.row(ranked[k])} tie for the last place, "
            "which goes to the one that comes first in the training data."
        )
    if k < model.n_samples_fit_ and distances[0] > 0:
        farthest = pairwise_distances(point[None], model.memory_.rows, metric).max()
        remarks.append(
            f"The farthest training row is at {show(farthest)}, which is "
            f"{show(farthest / distances[0], 2)} times as far as the nearest."
        )
    title = "Find the nearest row" if k == 1 else f"Find the {k} nearest rows"
    step = Step(title, DISTANCE_FORMULAS[metric], list(lines.values()), table, sentences(*remarks))
    evidence = Evidence(rows=indices.tolist(), ball=(metric, float(distances[-1])))
    return _Neighborhood(indices, distances, weights, inverse, step, evidence)


def _weight_formula(near: _Neighborhood) -> str:
    return "w_i = 1 / d_i" if near.inverse else "w_i = 1"


def _weight_remark(model: Neighbors, near: _Neighborhood, longest_sum: int) -> str:
    if model.weights == "distance" and not near.inverse:
        return "1 / 0 is infinite, so only the rows at distance 0 count."
    if isinstance(model, KNeighborsClassifier) and not near.inverse:
        return ""
    if not shortening_remark(longest_sum, "row"):
        return ""
    return f"In a long sum, the last term stands for all but the {MAX_TERMS} largest."
