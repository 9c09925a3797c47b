"""Converts a line's weights to the handles that drag it on the plot, and back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene, to_pixel
from playground_core.validation.checks import Floats

# The two handles' positions, as fractions of the visible part of the line.
_ALONG = np.array([[0.22], [0.78]])
# If all weights are 0, dragging gives the line a score that rises by 1 in this many pixels.
_USUAL_PIXELS = 60
# Handles stay where they were dropped while the line passes within this fraction of the plot.
_ON_THE_LINE = 0.004


@dataclass(frozen=True, eq=False)
class Plane:
    """On the plot, the line is where normal · (x, y) + offset = 0.

    A decision boundary's normal is its weights, or (w, 0) with one feature. A regression line's
    is (slope, −1).
    """

    scene: Scene
    weights: Floats
    # The positions of the plotted features in `weights`.
    plotted: list[int]
    # What the unplotted features add to the score, minus the score at the decision boundary.
    rest: float

    @classmethod
    def of(
        cls, inputs: Fit, scene: Scene, weights: Floats, threshold: float | None
    ) -> "Plane | None":
        """The line on this plot, or None unless the plot shows one straight line."""
        dataset, axes = inputs.dataset, scene.inputs_of_axes(inputs)
        is_surface = dataset.task == "regress" and not scene.is_curve
        is_numeric = all(column.is_number for column in scene.columns)
        if axes is None or len(weights) > 1 or is_surface or not is_numeric:
            return None
        (origin,) = inputs.prepare(scene.rows_at(np.zeros((1, 2)), inputs))
        rest = float(origin @ weights[0, 1:]) - _boundary_score(inputs, threshold)
        plotted = [1 + at for at in axes]
        return cls(scene, weights[0], plotted, rest) if math.isfinite(rest) else None

    @property
    def _is_regression(self) -> bool:
        return self.scene.dataset.task == "regress"

    @property
    def _normal(self) -> Floats:
        return np.append(self.weights[self.plotted], -1.0 if self._is_regression else 0.0)[:2]

    @property
    def _offset(self) -> float:
        return self.weights[0] + self.rest

    def handles(self, last: Sequence[Sequence[float]] = ()) -> Floats:
        """Two places on the line, with the higher scores on the left from the first to the second.

        With one feature they are the decision boundary and, if in view, where the score is 1 more.
        """
        corner, size = np.array(self.scene.window[::2]), np.diff(self.scene.window)[::2]
        # In these units the plot is the unit square.
        normal, offset = self._normal * size, self._offset + self._normal @ corner
        if self.scene.dataset.is_on_a_line:
            xs = (np.array([0, 1]) - offset) / normal[0] if normal[0] else np.array([-1, -1])
            xs = xs[(xs >= 0) & (xs <= 1)] if 0 <= xs[0] <= 1 else np.array([0.5])
            return corner + size * np.column_stack([xs, 0 * xs])
        # A regression has no sides, so its handles may have passed each other.
        for places in (last, last[::-1]) if self._is_regression else (last,):
            if len(places) == 2 and _are_on_line(
                (np.array(places) - corner) / size, normal, offset
            ):
                return np.array(places, dtype=float)
        start, end = _chord(normal, offset)
        return corner + size * (start + _ALONG * (end - start))

    def through(self, places: Floats, held: int, pixel: Floats) -> Floats | None:
        """The weights with the handles there, or None if they do not define a line."""
        apart = (places[-1] - places[0]) / pixel
        steepness = float(np.hypot(*(self._normal * pixel))) or 1 / _USUAL_PIXELS
        anchor = places[0]
        if self.scene.dataset.is_on_a_line and not held:
            normal = np.array([self._normal[0] or steepness / pixel[0], 0])
        elif self.scene.dataset.is_on_a_line or self._is_regression:
            if abs(apart[0]) < 1:
                return None
            run, rise = places[1] - places[0]
            normal = np.array([rise / run, -1] if self._is_regression else [1 / run, 0])
        elif np.hypot(*apart) < 1:
            return None
        else:
            normal = steepness * np.array([-apart[1], apart[0]]) / np.hypot(*apart) / pixel
        normal = np.array([float(f"{weight:.4g}") for weight in normal])
        weights = self.weights.copy()
        weights[self.plotted] = normal[: len(self.plotted)]
        weights[0] = to_pixel(-normal @ anchor - self.rest, np.hypot(*(normal * pixel)) / 2)
        return weights[None]


def _boundary_score(inputs: Fit, threshold: float | None) -> float:
    if threshold is None:
        return 0.0
    if inputs.entry.gives_probabilities:
        is_certain = threshold in (0, 1)
        threshold = math.inf if is_certain else math.log(threshold / (1 - threshold))
    is_second = inputs.dataset.classes[inputs.dataset.positive] != np.unique(inputs.y_train)[0]
    return threshold if is_second else -threshold


def _are_on_line(places: Floats, normal: Floats, offset: float) -> bool:
    is_on = np.abs(places @ normal + offset).max() < _ON_THE_LINE * np.hypot(*normal)
    run, rise = places[1] - places[0]
    is_in_order = normal @ (-rise, run) > 0
    return bool(is_on and is_in_order and places.min() >= 0 and places.max() <= 1)


def _chord(normal: Floats, offset: float) -> Floats:
    """The line's ends in the unit square. If it barely enters, a parallel through the centre's."""
    length = np.hypot(*normal)
    unit = normal / length if length else np.array([0.0, 1.0])
    along = np.array([unit[1], -unit[0]])
    for shift in (unit.sum() / 2 + offset / length if length else 0, 0):
        foot = 0.5 - shift * unit
        with np.errstate(divide="ignore", invalid="ignore"):
            crossings = np.sort((np.array([[0], [1]]) - foot) / along, axis=0)
        first, last = crossings[0].max(), crossings[1].min()
        if last - first > 0.1:
            break
    return foot + np.array([[first], [last]]) * along
