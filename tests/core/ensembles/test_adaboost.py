import numpy as np
import pytest
from sklearn import ensemble, tree

from playground_core import AdaBoostClassifier, decision_surface
from playground_core.datasets import make_blobs, make_moons
from playground_core.ensembles import fast, round_table, staged_errors, vote_margins
from playground_core.explanation.calculation import Names, explain
from playground_core.explanation.trace import trace
from playground_core.explanation.training_steps import explain_steps
from playground_core.numerics.surface import plain_surface
from tests.explanation_checks import checked_calculation, printed

X8, Y8, NAMES = np.arange(1.0, 9)[:, None], [1, 1, 1, 0, 0, 1, 0, 0], Names(["x"])


@pytest.mark.parametrize("criterion", ["gini", "error"])
def test_worked_numbers(criterion):
    model = AdaBoostClassifier(n_estimators=3, criterion=criterion).fit(X8, Y8)
    rounds = round_table(model, NAMES, 3)
    assert [one.rule for one in rounds] == [
        "1 if x ≤ 3.5, else 0",
        "1 if x ≤ 6.5, else 0",
        "0 if x ≤ 5.5, else 1",
    ]
    assert [round(one.error, 4) for one in rounds] == [0.125, 0.1429, 0.2083]
    assert [round(one.alpha, 4) for one in rounds] == [0.9730, 0.8959, 0.6675]
    assert model.predict(X8).tolist() == Y8
    assert staged_errors(model, X8, Y8).tolist() == [0.125, 0.125, 0]
    assert vote_margins(model, X8, Y8)[5] == pytest.approx(0.5904 / 2.5364, abs=1e-4)


def test_the_worked_numbers_are_written_out():
    model = AdaBoostClassifier(n_estimators=3).fit(X8, Y8)
    first = checked_calculation(explain_steps(model, X8, Y8, NAMES)[0])
    assert "α = ln((1 − 0.125) / 0.125) / 2 = 0.9730" in printed(first)
    weights = [cell.value for cell in first.steps[-1].table["New weight"]]
    assert weights == pytest.approx([1 / 14] * 5 + [0.5] + [1 / 14] * 2)
    assert trace(model, X8, Y8, NAMES).snapshots()[1].model.committee_.weights == pytest.approx(
        weights
    )
    assert "votes for 1 = 0.8959 + 0.6675 = 1.563" in printed(explain(model, X8[5], NAMES))


@pytest.mark.parametrize(
    ("classes", "depth", "rate", "criterion"),
    [(2, 1, 1.0, "gini"), (2, 2, 0.3, "entropy"), (4, 1, 1.0, "entropy"), (4, 2, 0.5, "gini")],
)
def test_agrees_with_scikit_learn(classes, depth, rate, criterion):
    X, y = make_blobs(200, centers=classes, cluster_std=6, random_state=1)
    X, shared = X.astype(np.float32).astype(float), {"n_estimators": 20, "learning_rate": rate}
    ours = AdaBoostClassifier(max_depth=depth, criterion=criterion, **shared).fit(X, y)
    weak = tree.DecisionTreeClassifier(max_depth=depth, criterion=criterion)
    theirs = ensemble.AdaBoostClassifier(weak, random_state=0, **shared).fit(X, y)
    for name in "estimator_errors_", "estimator_weights_":
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-9)
    for method in "decision_function", "predict_proba":
        np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-9)
    if depth == 1:
        np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)


def test_a_tree_with_no_mistake_decides_alone():
    X, y = make_moons(16, noise=0.2, random_state=0)
    model = AdaBoostClassifier(max_depth=3).fit(X, y)
    assert 1 < model.n_iter_ < 50
    assert model.estimator_errors_[-1] == 0
    assert model.score(X, y) == 1


def test_stumps_on_xor_say_that_they_only_guess():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], list("abba")
    with pytest.warns(UserWarning, match="no better than a guess.*Raise max_depth"):
        model = AdaBoostClassifier().fit(X, y)
    assert model.predict_proba(X).tolist() == [[0.5, 0.5]] * 4
    assert AdaBoostClassifier(max_depth=2).fit(X, y).score(X, y) == 1


@pytest.mark.filterwarnings("ignore:.*no better than a guess")
@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
def test_wildly_unequal_weights_stay_finite_on_numbers_and_text(criterion):
    X, y = make_moons(80, noise=0.3, random_state=0)
    mixed = [[a, f"k{int(5 * b)}", "uv"[int(a > b)]] for a, b in X.tolist()]
    for rows in X, mixed:
        settings = {"max_depth": 3, "learning_rate": 10, "criterion": criterion}
        model = AdaBoostClassifier(n_estimators=15, **settings).fit(rows, y)
        assert np.isfinite(model.predict_proba(rows)).all()
        assert model.committee_.weights.sum() == pytest.approx(1)


def test_the_surface_is_right_across_blocks_of_trees(monkeypatch):
    monkeypatch.setattr(fast, "_BLOCK_NODES", 10)
    model = AdaBoostClassifier(n_estimators=12, max_depth=2)
    model.fit(*make_blobs(90, centers=3, cluster_std=5, random_state=0))
    assert len(model.committee_.trees.blocks) > 2
    lines = np.linspace(-9, 9, 15)
    expected = plain_surface(model, lines, lines)
    np.testing.assert_allclose(decision_surface(model, lines, lines), expected, atol=1e-12)
