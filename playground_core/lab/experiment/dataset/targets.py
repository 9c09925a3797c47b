"""Guesses the target of a new table, and the task that a target calls for."""

import numpy as np

from playground_core.lab.experiment.columns.identifiers import (
    is_almost_empty,
    is_identifier,
    is_named_identifier,
    is_named_measurement,
    is_usable,
    name_words,
)
from playground_core.lab.experiment.dataset.distance_table import distance_table
from playground_core.lab.experiment.dataset.roles import check_classes
from playground_core.lab.experiment.tables.table import MAX_CLASSES, Column, Table
from playground_core.validation.refusal import Refusal

_CLASS_WORDS = {"class", "label", "target", "cluster", "species"}
_TARGET_WORDS = _CLASS_WORDS | {
    *("outcome", "response", "result", "category", "diagnosis", "survived", "churn", "quality"),
    *("price", "sales"),
}
_LABEL_WORDS = {"true", "actual", "id", "code"}
_MAX_NUMBERED_CLASSES = 10


def targets(table: Table, task: str) -> list[Column]:
    """The columns that the task could predict, the likeliest first."""
    if task == "regress":
        able = [column for column in table if column.is_number and column.n_distinct > 1]
    else:
        able = [column for column in table if _holds_classes(column)]
    filled = [column for column in table if not is_almost_empty(column)]
    telling = [column for column in filled if not (column.is_number and is_identifier(column))]

    def likelihood(column: Column) -> tuple[bool, ...]:
        has_many_values = column.n_distinct > min(10, len(table) / 2)
        suits = has_many_values if task == "regress" else not column.is_number
        # Of a label and a message, the message varies more, however short it is.
        is_message = len(telling) == 2 and column.has_phrases
        is_message = is_message and any(c.n_distinct < column.n_distinct for c in telling)
        is_message |= column.is_text and not column.declared
        is_when = bool(column.origin) or (task == "regress" and name_words(column.name) == ["year"])
        usable = not is_identifier(column) and not is_when and not is_message
        named = is_named_target(column, table, task)
        at_end = column in filled[-1:] and (suits or task != "regress")
        return column in filled, usable, named, at_end, suits

    return sorted(able, key=likelihood, reverse=True)


def _holds_classes(column: Column) -> bool:
    try:
        check_classes(column)
    except Refusal:
        return False
    return column.n_distinct > 1 and not column.origin


def likely_targets(table: Table, task: str) -> list[Column]:
    """Those that may be taken for the target unasked."""

    def is_likely(column: Column) -> bool:
        count = column.n_distinct
        if is_almost_empty(column) and not is_named_target(column, table, task):
            return False
        if task == "regress":
            return not (is_named_identifier(column) and np.ptp(column.distinct) < 2 * count)
        if count <= 2 or _CLASS_WORDS.intersection(name_words(column.name)):
            return True
        # Classes recur. Names and dates don't, and measurements do only now and then.
        return count <= column.filled / 2 if column.is_number else count < max(0.9 * len(table), 4)

    return list(filter(is_likely, targets(table, task)))


def is_named_target(column: Column, table: Table, task: str) -> bool:
    words = name_words(column.name)
    if task == "regress" and column.n_distinct <= 2:
        return False
    if _TARGET_WORDS.intersection(words) or "y" not in words:
        return bool(_TARGET_WORDS.intersection(words))
    # Beside x, y is a coordinate if there are classes to find over the plane, or a z.
    twin = [("z" if task == "regress" else "x") if word == "y" else word for word in words]
    has_twin = any(name_words(other.name) == twin for other in table)
    last = table.columns[-1]
    return not has_twin or (task != "regress" and not (column is not last and _holds_classes(last)))


def possible_tasks(column: Column) -> list[str]:
    """The tasks that could predict this column, the likeliest first."""
    count = column.n_distinct
    tasks = ["regress"] if column.is_number and count > 1 else []
    if not _holds_classes(column):
        return tasks
    # Whole numbers are classes if they are few and small, as ratings are and prices are not.
    are_codes = count <= _MAX_NUMBERED_CLASSES and np.abs(column.distinct).max() <= MAX_CLASSES
    is_named = bool(_CLASS_WORDS.intersection(name_words(column.name)))
    are_classes = count == 2 or is_named or (are_codes and not is_named_measurement(column))
    return ["classify", *tasks] if are_classes else [*tasks, "classify"]


def task_for(column: Column) -> str:
    if not (tasks := possible_tasks(column)):
        raise Refusal(
            f"{column.name} can't be predicted: a target needs numbers that vary, or from 2 to "
            f"{MAX_CLASSES} classes."
        )
    return tasks[0]


def likely_target(table: Table) -> Column | None:
    """The column to preselect: one that is named as a target, or else the last or the first."""
    if distance_table(table):
        return None
    able = {
        column.name: task
        for task in ("classify", "regress")
        for column in likely_targets(table, task)
        if task == task_for(column) and not is_identifier(column) and not column.origin
    }
    filled = [column for column in table if is_usable(column) or column.is_text]
    named = [c for c in table if c.name in able and is_named_target(c, table, "classify")]
    # Of a label and a message, the target is the one with fewer values.
    ends = [c for c in (*filled[-1:], *filled[:1]) if c.name in able]
    if len(filled) == 2 and all(not column.is_number for column in filled):
        ends.sort(key=lambda column: column.n_distinct)
    others = [table[name] for name in reversed(table.by_name) if name in able]
    target = next(iter([*reversed(named), *ends, *others]), None)
    has_feature = any(column is not target or not column.is_number for column in filled)
    return target if has_feature else None


def guess_target(table: Table, task: str, by_position: bool) -> str:
    last = table.columns[-1]
    able = likely_targets(table, task)
    if task == "cluster":
        labels = [column.name for column in able if _are_true_labels(column, table)]
        has_feature = any(c.is_number and c.name not in labels[:1] for c in table)
        return labels[0] if labels and (len(table.columns) > 2 or has_feature) else ""
    if by_position and (last.is_number or task == "classify"):
        return last.name
    if able:
        return able[0].name
    if task == "regress":
        but = ", other than an id" if any(map(is_named_identifier, table)) else ""
        raise Refusal(f"No column holds varying numbers to predict{but}. Try the Classify page.")
    for column in reversed(table.columns):
        if column.n_distinct == 1 and (column is last or not column.is_number):
            only = column.show(column.distinct[0])
            raise Refusal(
                f"{column.name} has only one class ({only}), and a classifier needs at least two. "
                "Add rows of another class, or use the Cluster page."
            )
    raise Refusal(
        f"No column holds between 2 and {MAX_CLASSES} classes that recur. "
        "To predict a number use the Regress page, and to find groups the Cluster page."
    )


def _are_true_labels(column: Column, table: Table) -> bool:
    words, is_last = set(name_words(column.name)), column is table.columns[-1]
    if column.is_number:  # A “ticket class” among the features is one of them.
        return bool(words & _CLASS_WORDS) and (is_last or words <= _CLASS_WORDS | _LABEL_WORDS)
    return is_named_target(column, table, "classify") or is_last
