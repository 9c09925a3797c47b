"""The surface, the calculations and the animation of forests and boosting."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground_core.base import Classifier, clone
from playground_core.ensembles import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from playground_core.ensembles.forest import ForestModel
from playground_core.explanation.calculation import explain
from playground_core.explanation.trace import MAX_SNAPSHOTS, trace
from playground_core.numerics.surface import decision_surface, plain_surface, response
from tests.tree_cases import (
    NAMES,
    XOR,
    assert_steps_can_be_checked_by_hand,
    degenerate,
    mixed,
    noisy,
)

MODELS = [
    (RandomForestClassifier(20, random_state=0), 2),
    (RandomForestClassifier(6, max_depth=3, random_state=0), 3),
    (RandomForestClassifier(6, random_state=0), 20),
    (RandomForestRegressor(20, random_state=0), 0),
    (GradientBoostingClassifier(n_estimators=16), 2),
    (GradientBoostingClassifier(n_estimators=6, learning_rate=20), 3),
    (GradientBoostingClassifier(n_estimators=4, subsample=0.6, random_state=0), 20),
    (GradientBoostingRegressor(n_estimators=16), 0),
]


def assert_surface_is_plain(model, xs, ys):
    fast, plain = decision_surface(model, xs, ys), plain_surface(model, xs, ys)
    assert fast.shape == plain.shape
    assert np.abs(fast - plain).max() <= 1e-11 * np.abs(plain).max()
    if isinstance(model, RandomForestClassifier):
        assert np.array_equal(fast.argmax(axis=2), plain.argmax(axis=2))
        assert 0 <= fast.min() <= fast.max() <= 1


@pytest.mark.parametrize("offset", [0, 1.7e9])
@pytest.mark.parametrize(("model", "n_classes"), MODELS, ids=repr)
def test_the_painted_surface_is_the_plain_one(model, n_classes, offset):
    X, y = noisy(0, 100, n_classes)
    model = clone(model).fit(np.rint(X * 4) + offset, y if n_classes else y + offset)
    # Halves are exactly where the thresholds are.
    assert_surface_is_plain(model, offset + np.arange(-12, 12, 0.5), offset + np.geomspace(1, 8, 7))


@pytest.mark.parametrize(("model", "n_classes"), MODELS, ids=repr)
def test_a_big_ensemble_is_painted_in_blocks(model, n_classes, monkeypatch):
    monkeypatch.setattr("playground_core.ensembles.fast._BATCH_ROWS", 200)
    monkeypatch.setattr("playground_core.ensembles.fast._BLOCK_NODES", 20)
    X, y = noisy(0, 100, n_classes)
    model = clone(model).fit(X, y)
    fitted = model.forest_ if isinstance(model, ForestModel) else model.stages_
    assert len(fitted.trees.blocks) > 1
    for snapshot in trace(model, X, y, NAMES).snapshots()[-3:]:
        assert_surface_is_plain(snapshot.model, np.linspace(-3, 3, 30), np.linspace(-2, 2, 20))


@pytest.mark.parametrize(("model", "n_classes"), MODELS, ids=repr)
def test_the_calculation_arrives_at_the_prediction(model, n_classes):
    model = clone(model).fit(*mixed(0, 60, n_classes))
    for row in mixed(1, 5, n_categories=6)[0]:
        explanation = explain(model, row, NAMES)
        assert explanation.prediction == pytest.approx(model.predict([row])[0])
        if n_classes:
            assert explanation.probabilities == pytest.approx(model.predict_proba([row])[0])
        assert_steps_can_be_checked_by_hand(explanation.steps)


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(3, max_depth=1, bootstrap=False),
        GradientBoostingClassifier(max_depth=1),
    ],
    ids=repr,
)
def test_ties_are_called_ties(model):
    explanation = explain(clone(model).fit(*XOR), XOR[0][1], NAMES)
    assert (explanation.prediction, "tie" in explanation.sentence) == (0, True)


def test_the_calculation_says_when_a_count_of_votes_would_differ():
    X, y = noisy(0, 100, 3)
    model = RandomForestClassifier(5, max_depth=1, random_state=0).fit(X, y)
    votes = np.array([member.predict(X) for member in model.estimators_])
    outvoted = [np.bincount(v, minlength=3) for v in votes.T]
    expected = [v[k] < v.max() for v, k in zip(outvoted, model.predict(X), strict=True)]
    assert any(expected)
    assert ["that matters" in explain(model, row, NAMES).steps[0].remark for row in X] == expected


@pytest.mark.parametrize(("model", "n_classes"), MODELS, ids=repr)
def test_each_snapshot_is_the_fit_with_fewer_trees(model, n_classes):
    X, y = noisy(0, 60, n_classes)
    model = clone(model).fit(X, y)
    snapshots = pickle.loads(pickle.dumps(trace(model, X, y, NAMES).snapshots()))
    assert np.array_equal(response(snapshots[-1].model, X), response(model, X))
    shorter = clone(model).set_params(n_estimators=snapshots[1].step).fit(X, y)
    assert np.array_equal(response(snapshots[1].model, X), response(shorter, X))
    assert snapshots[1].model.feature_importances_ == pytest.approx(shorter.feature_importances_)
    for snapshot in snapshots[:3]:
        assert_surface_is_plain(snapshot.model, np.linspace(-2, 2, 9), np.linspace(-2, 2, 5))
        if not n_classes:
            assert snapshot.loss == pytest.approx(((snapshot.model.predict(X) - y) ** 2).mean())
        elif isinstance(model, RandomForestClassifier):
            assert snapshot.loss == pytest.approx(1 - snapshot.model.score(X, y))


def test_a_long_fit_is_thinned_out():
    snapshots = trace(RandomForestClassifier(300).fit(*XOR), *XOR, NAMES).snapshots()
    assert (len(snapshots), snapshots[-1].step) == (MAX_SNAPSHOTS, 300)


@given(st.data(), st.sampled_from([model for model, _ in MODELS]))
def test_degenerate_data_gives_finite_answers_that_all_views_share(data, model):
    X, y = data.draw(degenerate(classes=isinstance(model, Classifier)))
    model = clone(model).fit(X, y)
    assert np.isfinite(response(model, X)).all()
    assert_surface_is_plain(model, np.unique(X[:, 0]), np.unique(X[:, 1]))
    expected = pytest.approx(model.predict(X[:1])[0], abs=1e-12 * np.abs(y).max())
    assert explain(model, X[0], NAMES).prediction == expected
