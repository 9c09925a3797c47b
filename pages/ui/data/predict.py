"""The model's predictions for the table in use, or for a second file."""

import csv
import io
import itertools

import streamlit as st

from pages.ui import writing
from pages.ui.panels.share import download
from pages.ui.visit import Visit
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.downloads import predictions_csv
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.upload import Upload
from playground_core.lab.figures import text

_PREVIEW_ROWS = 8
_MOST_FEATURES = 20
# A second file is most likely saved the way the first was.
_INHERITED = ("decimal", "day_first", "missing")


def show(visit: Visit, recipe: Recipe, dataset: Dataset | None) -> None:
    if dataset is None:
        return
    fit = visit.work.fit(recipe, dataset)
    needed = ", ".join(column.name for column in dataset.features)
    writing.write(
        text.paragraph(
            f"{fit.entry.label}, as set up on the {recipe.task.capitalize()} page. It needs: "
            f"{needed}."
        )
    )
    second = st.file_uploader("Predict a second file with those columns", max_upload_size=50)

    def predict() -> tuple[str, tuple[str, ...]]:
        if second is None:
            return predictions_csv(fit, visit.work.table(recipe), recipe.threshold, is_own=True), ()
        first = recipe.upload.overrides if recipe.upload else {}
        overrides = {name: first[name] for name in _INHERITED if name in first}
        needed = {column.name for column in dataset.features}
        overrides["types"] = {
            name: kind for name, kind in first.get("types", {}).items() if name in needed
        }
        other = Upload.read(second.name, second.getvalue(), overrides)
        return predictions_csv(fit, other.table, recipe.threshold, is_own=False), other.notes

    found, notes = visit.work.cached(
        "predictions", (fit, recipe.threshold, second and second.file_id), predict
    )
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
    writing.write(
        text.title(second.name if second else "This table, with predictions"),
        text.table(preview, kind="pg-preview"),
        *map(text.note, notes),
        text.note(
            "Gaps in the needed columns are filled from the training rows."
            if recipe.get("data.gaps") == "fill"
            else "A row with a gap in a needed column gets no prediction, unless gaps are filled."
        ),
    )
    download("Predictions as CSV", "predictions.csv", lambda: found)
