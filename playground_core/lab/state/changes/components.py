"""How the other settings change when PCA is turned on or off, or its features are chosen."""

from typing import Any

from playground_core.lab.experiment.dataset.features import feature_names
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.fit.defaults import have_unequal_scales
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import COMPONENTS
from playground_core.lab.state.tables import Tables

KEY = COMPONENTS.key
# The option of the X axis control that means "the components". No column has a blank name.
AS_AXES = ""


def with_components(recipe: Recipe, changes: dict[str, Any], tables: Tables) -> dict[str, Any]:
    if changes.get("data.x") == AS_AXES:
        changes = {KEY: recipe[KEY] or 2}
    if KEY in changes:
        is_new = not recipe[KEY] and COMPONENTS.parse(changes[KEY])
        return _turned_on(recipe, tables) | changes if is_new else changes
    if recipe[KEY] and "data.x" in changes and "data.extra" not in changes:
        return changes | {KEY: None}
    return changes


def _turned_on(recipe: Recipe, tables: Tables) -> dict[str, Any]:
    """The settings that come with PCA: its panel, the other numeric columns, and scaling."""
    settings: dict[str, Any] = {"panel": "pca"} if recipe.page == recipe.task else {}
    if recipe.source.maker:
        return settings
    table, names = tables.table(recipe), feature_names(recipe)
    if not recipe["data.extra"]:
        proposed = propose(recipe, table, recipe["data.target"]).features
        names += [column.name for column in proposed if column.is_number]
        settings["data.extra"] = names
    if recipe["prep.scaling"] == "none" and have_unequal_scales(table[name] for name in names):
        settings["prep.scaling"] = "z-score"
    return settings


def moves_the_axes(recipe: Recipe, moved: set[str]) -> bool:
    inputs = {"prep.scaling", "prep.ddof", "data.extra", "data.gaps"}
    return KEY in moved or bool(recipe[KEY] and moved & inputs)
