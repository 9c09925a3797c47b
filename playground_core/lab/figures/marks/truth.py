"""The true function or the Bayes boundary of generated data, drawn over the model."""

import numpy as np

from playground_core.datasets.true_classes import TrueClasses
from playground_core.datasets.true_functions import TrueFunction
from playground_core.datasets.truth import Truth
from playground_core.lab.experiment.evaluate.truth import deciding
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures.basics import Spec, joined, line
from playground_core.lab.figures.main_plot import curves, edges, regions
from playground_core.lab.figures.main_plot.overlays import curve_xs, within_reach
from playground_core.lab.figures.main_plot.points import value_range
from playground_core.lab.figures.palette import DOUBT
from playground_core.numerics.surface import grid_points
from playground_core.validation.checks import Floats

_GRID = 150


def _dashed(xs: Floats, ys: Floats, name: str, dash: str = "9px,4px", width: float = 3) -> Spec:
    return line(xs, ys, DOUBT, width, dash, name, legendrank=1450)


def truth_marks(truth: Truth, fit: Fit, scene: Scene) -> list[Spec]:
    if scene.is_curve:
        xs, ys = curve_xs(scene), np.zeros(1)
    else:
        xs, ys = scene.axis(0, _GRID), scene.axis(1, _GRID)
    X = deciding(scene.dataset, scene.values_at(grid_points(xs, ys)))
    if isinstance(truth, TrueFunction):
        if scene.is_curve:
            return _curves(truth, scene, xs, X)
        levels = np.linspace(*value_range(scene.dataset), 9)[1:-1]
        pieces = regions.level_lines(xs, ys, truth.mean(X).reshape(len(ys), len(xs)), *levels)
        return [_dashed(*joined(pieces), "true contours", width=2)]
    if scene.is_curve:
        return _on_the_line(truth, fit, scene, xs, X)
    scores = truth.log_joint(X).T.reshape(-1, len(ys), len(xs))
    edge = regions.boundary(xs, ys, *regions.winners_and_leads(scores), soften=True)
    return [_dashed(*edge, "Bayes boundary")]


def _curves(truth: TrueFunction, scene: Scene, xs: Floats, X: Floats) -> list[Spec]:
    mean = within_reach(scene, truth.mean(X))
    if truth.without_outliers is None:
        return [_dashed(xs, mean, "true function")]
    plain = within_reach(scene, truth.without_outliers(X))
    return [_dashed(xs, mean, "true mean"), _dashed(xs, plain, "without outliers", "dot", 2)]


def _on_the_line(truth: TrueClasses, fit: Fit, scene: Scene, xs: Floats, X: Floats) -> list[Spec]:
    def decide(tried: Floats) -> Floats:
        rows = deciding(scene.dataset, scene.values_at(tried[:, None]))
        return truth.log_joint(rows).argmax(axis=1)

    marks = [_dashed(*edges.uprights(edges.changes(xs, decide(xs), decide)), "Bayes boundary")]
    classes = scene.dataset.source.classes
    # Only a model that draws a probability has an axis to draw the true one on.
    if curves.draws_probability(fit) and (positive := fit.labels[fit.positive_at]) in classes:
        chances = truth.probabilities(X)[:, classes.index(positive)]
        marks.append(_dashed(xs, chances, "true probability", "dot", 2.4))
    return marks
