"""Confidence and prediction bands round a linear fit's curve or decision boundary."""

import numpy as np

from playground_core.inference.coefficients import CoefficientTable
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures.basics import Spec, band, joined, line
from playground_core.lab.figures.main_plot import regions
from playground_core.lab.figures.main_plot.overlays import along_curve, curve_xs, within_reach
from playground_core.lab.figures.palette import ACCENT, INK, faded
from playground_core.numerics.probabilities import sigmoid
from playground_core.validation.checks import Floats

_GRID = 100


def _scores(table: CoefficientTable, inputs: Floats) -> Floats:
    return table.estimates[0] + inputs @ table.estimates[1:]


def round_the_curve(fit: Fit, scene: Scene, table: CoefficientTable, level: float) -> list[Spec]:
    """The confidence band for the mean, and the prediction band for one new row."""
    xs, inputs, reach = curve_xs(scene), along_curve(fit, scene), table.critical_value(level)
    middle, errors = _scores(table, inputs), table.errors_at(inputs)
    sure, new = reach * errors, reach * np.hypot(errors, table.noise)
    ends = (fit.to_original_units(middle + step) for step in (-sure, sure, -new, new))
    low, high, *outer = (within_reach(scene, end) for end in ends)
    edges = joined(np.column_stack([xs, heights]) for heights in outer)
    return [
        band(xs, low, high, faded(ACCENT, 0.22), f"{level:.0%} confidence") | {"legendrank": 1400},
        line(*edges, ACCENT, 1.6, "dash", f"{level:.0%} prediction", legendrank=1450),
    ]


def round_the_chance(fit: Fit, scene: Scene, table: CoefficientTable, level: float) -> list[Spec]:
    """The interval of the log-odds, turned into probabilities of the positive class."""
    inputs = along_curve(fit, scene)
    middle = _scores(table, inputs) * (1 if fit.positive_at else -1)
    half_width = table.critical_value(level) * table.errors_at(inputs)
    ends = sigmoid(middle - half_width), sigmoid(middle + half_width)
    name = f"{level:.0%} confidence"
    return [band(curve_xs(scene), *ends, faded(ACCENT, 0.22), name) | {"legendrank": 1400}]


def round_the_boundary(
    fit: Fit, scene: Scene, table: CoefficientTable, level: float, log_odds: float
) -> list[Spec]:
    """Two lines between which the interval of the log-odds includes the boundary's log-odds."""

    def statistics(X: Floats) -> Floats:
        inputs = fit.prepare(X)
        return (_scores(table, inputs) - log_odds) / table.errors_at(inputs)

    xs, ys = scene.grid(fit, _GRID)
    reach, heights = table.critical_value(level), scene.over_grid(statistics, fit, xs, ys)
    edges = joined(regions.level_lines(xs, ys, heights, -reach, reach))
    return [line(*edges, INK, 1.3, "dash", f"{level:.0%} confidence", legendrank=1400)]
