"""For generated data: the true function, and the bias–variance decomposition of the error."""

import math
from dataclasses import dataclass, replace

import numpy as np

from playground_core.datasets.true_functions import TrueFunction
from playground_core.datasets.truth import Truth
from playground_core.explanation.phrases import listed
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.scores import each
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import Array, Floats
from playground_core.validation.refusal import Refusal

FRESH_ROWS = 2000
# Fits to few rows are quick and vary the most, so more of them are made.
_ROWS_IN_ALL, _MIN_FITS, _MAX_FITS = 6000, 20, 150
# This is above every seed that a user can choose, so that no fresh sample is the one on the plot.
_FIRST_SEED = 1000


def truth_of(recipe: Recipe, dataset: Dataset) -> Truth:
    *features, target = recipe.source.names
    used = {column.name for column in dataset.features}
    if not used >= set(features) or (dataset.target and dataset.target.name != target):
        raise Refusal(
            f"The true function gives {target} from {listed(features)}. To see it, make "
            f"{target} the target and use {'those features' if features[1:] else 'that feature'}."
        )
    return recipe.source.truth(recipe.source_params)


def deciding(dataset: Dataset, values: Floats) -> Array:
    """The columns of `values` that the true function depends on."""
    names = [column.name for column in dataset.features]
    return dataset.inputs(values)[:, [names.index(name) for name in dataset.source.names[:-1]]]


@dataclass(frozen=True)
class ErrorParts:
    """bias² + variance + noise is the squared error to expect from a new sample, on a new row."""

    bias_squared: float
    variance: float
    noise: float
    margin: float
    # The same error, found by scoring each fit on fresh rows.
    measured: float
    measured_margin: float
    # Each fit's predictions at the points that were asked about, shaped (fits, points).
    curves: Floats


def error_parts(recipe: Recipe, scene: Scene, truth: TrueFunction, points: Floats) -> ErrorParts:
    """The decomposition, from fits to new samples of the same size as the training set."""
    dataset, params = scene.dataset, recipe.source_params
    assert dataset.target is not None
    target = dataset.target
    fresh = recipe.source.columns(params | {"n_samples": FRESH_ROWS, "random_state": _FIRST_SEED})
    X = np.column_stack([fresh[column.name] for column in dataset.features])

    def answers(seed: int) -> tuple[Floats, Floats]:
        drawn = recipe.source.columns(params | {"random_state": _FIRST_SEED + 1 + seed})
        *features, y = (
            replace(column, values=drawn[column.name][dataset.rows])
            for column in (*dataset.features, target)
        )
        fit = fit_model(recipe, replace(dataset, features=tuple(features), target=y))
        return fit.respond(X), fit.respond(scene.rows_at(points, fit))

    max_fits = _MIN_FITS if recipe.entry.tuning.is_slow else _MAX_FITS
    found = each(range(np.clip(_ROWS_IN_ALL // len(dataset.train), _MIN_FITS, max_fits)), answers)
    guesses, curves = map(np.array, zip(*found, strict=True))
    true = truth.mean(deciding(dataset, X))
    misses = without_noise(guesses - true, 100 * true.std()) ** 2
    avoidable = float(misses.mean())
    # The mean of a few fits has variance too. Dividing by n − 1 keeps that out of the bias.
    variance = min(float(guesses.var(axis=0, ddof=1).mean()), avoidable)
    errors = without_noise(guesses - fresh[target.name], 100 * true.std()) ** 2
    measured = float(errors.mean()), _margin(errors)
    return ErrorParts(
        avoidable - variance, variance, truth.noise, _margin(misses), *measured, curves
    )


def _margin(errors: Floats) -> float:
    """Two standard errors of the mean error, from the finite numbers of fits and of rows."""
    spreads = (means.std() / len(means) ** 0.5 for means in map(errors.mean, (0, 1)))
    return 2 * math.hypot(*spreads)
