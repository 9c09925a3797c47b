"""The table that a recipe's source gives."""

import numpy as np

from playground_core.lab.experiment.columns.missing_codes import read_codes, without_codes
from playground_core.lab.experiment.dataset.row_filter import filtered
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import LETTERS, Column, Table
from playground_core.validation.refusal import Refusal

NEEDS_FILE = "This experiment uses a file, which never travels in a link. Upload it to go on."


def source_table(recipe: Recipe) -> Table:
    """The source's table, with the user's drawing on it and their filter applied."""
    source, edits = recipe.source, recipe["data.points"]
    if source.is_file:
        if recipe.upload is None:
            raise Refusal(NEEDS_FILE, "data.digest")
        table = recipe.upload.table
        table = without_codes(table, read_codes(recipe["data.missing"], table))
    elif source.is_drawn and not edits.columns:
        return blank_paper(recipe.task)
    else:
        table = Table.of(source.columns(recipe.source_params))
    return filtered(
        recipe, table.edited(edits.with_signs_as_numbers() if source.is_drawn else edits)
    )


def blank_paper(task: str) -> Table:
    names = ("x", "y") if task == "regress" else ("x₁", "x₂")
    labels = [Column("class", np.empty(0), LETTERS[:2])] if task == "classify" else []
    return Table((*(Column(name, np.empty(0)) for name in names), *labels))
