"""The linear models give what the textbook's forms give."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from playground_core.linear import ElasticNet, LinearRegression, LogisticRegression, Ridge, textbook
from playground_core.linear.fast import newton_step
from playground_core.linear.lasso import coordinate_descent
from playground_core.linear.log_loss import LogLoss

generators = st.integers(0, 10_000).map(np.random.default_rng)
class_counts = st.sampled_from([2, 3])
class_weights = st.sampled_from([None, "balanced"])
few = settings(max_examples=10)


@given(generators, st.sampled_from([0.1, 30]))
def test_least_squares_and_ridge_solve_the_normal_equations(rng, alpha):
    X, y = rng.normal(5, [1, 10, 0.1], size=(20, 3)), rng.normal(size=20)
    pairs = (
        (LinearRegression(), textbook.least_squares(X, y)),
        (Ridge(alpha), textbook.ridge(X, y, alpha)),
    )
    for model, (w, b) in pairs:
        model.fit(X, y)
        assert_allclose([*model.coef_, model.intercept_], [*w, b], atol=1e-9)


@few
@given(generators, st.sampled_from([0.005, 0.2]), st.sampled_from([1, 0.5]))
def test_the_active_set_ends_where_coordinate_descent_does(rng, alpha, ratio):
    X, y, strength = rng.normal(size=(30, 6)), rng.normal(size=30), np.full(6, 30 * alpha)
    centred = X - X.mean(axis=0), y - y.mean()
    plain = coordinate_descent(*centred, strength * ratio, strength * (1 - ratio), cycles=200)
    model = ElasticNet(alpha, l1_ratio=ratio, tol=1e-9).fit(X, y)
    assert model.converged_
    assert_allclose(model.coef_, plain, atol=1e-9)
    assert_array_equal(model.coef_ == 0, plain == 0)


def fitted(rng, classes, **params):
    """A logistic regression's weights, and its problem as (X, Y, shares, l1, l2)."""
    X, y = rng.normal(size=(90, 3)), np.arange(90) % (classes + 1) % classes
    model = LogisticRegression(**params).fit(X, y)
    (Y,), penalised = model.objective_.truths(y), np.r_[1.0, 1, 1, 0]
    shares, l1, l2, _ = model.objective_
    problem = np.c_[X, np.ones(90)], Y, shares[y], l1 * penalised, l2 * penalised
    return np.c_[model.coef_, model.intercept_], problem


def after(steps, states):
    return next(islice(states, steps, None))


@few
@given(generators, class_counts, class_weights, st.sampled_from([None, "l1", "l2"]))
def test_gradient_descent_takes_the_textbooks_steps(rng, classes, weight, penalty):
    params = {"penalty": penalty, "class_weight": weight, "max_iter": 7, "tol": 0}
    W, problem = fitted(rng, classes, solver="gradient-descent", **params)
    assert_allclose(W, after(7, textbook.gradient_descent(*problem, 0 * W, 0.1)), atol=1e-12)


@few
@given(generators, class_counts, class_weights, st.sampled_from([1, 2, 8]))
def test_newtons_method_takes_the_textbooks_steps(rng, classes, weight, steps):
    W, (X, Y, shares, _, l2) = fitted(rng, classes, class_weight=weight, max_iter=steps, tol=1e-12)
    assert_allclose(W, after(steps, textbook.newton(X, Y, shares, l2)), atol=1e-8)


@few
@given(generators, class_counts)
def test_with_an_l1_penalty_newton_ends_where_gradient_descent_does(rng, classes):
    W, problem = fitted(rng, classes, penalty="l1", tol=1e-8)
    plain, loss = after(400, textbook.gradient_descent(*problem, 0 * W, 1)), LogLoss(*problem)
    assert loss.at(W).value == pytest.approx(loss.at(plain).value, rel=1e-9)


@few
@given(generators, class_counts, st.booleans())
def test_a_step_without_the_inverse_is_newtons(rng, classes, is_wide):
    _, (X, Y, shares, l1, l2) = fitted(rng, classes)
    plain, loss = after(1, textbook.newton(X, Y, shares, l2)), LogLoss(X, Y, shares, l1, l2)
    point = loss.at_zero()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(newton_step, "MAX_DENSE_FEATURES", 0 if is_wide else 300)
        step = newton_step.step_without_inverse(loss, point, loss.gradient(point))
    if classes > 2:
        step -= step.mean(axis=0)
    # Conjugate gradients stop once the step is roughly right.
    assert np.linalg.norm(step - plain) < (0.2 if is_wide else 1e-6) * np.linalg.norm(plain)
