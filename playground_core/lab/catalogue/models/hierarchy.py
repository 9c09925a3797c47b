"""The catalogue's entry for hierarchical clustering."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from playground_core.cluster import AgglomerativeClustering
from playground_core.cluster.hierarchical import agglomerate, link
from playground_core.formatting import show
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Case, Caveat
from playground_core.lab.catalogue.controls import AUTO, Choice, Params, Rows, Slider, Span
from playground_core.lab.catalogue.entry import Entry, Grouping, Picture, Tuning, shows
from playground_core.lab.catalogue.export import Export, SklearnEquivalent
from playground_core.lab.catalogue.inputs import Inputs, table_memory
from playground_core.lab.catalogue.models.cluster import GROUPS
from playground_core.lab.catalogue.models.neighbors import METRIC
from playground_core.numerics.noise import first_least
from playground_core.resources import budget
from playground_core.validation.checks import Floats

# The automatic cut leaves at most this many clusters.
_MAX_AUTOMATIC = 10
_known_heights: WeakKeyDictionary[Rows, Floats] = WeakKeyDictionary()


def _memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """Peak bytes: the distance matrix, and the blocks that fill it."""
    return table_memory(model, rows, inputs, classes) + 8 * rows**2 + 4_000_000


def _heights(rows: Rows) -> Floats:
    if rows not in _known_heights:
        model = AgglomerativeClustering(**rows.params)
        model.set_params(n_clusters=1, distance_threshold=None)
        budget.reserve(_memory(model, len(rows.X), rows.X.shape[1], 1), "Use fewer rows.")
        _known_heights[rows] = np.r_[0, model.fit(rows.X).distances_]
    return _known_heights[rows]


def _height_span(rows: Rows) -> Span:
    return 0, 1.1 * float(_heights(rows)[-1]) or 1


def _automatic_height(rows: Rows) -> float:
    """The height in the middle of the longest stretch with no merge."""
    heights = _heights(rows)[-_MAX_AUTOMATIC:]
    at = int(first_least(-np.diff(heights))) if len(heights) > 1 else 0
    return float(heights[at : at + 2].mean()) or 1


def _has_ties(case: Case) -> bool:
    """Whether two distances between distinct rows are tied, which can change the tree."""
    model, X = case.model, case.X_train
    rows = np.unique(X, axis=0)[:300]
    table = X if model.metric == "precomputed" else model.distance_table(rows)
    distances = np.sort(table[np.triu_indices(len(table), 1)])
    return bool((np.diff(distances) <= 1e-12 * distances[1:]).any())


def _next_merge(model: AgglomerativeClustering) -> tuple[str, str]:
    undone = model.distances_[model.n_leaves_ - model.n_clusters_ :]
    return "Next merge at", show(undone[0]) if len(undone) else "none"


def _equivalent(params: Params) -> SklearnEquivalent | None:
    if params["linkage"] == "ward" and params.get("metric") == "precomputed":
        return None
    return SklearnEquivalent("cluster.AgglomerativeClustering", params)


CUT = Choice(
    "model.cut",
    "Cut by",
    "The tree is the same either way; the cut says which branches are clusters.",
    "count",
    options={"count": "Clusters", "height": "Height"},
)
HEIGHT = Slider(
    "model.distance_threshold",
    "Cut height",
    "Clusters that are this close, or closer, are merged.",
    AUTO,
    low=0,
    high=10,
    step=0.05,
    span=_height_span,
    units=("distances",),
    automatic=_automatic_height,
    when=("cut", ("height",)),
)

ENTRIES = (
    Entry(
        "hierarchical",
        "cluster",
        "Hierarchical clustering",
        AgglomerativeClustering,
        About.load("hierarchical"),
        controls=(
            Choice(
                "model.linkage",
                "Linkage",
                "Two clusters are as far apart as their nearest rows (single), their farthest "
                "(complete), their mean distance (average), or the spread a merge adds (Ward).",
                "ward",
                options={name: name.title() for name in ("ward", "complete", "average", "single")},
            ),
            CUT,
            replace(GROUPS, when=("cut", ("count",))),
            HEIGHT,
            replace(METRIC, folded=True, when=("linkage", ("complete", "average", "single"))),
        ),
        code=shows(agglomerate, link),
        grouping=Grouping(
            lambda model: range(model.n_clusters_),
            _next_merge,
            is_of_rows=True,
            shading="the cluster of the nearest row",
        ),
        fixed={"n_clusters": None},
        inputs=Inputs(max_rows=3000, memory=_memory, reads_distances=True),
        picture=Picture(
            panels=("dendrogram", "cuts", "silhouette"), overlay="links", insets=("dendrogram",)
        ),
        tuning=Tuning(cut_by=(CUT, GROUPS, HEIGHT)),
        export=Export(
            _equivalent,
            caveats=(
                Caveat("scikit-learn breaks ties between distances in another order", _has_ties),
            ),
        ),
    ),
)
