import copy

import numpy as np
import pytest
from sklearn.metrics import log_loss

from playground_core.linear import (
    ElasticNet,
    GradientDescentRegressor,
    Lasso,
    LinearRegression,
    LogisticRegression,
    Ridge,
    loss_grid,
    parameter_values,
)

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3)) @ [[1, 0.6, 0], [0, 1, 0.3], [0, 0, 1]] + [2, -1, 0]
Y = X @ [2, 0.3, -1] + RNG.normal(size=60)
TWO, THREE = (Y > 4).astype(int), np.digitize(Y, [3, 5])


def test_squared_error_is_the_models_own_at_each_point():
    model = GradientDescentRegressor(max_iter=30).fit(X, Y)
    grid = loss_grid(model, X, Y, 1, "intercept", [-1, 0, 2], [0.5, 3])
    assert (
        grid.fitted == parameter_values(model, 1, "intercept") == (model.coef_[1], model.intercept_)
    )
    assert grid.fitted_loss == pytest.approx(model.loss_curve_[-1])
    for i, j in np.ndindex(2, 3):
        predictions = X @ [model.coef_[0], grid.xs[j], model.coef_[2]] + grid.ys[i]
        assert grid.loss[i, j] == pytest.approx(np.mean((predictions - Y) ** 2))


@pytest.mark.parametrize(("y", "output"), [(TWO, 0), (THREE, 2)])
def test_log_loss_is_the_models_own_at_each_point(y, output):
    model = LogisticRegression(solver="gradient-descent").fit(X, y)
    grid = loss_grid(model, X, y, 0, 2, [-1, 0, 2], [0.5, 3], output=output)
    for i, j in np.ndindex(2, 3):
        moved = copy.deepcopy(model)
        moved.coef_[output, [0, 2]] = grid.xs[j], grid.ys[i]
        assert grid.loss[i, j] == pytest.approx(log_loss(y, moved.predict_proba(X)))
        assert grid.penalty[i, j] == pytest.approx(np.sum(moved.coef_**2) / (2 * len(y)))


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (Ridge(30), Y),
        (Lasso(0.1), Y),
        (Lasso(1.5), Y),
        (ElasticNet(0.5), Y),
        (LogisticRegression(C=0.1, class_weight="balanced"), TWO),
        (LogisticRegression("l1", C=0.3), THREE),
        (LogisticRegression(C=0.1, multi_class="ovr"), THREE),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_the_fit_is_where_the_contour_touches_the_constraint(model, y):
    model.fit(X, y)
    xs, ys = (value + np.linspace(-0.05, 0.05, 21) for value in parameter_values(model, 0, 1))
    for grid in (loss_grid(model, X, y, 0, 1), loss_grid(model, X, y, 0, 1, xs, ys)):
        lowest = grid.fitted_loss + grid.fitted_penalty
        assert (grid.loss + grid.penalty).min() >= lowest - 1e-9
        assert grid.loss.min() < grid.fitted_loss
    assert grid.loss[10, 10] + grid.penalty[10, 10] == pytest.approx(lowest)
    if isinstance(model, LogisticRegression):
        assert lowest == pytest.approx(model.loss_curve_[-1])


def test_the_minimum_is_least_squares_and_the_default_axes_show_it():
    free = LinearRegression().fit(X[:, :2], Y)
    grid = loss_grid(Lasso(1).fit(X[:, :2], Y), X[:, :2], Y, 0, 1, cover=[(-9, 0)], size=401)
    i, j = np.unravel_index(grid.loss.argmin(), grid.loss.shape)
    assert [grid.xs[j], grid.ys[i]] == pytest.approx(free.coef_, abs=0.05)
    assert grid.xs[0] < -9
    assert 0 in grid.xs
    assert 0 in grid.ys


@pytest.mark.parametrize("parameters", [(0, 0), (0, 3), ("bias", 1)])
def test_bad_parameters_are_refused(parameters):
    with pytest.raises(ValueError, match="parameter"):
        loss_grid(Ridge().fit(X, Y), X, Y, *parameters)
