"""Catalogue entries for clustering."""

from dataclasses import replace
from typing import Any

import numpy as np

from playground_core.cluster import DBSCAN, GaussianMixture, KMeans, full_covariances
from playground_core.cluster.dbscan import dbscan
from playground_core.cluster.kmeans import lloyd
from playground_core.cluster.mixture import EM
from playground_core.cluster.neighborhoods import Neighborhoods
from playground_core.distances import distance_blocks
from playground_core.lab.catalogue import scales
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Case, Caveat, random_draws
from playground_core.lab.catalogue.controls import (
    AUTO,
    MODEL_SEED,
    Choice,
    Slider,
    Text,
    count_slider,
)
from playground_core.lab.catalogue.entry import Entry, Grouping, Picture, Tuning, shows
from playground_core.lab.catalogue.export import Export, sklearn_equivalent
from playground_core.lab.catalogue.inputs import Inputs, pairs_memory
from playground_core.lab.catalogue.models.neighbors import METRIC
from playground_core.lab.catalogue.places import Points

GROUPS = count_slider(
    "model.n_clusters",
    "Clusters k",
    "Sets how many clusters the model must find.",
    3,
    high=20,
    at_most_rows=True,
)
RESTARTS = count_slider(
    "model.n_init",
    "Restarts",
    "Keeps the best of this many runs, to escape a bad start.",
    10,
    high=20,
)
ROUNDS = count_slider(
    "model.max_iter",
    "Max iterations",
    "With too few iterations, the search stops before it converges.",
    300,
    high=300,
    log=True,
    folded=True,
)
TOLERANCE = Slider(
    "model.tol",
    "Tolerance",
    "A larger tolerance accepts a rougher answer sooner.",
    1e-4,
    low=1e-6,
    high=1,
    log=True,
    folded=True,
    idle=True,
)


def _iterations(model: KMeans | GaussianMixture) -> tuple[str, str]:
    return "Iterations", str(model.n_iter_)


def _is_on_the_edge(case: Case) -> bool:
    blocks = distance_blocks(case.X_train, case.X_train, case.model.metric)
    return any((np.abs(distances / case.model.eps - 1) < 1e-9).any() for _, distances in blocks)


def _mixture_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """Peak bytes: the table, and several covariance matrices for each cluster."""
    matrices = model.n_components if model.covariance_type in ("full", "tied") else 0
    return pairs_memory(model, rows, inputs, classes) + 64 * matrices * inputs**2


ENTRIES = (
    Entry(
        "kmeans",
        "cluster",
        "k-means",
        KMeans,
        About.load("kmeans"),
        controls=(
            GROUPS,
            Choice(
                "model.init",
                "Start",
                "k-means++ spreads the first centroids; “By hand” and “Labels” let you choose.",
                "k-means++",
                options={
                    "k-means++": "k-means++",
                    "random": "Random",
                    "placed": "By hand",
                    "labels": "Labels",
                },
            ),
            replace(RESTARTS, when=("init", ("k-means++", "random"))),
            Points(
                "model.starts",
                "Starting centroids",
                "The starting centroids' values of the plotted features.",
                (),
                when=("init", ("placed",)),
            ),
            Points(
                "model.starts_unplotted",
                "Their other features",
                "The starting centroids' values of the features that are not plotted.",
                (),
                max_count=20 * 300,
                when=("init", ("placed",)),
            ),
            Text(
                "model.labels",
                "Starting labels",
                "Each row's first cluster, in the table's order, such as 1,2,1,2.",
                longest=20_000,
                when=("init", ("labels",)),
            ),
            ROUNDS,
            TOLERANCE,
            MODEL_SEED,
        ),
        code=shows(lloyd),
        grouping=Grouping(
            lambda model: range(len(model.cluster_centers_)), _iterations, has_centroids=True
        ),
        inputs=Inputs(memory=pairs_memory),
        picture=Picture(
            panels=("elbow", "silhouette", "starts"), overlay="centroids", insets=("trails",)
        ),
        export=Export(
            # scikit-learn can't start from labels.
            sklearn_equivalent(
                "cluster.KMeans", unless=lambda params: np.ndim(params["init"]) == 1
            ),
            caveats=(
                random_draws(
                    lambda case: isinstance(case.model.init, str) and case.model.n_clusters > 1
                ),
            ),
        ),
    ),
    Entry(
        "dbscan",
        "cluster",
        "DBSCAN",
        DBSCAN,
        About.load("dbscan"),
        controls=(
            Slider(
                "model.eps",
                "Radius ε",
                "A larger radius joins clusters and leaves less noise.",
                AUTO,
                low=0.01,
                high=10,
                log=True,
                fine=True,
                span=scales.radius_span,
                units=("distances",),
                automatic=scales.radius,
            ),
            count_slider(
                "model.min_samples",
                "Min samples",
                "A core point needs this many points within ε, itself included.",
                5,
                high=50,
            ),
            replace(METRIC, folded=True),
        ),
        code=shows(
            dbscan, Neighborhoods.__init__, Neighborhoods.have_at_least, Neighborhoods.around
        ),
        grouping=Grouping(
            lambda model: range(-1, model.labels_.max() + 1),
            lambda model: ("Noise rows", f"{(model.labels_ < 0).sum():,}"),
            is_of_rows=True,
        ),
        inputs=Inputs(memory=pairs_memory),
        picture=Picture(panels=("reach", "silhouette"), overlay="cores"),
        export=Export(
            sklearn_equivalent("cluster.DBSCAN"),
            caveats=(
                Caveat("some rows are exactly ε apart, and rounding decides", _is_on_the_edge),
            ),
        ),
    ),
    Entry(
        "gmm",
        "cluster",
        "Gaussian mixture",
        GaussianMixture,
        About.load("gmm"),
        controls=(
            replace(GROUPS, key="model.n_components"),
            Choice(
                "model.covariance_type",
                "Shape",
                "A simpler covariance needs fewer rows, but fits fewer shapes.",
                "full",
                options={
                    "full": "Any ellipse",
                    "tied": "One shared ellipse",
                    "diag": "Upright ellipses",
                    "spherical": "Circles",
                },
            ),
            RESTARTS,
            ROUNDS,
            replace(TOLERANCE, default=1e-6),
            MODEL_SEED,
        ),
        code=shows(EM.iterate, EM.maximise, EM.covariance),
        grouping=Grouping(lambda model: range(len(model.means_)), _iterations),
        inputs=Inputs(memory=_mixture_memory),
        picture=Picture(
            panels=("silhouette", "bic"),
            overlay="gaussians",
            gaussians=lambda model: (model.weights_, model.means_, full_covariances(model)),
            has_smooth_odds=True,
        ),
        tuning=Tuning(by_hand={"model.n_components": 2}),
        export=Export(sklearn_equivalent("mixture.GaussianMixture"), caveats=(random_draws(),)),
    ),
)
