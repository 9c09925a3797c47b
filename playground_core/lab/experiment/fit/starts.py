"""The user's own start for k-means: initial centroids, or a label for each row."""

import math
import re

import numpy as np

from playground_core.explanation.phrases import counted
from playground_core.lab.catalogue.numerals import parse_decimal
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

CENTRES, UNPLOTTED, LABELS = "model.starts", "model.starts_unplotted", "model.labels"
CENTRE_DIGITS = 6


def _parts(dataset: Dataset) -> list[tuple[str, list[int]]]:
    return [(CENTRES, list(dataset.axes)), (UNPLOTTED, dataset.hidden)]


def given_centres(recipe: Recipe, dataset: Dataset, count: int) -> Floats:
    """Every feature's value, and NaN for each that the user has not chosen."""
    centres = np.full((count, len(dataset.features)), np.nan)
    for key, features in _parts(dataset):
        if features and (given := recipe[key]):
            if len(given) % len(features):
                raise Refusal(
                    f"The starting centroids ({key}) need {len(features)} numbers each, and there "
                    f"are {len(given)} in all. Press “Start from the first rows”.",
                    key,
                )
            chosen = np.array(given, dtype=float).reshape(-1, len(features))[:count]
            centres[: len(chosen), features] = chosen
    return centres


def centre_settings(given: Floats, dataset: Dataset) -> dict[str, list[float | None]]:
    """The centroids as settings. An unchosen value stays blank, so that no cell enters a link."""
    settings = {}
    for key, features in _parts(dataset):
        count = np.flatnonzero(~np.isnan(given[:, features]).all(axis=1)).max(initial=-1) + 1
        values = given[:count, features].ravel().tolist()
        settings[key] = [None if math.isnan(value) else value for value in values]
    return settings


def starting_centres(recipe: Recipe, dataset: Dataset, count: int) -> Floats:
    """The centroids. An unchosen value is from the first rows if plotted, and else typical."""
    centres, first_rows = given_centres(recipe, dataset, count), dataset.values[:count].copy()
    first_rows[:, dataset.hidden] = np.nan
    for spare in first_rows, [column.typical() for column in dataset.features]:
        centres = np.where(np.isnan(centres), spare, centres)
    for at, column in enumerate(dataset.features):
        if column.categories:
            centres[:, at] = np.clip(np.rint(centres[:, at]), 0, len(column.categories) - 1)
    return centres


def split_labels(text: str | None) -> list[str]:
    return re.findall(r"[^\s,;()\[\]]+", text or "")


def starting_labels(recipe: Recipe, n_rows: int, count: int) -> Ints:
    """Each row's cluster, in the labels' sorted order. With none given, rows are dealt in turn."""
    if not (labels := split_labels(recipe[LABELS])):
        return np.arange(n_rows) % count
    check_one_each(labels, n_rows)
    names = sorted(set(labels), key=lambda name: (np.nan_to_num(parse_decimal(name)), name))
    if len(names) != count:
        raise Refusal(
            f"The starting labels name {counted(len(names), 'cluster')}, and k is {count}. "
            f"Set Clusters k to {len(names)}, or type other labels.",
            LABELS,
        )
    return np.array([names.index(label) for label in labels])


def check_one_each(labels: list[str], n_rows: int) -> None:
    if len(labels) != n_rows:
        raise Refusal(
            f"That is {counted(len(labels), 'starting label')} for {counted(n_rows, 'row')}. "
            "Give one for each row, in the table's order, or none.",
            LABELS,
        )
