"""Confidence and prediction bands round a linear fit's curve or decision boundary."""

import numpy as np

from playground_core.inference.coefficients import CoefficientTable
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures.basics import Spec, band, joined, line
from playground_core.lab.figures.main_plot import regions
from playground_core.lab.figures.main_plot.overlays import along_curve, curve_xs, two_bands
from playground_core.lab.figures.palette import ACCENT, INK, faded
from playground_core.numerics.probabilities import sigmoid
from playground_core.validation.checks import Floats

_GRID = 100


def _scores(table: CoefficientTable, inputs: Floats) -> Floats:
    return table.estimates[0] + inputs @ table.estimates[1:]


def round_the_curve(fit: Fit, scene: Scene, table: CoefficientTable, level: float) -> list[Spec]:
    """The confidence band for the mean, and the prediction band for one new row."""
    inputs, reach = along_curve(fit, scene), table.critical_value(level)
    errors = table.errors_at(inputs)
    margins = reach * errors, reach * np.hypot(errors, table.noise)
    names = f"{level:.0%} confidence", f"{level:.0%} prediction"
    return two_bands(fit, scene, _scores(table, inputs), margins, names)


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
