"""What each column is to the model, and which class is the positive one."""

import numpy as np

from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.columns.identifiers import is_almost_empty, is_usable
from playground_core.lab.experiment.dataset.dataset import MAX_FEATURES
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import MAX_CLASSES, Column, Table
from playground_core.validation.checks import Ints
from playground_core.validation.refusal import Refusal

# A class is rare if another has more than this many times its rows.
_RARE = 3
_ROWS_TO_BE_RARE = 20


def is_real_table(recipe: Recipe, table: Table) -> bool:
    """Whether it is an upload that needs Set up: not homework, and with over two features."""
    if not recipe.source.is_file or len(table) <= HOMEWORK_ROWS:
        return False
    n_usable = table.remembered("usable", None, lambda: sum(map(_might_be_used, table)))
    return n_usable > 3


def _might_be_used(column: Column) -> bool:
    """A column that is filled for one rare class looks almost empty, and must be seen in Set up."""
    return is_usable(column) or (
        is_almost_empty(column) and column.n_distinct > 2 and column.is_number
    )


def any_class_is_rare(counts: Ints) -> bool:
    # A class of one row can't be tested, and may well be a typing mistake.
    testable = counts[counts > 1]
    return bool(counts.sum() >= _ROWS_TO_BE_RARE and (_RARE * testable < counts.max()).any())


def class_roles(
    recipe: Recipe, target: Column | None, rows: Ints, present: Ints, first_drawn: int
) -> tuple[int, bool]:
    """The positive class, and whether any class is rare."""
    if recipe.task != "classify" or target is None or not len(present):
        return 0, False
    codes, counts = np.unique(target.values[present].astype(int), return_counts=True)
    is_rare = any_class_is_rare(counts)
    names = [target.show(code) for code in codes]
    if recipe["positive"] in names:
        return int(codes[names.index(recipe["positive"])]), is_rare
    # A generator's last class is its rare one, and neither noise nor drawing should change that.
    if recipe["positive"] == "" or recipe.source.maker:
        return int(codes[target.cells(codes).argmax()]), is_rare
    own = target.values[rows[rows < first_drawn]]
    counts = np.array([np.count_nonzero(own == code) for code in codes]) if len(own) else counts
    sizes = np.where(counts > 1, counts, np.inf) if len(codes) > 2 else counts
    return int(codes[np.flatnonzero(sizes == sizes.min())[-1]]), is_rare


def reads_text(recipe: Recipe, table: Table) -> bool:
    """A column with no second beside it is read for its words, unless it holds plain labels."""
    if recipe.task != "classify" or recipe.get("data.y") != "" or not recipe.source.may_hold_text:
        return False
    if (column := table.by_name.get(recipe["data.x"])) is None:
        return False
    others = (c for c in table if c.name not in (column.name, recipe["data.target"]))
    may_be_messages = column.has_phrases and not column.declared
    return column.is_text or (may_be_messages and not any(map(is_usable, others)))


def choose_columns(
    recipe: Recipe, table: Table
) -> tuple[list[Column], tuple[int, ...], Column | None]:
    if recipe.source.maker:
        *plotted, target_name = recipe.source.names
        extra = [column.name for column in table.columns[len(plotted) : -1]]
    else:
        plotted = [name for name in (recipe["data.x"], recipe["data.y"]) if name]
        target_name, extra = recipe["data.target"], recipe["data.extra"]
        # A blank table starts with two features, and an exercise may fill in only the first.
        if recipe.source.is_drawn and table[plotted[0]].filled and not table[plotted[-1]].filled:
            plotted = plotted[:1]
    target = table[target_name] if target_name else None
    if target and recipe.task != "regress":
        target = as_classes(target)
    if reads_text(recipe, table):
        return [table[plotted[0]]], (), target
    if len(plotted) + len(extra) > MAX_FEATURES:
        raise Refusal(f"A model here takes at most {MAX_FEATURES:,} features. Choose fewer.")
    # Tied splits go to the first column, so with several the table's own order counts.
    names = [name for name in table.by_name if name in {*plotted, *extra}] if extra else plotted
    return [table[name] for name in names], tuple(map(names.index, plotted)), target


def as_classes(column: Column) -> Column:
    check_classes(column)
    if not column.is_number:
        return column.alphabetical()  # As the models list their classes.
    return Column(column.name, column.ranks(), tuple(int(label) for label in column.distinct))


def check_classes(column: Column) -> None:
    count = len(column.categories or ()) or column.n_distinct
    if column.is_number and (not column.is_whole or _all_differ(column)):
        raise Refusal(
            f"{column.name} holds {count:,} different numbers, not classes. Predict it on the "
            "Regress page, or set its type to text on the Data page."
        )
    if count > MAX_CLASSES:
        advice = "predict it on the Regress page" if column.is_number else "merge some classes"
        raise Refusal(
            f"{column.name} has {count:,} classes, and the limit is {MAX_CLASSES}. "
            f"Choose another target, or {advice}."
        )


def _all_differ(column: Column) -> bool:
    too_large = (np.abs(column.values) > 1e15).any()
    return bool(too_large) or column.n_distinct == column.filled > 3
