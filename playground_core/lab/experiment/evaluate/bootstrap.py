"""The bootstrap: refitting a model to its training rows, drawn with replacement."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from playground_core.base import clone
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import MAX_SECONDS, fit_model
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.resources import budget, progress
from playground_core.validation.checks import Array, Bools, Floats, Ints
from playground_core.validation.refusal import Refusal

Result = TypeVar("Result")

_FEWEST_FITS = 5
MAX_DRAWS, _FEWEST_DRAWS = 1000, 100
# In seconds of processor time: when to stop if there are enough results, and when in any case.
_PATIENCE, _TIME_LIMIT = 5, 3 * MAX_SECONDS


def repeated(work: Callable[[int], Result], most: int, enough: int) -> list[Result]:
    """`work(0)`, `work(1)` and so on. Slow work stops before it has `most` results."""
    elapsed, results = progress.stopwatch(), []
    for at in range(most):
        if elapsed() > (_PATIENCE if at >= enough else _TIME_LIMIT):
            break
        done = max(at / most, min(at / enough, elapsed() / _PATIENCE))
        with progress.part(int(done * most), most):
            progress.checkpoint(0)
            results.append(work(at))
    return results


def blocks(dataset: Dataset) -> tuple[Ints, str]:
    """Each training row's block, which a resample takes whole, and what the blocks are."""
    units, unit = np.unique(dataset.split.units[dataset.train], return_inverse=True)
    if dataset.split.by == "last" and len(units) > HOMEWORK_ROWS:
        return unit * math.isqrt(len(units)) // len(units), "stretches of time"
    if dataset.split.by == "group":
        return unit, "groups"
    return unit, "training rows" if len(units) == len(unit) else "sets of rows"


def resamples(dataset: Dataset, first_seed: int = 0) -> Iterator[Ints]:
    """Bootstrap samples without end, as positions among the training rows.

    A sample that has only one class to learn from is left out.
    """
    block, name = blocks(dataset)
    if (count := int(block.max()) + 1) < 2:
        raise Refusal(f"The bootstrap needs at least two different {name}, and there is one.")
    truth = dataset.truth[dataset.train]
    has_classes = dataset.task == "classify" and np.ptp(truth) > 0
    for seed in itertools.count(first_seed):
        times = np.bincount(np.random.default_rng(seed).choice(count, count), minlength=count)
        rows = np.repeat(np.arange(len(block)), times[block])
        if not has_classes or np.ptp(truth[rows]):
            yield rows


def resampled(dataset: Dataset, rows: Ints) -> Dataset:
    """The dataset with a resample as its training rows.

    Any principal components stay as they are, so that the refits can share one plot.
    """
    return replace(dataset.with_split(dataset.train[rows], dataset.test), is_stale=False)


def _on_resamples(
    dataset: Dataset, work: Callable[[Ints], Result], most: int, enough: int
) -> list[Result]:
    """The result of `work` on each resample. One that is refused gives way to the next."""
    samples, refusals = resamples(dataset), []

    def attempt(at: int) -> Result:
        for rows in samples:
            try:
                return work(rows)
            except Refusal as refusal:
                refusals.append(refusal)
            if len(refusals) > enough + at:
                break
        raise Refusal(f"Most of the bootstrap samples can't be fitted. {refusals[0]}")

    return repeated(attempt, most, enough)


def refits(
    recipe: Recipe, dataset: Dataset, keep: Callable[[Fit], Result], most: int
) -> list[Result]:
    """What `keep` takes from a fit to each resample. Twenty whole forests could fill the server."""
    return _on_resamples(
        dataset, lambda rows: keep(fit_model(recipe, resampled(dataset, rows))), most, _FEWEST_FITS
    )


def predictions(fit: Fit, rows: Ints, threshold: float | None) -> Array:
    """The predictions for those rows, with each class as its position among the classes."""
    predicted = fit.decide(fit.respond(fit.dataset.X[rows]), threshold)
    return predicted if fit.dataset.task == "regress" else fit.dataset.codes(predicted)


def disagreement(predicted: Sequence[Array]) -> float:
    """The share of the rows on which two fits predict different classes, over all the pairs."""
    return float(np.mean([np.mean(a != b) for a, b in itertools.combinations(predicted, 2)]))


@dataclass(frozen=True, eq=False)
class CoefficientDraws:
    # A linear model with one output for the fit itself, and then one for each resample.
    stacked: Any
    # Shaped (resamples, inputs). A resample may lack a rare category, and say nothing of it.
    varies: Bools
    n_unconverged: int


def coefficient_draws(fit: Fit) -> CoefficientDraws:
    """Refits a linear model that has one output. Its preprocessing, and so its terms, are kept."""
    X, y = fit.X_train, fit.y_train
    budget.reserve(8 * X.nbytes, "Use fewer rows or features.")

    def draw(rows: Ints) -> tuple[Floats, float, Bools, bool]:
        inputs = X[rows]
        with progress.watch(seconds=MAX_SECONDS):
            model = clone(fit.model).fit(inputs, y[rows])
        varies = (inputs != inputs[0]).any(axis=0)
        return model.coef_, model.intercept_, varies, getattr(model, "converged_", True)

    found = _on_resamples(fit.dataset, draw, MAX_DRAWS, _FEWEST_DRAWS)
    if len(found) < _FEWEST_DRAWS:
        raise Refusal(
            f"An interval needs {_FEWEST_DRAWS} refits, and there was time for only {len(found)}. "
            "Use fewer rows or features."
        )
    coefs, intercepts, varies, converged = zip(*found, strict=True)
    stacked = copy(fit.model)
    stacked.coef_ = np.vstack([fit.model.coef_, *coefs])
    stacked.intercept_ = np.hstack([fit.model.intercept_, *intercepts])
    return CoefficientDraws(stacked, np.array(varies), converged.count(False))
