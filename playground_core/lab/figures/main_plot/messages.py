"""The plot for text: each message placed by its two class scores."""

import numpy as np

from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures.basics import CLEAR, Spec, axis, figure, line
from playground_core.lab.figures.main_plot.layers import BOUNDARY
from playground_core.lab.figures.main_plot.points import class_points, mistakes, star
from playground_core.lab.figures.palette import INK, faded, style
from playground_core.validation.checks import Array, Floats


def class_scores(fit: Fit, messages: Array) -> Floats:
    """The best other class's score, and the last class's. The higher one wins."""
    counts = fit.prepare(messages)
    if fit.entry.picture.terms != "weights":
        scores = fit.model.predict_joint_log_proba(counts)
    elif len(fit.labels) > 2:
        scores = fit.model.decision_function(counts)
    else:
        # Two-class logistic regression has one score: split it into its terms for and against.
        weights, bias = fit.model.coef_[0], fit.model.intercept_[0]
        sides = [counts @ np.maximum(sign * weights, 0) + max(sign * bias, 0) for sign in (-1, 1)]
        scores = np.column_stack(sides)
    return np.column_stack([scores[:, :-1].max(axis=1), scores[:, -1]])


def messages_figure(
    fit: Fit, scores: Floats, threshold: float | None, probe: Floats | None
) -> Spec:
    finite = scores[np.isfinite(scores)]
    if probe is not None:
        finite = np.r_[finite, probe[np.isfinite(probe)]]
    low, high = (finite.min(), finite.max()) if len(finite) else (-1.0, 0.0)
    room = 0.08 * (high - low) or 1.0
    # A score of −∞, from a count of zero with no smoothing, is drawn at the very edge.
    floor, span = low - 0.8 * room, [low - room, high + room]
    places = np.maximum(scores, floor)

    two = len(fit.labels) == 2
    odds = np.clip(threshold, 1e-9, 1 - 1e-9) if two and threshold is not None else 0.5
    edge = np.array(span) + np.log(odds / (1 - odds)) * (1 if fit.positive_at else -1)
    first, *_, last = fit.colours
    sides = [(last, span[1] + 99)]
    if two:
        sides.append((first, span[0] - 99))
    traces = []
    for code, far in sides:
        fill = {"fill": "toself", "fillcolor": faded(style(code).colour, 0.13)}
        traces.append(line([*span, *span[::-1]], [*edge, far, far], CLEAR, 0) | fill)
    boundary = line(span, edge, INK, 1.8, name=BOUNDARY, legendrank=1150)
    traces += [boundary, *class_points(fit.dataset, places)]
    traces.append(mistakes(fit.dataset, places, fit.decide(fit.responses, threshold)))
    if probe is not None:
        traces += star(np.maximum(probe, floor), "your message")
    other = fit.labels[0] if two else "the best other class"
    across = axis(f"Score for {other}", range=span, showgrid=False)
    up = axis(f"Score for {fit.labels[-1]}", range=span, showgrid=False)
    return figure(traces, across, up, dragmode="zoom")
