"""The weight vector w of a linear boundary, as an arrow from it towards the positive side."""

import numpy as np

from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures.basics import Spec, joined, line
from playground_core.lab.figures.main_plot import regions
from playground_core.lab.figures.palette import INK, style
from playground_core.preprocessing import PolynomialFeatures
from playground_core.validation.checks import Floats

# As shares of the plot.
_LENGTH, _HEAD = 0.17, 0.028


def class_lines(fit: Fit, scene: Scene) -> list[Spec]:
    """Each class's one-vs-rest boundary."""
    xs, ys = scene.grid(fit, 60)
    scores = scene.over_grid(lambda X: fit.model.decision_function(fit.prepare(X)), fit, xs, ys)
    return [
        line(
            *joined(regions.level_lines(xs, ys, scores[:, :, at], 0)),
            style(code).colour,
            1.6,
            "dash",
        )
        for at, code in enumerate(fit.colours)
    ]


def arrows(fit: Fit, scene: Scene) -> list[Spec]:
    """The arrows for w. There are none unless the boundary is straight on the plot's axes."""
    if fit.step(PolynomialFeatures) or not all(column.is_number for column in scene.columns):
        return []
    corners = np.reshape(scene.window, (2, 2))
    middle, spans = corners.mean(axis=1), np.ptp(corners, axis=1)
    places = middle + spans * np.array([[0, 0], [1, 0], [0, 1]])
    scores = fit.prepare(scene.rows_at(places, fit)) @ fit.model.coef_.T + fit.model.intercept_
    # Where the axes have different units, w is drawn at a right angle to the line on screen.
    stretch = spans**-2 if fit.dataset.source.same_units else np.ones(2)
    is_alone = len(fit.labels) == 2
    colours = [INK] if is_alone else [style(c).colour for c in fit.colours]
    name = f"direction of w, to {fit.labels[1]}" if is_alone else ""
    return [
        line(*joined([middle + spans * part for part in parts]), colour, 2.6, name=name)
        | {"legendrank": 1400}
        for (height, *ends), colour in zip(scores.T, colours, strict=True)
        if (parts := _arrow(height, np.array(ends) - height, stretch))
    ]


def _arrow(height: float, slopes: Floats, stretch: Floats) -> list[Floats]:
    """Its shaft and head, in shares of the plot from its middle, where the score is `height`."""
    if not (size := np.abs(slopes).max()) or abs(height) > size:
        return []
    height, slopes = height / size, slopes / size
    foot = -height * slopes / (slopes @ slopes)
    heading = slopes * stretch / stretch.max()
    heading /= np.linalg.norm(heading)
    tip, side = foot + _LENGTH * heading, 0.5 * heading[::-1] * [1, -1]
    head = [tip - _HEAD * (heading + side), tip, tip - _HEAD * (heading - side)]
    return [np.array([foot, tip]), np.array(head)]
