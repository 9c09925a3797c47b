"""Permutation feature importance and partial dependence."""

from dataclasses import dataclass

import numpy as np

from playground_core.inference.distributions import critical_value
from playground_core.lab.catalogue.metrics import Outcome
from playground_core.lab.experiment.columns.collinear import collinear_groups, filled
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.cross_validation import fit_fold
from playground_core.lab.experiment.evaluate.scores import Scoring, each
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.resources import progress
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

MAX_SECONDS = 30
_MAX_ROWS = 3000
_MIN_ROWS = 200
_MAX_SHUFFLES = 10
# The rows predicted for all columns and shuffles together.
_PREDICTIONS = 100_000
_DRAWS = 100
_AVERAGED_ROWS = 300
_GRID = 25


@dataclass(frozen=True)
class Importance:
    """For each group of features, how much worse the score gets, and the 95% margin of that."""

    # The positions of the features that are shuffled together. Most groups have one.
    groups: list[list[int]]
    loss: Floats
    margin: Floats
    n_rows: int
    is_cross_validated: bool


def permutation_importance(recipe: Recipe, fit: Fit) -> Importance:
    """The importances on the test rows or, if there are none, on each fold's held-out rows.

    A column is shuffled before any preprocessing, so a categorical column counts as one feature.
    Nearly collinear columns are shuffled together. Apart, they would make impossible rows, on
    which weights that normally cancel give absurd predictions.
    """
    dataset = fit.dataset
    groups = collinear_groups(dataset.features, dataset.train)
    width = len(groups)
    scoring, rng = Scoring.of(recipe, dataset), np.random.default_rng(0)
    max_rows = int(np.clip(_PREDICTIONS // (3 * width), _MIN_ROWS, _MAX_ROWS))
    rows = _some(dataset.test if len(dataset.test) else dataset.train, max_rows, rng)
    count = int(np.clip(_PREDICTIONS // (width * len(rows)), 1, _MAX_SHUFFLES))
    # The row whose value each row takes in each shuffle. It may be in another fold.
    donors = np.zeros((count, len(dataset)), np.intp)
    donors[:, rows] = [rng.permutation(rows) for _ in range(count)]

    def outcomes(fitted: Fit, held: Ints) -> list[list[Outcome]]:
        """The outcomes with no shuffle, and then for each group in each shuffle."""
        own = fitted.dataset.values  # A fold has principal components of its own.

        def shuffled(group: list[int]) -> list[Outcome]:
            if progress.checkpoint(0):
                raise Refusal("Shuffling the columns takes too long here. Use fewer of them.")
            values = np.tile(own[held], (count, 1))
            values[:, group] = own[donors[:, held].reshape(-1, 1), group]
            answers = fitted.respond(fitted.dataset.inputs(values))
            return [scoring.outcome(fitted, part, held) for part in np.split(answers, count)]

        plain = scoring.outcome(fitted, fitted.respond(fitted.dataset.X[held]), held)
        return [[plain] * count, *each(groups, shuffled)]

    with progress.watch(seconds=MAX_SECONDS):
        if len(dataset.test):
            parts = [outcomes(fit, rows)]
        else:
            folds = [(fold, np.intersect1d(fold.test, rows)) for fold in _one_round(fit)]
            folds = [(fold, held) for fold, held in folds if len(held)]
            parts = each(folds, lambda part: outcomes(fit_fold(recipe, part[0]), part[1]))
    n_rows = sum(len(part[0][0]) for part in parts)
    # The first draw is the rows as they are, and the rest are a Bayesian bootstrap of them.
    weights = np.vstack([np.ones(n_rows), rng.standard_exponential((_DRAWS, n_rows))])

    def score(at: int) -> Floats:
        pooled = map(Outcome.joined, zip(*(part[at] for part in parts), strict=True))
        return np.mean([scoring.weighted(outcome, weights) for outcome in pooled], axis=0)

    scores = np.array([score(at) for at in range(width + 1)])
    if not np.isfinite(scores).all():
        raise Refusal(
            f"The {scoring.metric.name} is undefined on the held-out rows. Choose another score."
        )
    losses = (scores[0] - scores[1:]) * (-1 if scoring.metric.lower_is_better else 1)
    # Quantiles of the draws would make a loss that rests on a single row look significant.
    margin = critical_value(0.95, max(n_rows - 1, 1)) * losses[:, 1:].std(axis=1)
    return Importance(groups, losses[:, 0], margin, n_rows, not len(dataset.test))


def _one_round(fit: Fit) -> list[Dataset]:
    """The folds of the first repeat, so that no row is counted twice."""
    folds, seen = [], np.zeros(len(fit.dataset), bool)
    for fold in fit.dataset.folds():
        if seen[fold.test].any():
            break
        seen[fold.test] = True
        folds.append(fold)
    return folds


def _some(rows: Ints, max_rows: int, rng: np.random.Generator) -> Ints:
    return rows if len(rows) <= max_rows else np.sort(rng.choice(rows, max_rows, replace=False))


@dataclass(frozen=True)
class Dependence:
    """The mean prediction, shaped (grid, classes or 1), when every row is given each grid value."""

    grid: Floats
    means: Floats
    # The positions of the nearly collinear features that moved in step with the varied one.
    companions: list[int]


def partial_dependence(fit: Fit, at: int, threshold: float | None = None) -> Dependence:
    """The partial dependence of the prediction, the probabilities or the predicted classes."""
    dataset = fit.dataset
    column = dataset.features[at].take(dataset.train)
    grid = column.distinct
    if column.is_number and len(grid) > _GRID:
        # A few outliers would take up most of the axis.
        low, high = np.nanquantile(column.values, [0.02, 0.98])
        low, high = (low, high) if low < high else grid[[0, -1]]
        grid = np.linspace(low, high, _GRID)
    elif len(grid) > _GRID:
        counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)[1]
        grid = np.sort(grid[np.argsort(-counts, kind="stable")[:_GRID]])
    rows = dataset.values[_some(dataset.train, _AVERAGED_ROWS, np.random.default_rng(0))]
    group = next(one for one in collinear_groups(dataset.features, dataset.train) if at in one)
    companions, own = [other for other in group if other != at], filled(column)
    slopes = [_slope(own, filled(dataset.features[i].take(dataset.train))) for i in companions]
    start = np.nan_to_num(rows[:, at], nan=column.typical())

    def mean_answer(value: float) -> Floats:
        values = rows.copy()
        values[:, companions] += np.outer(value - start, slopes)
        values[:, at] = value
        answers = fit.respond(dataset.inputs(values))
        if dataset.task == "classify" and not fit.entry.gives_probabilities:
            answers = fit.decide(answers, threshold)[:, None] == fit.labels
        return np.atleast_1d(answers.mean(axis=0))

    return Dependence(grid, np.array(each(grid.tolist(), mean_answer)), companions)


def _slope(x: Floats, y: Floats) -> float:
    centred = (x - x.mean()) / np.ptp(x)
    return float(centred @ (y - y.mean()) / (centred @ centred) / np.ptp(x))
