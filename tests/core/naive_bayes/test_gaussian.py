import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import naive_bayes as reference

from playground_core.naive_bayes import GaussianNB
from tests.core.neighbors.support import (
    assert_same_surface,
    awkward_tables,
    blobs,
    checked_explanation,
    grid_over,
    lines_of,
)


def test_worked_example():
    model = GaussianNB().fit(np.c_[[1, 2, 10, 11]], [0, 0, 1, 1])
    assert model.class_prior_.tolist() == [0.5, 0.5]
    assert model.theta_.tolist() == [[1.5], [10.5]]
    assert_allclose(model.var_**0.5, 0.5)
    assert_allclose(model.predict_joint_log_proba([[1.8]]), [[-1.0989, -152.30]], rtol=4e-5)
    explanation = checked_explanation(model, np.array([1.8]))
    assert "over 99.9%" in explanation.sentence
    lines = lines_of(explanation)
    assert_allclose([lines["score of 0"], lines["score of 1"]], [-1.0989, -152.30], rtol=4e-5)


@pytest.mark.parametrize("priors", [None, [0.7, 0.2, 0.1]])
def test_agrees_with_scikit_learn(priors):
    X, y = blobs(features=4)
    ours = GaussianNB(priors=priors, var_smoothing=0).fit(X, y)
    theirs = reference.GaussianNB(priors=priors, var_smoothing=0).fit(X, y)
    assert_allclose(ours.var_, theirs.var_)
    for method in ("predict_joint_log_proba", "predict_log_proba", "predict_proba"):
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-12)


def test_shared_variance_is_pooled_by_class_size():
    model = GaussianNB(shared_variance=True).fit(np.c_[[0, 2, 10, 10, 16, 16]], list("aabbbb"))
    assert_allclose(model.var_, (2 * 1 + 4 * 9) / 6)


@pytest.mark.parametrize("query", [5, 7, 1e100])
def test_a_constant_column_leaves_the_priors(query):
    model = GaussianNB().fit(np.c_[[5, 5, 5]], list("aab"))
    assert_allclose(checked_explanation(model, np.array([query])).probabilities, [2 / 3, 1 / 3])


@pytest.mark.parametrize("scales", [[1e-12, 1e9], [1e-90, 1e140]])
def test_no_columns_units_swamp_another(scales):
    X, y = blobs()
    expected = GaussianNB().fit(X, y).predict_proba(X)
    assert_allclose(GaussianNB().fit(X * scales, y).predict_proba(X * scales), expected, atol=1e-9)


def test_a_large_offset_changes_nothing():
    X = 1_700_000_000 + np.c_[[0, 1, 5, 6, 4]]
    model = GaussianNB().fit(X[:4], list("aabb"))
    assert_allclose(model.var_, 0.25)
    assert model.predict(X[4:]) == ["b"]


def test_samples_follow_the_fitted_model_and_repeat():
    model = GaussianNB(priors=[0.8, 0.2]).fit([[0, 1], [2, 5], [10, 0], [11, 6]], list("aabb"))
    X, y = model.sample(20_000, random_state=0)
    refitted = GaussianNB().fit(X, y)
    for name in ("class_prior_", "theta_", "var_"):
        assert_allclose(getattr(refitted, name), getattr(model, name), rtol=0.06)
    assert_array_equal(model.sample(20_000, random_state=0)[0], X)


@pytest.mark.parametrize(
    "options",
    [{"priors": [0.5, 0.6]}, {"priors": [1]}, {"priors": [2, -1]}, {"var_smoothing": 0}],
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        GaussianNB(**options).fit(np.c_[[1, 2, 3]], list("aab"))


@pytest.mark.parametrize("classes", [2, 3, 20])
@pytest.mark.parametrize("reach", [1, 1000])
def test_the_surface_equals_the_plain_prediction(classes, reach):
    X, y = blobs(groups=classes)
    assert_same_surface(GaussianNB().fit(X, y), *grid_over(X * reach))


def test_a_prior_of_zero_rules_its_class_out():
    X, y = blobs()
    model = GaussianNB(priors=[0, 0.5, 0.5]).fit(X, y)
    assert checked_explanation(model, X[0]).probabilities[0] == 0
    assert_same_surface(model, *grid_over(X))


@given(awkward_tables(2), st.sampled_from([2, 20]), st.booleans())
def test_awkward_tables_have_a_calculation_and_a_surface(X, classes, shared):
    model = GaussianNB(shared_variance=shared).fit(X, np.arange(len(X)) % classes)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    checked_explanation(model, X[0])
    checked_explanation(model, X[0] / 3 + X[-1] * 2 / 3)
    if X.shape[1] == 2:
        assert_same_surface(model, *grid_over(X))
