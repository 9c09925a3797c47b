"""Catalogue entries for k-nearest neighbours."""

from collections.abc import Callable

import numpy as np

from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Case, Caveat
from playground_core.lab.catalogue.controls import Choice, count_slider
from playground_core.lab.catalogue.entry import Entry, Picture, Tuning, shows
from playground_core.lab.catalogue.export import Export, sklearn_equivalent
from playground_core.lab.catalogue.inputs import Inputs, pairs_memory
from playground_core.neighbors import KNeighborsClassifier, KNeighborsRegressor
from playground_core.neighbors.knn import average, k_nearest, neighbor_weights, vote

METRIC = Choice(
    "model.metric",
    "Distance",
    "Sets how the distance between two rows is measured.",
    "euclidean",
    options={"euclidean": "Euclidean", "manhattan": "Manhattan", "cosine": "Cosine"},
)
CONTROLS = (
    count_slider(
        "model.n_neighbors",
        "Neighbours k",
        "A small k follows every point and can overfit; a large k gives a smoother fit.",
        5,
        high=100,
        at_most_rows=True,
    ),
    Choice(
        "model.weights",
        "Weights",
        "With distance weights, nearer neighbours count for more.",
        "uniform",
        options={"uniform": "Equal", "distance": "By distance"},
    ),
    METRIC,
)


def _neighbours_tie(case: Case) -> bool:
    """Whether some row's k-th and next nearest neighbours are equally near."""
    k = case.model.n_neighbors
    if k == len(case.X_train):
        return False
    distances, _ = case.model.kneighbors(case.X, k + 1)
    return bool(np.isclose(distances[:, -2], distances[:, -1], rtol=1e-9, atol=0).any())


TIES = Caveat("scikit-learn may choose another of several equally near rows", _neighbours_tie)


def _knn(task: str, estimator: type, text: str, combine: Callable[..., object]) -> Entry:
    return Entry(
        "knn",
        task,
        "k-nearest neighbours",
        estimator,
        About.load(text),
        CONTROLS,
        code=shows(k_nearest, neighbor_weights, combine),
        inputs=Inputs(memory=pairs_memory),
        picture=Picture(panels=("choose-k",), probability_title="Share of the votes for {}"),
        tuning=Tuning(search={"model.n_neighbors": (1, 5, 15, 40)}),
        export=Export(sklearn_equivalent(f"neighbors.{estimator.__name__}"), caveats=(TIES,)),
    )


ENTRIES = (
    _knn("classify", KNeighborsClassifier, "knn", vote),
    _knn("regress", KNeighborsRegressor, "knn-regress", average),
)
