import numpy as np
import pytest
from sklearn import linear_model, pipeline, preprocessing

from playground_core import SplineRegressor, explain
from playground_core.preprocessing import SplineTransformer
from tests.explanation_checks import checked_calculation

RNG = np.random.default_rng(0)
X, FAR = RNG.gamma(2, size=(60, 2)), RNG.uniform(-3, 12, (40, 2))
Y = np.sin(X[:, 0]) + X[:, 1] ** 2 / 9 + RNG.normal(0, 0.1, 60)


@pytest.mark.parametrize(
    ("degree", "x", "basis"),
    [(1, 0.25, [0.75, 0.25, 0]), (3, 0.5, [1 / 48, 23 / 48, 23 / 48, 1 / 48, 0])],
)
def test_the_worked_numbers(degree, x, basis):
    splines = SplineTransformer(3, degree).fit([[0], [2]])
    assert splines.transform([[x]])[0] == pytest.approx(basis)


@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize("knots", ["uniform", "quantile", [[0, 0], [1, 2], [5, 3]]], ids=str)
@pytest.mark.parametrize("extrapolation", ["constant", "linear", "continue"])
def test_the_basis_agrees_with_scikit_learn(degree, knots, extrapolation):
    params = {"knots": knots, "extrapolation": extrapolation, "include_bias": degree != 2}
    ours = SplineTransformer(4, degree, **params).fit(X)
    theirs = preprocessing.SplineTransformer(4, degree, **params).fit(X)
    # With degree 1, scikit-learn's linear extrapolation is right only for the first feature.
    kept = slice(ours.n_splines_ if (degree, extrapolation) == (1, "linear") else None)
    for rows in X, FAR:
        found, expected = ours.transform(rows)[:, kept], theirs.transform(rows)[:, kept]
        np.testing.assert_allclose(found, expected, atol=1e-9)
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()


@pytest.mark.parametrize("degree", [0, 1, 3])
@pytest.mark.parametrize(
    "column",
    [
        [0, 0, 0, 0, 0, 0, 1, 9],
        [0, 8, 9, 9, 9, 9, 9, 9],
        1.7e9 + np.arange(6),
        1e-12 * np.arange(6),
    ],
)
def test_the_basis_sums_to_one_with_equal_knots_and_at_any_scale(column, degree):
    basis = SplineTransformer(5, degree, knots="quantile").fit_transform(np.c_[column])
    assert basis.sum(axis=1) == pytest.approx(1)
    assert basis.min() >= 0
    assert not np.allclose(basis[0], basis[-1])


def test_bad_knots_and_rows_beyond_them_are_refused():
    with pytest.raises(ValueError, match="ascending"):
        SplineTransformer(knots=[[1], [0]]).fit([[0], [1]])
    with pytest.raises(ValueError, match="beyond the knots"):
        SplineTransformer(extrapolation="error").fit(X).transform(FAR)
    with pytest.raises(ValueError, match="limit is 1,500"):
        SplineRegressor(1000).fit(X, Y)


def test_the_regressor_is_ridge_on_the_basis_and_auto_is_leave_one_out():
    ours = SplineRegressor(alpha="auto").fit(X, Y)
    ridge = linear_model.RidgeCV([0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10])
    theirs = pipeline.make_pipeline(preprocessing.SplineTransformer(), ridge).fit(X, Y)
    assert ours.alpha_ == ridge.alpha_
    np.testing.assert_allclose(ours.predict(FAR), theirs.predict(FAR), atol=1e-8)


@pytest.mark.parametrize("extrapolation", ["constant", "linear", "continue"])
def test_the_calculation_arrives_inside_and_beyond_the_knots(extrapolation):
    table = np.c_[X, X[:, 0] > 2, np.ones(60)]
    model = SplineRegressor(knots="quantile", extrapolation=extrapolation).fit(table, Y)
    assert [len(weights) for weights in model.weights_] == [7, 7, 1, 1]
    for row in [1.5, 2, 1, 1], [-4, 30, 0, 5], table.max(axis=0):
        found = checked_calculation(explain(model, row))
        assert found.prediction == pytest.approx(model.predict([row])[0])
