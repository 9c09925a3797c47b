"""Where k-means starts, when the user has said: from centroids, or from a label for each row."""

import re

import numpy as np

from playground_core.checks import Floats, Ints
from playground_core.lab.catalogue.controls import parse_number
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.recipe import Recipe
from playground_core.phrases import counted
from playground_core.refusal import Refusal

CENTRES, UNPLOTTED, LABELS = "model.starts", "model.starts_unplotted", "model.labels"


def starting_centres(recipe: Recipe, dataset: Dataset, count: int) -> Floats:
    """Every feature's value. Those still to choose are the first rows', or typical if unplotted."""
    centres = np.tile([column.typical() for column in dataset.features], (count, 1))
    first_rows = dataset.values[:count, dataset.axes]
    centres[:, dataset.axes] = np.where(np.isnan(first_rows), centres[:, dataset.axes], first_rows)
    for key, features in (CENTRES, list(dataset.axes)), (UNPLOTTED, dataset.hidden):
        if features and (given := recipe[key]):
            if len(given) % len(features):
                raise Refusal(
                    f"The starting centroids ({key}) need {len(features)} numbers each, and there "
                    f"are {len(given)} in all. Press “Start from the first rows”.",
                    key,
                )
            chosen = np.reshape(given, (-1, len(features)))[:count]
            centres[: len(chosen), features] = chosen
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
    names = sorted(set(labels), key=lambda name: (np.nan_to_num(parse_number(name)), name))
    if len(names) != count:
        raise Refusal(
            f"The starting labels name {counted(len(names), 'cluster')}, and k is {count}. "
            "Type the labels again, which sets k.",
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
