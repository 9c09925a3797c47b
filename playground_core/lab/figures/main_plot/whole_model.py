"""Plots that place each row by what the whole model makes of it, however many features it has."""

from dataclasses import dataclass, replace

import numpy as np

from playground_core.explanation.phrases import shorten
from playground_core.lab.catalogue.data.source import Window
from playground_core.lab.experiment.dataset.projection import Projection
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import frame, positions
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures.basics import Spec, band, line
from playground_core.lab.figures.main_plot import points
from playground_core.lab.figures.main_plot.overlays import centroid_marks
from playground_core.lab.figures.main_plot.row_plot import RowPlot, plotted_as
from playground_core.lab.figures.palette import INK, faded, style
from playground_core.lab.figures.text import percent
from playground_core.validation.checks import Floats

# The room around the actual values grows in steps, so that the axes seldom move with a slider.
_MARGINS = (0.06, 0.15, 0.4, 1)


@dataclass(frozen=True)
class ClassScores:
    """For each row, the number that a classifier decides by."""

    column: Column
    span: tuple[float, float]
    # With two classes, the positive one is predicted above this.
    threshold: float | None


def whole_model(fit: Fit, threshold: float | None, has_overlay: bool) -> RowPlot:
    """`has_overlay` adds what the model has learnt beside its predictions."""
    if fit.dataset.task == "regress":
        return _predicted_against_actual(fit)
    if fit.dataset.task == "cluster":
        return _cluster_map(fit, has_overlay)
    return _by_class(fit, threshold, has_overlay)


def _padded(values: Floats, margin: float = _MARGINS[0]) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    room = margin * (high - low) or max(0.1 * abs(low), 1)
    return low - room, high + room


def _span_of_both(actual: Floats, predicted: Floats) -> tuple[float, float]:
    """The range of the actual values, widened to take in all but wild predictions."""
    for margin in _MARGINS:
        low, high = _padded(actual, margin)
        if low <= predicted.min() and predicted.max() <= high:
            break
    return low, high


def _regression(fit: Fit, x: Column, y: Column, window: Window, guide: Spec, about: str) -> RowPlot:
    # A height that is far off the plot would overflow the browser's coordinates.
    bottom, top = window[2:]
    heights = y.values.clip(bottom - 50 * (top - bottom), top + 50 * (top - bottom))
    shown = replace(plotted_as(fit.dataset, x), target=replace(y, values=heights))
    dots = points.regression_points(shown, positions(shown))
    return RowPlot(shown, window, [*dots, guide], about)


def _predicted_against_actual(fit: Fit) -> RowPlot:
    target = fit.dataset.target
    assert target is not None
    actual = replace(target, name=f"Actual {target.name}")
    predicted = replace(target, name=f"Predicted {target.name}", values=fit.responses)
    span = _span_of_both(actual.values, predicted.values)
    diagonal = line(span, span, INK, 1.8, name="perfect prediction", legendrank=1200)
    about = "Good predictions lie near the diagonal."
    return _regression(fit, actual, predicted, (*span, *span), diagonal, about)


def _evidence(fit: Fit, threshold: float | None) -> ClassScores:
    dataset, answers = fit.dataset, fit.responses
    is_share = fit.entry.gives_probabilities or fit.entry.gives_only_classes
    noun = "Predicted probability of" if fit.entry.gives_probabilities else "Score for"
    if len(fit.labels) == 2:
        values, name = fit.evidence(answers), f"“{shorten(str(fit.labels[fit.positive_at]), 24)}”"
        usual = 0.5 if is_share else 0.0
        threshold = usual if threshold is None else threshold
    else:
        # A class with no training rows has no score, and counts as the least likely.
        scores = np.full(
            (len(dataset), len(dataset.classes)), 0 if is_share else answers.min(), float
        )
        scores[:, dataset.codes(fit.labels)] = answers
        values, name = scores[np.arange(len(dataset)), dataset.truth], "the actual class"
        threshold = None
    ends = np.array([0, 1]) if is_share else np.append(values, threshold or 0)
    return ClassScores(Column(f"{noun} {name}", values), _padded(ends, 0.03), threshold)


def _classified(fit: Fit, plot: RowPlot, threshold: float | None, is_weighed: bool) -> RowPlot:
    """The plot with each row in its class's colour, and a cross on each mistake."""
    row_weights = fit.entry.picture.row_weights
    weights = row_weights(fit.model) if row_weights and is_weighed else None
    dots = points.class_points(plot.dataset, plot.places, weights)
    crosses = points.mistakes(fit.dataset, plot.places, fit.decide(fit.responses, threshold))
    return replace(plot, layers=[*plot.layers, *dots, crosses])


def _by_class(fit: Fit, threshold: float | None, has_overlay: bool) -> RowPlot:
    target, evidence = fit.dataset.target, _evidence(fit, threshold)
    assert target is not None
    shown = plotted_as(fit.dataset, evidence.column, replace(target, name=f"Actual {target.name}"))
    bottom, top = -0.5, len(fit.dataset.classes) - 0.5
    guides, about = [], "Good predictions lie on the right."
    if (cut := evidence.threshold) is not None:
        for end, at in zip(evidence.span, (1 - fit.positive_at, fit.positive_at), strict=True):
            colour = faded(style(fit.colours[at]).colour, 0.1)
            guides.append(band([end, cut], np.full(2, bottom), np.full(2, top), colour))
        guides.append(line([cut, cut], [bottom, top], INK, 1.8, name="threshold", legendrank=1150))
        about = f"Rows right of the threshold are predicted “{fit.labels[fit.positive_at]}”."
    plot = RowPlot(shown, (*evidence.span, bottom, top), guides, about)
    return _classified(fit, plot, threshold, has_overlay)


def over_time(fit: Fit, threshold: float | None, time: Column) -> RowPlot:
    """A regressor's residuals, or what a classifier decides by, in the order of `time`."""
    dataset, period = fit.dataset, frame(plotted_as(fit.dataset, time, time))[:2]
    if dataset.task == "regress":
        residuals = Column("Residual (actual − predicted)", dataset.y - fit.responses)
        furthest = np.ptp(_span_of_both(dataset.y, fit.responses))
        size = _padded(np.append(np.abs(residuals.values).clip(max=furthest), 0))[1]
        zero = line(period, [0, 0], INK, 1.8, name="perfect prediction", legendrank=1200)
        about = "A long run of residuals on one side of 0 means that the model has missed a change."
        return _regression(fit, time, residuals, (*period, -size, size), zero, about)
    evidence, guides = _evidence(fit, threshold), []
    if (cut := evidence.threshold) is not None:
        guides.append(line(period, [cut, cut], INK, 1.8, name="threshold", legendrank=1150))
    shown = plotted_as(dataset, time, evidence.column)
    about = "A run of crosses is a period in which the model does badly."
    return _classified(
        fit, RowPlot(shown, (*period, *evidence.span), guides, about), threshold, False
    )


def _cluster_map(fit: Fit, has_overlay: bool) -> RowPlot:
    """The first two principal components of the rows, as the model sees them."""
    X = fit.X_train
    projection = Projection.fitted((), X, np.arange(len(X)))
    shares = np.diff([projection.share(count) for count in range(3)])
    columns = [
        replace(column, unit=f"{percent(share)} of the variance")
        for column, share in zip(projection.columns(X, 2), shares, strict=True)
    ]
    shown = plotted_as(fit.dataset, *columns, is_map=True)
    dots = points.cluster_points(shown, positions(shown), fit.model.labels_)
    if fit.entry.has_centroids and has_overlay:
        centres = projection.columns(fit.model.cluster_centers_, 2)
        dots.append(centroid_marks(np.column_stack([column.values for column in centres])))
    about = (
        f"This PCA map shows {percent(projection.share(2))} of the variance of the "
        f"{len(fit.dataset.features)} features, so clusters that overlap here may still be apart."
    )
    return RowPlot(shown, frame(shown), dots, about)
