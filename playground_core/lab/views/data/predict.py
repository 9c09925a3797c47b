"""The model's predictions for the table in use, or for a second file."""

import csv
import io
import itertools
import json

from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.downloads import predictions_csv
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.lab.state import events
from playground_core.lab.state.state import File
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import (
    Blocks,
    FileBox,
    form,
)
from playground_core.lab.views.context import Context, FitContext
from playground_core.lab.views.data import reading

FILE_NAME = "predictions.csv"
_PREVIEW_ROWS = 8
_MOST_FEATURES = 20
# A second file is most likely saved the way the first was.
_INHERITED = ("decimal", "day_first", "missing", "as_version_1")


def second_file(context: FitContext) -> File | None:
    """On this page only. Under its own overrides lie those that it takes from the first file."""
    second = context.state.work.second
    if second is None or context.state.page != "data":
        return None
    first = context.recipe.upload.overrides if context.recipe.upload else {}
    overrides = {name: first[name] for name in _INHERITED if name in first}
    needed = {column.name for column in context.dataset.features}
    types = {name: kind for name, kind in first.get("types", {}).items() if name in needed}
    overrides |= ({"types": types} if types else {}) | second.overrides
    return File(second.digest, json.dumps(overrides, sort_keys=True) if overrides else "")


def predictions(context: FitContext) -> str:
    second, threshold = second_file(context), context.recipe.threshold

    def predict() -> str:
        table = context.tables.upload(second).table if second else context.table
        return predictions_csv(context.fit, table, threshold, is_own=second is None)

    return context.cached("predictions", predict, threshold, second)


def show(context: Context, recipe: Recipe, dataset: Dataset | None) -> Blocks:
    if dataset is None:
        return
    fitted = context.fitted(dataset)
    fit, second = fitted.fit, second_file(fitted)
    needed = ", ".join(column.name for column in dataset.features)
    yield text.stack(
        text.paragraph(
            f"{fit.entry.label}, as set up on the {recipe.task.capitalize()} page. It needs: "
            f"{needed}."
        )
    )
    yield FileBox(is_for_second=True)
    upload = reading.readable(context, second) if second else None
    if second is not None:
        overrides = reading.override_fields(context, second, upload, second=True)
        yield form(
            forms.row(forms.button("Back to this table", events.DropSecond())),
            forms.fold("Read the second file another way", *overrides),
        )
    found = predictions(fitted)
    names, *rows = itertools.islice(csv.reader(io.StringIO(found[:200_000])), _PREVIEW_ROWS + 1)
    # Of the table's own columns, the first often names the row.
    telling = {
        column.name for column in (*dataset.features[:_MOST_FEATURES], dataset.target) if column
    }
    added = max(at for at, name in enumerate(names) if name.startswith(("predicted ", "cluster")))
    preview = {
        name + " " * at: [text.shorten(row[at], 30) for row in rows if len(row) > at]
        for at, name in enumerate(names)
        if at == 0 or at >= added or name in telling or name == "set"
    }
    yield text.stack(
        text.title(upload.name if upload else "This table, with predictions"),
        text.table(preview, kind="pg-preview"),
        *map(text.note, upload.notes if upload else ()),
        text.note(
            "Gaps in the needed columns are filled from the training rows."
            if recipe.get("data.gaps") == "fill"
            else "A row with a gap in a needed column gets no prediction, unless gaps are filled."
        ),
    )
    yield form(forms.row(forms.download("Predictions as CSV", FILE_NAME)))
