"""Surfaces, margins, calculations and traces all agree with the model itself."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs

from playground_core.base import clone
from playground_core.explanation.calculation import Names, explain
from playground_core.explanation.trace import MAX_SNAPSHOTS, trace
from playground_core.numerics.surface import decision_surface, grid_points, plain_surface
from playground_core.svm import SVC, SVR
from tests.calculator import is_calculated

MODELS = [
    SVC(),
    SVC(1e4, gamma=1000),
    SVC(kernel="linear"),
    SVC(math.inf, kernel="linear"),
    SVC(math.inf),
    SVC(kernel="poly", coef0=1),
    SVR(10),
    SVR(kernel="linear"),
    SVR(kernel="poly", degree=2),
]
XS, YS = np.array([-3, -1, 0, 0.1, 2.5]), np.array([-2, 0.3, 4])


def blobs(classes, features=2):
    X, y = make_blobs(60, features, centers=classes, cluster_std=3, random_state=0)
    return X / 5, y


def names_for(X):
    return Names([f"x{index}" for index in range(X.shape[1])], rows=range(100, 200))


def assert_calculation_is_right(model, row):
    explanation = explain(model, row, names_for(row[None]))
    assert explanation.prediction == pytest.approx(model.predict([row])[0])
    for step in explanation.steps:
        assert len(step.table) <= 5
        assert len(step.lines) <= 14
        for line in step.lines:
            assert is_calculated(line.expression)
    return explanation


def values(explanation):
    return {line.label: line.value for step in explanation.steps for line in step.lines}


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize(("classes", "offset"), [(2, 0), (3, 0), (9, 0), (2, 1.7e9)])
def test_the_fast_surface_equals_the_plain_one(model, classes, offset):
    X, y = blobs(classes)
    model, grid = clone(model).fit(X + offset, y), (XS + offset, YS + offset)
    # The polynomial kernel is not shift-invariant, so at this offset its terms cancel badly.
    if offset and model.kernel == "poly":
        grid = (XS, YS)
    np.testing.assert_allclose(
        decision_surface(model, *grid), plain_surface(model, *grid), atol=1e-5 if offset else 1e-7
    )


def test_twenty_classes_and_a_kernel_with_too_many_monomials():
    for model in (SVC().fit(*blobs(20)), SVC(kernel="poly", degree=24, coef0=1).fit(*blobs(2))):
        np.testing.assert_allclose(decision_surface(model, XS, YS), plain_surface(model, XS, YS))


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_each_pairs_margin_is_that_of_its_own_fit(kernel):
    X, y = blobs(3)
    model = SVC(kernel=kernel, gamma=1).fit(X, y)
    assert [margin.pair for margin in model.machines_] == [(0, 1), (0, 2), (1, 2)]
    for index, margin in enumerate(model.machines_):
        rows = np.flatnonzero(np.isin(y, margin.pair))
        alone = clone(model).fit(X[rows], y[rows])
        np.testing.assert_array_equal(margin.rows, rows[np.sort(alone.support_)])
        np.testing.assert_array_equal(margin.y > 0, y[margin.rows] == margin.pair[1])
        scores = model.pair_scores(model.vectors(margin))[:, index]
        np.testing.assert_allclose(margin.y * scores, 1 - margin.slack, atol=1e-3)
        expected = alone.decision_function(grid_points(XS, YS))
        np.testing.assert_allclose(model.pair_surface(XS, YS, index).ravel(), expected)


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize(("classes", "features"), [(2, 2), (3, 2), (7, 2), (2, 30)])
def test_the_calculation_arrives_at_the_prediction(model, classes, features):
    X, y = blobs(classes, features)
    model = clone(model).fit(X, y)
    for row in (X[0] + 0.01, X[1] * 3):
        explanation = assert_calculation_is_right(model, row)
        assert set(explanation.evidence.rows) <= set(model.support_)
        table = next(step.table for step in explanation.steps if "K" in step.table)
        found = values(explanation)
        largest = table["row"].index(explanation.evidence.rows[0] + 100)
        assert found["K"] == pytest.approx(table["K"][largest])
        if isinstance(model, SVC) and classes == 2:
            assert found["score"] == pytest.approx(model.decision_function([row])[0])


def test_the_calculation_for_the_margin_worked_by_hand():
    model = SVC(kernel="linear").fit([[1, 1], [0, 0], [3, 3], [4, 5]], [0, 0, 1, 1])
    found = values(assert_calculation_is_right(model, np.array([4.0, 2.0])))
    expected = {"K": 18, "sum of the terms": 3, "w for x0": 0.5, "b": -2, "score": 1}
    assert {label: found[label] for label in expected} == pytest.approx(expected)
    assert found["distance to the boundary"] == pytest.approx(2**0.5)
    assert "tie" in assert_calculation_is_right(model, np.array([1.0, 3.0])).sentence


def test_tied_votes_are_called_a_tie():
    model = SVC(kernel="linear").fit(*blobs(7))
    points = grid_points(np.linspace(-3, 3, 60), np.linspace(-3, 3, 60))
    votes = np.sort(np.rint(model.decision_function(points)))
    assert (
        "tie"
        in assert_calculation_is_right(model, points[votes[:, -1] == votes[:, -2]][0]).sentence
    )


def test_a_sum_that_rounding_would_swamp_is_replaced_by_w():
    X = 1.7e9 + np.array([[0.0], [1], [5], [6]])
    explanation = assert_calculation_is_right(SVC(kernel="linear").fit(X, [0, 0, 1, 1]), X[0] + 4)
    assert values(explanation)["score"] == pytest.approx(0.5, abs=1e-5)
    assert "rounding" in explanation.steps[0].remark


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("classes", [2, 3])
def test_each_snapshot_is_the_fit_stopped_at_that_step(model, classes):
    X, y = blobs(classes)
    model = clone(model).fit(X, y)
    snapshots = trace(model, X, y, names_for(X)).snapshots()
    assert len(snapshots) == min(np.max(model.n_iter_) + 1, MAX_SNAPSHOTS)
    assert snapshots[-1].loss < snapshots[0].loss
    np.testing.assert_array_equal(snapshots[-1].model.pair_scores(X), model.pair_scores(X))
    for snapshot in snapshots[:3]:
        assert np.isfinite(decision_surface(snapshot.model, XS, YS)).all()
        assert len(snapshot.model.machines_) == len(model.machines_)
    for snapshot in (snapshots[1], snapshots[-2]) if math.isfinite(model.C) else ():
        stopped = clone(model).set_params(max_iter=snapshot.step).fit(X, y)
        np.testing.assert_array_equal(snapshot.model.pair_scores(X), stopped.pair_scores(X))


def test_a_caption_names_the_rows_that_moved():
    X, y = np.array([[0.0], [1]]), np.array([0, 1])
    snapshots = trace(SVC().fit(X, y), X, y, names_for(X)).snapshots()
    assert "rows 100 and 101" in snapshots[1].caption


@pytest.mark.parametrize("model", MODELS, ids=repr)
@given(
    cells=st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=8),
    unit=st.sampled_from([1e-90, 1e-12, 1, 1e5, 1e40]),
    offset=st.sampled_from([0, 0.1, 1.7e9]),
)
def test_degenerate_data_gives_finite_answers(model, cells, unit, offset):
    table = np.array(cells)
    X, y = table[:, :2] * [unit, 1.0] + offset, table[:, 2]
    if isinstance(model, SVC) and len(set(y)) == 1:
        with pytest.raises(ValueError, match="one class"):
            clone(model).fit(X, y)
        return
    model = clone(model).fit(X, y)
    assert np.isfinite(decision_surface(model, np.unique(X[:, 0]), np.unique(X[:, 1]))).all()
    assert model.converged_ or model.notes_
    assert explain(model, X[0], names_for(X)).steps
