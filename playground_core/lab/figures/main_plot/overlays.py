"""What each kind of model draws on the plot, beyond its regions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core import ensembles, trees
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import CATEGORY_SPREAD, Scene, positions
from playground_core.lab.figures.basics import Spec, band, joined, line, markers, segments, xy
from playground_core.lab.figures.main_plot import dendrogram, regions
from playground_core.lab.figures.main_plot.normals import arrows, class_lines
from playground_core.lab.figures.main_plot.points import rings
from playground_core.lab.figures.palette import ACCENT, INK, MUTED, faded, style
from playground_core.validation.checks import Floats

CURVE_POINTS = 500


@dataclass(frozen=True)
class View:
    """Choices that change the picture, and not the fit."""

    threshold: float | None = None
    # Which of an SVM's pairs of classes has its margin drawn.
    pair: int = 0
    disagreement: bool = False
    # The hidden unit, counted from 1, whose surface is shown in place of the regions.
    unit: int = 0
    # Regions and boundary only, for a small plot.
    plain: bool = False
    # False leaves only the prediction: no ellipses, margins, Gaussians or merges.
    has_overlay: bool = True


Overlay = Callable[[Fit, Scene, View], list[Spec]]


def curve_xs(scene: Scene) -> Floats:
    return scene.axis(0, CURVE_POINTS)


def along_curve(fit: Fit, scene: Scene) -> Floats:
    """The model's inputs at each point across a one-feature plot."""
    return fit.prepare(scene.rows_at(curve_xs(scene)[:, None], fit))


def within_reach(scene: Scene, heights: Floats) -> Floats:
    """Clips heights that are far off the plot, which would overflow the browser's coordinates."""
    bottom, top = scene.window[2:]
    return np.clip(heights, bottom - 50 * (top - bottom), top + 50 * (top - bottom))


def margins(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    machines = fit.model.machines_
    index = min(view.pair, len(machines) - 1)
    xs, ys = scene.grid(fit, 120)
    if scene.is_plain(fit):
        scores = fit.model.pair_surface(*scene.model_axes(fit, xs, ys), index)
    else:
        scores = scene.over_grid(
            lambda X: fit.model.pair_scores(fit.prepare(X))[:, index], fit, xs, ys
        )
    name = margin_name(fit, index)
    edges = line(*joined(regions.level_lines(xs, ys, scores, -1, 1)), INK, 1.2, "dash", name)
    return [edges | {"legendrank": 1400}, support_rings(fit, machines[index].rows)]


def margin_name(fit: Fit, index: int) -> str:
    if len(machines := fit.model.machines_) == 1:
        return "margin"
    return "margin ({} and {})".format(*fit.labels[list(machines[index].pair or ())])


def support_rings(fit: Fit, rows: np.ndarray) -> Spec:
    return rings(
        fit.dataset, positions(fit.dataset, fit), fit.dataset.train[rows], "support vector"
    )


def tube(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    support = support_rings(fit, fit.model.support_)
    if not scene.is_curve:
        return [support]
    middle, reach = fit.model.predict(along_curve(fit, scene)), fit.model.epsilon
    low, high = (within_reach(scene, fit.to_original_units(middle + d)) for d in (-reach, reach))
    return [band(curve_xs(scene), low, high, faded(ACCENT, 0.16), "ε-tube"), support]


def one_vs_rest(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    if fit.model.multi_class != "ovr" or len(fit.labels) < 3:
        return []
    return class_lines(fit, scene)


def normals(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    return [*(class_lines(fit, scene) if len(fit.labels) > 2 else ()), *arrows(fit, scene)]


def gaussians(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    """One and two standard deviations of each Gaussian, as seen along the plot's axes."""
    if fit.entry.picture.gaussians is None or (
        fit.dataset.task == "classify" and not fit.is_direct
    ):
        return []
    _, means, covariances = fit.entry.picture.gaussians(fit.model)
    centres, axes = scene.to_plot(fit, means), scene.inputs_of_axes(fit)
    if centres is None or axes is None:
        return []
    is_number = np.array([column.is_number for column in scene.columns])
    stretch = [
        fit.scaler.divisor_[at] if fit.scaler and numeric else 1
        for at, numeric in zip(axes, is_number, strict=True)
    ]
    # Along a category there is no distance, so an ellipse is as wide as the rows are spread.
    within_cell = np.diag(~is_number * CATEGORY_SPREAD**2 / 12)
    seen = [one[np.ix_(axes, axes)] * np.outer(is_number, is_number) for one in covariances]
    return _rings(centres, seen + within_cell, fit.colours, stretch)


def _rings(
    centres: Floats, covariances: Floats, colours: np.ndarray, stretch: Any = 1
) -> list[Spec]:
    angles = np.linspace(0, 2 * np.pi, 61)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    traces = []
    for centre, covariance, code in zip(centres, covariances, colours, strict=True):
        variances, directions = np.linalg.eigh(covariance)
        ring = (circle * np.sqrt(np.maximum(variances, 0))) @ directions.T * stretch
        traces.append(line(*joined([centre + ring, centre + 2 * ring]), style(code).colour, 2))
    return [*traces, markers(*xy(centres), INK, "cross", 12, "mean", legendrank=1300)]


def factors(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    """The Gaussians of mixed naive Bayes, if both axes are numeric features."""
    measured, fitted = fit.model.measured_, fit.model.gaussian_
    if not np.isin(scene.dataset.axes, measured).all():
        return []
    own = measured.searchsorted(scene.dataset.axes)
    covariances = fitted.var_[:, own, None] * np.eye(2)
    return _rings(fitted.theta_[:, own], covariances, fit.colours)


def centroids(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    centres = scene.to_plot(fit, fit.model.cluster_centers_)
    return [] if centres is None else [centroid_marks(centres)]


def centroid_marks(places: Floats) -> Spec:
    return markers(*xy(places), INK, "x", 16, "centroid", edge_width=1.5, legendrank=1300)


def cores(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    border = np.setdiff1d(np.flatnonzero(fit.model.labels_ >= 0), fit.model.core_sample_indices_)
    return [rings(fit.dataset, positions(fit.dataset, fit), border, "border point")]


def splits(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    if not scene.is_plain(fit) or fit.scaler:
        return []
    found = trees.split_segments(fit.model, scene.window[:2], scene.window[2:])
    kept, cut = found.ends[~found.is_pruned_away], found.ends[found.is_pruned_away]
    return [
        line(*segments(cut[:, 0], cut[:, 1]), MUTED, 0.8, "dot"),
        line(*segments(kept[:, 0], kept[:, 1]), MUTED, 1.1),
    ]


def spread(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    if not scene.is_curve:
        return []
    inputs = along_curve(fit, scene)
    middle, sd = fit.model.predict(inputs), ensembles.disagreement(fit.model, inputs)
    name = "trees' spread (±1 sd)"
    low, high = fit.to_original_units(middle - sd), fit.to_original_units(middle + sd)
    return [band(curve_xs(scene), low, high, faded(ACCENT, 0.18), name)]


def two_bands(
    fit: Fit, scene: Scene, middle: Floats, margins: tuple[Floats, Floats], names: tuple[str, str]
) -> list[Spec]:
    """A shaded band for the function, and a dashed one for a new row, round the model's outputs."""
    xs, (sure, new) = curve_xs(scene), margins
    ends = (fit.to_original_units(middle + step) for step in (-sure, sure, -new, new))
    low, high, *outer = (within_reach(scene, end) for end in ends)
    edges = joined(np.column_stack([xs, heights]) for heights in outer)
    return [
        band(xs, low, high, faded(ACCENT, 0.22), names[0]) | {"legendrank": 1400},
        line(*edges, ACCENT, 1.6, "dash", names[1], legendrank=1450),
    ]


def posterior(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    if not (scene.is_curve and scene.columns[0].is_number):
        return []
    mean, sure, new = fit.model.bands(along_curve(fit, scene))
    return two_bands(fit, scene, mean, (sure, new), ("95% for the function", "95% for a new row"))


def knots(fit: Fit, scene: Scene, view: View) -> list[Spec]:
    model, at = fit.model, fit.inputs_of(scene.dataset.axes[0]).start
    if not (scene.is_curve and model.is_curved_[at]):
        return []
    places = model.splines_.knots_[at, model.degree : -model.degree]
    if scaler := fit.scaler:
        places = places * scaler.divisor_[at] + scaler.offset_[at]
    ends = (np.column_stack([places, np.full(len(places), y)]) for y in scene.window[2:])
    return [line(*segments(*ends), MUTED, 1.2, "dot", "knot", legendrank=1400)]


OVERLAYS: dict[str, Overlay] = {
    "": lambda fit, scene, view: [],
    "margins": margins,
    "tube": tube,
    "one-vs-rest": one_vs_rest,
    "normals": normals,
    "factors": factors,
    "gaussians": gaussians,
    "centroids": centroids,
    "cores": cores,
    "links": lambda fit, scene, view: dendrogram.links(fit, scene),
    "splits": splits,
    "spread": spread,
    "posterior": posterior,
    "knots": knots,
}


def handles(
    places: Floats, colour: Any, name: str, event: Spec, along: Floats | None = None
) -> Spec:
    """Markers that send `event` when dragged, as does the line through the two points `along`."""
    look = {"edge": INK, "edge_width": 2.5, "legendrank": 1600}
    trace = markers(*xy(places), colour, "circle-dot", 20, name and f"{name} (drag me)", **look)
    grips = {"places": places.tolist(), "line": None if along is None else along.tolist()}
    return trace | {"handles": grips | {"event": event}}
