"""The row filter: a column, a comparison and a value."""

import operator
from dataclasses import replace

import numpy as np

from playground_core.explanation.phrases import counted, shorten
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import FILTER
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.refusal import Refusal

COLUMN, COMPARISON, VALUE = KEYS = tuple(control.key for control in FILTER)


def comparisons(column: Column) -> tuple[str, ...]:
    """The comparisons that suit the column, by their names in `operator`."""
    return ("eq", "ne", "lt", "le", "gt", "ge") if column.is_number else ("eq", "ne")


def condition(recipe: Recipe) -> str:
    """The filter in words, or nothing until it has both a column and a value."""
    if not recipe.get(COLUMN) or not recipe[VALUE]:
        return ""
    sign = FILTER[1].options[recipe[COMPARISON]]
    return f"{shorten(recipe[COLUMN], 30)} {sign} {shorten(recipe[VALUE], 30)}"


def filtered(recipe: Recipe, table: Table) -> Table:
    """The table with the rows that fail the filter left out. A drawn row always passes."""
    if not condition(recipe):
        return table
    if (column := (table.unmoved or table).by_name.get(recipe[COLUMN])) is None:
        raise Refusal(
            f"There is no column “{recipe[COLUMN]}” to filter by. Choose another.", COLUMN
        )
    if recipe[COMPARISON] not in comparisons(column):
        raise Refusal(f"{column.name} holds categories. Choose “is” or “is not”.", COMPARISON)
    own = column.values[: len(table) - table.n_drawn]
    passes = getattr(operator, recipe[COMPARISON])(own, column.parse(recipe[VALUE]))
    if not passes.any():
        raise Refusal(f"There is no row where {condition(recipe)}. Change the filter.", VALUE)
    failing = tuple(np.flatnonzero(~passes).tolist())
    unmoved = table.unmoved and replace(table.unmoved, filtered_out=failing)
    erased = tuple(sorted({*table.erased, *failing}))
    return replace(table, erased=erased, filtered_out=failing, unmoved=unmoved)


def rows_left_out(recipe: Recipe, table: Table) -> list[str]:
    """A sentence for the rows that were filtered out, and one for those that were erased."""
    notes = []
    if count := len(table.filtered_out):
        notes.append(
            f"{counted(count, 'row')} filtered out, to keep those where {condition(recipe)}."
        )
    # Erasing a point that was drawn or typed only takes it back.
    n_own = len(table) - table.n_drawn
    if count := int(np.searchsorted(table.erased, n_own)) - len(table.filtered_out):
        notes.append(f"{counted(count, 'row')} erased by hand.")
    return notes
