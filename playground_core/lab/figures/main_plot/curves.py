"""With one feature: the curve that a classifier or a clustering decides by, above the rows.

Each is drawn between the heights 0 and 1, whatever its units, so that the rows hold still.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from playground_core.distances import pairwise_distances
from playground_core.explanation.phrases import shorten
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures.basics import Spec, band, line, markers
from playground_core.lab.figures.main_plot import dendrogram
from playground_core.lab.figures.main_plot.overlays import (
    View,
    along_curve,
    centroids,
    cores,
    curve_xs,
    margin_name,
    support_rings,
)
from playground_core.lab.figures.palette import INK, MUTED, faded, style
from playground_core.validation.checks import Array, Floats

# A score is drawn from minus this to plus this, as far as its threshold can go.
_SCORE_LIMIT = 3
_SHARES = {share: f"{share:g}" for share in (0, 0.25, 0.5, 0.75, 1)}
# A Gaussian narrower than this share of the plot is left out when the scale is chosen.
_SPIKE = 0.002


@dataclass(frozen=True)
class Curve:
    """Traces and their y axis. `ticks` are labels by height, and suit every animation frame."""

    title: str
    traces: Sequence[Spec] = ()
    ticks: Mapping[float, str] = field(default_factory=dict)


def _level(scene: Scene, height: float, name: str, dash: str = "dot") -> Spec:
    return line(scene.window[:2], [height, height], MUTED, 1.3, dash, name, legendrank=1400)


def _each(fit: Fit, scene: Scene, heights: Floats) -> list[Spec]:
    """A curve for each label, in its colour. `heights` is shaped (points, labels)."""
    return [
        line(curve_xs(scene), own, style(code).colour, 2.6)
        for own, code in zip(heights.T, fit.colours, strict=True)
    ]


def _positive(fit: Fit) -> tuple[str, str]:
    """Of two classes, the name and the colour of the one that the curve is about."""
    at = fit.positive_at
    return shorten(str(fit.labels[at]), 24), style(fit.colours[at]).colour


def probability_title(fit: Fit, template: str) -> str:
    if fit.dataset.task == "cluster":
        return template.format("each cluster")
    return template.format(f"“{_positive(fit)[0]}”" if len(fit.labels) == 2 else "each class")


def probabilities(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    title = probability_title(fit, fit.entry.picture.probability_title)
    if fit.dataset.task == "cluster" or len(fit.labels) != 2:
        return Curve(title, _each(fit, scene, answers), _SHARES)
    bar = _level(scene, 0.5 if view.threshold is None else view.threshold, "threshold")
    curve = line(curve_xs(scene), fit.evidence(answers), _positive(fit)[1], 3)
    return Curve(title, [bar, curve], _SHARES)


def score_height(score: Floats | float) -> Floats:
    return 0.5 + np.asarray(score) / (2 * _SCORE_LIMIT)


def _score_curve(scene: Scene, scores: Floats, towards: str, colour: str) -> Curve:
    heights = score_height(scores)
    # It stops at the floor, below which the rows lie.
    above = heights >= 0
    kept = above | np.r_[above[1:], False] | np.r_[False, above[:-1]]
    curve = line(curve_xs(scene), np.where(kept, heights.clip(0, 50), np.nan), colour, 3)
    steps = range(-_SCORE_LIMIT, _SCORE_LIMIT + 1)
    ticks = {float(score_height(step)): str(step).replace("-", "−") for step in steps}
    return Curve(f"Score for {towards}", [curve], ticks)


def scores(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    if answers.ndim == 2:
        low, span = answers.min(), np.ptp(answers) or 1
        return Curve("Score for each class", _each(fit, scene, (answers - low) / span))
    name, colour = _positive(fit)
    found = _score_curve(scene, fit.evidence(answers), f"“{name}”", colour)
    bar = _level(scene, float(score_height(view.threshold or 0)), "threshold")
    return Curve(found.title, [bar, *found.traces], found.ticks)


def general(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    """The probability or score curve. A model that gives only labels has no curve."""
    if not fit.entry.score:
        return Curve("")
    return (probabilities if fit.entry.gives_probabilities else scores)(fit, scene, view, answers)


def margins(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    index = min(view.pair, len(fit.model.machines_) - 1)
    machine = fit.model.machines_[index]
    if len(fit.labels) == 2:
        found = scores(fit, scene, view, answers)
    else:
        against, towards = (shorten(str(fit.labels[at]), 16) for at in machine.pair)
        found = _score_curve(
            scene,
            fit.model.pair_scores(along_curve(fit, scene))[:, index],
            f"“{towards}” against “{against}”",
            style(fit.colours[machine.pair[1]]).colour,
        )
    edges = [
        _level(scene, float(score_height(side)), name, "dash")
        for side, name in ((-1, ""), (1, margin_name(fit, index)))
    ]
    return Curve(
        found.title, [*edges, *found.traces, support_rings(fit, machine.rows)], found.ticks
    )


def _gaussian_traces(
    fit: Fit, scene: Scene, shares: Floats, means: Floats, variances: Floats
) -> list[Spec]:
    """Each density times its prior, so that the highest curve is the most probable class."""
    centres, sds = means[:, 0], np.sqrt(variances.ravel())
    if scaler := fit.scaler:
        centres, sds = centres * scaler.divisor_[0] + scaler.offset_[0], sds * scaler.divisor_[0]
    left, right = scene.window[:2]
    sds = np.maximum(sds, 1e-6 * (right - left))
    peaks, is_wide = shares / sds, sds > _SPIKE * (right - left)
    peaks = peaks / (peaks[is_wide].max(initial=0) or peaks.max())
    traces = []
    for centre, sd, peak, code in zip(centres, sds, peaks, fit.colours, strict=True):
        own = (centre + sd * np.linspace(-4, 4, 81)).clip(left, right)
        xs = np.union1d(own, scene.axis(0, 100))
        heights = np.minimum(peak * np.exp(-(((xs - centre) / sd) ** 2) / 2), 50)
        colour = style(code).colour
        traces += [band(xs, 0 * xs, heights, faded(colour, 0.18)), line(xs, heights, colour, 2.6)]
    return [*traces, markers(centres, 0 * centres, INK, "cross", 12, "mean", legendrank=1300)]


def _has_one_input(fit: Fit, scene: Scene) -> bool:
    return fit.is_direct and scene.dataset.is_numeric and not scene.dataset.hidden


def gaussians(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    if fit.entry.picture.gaussians is None or not _has_one_input(fit, scene):
        return general(fit, scene, view, answers)
    share = "Weight" if fit.dataset.task == "cluster" else "Prior"
    return Curve(
        f"{share} × density", _gaussian_traces(fit, scene, *fit.entry.picture.gaussians(fit.model))
    )


def factor_gaussians(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    return (general if fit.model.categorical_ else gaussians)(fit, scene, view, answers)


def distances(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    lengths = fit.model.transform(along_curve(fit, scene))
    ends = fit.prepare(scene.rows_at(np.array(scene.window[:2])[:, None], fit))
    # One scale for every frame of an animation, and for every k.
    scale = max(float(np.linalg.norm(ends[1] - ends[0])), 0 if fit.is_direct else lengths.max())
    scale = max(scale, 2 * lengths.min()) or 1
    return Curve(
        "Distance to each centroid",
        [*_each(fit, scene, lengths / scale), *centroids(fit, scene, view)],
    )


def density(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    model = fit.model
    blocks = np.array_split(along_curve(fit, scene), 1 + len(model.rows_) // 1000)
    lengths = (pairwise_distances(block, model.rows_, model.metric) for block in blocks)
    counts = np.concatenate([np.count_nonzero(part <= model.radius, axis=1) for part in lengths])
    highest = max(counts.max(), model.min_samples)
    traces = [
        _level(scene, model.min_samples / highest, f"{model.min_samples} rows make a core point"),
        line(curve_xs(scene), counts / highest, INK, 2.2),
        *cores(fit, scene, view),
    ]
    return Curve("Rows within ε", traces)


def tree(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    if not _has_one_input(fit, scene):
        return general(fit, scene, view, answers)
    return Curve("Height of the merge", *dendrogram.over_the_line(fit, scene))


# By the id of the model's overlay. Any other model gets the general curve.
CURVES: dict[str, Callable[[Fit, Scene, View, Array], Curve]] = {
    "margins": margins,
    "factors": factor_gaussians,
    "gaussians": gaussians,
    "centroids": distances,
    "cores": density,
    "links": tree,
}


def draws_probability(fit: Fit) -> bool:
    """Whether the model's curve is the probability of the positive class."""
    is_general = fit.dataset.task == "classify" and fit.entry.picture.overlay not in CURVES
    return is_general and fit.entry.gives_probabilities and len(fit.labels) == 2


def own_curve(fit: Fit, scene: Scene, view: View, answers: Array) -> Curve:
    return CURVES.get(fit.entry.picture.overlay, general)(fit, scene, view, answers)
