"""Checks by simulation that the default scores, intervals and verdicts are honest.

Run with `python -m benchmarks.simulation`. Exits with 1 if a figure misses its target.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator, default_rng

from benchmarks.support import simulated_tables as tables
from playground_core import Experiment
from playground_core.lab.catalogue.metrics import Outcome
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.evaluate.cross_validation import cross_validate
from playground_core.lab.experiment.evaluate.scores import Scoring, headline_interval
from playground_core.lab.experiment.evaluate.tuning import rank_estimates
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.upload import Upload

Settings = Mapping[str, Any]
Process = Callable[..., pd.DataFrame]

MIN_COVERAGE, MAX_FALSE_ALARMS = 0.9, 0.07
CHANCE = {"classify": 0.5, "regress": 0.0}
# The true score is measured on this many times a table's rows.
_FRESH = 60


@dataclass(frozen=True)
class Trap:
    """A kind of table with nothing to learn, and the settings that turn its safeguard off."""

    draw: Callable[[Generator], pd.DataFrame]
    careless: Settings


def _using(*names: str) -> Settings:
    return {"data.x": "x0", "data.y": "x1", "data.extra": names}


TRAPS = {
    "noise": Trap(tables.noise, {"split.test_size": 0}),
    "repeated measures": Trap(tables.patients, {"split.by": "random"}),
    "the same, with no telling name": Trap(tables.unnamed_patients, {"split.by": "random"}),
    "a random walk in three shops": Trap(tables.random_walk, {"split.by": "random"}),
    "2% of the target": Trap(tables.tax, _using("tax")),
    "its rank": Trap(tables.rank, _using("standing")),
    "a threshold of it": Trap(tables.threshold, _using("is_dear")),
    "a relabelling": Trap(tables.relabelling, _using("status")),
    "its parts": Trap(tables.sum_of_parts, _using("east", "west", "other")),
    "a column filled for one class": Trap(
        tables.filled_for_one_class, {**_using("paid"), "model": "tree"}
    ),
    "missing-value codes": Trap(tables.missing_codes, {"data.missing": ""}),
}
PROCESSES: dict[str, Process] = {
    "random": tables.independent_rows,
    "group": tables.repeated_measures,
    "last": tables.daily_series,
}


def _csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False).encode()


def _proposed(table: pd.DataFrame) -> Recipe:
    raw = _csv(table)
    experiment = Experiment.for_file(raw, target="y")
    return Recipe.read(experiment.page, experiment.settings)[0].using(Upload.read("data", raw, {}))


def _dataset(recipe: Recipe) -> Dataset:
    return build_dataset(recipe, source_table(recipe))


def excess_scores(trap: Trap, draws: int, changes: Settings | None = None) -> np.ndarray:
    """Each draw's test score less chance. With no test rows, it is the training score."""
    found = []
    for seed in range(draws):
        raw = _csv(trap.draw(default_rng(seed)))
        experiment = Experiment.for_file(raw, target="y")
        if changes:
            given = {"data": "upload", "data.target": "y", **changes}
            experiment = Experiment(experiment.page, given, file=raw)
        scores = experiment.scores()
        score = scores["test" if experiment.settings["split.test_size"] else "train"]
        found.append(score - CHANCE[experiment.page])
    return np.array(found)


def best_two_of_noise(draws: int) -> np.ndarray:
    """As `excess_scores`, when the two columns to plot are chosen by the target."""
    return excess_scores(TRAPS["noise"], draws, {"data.extra": ()})


def is_at_chance(excess: np.ndarray) -> bool:
    """Whether the mean is under three standard errors above chance. A useless fit has R² < 0."""
    return bool(excess.mean() <= 3 * excess.std(ddof=1) / np.sqrt(len(excess)))


def coverage(by: str, task: str, draws: int) -> float:
    """The share of the draws whose interval holds the same fit's score on many fresh rows.

    A draw that is split in another way than `by`, or that gets no interval, counts as a miss.
    """
    fresh, hits = PROCESSES[by](default_rng(10**6), task, _FRESH), 0
    truth = fresh.y.to_numpy() if task == "regress" else (fresh.y == "yes").to_numpy(int)
    for seed in range(draws):
        recipe = _proposed(PROCESSES[by](default_rng(seed), task))
        fit = fit_model(recipe, dataset := _dataset(recipe))
        scoring = Scoring.of(recipe, dataset)
        interval = headline_interval(scoring, fit)
        if interval and dataset.split.by == by:
            rows = fresh[[column.name for column in dataset.features]]
            predicted = fit.decide(fit.respond(rows.to_numpy()))
            predicted = predicted if task == "regress" else (predicted == "yes").astype(int)
            true_score = scoring(Outcome(truth, predicted, predicted, predicted))
            hits += interval[0] <= true_score <= interval[1]
    return hits / draws


def _winner(one: Recipe, other: Recipe) -> int | None:
    """The position of the model that Compare calls clearly ahead, if it calls one so."""
    datasets = _dataset(one), _dataset(other)
    scores = [cross_validate(*pair).score for pair in zip((one, other), datasets, strict=True)]
    ranking = rank_estimates(Scoring.of(one, datasets[0]).metric, scores)
    return None if ranking.close else ranking.best


def false_alarms(by: str, task: str, model: str, draws: int, repeats: int | None = None) -> float:
    """How often a model on x0 is called different from the same on x1, which is as good."""
    called = 0
    for seed in range(draws):
        recipe = _proposed(PROCESSES[by](default_rng(seed), task))
        shared = {"model": model, "data.y": "x2", "data.extra": (), "split.repeats": repeats}
        pair = (recipe.changed(shared | {"data.x": x}, ("model.",)) for x in ("x0", "x1"))
        called += _winner(*pair) is not None
    return called / draws


def false_alarms_on_noise(draws: int) -> float:
    """How often kNN and logistic regression are called different when the labels are random."""
    called = 0
    for seed in range(draws):
        recipe = _proposed(tables.noise(default_rng(seed), 300, 2)).changed({"split.repeats": 1})
        pair = (recipe.changed({"model": model}, ("model.",)) for model in ("knn", "logistic"))
        called += _winner(*pair) is not None
    return called / draws


def power(draws: int) -> float:
    """How often kNN's true lead over logistic regression on Moons is called clear."""
    found = 0
    for seed in range(draws):
        given = {"data": "moons", "data.random_state": seed, "m1": "knn", "m2": "logistic"}
        found += _winner(*Recipe.read("compare", given)[0].compared().values()) == 0
    return found / draws


def _results() -> Iterator[tuple[str, bool]]:
    for name, trap in TRAPS.items():
        excess, careless = excess_scores(trap, 100), excess_scores(trap, 10, trap.careless)
        figures = f"{excess.mean():+.3f}, or {careless.mean():+.3f} with no safeguard"
        yield f"Above chance, {name}: {figures}", is_at_chance(excess)
    excess = best_two_of_noise(200)
    yield f"Above chance, the best two of noise: {excess.mean():+.3f}", is_at_chance(excess)
    for by in PROCESSES:
        for task in CHANCE:
            share = coverage(by, task, 300)
            yield f"Coverage, {by} split, {task}: {share:.1%}", share >= MIN_COVERAGE
    for by in PROCESSES:
        for task, model in ("classify", "knn"), ("regress", "ridge"):
            share = false_alarms(by, task, model, 200)
            yield f"False alarms, {by} split, {task}: {share:.1%}", share <= MAX_FALSE_ALARMS
    share = false_alarms("random", "classify", "tree", 300, repeats=1)
    yield f"False alarms, trees, folds not repeated: {share:.1%}", share <= MAX_FALSE_ALARMS
    share = false_alarms_on_noise(300)
    yield f"False alarms, random labels: {share:.1%}", share <= MAX_FALSE_ALARMS
    yield f"Power, kNN against logistic regression on Moons: {power(100):.1%}", True


def main() -> int:
    missed = 0
    for line, is_met in _results():
        print(line if is_met else f"{line}  MISSED", flush=True)
        missed += not is_met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
