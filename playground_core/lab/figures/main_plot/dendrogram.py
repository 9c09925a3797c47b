"""A hierarchical clustering's tree, with its cut, and its merges on the plot."""

from collections.abc import Sequence

import numpy as np

from playground_core.cluster import AgglomerativeClustering
from playground_core.cluster.dendrogram import Dendrogram
from playground_core.formatting import show
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene, positions
from playground_core.lab.figures.basics import (
    CLEAR,
    Spec,
    axis,
    figure,
    line,
    markers,
    segments,
    xy,
)
from playground_core.lab.figures.main_plot.points import rings
from playground_core.lab.figures.palette import INK, MUTED, STYLES, style
from playground_core.lab.figures.text import plot_text
from playground_core.validation.checks import Floats, Ints

# Lower merges than these could not be told apart, so their branches are drawn as one stem.
MAX_MERGES = 150
MAX_NAMED_ROWS = 20
_MAX_LINKED_ROWS = 40
_MAX_RINGED = 60


def cut_height(model: AgglomerativeClustering) -> float:
    """The user's own height, or one half-way between the last merge made and the next."""
    if model.n_clusters is None:
        height = model.distance_threshold or 0.0
        return height if height > 1e-8 * top(model) else 0.0
    heights = model.dendrogram_.heights
    made, ends = len(heights) + 1 - model.n_clusters_, np.r_[0, heights, 1.1 * top(model)]
    return float(ends[made : made + 2].mean())


def top(model: AgglomerativeClustering) -> float:
    return float(model.distances_.max(initial=0)) or 1.0


def node_places(tree: Dendrogram, leaves: Floats | None = None) -> Floats:
    """Each node's (x, height). It stands midway between its children. `leaves` are the rows' x."""
    across = (tree.starts[: tree.n_rows] if leaves is None else leaves).tolist()
    for left, right in tree.children.tolist():
        across.append((across[left] + across[right]) / 2)
    return np.column_stack([across, np.r_[np.zeros(tree.n_rows), tree.heights]])


def drawn_merges(tree: Dendrogram) -> Ints:
    return np.arange(len(tree.heights))[-MAX_MERGES:]


def brackets(tree: Dendrogram, places: Floats, merges: Ints) -> tuple[Floats, Floats]:
    """A ⊓ for each merge."""
    children = tree.children[merges]
    feet = places[children]
    feet[children < tree.n_rows + len(tree.heights) - MAX_MERGES, 1] = 0
    shoulders = feet.copy()
    shoulders[:, :, 1] = places[merges + tree.n_rows, 1:]
    breaks = np.full((len(merges), 2), np.nan)
    return xy(np.stack([feet[:, 0], *shoulders.swapaxes(0, 1), feet[:, 1], breaks], axis=1))


def branches(model: AgglomerativeClustering, places: Floats) -> list[Spec]:
    """The tree's lines: in each cluster's colour below the cut, and grey above it."""
    tree = model.dendrogram_
    merges, made = drawn_merges(tree), tree.n_rows - model.n_clusters_
    looks = model.dendrogram_.node_labels(model.n_clusters_)[merges + tree.n_rows] % len(STYLES)
    width = 2.2 if tree.n_rows <= 60 else 1.3
    traces = [line(*brackets(tree, places, merges[merges >= made]), MUTED, width)]
    for look in np.unique(looks[merges < made]).tolist():
        own = merges[(merges < made) & (looks == look)]
        traces.append(line(*brackets(tree, places, own), style(look).colour, width))
    return [trace | {"meta": "model"} for trace in traces]


def _leaves(model: AgglomerativeClustering, places: Floats) -> list[Spec]:
    """Each row's own mark if there is room, and else one mark under each wide cluster."""
    n, found = model.n_leaves_, []
    for look in np.unique(model.labels_ % len(STYLES)).tolist():
        rows = np.flatnonzero(model.labels_ % len(STYLES) == look)
        across = places[rows, 0]
        if n > _MAX_LINKED_ROWS:
            if len(rows) < n / 30 or model.n_clusters_ > len(STYLES):
                continue
            across = across.mean(keepdims=True)
        size = 8 if MAX_NAMED_ROWS < n <= _MAX_LINKED_ROWS else 12
        found.append(markers(across, 0 * across, *style(look)[:2], size, cliponaxis=False))
    return [trace | {"meta": "model"} for trace in found]


def model_traces(model: AgglomerativeClustering) -> list[Spec]:
    places = node_places(model.dendrogram_)
    return [*branches(model, places), *_leaves(model, places)]


def dendrogram_figure(fit: Fit, marks: Sequence[Spec] = ()) -> Spec:
    model, tree = fit.model, fit.model.dendrogram_
    n, names = tree.n_rows, fit.names
    across = axis("", range=[-0.5 - n / 60, n - 0.5 + n / 60], showgrid=False, fixedrange=True)
    if n <= MAX_NAMED_ROWS:
        labels = [plot_text(names.label(row), 14) for row in tree.leaves]
        across |= {"tickvals": list(range(n)), "ticktext": labels, "ticklabelstandoff": 9}
        across["tickangle"] = -90 if n * max(map(len, labels)) > 26 else 0
    else:
        across |= axis(f"{n:,} rows", showticklabels=False)
        across["title"]["standoff"] = 14
    up = axis("Height", range=[0, 1.12 * top(model)], fixedrange=True)
    return figure([*model_traces(model), *marks], across, up, showlegend=False)


def cut_marks(model: AgglomerativeClustering) -> list[Spec]:
    """The cut line and its handle. A cut above the whole tree is drawn at the top of the chart."""
    n, height = model.n_leaves_, min(cut_height(model), 1.1 * top(model))
    ends = [-0.5 - n / 60, n - 0.5 + n / 60]
    grip = markers(ends[1:], [height], INK, "diamond-tall", 14, cliponaxis=False)
    return [trace | {"meta": "model"} for trace in (line(ends, [height] * 2, INK, 2, "dash"), grip)]


def lit_merge(model: AgglomerativeClustering, merge: int) -> Spec:
    place = node_places(model.dendrogram_)[merge + model.n_leaves_]
    return markers(*xy(place), INK, "circle-open", 14, edge_width=2, cliponaxis=False)


def latest_merge(model: AgglomerativeClustering) -> list[Spec]:
    made = model.n_leaves_ - model.n_clusters_
    return [lit_merge(model, made - 1)] if made else []


def _centres(tree: Dendrogram, places: Floats, merges: Sequence[int] | Ints) -> Floats:
    """(merges, 2, 2): the middle, on the plot, of each of the two clusters."""
    pairs = tree.children[np.asarray(merges, dtype=np.intp)]
    found = [places[tree.rows_of(node)].mean(axis=0) for node in pairs.ravel().tolist()]
    return np.reshape(found, (-1, 2, 2))


def merge_marks(fit: Fit, places: Floats, merge: int) -> list[Spec]:
    """On the plot: a line between the two clusters, and their rows ringed unless they are many."""
    tree = fit.model.dendrogram_
    ends, rows = _centres(tree, places, [merge])[0], tree.rows_of(merge + tree.n_rows)
    marks = [line(*xy(ends), INK, 2.6)]
    return (
        [*marks, rings(fit.dataset, places, rows, width=1.4)] if len(rows) <= _MAX_RINGED else marks
    )


def links(fit: Fit, scene: Scene) -> list[Spec]:
    """For a few rows: a line for each merge, from middle to middle, and the rows' names."""
    tree, places = fit.model.dendrogram_, positions(fit.dataset, fit)
    if tree.n_rows > _MAX_LINKED_ROWS:
        return []
    ends = _centres(tree, places, range(tree.n_rows - fit.model.n_clusters_))
    return [line(*segments(ends[:, 0], ends[:, 1]), MUTED, 1.5), *row_labels(fit, scene, places)]


def row_labels(fit: Fit, scene: Scene, places: Floats) -> list[Spec]:
    """The rows' names, less any that would overlap another on a phone."""
    if len(places) > MAX_NAMED_ROWS:
        return []
    corner, span = np.array(scene.window[::2]), np.ptp(np.reshape(scene.window, (2, 2)), axis=1)
    names = [fit.names.label(row) for row in range(len(places))]
    # As shares of the plot: where each point is, and half the width of its name.
    (xs, ys), halves = xy((places - corner) / span), 0.016 * np.minimum(list(map(len, names)), 14)
    leans = (xs < halves).astype(int) - (xs > 1 - halves)
    is_below = (ys > 0.88) | scene.dataset.is_on_a_line
    middles = np.column_stack([xs + leans * (halves + 0.03), ys + np.where(is_below, -0.07, 0.07)])
    kept: list[int] = []
    for row in np.flatnonzero((np.abs(xs - 0.5) < 0.5) & (np.abs(ys - 0.5) < 0.5)).tolist():
        across, up = xy(np.abs(middles[kept] - middles[row]))
        if not ((across < halves[kept] + halves[row] + 0.01) & (up < 0.07)).any():
            kept.append(row)
    # In a crowd, a few names could belong to any of the points around them.
    if fit.dataset.row_names is None and 4 * len(kept) < 3 * len(places):
        return []
    labels = {
        "mode": "markers+text",
        "text": [plot_text(names[row], 14) for row in kept],
        "textposition": [
            f"{'bottom' if is_below[row] else 'top'} {('center', 'right', 'left')[leans[row]]}"
            for row in kept
        ],
        "textfont": {"color": INK, "size": 13},
    }
    # The unseen marker sets how far the name stands from its point.
    return [markers(*xy(places[kept]), CLEAR, size=18, edge_width=0) | labels]


def over_the_line(fit: Fit, scene: Scene) -> tuple[list[Spec], dict[float, str]]:
    """For a one-feature plot: the tree's traces, standing on the rows, and its axis ticks."""
    model, rows = fit.model, positions(fit.dataset, fit)
    places = node_places(model.dendrogram_, rows[:, 0]) / [1, top(model)]
    step = float(f"{top(model) / 4:.1g}")
    ticks = {at * step / top(model): show(float(f"{at * step:.3g}")) for at in range(7)}
    ticks = {height: label for height, label in ticks.items() if height <= 1}
    return [*branches(model, places), *row_labels(fit, scene, rows)], ticks
