"""Pictures of PCA: the scree plot, the projection, and the features' arrows among the scores."""

from collections.abc import Sequence

import numpy as np

from playground_core.decomposition import PCA, component_name
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures.basics import Spec, axis, figure, line, markers, segments, xy
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.palette import ACCENT, INK, MUTED, PAPER, faded, style
from playground_core.lab.figures.text import plot_text
from playground_core.validation.checks import Floats

MAX_BARS = 30
_MAX_DROPS = 150
# As shares of the plot: how far the longest arrow may reach towards its edge, and the room that a
# number at an arrow's tip needs on a phone.
_REACH, _ROOM = 0.7, 0.075


def scree(pca: PCA, kept: int) -> Spec:
    shares = pca.explained_variance_ratio_[: max(MAX_BARS, kept)]
    places = np.arange(1, len(shares) + 1)
    traces = [charts.bar(places[:kept], shares[:kept], ACCENT, "kept")]
    if kept < len(shares):
        traces.append(charts.bar(places[kept:], shares[kept:], "#9aa3b5", "dropped"))
    running = charts.curve(places, shares.cumsum(), INK, 1.8, name="running total")
    traces.append(running | {"mode": "lines+markers", "marker": {"size": 5, "color": INK}})
    across = axis("Component", dtick=1 if len(shares) < 14 else 5, showgrid=False)
    up = axis("Share of the variance", range=[0, 1.04], **charts.PERCENT)
    return figure(traces, across, up, barmode="overlay")


def _arrows(starts: Floats, ends: Floats, colour: str, width: float, name: str = "") -> Spec:
    heads: Spec = {"symbol": "arrow", "angleref": "previous", "color": colour}
    heads |= {"size": [0, 8 + 2 * width, 0] * len(ends), "line": {"width": 0}, "opacity": 1}
    return line(
        *segments(starts, ends), colour, width, name=name, mode="lines+markers", marker=heads
    )


def projection(pca: PCA, rows: Floats, names: Sequence[str]) -> Spec:
    """For two features: each row's projection onto PC1, and each component as an arrow of 2 sd."""
    rows, first = rows[:: 1 + len(rows) // _MAX_DROPS], pca.components_[0]
    scores = (rows - pca.mean_) @ first
    feet = pca.mean_ + np.outer(scores, first)
    traces = [
        line(*segments(rows, feet), faded(ACCENT, 0.5), 1),
        line(*xy(feet[[scores.argmin(), scores.argmax()]]), MUTED, 1),
        markers(*xy(rows), MUTED, size=8 if len(rows) < 30 else 6, name="row"),
        markers(*xy(feet), ACCENT, size=7 if len(rows) < 30 else 4, name="projected", edge_width=0),
    ]
    tips = pca.mean_ + np.sqrt(pca.explained_variance_)[:, None] * pca.components_ * 2
    for at, (tip, colour) in enumerate(zip(tips, (INK, style(6).colour), strict=False)):
        traces.append(_arrows(pca.mean_, tip[None], colour, 2.5, component_name(at)))
    # On one scale, or the right angles would not look it.
    return figure(traces, axis(names[0]), axis(names[1], scaleanchor="x"))


def feature_arrows(
    pca: PCA, scene: Scene, shown: Sequence[int], names: Sequence[str]
) -> list[Spec]:
    """Numbered arrows that show which way a row moves on the plot as each feature rises."""
    loadings = pca.components_[:2, shown].T
    window = np.reshape(scene.window, (2, 2))
    if (window[:, 0] >= 0).any() or (window[:, 1] <= 0).any():
        return []
    span, edges = np.ptp(window, axis=1), np.where(loadings < 0, window[:, 0], window[:, 1])
    tips = loadings * _REACH / (loadings / edges).max()
    places: dict[int, Floats] = {}
    for at in np.argsort(-np.hypot(*(tips / span).T)).tolist():
        # A number that would cover another moves further out along its arrow.
        way = tips[at] / (np.hypot(*(tips[at] / span)) or np.inf)
        for place in tips[at] + np.outer(np.arange(0.5, 4, 0.25) * _ROOM, way):
            is_inside = np.abs((place - window.mean(axis=1)) / span).max() < 0.5 - _ROOM / 2
            distances = [np.hypot(*((place - other) / span)) for other in places.values()]
            if is_inside and min(distances, default=1) >= _ROOM:
                places[at] = place
                break
    labelled, spots = list(places), np.reshape(list(places.values()), (-1, 2))
    numbered = markers(*xy(spots), PAPER, size=21, edge=INK) | {
        "mode": "markers+text",
        "text": [str(at + 1) for at in labelled],
        "textfont": {"color": INK, "size": 12},
        "hovertext": [plot_text(names[shown[at]]) for at in labelled],
        "hoverinfo": "text",
    }
    leaders = line(*segments(tips[labelled], spots), INK, 1, "dot")
    return [leaders, _arrows(np.zeros(2), tips, INK, 1.6), numbered]
