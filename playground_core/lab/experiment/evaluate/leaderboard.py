"""Every suitable model on the chosen features, each lightly tuned inside the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.controls import AUTO, Control, Slider
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.catalogue.metrics import Outcome
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.evaluate.cross_validation import (
    Estimate,
    fit_fold,
    on_each_fold,
    outcome_on,
    over_folds,
)
from playground_core.lab.experiment.evaluate.scores import Scoring, each
from playground_core.lab.experiment.evaluate.tuning import rank_estimates
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.suitability import better_suited, check_suits
from playground_core.lab.experiment.recipe.recipe import SHARED, Recipe
from playground_core.lab.experiment.tables.table import Table
from playground_core.validation.refusal import Refusal

MAX_ROWS = 2000
# Each model is tuned afresh in every fold of every repeat, so there are at most this many.
MAX_FITS = 15
_INNER_FOLDS = 3
# Above this many rows, one held-out third is enough to choose among a few settings.
_ROWS_FOR_ONE_FOLD = 400


@dataclass(frozen=True)
class Entrant:
    """A model with its settings tuned on all the training rows, and its score or its problem."""

    recipe: Recipe
    score: Estimate | None = None
    tuned: tuple[str, ...] = ()
    # The tuned keys whose chosen value is the first or last that was tried.
    at_edge: tuple[str, ...] = ()
    problem: str = ""


def contest(recipe: Recipe, table: Table) -> tuple[Recipe, Dataset]:
    """The experiment and the rows that all the models on the leaderboard share."""
    shared = Recipe.read(recipe.task, recipe.part(*SHARED))[0]
    if shared.get("data.gaps") == "auto":  # All models share the rows, and few take missing values.
        shared = shared.changed({"data.gaps": "drop"})
    if shared["prep.scaling"] == "none":
        shared = shared.changed({"prep.scaling": "z-score"})
    dataset = build_dataset(shared, table, MAX_ROWS)
    n_folds = min(dataset.split.n_folds or MAX_FITS, MAX_FITS)
    repeats = min(dataset.split.n_repeats(dataset.train), MAX_FITS // n_folds)
    return shared, dataset.with_split(dataset.train, dataset.test, n_folds=n_folds, repeats=repeats)


def baseline(shared: Recipe, dataset: Dataset) -> Estimate:
    scoring, folds = Scoring.of(shared, dataset), dataset.folds()
    guesses = [scoring.baseline(fold, fold.test) for fold in folds]
    return over_folds(scoring, guesses, folds)


def entries(shared: Recipe, dataset: Dataset) -> list[Entry]:
    """The models that are meant for such data, and that give what the score needs."""
    needs_chances = Scoring.of(shared, dataset).metric.reads == "chance"
    are_counts = all(c.is_whole and not (c.distinct < 0).any() for c in dataset.features)
    models = models_for(shared.task).values()
    # Of a model and its form for categories, only the one that suits the table enters.
    spare = {
        entry.id if better_suited(entry, dataset) else entry.inputs.with_categories
        for entry in models
    }
    return [
        entry
        for entry in models
        if entry.id not in spare
        and (entry.inputs.reads_text or not dataset.is_text)
        and (entry.inputs.kind != "counts" or are_counts)
        and (entry.gives_probabilities or not needs_chances)
    ]


def enter(shared: Recipe, dataset: Dataset, entry: Entry) -> Entrant:
    """The model's score by nested cross-validation: no fold is tuned on its held-out rows."""
    recipe = shared.changed({"model": entry.id}, ("model.", "prep.degree", "threshold"))
    scoring, folds = Scoring.of(recipe, dataset), dataset.folds()

    def score(fold: Dataset) -> Outcome:
        fit = fit_fold(_tuned(recipe, scoring, fold), fold)
        return outcome_on(scoring, fit, fold.test)

    try:
        check_suits(entry, dataset)
        outcomes, final = each(folds, score), _tuned(recipe, scoring, dataset)
    except Refusal as refusal:
        return Entrant(recipe, problem=str(refusal))
    grid = search_grid(recipe, dataset)
    at_edge = [key for key in grid if _is_at_edge(final.controls[key], final[key], grid[key])]
    return Entrant(final, over_folds(scoring, outcomes, folds), (*grid,), (*at_edge,))


def _is_at_edge(control: Control, value: Any, tried: Sequence[Any]) -> bool:
    """Whether the value is at an end of those tried, and the slider allows values beyond it."""
    if not isinstance(control, Slider) or len(tried) < 3:
        return False
    if control.span:
        return value in (tried[0], tried[-1]) and value not in control.specials
    stops = [stop for stop in control.stops(value) if stop != AUTO]
    return value == tried[0] != stops[0] or value == tried[-1] != stops[-1]


def search_grid(recipe: Recipe, dataset: Dataset) -> dict[str, tuple[Any, ...]]:
    """The values to try for each of the model's settings."""
    scoring = Scoring.of(recipe, dataset)
    entry, grid = recipe.entry, dict(recipe.entry.tuning.search)
    for key in entry.tuning.in_target_units:
        control = recipe.controls[key]
        assert isinstance(control, Slider)
        spread = min(dataset.model_y(dataset.train).std(), entry.tuning.max_target_unit)
        values = [control.clip(multiple * spread) for multiple in grid[key]]
        grid[key] = tuple(sorted({float(f"{value:.1g}") for value in values}))
    if scoring.metric.id == "balanced_accuracy":
        grid |= {key: (value,) for key, value in entry.tuning.balancing.items()}
    elif dataset.has_rare_class and scoring.metric.id != "accuracy":
        grid |= {
            key: (entry.unbalanced[key], value) for key, value in entry.tuning.balancing.items()
        }
    return grid


def inner_folds(recipe: Recipe, dataset: Dataset) -> list[Dataset]:
    """The folds of the training rows on which the settings are chosen."""
    inner = dataset.with_split(dataset.train, dataset.test, n_folds=_INNER_FOLDS, repeats=1).folds()
    is_one_enough = recipe.entry.tuning.is_slow or len(dataset.train) > _ROWS_FOR_ONE_FOLD
    return inner[-1:] if is_one_enough else inner


def _tuned(recipe: Recipe, scoring: Scoring, dataset: Dataset) -> Recipe:
    """The recipe with the settings that have the best validation score on the training rows."""
    grid = search_grid(recipe, dataset)
    changes = [dict(zip(grid, one, strict=True)) for one in product(*grid.values())]
    if len(changes) == 1:
        return recipe.changed(changes[0])
    inner = inner_folds(recipe, dataset)

    def held_out(fit: Fit) -> Outcome:
        return outcome_on(scoring, fit, fit.dataset.test)

    scores = {}
    for at, outcomes in on_each_fold(recipe, changes, inner, held_out):
        if isinstance(outcomes, Refusal):
            raise outcomes
        scores[at] = over_folds(scoring, outcomes, inner)
    in_order = [scores[at] for at in range(len(changes))]
    return recipe.changed(changes[rank_estimates(scoring.metric, in_order).best])
