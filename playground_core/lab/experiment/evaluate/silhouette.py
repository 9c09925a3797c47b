"""The mean silhouette on a sample of rows, and the one that a clustering reaches by chance."""

from dataclasses import replace

import numpy as np

from playground_core import metrics
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.recipe.recipe import Recipe

# A silhouette must be this much above that of shuffled columns to show more than chance.
CLEAR_LEAD = 0.05
SAMPLED_ROWS = 1500
_MAX_SHUFFLES = 3


def sampled_silhouette(fit: Fit) -> float:
    """On a sample of the rows that are not noise. It is NaN with fewer than two clusters."""
    grouped = np.flatnonzero(fit.model.labels_ >= 0)
    rows = np.sort(np.random.default_rng(0).permutation(grouped)[:SAMPLED_ROWS])
    labels = fit.model.labels_[rows]
    if not 1 < len(set(labels)) < len(rows):
        return np.nan
    return metrics.silhouette_score(fit.X_train[rows], labels, metric=fit.dataset.metric)


def shuffled_silhouette(recipe: Recipe, dataset: Dataset) -> float:
    """The same model's mean silhouette once each column is shuffled on its own, or NaN."""
    rng, found = np.random.default_rng(0), []
    # On many rows one shuffle is much like another.
    for _ in range(np.clip(SAMPLED_ROWS // len(dataset), 1, _MAX_SHUFFLES)):
        columns = tuple(column.take(rng.permutation(len(dataset))) for column in dataset.features)
        found.append(sampled_silhouette(fit_model(recipe, replace(dataset, features=columns))))
    return float(np.mean(found))
