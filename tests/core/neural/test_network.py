import numpy as np
import pytest
from sklearn import neural_network

from playground_core import MLPClassifier, MLPRegressor
from playground_core.datasets import make_blobs, make_moons
from playground_core.explanation.calculation import Names
from playground_core.explanation.trace import trace
from playground_core.explanation.training_steps import explain_steps
from playground_core.neural.network import ACTIVATIONS, OUTPUTS, Network, flat
from playground_core.resources import progress
from playground_core.validation.refusal import Refusal
from tests.explanation_checks import assert_reaches, checked_calculation, printed

X, CLASSES = make_moons(50, noise=0.3, random_state=0)
TARGETS = {
    "two": (MLPClassifier, CLASSES),
    "three": (MLPClassifier, make_blobs(50, centers=3, random_state=0)[1]),
    "number": (MLPRegressor, X[:, 0] * X[:, 1]),
}
NAMES = Names(["x₁", "x₂"])
SETTINGS = [
    {"activation": "relu"},
    {"activation": "tanh", "batch_size": 16, "alpha": 1.0},
    {"activation": "logistic", "solver": "sgd", "batch_size": 7, "shuffle": False},
    {"activation": "identity", "solver": "sgd", "nesterovs_momentum": False, "tol": 0.01},
    {"activation": "tanh", "solver": "sgd", "momentum": 0, "hidden_layer_sizes": ()},
]
each_setting = pytest.mark.parametrize("settings", SETTINGS, ids=range(len(SETTINGS)))
USUAL = {"hidden_layer_sizes": (5, 3), "learning_rate_init": 0.02, "random_state": 3}


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_gradient_is_that_of_finite_differences(activation, output):
    rng, width = np.random.default_rng(0), 3 if output == "softmax" else 1
    network = Network((2, 4, 3, 2, width), ACTIVATIONS[activation], OUTPUTS[output], 0.7)
    y = np.eye(3)[rng.integers(0, 3, len(X))][:, :width]
    weights = rng.normal(size=12 + 15 + 8 + 3 * width)
    slopes = [
        (network.gradient(weights + step, X, y)[1] - network.gradient(weights - step, X, y)[1])
        / 2e-6
        for step in 1e-6 * np.eye(len(weights))
    ]
    np.testing.assert_allclose(network.gradient(weights, X, y)[0], slopes, rtol=1e-5, atol=1e-7)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@each_setting
@pytest.mark.parametrize("target", TARGETS)
def test_a_seed_gives_scikit_learns_fit(target, settings):
    (kind, y), params = TARGETS[target], USUAL | {"max_iter": 30} | settings
    ours = kind(**params).fit(X, y)
    theirs = getattr(neural_network, kind.__name__)(**params).fit(X, y)
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_, rtol=1e-9)
    weights = flat(zip(theirs.coefs_, theirs.intercepts_, strict=True))
    np.testing.assert_allclose(flat(ours.layers()), weights, atol=1e-9)
    assert ours.predict(X) == pytest.approx(theirs.predict(X))


@each_setting
@pytest.mark.parametrize("target", TARGETS)
def test_the_calculation_of_a_step_arrives_at_the_next_frame(target, settings):
    kind, y = TARGETS[target]
    model = kind(**USUAL | {"max_iter": 3} | settings).fit(X, y)
    shots, steps = trace(model, X, y, NAMES).snapshots(), explain_steps(model, X, y, NAMES)
    for shot in shots[1], shots[-1]:
        assert_reaches(checked_calculation(steps.at(shot.step)), shot.model)


def test_a_step_by_hand():
    """h = (max(0, 1 + 2), max(0, −1 + 0.5)) = (3, 0), so ŷ = 1.5 × 3 + 0.5 = 5 and δ = 5 − 4."""
    start = [1, 1, 0, -1, 0, 0.5, 1.5, 2, 0.5]
    plain = {"solver": "sgd", "momentum": 0, "alpha": 0, "learning_rate_init": 0.1, "max_iter": 1}
    model = MLPRegressor((2,), weights_init=start, **plain).fit([[1, 2]], [4])
    np.testing.assert_allclose(model.coefs_[0].T, [[0.85, 0.7], [-1, 0]])
    assert model.coefs_[1].ravel() == pytest.approx([1.2, 2])
    (explanation,) = explain_steps(model, [[1, 2]], [4], NAMES)
    assert_reaches(checked_calculation(explanation), model)
    for line in (
        "δ of output = 5 − 4 = 1",
        "δ of h₁ = 1.5 × 1 × 1 = 1.5",
        "g of w(x₂ → h₁) = 2 × 1.5 = 3",
        "new w(x₂ → h₁) = 1 − 0.1 × 3 = 0.7",
    ):
        assert line in printed(explanation)
    with pytest.raises(Refusal, match="2-3-1 network needs 13 starting weights, and 9"):
        model.set_params(hidden_layer_sizes=3).fit([[1, 2]], [4])


def test_a_scaled_target_is_learnt_alike_in_any_units():
    y, params = TARGETS["number"][1], USUAL | {"scale_target": True, "max_iter": 40}
    plain, prices = (MLPRegressor(**params).fit(X, t) for t in (y, 2e5 + 5e4 * y))
    assert prices.predict(X) == pytest.approx(2e5 + 5e4 * plain.predict(X))
    last = trace(prices, X, 2e5 + 5e4 * y, NAMES).snapshots()[-1]
    assert last.loss == pytest.approx(np.mean((prices.predict(X) - 2e5 - 5e4 * y) ** 2))


@pytest.mark.parametrize("size", [1e3, 1e140])
def test_divergence_stops_at_a_state_that_predicts(size):
    model = MLPRegressor(**USUAL, solver="sgd").fit(size * X, X[:, 0])
    assert "diverged" in model.notes_[0]
    assert not model.converged_
    assert np.isfinite(model.predict(size * X)).all()
    assert "diverges" in trace(model, size * X, X[:, 0], NAMES).snapshots()[-1].caption


def test_stopping_at_a_constant_is_not_called_converged():
    model = MLPClassifier(**USUAL, activation="tanh").fit(X + 1e4, CLASSES)
    assert not model.converged_
    assert "almost nothing" in model.notes_[0]
    assert "Scale the features" in model.notes_[0]


def test_it_keeps_what_it_has_when_the_time_is_up():
    with progress.watch(seconds=0):
        model = MLPClassifier(**USUAL).fit(X, CLASSES)
    assert (model.n_iter_, model.converged_) == (1, False)


def test_a_loss_that_has_gone_back_up_is_not_called_converged():
    model = MLPClassifier((5, 3), "tanh", learning_rate_init=1, batch_size=10, random_state=0)
    model.fit(X, CLASSES)
    assert model.n_iter_ < model.max_iter
    assert not model.converged_
    assert "jumping up and down" in model.notes_[0]
