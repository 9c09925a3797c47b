"""Chooses a setting by cross-validation, and tests whether a difference is significant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from playground_core.ensembles.explain.training import OutOfBagCurve, out_of_bag_curve
from playground_core.lab.catalogue.metrics import Metric, Outcome
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.cross_validation import (
    Estimate,
    Folds,
    cross_validate_each,
    estimate,
    jackknife,
)
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.neighbors import leave_one_out_answers
from playground_core.numerics.probabilities import log_odds
from playground_core.trees.explain.pruning_curve import PruningCurve, pruning_curve
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

_WIDE_LEAD = 0.15
# Held-out rows are not quite independent, as their models share training rows. Set by simulation.
_SHARED_TRAINING = 1.25


@dataclass(frozen=True)
class Ranking:
    """The best of several estimates from the same folds, and those not significantly worse."""

    best: int
    close: tuple[int, ...]
    # For values in order: whether the best is the first or last, and ahead of its neighbour.
    at_edge: bool


def rank_estimates(metric: Metric, estimates: Sequence[Estimate], middle: bool = False) -> Ranking:
    """Ranks the estimates. A tie goes to the first, or with `middle` to the middle one."""
    merits = np.array([one.value for one in estimates]) * (-1 if metric.lower_is_better else 1)
    if np.isnan(merits).all():
        raise Refusal(
            f"The {metric.name} is undefined for every one of these. Add rows, or choose "
            "another score.",
            "score",
        )
    tied = np.flatnonzero(np.isclose(merits, np.nanmax(merits), rtol=1e-12, atol=0)).tolist()
    best = tied[len(tied) // 2 if middle else 0]
    close = tuple(
        at
        for at, one in enumerate(estimates)
        if at != best
        and np.isfinite(one.value)
        and not is_better(metric, estimates[best], one, rivals=len(estimates) - 1)
    )
    return Ranking(best, close, len(merits) > 2 and tied in ([0], [len(merits) - 1]))


def is_better(metric: Metric, one: Estimate, other: Estimate, rivals: int = 1) -> bool:
    """Whether the 95% interval of the paired difference leaves out 0, in favour of `one`.

    If `one` is the best of many `rivals` to `other`, some of its lead is luck. Bonferroni's
    correction keeps the chance that luck alone puts any of them clearly ahead under 5%.
    """
    difference = other - one if metric.lower_is_better else one - other
    z = NormalDist().inv_cdf
    margin = _margin(one, other) * z(0.05 / max(rivals, 2)) / z(0.025)
    # A model that fails badly in some folds has a wide margin, but must still count as worse.
    if metric.task == "regress":
        margin = np.fmin(margin, 2 * one.margin)
    elif (difference.parts >= 0).all():
        margin = np.fmin(margin, np.maximum(2 * one.margin, _WIDE_LEAD))
    return bool(difference.value > margin + 1e-9 * abs(one.value))


def _margin(one: Estimate, other: Estimate) -> float:
    """Half the 95% interval of the difference between two estimates from the same folds.

    A few folds say little about the spread, so accuracies are compared row by row, as in McNemar's
    test. The plain paired t-test must agree, as only folds show that a model's fits are erratic.
    """
    difference = one - other
    if one.hits is None or other.hits is None:
        return difference.margin
    rows = Estimate(difference.value, one.hits.astype(float) - other.hits, overlap=0)
    return max(_SHARED_TRAINING * rows.margin, replace(difference, overlap=0).margin)


def validation_curve(
    recipe: Recipe, dataset: Dataset, key: str, values: Sequence[Any]
) -> dict[Any, Folds]:
    """The folds' scores for each value that can be fitted. Raises a refusal if none can."""
    found = dict(cross_validate_each(recipe, dataset, [{key: value} for value in values]))
    if isinstance(first := found[0], Refusal) and Folds not in map(type, found.values()):
        raise first
    return {values[at]: folds for at in sorted(found) if isinstance(folds := found[at], Folds)}


def by_neighbours(scoring: Scoring, fit: Fit, max_k: int) -> list[Estimate]:
    """The estimates for k = 1, 2, …, leaving out each row with its duplicates or its group."""
    rows = fit.dataset.train
    units, unit = np.unique(fit.dataset.split.units[rows], return_inverse=True)
    answers = leave_one_out_answers(fit.model, fit.X_train, fit.y_train, max_k, unit)
    outcomes = (scoring.outcome(fit, fit.to_original_units(one), rows) for one in answers)
    return [jackknife(scoring, outcome, unit, 1 / (len(units) - 1)) for outcome in outcomes]


def by_pruning(scoring: Scoring, fit: Fit, kind: str) -> tuple[PruningCurve, list[Estimate]]:
    """The pruning curve, and the estimate for each tree from the largest to the smallest."""
    dataset = fit.dataset
    folds = [
        (np.searchsorted(dataset.train, fold.train), np.searchsorted(dataset.train, fold.test))
        for fold in (dataset.folds() if kind != "validation_fraction" else ())
    ]
    curve = pruning_curve(fit.model, fit.X_train, fit.y_train, kind, folds)
    sizes = [len(rows) for rows in curve.held_out]
    rows = dataset.train[np.concatenate(curve.held_out)]
    # Reduced-error pruning has one set of held-out rows, so the jackknife uses single rows.
    fold = np.repeat(np.arange(len(sizes)), sizes) if len(sizes) > 1 else np.arange(len(rows))
    overlap = 1 / (len(dataset.train) / np.mean(sizes) - 1) if len(sizes) > 1 else 0.0
    return curve, [
        jackknife(scoring, scoring.outcome(fit, _as_answers(fit, values), rows), fold, overlap)
        for values in curve.answers
    ]


def _as_answers(fit: Fit, values: Floats) -> Floats:
    return fit.to_original_units(values[:, 0]) if fit.dataset.task == "regress" else values


def by_threshold(
    scoring: Scoring, fit: Fit, folds: Folds, options: Sequence[float]
) -> list[Estimate]:
    """With two classes, the held-out rows' score at each threshold."""
    positive, other = fit.dataset.codes(fit.labels[[fit.positive_at, 1 - fit.positive_at]])

    def decided(outcome: Outcome, threshold: float) -> Outcome:
        if fit.entry.gives_probabilities:
            threshold = log_odds(np.array([[threshold, 1 - threshold]]), 0)[0]
        return replace(outcome, predicted=np.where(outcome.evidence > threshold, positive, other))

    return [
        estimate(scoring, [decided(o, option) for o in folds.outcomes], folds.score.overlap, True)
        for option in options
    ]


def out_of_bag(recipe: Recipe, fit: Fit) -> OutOfBagCurve:
    """The out-of-bag curve, without duplicate rows, which would leak into each tree's sample."""
    dataset = fit.dataset
    if dataset.split.by in ("last", "group"):
        seen = "later rows" if dataset.split.by == "last" else "other rows of its group"
        raise Refusal(
            f"A tree that left a row out has still seen {seen}, so an out-of-bag score would "
            "be too optimistic. Cross-validation, under Scores, gives a fair one."
        )
    _, first = np.unique(dataset.split.originals[dataset.train], return_index=True)
    if len(first) < len(dataset.train):
        fit = fit_model(recipe, dataset.with_split(dataset.train[np.sort(first)], dataset.test))
    scoring, train = Scoring.of(recipe, dataset), fit.dataset.train

    def score(rows: Ints, values: Floats) -> float:
        return scoring(scoring.outcome(fit, _as_answers(fit, values), train[rows]))

    return out_of_bag_curve(fit.model, fit.X_train, fit.y_train, score)
