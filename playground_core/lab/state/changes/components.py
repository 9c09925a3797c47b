"""How the other settings change when PCA is turned on or off, or its features are chosen."""

from typing import Any

from playground_core.lab.experiment.dataset.guess import measurements, spare_features
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import COMPONENTS
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

KEY = COMPONENTS.key
# The option of the X axis control that means "the components". No column has a blank name.
AS_AXES = ""


def with_components(recipe: Recipe, changes: dict[str, Any], tables: Tables) -> dict[str, Any]:
    if changes.get("data.x") == AS_AXES:
        changes = {KEY: recipe[KEY] or 2}
    if KEY in changes:
        is_new = not recipe[KEY] and COMPONENTS.parse(changes[KEY])
        return _turned_on(recipe, tables) | changes if is_new else changes
    if recipe[KEY] and "data.x" in changes:
        return changes | {KEY: None}
    if recipe[KEY] and "data.extra" in changes and "data.extra" in recipe.controls:
        return changes | _roles(recipe, recipe.controls["data.extra"].parse(changes["data.extra"]))
    return changes


def _turned_on(recipe: Recipe, tables: Tables) -> dict[str, Any]:
    """The settings that come with PCA: its panel, and the other numeric columns as features."""
    shown = {"panel": "pca"} if recipe.page == recipe.task else {}
    if recipe.source.maker or recipe["data.extra"]:
        return shown
    table = tables.table(recipe)
    if recipe.task == "cluster":
        return shown | {"data.extra": measurements(table)}
    spare = spare_features(tables.dataset(recipe), table)[0]
    return shown | {"data.extra": [column.name for column in spare if column.is_number]}


def _roles(recipe: Recipe, chosen: tuple[str, ...]) -> dict[str, Any]:
    """The X and Y columns among PCA's chosen features, which may omit those plotted before."""
    if len(chosen) < 2:
        raise Refusal("PCA needs at least two features. Tick another first.", "data.extra")
    plotted = [name for name in (recipe["data.x"], recipe["data.y"]) if name in chosen]
    x, y = [*plotted, *(name for name in chosen if name not in plotted)][:2]
    return {"data.x": x, "data.y": y if recipe["data.y"] else ""}


def moves_the_axes(recipe: Recipe, moved: set[str]) -> bool:
    inputs = {"prep.scaling", "prep.ddof", "data.extra", "data.gaps"}
    return KEY in moved or bool(recipe[KEY] and moved & inputs)
