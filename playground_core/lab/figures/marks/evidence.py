"""Marks on the plot for what decided the prediction at the clicked point."""

from dataclasses import replace

import numpy as np

from playground_core.distances import pairwise_distances
from playground_core.explanation.calculation import Explanation
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene, on_plot, positions
from playground_core.lab.figures.basics import Spec, joined, line, segments
from playground_core.lab.figures.main_plot import regions
from playground_core.lab.figures.main_plot.edges import uprights
from playground_core.lab.figures.main_plot.points import rings, star
from playground_core.lab.figures.marks.node import lit_region
from playground_core.lab.figures.palette import ACCENT, INK, faded
from playground_core.validation.checks import Array, Floats

_BALL_GRID = 81
_MAX_LINES = 100


def evidence_marks(fit: Fit, scene: Scene, place: Floats, explanation: Explanation) -> list[Spec]:
    evidence, dataset = explanation.evidence, fit.dataset
    at = on_plot(place[None])[0]
    if scene.is_curve and not dataset.is_on_a_line:
        at[1] = explanation.prediction
    marks = []
    if len(evidence.nodes) and not evidence.ends:
        marks += lit_region(fit, scene, evidence.nodes[-1])
    # In a slice the ball would take in rows that are far away along the other features.
    if evidence.ball is not None and not dataset.hidden:
        marks.append(_ball(fit, scene, place, *evidence.ball))
    if len(evidence.rows):
        places, rows = positions(dataset, fit), dataset.train[np.asarray(evidence.rows)]
        marks.append(line(*segments(at, places[rows[:_MAX_LINES]]), INK, 1.2))
        marks.append(rings(dataset, places, rows, width=1.4))
    centres = None if evidence.points is None else scene.to_plot(fit, evidence.points)
    if dataset.is_on_a_line:
        marks.append(line(*uprights(place), INK, 1.2, "dot"))
    elif centres is not None:
        marks.append(line(*segments(at, centres), INK, 1.2, "dash"))
    return [*marks, *star(at)]


def _ball(fit: Fit, scene: Scene, place: Floats, metric: str, radius: float) -> Spec:
    """Where the model's own distance equals the radius, whatever scaling has done to its shape."""
    centre = fit.prepare(scene.rows_at(place[None], fit))

    def distances(X: Array) -> Floats:
        return pairwise_distances(fit.prepare(X), centre, metric)[:, 0]

    # A first pass finds where the ball is, and a second traces it finely.
    for _ in range(2):
        xs, ys = (
            np.union1d(scene.axis(axis, _BALL_GRID), place[axis : axis + 1]) for axis in (0, 1)
        )
        if scene.is_curve:
            heights = np.tile(distances(scene.rows_at(xs[:, None], fit)), (len(ys), 1))
        else:
            heights = scene.over_grid(distances, fit, xs, ys)
        rows, columns = np.nonzero(heights <= radius)
        if not len(rows):
            break
        across = xs[np.clip([columns.min() - 1, columns.max() + 1], 0, len(xs) - 1)]
        up = ys[np.clip([rows.min() - 1, rows.max() + 1], 0, len(ys) - 1)]
        scene = replace(scene, window=(*across, *up))
    closed = np.pad(heights, 1, constant_values=2 * radius + 1)
    xs, ys = (np.r_[lines[0], lines, lines[-1]] for lines in (xs, ys))
    pieces = regions.level_lines(xs, ys, closed, radius)
    return line(*joined(pieces), ACCENT, 2, fill="toself", fillcolor=faded(ACCENT, 0.1))
