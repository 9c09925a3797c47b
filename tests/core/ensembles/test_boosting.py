import numpy as np
import pytest
from sklearn import ensemble as reference
from sklearn.metrics import log_loss, mean_squared_error

from playground_core.datasets import make_blobs
from playground_core.ensembles import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    staged_loss,
)
from playground_core.explanation.calculation import Names
from playground_core.explanation.training_steps import explain_steps
from playground_core.numerics.surface import decision_surface, grid_points, response
from playground_core.resources import progress
from tests.explanation_checks import assert_reaches
from tests.tree_cases import PLAY, WEATHER, XOR, noisy

TASKS = [
    (GradientBoostingRegressor, 0),
    (GradientBoostingClassifier, 2),
    (GradientBoostingClassifier, 3),
]


@pytest.mark.parametrize(("kind", "n_classes"), TASKS)
def test_it_equals_scikit_learn(kind, n_classes):
    X, y = noisy(0, 301, n_classes)
    queries, truth = noisy(1, 100, n_classes)
    params = {"n_estimators": 15, "learning_rate": 0.3, "max_depth": 2, "min_samples_leaf": 12}
    ours, theirs = (k(**params).fit(X, y) for k in (kind, getattr(reference, kind.__name__)))
    assert response(ours, queries) == pytest.approx(response(theirs, queries))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    # For two classes, scikit-learn reports twice the log loss.
    assert ours.train_score_ * (2 if n_classes == 2 else 1) == pytest.approx(theirs.train_score_)
    if n_classes:
        assert ours.decision_function(queries) == pytest.approx(theirs.decision_function(queries))
        expected = [log_loss(truth, stage) for stage in theirs.staged_predict_proba(queries)]
    else:
        expected = [mean_squared_error(truth, stage) for stage in theirs.staged_predict(queries)]
    assert staged_loss(ours, queries, truth)[1:] == pytest.approx(expected)


def test_the_loss_starts_from_the_best_constant():
    model = GradientBoostingClassifier(n_estimators=30).fit(WEATHER, PLAY)
    assert staged_loss(model, WEATHER, PLAY)[0] == pytest.approx(0.940286 * np.log(2))
    assert model.score(WEATHER, PLAY) == 1


def test_a_stage_sees_only_its_subsample():
    X, y = np.arange(100.0)[:, None], np.arange(100.0)
    params = {"n_estimators": 1, "learning_rate": 1, "max_depth": None, "subsample": 0.29}
    first, again, other = (
        GradientBoostingRegressor(random_state=seed, **params).fit(X, y).predict(X)
        for seed in (0, 0, 1)
    )
    assert (first == y).sum() == 29
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("rate", [2.5, 1000])
def test_too_high_a_rate_is_called_divergence(rate):
    X, y = noisy(0, n_classes=0)
    model = GradientBoostingRegressor(learning_rate=rate).fit(X, y)
    assert not model.converged_
    assert model.n_iter_ == len(model.train_score_) < 100
    assert "Lower the learning rate" in model.notes_[0]
    assert np.isfinite(model.predict(X)).all()


def test_boosting_that_runs_out_of_time_keeps_its_stages():
    with progress.watch(seconds=-1):
        model = GradientBoostingClassifier().fit(*noisy(0))
    assert (model.converged_, model.n_iter_) == (False, 1)
    assert "1 of 100 stages" in model.notes_[0]


def test_an_unseen_class_has_no_loss():
    with pytest.raises(ValueError, match="never saw"):
        staged_loss(GradientBoostingClassifier(n_estimators=1).fit(*XOR), XOR[0], [0, 1, 2, 0])


@pytest.mark.parametrize(
    "params", [{"learning_rate": -1}, {"n_estimators": 2.5}, {"subsample": 0}, {"max_depth": 0}]
)
def test_bad_parameters_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        GradientBoostingRegressor(**params).fit(*XOR)


def test_classes_that_tie_on_paper_get_equal_probabilities():
    model = GradientBoostingClassifier(n_estimators=4)
    model.fit(*make_blobs(40, centers=4, random_state=3))
    lines = np.linspace(-10, 10, 21)
    points = grid_points(lines, lines)
    scores = model.decision_function(points)
    level = scores > scores.max(axis=1, keepdims=True) - 1e-12
    assert (level.sum(axis=1) > 1).any()
    for found in model.predict_proba(points), decision_surface(model, lines, lines).reshape(-1, 4):
        np.testing.assert_array_equal(found == found.max(axis=1, keepdims=True), level)
    np.testing.assert_array_equal(model.predict(points), level.argmax(axis=1))


def test_a_category_with_no_branch_takes_the_step_of_its_node():
    # The root asks about the number. Only the four rows above it are split by colour.
    X = [[0, "red"]] * 3 + [[0, "blue"]] * 3 + [[1, "red"]] * 2 + [[1, "blue"]] * 2
    y, query = [0] * 6 + [1, 1, 1, 0], [[1, "green"]]
    params = {"n_estimators": 1, "learning_rate": 1, "max_depth": 2}
    assert GradientBoostingRegressor(**params).fit(X, y).predict(query) == pytest.approx([0.75])
    newton_step = (3 * 0.7 - 0.3) / (4 * 0.3 * 0.7)
    score = GradientBoostingClassifier(**params).fit(X, y).decision_function(query)
    assert score == pytest.approx([np.log(3 / 7) + newton_step])


@pytest.mark.parametrize("kind", [GradientBoostingClassifier, GradientBoostingRegressor])
def test_a_stage_explains_a_row_whose_category_it_did_not_draw(kind):
    X = np.array([[at % 2, letter] for at, letter in enumerate("aabbccdefghi")], dtype=object)
    y = np.array([0, 1, 0, 0, 1, 1, 0, 1, 1, 0, 0, 1])
    model = kind(n_estimators=3, subsample=0.6, random_state=0).fit(X, y)
    assert_reaches(explain_steps(model, X, y, Names(["x", "letter"]))[-1], model)
