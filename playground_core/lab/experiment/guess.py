"""A good first choice of target and axes for a table that we have never seen."""

import re

import numpy as np

from playground_core.lab.experiment.dataset import as_classes
from playground_core.lab.experiment.pairs import Pair, rank_features
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.table import MOST_CLASSES, Column, Table
from playground_core.refusal import Refusal

HOMEWORK_ROWS = 30
_TARGET_WORDS = {
    "class",
    "label",
    "target",
    "y",
    "outcome",
    "response",
    "result",
    "species",
    "category",
    "diagnosis",
    "survived",
    "churn",
    "quality",
    "price",
    "sales",
}
_ID_WORDS = {"id", "index", "row", "no", "nr", "number", "uuid", "key", "serial", "rownames"}


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def is_identifier(column: Column) -> bool:
    """A column that names its rows, and says nothing about them."""
    count = len(column.distinct)
    if not column.is_number:
        return count > 0.9 * column.filled > 5
    if not column.is_whole or column.origin or count < 3:
        return False
    if _ID_WORDS.intersection(_words(column.name)[-1:]) and count > 0.3 * column.filled:
        return True
    counts_up = count == column.filled and bool((np.diff(column.distinct) == 1).all())
    return counts_up and column.distinct[0] in (0, 1)


def is_usable(column: Column) -> bool:
    """Whether it is worth offering as a feature."""
    few_enough = column.is_number or len(column.distinct) <= MOST_CLASSES
    if len(column.distinct) < 2 or not few_enough or is_identifier(column):
        return False
    nearly_constant = np.count_nonzero(column.values == column.typical()) > 0.99 * column.filled
    return not nearly_constant


def targets(table: Table, task: str) -> list[Column]:
    """The columns that the task could predict, the likeliest first."""
    if task == "regress":
        able = [column for column in table if column.is_number and len(column.distinct) > 1]
    else:
        able = [column for column in table if _holds_classes(column)]

    def likelihood(column: Column) -> tuple[bool, ...]:
        suits = len(column.distinct) > 10 if task == "regress" else not column.is_number
        usable = not is_identifier(column) and not column.origin
        at_end = column is table.columns[-1]
        named = _is_named_target(column) and (task != "regress" or len(column.distinct) > 2)
        return usable, named, at_end and (suits or task != "regress"), suits

    return sorted(able, key=likelihood, reverse=True)


def _holds_classes(column: Column) -> bool:
    try:
        return len(as_classes(column).distinct) > 1 and not column.origin
    except Refusal:
        return False


def _is_named_target(column: Column) -> bool:
    return bool(_TARGET_WORDS.intersection(_words(column.name)))


def likely_task(table: Table) -> str:
    for column in targets(table, "classify")[:1]:
        if _is_named_target(column) or column in (table.columns[0], table.columns[-1]):
            return "classify"
    for column in targets(table, "regress")[:1]:
        best = suggestions(table, "regress", column)[:1]
        if _is_named_target(column) or (best and best[0].score > 0.5):
            return "regress"
    return "cluster"


def suggestions(table: Table, task: str, target: Column | None) -> list[Pair]:
    """Choices of axes, best first."""
    usable = [column for column in table if column is not target and is_usable(column)]
    return rank_features(
        usable, task, as_classes(target) if task == "classify" and target else target
    )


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
        target = _guess_target(table, recipe.task, by_position)
    if recipe.task == "regress" and not table[target].is_number:
        raise Refusal(f"{target} holds text, not amounts. Predict it on the Classify page.")
    others = [column.name for column in table if column.name != target]
    x, y = _settle_axes(table, recipe.task, target, others, x, y, by_position)

    if extra is None:
        extra = _guess_extra(table, others, by_position)
    extra = tuple(name for name in others if name in extra and name not in (x, y))
    settled = {"data.target": target, "data.x": x, "data.y": y, "data.extra": extra}
    unchanged = all(recipe[key] == value for key, value in settled.items())
    return recipe if unchanged else recipe.changed(settled), notices


def _guess_extra(table: Table, others: list[str], by_position: bool) -> list[str]:
    """A table that is typed, homework-sized or all categories is meant to be used whole."""
    if by_position:
        return [name for name in others if not _is_label_for_rows(table[name])]
    whole = len(table) <= HOMEWORK_ROWS or not any(table[name].is_number for name in others)
    return [name for name in others if whole and is_usable(table[name])]


def _is_label_for_rows(column: Column) -> bool:
    return not column.is_number and is_identifier(column)


def _guess_target(table: Table, task: str, by_position: bool) -> str:
    last, able = table.columns[-1], targets(table, task)
    if task == "cluster":
        named = [column for column in able if _is_named_target(column) or column is last]
        named = [column for column in named if not column.is_number]
        return named[0].name if named and len(table.columns) > 2 else ""
    if by_position and (last.is_number or task == "classify"):
        return last.name
    if able:
        return able[0].name
    if task == "regress":
        raise Refusal("No column holds varying numbers to predict. Try the Classify page.")
    for column in reversed(table.columns):
        if len(column.distinct) == 1 and (column is last or not column.is_number):
            only = column.show(column.distinct[0])
            raise Refusal(
                f"{column.name} has only one class ({only}), and a classifier needs at least two. "
                "Add rows of another class, or use the Cluster page."
            )
    raise Refusal(
        f"No column holds between 2 and {MOST_CLASSES} classes to predict. "
        "To predict an amount use the Regress page, and to find groups the Cluster page."
    )


def _settle_axes(
    table: Table,
    task: str,
    target: str,
    others: list[str],
    x: str | None,
    y: str | None,
    by_position: bool,
) -> tuple[str, str]:
    x = x if x in others else None
    y = y if y != x and (y in others or (y == "" and task == "regress")) else None
    if x is not None and task == "classify" and table[x].is_text:
        return x, ""
    if x is not None and y is not None:
        return x, y
    ranked = [] if by_position else suggestions(table, task, table[target] if target else None)
    texts = [name for name in others if table[name].is_text and task == "classify"]
    if x is None and texts and len(others if by_position else ranked) <= by_position:
        return texts[0], ""
    best = [name for pair in ranked for name in pair.names]
    # Identifiers and constant columns are a last resort.
    spare = sorted(
        others, key=lambda name: (_says_nothing(table[name]), not is_usable(table[name]))
    )
    free = [name for name in dict.fromkeys(best + spare) if name not in (x, y)]
    needed = (x is None) + (y is None and task != "regress")
    hopeless = x is None and not by_position and all(_says_nothing(table[name]) for name in free)
    if len(free) < needed or hopeless:
        raise Refusal(
            f"The plot needs {'a column' if task == 'regress' else 'two columns'} of numbers or "
            "categories beside the target, and this table has too few. If its numbers were read "
            "as text, set their type on the Data page."
        )
    x = free.pop(0) if x is None else x
    if y is None:
        y = free[0] if free and (task != "regress" or by_position) else ""
    return x, y


def _says_nothing(column: Column) -> bool:
    return _is_label_for_rows(column) or not len(column.distinct)
