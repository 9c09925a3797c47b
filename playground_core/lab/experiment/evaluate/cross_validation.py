"""Cross-validation of an experiment, with a confidence interval for its score."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from playground_core.inference.distributions import critical_value
from playground_core.lab.catalogue.metrics import Metric, Outcome
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.scores import Result, Scoring, each
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import fit_model, nested_key
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.model_selection.trials import Change, nested_groups
from playground_core.resources import progress
from playground_core.validation.checks import Bools, Floats, Ints
from playground_core.validation.refusal import Refusal

MAX_PARTS = 20
_ROWS_FOR_R2 = 5


@dataclass(frozen=True)
class Estimate:
    """A cross-validated score. Estimates from the same folds can be compared part by part."""

    value: float
    # Each fold's score or, if the folds were pooled, the jackknife's pseudo-values.
    parts: Floats
    # The number of held-out rows divided by the number of training rows.
    overlap: float
    is_pooled: bool = False
    # For accuracy, if the rows are independent and each was held out once: which were right.
    hits: Bools | None = None
    # The folds in one repeat, if known. Repeats reuse the rows, so they add no degrees of freedom.
    n_folds: int | None = None

    @property
    def margin(self) -> float:
        """Half the 95% interval. Folds share their training rows, which Nadeau and Bengio's
        correction allows for: the variance is s² (1 / folds + held out / fitted).
        """
        freedom = min(len(self.parts), self.n_folds or len(self.parts)) - 1
        if freedom < 1 or not np.abs(self.parts).max() < 1e150:
            return math.nan
        t = critical_value(0.95, freedom)
        return t * float(self.parts.std(ddof=1)) * math.sqrt(1 / len(self.parts) + self.overlap)

    @property
    def spread(self) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            return float(self.parts.std())

    def interval(self, metric: Metric) -> tuple[float, float]:
        low, high = np.clip([self.value - self.margin, self.value + self.margin], *metric.bounds)
        return float(low), float(high)

    def __sub__(self, other: "Estimate") -> "Estimate":
        with np.errstate(invalid="ignore"):
            value, parts = self.value - other.value, self.parts - other.parts
        return Estimate(value, parts, self.overlap, n_folds=self.n_folds)


def estimate(
    scoring: Scoring, outcomes: Sequence[Outcome], overlap: float, pooled: bool = False
) -> Estimate:
    """The mean of the folds' scores, or the score of the pooled rows if a fold can't be scored."""
    whole = Outcome.joined(outcomes)
    if not pooled and all(_can_be_scored_alone(scoring, outcome, whole) for outcome in outcomes):
        scores = np.array([scoring(outcome) for outcome in outcomes])
        return Estimate(float(scores.mean()), scores, overlap)
    fold = np.repeat(np.arange(len(outcomes)), [len(outcome) for outcome in outcomes])
    return jackknife(scoring, whole, fold, overlap)


def jackknife(scoring: Scoring, outcome: Outcome, fold: Ints, overlap: float) -> Estimate:
    """The score of all the rows, with the jackknife's pseudo-values over the folds."""
    count = min(int(fold.max()) + 1, MAX_PARTS)
    value = scoring(outcome)
    without = scoring.weighted(outcome, (fold % count != np.arange(count)[:, None]).astype(float))
    with np.errstate(invalid="ignore", over="ignore"):
        return Estimate(value, count * value - (count - 1) * without, overlap, is_pooled=True)


def _can_be_scored_alone(scoring: Scoring, fold: Outcome, whole: Outcome) -> bool:
    if len(fold) < 2:
        return False
    if scoring.metric.is_row_mean:
        return True
    if scoring.metric.task == "regress":
        return bool(np.ptp(fold.truth))
    return len(np.unique(fold.truth)) == np.count_nonzero(np.bincount(whole.truth))


def over_folds(scoring: Scoring, outcomes: Sequence[Outcome], folds: Sequence[Dataset]) -> Estimate:
    """The folds' estimate. Tiny folds are pooled for R², unless there is exactly one repeat."""
    is_noise = scoring.metric.id == "r2" and min(map(len, outcomes)) < _ROWS_FOR_R2
    overlap = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
    found = estimate(scoring, outcomes, overlap, is_noise and folds[0].split.repeats != 1)
    held = np.concatenate([fold.test for fold in folds])
    found = replace(found, n_folds=round(len(folds) * len(np.unique(held)) / len(held)))
    if scoring.metric.id != "accuracy" or found.is_pooled or folds[0].split.by == "last":
        return found
    if len(np.unique(folds[0].split.units[held])) < len(held):
        return found
    return replace(found, hits=np.concatenate([one.truth == one.predicted for one in outcomes]))


@dataclass(frozen=True)
class Folds:
    """One score for each fold, and the predictions for its held-out rows."""

    train: Floats
    held_out: Floats
    baseline: Floats
    outcomes: list[Outcome]
    score: Estimate
    baseline_score: Estimate
    rows_fitted: int


def cross_validate(recipe: Recipe, dataset: Dataset, share: float = 1.0) -> Folds:
    """The scores of refitting, preprocessing included, on `share` of each fold's training rows."""
    scoring = Scoring.of(recipe, dataset)
    folds = [fold.with_split(_some_of(fold, share), fold.test) for fold in dataset.folds()]
    runs = each(folds, lambda fold: _run(scoring, fit_fold(recipe, fold)))
    return _gathered(scoring, folds, runs)


def cross_validate_each(
    recipe: Recipe, dataset: Dataset, changes: Sequence[Change]
) -> Iterator[tuple[int, Folds | Refusal]]:
    """As each change's scores become known: its position, and them or why it has none."""
    scoring, folds = Scoring.of(recipe, dataset), dataset.folds()
    for at, runs in on_each_fold(recipe, changes, folds, lambda fit: _run(scoring, fit)):
        yield at, runs if isinstance(runs, Refusal) else _gathered(scoring, folds, runs)


def on_each_fold(
    recipe: Recipe,
    changes: Sequence[Change],
    folds: Sequence[Dataset],
    measure: Callable[[Fit], Result],
    can_share: bool = True,
) -> Iterator[tuple[int, list[Result] | Refusal]]:
    """Each change's position, with what `measure` gives for its fit to each fold.

    Changes that differ only in a size, such as k or the number of trees, share one fit.
    """
    options = [recipe.changed(change) for change in changes]
    keys = [nested_key(option) if can_share else "" for option in options]

    def run(group: list[int]) -> list[tuple[Result, ...]]:
        def on(fold: Dataset) -> list[Result]:
            fit = fit_fold(options[group[0]], fold)
            if len(group) == 1:
                return [measure(fit)]
            models = (fit.model.reduced_to(options[at][keys[at]]) for at in group)
            return [measure(fit.with_model(model)) for model in models]

        return list(zip(*each(folds, on), strict=True))

    groups = nested_groups(changes, keys)
    for number, group in enumerate(groups):
        while group:
            try:
                with progress.part(number, len(groups)):
                    found = run(group)
            except Refusal as refusal:  # A smaller size may still be within the limits.
                yield group.pop(0), refusal
            else:
                yield from zip(group, map(list, found), strict=True)
                break


def _run(scoring: Scoring, fit: Fit) -> tuple[float, Outcome]:
    fold = fit.dataset
    return scoring(outcome_on(scoring, fit, fold.train)), outcome_on(scoring, fit, fold.test)


def _gathered(
    scoring: Scoring, folds: Sequence[Dataset], runs: Sequence[tuple[float, Outcome]]
) -> Folds:
    train, outcomes = zip(*runs, strict=True)
    guesses = [scoring.baseline(fold, fold.test) for fold in folds]
    return Folds(
        np.array(train),
        np.array([scoring(outcome) for outcome in outcomes]),
        np.array([scoring(outcome) for outcome in guesses]),
        list(outcomes),
        over_folds(scoring, outcomes, folds),
        over_folds(scoring, guesses, folds),
        round(float(np.mean([len(fold.train) for fold in folds]))),
    )


def fit_fold(recipe: Recipe, fold: Dataset) -> Fit:
    try:
        return fit_model(recipe, fold)
    except Refusal as error:
        raise Refusal(f"One of the folds can't be fitted. {error}") from error


def outcome_on(scoring: Scoring, fit: Fit, rows: Ints) -> Outcome:
    return scoring.outcome(fit, fit.respond(fit.dataset.X[rows]), rows)


def _some_of(fold: Dataset, share: float) -> Ints:
    """That share of the fold's training rows, stratified so that every class is kept."""
    if share == 1:
        return fold.train
    rows = np.random.default_rng(fold.split.seed).permutation(fold.train)
    groups = fold.y[rows] if fold.task == "classify" else np.zeros(len(rows))
    parts = [rows[groups == group] for group in np.unique(groups)]
    return np.sort(np.concatenate([part[: math.ceil(share * len(part))] for part in parts]))
