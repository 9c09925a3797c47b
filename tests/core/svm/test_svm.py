import itertools
import math
import tracemalloc

import numpy as np
import pytest
from sklearn import svm
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import PolynomialFeatures

from playground_core.resources import progress
from playground_core.svm import SVC, SVR

MOONS = make_moons(150, noise=0.3, random_state=0)
KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf"},
    {"kernel": "rbf", "gamma": 30},
    {"kernel": "poly"},
    {"kernel": "poly", "degree": 2, "gamma": 0.5, "coef0": 2},
]


def blobs(classes, features=2):
    X, y = make_blobs(90, features, centers=classes, cluster_std=3, random_state=2)
    return X / 5, y


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
@pytest.mark.parametrize(
    ("data", "weight"),
    [(MOONS, None), (MOONS, {0: 3}), (blobs(4), "balanced"), (blobs(3, 25), None)],
    ids=["moons", "weighted", "4 classes", "25 features"],
)
def test_classifier_agrees_with_scikit_learn(kernel, data, weight):
    X, y = data
    ours = SVC(2, tol=1e-8, class_weight=weight, **kernel).fit(X, y)
    theirs = svm.SVC(C=2, tol=1e-10, class_weight=weight, **kernel).fit(X, y)
    assert ours.converged_
    for name in ("support_", "support_vectors_", "n_support_"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))
    # LIBSVM keeps its kernel values in single precision.
    np.testing.assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-3)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    if kernel["kernel"] == "linear":
        np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    else:
        assert not hasattr(ours, "coef_")


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
@pytest.mark.parametrize("epsilon", [0, 0.2])
def test_regressor_agrees_with_scikit_learn(kernel, epsilon):
    X = MOONS[0]
    y = np.sin(2 * X[:, 0]) + X[:, 1] + MOONS[1] + 10
    ours = SVR(2, epsilon=epsilon, tol=1e-8, **kernel).fit(X, y)
    theirs = svm.SVR(C=2, epsilon=epsilon, tol=1e-10, **kernel).fit(X, y)
    assert ours.converged_
    np.testing.assert_array_equal(ours.support_, theirs.support_)
    np.testing.assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=2e-3)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-4)


def test_small_tables_are_solved_to_the_last_digits():
    rng = np.random.default_rng(0)
    for _ in range(40):
        X = rng.integers(-3, 4, (8, 2)) * 1.0
        y = (X @ rng.normal(size=2)).argsort().argsort() // 4
        model = SVC(10, kernel="linear").fit(X, y)
        problem, a = model.problem(X, y), np.zeros(8)
        a[model.machines_[0].rows] = model.machines_[0].dual
        assert problem.violation(a, problem.residuals(a)) < 1e-12


@pytest.mark.parametrize("C", [10, math.inf])
def test_the_margin_worked_by_hand(C):
    # (2, 0) lies on the margin but has α = 0, so it is no support vector.
    model = SVC(C, kernel="linear").fit([[1, 1], [0, 0], [2, 0], [3, 3], [4, 5]], list("aaabb"))
    (margin,) = model.machines_
    assert (margin.rows.tolist(), margin.y.tolist()) == ([0, 3], [-1, 1])
    np.testing.assert_allclose([*margin.alpha, *margin.w], [0.25, 0.25, 0.5, 0.5], rtol=1e-12)
    assert (margin.bias, margin.width) == pytest.approx((-2, 8**0.5), rel=1e-12)
    assert margin.slack.tolist() == [0, 0]
    assert model.converged_
    assert model.predict([[2, 2]]).tolist() == ["a"]


def test_xor_with_the_quadratic_kernel_has_equal_alphas():
    X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [-1, 1, 1, -1]
    model = SVC(math.inf, kernel="poly", degree=2, gamma=1, coef0=1).fit(X, y)
    np.testing.assert_allclose(model.machines_[0].alpha, [1 / 8] * 4)
    assert model.decision_function([[2, 3]]) == pytest.approx([-6])


def test_xor_with_the_linear_kernel_has_no_direction():
    model = SVC(kernel="linear").fit([[0.1, 0.1], [0.1, 0.7], [0.7, 0.1], [0.7, 0.7]], [0, 1, 1, 0])
    assert model.machines_[0].width == math.inf


@pytest.mark.parametrize("C", [1e-3, 1, 1e4])
@pytest.mark.parametrize(
    ("kernel", "gamma"), [("linear", 1), ("poly", 0.1), *(("rbf", g) for g in (1e-3, 1, 30, 1e3))]
)
def test_primal_and_dual_agree_across_the_controls(C, kernel, gamma):
    X, y = MOONS[0], 2 * MOONS[1] - 1
    model = SVC(C, kernel=kernel, gamma=gamma, coef0=1).fit(X, y)
    (margin,) = model.machines_
    dual = margin.alpha * margin.y
    K = pairwise_kernels(X, model.vectors(margin), kernel, filter_params=True, gamma=gamma, coef0=1)
    slack = np.maximum(1 - y * (K @ dual + margin.bias), 0)
    squared = dual @ K[margin.rows] @ dual
    assert model.converged_
    assert (margin.alpha <= C).all()
    assert abs(dual.sum()) < 1e-9 * C
    duality_gap = squared + C * margin.slack.sum() - margin.alpha.sum()
    assert abs(duality_gap) < 1e-3 * margin.alpha.sum()
    np.testing.assert_allclose(np.bincount(margin.rows, margin.slack, len(y)), slack, atol=1e-3)
    assert margin.width == pytest.approx(2 / squared**0.5, rel=1e-5)


@pytest.mark.parametrize("C", [1, 1e4, math.inf])
def test_unscaled_data_is_solved(C):
    X = np.array([[1, 250e3], [2, 910e3], [3, 480e3], [4, 300e3], [5, 870e3], [6, 520e3]])
    model = SVC(C, kernel="linear").fit(X, list("aaabbb"))
    assert model.converged_
    assert model.predict(X).tolist() == list("aaabbb")
    # Salary's weight costs next to nothing, so rows 3, 4 and 5 fix the line.
    on_margin = np.column_stack([X[2:5], np.ones(3)])
    expected = np.linalg.solve(on_margin, [-1, 1, 1])
    if C > 1:
        np.testing.assert_allclose([*model.coef_[0], *model.intercept_], expected, rtol=1e-7)


@pytest.mark.parametrize("C", [1, 1e4])
def test_raw_powers_up_to_degree_15_are_solved(C):
    X, y = make_moons(300, noise=0.3, random_state=0)
    X = PolynomialFeatures(15, include_bias=False).fit_transform(X)
    assert SVC(C, kernel="linear").fit(X, y).converged_


def test_a_feature_that_barely_shows_in_the_objective_is_still_fitted():
    model = SVC(0.001, kernel="linear").fit([[1e5, 4], [0, 2], [0, 4]], [0, 0, 1])
    assert model.converged_
    assert model.coef_[0] == pytest.approx([-4e-8, 0.002], rel=0.05)


@pytest.mark.parametrize("model", [SVC(kernel="linear"), SVC(), SVR(kernel="linear"), SVR()])
def test_a_large_offset_changes_nothing(model):
    x, y, query = np.array([[0.0], [1], [5], [6]]), [0, 0, 1, 1], np.array([[4.0], [2]])
    expected = model.fit(x, y).pair_scores(query)
    shifted = model.fit(x + 1.7e9, y).pair_scores(query + 1.7e9)
    np.testing.assert_allclose(shifted, expected, atol=1e-5)
    assert model.converged_


@pytest.mark.parametrize("unit", [1e-12, 1, 1e9])
def test_the_hard_margin_is_found_at_any_scale(unit):
    model = SVC(math.inf, kernel="linear").fit(
        np.array([[0], [1], [1.001], [6]]) * unit, [0, 0, 1, 1]
    )
    assert model.converged_
    assert model.machines_[0].width == pytest.approx(0.001 * unit, rel=1e-6)


def test_the_hard_margin_with_the_rbf_kernel_has_no_slack():
    X, y = MOONS
    model = SVC(math.inf, gamma=10).fit(X, y)
    assert model.converged_
    assert ((2 * y - 1) * model.decision_function(X)).min() > 1 - 1e-3


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_a_hard_margin_that_does_not_exist_is_reported(kernel):
    X, y = np.vstack([MOONS[0], MOONS[0][:1]]), np.append(MOONS[1], 1 - MOONS[1][0])
    model = SVC(math.inf, kernel=kernel).fit(X, y)
    assert not model.converged_
    assert [("not separable" in note) for note in model.notes_] == [True]
    soft = SVC(1000, kernel=kernel).fit(X, y)
    np.testing.assert_array_equal(model.decision_function(X), soft.decision_function(X))


def test_far_more_features_than_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 400)), np.arange(20) % 2
    theirs = svm.SVC(kernel="linear", tol=1e-10).fit(X, y)
    np.testing.assert_allclose(SVC(kernel="linear").fit(X, y).coef_, theirs.coef_, atol=1e-7)


def test_tied_votes_go_to_the_first_class():
    model = SVC(kernel="linear").fit(*blobs(6))
    grid = np.array(list(itertools.product(np.linspace(-3, 3, 80), repeat=2)))
    scores = model.decision_function(grid)
    votes = np.rint(scores)
    assert (votes.sum(axis=1) == 15).all()
    assert (scores.argmax(axis=1) != votes.argmax(axis=1)).any()
    np.testing.assert_array_equal(model.predict(grid), votes.argmax(axis=1))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_tube_that_holds_every_row_needs_no_support_vector(kernel):
    model = SVR(epsilon=5, kernel=kernel).fit([[1], [2], [3]], [1, 2, 4])
    assert (len(model.support_), model.converged_) == (0, True)
    assert model.predict([[9]]).tolist() == [2.5]


def test_regression_works_in_any_unit_of_the_target():
    X, y = MOONS
    tiny = SVR(1e-9, epsilon=1e-10).fit(X, y * 1e-9)
    np.testing.assert_allclose(tiny.predict(X) * 1e9, SVR().fit(X, y).predict(X), atol=2e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("kind", [SVC, SVR])
def test_running_out_of_steps_or_time_is_reported(kind, kernel):
    with progress.watch(seconds=-1):
        hurried = kind(100, kernel=kernel).fit(*MOONS)
    for model in (hurried, kind(100, kernel=kernel, max_iter=3).fit(*MOONS)):
        assert not model.converged_
        assert "did not converge" in model.notes_[0]
        assert np.isfinite(model.pair_scores(MOONS[0])).all()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_many_rows_need_no_square_matrix(kernel):
    X, y = make_blobs(30_000, centers=[[0, 0], [9, 9]], random_state=0)
    tracemalloc.start()
    accuracy = SVC(kernel=kernel).fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy == 1
    assert peak < 100e6


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (SVC(0), "C"),
        (SVR(math.inf), "C"),
        (SVC(kernel="sigmoid"), "kernel"),
        (SVC(gamma="auto"), "gamma"),
        (SVC(kernel="poly", coef0=-1), "coef0"),
        (SVC(max_iter=0), "max_iter"),
        (SVR(epsilon=-1), "epsilon"),
        (SVC(kernel="poly", gamma=1e200), "too large"),
    ],
)
def test_bad_parameters_are_refused(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(*MOONS)


def test_the_bias_of_a_symmetric_table_is_exactly_zero():
    assert SVC().fit([[0, 0], [2, 2], [0, 1], [2, 1]], list("abab")).intercept_ == 0
    assert (
        SVR(kernel="poly").fit([[-1], [0], [1], [2], [-2]], [-1, 0, 1, 2.2, -2.2]).intercept_ == 0
    )
