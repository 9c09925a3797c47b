"""Fills in the target, the axes and the other features that a recipe leaves open."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.explanation.phrases import listed, sentences, shorten
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.columns.identifiers import (
    is_almost_empty,
    is_identifier,
    is_named_identifier,
    is_usable,
)
from playground_core.lab.experiment.columns.missing_codes import codes_setting
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.dataset.targets import guess_target
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import OPEN_AXES, UPGRADE
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.refusal import Refusal

# The X axis, the Y axis (blank for one plotted feature, or for text) and every feature.
Features = tuple[str, str, list[str]]
_AXES_WERE_OPEN = (
    "This experiment was saved without its axes, and today's choice of them can differ from that "
    "version's. Check the features."
)


def feature_names(recipe: Recipe) -> list[str]:
    """The features that the recipe names, with the plotted ones first."""
    named = recipe.get("data.x"), recipe.get("data.y"), *(recipe.get("data.extra") or ())
    return list(dict.fromkeys(filter(None, named)))


def using(recipe: Recipe, names: Sequence[str]) -> dict[str, Any]:
    """The settings that make those columns the features. Any other axis is chosen again."""
    if len(names) == 1:
        return {"data.x": names[0], "data.y": "", "data.extra": ()}
    x, y = (recipe[key] if recipe[key] in names else None for key in ("data.x", "data.y"))
    keeps_curve = recipe.task == "regress" and recipe["data.y"] == "" and x is not None
    return {"data.x": x or y, "data.y": "" if keeps_curve else x and y, "data.extra": tuple(names)}


def settle_columns(recipe: Recipe, table: Table) -> tuple[Recipe, list[str]]:
    """The recipe with a real column in every role, and a notice for each that the table lacks."""
    if recipe.source.maker:
        return recipe, []
    roles = {key: recipe[key] for key in ("data.target", "data.x", "data.y")}
    named = [*roles.items(), *(("data.extra", name) for name in recipe["data.extra"] or ())]
    notices = [
        f"There is no column “{name}” ({key}), so it was ignored."
        for key, name in named
        if name and name not in table.by_name
    ][:5]
    target = roles["data.target"]
    if target not in table.by_name and (target != "" or recipe.task != "cluster"):
        target = guess_target(table, recipe.task, recipe.source.is_drawn)
    if recipe.task == "regress" and not table[target].is_number:
        raise Refusal(f"{target} holds text, not numbers. Predict it on the Classify page.")

    if OPEN_AXES in (recipe.get(UPGRADE.key) or ()):
        recipe = _with_old_meaning(recipe, table, target)
        notices.append(_AXES_WERE_OPEN)
    x, y, features = _features(recipe, table, target)
    extra = tuple(name for name in table.by_name if name in features and name not in (x, y))
    settled = {"data.target": target, "data.x": x, "data.y": y, "data.extra": extra}
    if recipe.source.is_file and recipe["data.missing"] is None:
        settled["data.missing"] = codes_setting(table)
    unchanged = all(recipe[key] == value for key, value in settled.items())
    return recipe if unchanged else recipe.changed(settled), notices


def _with_old_meaning(recipe: Recipe, table: Table, target: str) -> Recipe:
    """Up to version 2, open axes were chosen from all columns, and only named ones joined them."""
    usable = [column.name for column in propose(recipe, table, target).features]
    x, y, _ = _features(recipe.changed({"data.extra": usable}), table, target)
    if (extra := recipe["data.extra"]) is None:
        extra = _of_built_in_table(recipe, table, usable)
    return recipe.changed({"data.x": x, "data.y": y, "data.extra": extra, UPGRADE.key: None})


def _features(recipe: Recipe, table: Table, target: str) -> Features:
    others = [name for name in table.by_name if name != target]
    x = recipe["data.x"] if recipe["data.x"] in others else None
    y = recipe["data.y"] if recipe["data.y"] in ("", *others) and recipe["data.y"] != x else None
    extra = recipe["data.extra"] and [name for name in others if name in recipe["data.extra"]]
    if x is not None and y is None and recipe.task == "classify" and table[x].is_text:
        return x, "", []
    if recipe.source.is_drawn:
        return _in_order(recipe, table, others, x, y, extra)
    if extra is None and x is not None and not recipe.source.is_file:
        extra = _of_built_in_table(recipe, table, others)
    if x is not None and y is None and recipe.source.is_file and not extra:
        y = ""  # Only the named columns are used.
    if x is not None and y is not None:
        return x, y, list(extra or ())

    proposal = propose(recipe, table, target)
    chosen = [table[name] for name in dict.fromkeys([*(extra or ()), *filter(None, [y])])]
    pool = [c for c in (chosen if extra else proposal.features) if c.name not in (x, y)]
    if not pool and x is None:
        return _last_resort(recipe, table, target, [name for name in others if name != y], y)
    # A curve is easier to read than a coloured surface, so a built-in table starts with one.
    is_curve = y == "" or (recipe.task == "regress" and not (recipe.source.is_file or extra))
    best = [proposal.ranked(pool)[0].name] if pool and is_curve else proposal.best_two(pool)
    x = x or best.pop(0)
    y = next(iter(best), "") if y is None and not is_curve else y or ""
    return x, y, [column.name for column in pool] if extra is None or extra else []


def _of_built_in_table(recipe: Recipe, table: Table, others: list[str]) -> list[str]:
    """A table of homework size, or with only categories, is meant to be used whole."""
    usable = [table[name] for name in others if is_usable(table[name], recipe.task)]
    if recipe["data.components"]:
        return [column.name for column in usable if column.is_number]
    is_whole = len(table) <= HOMEWORK_ROWS or not any(table[name].is_number for name in others)
    return [column.name for column in usable] if is_whole else []


def _in_order(
    recipe: Recipe,
    table: Table,
    others: list[str],
    x: str | None,
    y: str | None,
    extra: list[str] | None,
) -> Features:
    """A typed table is used whole, and its first columns are plotted."""
    task = recipe.task
    messages = _messages(table, others) if task == "classify" and len(others) < 2 else []
    if messages and not (x and y is not None):
        return messages[0], "", []
    free = sorted(set(others) - {x, y}, key=lambda n: (_drawbacks(table[n], task), others.index(n)))
    if x is None and not free:
        raise _nothing_to_plot(table, [], bool(recipe["data.target"] or task != "cluster"))
    x = x or free.pop(0)
    if y is None:
        y = next((n for n in free if task != "cluster" or not _names_rows(table[n], task)), "")
    if extra is None:
        extra = [name for name in others if not _names_rows(table[name], task)]
    return x, y, list(extra)


def _last_resort(
    recipe: Recipe, table: Table, target: str, others: list[str], y: str | None
) -> Features:
    """With no usable feature: a column of text to read, or else the least bad column."""
    task = recipe.task
    if task == "classify" and (messages := _messages(table, others)):
        return messages[0], "", []
    able = [name for name in others if table[name].filled and not _names_rows(table[name])]
    if not able:
        raise _nothing_to_plot(table, others, bool(target))
    x = min(able, key=lambda name: _drawbacks(table[name], task))
    if task == "classify" and is_named_identifier(table[x]) and _follows(table[x], table[target]):
        raise Refusal(
            f"The plot needs a column beside the target, and {x} can't be it: it is an id that "
            f"runs in the order of {target}, so it would seem to predict it. Add another column."
        )
    return x, y or "", []


def _nothing_to_plot(table: Table, others: list[str], has_target: bool) -> Refusal:
    beside = " beside the target" if has_target else ""
    labels = [shorten(name, 40) for name in others if table[name].filled]
    return Refusal(
        sentences(
            f"The plot needs a column of numbers or categories{beside}, and this table has none.",
            f"Nearly every row has its own {listed(labels, 3)}." if labels else "",
            "If numbers or dates were read as text, set their type on the Data page.",
        )
    )


def _names_rows(column: Column, task: str = "") -> bool:
    return not column.is_number and is_identifier(column, task)


def _drawbacks(column: Column, task: str) -> tuple[bool, bool, bool]:
    """A key that sorts the columns most worth plotting first."""
    says_nothing = _names_rows(column, task) or not column.filled
    return says_nothing, is_named_identifier(column), not is_usable(column, task)


def _follows(ids: Column, target: Column) -> bool:
    """Whether the ids run through the rows of one class after another."""
    classes = target.values[np.argsort(ids.values)]
    classes = classes[~np.isnan(classes)]
    return int(np.count_nonzero(np.diff(classes))) < target.n_distinct < len(classes) / 2


def _messages(table: Table, names: list[str]) -> list[str]:
    """The columns of text or, failing those, any that has more than one word in a row."""
    columns = [table[name] for name in names if not is_almost_empty(table[name])]
    return [column.name for column in columns if column.is_text] or [
        column.name for column in columns if column.has_phrases
    ]
