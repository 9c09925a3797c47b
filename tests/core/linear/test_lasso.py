from decimal import Decimal, localcontext

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from playground_core.base import clone
from playground_core.linear import ElasticNet, Lasso, Ridge, regularisation_path
from playground_core.resources import progress


def powers(low, high, rows, features=1, degree=15):
    rng = np.random.default_rng(0)
    unit = rng.uniform(size=(rows, features))
    y = np.sin(6 * unit.sum(axis=1)) + 0.2 * rng.normal(size=rows)
    expand = PolynomialFeatures(degree, include_bias=False)
    return expand.fit_transform(low + (high - low) * unit), y


def solve(matrix, right):
    rows = np.column_stack([matrix, right])
    for k in range(len(rows)):
        rows[k] /= rows[k, k]
        others = np.arange(len(rows)) != k
        rows[others] -= np.outer(rows[others, k], rows[k])
    return rows[:, -1]


def certified_predictions(model, X, y, l1, l2):
    """Solve for the model's signs to 100 digits, and prove that result optimal."""
    exact = np.vectorize(lambda value: Decimal(float(value)), otypes=[object])
    with localcontext(prec=100):
        X, y, l1, l2, n = exact(X), exact(y), Decimal(l1), Decimal(l2), len(y)
        X, mean = X - X.sum(axis=0) / n, y.sum() / n
        active = model.coef_ != 0
        A, signs = X[:, active], exact(np.sign(model.coef_[active]))
        w = solve(A.T @ A / n + l2 * exact(np.eye(len(signs))), A.T @ y / n - l1 * signs)
        assert l1 == 0 or (w * signs > 0).all()
        assert (abs((y - A @ w) @ X[:, ~active] / n) <= l1 * Decimal("1.0001")).all()
        return (A @ w + mean).astype(float)


@pytest.mark.parametrize("alpha", [1e-6, 1e-3, 0.05])
@pytest.mark.parametrize(
    "data",
    [
        powers(-1, 1, 60),
        powers(0, 10, 60),
        powers(0, 3, 9),
        powers(-2, 2, 40, features=2),
        (StandardScaler().fit_transform(powers(20, 60, 60)[0]), powers(20, 60, 60)[1]),
    ],
    ids=["unit", "raw", "wide", "two features", "scaled ages"],
)
def test_degree_15_reaches_the_true_optimum(data, alpha):
    X, y = data
    cases = [(Lasso(alpha), alpha, 0)]
    if X.shape[1] == 15:
        cases += [(ElasticNet(alpha), alpha / 2, alpha / 2), (Ridge(alpha), 0, alpha / len(y))]
    for model, l1, l2 in cases:
        assert model.fit(X, y).notes_ == []
        expected = certified_predictions(model, X, y, l1, l2)
        np.testing.assert_allclose(model.predict(X), expected, atol=1e-4)


def test_one_feature_is_soft_thresholded():
    X, y = [[-1], [1]], [-3, 3]
    assert Lasso(1).fit(X, y).coef_ == pytest.approx([2])
    assert Lasso(3).fit(X, y).coef_.tolist() == [0]
    assert ElasticNet(2).fit(X, y).coef_ == pytest.approx([1])


def test_of_two_collinear_columns_the_lasso_keeps_the_larger():
    model = Lasso(0.01).fit([[0, 32], [10, 50], [20, 68], [30, 86]], [1, 3, 5, 7])
    assert model.coef_.tolist() == [0, pytest.approx((45 - 0.01) / 405)]


def test_more_features_than_rows_agrees_with_scikit_learn():
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(15, 60)), rng.normal(size=15)
    theirs = linear_model.Lasso(0.01, tol=1e-14, max_iter=10**6).fit(X, y)
    np.testing.assert_allclose(Lasso(0.01).fit(X, y).coef_, theirs.coef_, rtol=1e-7)


def test_running_out_of_steps_or_time_is_reported():
    X, y = powers(0, 10, 60)
    with progress.watch(seconds=-1):
        hurried = Lasso(1e-6).fit(X, y)
    for model in (hurried, Lasso(1e-6, max_iter=1).fit(X, y)):
        assert not model.converged_
        assert "did not converge" in model.notes_[0]


@pytest.mark.parametrize("model", [Ridge(0.1), Lasso(0.01), ElasticNet(0.01)], ids=repr)
def test_the_path_holds_the_fit_at_each_alpha(model):
    X, y = powers(-2, 2, 50, degree=6)
    path = regularisation_path(model, X, y)
    assert path.alphas[0] < model.alpha < path.alphas[-1]
    assert not path.n_left_out
    assert np.abs(path.coefs[-1]).max() < 0.01 * np.abs(path.coefs[0]).max()
    for alpha, coef in zip(path.alphas[::5], path.coefs[::5], strict=True):
        fitted = clone(model).set_params(alpha=alpha).fit(X, y)
        np.testing.assert_allclose(coef, fitted.coef_, rtol=1e-6)


def test_the_path_leaves_out_the_fits_that_did_not_converge():
    X, y = powers(-2, 2, 50, degree=6)
    whole, hurried = (regularisation_path(Lasso(0.01, max_iter=n), X, y) for n in (1000, 1))
    assert 0 < hurried.n_left_out == len(whole.alphas) - len(hurried.alphas)
    expected = whole.coefs[np.isin(whole.alphas, hurried.alphas)]
    np.testing.assert_allclose(hurried.coefs, expected, atol=1e-6)
