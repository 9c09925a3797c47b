import numpy as np
import pytest

from playground_core.linear import GradientDescentRegressor, LinearRegression
from playground_core.resources import progress

RNG = np.random.default_rng(0)
X = RNG.normal(size=(50, 2))
Y = X @ [2, -1] + 3 + 0.3 * RNG.normal(size=50)


def test_the_first_step_is_the_one_worked_by_hand():
    # Errors are −2, −4, −6, so ∂/∂w = (2/3)(−28) and ∂/∂b = (2/3)(−12).
    model = GradientDescentRegressor(0.03, max_iter=1).fit([[1], [2], [3]], [2, 4, 6])
    assert (model.coef_[0], model.intercept_) == pytest.approx((0.56, 0.24))
    assert model.loss_curve_ == pytest.approx([56 / 3, (1.2**2 + 2.64**2 + 4.08**2) / 3])
    assert model.n_iter_ == 1
    assert "did not converge" in model.notes_[0]


@pytest.mark.parametrize("unit", [1, 1e-9, 1e9])
def test_it_reaches_least_squares_in_any_unit_of_the_target(unit):
    model = GradientDescentRegressor(0.1, tol=1e-9).fit(X, Y * unit)
    assert model.converged_
    assert (np.diff(model.loss_curve_[:20]) < 0).all()
    np.testing.assert_allclose(model.coef_, LinearRegression().fit(X, Y * unit).coef_, rtol=1e-7)


def test_a_tiny_feature_is_not_mistaken_for_convergence():
    assert not GradientDescentRegressor(0.1).fit(X * 1e-9, Y).converged_


def test_divergence_stops_and_names_a_rate_that_works():
    rows, y = [[100], [200], [300]], [1, 2, 3]
    model = GradientDescentRegressor(0.01).fit(rows, y)
    assert not model.converged_
    assert model.n_iter_ < 5
    assert np.isfinite(model.predict(rows)).all()
    assert "diverged" in model.notes_[0]
    assert "below 2.12e−5, or scale" in model.notes_[0]
    losses = GradientDescentRegressor(2.12e-5).fit(rows, y).loss_curve_
    assert losses[-1] < losses[0] / 1000


@pytest.mark.parametrize("batch_size", [None, 1])
def test_divergence_that_overflows_at_once_stays_finite(batch_size):
    model = GradientDescentRegressor(batch_size=batch_size, random_state=0).fit(X * 1e140, Y)
    assert np.isfinite(model.loss_curve_).all()
    assert "diverged" in model.notes_[0]


def test_mini_batches_step_once_a_batch_and_follow_the_seed():
    # Equal rows make the order irrelevant: three steps, each shrinking the error by 0.6.
    model = GradientDescentRegressor(0.1, max_iter=1, batch_size=2).fit([[1]] * 5, [1] * 5)
    assert model.predict([[1]]) == pytest.approx([1 - 0.6**3])
    first, again, other = (
        GradientDescentRegressor(max_iter=200, batch_size=8, random_state=seed).fit(X, Y)
        for seed in (0, 0, 1)
    )
    assert first.coef_.tolist() == again.coef_.tolist() != other.coef_.tolist()
    np.testing.assert_allclose(first.coef_, LinearRegression().fit(X, Y).coef_, atol=0.02)
    assert "fluctuating" in first.notes_[0]


def test_it_stops_when_time_is_up():
    with progress.watch(seconds=-1):
        model = GradientDescentRegressor().fit(X, Y)
    assert (model.n_iter_, model.converged_) == (1, False)


@pytest.mark.parametrize(
    ("params", "phrases"),
    [
        ({"learning_rate": 0.1, "max_iter": 1}, ["in 1 step:", "possible is 1.", "raise the"]),
        ({"learning_rate": 0.9, "max_iter": 5}, ["in 5 steps:", "zig-zag"]),
        ({"learning_rate": 0.1, "max_iter": 30}, ["is 1, very near the lowest", "still moving"]),
        ({"batch_size": 2, "max_iter": 2, "random_state": 0}, ["in 2 epochs"]),
    ],
)
def test_the_note_fits_the_way_that_descent_fell_short(params, phrases):
    model = GradientDescentRegressor(**params).fit([[-1], [-1], [1], [1]], [-2, 0, 2, 4])
    for phrase in phrases:
        assert phrase in model.notes_[0]
