import numpy as np
import pytest
from sklearn import gaussian_process
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from playground_core import GaussianProcessRegressor, explain
from playground_core.datasets import make_curve, make_saddle
from playground_core.datasets.regression import SHAPES
from tests.explanation_checks import checked_calculation

X, Y = make_saddle(80, noise=0.5, random_state=0)
NEW = np.random.default_rng(1).uniform(-4, 4, (30, 2))
ALL_AUTO = dict.fromkeys(("length_scale", "alpha", "signal_variance"), "auto")


def tuned(**params):
    return GaussianProcessRegressor(**ALL_AUTO, normalize_y=True, **params)


def test_the_worked_numbers():
    model = GaussianProcessRegressor().fit([[0], [1]], [1, 2])
    assert np.ravel(model.predict([[0.5]], return_std=True)) == pytest.approx([1.648, 0.1745], 3e-4)
    sentence = checked_calculation(explain(model, [0.5])).sentence
    assert "is 1.648, where the function has a standard deviation of 0.1745" in sentence


@pytest.mark.parametrize("normalize_y", [False, True])
def test_it_agrees_with_scikit_learn(normalize_y):
    shared = {"alpha": 0.2, "normalize_y": normalize_y}
    ours = GaussianProcessRegressor(length_scale=0.7, signal_variance=3, **shared).fit(X, Y + 9)
    theirs = gaussian_process.GaussianProcessRegressor(3 * RBF(0.7), optimizer=None, **shared)
    theirs.fit(X, Y + 9)
    np.testing.assert_allclose(ours.predict(NEW, True), theirs.predict(NEW, True), atol=1e-9)
    likelihood = theirs.log_marginal_likelihood_value_
    assert ours.log_marginal_likelihood_value_ == pytest.approx(likelihood)
    draws, (mean, covariance) = ours.sample_y(NEW, 20_000), theirs.predict(NEW, return_cov=True)
    np.testing.assert_allclose(draws.mean(axis=1), mean, atol=0.15)
    np.testing.assert_allclose(np.cov(draws), covariance, atol=0.05 * covariance.max())
    assert ours.sample_y(NEW, 20_000, prior=True).var() == pytest.approx(3 * ours.y_scale_**2, 0.03)


@pytest.mark.parametrize(
    ("params", "kernel", "alpha"),
    [
        ({"length_scale": "auto", "alpha": 0.2}, RBF(), 0.2),
        (ALL_AUTO, 1 * RBF() + WhiteKernel(), 0),
    ],
)
def test_auto_finds_the_highest_marginal_likelihood(params, kernel, alpha):
    ours = GaussianProcessRegressor(**params, normalize_y=True).fit(X, Y)
    theirs = gaussian_process.GaussianProcessRegressor(kernel, alpha=alpha, normalize_y=True)
    theirs.fit(X, Y)
    best = theirs.log_marginal_likelihood_value_
    assert ours.log_marginal_likelihood_value_ == pytest.approx(best, abs=1e-3)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=2e-3)


@pytest.mark.parametrize("n_rows", [8, 40])
def test_the_95_percent_bands_hold_what_they_claim(n_rows):
    held = []
    for seed in range(40):
        x, y = make_curve(n_rows + 100, shape="sine", noise=0.5, random_state=seed)
        mean, sure, new = tuned().fit(x[:n_rows], y[:n_rows]).bands(x[n_rows:])
        errors = np.abs([SHAPES["sine"](x[n_rows:, 0]), y[n_rows:]] - mean)
        held.append((errors < [sure, new]).mean(axis=1))
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0.95], abs=0.03)


def test_units_and_offsets_change_nothing():
    expected = tuned().fit(X, Y).bands(NEW)
    mean, *margins = tuned().fit(1.7e9 + 1e4 * X, 1e12 + 1e6 * Y).bands(1.7e9 + 1e4 * NEW)
    np.testing.assert_allclose(np.divide([mean - 1e12, *margins], 1e6), expected, atol=1e-3)


def test_duplicate_rows_do_not_pass_for_an_absence_of_noise():
    assert tuned().fit(np.r_[X, X], np.r_[Y, Y]).noise_std_ == pytest.approx(0.5, abs=0.1)


def test_tuning_on_a_sample_keeps_the_posterior_exact():
    y = Y + 9 * (np.arange(80) % 40 == 0)
    ours = tuned(max_tuning_rows=20).fit(X, y)
    kernel = ours.signal_variance_ * RBF(ours.length_scale_)
    theirs = gaussian_process.GaussianProcessRegressor(
        kernel, alpha=ours.noise_variance_, optimizer=None, normalize_y=True
    )
    np.testing.assert_allclose(ours.predict(NEW, True), theirs.fit(X, y).predict(NEW, True), 1e-6)


def test_two_targets_at_one_point_with_no_noise_are_averaged_with_a_note():
    model = GaussianProcessRegressor(alpha=0).fit([[0], [0], [1]], [1, 3, 5])
    assert model.predict([[0], [1]]) == pytest.approx([2, 5], abs=1e-3)
    assert "too alike" in model.notes_[0]


@pytest.mark.parametrize(("x", "y"), [([[1]], [4]), ([[1]] * 3, [3, 4, 5]), (X, [4] * 80)])
def test_a_constant_feature_or_target_gives_the_mean(x, y):
    assert tuned().fit(x, y).predict(x) == pytest.approx(4)


def test_too_many_rows_are_refused():
    with pytest.raises(ValueError, match="at most 5,000 rows"):
        GaussianProcessRegressor().fit(np.zeros((5001, 1)), np.zeros(5001))


def test_the_band_holds_the_true_function_when_the_target_is_only_noise():
    rng, inside = np.random.default_rng(0), []
    for _ in range(30):
        X, y = rng.uniform(-3, 3, (30, 1)), rng.normal(size=30)
        model = GaussianProcessRegressor(**ALL_AUTO, normalize_y=True).fit(X, y)
        mean, sd = model.predict(X, return_std=True)
        inside.append(np.abs(mean) < 1.96 * sd)
    assert np.mean(inside) > 0.85
