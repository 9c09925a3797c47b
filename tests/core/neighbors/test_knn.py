import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors as reference

from playground_core.distances import METRICS, pairwise_distances
from playground_core.neighbors import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    leave_one_out_answers,
)
from playground_core.numerics.surface import decision_surface
from tests.core.neighbors.support import (
    assert_same_surface,
    awkward_tables,
    blobs,
    checked_explanation,
    grid_over,
    lines_of,
)

every_metric = pytest.mark.parametrize("metric", METRICS)
every_weighting = pytest.mark.parametrize("weights", ["uniform", "distance"])


def test_worked_example():
    model = KNeighborsClassifier(3).fit([[0, 0], [0, 1], [5, 5], [5, 6]], [0, 0, 1, 1])
    assert_allclose(model.kneighbors([[0.5, 0.5]])[0], [[0.707, 0.707, 6.364]], atol=5e-4)
    explanation = checked_explanation(model, np.array([0.5, 0.5]))
    assert explanation.prediction == 0
    assert str(explanation.steps[0].lines[2]) == "to row 3 = √((0.5 − 5)² + (0.5 − 5)²) = 6.364"
    assert explanation.evidence.rows == [0, 1, 2]
    assert explanation.evidence.ball == ("euclidean", pytest.approx(6.364, abs=5e-4))


@every_metric
@every_weighting
@pytest.mark.parametrize("features", [2, 6, 12])
def test_agrees_with_scikit_learn(metric, weights, features):
    X, y = blobs(900, features=features)
    rows, queries, options = X[:600], X[600:], {"weights": weights, "metric": metric}
    ours = KNeighborsClassifier(7, **options).fit(rows, y[:600])
    theirs = reference.KNeighborsClassifier(7, **options).fit(rows, y[:600])
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-6)
    assert_array_equal(ours.kneighbors()[1], theirs.kneighbors()[1])
    assert_allclose(
        KNeighborsRegressor(7, **options).fit(rows, rows[:, 0]).predict(queries),
        reference.KNeighborsRegressor(7, **options).fit(rows, rows[:, 0]).predict(queries),
        atol=1e-6,
    )


@every_metric
@pytest.mark.parametrize("features", [2, 6])
def test_the_pruned_search_gives_tied_distances_to_the_earlier_row(metric, features):
    X = np.random.default_rng(0).integers(-2, 3, size=(700, features))
    expected = np.argsort(pairwise_distances(X, X.copy(), metric).round(9), kind="stable")[:, :9]
    model = KNeighborsRegressor(9, metric=metric).fit(X * 0.1, X[:, 0])
    assert_array_equal(model.kneighbors(X * 0.1, return_distance=False), expected)


@every_weighting
def test_a_tied_vote_goes_to_the_first_class_and_is_called_a_tie(weights):
    model = KNeighborsClassifier(2, weights=weights).fit([[0.3], [0.1]], ["b", "a"])
    explanation = checked_explanation(model, np.array([0.2]))
    assert explanation.prediction == "a"
    assert "tie between a and b" in explanation.sentence


def test_a_tie_for_the_last_place_is_called_a_tie():
    explanation = checked_explanation(
        KNeighborsClassifier(1).fit([[0.1], [0.3]], list("ba")), np.r_[0.2]
    )
    assert explanation.prediction == "b"
    assert "Rows 1 and 2 tie" in explanation.steps[0].remark


@pytest.mark.parametrize("features", [1, 10])
@pytest.mark.parametrize(("offset", "scale"), [(1_700_000_000, 1), (0, 1e-90)])
def test_a_large_offset_or_tiny_scale_changes_nothing(offset, scale, features):
    X = offset + scale * np.c_[[0, 1, 5, 6, 4]].repeat(features, axis=1)
    assert KNeighborsClassifier(1).fit(X[:4], list("aabb")).predict(X[4:]) == ["b"]


def test_neighbouring_floats_are_told_apart():
    X = [[1.0000000000000002], [1.0000000000000004]]
    assert KNeighborsClassifier(1).fit(X, list("ab")).predict(X).tolist() == ["a", "b"]


def test_rows_at_distance_zero_share_all_the_weight():
    model = KNeighborsRegressor(3, weights="distance").fit([[0], [0], [1]], [2, 4, 100])
    assert checked_explanation(model, np.zeros(1)).prediction == 3


def test_editing_the_table_after_the_fit_changes_nothing():
    X, y = np.c_[[0.0, 1.0]], np.array([5.0, 7.0])
    model = KNeighborsRegressor(1).fit(X, y)
    X[0], y[0] = 9, 9
    assert model.predict([[0]]) == 5


@pytest.mark.parametrize(
    "options", [{"n_neighbors": 0}, {"n_neighbors": 9}, {"weights": "near"}, {"metric": "taxi"}]
)
def test_bad_parameters_are_refused(options):
    with pytest.raises(ValueError, match=r"must be|Lower k"):
        KNeighborsClassifier(**options).fit(*blobs(8))


@every_metric
@every_weighting
@pytest.mark.parametrize("kind", [KNeighborsClassifier, KNeighborsRegressor])
def test_leave_one_out_equals_brute_force_on_ties_and_duplicates(kind, weights, metric):
    rng = np.random.default_rng(1)
    X, y = rng.integers(3, size=(24, 2)) * 0.1, rng.integers(3, size=24)

    def left_out(k, row, groups):
        others = groups != groups[row]
        model = kind(k, weights=weights, metric=metric).fit(X[others], y[others])
        return (model.predict_proba if kind is KNeighborsClassifier else model.predict)(X[[row]])[0]

    for max_k, groups in (1, np.arange(24)), (6, np.arange(24)), (3, np.arange(24) % 7):
        found = leave_one_out_answers(kind(weights=weights, metric=metric), X, y, max_k, groups)
        ks = range(1, max_k + 1)
        assert_allclose([*found], [[left_out(k, row, groups) for row in range(24)] for k in ks])


def test_leave_one_out_stops_at_the_other_rows():
    X, y = np.c_[[0, 1, 2, 7, 8, 9]], list("aaabbb")
    found = leave_one_out_answers(KNeighborsClassifier(), X, y, 99)
    assert_allclose([answers[0, 0] for answers in found], [1, 1, 2 / 3, 1 / 2, 2 / 5])


@every_metric
@every_weighting
@pytest.mark.parametrize(("classes", "k"), [(2, 1), (3, 5), (20, 100)])
def test_the_surface_equals_the_plain_prediction(metric, weights, classes, k):
    X, y = blobs(400, classes)
    for kind in (KNeighborsClassifier, KNeighborsRegressor):
        model = kind(k, weights=weights, metric=metric).fit(X, y)
        assert_same_surface(model, *grid_over(X, 70, 41))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(("across", "down"), [(1, 1), (1, 300), (121, 121)])
@pytest.mark.parametrize("k", [2, 40])
def test_the_surface_breaks_ties_on_grid_lines_as_predict_does(metric, across, down, k):
    rng = np.random.default_rng(0)
    X, y = rng.integers(12, size=(300, 2)) / 10, rng.integers(3, size=300)
    model = KNeighborsClassifier(k, metric=metric).fit(X, y)
    assert_same_surface(model, np.arange(across) / 100, np.arange(down) / 100)


def test_the_surface_does_not_ask_point_by_point(monkeypatch):
    model = KNeighborsClassifier().fit(*blobs())
    monkeypatch.setattr(model, "predict_proba", lambda _: pytest.fail("asked point by point"))
    assert decision_surface(model, [0, 1, 2], [0, 1]).shape == (2, 3, 3)


@given(awkward_tables(2), st.integers(1, 40), st.sampled_from(METRICS), st.booleans())
def test_awkward_tables_have_a_calculation_and_a_surface(X, k, metric, by_distance):
    y, weights = np.arange(len(X)) % 20, "distance" if by_distance else "uniform"
    for kind in (KNeighborsClassifier, KNeighborsRegressor):
        model = kind(min(k, len(X)), weights=weights, metric=metric).fit(X, y)
        checked_explanation(model, X[0])
        checked_explanation(model, X[0] / 3 + X[-1] * 2 / 3)
        if X.shape[1] == 2:
            assert_same_surface(model, *grid_over(X))


@every_metric
def test_a_long_calculation_is_shortened_and_still_exact(metric):
    X, y = blobs(150, features=30)
    model = KNeighborsClassifier(100, weights="distance", metric=metric).fit(X[1:], y[1:])
    explanation = checked_explanation(model, X[0])
    assert len(explanation.evidence.rows) == 100
    assert_allclose(explanation.steps[0].table["Distance"], model.kneighbors(X[:1])[0][0, :12])
    assert lines_of(explanation)["all votes"] == pytest.approx(
        (1 / model.kneighbors(X[:1])[0]).sum()
    )
    assert "other 18 features" in explanation.steps[0].remark
