"""The scores of a fit, and of refits on parts of its training rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from playground_core import metrics, training
from playground_core.checks import Array, Floats, Ints
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.fit import Fit, fit_model
from playground_core.lab.experiment.recipe import Recipe
from playground_core.refusal import Refusal

Item = TypeVar("Item")
Result = TypeVar("Result")


def each(items: Sequence[Item], work: Callable[[Item], Result]) -> list[Result]:
    """`work` on every item, with progress shared evenly among them."""
    results = []
    for index, item in enumerate(items):
        with training.part(index, len(items)):
            training.checkpoint(0)
            results.append(work(item))
    return results


def score(dataset: Dataset, predictions: Array, rows: Ints) -> float:
    """Accuracy or R² on those rows; undefined on none."""
    if not len(rows):
        return math.nan
    metric = metrics.accuracy_score if dataset.task == "classify" else metrics.r2_score
    return metric(dataset.y[rows], predictions[rows])


def baseline(dataset: Dataset) -> Array:
    """For every row, the training rows' commonest class or mean."""
    seen = dataset.y[dataset.train]
    if dataset.task == "regress":
        return np.full(len(dataset), seen.mean())
    labels, counts = np.unique(seen, return_counts=True)
    return np.full(len(dataset), labels[counts.argmax()])


def headline_scores(fit: Fit, threshold: float | None = None) -> dict[str, float]:
    dataset = fit.dataset
    if dataset.task == "cluster":
        return _cluster_scores(fit)
    predictions = fit.decide(fit.responses, threshold)
    judged = dataset.test if len(dataset.test) else dataset.train
    return {
        "train": score(dataset, predictions, dataset.train),
        "test": score(dataset, predictions, dataset.test),
        "baseline": score(dataset, baseline(dataset), judged),
    }


def silhouettes(fit: Fit) -> Floats:
    """Each row's silhouette in the model's own units. Noise has none."""
    labels = fit.model.labels_
    found, grouped = np.full(len(labels), np.nan), labels >= 0
    if 1 < len(np.unique(labels[grouped])) < grouped.sum():
        found[grouped] = metrics.silhouette_samples(fit.X_train[grouped], labels[grouped])
    return found


def _cluster_scores(fit: Fit) -> dict[str, float]:
    labels, each_row = fit.model.labels_, silhouettes(fit)
    scores = {
        "clusters": float(len(np.unique(labels[labels >= 0]))),
        "silhouette": math.nan if np.isnan(each_row).all() else float(np.nanmean(each_row)),
    }
    if fit.entry.grouping == "centroids":
        scores["inertia"] = float(fit.model.inertia_)
    if fit.dataset.target is not None:
        scores["adjusted_rand"] = metrics.adjusted_rand_score(fit.dataset.y, labels)
    return scores


@dataclass(frozen=True)
class Folds:
    """One score for each fold, and the answer for each training row while it was held out."""

    train: Floats
    held_out: Floats
    baseline: Floats
    rows: Ints
    answers: list[Array]
    rows_fitted: int


def cross_validate(recipe: Recipe, dataset: Dataset, share: float = 1.0) -> Folds:
    """Refit, preprocessing too, on `share` of each fold's training part."""
    seed = recipe["split.random_state"]
    # A fold may lack a rare third class; the threshold still means nothing then.
    threshold = recipe.threshold if len(np.unique(dataset.y[dataset.train])) == 2 else None
    folds = [f.with_split(_some_of(f, share, seed), f.test) for f in dataset.folds(seed)]

    def run(fold: Dataset) -> tuple[list[float], Array]:
        try:
            fit = fit_model(recipe, fold)
        except Refusal as error:
            raise Refusal(f"One of the folds can't be fitted. {error}") from error
        used = np.concatenate([fold.train, fold.test])
        answers = fit.respond(fold.X[used])
        predictions = fold.y.copy()
        predictions[used] = fit.decide(answers, threshold)
        scores = [score(fold, predictions, rows) for rows in (fold.train, fold.test)]
        return [*scores, score(fold, baseline(fold), fold.test)], answers[len(fold.train) :]

    scores, answers = zip(*each(folds, run), strict=True)
    train, held_out, plain = np.transpose(scores)
    rows = np.concatenate([fold.test for fold in folds])
    rows_fitted = round(float(np.mean([len(fold.train) for fold in folds])))
    return Folds(train, held_out, plain, rows, list(answers), rows_fitted)


def _some_of(fold: Dataset, share: float, seed: int) -> Ints:
    """That share of each class, so that a small part still has them all."""
    if share == 1:
        return fold.train
    rows = np.random.default_rng(seed).permutation(fold.train)
    groups = fold.y[rows] if fold.task == "classify" else np.zeros(len(rows))
    parts = [rows[groups == group] for group in np.unique(groups)]
    return np.sort(np.concatenate([part[: math.ceil(share * len(part))] for part in parts]))


def resampled(dataset: Dataset, seed: int) -> Dataset:
    """As many training rows again, drawn from them with replacement."""
    rows = np.random.default_rng(seed).choice(dataset.train, len(dataset.train))
    return dataset.with_split(np.sort(rows), dataset.test)


def cheapest_threshold(
    is_positive: Array, scores: Floats, options: Sequence[float], costs: tuple[float, float]
) -> tuple[float, Floats]:
    """The option with the least cost a row, and every option's cost.

    `costs` are those of a false positive and a false negative. A tie goes to the middle option.
    """
    called = scores > np.array(options)[:, None]
    mean_costs = (costs[0] * (called & ~is_positive) + costs[1] * (~called & is_positive)).mean(1)
    cheapest = np.flatnonzero(np.isclose(mean_costs, mean_costs.min(), rtol=1e-12))
    return options[cheapest[len(cheapest) // 2]], mean_costs
