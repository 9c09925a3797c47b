import pickle

import numpy as np
import pytest
from hypothesis import given
from sklearn import ensemble as reference

from playground_core.ensembles import (
    RandomForestClassifier,
    RandomForestRegressor,
    disagreement,
    disagreement_surface,
    fast,
    out_of_bag_curve,
)
from playground_core.explanation.calculation import Names
from playground_core.numerics.surface import decision_surface, grid_points, plain_surface, response
from playground_core.resources import progress
from playground_core.trees import DecisionTreeClassifier, tree_nodes, why_this_split
from tests.tree_cases import NAMES, XOR, degenerate, mixed, noisy

TASKS = [(RandomForestClassifier, 2), (RandomForestClassifier, 4), (RandomForestRegressor, 0)]


def bags(model):
    bagging = model.forest_.bagging
    return bagging.resample(np.random.default_rng(bagging.seed), model.n_estimators)


@pytest.fixture(autouse=True)
def _several_batches(monkeypatch):
    monkeypatch.setattr(fast, "_BATCH_ROWS", 1000)
    monkeypatch.setattr(fast, "_BLOCK_NODES", 100)


@pytest.mark.parametrize("data", [noisy, mixed])
@pytest.mark.parametrize(("kind", "n_classes"), TASKS)
def test_each_member_is_the_tree_of_its_resample(kind, n_classes, data):
    X, y = data(0, 150, n_classes)
    model = kind(9, max_features=None, max_depth=4, random_state=0).fit(X, y)
    for member, drawn in zip(model.estimators_, bags(model), strict=True):
        assert drawn.sum() == 150
        alone = type(member)(max_depth=4).fit(X.repeat(drawn, axis=0), y.repeat(drawn))
        assert np.allclose(response(member, X), response(alone, X))
    assert np.allclose(response(model, X), np.mean([response(m, X) for m in model.estimators_], 0))
    importances = np.mean([member.feature_importances_ for member in model.estimators_], axis=0)
    assert model.feature_importances_ == pytest.approx(importances)


@pytest.mark.parametrize(("kind", "n_classes"), TASKS[1:])
def test_it_agrees_with_scikit_learn_within_sampling_noise(kind, n_classes):
    X, y = noisy(0, 100, n_classes, n_features=4)
    params = {"n_estimators": 300, "min_samples_leaf": 3, "oob_score": True, "random_state": 0}
    ours, theirs = (k(**params).fit(X, y) for k in (kind, getattr(reference, kind.__name__)))
    assert np.abs(response(ours, X) - response(theirs, X)).mean() < 0.035
    assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=0.06)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_, abs=0.03)


@pytest.mark.parametrize(
    ("wanted", "count"), [("sqrt", 3), ("log2", 3), (0.5, 5), (1, 1), (99, 10)]
)
def test_each_split_draws_its_share_of_the_features(wanted, count):
    X, _ = noisy(0, 20, n_features=10)
    model = RandomForestClassifier(
        1000, max_features=wanted, bootstrap=False, max_depth=1, random_state=0
    )
    model.fit(np.column_stack([X[:, :9], np.arange(20)]), np.arange(20) // 10)
    assert model.feature_importances_[9] == pytest.approx(count / 10, abs=0.05)


def test_features_are_drawn_afresh_at_each_split():
    model = RandomForestClassifier(5, max_features=1, random_state=0).fit(*noisy(0, n_features=4))
    assert all((member.feature_importances_ > 0).sum() >= 3 for member in model.estimators_)


def test_a_node_draws_again_if_its_features_are_constant():
    X, y = mixed(0)
    X = np.column_stack([np.ones(60), ["same"] * 60, X])
    model = RandomForestClassifier(10, max_features=1, bootstrap=False, random_state=0).fit(X, y)
    assert np.allclose(model.predict_proba(X), DecisionTreeClassifier().fit(X, y).predict_proba(X))


def test_more_trees_or_more_depth_keep_what_was_there():
    X, y = noisy(0, 101)
    small = RandomForestClassifier(11, max_depth=2, random_state=3).fit(X, y)
    large = RandomForestClassifier(30, random_state=3).fit(X, y)
    other = RandomForestClassifier(11, max_depth=2, random_state=4).fit(X, y)
    tops = [
        [[node.question for node in tree_nodes(m, NAMES)[:3]] for m in model.estimators_[:11]]
        for model in (small, large, other)
    ]
    assert tops[0] == tops[1] != tops[2]


@pytest.mark.parametrize(("kind", "n_classes"), TASKS)
def test_the_out_of_bag_score_uses_only_trees_that_never_saw_the_row(kind, n_classes):
    X, y = mixed(0, 90, n_classes)
    model = kind(25, oob_score=True, random_state=0).fit(X, y)
    answers = np.array([response(member, X).reshape(90, -1) for member in model.estimators_])
    curve = out_of_bag_curve(model, X, y)
    for n_trees in (1, 4, 25):
        out = bags(model)[:n_trees, :, None] == 0
        rows = out.any(axis=0)[:, 0]
        means = (answers[:n_trees] * out).sum(axis=0)[rows] / out.sum(axis=0)[rows]
        if n_classes:
            expected = (means.round(9).argmax(axis=1) == y[rows]).mean()
        else:
            expected = 1 - ((means[:, 0] - y[rows]) ** 2).mean() / y[rows].var()
        assert curve.scores[n_trees - 1] == pytest.approx(expected)
        assert curve.n_rows[n_trees - 1] == rows.sum()
    assert model.oob_score_ == curve.scores[-1]


def test_rows_with_no_out_of_bag_vote_are_noted():
    model = RandomForestClassifier(2, oob_score=True, random_state=0).fit(*noisy(0))
    assert "Use more trees" in model.notes_[0]


@pytest.mark.parametrize(("kind", "n_classes"), TASKS)
def test_disagreement_between_the_members(kind, n_classes):
    model = kind(12, max_depth=4, random_state=0).fit(*noisy(0, n_classes=n_classes))
    xs, ys = np.linspace(-3, 3, 11), np.geomspace(0.1, 2, 7)
    answers = np.array([member.predict(grid_points(xs, ys)) for member in model.estimators_])
    if n_classes:
        expected = [1 - np.bincount(votes).max() / 12 for votes in answers.T]
    else:
        expected = answers.std(axis=0)
    assert disagreement(model, grid_points(xs, ys)) == pytest.approx(expected)
    assert disagreement_surface(model, xs, ys).ravel() == pytest.approx(expected)
    member = model.estimators_[-1]
    assert np.array_equal(decision_surface(member, xs, ys), plain_surface(member, xs, ys))


def test_a_member_does_not_pretend_to_have_seen_every_row():
    with pytest.raises(ValueError, match="part of an ensemble"):
        why_this_split(RandomForestClassifier(2).fit(*XOR).estimators_[0], *XOR, NAMES, 0)


def test_a_forest_that_runs_out_of_time_keeps_its_trees():
    X, y = noisy(0)
    with progress.watch(seconds=-1):
        model = RandomForestClassifier(oob_score=True, random_state=0).fit(X, y)
    assert not model.converged_
    assert f"{len(model.estimators_)} of 100 trees" in model.notes_[0]
    assert model.score(X, y) > 0.6


@pytest.mark.parametrize(
    "params",
    [
        {"n_estimators": 0},
        {"max_features": "half"},
        {"max_features": 1.5},
        {"max_features": 0},
        {"bootstrap": "yes"},
        {"oob_score": True, "bootstrap": False},
    ],
    ids=str,
)
def test_bad_parameters_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        RandomForestClassifier(**params).fit(*XOR)


@given(degenerate(classes=False))
def test_degenerate_targets_are_predicted_within_their_range(data):
    X, y = data
    model = RandomForestRegressor(7, oob_score=True, random_state=0).fit(X, y)
    assert y.min() <= model.predict(X).min() <= model.predict(X).max() <= y.max()
    assert np.isfinite([*disagreement(model, X), *model.feature_importances_]).all()


def test_a_huge_outlier_costs_far_away_rows_no_digits():
    X, y = np.arange(50.0)[:, None], np.append(np.full(49, 0.1), 1e30)
    assert RandomForestRegressor(10, random_state=0).fit(X, y).predict([[0]]) == 0.1


@pytest.mark.parametrize(("kind", "n_classes"), TASKS)
def test_a_node_takes_about_50_bytes(kind, n_classes):
    model = kind(5, random_state=0).fit(*noisy(0, 2000, n_classes))
    n_nodes = sum(2 * member.get_n_leaves() - 1 for member in model.estimators_)
    assert len(pickle.dumps(model)) <= 52 * n_nodes


def test_narrow_integers_hold_wide_tables_and_large_counts():
    X = np.zeros((400, 200))
    X[:, 199], X[:, 127] = np.arange(400) % 2, np.arange(400) < 300
    y = (X[:, 199] + 2 * X[:, 127]).astype(int)
    model = RandomForestClassifier(2, max_features=None, bootstrap=False).fit(X, y)
    assert (model.predict(X) == y).all()
    assert np.flatnonzero(model.feature_importances_).tolist() == [127, 199]
    root = tree_nodes(model.estimators_[1], Names([f"x{at}" for at in range(200)]))[0]
    assert (root.n_rows, root.counts) == (400, (50, 50, 150, 150))
