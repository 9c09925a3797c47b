"""Machines round differently. Changing the last bits of the data must change no choice."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from playground_core import SVC, GaussianMixture, KMeans, Lasso
from playground_core.cluster.choose_eps import _elbow
from playground_core.datasets import make_blobs

LATTICE = np.indices((6, 6)).reshape(2, -1).T / 10
BLOBS = make_blobs(90, random_state=0)[0]


def roundings(X, count=6):
    rng = np.random.default_rng(0)
    return [X * (1 + 2e-16 * rng.integers(-2, 3, X.shape)) for _ in range(count)]


@pytest.mark.parametrize("X", [LATTICE, BLOBS], ids=["lattice", "blobs"])
@pytest.mark.parametrize(
    "model",
    [KMeans(3, n_init=10), KMeans(4, init="random"), KMeans(9), GaussianMixture(3, n_init=5)],
    ids=repr,
)
def test_the_same_start_wins(model, X):
    for seed in range(4):
        labels = model.set_params(random_state=seed).fit(X).labels_
        for other in roundings(X):
            assert_array_equal(model.fit(other).labels_, labels)


def test_an_empty_cluster_takes_the_first_of_the_furthest_rows():
    model = KMeans(2, init=[[0.25, 0.25], [9, 9]], max_iter=1)
    for X in roundings(LATTICE):
        with pytest.warns(UserWarning, match="still moving"):
            assert_allclose(model.fit(X).cluster_centers_[1], LATTICE[0], atol=1e-12)


def test_of_equally_sharp_elbows_the_first_sets_the_radius():
    for rising in roundings(np.array([0, 0, 0.1, 0.2, 0.3, 0.4, 0.6])):
        assert _elbow(rising) == 0


@pytest.mark.parametrize("n_features", [6, 80])
def test_of_two_equal_features_the_lasso_keeps_the_same_one(n_features):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, n_features)) + rng.normal(size=(200, 1))
    y = X @ rng.normal(size=n_features)
    first, *others = (Lasso(0.02).fit(Z, y).coef_ for Z in roundings(np.hstack([X, X[:, :3]]), 20))
    assert not (first[:3] * first[-3:]).any()
    assert_allclose(first[:3] + first[-3:], Lasso(0.02).fit(X, y).coef_[:3], atol=1e-8)
    for other in others:
        assert_allclose(other, first, atol=1e-8)


def test_an_svm_takes_the_same_steps():
    y = np.arange(len(BLOBS)) % 2
    with pytest.warns(UserWarning, match="did not converge"):
        fits = [SVC(100, gamma=3, max_iter=40).fit(X, y) for X in roundings(BLOBS)]
    for fit in fits[1:]:
        assert_array_equal(fit.support_, fits[0].support_)
        assert_allclose(fit.dual_coef_, fits[0].dual_coef_, atol=1e-8)
