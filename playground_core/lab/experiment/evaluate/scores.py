"""The scores that are shown above the plot, and their confidence interval."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

import numpy as np

from playground_core import metrics
from playground_core.inference.distributions import critical_value
from playground_core.lab.catalogue.metrics import METRICS, Costs, Metric, Outcome
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.numerics.probabilities import log_odds
from playground_core.resources import budget, progress
from playground_core.validation.checks import Array, Floats, Ints

Item = TypeVar("Item")
Result = TypeVar("Result")

_DRAWS = 400
_MAX_UNITS = 300
_MIN_UNITS = 5
_WEIGHTS_AT_ONCE = 500_000


def each(items: Sequence[Item], work: Callable[[Item], Result]) -> list[Result]:
    """The result of `work` on every item, with progress shared evenly among them."""
    results = []
    for index, item in enumerate(items):
        with progress.part(index, len(items)), budget.step():
            progress.checkpoint(0)
            results.append(work(item))
    return results


@dataclass(frozen=True)
class Scoring:
    """The metric, costs and threshold that every score of an experiment uses."""

    metric: Metric
    costs: Costs
    threshold: float | None

    @classmethod
    def of(cls, recipe: Recipe, dataset: Dataset) -> "Scoring":
        """The scoring that a classification or regression recipe chooses."""
        name = recipe["score"]
        if name == "auto":
            by_class = "balanced_accuracy" if dataset.has_rare_class else "accuracy"
            name = "r2" if dataset.task == "regress" else by_class
        costs = recipe.get("cost.false_alarm", 1), recipe.get("cost.miss", 1)
        # A fold may lack a rare third class; the threshold still means nothing then.
        has_two = dataset.task == "classify" and len(np.unique(dataset.y[dataset.train])) == 2
        threshold = recipe.threshold if has_two else None
        return cls(METRICS[name], Costs(dataset.positive, *costs), threshold)

    def by(self, name: str) -> "Scoring":
        return replace(self, metric=METRICS[name])

    def outcome(self, fit: Fit, answers: Array, rows: Ints) -> Outcome:
        """The outcome on `rows`, from the `answers` of the fit or of a model with its classes."""
        dataset, unknown = fit.dataset, np.full(len(rows), np.nan)
        truth = dataset.truth[rows]
        if dataset.task == "regress":
            return Outcome(truth, answers, unknown, unknown)
        codes = dataset.codes(fit.labels)
        predicted = codes[fit.class_scores(answers, self.threshold).argmax(axis=1)]
        scores = np.zeros((len(rows), len(dataset.classes)))
        scores[:, codes] = np.column_stack([-answers, answers]) if answers.ndim == 1 else answers
        chance = scores[np.arange(len(rows)), truth] if fit.entry.gives_probabilities else unknown
        evidence = scores[:, self.costs.positive]
        if fit.entry.gives_probabilities:
            evidence = log_odds(scores, self.costs.positive)
        return Outcome(truth, predicted, evidence, chance)

    def baseline(self, dataset: Dataset, rows: Ints) -> Outcome:
        """The outcome of always predicting the training rows' mean, or their class shares."""
        truth, seen = dataset.truth[rows], dataset.truth[dataset.train]
        same = np.ones(len(rows))
        if dataset.task == "regress":
            return Outcome(truth, seen.mean() * same, np.nan * same, np.nan * same)
        shares = np.bincount(seen, minlength=len(dataset.classes)) / len(seen)
        guesses = np.repeat(dataset.codes(baseline(dataset)[:1]), len(rows))
        evidence = log_odds(shares[None], self.costs.positive) * same
        return Outcome(truth, guesses, evidence, shares[truth])

    def weighted(self, outcome: Outcome, weights: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):  # A fit may have diverged.
            return self.metric.formula(outcome, weights, self.costs)

    def __call__(self, outcome: Outcome) -> float:
        """The score, which is NaN if there are no rows."""
        ones = np.ones((1, len(outcome)))
        return float(self.weighted(outcome, ones)[0]) if len(outcome) else math.nan

    def on(self, fit: Fit, rows: Ints) -> float:
        return self(self.outcome(fit, fit.responses[rows], rows))


def baseline(dataset: Dataset) -> Array:
    """For every row, the training rows' commonest class or mean."""
    seen = dataset.y[dataset.train]
    if dataset.task == "regress":
        return np.full(len(dataset), seen.mean())
    labels, counts = np.unique(seen, return_counts=True)
    return labels[np.full(len(dataset), counts.argmax())]


def headline_scores(recipe: Recipe, fit: Fit) -> dict[str, float]:
    dataset = fit.dataset
    if dataset.task == "cluster":
        return _cluster_scores(fit)
    scoring = Scoring.of(recipe, dataset)
    judged = dataset.test if len(dataset.test) else dataset.train
    return {
        "train": scoring.on(fit, dataset.train),
        "test": scoring.on(fit, dataset.test),
        "baseline": scoring(scoring.baseline(dataset, judged)),
    }


def headline_interval(scoring: Scoring, fit: Fit) -> tuple[float, float] | None:
    """A 95% interval for the test score, by the Bayesian bootstrap.

    Rows that are not independent (duplicates, a group, a stretch of time) share one weight.
    """
    dataset, rows = fit.dataset, fit.dataset.test
    distinct, unit = np.unique(dataset.split.units[rows], return_inverse=True)
    if len(distinct) < _MIN_UNITS or not math.isfinite(score := scoring.on(fit, rows)):
        return None
    outcome = scoring.outcome(fit, fit.responses[rows], rows)
    count = min(len(distinct), _MAX_UNITS)
    if dataset.split.by == "last":
        count = max(math.isqrt(len(distinct)), _MIN_UNITS)
        unit = unit * count // len(distinct)
    # Many units are grouped into fewer batches, whose sums have the same variance.
    classes, unit = np.unique(outcome.truth), unit % count
    weights, doubt = _random_weights(count, len(classes) if dataset.task == "classify" else 1)
    if has_prior := dataset.task == "classify" and scoring.metric.reads == "predicted":
        # A uniform prior adds fractional right and wrong rows, so 10 of 10 still has an interval.
        others = np.unique(dataset.truth)
        wrong = others[(np.searchsorted(others, classes) + 1) % len(others)]
        blank = np.zeros(2 * len(classes))
        prior = Outcome(np.tile(classes, 2), np.concatenate([classes, wrong]), blank, blank)
        outcome = Outcome.joined([outcome, prior])
        weights = np.hstack([weights, doubt * len(rows) / len(distinct)])
        unit = np.concatenate([unit, count + np.arange(len(prior))])
    blocks = np.array_split(weights, 1 + _DRAWS * len(unit) // _WEIGHTS_AT_ONCE)
    scores = np.concatenate([scoring.weighted(outcome, block[:, unit]) for block in blocks])
    if not np.isfinite(scores).all() or np.ptp(scores) <= 1e-9 * abs(score):
        return None
    ends = np.quantile(scores, [0.025, 0.975])
    if not has_prior or count < min(len(rows), _MAX_UNITS):
        ends = score + _widening(count) * (ends - score)
    low, high = np.clip(ends, *scoring.metric.bounds)
    return min(float(low), score), max(float(high), score)


@lru_cache(maxsize=4)
def _random_weights(count: int, n_classes: int) -> tuple[Floats, Floats]:
    """Each draw's weights for the units, and for the prior's right and wrong row of each class."""
    rng = np.random.default_rng(0)
    weights = rng.standard_exponential((_DRAWS, count))
    return weights, rng.standard_gamma(1 / n_classes, (_DRAWS, 2 * n_classes))


def _widening(count: int) -> float:
    """How much too narrow a bootstrap of so few units is.

    Student's t allows for their unknown spread, and √((n + 1) / (n − 1)) for the draws' smaller
    variance. Simulation shows that skewed scores, such as R², need that factor twice.
    """
    return critical_value(0.95, count - 1) / 1.96 * (count + 1) / (count - 1)


def silhouettes(fit: Fit) -> Floats:
    """Each row's silhouette in the model's own units. It is NaN for noise."""
    labels = fit.model.labels_
    found, grouped = np.full(len(labels), np.nan), labels >= 0
    if 1 < len(np.unique(labels[grouped])) < grouped.sum():
        found[grouped] = metrics.silhouette_samples(
            fit.X_train[grouped], labels[grouped], metric=fit.dataset.metric
        )
    return found


def _cluster_scores(fit: Fit) -> dict[str, float]:
    labels, each_row = fit.model.labels_, silhouettes(fit)
    scores = {
        "clusters": float(len(np.unique(labels[labels >= 0]))),
        "silhouette": math.nan if np.isnan(each_row).all() else float(np.nanmean(each_row)),
    }
    if fit.entry.has_centroids:
        scores["inertia"] = float(fit.model.inertia_)
    if fit.dataset.target is not None:
        scores["adjusted_rand"] = metrics.adjusted_rand_score(fit.dataset.y, labels)
    return scores
