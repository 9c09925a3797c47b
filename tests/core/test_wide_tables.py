"""The solvers for many features or classes give what the plain ones give."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model

from playground_core import SVC, ElasticNet, LogisticRegression, QuadraticDiscriminantAnalysis
from playground_core.cluster.kmeans import KMeans, lloyd
from playground_core.discriminant import gaussians
from playground_core.linear.fast import newton
from playground_core.neighbors.knn import k_nearest
from playground_core.numerics.nearest import nearest
from playground_core.resources import progress
from playground_core.svm.fast import lockstep
from playground_core.svm.machine import train


def table(n_rows, n_features, n_classes):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(n_rows) % (n_classes + 1) % n_classes)
    return rng.normal(size=(n_classes, n_features))[y] + 2 * rng.normal(
        size=(n_rows, n_features)
    ), y


@pytest.mark.parametrize("max_rows", [170, 1200])
@pytest.mark.parametrize(
    ("n_features", "params"),
    [
        (2, {}),
        (2, {"C": 1000, "class_weight": "balanced"}),
        (9, {"C": 10}),
        (9, {"max_iter": 12}),
        (14, {"kernel": "poly"}),
    ],
)
def test_pairs_of_classes_solved_together_take_the_steps_of_each_alone(
    monkeypatch, max_rows, n_features, params
):
    monkeypatch.setattr(lockstep, "MAX_TABLE_ROWS", max_rows)
    (X, y), reports = table(200, n_features, 8), []
    with progress.watch(reports.append):
        model = SVC(**params).fit(X, y)
    assert len(reports) >= 12
    assert reports == sorted(reports)
    assert len(model.machines_) == 28
    for index, machine in enumerate(model.machines_):
        problem = model.problem(X, y, index)
        alone = train(problem, model.max_iter)
        assert problem.in_lockstep
        assert (machine.pair, machine.n_iter) == (alone.pair, alone.n_iter)
        assert_array_equal(machine.rows, alone.rows)
        assert_allclose([*machine.dual, machine.bias], [*alone.dual, alone.bias], atol=1e-8)


@pytest.mark.parametrize("C", [1e-4, 1, 1e4])
@pytest.mark.parametrize(("n_features", "n_classes"), [(20, 6), (70, 2)])
def test_rough_newton_steps_reach_the_minimum_of_exact_ones(monkeypatch, n_features, n_classes, C):
    X, y = table(300, n_features, n_classes)
    X = np.column_stack([X * np.geomspace(1e-3, 1e5, n_features), X[:, 0], np.ones(len(X))])
    rough = LogisticRegression(C=C).fit(X, y)
    monkeypatch.setattr(newton, "MAX_ROUGH_STEPS", 0)
    exact = LogisticRegression(C=C).fit(X, y)
    assert rough.loss_curve_[-1] == pytest.approx(exact.loss_curve_[-1], rel=1e-10)
    assert_allclose(rough.predict_proba(X), exact.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
@pytest.mark.parametrize("n_categorical", [0, 12])
def test_the_lasso_on_a_wide_table_agrees_with_scikit_learn(n_categorical, l1_ratio):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(250, 30)) + rng.normal(size=(250, 1))
    X = np.hstack([numbers, *np.eye(4)[rng.integers(4, size=(n_categorical, 250))]])
    y = X @ rng.normal(size=X.shape[1]) + rng.normal(size=250)
    theirs = linear_model.ElasticNet(0.02, l1_ratio=l1_ratio, tol=1e-14, max_iter=10**5).fit(X, y)
    ours = ElasticNet(0.02, l1_ratio=l1_ratio).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-7)


@pytest.mark.parametrize("outlier", [0, 1e15])
def test_k_means_that_updates_its_sums_follows_lloyds_algorithm(outlier):
    X, _ = table(1500, 6, 2)
    X[-1] += outlier
    model = KMeans(4, init=X[:4], tol=0).fit(X)
    path = list(lloyd(X, X[:4], 0))
    assert model.n_iter_ == len(path) > 10
    assert_allclose(model.cluster_centers_, path[-1], rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("far", [1, 1e30])
def test_queries_that_single_precision_cannot_screen_are_measured_in_full(far):
    X, _ = table(4200, 12, 2)
    rows, queries = X[:4000], X[4000:]
    rows[:1000] = 1 + 1e-6 * rows[:1000]
    queries[150] = far
    distances, indices = nearest(queries, rows, 3, "euclidean")
    for at in (0, 70, 149, 150, 199):
        expected, places = k_nearest(queries[at], rows, 3, "euclidean")
        assert_allclose(distances[at], expected, rtol=1e-9)
        assert_array_equal(indices[at], places)


@pytest.mark.parametrize(("n_rows", "reg_param"), [(400, 0), (90, 0.1), (90, 0), (90, 1e-12)])
def test_wide_qda_gives_what_eigenvectors_give(monkeypatch, n_rows, reg_param):
    X, y = table(n_rows, 60, 3)
    with progress.watch():
        quick = QuadraticDiscriminantAnalysis(reg_param=reg_param).fit(X, y)
        monkeypatch.setattr(gaussians, "WIDE", 100)
        plain = QuadraticDiscriminantAnalysis(reg_param=reg_param).fit(X, y)
    assert quick.notes_ == plain.notes_
    assert_allclose(quick.decision_function(X), plain.decision_function(X), rtol=1e-9)
