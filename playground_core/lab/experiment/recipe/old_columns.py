"""Converts the settings of an old experiment that depend on its table's columns.

Version 1 gave some files' columns other names, and put the categories on an axis in alphabetical
order. A zoom and placed centroids are positions along an axis, so they depend on that order.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from playground_core.lab.experiment.recipe.page_controls import slot_key
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import OPEN_AXES, POINTS, SLOTS, UPGRADE
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.lab.experiment.tables.upload import Upload, parse_overrides
from playground_core.resources.budget import NoRoom
from playground_core.validation.refusal import Refusal

_ROLES = ("data.target", "data.x", "data.y")
_ONE_NAME = (*_ROLES, "split.time", "split.group", "split.marker", "view.feature", "view.column")
_NAMES_AND_VALUES = ("slice", "weights", "model.start_weights")


def with_file(recipe: Recipe, name: str, raw: bytes) -> Recipe:
    """The recipe with its file read, and with any conversion done that had to wait for the file."""
    overrides, steps = parse_overrides(recipe["data.read"]), recipe[UPGRADE.key] or ()
    if "names" in steps and isinstance(types := overrides.get("types") or {}, dict):
        untyped = Upload.read(name, raw, overrides | {"types": None})
        named = {*map(recipe.get, _ROLES), *(recipe["data.extra"] or ()), *types}
        names, added_rows = _match_columns(untyped, set(filter(None, named)))
        recipe = recipe.changed(_renamed(recipe, names, added_rows))
        if types:
            overrides["types"] = {names.get(old, old): kind for old, kind in types.items()}
    recipe = recipe.using(Upload.read(name, raw, overrides))
    places = convert_places(recipe) if "order" in steps else {}
    return recipe.changed(places | {UPGRADE.key: [OPEN_AXES] if OPEN_AXES in steps else None})


def _match_columns(upload: Upload, old_names: set[str]) -> tuple[dict[str, str], int]:
    """Today's name for each old one, by position, and how many more rows the table now starts with.

    The old names came from another row near the top of the file, or from no row.
    """
    names, header = list(upload.table.by_name), upload.read_with["header_row"]
    if old_names <= set(names):
        return {}, 0
    for row in dict.fromkeys([1, 0, header + 1, header + 2, max(header - 1, 0)]):
        try:
            other = Upload.read(upload.name, upload.raw, {**upload.overrides, "header_row": row})
        except NoRoom:
            raise
        except Refusal:
            continue
        if old_names <= other.table.by_name.keys():
            # From the right, as a first column that only numbers the rows may be in just one.
            pairs = zip(reversed(other.table.by_name), reversed(names), strict=False)
            return dict(pairs), len(upload.table) - len(other.table)
    return {}, 0


def _renamed(recipe: Recipe, names: Mapping[str, str], added_rows: int) -> dict[str, Any]:
    """The settings that name columns or rows, as today's table has those."""

    def new(name: str) -> str:
        return names.get(name, name)

    changes: dict[str, Any] = {key: new(recipe[key]) for key in _ONE_NAME if recipe.get(key)}
    if recipe["data.extra"]:
        changes["data.extra"] = tuple(map(new, recipe["data.extra"]))
    for key in filter(recipe.get, _NAMES_AND_VALUES):
        changes[key] = [text if at % 2 else new(text) for at, text in enumerate(recipe[key])]
    edits = recipe[POINTS.key]
    with suppress(Refusal):  # Two of the drawing's columns would get the same name.
        changes[POINTS.key] = replace(
            edits,
            columns=tuple(map(new, edits.columns)),
            erased=tuple(at + added_rows for at in edits.erased if at + added_rows >= 0),
            moved=tuple(
                (at + added_rows, new(name), cell)
                for at, name, cell in edits.moved
                if at + added_rows >= 0
            ),
        )
    return changes


def convert_places(recipe: Recipe) -> dict[str, Any]:
    """The zoom and the placed centroids, moved from alphabetical axes to today's."""
    plotted = [name for name in (recipe.get("data.x"), recipe.get("data.y")) if name]
    if not plotted or recipe["data.components"]:
        return {}
    axes = _old_axes(recipe)
    unplotted = [name for name in axes if name in (recipe["data.extra"] or ())]
    changes: dict[str, Any] = {}
    for slot in ("model", *SLOTS):
        for key, names in ("model.starts", plotted), ("model.starts_unplotted", unplotted):
            if names and (starts := recipe.get(slot_key(slot, key))):
                changes[slot_key(slot, key)] = [
                    _moved_point(value, axes.get(names[at % len(names)], ()))
                    for at, value in enumerate(starts)
                ]
    if zoom := recipe.get("view.zoom"):
        x_axis, y_axis = (axes.get(recipe[key], ()) for key in ("data.x", "data.y"))
        changes["view.zoom"] = [*_moved_range(zoom[:2], x_axis), *_moved_range(zoom[2:], y_axis)]
    return changes


def _old_axes(recipe: Recipe) -> dict[str, Sequence[float]]:
    """For each column, where its categories are today, listed in their old order."""
    source, upload, edits = recipe.source, recipe.upload, recipe[POINTS.key]
    own = upload.table if upload else Table.of(source.columns(recipe.source_params))
    axes: dict[str, Sequence[float]] = {}
    for column in own.edited(edits):
        # Drawn categories came last, unless the drawing was the whole table.
        first = own.by_name.get(column.name, column)
        if first.is_ordered:
            today = column.categories or ()
            old = dict.fromkeys([*sorted(first.categories or ()), *today])
            axes[column.name] = [today.index(name) for name in old]
        elif upload and "names" in recipe[UPGRADE.key] and any(map(str.isalpha, column.unit)):
            axes[column.name] = _numbers_by_text(upload, first)
        else:
            axes[column.name] = ()
    return axes


def _numbers_by_text(upload: Upload, column: Column) -> list[float]:
    """Version 1 read cells such as "1000 CC" as categories."""
    numbers = dict(zip(upload.cells_as_written()[column.name], column.values, strict=True))
    return [float(numbers[text]) for text in sorted(numbers) if not np.isnan(numbers[text])]


def _moved_point(value: float | None, axis: Sequence[float]) -> float | None:
    if value is None or not axis:
        return value
    return axis[min(max(round(value), 0), len(axis) - 1)]


def _moved_range(ends: Sequence[float], axis: Sequence[float]) -> tuple[float, float]:
    """The narrowest range that shows every category that was in view."""
    low, high = ends
    shown = [place for at, place in enumerate(axis) if low - 0.5 < at < high + 0.5]
    return (min(shown) - 0.5, max(shown) + 0.5) if shown else (low, high)
