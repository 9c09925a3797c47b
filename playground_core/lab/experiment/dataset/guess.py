"""A good first choice of target and axes for a table that we have never seen."""

import numpy as np

from playground_core.explanation.phrases import listed, sentences, shorten
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.columns.identifiers import (
    is_almost_empty,
    is_identifier,
    is_named_amount,
    is_named_identifier,
    is_usable,
)
from playground_core.lab.experiment.columns.leakage import leaking_columns
from playground_core.lab.experiment.columns.pairs import Pair, rank_features
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.distance_table import distance_table
from playground_core.lab.experiment.dataset.roles import any_class_is_rare, as_classes
from playground_core.lab.experiment.dataset.targets import (
    guess_target,
    is_named_target,
    likely_targets,
    parallel_series,
)
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.refusal import Refusal


def likely_task(table: Table) -> str:
    if distance_table(table):
        return "cluster"
    filled = [column for column in table if not is_almost_empty(column)]
    for column in likely_targets(table, "classify")[:1]:
        leads = column in filled[:1] and not is_named_amount(column)
        if is_named_target(column, table, "classify") or leads or column in filled[-1:]:
            return "classify"
    for column in likely_targets(table, "regress")[:1]:
        best = suggestions(table, "regress", column)[:1]
        if is_named_target(column, table, "regress") or (best and best[0].score > 0.5):
            return "regress"
    return "cluster"


def suggestions(table: Table, task: str, target: Column | None, score: str = "auto") -> list[Pair]:
    """Choices of axes, best first."""
    usable = [column for column in table if column is not target and is_usable(column, task)]
    if task != "classify" or target is None:
        return rank_features(usable, task, target)
    return rank_features(usable, task, as_classes(target), ranks_balanced(target, score))


def ranks_balanced(target: Column, score: str) -> bool:
    """With a rare class, every pair of columns would tie on accuracy."""
    counts = np.unique(target.values[~np.isnan(target.values)], return_counts=True)[1]
    return score != "accuracy" and any_class_is_rare(counts)


def settle_columns(recipe: Recipe, table: Table) -> tuple[Recipe, list[str]]:
    """The recipe with a real column in every role, and a notice for each that the table lacks."""
    if recipe.source.maker:
        return recipe, []
    roles = {key: recipe[key] for key in ("data.target", "data.x", "data.y")}
    extra = recipe["data.extra"]
    named = [*roles.items(), *(("data.extra", name) for name in extra or ())]
    notices = [
        f"There is no column “{name}” ({key}), so it was ignored."
        for key, name in named
        if name and name not in table.by_name
    ][:5]
    target, x, y = (
        name if name == "" or name in table.by_name else None for name in roles.values()
    )
    by_position = recipe.source.is_drawn

    if target is None or (target == "" and recipe.task != "cluster"):
        target = guess_target(table, recipe.task, by_position)
    if recipe.task == "regress" and not table[target].is_number:
        raise Refusal(f"{target} holds text, not amounts. Predict it on the Classify page.")
    others = [column.name for column in table if column.name != target]
    x, y = _settle_axes(recipe, table, target, x, y)

    if extra is None and recipe["data.components"]:
        extra = measurements(table)
    elif extra is None:
        extra = _guess_extra(table, recipe.task, others, by_position)
    extra = tuple(name for name in others if name in extra and name not in (x, y))
    settled = {"data.target": target, "data.x": x, "data.y": y, "data.extra": extra}
    unchanged = all(recipe[key] == value for key, value in settled.items())
    return recipe if unchanged else recipe.changed(settled), notices


def measurements(table: Table) -> list[str]:
    """The columns of numbers that describe the rows, less any that is named as an outcome."""
    return [
        column.name
        for column in table
        if column.is_number and is_usable(column) and not is_named_target(column, table, "classify")
    ]


def _guess_extra(table: Table, task: str, others: list[str], by_position: bool) -> list[str]:
    """A table that is typed, homework-sized or all categories is meant to be used whole."""
    if by_position:
        return [name for name in others if not _is_label_for_rows(table[name], task)]
    whole = len(table) <= HOMEWORK_ROWS or not any(table[name].is_number for name in others)
    return [name for name in others if whole and is_usable(table[name], task)]


def _is_label_for_rows(column: Column, task: str = "") -> bool:
    return not column.is_number and is_identifier(column, task)


def _settle_axes(
    recipe: Recipe, table: Table, target: str, x: str | None, y: str | None
) -> tuple[str, str]:
    """A blank y means one plotted feature or, for classes, a text to read."""
    task, by_position = recipe.task, recipe.source.is_drawn
    others = [name for name in table.by_name if name != target]
    x = x if x in others else None
    may_be_text = task == "classify" and x is not None and not table[x].is_number
    y = y if y != x and (y in others or y == "") else None
    if x is not None and y is not None:
        return x, y
    if x is not None and may_be_text and table[x].is_text:
        return x, ""
    if x is None and task == "regress" and not by_position:
        series = parallel_series(table)
        if series and series[0].name not in (target, y):
            return series[0].name, y or ""
    score = recipe.get("score", "auto")
    ranked = [] if by_position else suggestions(table, task, table.by_name.get(target), score)
    if task == "classify" and (len(others) < 2 if by_position else not ranked):
        for name in _messages(table, others):
            if x in (None, name):
                return name, ""
    best = [name for pair in ranked for name in pair.names]
    # Identifiers and constant columns are a last resort.
    spare = sorted(others, key=lambda name: _drawbacks(table[name], task))
    free = [name for name in dict.fromkeys(best + spare) if name not in (x, y)]
    if x is None:
        if not free or (not by_position and all(_says_nothing(table[name]) for name in free)):
            beside = " beside the target" * bool(target)
            labels = [shorten(name, 40) for name in free if table[name].filled]
            raise Refusal(
                sentences(
                    f"The plot needs a column of numbers or categories{beside}, and this table "
                    "has none.",
                    f"Nearly every row has its own {listed(labels, 3)}." if labels else "",
                    "If numbers or dates were read as text, set their type on the Data page.",
                )
            )
        x = free.pop(0)
        is_id = task == "classify" and not by_position and is_named_identifier(table[x])
        if is_id and _follows_classes(table[x], table[target]):
            raise Refusal(
                f"The plot needs a column beside the target, and {x} can't be it: it is an id "
                f"that runs in the order of {target}, so it would seem to predict it. Add another "
                "column."
            )
    if y is None:
        # One feature is better than a second that only names the rows.
        seconds = [n for n in free if task != "regress" and not any(_drawbacks(table[n], task)[:2])]
        typed = [n for n in free if task != "cluster" or not _is_label_for_rows(table[n], task)]
        y = next(iter(typed if by_position else seconds), "")
    return x, y


def _drawbacks(column: Column, task: str) -> tuple[bool, bool, bool]:
    return _says_nothing(column, task), is_named_identifier(column), not is_usable(column, task)


def _follows_classes(ids: Column, target: Column) -> bool:
    classes = target.values[np.argsort(ids.values)]
    classes = classes[~np.isnan(classes)]
    return int(np.count_nonzero(np.diff(classes))) < len(target.distinct) < len(classes) / 2


def _messages(table: Table, names: list[str]) -> list[str]:
    """With no two columns to plot, any that has more than a word in a row is worth reading."""
    columns = [table[name] for name in names if not is_almost_empty(table[name])]
    return [column.name for column in columns if column.is_text] or [
        column.name for column in columns if column.has_phrases
    ]


def _says_nothing(column: Column, task: str = "") -> bool:
    return _is_label_for_rows(column, task) or not len(column.distinct)


def spare_features(dataset: Dataset, table: Table) -> tuple[list[Column], list[Column]]:
    """The unused columns that would be fair features, and those that would give the target away.

    Other measurements of the target, such as the months beside their year's mean, are unfair too.
    """
    assert dataset.target is not None
    taken = {column.name for column in (*dataset.as_given.features, dataset.target)}
    taken |= {dataset.split.column} if dataset.split.by != "last" else set()
    spare = [c for c in table if c.name not in taken and is_usable(c, dataset.task)]
    if dataset.task == "regress" and parallel_series(table):
        return [], spare
    telling = leaking_columns([column.take(dataset.rows) for column in spare], dataset.target)
    return [c for c in spare if c.name not in telling], [c for c in spare if c.name in telling]
