"""Forests and boosting: their trees and their curves."""

from dataclasses import replace

import numpy as np

from playground_core import ensembles
from playground_core.arithmetic import show
from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.experiment.advice import in_our_words
from playground_core.lab.experiment.choices import out_of_bag
from playground_core.lab.experiment.fit import Fit
from playground_core.lab.experiment.fitting import fit_model
from playground_core.lab.experiment.recipe import DATA
from playground_core.lab.experiment.scores import resampled
from playground_core.lab.figures import charts, layers, text
from playground_core.lab.figures.basics import axis
from playground_core.lab.figures.overlays import View
from playground_core.lab.figures.thumbnails import regions_thumbnail, thumbnail
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import (
    Blocks,
    Chart,
    form,
)
from playground_core.lab.views.context import FitContext

SHOW_DOUBT = Choice(
    "view.doubt",
    "Plot shows",
    "Disagreement is darkest where the trees differ most.",
    False,
    options={False: "The vote", True: "Disagreement"},
)
_RESAMPLE = Slider("view.resample", "", "", 0, low=0, high=1e9, integer=True)
_WITHOUT_COPIES = (
    " A tree that drew a row's copy has seen the row, so this forest was regrown on one of each."
)
_MEMBERS = 6
_PICTURE = (200, 150)
_ONE_TREE = {"model.n_estimators": 1, "model.bootstrap": False, "model.max_features": 1.0}


def pictures(captioned: dict[str, list[str]]) -> text.Html:
    """Each picture is a stack of layers, the lowest first."""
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
        rows = context.state.recipe.key(*DATA), len(fit.dataset)
        dots = context.cache.get("dots", rows, lambda: thumbnail(fit.dataset, None, _PICTURE, 1.3))
        return [regions_thumbnail(member), dots]

    members = context.slow(
        "Drawing the trees",
        lambda: [layers(fit.with_model(tree)) for tree in fit.model.estimators_[:_MEMBERS]],
    )
    yield text.stack(
        pictures({f"Tree {number}": stacked for number, stacked in enumerate(members, 1)}),
        text.note(
            "The plot averages them all, which helps only as far as the trees differ."
            + " Your threshold applies to that average, not to each tree."
            * (context.threshold is not None)
        ),
    )


def out_of_bag_panel(context: FitContext) -> Blocks:
    measure = context.scoring.measure
    with in_our_words(context.recipe, context.dataset):
        curve = context.slow(
            "Out-of-bag", lambda: out_of_bag(context.recipe, context.fit), context.score_key
        )
    up = charts.score_axis(measure, curve.scores)
    figure = charts.curves(curve.n_trees, {"score": curve.scores}, axis("Trees"), up)
    last = text.score(measure, curve.scores[-1])
    yield text.stack(text.scores((f"Out-of-bag {measure.name}", last, True)))
    yield Chart(
        "out-of-bag", figure, f"Out-of-bag score against the number of trees, ending at {last}."
    )
    yield text.stack(
        text.note(
            "Each tree's resample leaves out about a third of the rows. Predicting each row from "
            "only the trees that left it out gives a fair score with no test rows."
            + _WITHOUT_COPIES
            * bool(context.dataset.split.n_copies)
        )
    )


def stability_panel(context: FitContext) -> Blocks:
    turn = context.chosen(_RESAMPLE)
    yield form(
        forms.row(forms.setter("Resample the data", {_RESAMPLE.key: str(turn + 1)}, primary=True)),
    )

    def compare() -> dict[str, list[str]]:
        found = {}
        for name, recipe in (
            ("One tree", context.recipe.changed(_ONE_TREE)),
            ("The forest", context.recipe),
        ):
            before = fit_model(recipe, context.dataset)
            after = fit_model(recipe, resampled(context.dataset, turn))
            captions = "on the data", f"resampled: {_change(context, before, after)}"
            for caption, fit in zip(captions, (before, after), strict=True):
                found[f"{name}, {caption}"] = [
                    thumbnail(context.dataset, fit, _PICTURE, 1.3, context.threshold)
                ]
        return found

    yield text.stack(
        pictures(context.slow("Refitting", compare, turn, context.threshold)),
        text.note(
            "A resample draws as many training rows again, with replacement. Press it a few "
            "times, and compare how far each picture moves."
        ),
    )


def _change(context: FitContext, before: Fit, after: Fit) -> str:
    answers = [layers.surface(fit, context.scene, 60)[2] for fit in (before, after)]
    if context.dataset.task == "regress":
        return f"it moves by {show(np.abs(answers[0] - answers[1]).mean(), 2)} on average"
    first, second = (
        fit.decide(found.reshape(-1, found.shape[-1]), context.threshold)
        for fit, found in zip((before, after), answers, strict=True)
    )
    return f"{text.percent(np.mean(first != second))} of the plot changes class"


def stages_panel(context: FitContext) -> Blocks:
    fit, dataset = context.fit, context.dataset
    parts = {"test": dataset.test, "training": dataset.train}
    series = {
        name: ensembles.staged_loss(fit.model, fit.prepare(dataset.X[rows]), dataset.y[rows])
        for name, rows in parts.items()
        if len(rows)
    }
    name = "Log loss" if dataset.task == "classify" else "Mean squared error"
    stages = np.arange(len(series["training"]))
    figure = charts.curves(stages, series, axis("Stage"), axis(name, rangemode="tozero"))
    yield Chart("stages", figure, f"{name} after each stage.", 300)
    yield text.stack(
        text.note(
            "Each stage aims at the training loss. If the test loss turns upwards, the later "
            "stages are fitting noise. To choose their number fairly, use Curves under Scores."
        )
    )
