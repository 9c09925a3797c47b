import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster as reference

from playground_core.cluster import KMeans, silhouette_step
from playground_core.explanation.calculation import Names
from playground_core.explanation.trace import MAX_SNAPSHOTS, trace
from playground_core.metrics import adjusted_rand_score, silhouette_samples
from playground_core.resources import progress
from tests.core.neighbors.support import (
    assert_same_surface,
    awkward_tables,
    blobs,
    checked_explanation,
    grid_over,
)


def animation(model, X):
    return trace(model, X, None, Names(["x", "y"])).snapshots()


@pytest.mark.parametrize("features", [1, 2, 9])
@pytest.mark.parametrize("options", [{}, {"tol": 0}, {"tol": 0.05}, {"max_iter": 2}])
def test_follows_scikit_learn_from_the_same_start(features, options):
    X, _ = blobs(2000, 4, features)
    ours = KMeans(6, init=X[:6], **options).fit(X)
    theirs = reference.KMeans(6, init=X[:6], **options).fit(X)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-10)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose([ours.inertia_, -ours.score(X)], theirs.inertia_)
    assert ours.n_iter_ == theirs.n_iter_


@pytest.mark.parametrize("init", ["k-means++", "random"])
@pytest.mark.parametrize("rows", [200, 6000])
def test_restarts_find_as_good_an_optimum_as_scikit_learns(init, rows):
    X, _ = blobs(rows, 6)
    ours = KMeans(6, init=init, n_init=30, random_state=0).fit(X)
    assert ours.inertia_ < 1.002 * reference.KMeans(6, n_init=10, random_state=0).fit(X).inertia_
    assert_array_equal(KMeans(**ours.get_params()).fit_predict(X), ours.labels_)


def test_k_means_plus_plus_finds_small_far_groups_in_one_start():
    y = np.repeat(np.arange(5), [200, 2, 2, 2, 2])
    X = 1000 * y[:, None] + np.random.default_rng(0).normal(size=(208, 2))
    for seed in range(5):
        assert adjusted_rand_score(y, KMeans(5, random_state=seed).fit_predict(X)) == 1


@pytest.mark.parametrize("far", [100, 1e150])
def test_an_empty_cluster_is_reseeded(far):
    X = np.c_[[0, 1, 10, 11, 20]]
    model = KMeans(3, init=[[0], [10], [far]]).fit(X)
    assert model.cluster_centers_.tolist() == [[0.5], [10.5], [20]]
    assert "no rows" in animation(model, X)[1].caption


@pytest.mark.parametrize("init", ["k-means++", "random", [[1], [2], [3]]])
def test_fewer_distinct_points_than_clusters_is_reported(init):
    with pytest.warns(progress.FitWarning, match="only 2 distinct points"):
        model = KMeans(3, init=init).fit(np.c_[[2, 2, 2, 9, 9]])
    assert model.labels_.tolist() == [0, 0, 0, 1, 1]
    assert (model.inertia_, model.converged_, model.cluster_centers_.shape) == (0, True, (3, 1))


@pytest.mark.parametrize(("offset", "scale"), [(1.7e9, 1), (0, 1e-90), (0, 1e140)])
def test_units_change_nothing(offset, scale):
    model = KMeans(2, random_state=0).fit(offset + scale * np.c_[[0, 1, 5, 6]])
    assert_allclose(np.sort(model.cluster_centers_[:, 0] - offset) / scale, [0.5, 5.5])


def test_rows_that_differ_by_too_little_to_square_share_a_cluster():
    model = KMeans(3, random_state=0).fit([[0], [1e-170], [1]])
    assert model.converged_
    assert model.labels_[0] == model.labels_[1]
    assert "no rows" in model.notes_[0]


def test_a_column_that_swamps_the_rest_does_not_reseed_for_ever():
    for seed in range(60):
        X = np.random.default_rng(seed).integers(100, size=(9, 1)).repeat(2, axis=0) * 1e100
        model = KMeans(14, random_state=0).fit(np.c_[X, np.arange(18)])
        assert model.converged_
        assert len(set(model.labels_)) == 14 or "Scale" in model.notes_[0]


def test_one_outlier_does_not_affect_the_others():
    X = np.c_[[1e15, 0, 0.001, 0.005, 0.006]]
    model = KMeans(3, n_init=5, tol=0, random_state=0).fit(X)
    assert_allclose(np.sort(model.cluster_centers_[:, 0]), [0.0005, 0.0055, 1e15])


def test_a_tied_row_goes_to_the_first_centroid():
    X = np.c_[[0.1, 0.3]]
    explanation = checked_explanation(KMeans(2, init=X).fit(X), np.array([0.2]))
    assert explanation.prediction == 0
    assert "Cluster 1 and Cluster 2 tie" in explanation.sentence
    assert_array_equal(explanation.evidence.points, X)


@pytest.mark.parametrize(
    ("max_iter", "seconds", "cause"), [(1, np.inf, "Raise max_iter"), (300, -1, "Time ran out")]
)
def test_an_early_stop_is_reported_and_can_be_animated(max_iter, seconds, cause):
    X, _ = blobs()
    with progress.watch(seconds=seconds):
        model = KMeans(8, max_iter=max_iter, n_init=3, random_state=0).fit(X)
    assert not model.converged_
    assert cause in model.notes_[0]
    assert [snapshot.step for snapshot in animation(model, X)] == [0.5, 1, 1.5]


@pytest.mark.parametrize(
    "options", [{"n_clusters": 9}, {"init": [[0, 0]]}, {"init": "best"}, {"n_init": 0}, {"tol": -1}]
)
def test_bad_parameters_are_refused(options):
    with pytest.raises(ValueError, match=r"must|fewer"):
        KMeans(**options).fit(blobs(8)[0])


def test_the_animation_alternates_real_assignments_and_moves():
    X, _ = blobs()
    model = KMeans(5, init="random", random_state=0).fit(X)
    snapshots = animation(model, X)
    assert len(snapshots) > 4
    for assigned, moved in zip(snapshots[::2], snapshots[1::2], strict=False):
        labels = assigned.model.labels_
        assert_array_equal(labels, assigned.model.predict(X))
        assert_array_equal(labels, moved.model.labels_)
        assert_allclose(
            moved.model.cluster_centers_, [X[labels == c].mean(axis=0) for c in range(5)]
        )
    assert np.diff([snapshot.loss for snapshot in snapshots]).max() < 1e-9
    assert_allclose(snapshots[-2].model.cluster_centers_, model.cluster_centers_)
    assert_array_equal(snapshots[-1].model.labels_, model.labels_)


def test_a_long_animation_is_thinned():
    X = np.c_[np.arange(2000.0)]
    model = KMeans(10, init=X[:10], tol=0).fit(X)
    assert len(animation(model, X)) <= MAX_SNAPSHOTS < model.n_iter_


@pytest.mark.parametrize("across", [1, 8, 9, 121])
def test_the_surface_breaks_ties_on_grid_lines_as_predict_does(across):
    X = np.array([[0.7, 0.1], [0.1, 0.1], [0.1, 0.7], [0.7, 0.7], [0.41, 0.4], [0.43, 0.4]])
    assert_same_surface(KMeans(6, init=X).fit(X), np.arange(across) / 100, np.arange(90) / 100)


def test_the_surface_follows_near_ties_on_very_unequal_axes():
    X = np.array([[0, 0], [0, 1]])
    assert_same_surface(KMeans(2, init=X).fit(X), np.linspace(-1e6, 1e6, 9), np.array([0.7, 0.9]))


def test_a_rows_silhouette_step_reaches_the_metric():
    X, y = blobs(60)
    y[0] = 7
    results = [silhouette_step(X, y, row).lines[-1].value for row in range(60)]
    assert_allclose(results, silhouette_samples(X, y))
    worked = silhouette_step(np.c_[[0, 1, 10, 11]], [0, 0, 1, 1], 0)
    assert list(map(str, worked.lines[1:])) == [
        "b = (10 + 11) / 2 = 10.5",
        "s = (10.5 − 1) / 10.5 = 0.9048",
    ]
    assert "undefined" in silhouette_step(X, np.zeros(60), 0).remark


@given(awkward_tables(), st.integers(1, 20), st.sampled_from(["k-means++", "random"]))
def test_awkward_tables_are_clustered_explained_and_animated(X, k, init):
    model = KMeans(min(k, len(X)), init=init, n_init=2, random_state=0).fit(X)
    assert np.isfinite(model.inertia_)
    assert model.converged_
    assert model.notes_ or len(set(model.labels_)) == model.n_clusters
    assert_array_equal(model.predict(X), model.labels_)
    checked_explanation(model, X[0])
    assert np.isfinite([snapshot.loss for snapshot in animation(model, X)]).all()
    if X.shape[1] == 2:
        assert_same_surface(model, *grid_over(X))
