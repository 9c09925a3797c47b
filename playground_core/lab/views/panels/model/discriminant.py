"""Discriminant analysis: Fisher's direction, and each class's mean and covariance."""

from functools import partial
from typing import Any

import numpy as np

from playground_core.discriminant.explain.prediction import (
    MAX_FEATURES,
    first_few_remark,
    matrix_table,
)
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import positions
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, line, segments, upright, xy
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.main_plot.points import plotted_rows
from playground_core.lab.figures.palette import ACCENT, MUTED, style
from playground_core.lab.views.blocks import Blocks, Chart
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.scores.confusion import class_labels
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

_BINS = 36
_MAX_DROPS = 60
_MAX_WEIGHTS = 12
_MAX_MATRICES = 6


def fisher_panel(context: FitContext) -> Blocks:
    fit, dataset, model = context.fit, context.dataset, context.fit.model
    w, ratios = model.gaussians_.fisher_directions()
    if not ratios.any():
        raise Refusal("The classes have the same mean, so no direction separates them.")
    along, codes = model.transform(fit.X_train), dataset.colours(fit.y_train)
    histograms = _histograms(fit, along[:, 0], cut := _cut(context))
    yield Chart("fisher", histograms, "Each class's training rows along Fisher's direction.", 190)
    if w.shape[1] > 1:
        every = len(along) // 1500 + 1
        dots = charts.class_marks(along[::every, :2], codes[::every], 6)
        plane = figure(dots, axis("first direction"), axis("second direction", scaleanchor="x"))
        yield Chart("fisher-plane", plane, "The training rows on the two best directions.", 230)
    shares = model.explained_variance_ratio_
    shown = np.sort(np.argsort(-np.abs(w[:, 0]) * fit.X_train.std(axis=0))[:_MAX_WEIGHTS])
    columns: dict[str, Any] = {"": [*(fit.names.features[j] for j in shown), "between / within"]}
    for at, name in enumerate(["first", "second"][: w.shape[1]]):
        title = "w" if w.shape[1] == 1 else f"{name} ({text.percent(shares[at])})"
        columns[title] = [*w[shown, at], ratios[at]]
    yield text.table(columns, marked=[len(shown)], is_part=len(w) > len(shown))
    yield text.note(
        "Along w, the ratio of between-class to within-class variance is greatest. One "
        "unit is one within-class standard deviation.",
        "The dashed line is the decision boundary." if cut is not None else "",
        "Each percentage is that direction's share of the separation." if w.shape[1] > 1 else "",
        f"The {_MAX_WEIGHTS} weights that matter most are shown." if len(w) > len(shown) else "",
    )


def _cut(context: FitContext) -> float | None:
    """The decision boundary's place along Fisher's direction, if there are two classes."""
    fit, gaussians = context.fit, context.fit.model.gaussians_
    if len(fit.labels) != 2 or np.isinf(needed := context.log_odds):
        return None
    first, second = fit.model.transform(gaussians.means)[:, 0]
    head_start = gaussians.log_priors[1] - gaussians.log_priors[0]
    return float((first + second) / 2 + (needed - head_start) / (second - first))


def _histograms(fit: Fit, along: Floats, cut: float | None) -> Spec:
    width = np.ptp(along) / _BINS or 1.0
    # The boundary is an edge between two bins, so no bar has rows of both predictions.
    start = cut if cut is not None and along.min() < cut < along.max() else along.min()
    middles = start + (np.floor((along - start) / width) + 0.5) * width
    bars = charts.class_bars(fit, middles, fit.y_train, np.ones(len(along)), width)
    bars = [bar | {"opacity": 0.6} for bar in bars]
    shapes = [upright(start, dash="dash")] if start == cut else []
    across, up = axis("along Fisher's direction"), axis("Rows", tickformat=",~r")
    return figure(bars, across, up, shapes=shapes, barmode="overlay")


def fisher_marks(context: FitContext) -> list[Spec]:
    """The direction through the mean of all rows, and where each training row lands on it."""
    fit, scene, dataset = context.fit, context.scene, context.dataset
    w, ratios = fit.model.gaussians_.fisher_directions()
    if not scene.is_plain(fit) or not ratios.any():
        return []
    centre = np.asarray(scene.to_plot(fit, fit.model.xbar_[None]))
    w = w[:, 0] / (fit.scaler.divisor_ if fit.scaler else 1)
    spans = np.ptp(np.reshape(scene.window, (2, 2)), axis=1)
    # Where the axes have unlike units, a right angle is one on the screen.
    heading = w if dataset.source.same_units else w * spans * spans
    heading = heading / (heading @ w)
    rows = np.intersect1d(dataset.train, plotted_rows(dataset))
    places = positions(dataset, fit)[rows]
    along = (places - centre) @ w
    feet, codes = centre + along[:, None] * heading, dataset.colours(dataset.y[rows])
    ends = centre + np.array([[-2], [2]]) / np.abs(heading / spans).max() * heading
    drops = [line(*segments(places, feet), MUTED, 0.7, "dot")] if len(rows) <= _MAX_DROPS else []
    # The projections are ticks parallel to the boundary, since dots would look like rows.
    tick = np.array([-w[1], w[0]])
    tick *= 0.014 / np.hypot(*tick / spans)
    ticks = [
        line(*segments(feet[codes == at] - tick, feet[codes == at] + tick), style(at).colour, 1.3)
        for at in np.unique(codes).tolist()
    ]
    return [line(*xy(ends), ACCENT, 2, name="Fisher's direction", legendrank=1500), *drops, *ticks]


def distributions_panel(context: FitContext) -> Blocks:
    fit, model, features = context.fit, context.fit.model, context.fit.names.features
    gaussians, labels = model.gaussians_, class_labels(context, fit.labels)
    means: dict[str, Any] = {"class": labels, "prior": gaussians.priors}
    means |= {f"{name} ": gaussians.means[:, j] for j, name in enumerate(features[:MAX_FEATURES])}
    table = partial(text.table, is_part=len(features) > MAX_FEATURES)
    yield text.stack(text.title("Priors and means"), table(means))
    if model.is_pooled:
        yield text.title("The shared covariance")
        yield table(matrix_table(features, gaussians.covariances[0], "Σ"))
        w, b = gaussians.linear_terms(np.zeros(len(features)))
        weights = {f"w({name})": w[:, j] for j, name in enumerate(features[:MAX_FEATURES])}
        yield text.title("Each class's score, w · x + b")
        yield table({"class": labels, **weights, "b": b})
    else:
        yield text.title("Each class's covariance")
        for label, covariance in zip(labels[:_MAX_MATRICES], gaussians.covariances, strict=False):
            yield table(matrix_table(features, covariance, label))
    is_drawn = fit.is_direct and not context.dataset.is_on_a_line
    yield text.note(
        first_few_remark(len(features)),
        "" if model.is_pooled else text.first_few(_MAX_MATRICES, len(labels), "classes"),
        "A prime marks a scaled feature." if fit.scaler else "",
        "On the plot, the ellipses lie one and two standard deviations from each mean."
        if is_drawn
        else "",
    )
