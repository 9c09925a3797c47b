"""Where two of the compared models give different predictions."""

from dataclasses import replace

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue.entry import Picture
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.lab.figures.main_plot import curves, layers, plot, regions
from playground_core.lab.figures.main_plot.overlays import View
from playground_core.lab.figures.main_plot.thumbnails import whole_scene
from playground_core.lab.figures.palette import DOUBT
from playground_core.lab.views import forms, hiding
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.compare.models import fit_all
from playground_core.lab.views.context import Context
from playground_core.lab.views.hiding import AnswerKind
from playground_core.validation.checks import Array
from playground_core.validation.refusal import Refusal

_HELP = "One of the two models."


def compare_two(context: Context, recipe: Recipe, dataset: Dataset) -> Blocks:
    results = {
        slot: result for slot, result in fit_all(context, recipe, dataset).items() if result.scores
    }
    if dataset.task == "cluster" or dataset.is_text:
        why = "text has no plotted columns" if dataset.is_text else "clustering has no target"
        raise Refusal(f"This map needs plotted columns and a target, but {why}.")
    if len(results) < 2:
        raise Refusal("Add at least two models that fit this data, under “Side by side”.")
    names = {slot: result.name for slot, result in results.items()}
    first, second, *_ = names
    first, solid = context.menu("view.solid", "Solid line", _HELP, names, first)
    second, dashed = context.menu("view.dashed", "Dashed line", _HELP, names, second)
    yield form(forms.row(solid, dashed))
    pair = [recipe.compared()[slot] for slot in (first, second)]
    fits = [context.fit_of(own, dataset) for own in pair]
    thresholds = [own.threshold for own in pair]
    scene = whole_scene(dataset)
    layer, verdict = _differences(fits, thresholds, scene)
    yield text.paragraph(verdict)
    figure = plot.main_figure(scene, scene.window, layer, plot.points(scene, fits[0]))
    if not hiding.hides(context, AnswerKind.COMPONENTS):
        figure = plot.with_variance_shares(figure, dataset)
    both = names[first], names[second]
    about = ("{} (solid) against {} (dashed)" if layer.under else "{} against {}").format(*both)
    yield Chart("compared-map", figure, f"{about}: {verdict}", "max(30rem, calc(100vh - 14rem))")


def _differences(
    fits: list[Fit], thresholds: list[float | None], scene: Scene
) -> tuple[layers.Layer, str]:
    count = min(len(scene.grid(fit)[0]) for fit in fits) if not scene.is_curve else 0
    surfaces = [layers.surface(fit, scene, count) for fit in fits]
    xs, ys, _ = surfaces[0]
    lines = []
    for fit, threshold, found, dash in zip(
        fits, thresholds, surfaces, ("solid", "dash"), strict=True
    ):
        if scene.is_curve or fit.dataset.task == "classify":
            main = layers.model_layer(fit, scene, View(threshold, plain=True), found).under[-1]
            lines.append(main | {"line": main["line"] | {"dash": dash}, "showlegend": False})
    first, second = (
        fit.decide(fit.responses, at) for fit, at in zip(fits, thresholds, strict=True)
    )
    if fits[0].dataset.task == "classify":
        maps = [
            fit.decide(found[2].reshape(-1, *found[2].shape[len(scene.dataset.axes) :]), threshold)
            for fit, threshold, found in zip(fits, thresholds, surfaces, strict=True)
        ]
        shade = 0.55 * (maps[0] != maps[1]).reshape(-1, len(xs))
        if scene.is_curve:
            ys, shade = np.array(scene.window[2:]), np.tile(shade, (2, 1))
        differing = np.count_nonzero(first != second)
        verdict = (
            f"They disagree in the purple area, and on {differing:,} of the {len(first):,} rows."
        )
    else:
        verdict = (
            f"On the rows, their predictions are {show(np.abs(first - second).mean(), 3)} apart "
            "on average."
        )
        if scene.is_curve:
            return layers.Layer(under=lines), verdict
        distance = np.abs(surfaces[0][2] - surfaces[1][2])
        shade = distance / (distance.max() or 1)
        verdict += f" The deepest purple is a difference of {show(distance.max(), 3)}."
    layer = layers.Layer([regions.placed(regions.shade_picture(shade, DOUBT), xs, ys)], lines)
    if scene.dataset.is_on_a_line and all(fit.entry.gives_probabilities for fit in fits):
        layer = _with_probabilities(layer, fits, [found[2] for found in surfaces], scene)
    return layer, verdict


def _with_probabilities(
    layer: layers.Layer, fits: list[Fit], answers: list[Array], scene: Scene
) -> layers.Layer:
    """Adds both models' probability curves to a one-feature plot, on one scale."""
    drawn = []
    for fit, found, dash in zip(fits, answers, ("solid", "dash"), strict=True):
        curve = curves.probabilities(fit, scene, View(), found)
        own = [trace for trace in curve.traces if not trace["name"]]
        drawn += [trace | {"line": trace["line"] | {"dash": dash, "width": 2}} for trace in own]
    axis = replace(curve, title=curves.probability_title(fits[0], Picture.probability_title))
    return replace(layer, under=[*drawn, *layer.under], curve=axis)
