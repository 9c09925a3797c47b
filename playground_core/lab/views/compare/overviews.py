"""The compared models on every generated shape, and all the algorithms in one table."""

from typing import Any

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.data.sources import sources_for
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.evaluate.scores import Scoring, headline_scores
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.recipe.recipe import SCORE, Recipe
from playground_core.lab.figures import text
from playground_core.lab.figures.main_plot.thumbnails import thumbnail
from playground_core.lab.views.blocks import Blocks
from playground_core.lab.views.compare.models import model_name
from playground_core.lab.views.context import Context
from playground_core.validation.refusal import Refusal

_GALLERY_ROWS = 200


def gallery(context: Context, recipe: Recipe, dataset: Dataset) -> Blocks:
    """The chosen models on every generated shape, each at its own defaults."""
    sources = [
        source for source in sources_for(recipe.task).values() if source.maker and source.window
    ]
    recipes = list(recipe.compared().values())
    if not recipes:
        raise Refusal("Add a model under “Side by side”.")
    metric = None if recipe.task == "cluster" else Scoring.of(recipe, dataset).metric
    recipes = [own.changed({"score": metric.id}) if metric else own for own in recipes]

    def cell(pair: tuple[Recipe, str]) -> text.Html:
        own, source = pair
        kept = {"data.n_samples": _GALLERY_ROWS, "prep.scaling": own["prep.scaling"]}
        own = own.changed({"data": source, **kept}, ("data.", "split.", "positive"))
        try:
            fit = fit_model(own, build_dataset(own, source_table(own)))
        except Refusal:
            return text.note("Cannot fit this data")
        scores = headline_scores(own, fit)
        score = (
            text.score(metric, scores["test"]) if metric else text.decimal(scores["adjusted_rand"])
        )
        picture = text.tag(
            "img",
            src=thumbnail(fit.dataset, fit, (150, 115), 1.4, threshold=own.threshold),
            alt=f"{own.entry.label} on {own.source.label}",
        )
        return text.joined(picture, score)

    name = f"test {metric.name}" if metric else "adjusted Rand index"
    keys = [own.key("model", "prep.", *SCORE) for own in recipes]
    pairs = {
        (recipe.task, key, source.id): (own, source.id)
        for key, own in zip(keys, recipes, strict=True)
        for source in sources
    }

    def table(found: list[text.Html]) -> Blocks:
        cells, waiting = dict(zip(pairs, found, strict=False)), text.tag("div", class_="pg-waiting")
        columns: dict[str, Any] = {"": [model_name(own, recipe) for own in recipes]}
        for source in sources:
            columns[source.label] = [
                cells.get((recipe.task, key, source.id), waiting) for key in keys
            ]
        yield text.table(columns, kind="pg-gallery")
        yield text.note(f"Under each picture is its {name}, on {_GALLERY_ROWS} generated rows.")

    yield from table(context.one_by_one("Drawing the gallery", pairs, cell, table, len(pairs)))


def algorithms(context: Context, recipe: Recipe, dataset: Dataset) -> Blocks:
    entries = [
        entry for task in ("classify", "regress", "cluster") for entry in models_for(task).values()
    ]
    abouts = [entry.about for entry in entries]
    columns = {
        "algorithm": [entry.label for entry in entries],
        "task": [entry.task for entry in entries],
        "boundary or curve": [about.shape for about in abouts],
        "cost to train": [about.training_cost for about in abouts],
        "cost to predict": [about.prediction_cost for about in abouts],
        "needs scaling": ["Yes" if entry.inputs.needs_scaling else "No" for entry in entries],
        "interpretable": [about.readable for about in abouts],
        "kind": [about.kind for about in abouts],
    }
    yield text.table(columns, kind="pg-long")
    yield text.note(
        "n is the number of rows, d of features, and k of clusters. A generative model "
        "learns the distribution of each class; a discriminative one learns only to predict."
    )
