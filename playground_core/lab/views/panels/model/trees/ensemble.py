"""Forests and boosting: their trees and their curves."""

from dataclasses import replace

import numpy as np

from playground_core import ensembles
from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.experiment.evaluate import bootstrap
from playground_core.lab.experiment.evaluate.scores import each
from playground_core.lab.experiment.evaluate.tuning import out_of_bag
from playground_core.lab.experiment.fit.advice import in_our_words
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.main_plot.overlays import View
from playground_core.lab.figures.main_plot.thumbnails import regions_thumbnail, thumbnail
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import PAUSE, Blocks, Chart, form
from playground_core.lab.views.context import FitContext, rows_key
from playground_core.lab.views.panels.model.trees.members import show_member
from playground_core.validation.checks import Array

SHOW_DOUBT = Choice(
    "view.doubt",
    "Plot shows",
    "Disagreement is darkest where the trees differ most.",
    False,
    options={False: "The vote", True: "Disagreement"},
)
_RESAMPLE = Slider("view.resample", "", "", 0, low=0, high=1e9, integer=True)
_WITHOUT_DUPLICATES = (
    "Duplicate rows would leak into the out-of-bag rows, so this forest was refitted without them."
)
_MEMBERS = 6
_PICTURE = (200, 150)
_ONE_TREE = {"model.n_estimators": 1, "model.bootstrap": False, "model.max_features": 1.0}
# A large forest on many rows is slow to refit, and its average settles in fewer resamples.
_FEWEST_RESAMPLES, _MAX_RESAMPLES = 5, 30
_ROWS_TIMES_TREES = 500_000


def pictures(captioned: dict[str, list[str]]) -> text.Html:
    """A grid of captioned pictures. Each is a stack of layers, the lowest first."""
    cells = [
        text.tag(
            "figure", *(text.tag("img", src=layer, alt="") for layer in layers), text.note(caption)
        )
        for caption, layers in captioned.items()
    ]
    return text.tag("div", *cells, class_="pg-pictures")


def members_view(context: FitContext, usual: View) -> View:
    return replace(usual, disagreement=context.chosen(SHOW_DOUBT))


def members_panel(context: FitContext) -> Blocks:
    fit = context.fit
    if not context.scene.is_curve:
        yield form(context.option(SHOW_DOUBT)[1])

    def layers(member: Fit) -> list[str]:
        if context.scene.is_curve:
            return [thumbnail(fit.dataset, member, _PICTURE, 1.3)]
        rows = rows_key(context.state.recipe, fit.dataset)
        dots = context.cache.get("dots", rows, lambda: thumbnail(fit.dataset, None, _PICTURE, 1.3))
        return [regions_thumbnail(member), dots]

    members = context.cached_with_progress(
        "Drawing the trees",
        lambda: [layers(fit.with_model(tree)) for tree in fit.model.estimators_[:_MEMBERS]],
    )
    remark = "The plot averages all the trees. That helps only if they differ from each other."
    if context.threshold is not None:
        remark += " Your threshold applies to that average, not to each tree."
    captioned = {f"Tree {number}": stacked for number, stacked in enumerate(members, 1)}
    yield text.stack(pictures(captioned), text.note(remark))
    yield from show_member(context)


def out_of_bag_panel(context: FitContext) -> Blocks:
    metric = context.scoring.metric
    with in_our_words(context.recipe, context.dataset):
        curve = context.cached_with_progress(
            "Out-of-bag", lambda: out_of_bag(context.recipe, context.fit), context.score_key
        )
    up = charts.score_axis(metric, curve.scores)
    figure = charts.curves(curve.n_trees, {"score": curve.scores}, axis("Trees"), up)
    last = text.score(metric, curve.scores[-1])
    yield text.scores((f"Out-of-bag {metric.name}", last, True))
    yield Chart(
        "out-of-bag", figure, f"Out-of-bag score against the number of trees, ending at {last}."
    )
    yield text.note(
        "Each tree's bootstrap sample leaves out about a third of the rows. Predicting each row "
        "from only the trees that left it out gives a fair score with no test rows.",
        _WITHOUT_DUPLICATES if context.dataset.split.n_duplicates else "",
    )


def stability_panel(context: FitContext) -> Blocks:
    turn, dataset = context.chosen(_RESAMPLE), context.dataset
    recipes = {"One tree": context.recipe.changed(_ONE_TREE), "The forest": context.recipe}
    again = forms.setter("Resample the data", {_RESAMPLE.key: str(turn + 1)}, primary=True)
    yield form(forms.row(again))

    def drawn() -> dict[str, list[str]]:
        resample = bootstrap.resampled(dataset, next(bootstrap.resamples(dataset, turn)))
        samples = {"the data": dataset, "a resample": resample}
        return {
            f"{name}, on {which}": [
                thumbnail(dataset, fit_model(recipe, sample), _PICTURE, 1.3, context.threshold)
            ]
            for name, recipe in recipes.items()
            for which, sample in samples.items()
        }

    yield pictures(context.cached_with_progress("Refitting", drawn, turn, context.threshold))
    yield PAUSE
    work = len(dataset.train) * context.recipe["model.n_estimators"]
    count = min(max(_ROWS_TIMES_TREES // work, _FEWEST_RESAMPLES), _MAX_RESAMPLES)
    spreads = context.cached_with_progress(
        "Resampling",
        lambda: each(list(recipes.values()), lambda recipe: _instability(context, recipe, count)),
        context.threshold,
    )
    rows, called = context.judged
    if dataset.task == "regress":
        shown = [show(spread, 3) for spread in spreads]
        meaning = f"the standard deviation of a prediction for the {len(rows):,} {called}"
    else:
        shown = [text.percent(spread) for spread in spreads]
        meaning = f"the share of the {len(rows):,} {called} on which two fits disagree"
    labels = "Spread of one tree", "Spread of the forest"
    yield text.scores(*((name, one, True) for name, one in zip(labels, shown, strict=True)))
    yield text.note(
        f"The spread is {meaning}, over fits to up to {count} resamples. Lower means less "
        "variance. A resample is a bootstrap sample: training rows drawn with replacement."
    )


def _instability(context: FitContext, recipe: Recipe, count: int) -> float:
    """How much the predictions for the scored rows differ between fits to `count` resamples."""
    dataset, rows = context.dataset, context.judged[0]
    found = bootstrap.refits(
        recipe, dataset, lambda fit: bootstrap.predictions(fit, rows, context.threshold), count
    )
    if dataset.task == "regress":
        return float(np.sqrt(np.var(found - found[0], axis=0, ddof=1).mean()))
    return bootstrap.disagreement(found)


def rows_by_set(context: FitContext) -> dict[str, tuple[Array, Array]]:
    """The model's inputs and the targets of the test rows, if any, and of the training rows."""
    dataset = context.dataset
    return {
        name: (context.fit.prepare(dataset.X[rows]), dataset.model_y(rows))
        for name, rows in (("test", dataset.test), ("training", dataset.train))
        if len(rows)
    }


def stages_panel(context: FitContext) -> Blocks:
    dataset, parts = context.dataset, rows_by_set(context)
    series = {name: ensembles.staged_loss(context.fit.model, *rows) for name, rows in parts.items()}
    name = "Log loss" if dataset.task == "classify" else context.fit.loss_name("Mean squared error")
    stages = np.arange(len(series["training"]))
    figure = charts.curves(stages, series, axis("Stage"), axis(name, rangemode="tozero"))
    yield Chart("stages", figure, f"{name} after each stage.", 300)
    yield text.note(
        "Each stage lowers the training loss. If the test loss turns upwards, the later stages "
        "are overfitting. To choose their number fairly, use Learning curves under Scores."
    )
    yield from show_member(context)
