from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn import linear_model

from playground_core import Perceptron
from playground_core.datasets import make_blobs
from playground_core.explanation.calculation import Names
from playground_core.explanation.trace import trace
from playground_core.explanation.training_steps import explain_steps
from playground_core.neural import Corrections
from playground_core.neural.separability import is_separable
from playground_core.numerics.linalg import standardise
from tests.explanation_checks import assert_reaches, checked_calculation, printed

X, Y = np.array([[2, 1], [0, 2], [3, 3], [1, 4]]), [1, -1, 1, -1]
NAMES = Names(["x₁", "x₂"])
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def updates(model, X, y):
    run = Corrections(model.fit(X, y), X, y)
    return list(run.numbered(range(1, run.count + 1)))


def test_worked_example_takes_two_updates():
    model = Perceptron(shuffle=False)
    assert [one.after.tolist() for one in updates(model, X, Y)] == [[[2, 1, 1]], [[2, -1, 0]]]
    assert (model.coef_.tolist(), model.intercept_.tolist()) == ([[2, -1]], [0])
    assert (model.mistakes_.tolist(), model.converged_, model.notes_) == ([2, 0], True, [])
    second = printed(explain_steps(model, X, Y, NAMES)[1])
    assert "score = 2 × 0 + 1 × 2 + 1 = 3" in second
    assert "new w(x₂) = 1 + 1 × (−1) × 2 = −1" in second


def test_a_last_epoch_that_ends_right_has_converged():
    assert Perceptron(shuffle=False, max_iter=1).fit(X, Y).converged_


def test_given_weights_are_the_start():
    model = Perceptron(shuffle=False, eta0=0.5, coef_init=[0, 1], intercept_init=-2)
    assert updates(model, X, Y)[0].after.tolist() == [[1, 1.5, -1.5]]
    solved = Perceptron(coef_init=[2, -1]).fit(X, Y)
    assert solved.mistakes_.tolist() == [0]
    assert len(trace(solved, X, Y, NAMES).snapshots()) == 1


@pytest.mark.parametrize("width", [1, 2, 3])
def test_decimals_make_the_mistakes_that_they_make_on_paper(width):
    rng, rate = np.random.default_rng(width), Fraction(1, 10)
    for _ in range(15):
        tenths, signs = rng.integers(-9, 10, (6, width)) * 5, [1, -1] * 3
        rows = np.column_stack([tenths * Fraction(1, 10), [1] * 6])
        w = np.array([Fraction(3, 10)] * (width + 1))
        start = {"coef_init": [0.3] * width, "intercept_init": 0.3}
        model = Perceptron(shuffle=False, eta0=0.1, max_iter=8, tol=None, **start)
        for row, sign in [*zip(rows, signs, strict=True)] * 8:
            w = w + rate * sign * row if sign * (w @ row) <= 0 else w
        model.fit(tenths / 10, signs)
        assert [*model.coef_[0], *model.intercept_] == pytest.approx(w.astype(float), abs=1e-12)
        assert model.predict(tenths / 10).tolist() == [1 if z > 0 else -1 for z in rows @ w]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("params", [{}, {"tol": None, "max_iter": 17, "eta0": 0.3}])
@pytest.mark.parametrize(("classes", "width"), [(2, 1), (2, 2), (4, 2), (3, 5)])
def test_agrees_with_scikit_learn(params, classes, width):
    rng = np.random.default_rng(0)
    y = rng.integers(0, classes, 120)
    X = rng.normal(size=(120, width)) + rng.normal(size=(classes, width))[y] / 2
    ours, theirs = (kind(shuffle=False, **params) for kind in (Perceptron, linear_model.Perceptron))
    ours.fit(X, y), theirs.fit(X, y)
    assert ours.n_iter_ == theirs.n_iter_
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-9)


def test_says_whether_more_epochs_would_help():
    never = Perceptron().fit(*XOR)
    assert (never.separable_, never.converged_) == ([False], False)
    assert "not separable" in never.notes_[0]
    thin = [[10.0], [10.1], [10.2], [10.3]], [0, 0, 1, 1]
    assert "are separable, but" in Perceptron(max_iter=20).fit(*thin).notes_[0]
    assert Perceptron(max_iter=100_000).fit(*thin).score(*thin) == 1
    middle = Perceptron().fit([[1], [2], [3]], ["low", "mid", "top"])
    assert "separates mid from the rest" in middle.notes_[0]


def test_separability_agrees_with_linear_programming():
    rng, found = np.random.default_rng(0), []
    for trial in range(120):
        width = rng.integers(1, 7)
        X = rng.normal(size=(rng.integers(2, 4 * width + 4), width))
        X = X.round() if trial % 2 else X  # With repeats, and rows in line.
        signs = rng.choice([-1.0, 1.0], len(X))
        sides = -signs[:, None] * np.column_stack([X, np.ones(len(X))])
        solved = linprog(np.zeros(width + 1), sides, -np.ones(len(X)), bounds=(None, None))
        found.append(is_separable(standardise(1e3 * X + 1e6).Z, signs))
        assert found[-1] is solved.success
    assert 30 < sum(found) < 90


def test_every_update_of_several_shuffled_boundaries_is_traced():
    X, y = make_blobs(30, centers=3, cluster_std=4, random_state=1)
    model = Perceptron(max_iter=8, tol=None).fit(X, y)
    shots, steps = trace(model, X, y, NAMES).snapshots(), explain_steps(model, X, y, NAMES)
    assert len(shots) < model.mistakes_.sum() == shots[-1].step
    for shot in shots[1::7]:
        assert_reaches(checked_calculation(steps.at(shot.step)), shot.model)
        moved = shot.model.coef_ - shot.before.coef_
        assert np.abs(moved).sum(axis=0) == pytest.approx(np.abs(X[shot.rows[0]]))
    np.testing.assert_allclose(updates(model, X, y)[-1].after[:, :2], model.coef_)
