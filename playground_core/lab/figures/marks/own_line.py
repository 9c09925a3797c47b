"""The marks that tell the user's own line from the fitted one on the plot."""

import numpy as np

from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures.basics import Spec, band, joined, line, points_of, xy
from playground_core.lab.figures.main_plot import curves, layers, regions
from playground_core.lab.figures.main_plot.overlays import View, along_curve, curve_xs, within_reach
from playground_core.lab.figures.palette import ACCENT, INK, faded
from playground_core.validation.checks import Array, Floats

YOURS, FITTED = "your line", "the fit"
_GRID = 80


def named(layer: list[Spec]) -> list[Spec]:
    """The layer of the user's line, whose legend says whose it is."""
    key = line([np.nan], [np.nan], INK, 2.2, name=YOURS, legendrank=1450) | {"meta": "model"}
    hidden, replaced = {"showlegend": False}, ("prediction", layers.BOUNDARY)
    return [*(trace | hidden if trace["name"] in replaced else trace for trace in layer), key]


def fitted_line(fit: Fit, scene: Scene, threshold: float | None) -> list[Spec]:
    """The fitted line, dotted. A surface gets none: its contours would look like the user's."""
    if scene.dataset.is_on_a_line:
        traces = curves.general(fit, scene, View(threshold), layers.surface(fit, scene)[2]).traces
        points = joined(points_of(trace) for trace in traces if not trace["name"])
    elif scene.is_curve or fit.dataset.task == "classify":
        points = xy(points_of(layers.outline(fit, scene, threshold, _GRID)))
    else:
        return []
    return [line(*points, ACCENT, 2.6, "dot", FITTED, legendrank=1460)]


def edges(own: Fit, scene: Scene, name: str, reach: float) -> list[Spec]:
    """A margin, or a tube, of that half-width about the user's line."""
    if scene.dataset.is_on_a_line:
        heights = curves.score_height(np.array([-reach, reach]))
        pieces = [np.column_stack([scene.window[:2], [y, y]]) for y in heights]
    elif own.dataset.task == "classify":
        xs, ys, scores = layers.surface(own, scene, _GRID)
        pieces = regions.level_lines(xs, ys, scores, -reach, reach)
    elif scene.is_curve:
        middle = own.model.predict(along_curve(own, scene))
        low, high = within_reach(scene, middle - reach), within_reach(scene, middle + reach)
        return [band(curve_xs(scene), low, high, faded(ACCENT, 0.16), f"your {name}")]
    else:
        return []
    return [line(*joined(pieces), INK, 1.2, "dash", f"your {name}", legendrank=1455)]


def curve_heights(fit: Fit, scene: Scene, xs: Floats) -> Floats:
    """On a line, the height of a two-class model's curve there, kept within the plot."""
    answers: Array = fit.evidence(fit.respond(scene.rows_at(xs[:, None], fit)))
    return (answers if fit.entry.gives_probabilities else curves.score_height(answers)).clip(0, 1)
