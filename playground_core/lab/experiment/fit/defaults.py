"""The settings that an uploaded table starts with, in the app and in `Experiment` alike."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.columns.identifiers import is_usable
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.features import settle_columns
from playground_core.lab.experiment.dataset.roles import is_real_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.fit.suitability import mismatch
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Column, Table

# They take any number of features, need no tuning, and can be read.
MODEL_FOR_A_REAL_TABLE = {"classify": "logistic", "regress": "ridge"}
# One column's standard deviation this many times another's takes nearly all of PCA's variance.
_UNEQUAL_SCALES = 10


def settings_for(recipe: Recipe, table: Table) -> dict[str, Any]:
    """The defaults that depend on the size of an uploaded table."""
    if len(table) <= HOMEWORK_ROWS:  # An exercise is done on every row, in the table's own units.
        return {"split.test_size": 0, "prep.scaling": "none"}
    # With many columns, leaving out each row that lacks a value could cost most of the rows.
    return {"data.gaps": "keep"} if is_real_table(recipe, table) else {}


def have_unequal_scales(columns: Iterable[Column]) -> bool:
    spreads = [np.nanstd(c.values) for c in columns if c.is_number and c.n_distinct > 1]
    return bool(spreads) and max(spreads) > _UNEQUAL_SCALES * min(spreads)


def default_model(recipe: Recipe, table: Table) -> str | None:
    """The model for a real table, if this is one and the user has chosen none."""
    is_for_one_model = recipe.page != "compare" and is_real_table(recipe, table)
    return MODEL_FOR_A_REAL_TABLE.get(recipe.task) if is_for_one_model else None


def replacement(entry: Entry, dataset: Dataset) -> Entry | None:
    """The model to use instead, if `entry` can't take this kind of data."""
    if not mismatch(entry, dataset):
        return None
    suited = [other for other in models_for(entry.task).values() if not mismatch(other, dataset)]
    return max(suited, key=lambda other: other.inputs.kind == "counts")


def needs_scaling_to_learn(entry: Entry, dataset: Dataset) -> bool:
    """Whether the numbers are too large for this model, as incomes are for a network."""
    numbers = [column.values for column in dataset.features if column.is_number]
    return any((abs(values) > entry.inputs.largest_value).any() for values in numbers)


def with_defaults(recipe: Recipe, table: Table, given: Collection[str]) -> tuple[Recipe, list[str]]:
    """The recipe with Set up's choice for each setting that is not `given`, and any notices."""

    def filled(settings: dict[str, Any]) -> Recipe:
        open_keys = recipe.settings.keys() - set(given)
        return recipe.changed({key: settings[key] for key in open_keys & settings.keys()})

    recipe = filled(settings_for(recipe, table))
    # A hyperparameter that is given belongs to the model that the recipe has.
    is_tuned = any(key.startswith("model.") for key in given)
    if not is_tuned and (model := default_model(recipe, table)):
        recipe = filled({"model": model})
    recipe, notices = settle_columns(recipe, table)
    if recipe.page == "compare":
        return recipe, notices
    dataset = build_dataset(recipe, table, 1000)
    if other := replacement(recipe.entry, dataset):
        recipe = filled({"model": other.id})
    swamps_pca = recipe["data.components"] and have_unequal_scales(filter(is_usable, dataset.given))
    if recipe["prep.scaling"] == "none" and (
        swamps_pca or needs_scaling_to_learn(recipe.entry, dataset)
    ):
        recipe = filled({"prep.scaling": "z-score"})
    return recipe, notices
