import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn import cluster as reference

from playground_core.cluster import DBSCAN, k_distances
from playground_core.distances import METRICS
from playground_core.explanation.calculation import Names
from playground_core.explanation.trace import MAX_SNAPSHOTS, trace
from playground_core.resources import progress
from tests.core.neighbors.support import (
    assert_same_surface,
    awkward_tables,
    blobs,
    checked_explanation,
    grid_over,
)


@pytest.mark.parametrize(
    ("metric", "features", "eps"),
    [("euclidean", 2, 0.3), ("manhattan", 2, 0.5), ("cosine", 3, 0.004), ("euclidean", 10, 2.4)],
)
@pytest.mark.parametrize("min_samples", [1, 4, 9])
def test_agrees_with_scikit_learn(metric, features, eps, min_samples):
    X, _ = blobs(600, 4, features)
    ours = DBSCAN(eps, min_samples=min_samples, metric=metric).fit(X)
    theirs = reference.DBSCAN(eps, min_samples=min_samples, metric=metric).fit(X)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_array_equal(ours.core_sample_indices_, theirs.core_sample_indices_)
    assert (k_distances(X, min_samples, metric) <= eps).sum() == len(ours.components_) > 0


@pytest.mark.parametrize(("offset", "scale"), [(0, 0.1), (1.7e9, 1), (0, 1e-90)])
def test_a_distance_of_exactly_eps_is_within_it(offset, scale):
    X = offset + scale * np.c_[[1, 4, 7, 11]]
    assert DBSCAN(0.3 if scale == 0.1 else 3 * scale, min_samples=3).fit_predict(X).tolist() == [
        0,
        0,
        0,
        -1,
    ]


@pytest.mark.parametrize(
    ("x", "label", "words"),
    [(4, 0, "core point of"), (1, 0, "border point of"), (6, 0, "joins"), (9, -1, "noise")],
)
def test_the_calculation_says_what_kind_of_point_it_is(x, label, words):
    model = DBSCAN(3, min_samples=3).fit(np.c_[[1, 4, 7, 11]])
    explanation = checked_explanation(model, np.array([x]))
    assert explanation.prediction == label
    assert words in explanation.sentence
    assert explanation.evidence.ball == ("euclidean", 3)
    assert sorted(explanation.evidence.rows) == [
        i for i, row in enumerate([1, 4, 7, 11]) if abs(row - x) <= 3
    ]


def test_a_border_point_that_two_clusters_reach_is_pointed_out():
    model = DBSCAN(10, min_samples=4).fit(np.c_[[0, 1, 2, 10, 20, 29, 37, 38, 39]])
    explanation = checked_explanation(model, np.array([20]))
    assert (model.labels_[4], explanation.prediction) == (0, 1)
    assert "stayed with Cluster 1" in explanation.steps[-1].remark


def test_all_noise_is_reported():
    X, _ = blobs()
    with pytest.warns(progress.FitWarning, match="Raise ε"):
        model = DBSCAN(1e-6).fit(X)
    assert checked_explanation(model, X[0]).prediction == -1
    assert_same_surface(model, *grid_over(X))


def test_running_out_of_time_is_reported():
    with progress.watch(seconds=-1):
        model = DBSCAN().fit(blobs(2000)[0])
    assert not model.converged_
    assert "Time ran out" in model.notes_[0]


def test_an_eps_that_covers_everything_needs_no_table_of_all_pairs():
    X, _ = blobs(6000)
    tracemalloc.start()
    labels = DBSCAN(1000).fit_predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not labels.any()
    assert peak < len(X) ** 2 / 4


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("eps", [0.001, 0.3, 2])
def test_the_surface_equals_the_plain_prediction(metric, eps):
    X = blobs(400)[0].round(1)
    model = DBSCAN(eps, min_samples=2, metric=metric).fit(X)
    assert_same_surface(model, np.arange(-60, 60) / 10, np.arange(-70, 70) / 20)


@pytest.mark.parametrize("eps", [0.2, 1])
def test_the_animation_only_ever_adds_rows_to_their_final_clusters(eps):
    X, _ = blobs(400)
    model = DBSCAN(eps, min_samples=3).fit(X)
    snapshots = trace(model, X, None, Names(["x", "y"])).snapshots()
    assert 4 < len(snapshots) <= MAX_SNAPSHOTS
    assert snapshots[0].loss == 400
    assert (np.diff([snapshot.loss for snapshot in snapshots[:-1]]) < 0).all()
    for snapshot in snapshots[::7]:
        taken = snapshot.model.labels_ >= 0
        assert_array_equal(snapshot.model.labels_[taken], model.labels_[taken])
        assert_same_surface(snapshot.model, *grid_over(X))
    for snapshot in snapshots[-2:]:
        assert_array_equal(snapshot.model.predict(X), model.predict(X))


@given(
    awkward_tables(),
    st.sampled_from([1e-12, 0.1, 1, 1e6]),
    st.integers(1, 6),
    st.sampled_from(METRICS),
)
def test_awkward_tables_are_clustered_explained_and_animated(X, eps, min_samples, metric):
    model = DBSCAN(eps, min_samples=min_samples, metric=metric).fit(X)
    checked_explanation(model, X[0])
    assert trace(model, X, None, Names([])).snapshots()[-1].loss == (model.labels_ < 0).sum()
    if X.shape[1] == 2:
        assert_same_surface(model, *grid_over(X))
