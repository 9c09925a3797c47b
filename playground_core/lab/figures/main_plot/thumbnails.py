"""Small pictures of data, and of fits, as PNG."""

from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene, frame, held_values, positions
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures.main_plot import layers, messages, regions
from playground_core.lab.figures.main_plot.points import value_range
from playground_core.lab.figures.palette import rgb, style, value_colours
from playground_core.validation.checks import Array, Floats

_MAX_DOTS = 300
_GRID = 110
# Drawn larger and then shrunk, for smooth edges.
_OVERSAMPLING = 2


def whole_scene(dataset: Dataset) -> Scene:
    return Scene(dataset, frame(dataset), held_values(dataset, ()))


def thumbnail(
    dataset: Dataset,
    fit: Fit | None = None,
    size: tuple[int, int] = (220, 170),
    dot: float = 2.4,
    threshold: float | None = None,
) -> str:
    scene = whole_scene(dataset)
    large = size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING
    picture = Image.new("RGBA", large)
    corner, span = np.array(scene.window[::2]), np.ptp(np.reshape(scene.window, (2, 2)), axis=1)

    def pixels(points: Floats) -> Floats:
        return ([0, 1] + [1, -1] * (points - corner) / span).clip(-9, 9) * large

    if fit is not None and fit.has_regions:
        xs, _, answers = layers.surface(fit, scene, _GRID)
        if dataset.is_on_a_line:
            picture = layers.line_picture(fit, answers, threshold).convert("RGBA").resize(large)
            if fit.entry.gives_probabilities and dataset.task == "classify":
                shown = [fit.positive_at] if len(fit.labels) == 2 else range(len(fit.labels))
                for at in shown:
                    colour = rgb(style(dataset.colours(fit.labels)[at]).colour)
                    curve = pixels(np.column_stack([xs, answers[:, at]])).ravel().tolist()
                    ImageDraw.Draw(picture).line(curve, colour, 2 * _OVERSAMPLING, "curve")
        elif scene.is_curve:
            curve = pixels(np.column_stack([xs, answers])).ravel().tolist()
            ImageDraw.Draw(picture).line(curve, rgb(style(1).colour), 3 * _OVERSAMPLING, "curve")
        else:
            picture = _regions(fit, answers, threshold).convert("RGBA")
            picture = picture.resize(large, Image.Resampling.BILINEAR)

    rows = np.random.default_rng(0).permutation(len(dataset))[:_MAX_DOTS]
    places, colours = pixels(positions(dataset, fit)[rows]), _colours(dataset, fit)
    pen = ImageDraw.Draw(picture)
    radius = dot * _OVERSAMPLING * (1.8 if len(dataset) < 30 else 1)
    for row, (x, y) in zip(rows, places, strict=True):
        if np.isfinite(x + y):
            pen.ellipse([x - radius, y - radius, x + radius, y + radius], colours[row])
    return regions.png(picture.reduce(_OVERSAMPLING).quantize(64))


def _regions(fit: Fit, answers: Array, threshold: float | None = None) -> Image.Image:
    if fit.dataset.task == "regress":
        return regions.value_picture(answers, *value_range(fit.dataset))
    return layers.class_picture(fit, answers, threshold)[0]


def regions_thumbnail(fit: Fit) -> str:
    """A picture of the regions alone, to put under a picture of the points."""
    return regions.png(_regions(fit, layers.surface(fit, whole_scene(fit.dataset), _GRID)[2]))


def words_thumbnail(fit: Fit, size: tuple[int, int]) -> str:
    """Messages by their two class scores, drawn as if those were features."""
    scores = messages.class_scores(fit, fit.dataset.X)
    scores = np.maximum(scores, scores[np.isfinite(scores)].min())
    columns = tuple(Column("score", column) for column in scores.T)
    return thumbnail(replace(fit.dataset, features=columns, axes=(0, 1)), size=size)


def _colours(dataset: Dataset, fit: Fit | None) -> list[tuple[int, ...]]:
    if dataset.task == "regress" and len(dataset.axes) == 2:
        low, high = value_range(dataset)
        return [
            tuple(map(int, colour))
            for colour in value_colours((dataset.y - low) / (high - low or 1))
        ]
    if dataset.task == "classify":
        codes = dataset.colours(dataset.y)
    elif dataset.task == "cluster" and fit is not None:
        codes = fit.model.labels_
    else:
        codes = np.zeros(len(dataset), int)
    known = {code: rgb(style(code).colour) for code in set(codes.tolist())}
    return [known[code] for code in codes.tolist()]


@cache
def source_thumbnail(task: str, source: str) -> str:
    """The icon of a generated data set. It holds no visitor's data, so all can share it."""
    recipe, _ = Recipe.read(task, {"data": source, "data.n_samples": 140, "split.test_size": 0})
    if recipe.source.icon_noise != 1:
        recipe = recipe.changed({"data.noise": recipe["data.noise"] * recipe.source.icon_noise})
    dataset = build_dataset(recipe, source_table(recipe))
    unframed = replace(dataset, source=replace(recipe.source, window=None))
    return thumbnail(unframed, size=(96, 72), dot=2)
