"""How sure a linear fit is, drawn round its curve or its boundary."""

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
    """For the mean at each x, and then for one new row there, which has its own noise too."""
    xs, inputs, reach = curve_xs(scene), along_curve(fit, scene), table.reach(level)
    middle, errors = _scores(table, inputs), table.errors_at(inputs)
    sure, new = reach * errors, reach * np.hypot(errors, table.noise)
    low, high, least, most = (within_reach(scene, middle + gap) for gap in (-sure, sure, -new, new))
    edges = joined(np.column_stack([xs, heights]) for heights in (least, most))
    return [
        band(xs, low, high, faded(ACCENT, 0.22), f"{level:.0%} confidence") | {"legendrank": 1400},
        line(*edges, ACCENT, 1.6, "dash", f"{level:.0%} prediction", legendrank=1450),
    ]


def round_the_chance(fit: Fit, scene: Scene, table: CoefficientTable, level: float) -> list[Spec]:
    """The interval of the log-odds, turned into probabilities of the positive class."""
    inputs = along_curve(fit, scene)
    middle = _scores(table, inputs) * (1 if fit.positive_at else -1)
    gap = table.reach(level) * table.errors_at(inputs)
    ends = sigmoid(middle - gap), sigmoid(middle + gap)
    name = f"{level:.0%} confidence"
    return [band(curve_xs(scene), *ends, faded(ACCENT, 0.22), name) | {"legendrank": 1400}]


def round_the_boundary(
    fit: Fit, scene: Scene, table: CoefficientTable, level: float, log_odds: float
) -> list[Spec]:
    """Between these lines, the interval of the log-odds takes in the boundary's own."""

    def statistics(X: Floats) -> Floats:
        inputs = fit.prepare(X)
        return (_scores(table, inputs) - log_odds) / table.errors_at(inputs)

    xs, ys = scene.grid(fit, _GRID)
    reach, heights = table.reach(level), scene.over_grid(statistics, fit, xs, ys)
    edges = joined(regions.level_lines(xs, ys, heights, -reach, reach))
    return [line(*edges, INK, 1.3, "dash", f"{level:.0%} confidence", legendrank=1400)]
