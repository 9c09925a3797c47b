"""Pairs of columns ranked by how well they predict, and the cost of using only two columns."""

import json
from typing import Any

from playground_core.lab.experiment.columns.identifiers import is_usable
from playground_core.lab.experiment.dataset import guess
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.evaluate.tuning import all_against_plotted
from playground_core.lab.experiment.recipe.recipe import DATA, FIT, SCORE, Recipe
from playground_core.lab.experiment.tables.table import Table
from playground_core.lab.figures import text
from playground_core.lab.figures.main_plot.thumbnails import thumbnail
from playground_core.lab.state import events
from playground_core.lab.state.changes.components import AS_AXES, with_components
from playground_core.lab.views import forms, verdicts
from playground_core.lab.views.blocks import PAUSE, Blocks, form
from playground_core.lab.views.context import Context
from playground_core.validation.refusal import Refusal

_SHOWN = 12
_THUMBNAIL_ROWS = 400
_PCA_ROWS = 2000
_PCA = [AS_AXES, AS_AXES]


def show(context: Context, recipe: Recipe, dataset: Dataset | None) -> Blocks:
    table = context.table
    if dataset is None:
        return
    if recipe.source.maker or dataset.is_text or len(table.columns) <= 2:
        yield text.stack(
            text.paragraph(
                "This data has no other columns to choose from. Pick a real table, or upload one."
            )
        )
        return
    key = table, recipe.task, recipe["data.target"], recipe.get("score")
    plain = recipe.changed({"data.components": None})
    tiles = context.cache.get("pairs", key, lambda: _tiles(plain, table))
    key_of_pca = recipe.key(*DATA, "prep.scaling", "prep.ddof")
    tiles = tiles + context.cache.get("pca-tile", key_of_pca, lambda: _pca_tile(context, recipe))
    value = json.dumps(
        [recipe["data.x"], recipe["data.y"]] if not recipe["data.components"] else _PCA
    )
    how = (
        "how clearly they fall into groups"
        if recipe.task == "cluster"
        else f"how well nearest neighbours predict {recipe['data.target']}"
    )
    yield text.stack(
        text.note(
            f"Ranked by {how}, on a sample of the rows. Columns with few values rank a little "
            "lower, as their points pile up. Click one to plot it."
        )
    )
    yield form(
        {
            "kind": "tiles",
            "key": "pair",
            "label": "Columns to plot",
            "options": tiles,
            "value": value,
            "bare": True,
            **forms.sends(events.PlotColumns()),
        },
    )
    if recipe.task != "cluster":
        yield PAUSE
        with context.progress("Comparing columns"):
            lost = context.cache.get(
                "all-columns", recipe.key(*FIT, *SCORE), lambda: _against_all_columns(plain, table)
            )
        yield text.stack(*lost)


def _tiles(recipe: Recipe, table: Table) -> list[Any]:
    target = table.by_name.get(recipe["data.target"])
    metric = {"classify": "accuracy", "regress": "R²", "cluster": "silhouette"}[recipe.task]
    chosen = recipe.get("score", "auto")
    if recipe.task == "classify" and target and guess.ranks_balanced(target, chosen):
        metric = "balanced accuracy"
    tiles = []
    for pair in guess.suggestions(table, recipe.task, target, chosen)[:_SHOWN]:
        x, y = (*pair.names, "")[:2]
        plotted = recipe.changed({"data.x": x, "data.y": y, "data.extra": (), "data.gaps": "drop"})
        picture = thumbnail(
            build_dataset(plotted, table, _THUMBNAIL_ROWS), size=(170, 100), dot=1.7
        )
        score = f"{pair.score:.0%}" if recipe.task == "classify" else f"{pair.score:.2f}"
        label = " × ".join(text.shorten(name, 26) for name in pair.names)
        tiles.append(
            [json.dumps([x, y]), label, {"image": picture, "detail": f"{metric} about {score}"}]
        )
    return tiles


def _pca_tile(context: Context, recipe: Recipe) -> list[Any]:
    """The tile that plots the principal components, if there are more than two features."""
    try:
        changes = with_components(recipe, {"data.x": AS_AXES}, context.tables)
        dataset = build_dataset(recipe.changed(changes), context.table, _PCA_ROWS)
    except Refusal:
        return []
    if dataset.projection is None or len(dataset.given) < 3:
        return []
    detail = f"about {dataset.projection.share(len(dataset.axes)):.0%} of the variance"
    look = {"image": thumbnail(dataset, size=(170, 100), dot=1.7), "detail": detail}
    return [[json.dumps(_PCA), f"PCA of {len(dataset.given)} features", look]]


def _against_all_columns(recipe: Recipe, table: Table) -> list[text.Html]:
    taken = recipe["data.target"], recipe["data.x"], recipe["data.y"]
    others = [
        column.name
        for column in table
        if column.name not in taken and is_usable(column, recipe.task)
    ]
    # Missing values are filled in, or a mostly empty column would drop most of the rows.
    everything = recipe.changed({"data.extra": others, "data.gaps": "fill"})
    whole = build_dataset(everything, table)
    if not whole.hidden:
        return []
    metric = Scoring.of(everything, whole).metric
    every, two = all_against_plotted(everything, whole)
    return [
        text.title("Do the other columns help?"),
        text.scores(
            ("Plotted columns alone", text.score(metric, two.value), True),
            (f"All {len(whole.features)} usable columns", text.score(metric, every.value), True),
        ),
        text.paragraph(verdicts.more_columns(metric, whole, every, two)),
        text.note(
            f"{recipe.entry.label}, on the same folds, with missing values filled in. To fit on "
            "more columns, open “More data settings”."
        ),
    ]
