import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import mixture as reference

from playground_core.cluster import GaussianMixture, full_covariances
from playground_core.cluster.mixture import COVARIANCE_TYPES
from playground_core.explanation.calculation import Names
from playground_core.explanation.trace import MAX_SNAPSHOTS, trace
from playground_core.metrics import adjusted_rand_score
from playground_core.resources import progress
from tests.core.neighbors.support import awkward_tables, blobs, checked_explanation, lines_of

every_type = pytest.mark.parametrize("covariance_type", COVARIANCE_TYPES)


def animation(model, X):
    return trace(model, X, None, Names(["x", "y"])).snapshots()


@every_type
@pytest.mark.parametrize("features", [1, 2, 5])
def test_follows_scikit_learn_from_the_same_start(covariance_type, features):
    X, _ = blobs(300, features=features)
    ours = GaussianMixture(4, covariance_type=covariance_type, random_state=0).fit(X)
    start = animation(ours, X)[0].model
    invert = np.linalg.inv if covariance_type in ("full", "tied") else np.reciprocal
    theirs = reference.GaussianMixture(
        4,
        covariance_type=covariance_type,
        weights_init=start.weights_,
        means_init=start.means_,
        precisions_init=invert(start.covariances_),
        init_params="random",
    ).fit(X)
    for name in ("weights_", "means_", "covariances_", "lower_bound_", "n_iter_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9)
    for method in ("predict_proba", "score_samples", "bic"):
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-9)
    assert_array_equal(ours.labels_, theirs.predict(X))


@every_type
@pytest.mark.parametrize("features", [2, 20])
def test_the_calculation_uses_the_full_covariances(covariance_type, features):
    X, _ = blobs(features=features)
    model = GaussianMixture(3, covariance_type=covariance_type, random_state=0).fit(X)
    d, covariance = X[0] - model.means_[1], full_covariances(model)[1]
    lines = lines_of(checked_explanation(model, X[0]))
    assert lines["m² to Cluster 2"] == pytest.approx(d @ np.linalg.solve(covariance, d))


def test_more_starts_find_a_better_optimum():
    X, _ = blobs(300, 8)
    one, many = (GaussianMixture(8, n_init=n, random_state=0).fit(X) for n in (1, 10))
    assert many.lower_bound_ > one.lower_bound_


@every_type
@pytest.mark.parametrize(("offset", "scale"), [(1.7e9, 1), (0, 1e-12), (0, 1e100)])
def test_units_change_nothing(covariance_type, offset, scale):
    X, _ = blobs(seed=3)
    model = GaussianMixture(3, covariance_type=covariance_type, random_state=0)
    assert adjusted_rand_score(model.fit_predict(X), model.fit_predict(offset + scale * X)) == 1


def test_collinear_columns_of_huge_values_are_fitted():
    X = np.outer([0, 1, 2, 10, 11, 12], [1e9, 1.8e9])
    labels = GaussianMixture(2, random_state=0).fit_predict(X)
    assert adjusted_rand_score(labels, [0, 0, 0, 1, 1, 1]) == 1


def test_fewer_distinct_points_than_clusters_is_reported_once():
    with pytest.warns(progress.FitWarning, match="only 2 distinct points") as warned:
        model = GaussianMixture(3).fit(np.c_[[2, 2, 2, 9, 9]])
    assert len(warned) == 1
    assert model.labels_.tolist() == [0, 0, 0, 1, 1]


def test_a_cluster_with_no_variance_needs_reg_covar():
    with pytest.raises(ValueError, match="reg_covar"):
        GaussianMixture(2, reg_covar=0).fit(np.c_[[2, 2, 9, 9]])


@pytest.mark.parametrize(
    ("max_iter", "seconds", "cause"), [(1, np.inf, "Raise max_iter"), (100, -1, "Time ran out")]
)
def test_an_early_stop_is_reported(max_iter, seconds, cause):
    with progress.watch(seconds=seconds):
        model = GaussianMixture(3, max_iter=max_iter, random_state=0).fit(blobs()[0])
    assert not model.converged_
    assert cause in model.notes_[0]


def test_each_frame_is_the_fit_stopped_at_that_iteration():
    X, _ = blobs()
    model = GaussianMixture(4, tol=0, max_iter=80, random_state=0).fit(X)
    snapshots = animation(model, X)
    assert len(snapshots) == MAX_SNAPSHOTS
    assert np.diff([snapshot.loss for snapshot in snapshots]).max() < 1e-8
    for snapshot in (snapshots[1], snapshots[-2], snapshots[-1]):
        stopped = GaussianMixture(4, tol=0, max_iter=snapshot.step, random_state=0).fit(X)
        assert_array_equal(snapshot.model.predict_proba(X), stopped.predict_proba(X))


@given(awkward_tables(), st.integers(1, 20), st.sampled_from(COVARIANCE_TYPES))
def test_awkward_tables_are_fitted(X, k, covariance_type):
    model = GaussianMixture(min(k, len(X)), covariance_type=covariance_type, random_state=0)
    assert np.isfinite(model.fit(X).bic(X))
    checked_explanation(model, X[0])
    assert np.isfinite([snapshot.loss for snapshot in animation(model, X)]).all()
