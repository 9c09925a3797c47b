"""Surfaces, calculations and traces all agree with the model itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs

from playground_core.base import clone
from playground_core.explanation.calculation import Names, explain
from playground_core.explanation.trace import MAX_SNAPSHOTS, trace
from playground_core.linear import (
    ElasticNet,
    GradientDescentRegressor,
    Lasso,
    LinearRegression,
    LogisticRegression,
    Ridge,
)
from playground_core.numerics.surface import decision_surface, plain_surface
from tests.calculator import is_calculated

MODELS = [
    LinearRegression(),
    Ridge(),
    Lasso(1e-3),
    ElasticNet(1e-3),
    GradientDescentRegressor(max_iter=80),
    GradientDescentRegressor(max_iter=20, batch_size=7, random_state=0),
    LogisticRegression(threshold=0.3),
    LogisticRegression(None),
    LogisticRegression("l1", C=100),
    LogisticRegression("l1", multi_class="ovr"),
    LogisticRegression(solver="gradient-descent", max_iter=70),
    LogisticRegression("l1", solver="gradient-descent", multi_class="ovr", max_iter=10),
]


def blobs(classes, features=2):
    X, y = make_blobs(60, features, centers=classes, cluster_std=3, random_state=0)
    return X / 5, y


def names_for(X):
    return Names([f"x{index}" for index in range(X.shape[1])])


def assert_calculation_is_right(model, row):
    explanation = explain(model, row, names_for(row[None]))
    if isinstance(model, LogisticRegression):
        assert explanation.prediction == model.predict([row])[0]
        np.testing.assert_allclose(
            explanation.probabilities, model.predict_proba([row])[0], atol=1e-9
        )
    else:
        assert explanation.prediction == pytest.approx(model.predict([row])[0])
    for line in (line for step in explanation.steps for line in step.lines):
        assert is_calculated(line.expression)
    return explanation


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("classes", [2, 3, 20])
def test_the_fast_surface_equals_the_plain_one(model, classes):
    X, y = blobs(classes)
    xs, ys = np.array([-3, -1, 0, 0.1, 2.5]), np.array([-2, 0.3, 4])
    for offset, reach, error in [(0, 1, 1e-12), (0, 1e4, 1e-9), (1.7e9, 1, 1e-4)]:
        fitted, grid = clone(model).fit(X + offset, y), (xs * reach + offset, ys * reach + offset)
        np.testing.assert_allclose(
            decision_surface(fitted, *grid), plain_surface(fitted, *grid), rtol=1e-9, atol=error
        )


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize(("classes", "features"), [(2, 2), (4, 2), (2, 30), (3, 30)])
def test_the_calculation_arrives_at_the_prediction(model, classes, features):
    X, y = blobs(classes, features)
    model = clone(model).fit(X, y)
    for row in (X[0], X[1], X[2] * 1e4):
        explanation = assert_calculation_is_right(model, row)
        assert all(len(step.lines) <= 13 for step in explanation.steps)


def test_one_vs_rest_survives_scores_that_are_all_far_below_zero():
    model = LogisticRegression(multi_class="ovr").fit(*blobs(3))
    model.intercept_ -= 2000
    assert sum(assert_calculation_is_right(model, np.zeros(2)).probabilities) == pytest.approx(1)


def test_the_calculation_reads_as_a_student_would_write_it():
    model = LinearRegression().fit([[0], [1], [2]], [1, 3, 5])
    explanation = explain(model, np.array([4.0]), Names(["size"], "price"))
    assert [str(line) for step in explanation.steps for line in step.lines] == [
        "size term = 2 × 4 = 8",
        "predicted price = 8 + 1 = 9",
    ]


@pytest.mark.parametrize("y", [[0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2]])
def test_a_tie_is_called_a_tie(y):
    model = LogisticRegression().fit([[0.1]] * 3 + [[0.5]] * 3, y)
    assert "tie" in assert_calculation_is_right(model, np.array([0.3])).sentence


@pytest.mark.parametrize("model", MODELS[4:], ids=repr)
@pytest.mark.parametrize("classes", [2, 3])
def test_each_snapshot_is_the_fit_stopped_at_that_step(model, classes):
    X, y = blobs(classes)
    model = clone(model).fit(X, y)
    snapshots = trace(model, X, y, names_for(X)).snapshots()
    assert len(snapshots) == min(model.n_iter_ + 1, MAX_SNAPSHOTS)
    assert not snapshots[0].model.coef_.any()
    for snapshot in (snapshots[1], snapshots[-2], snapshots[-1]):
        stopped = clone(model).set_params(max_iter=snapshot.step).fit(X, y)
        np.testing.assert_array_equal(snapshot.model.coef_, stopped.coef_)
        assert snapshot.loss == stopped.loss_curve_[-1]
        assert np.isfinite(decision_surface(snapshot.model, [0, 1], [0, 1])).all()
    assert snapshots[-1].step == model.n_iter_


def test_a_diverging_run_swings_wider_and_wider():
    X, y = np.array([[1.0], [2], [3]]), np.array([2.0, 4, 6])
    model = GradientDescentRegressor(0.25).fit(X, y)
    snapshots = trace(model, X, y, names_for(X)).snapshots()
    misses = np.array([snapshot.model.predict([[2]])[0] - 4 for snapshot in snapshots])
    assert len(misses) > 10
    assert (misses[1:] / misses[:-1] < -1).all()
    assert "rises" in snapshots[1].caption
    assert "diverged" in snapshots[-1].caption


@pytest.mark.parametrize("model", MODELS, ids=repr)
@given(
    cells=st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=8),
    unit=st.sampled_from([1e-90, 1e-12, 1, 1e5, 1e100]),
    offset=st.sampled_from([0, 0.1, 1.7e9]),
)
def test_degenerate_data_gives_finite_answers(model, cells, unit, offset):
    table = np.array(cells)
    X, y = table[:, :2] * [unit, 1.0] + offset, table[:, 2]
    if isinstance(model, LogisticRegression) and len(set(y)) == 1:
        with pytest.raises(ValueError, match="one class"):
            clone(model).fit(X, y)
        return
    model = clone(model).fit(X, y)
    assert np.isfinite(decision_surface(model, np.unique(X[:, 0]), np.unique(X[:, 1]))).all()
    assert getattr(model, "converged_", True) or model.notes_
    if isinstance(model, LinearRegression | Ridge | ElasticNet):
        assert np.mean((model.predict(X) - y) ** 2) <= y.var() + 1e-5
