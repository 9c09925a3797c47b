"""What the lessons on the perceptron and on neural networks claim."""

import numpy as np
from pytest import approx  # noqa: PT013

from playground_core import SVC
from playground_core.lab.experiment.evaluate.animation import training_animation
from tests.lab.lessons.claims.checks import checks_for, is_enclosed, is_flat, raggedness

SIZES = "model.hidden_layer_sizes"


def it_stops_at_the_first_line_that_works(step):
    X, y = step.rows

    def room(model):
        return np.abs(model.decision_function(X)).min() / np.linalg.norm(model.coef_)

    assert step.train == 1
    assert room(step.model) < room(SVC(1e6, kernel="linear").fit(X, y)) / 2
    step.says(f"needs {step.model.mistakes_.sum()} updates")


def the_rate_only_rescales(step):
    slow = step.tries("model.eta0", 0.01, "rate to {}")
    assert slow.model.coef_ == approx(0.01 * step.model.coef_)
    assert slow.model.mistakes_.tolist() == step.model.mistakes_.tolist()
    assert step["model.start_weights"] is None
    step.says("start at 0")


def overlap_never_settles(step):
    wide, mixed = (step.tries("data.cluster_std", noise, "to {}") for noise in (1, 2.5))
    assert wide.model.mistakes_.sum() < step.model.mistakes_.sum()
    assert mixed.model.mistakes_.all()
    assert "not separable" in mixed.fit.notes[0]


def xor_needs_a_product(step):
    X, y = step.rows
    assert step.model.separable_ == [False]
    assert step.tries("prep.degree", 2, "degree to {}").train == 1
    assert len(set(zip(X[:, 0] * X[:, 1] > 0, y, strict=True))) == 2
    step.says(f"{step.train:.0%} of the rows")


def sums_over_plot(run):
    """The places, and each layer's weighted sums at them."""
    places = run.grid[::8, ::8].reshape(-1, 2)
    below = run.model.activations(places)
    return places, [a @ W + b for a, (W, b) in zip(below, run.model.layers(), strict=False)]


def two_units_solve_xor(step):
    one = step.tries(SIZES, (1,))
    places, (hidden, output) = sums_over_plot(one)
    assert is_flat(places, hidden)
    assert abs(np.diff(np.sign(output[hidden[:, 0].argsort(), 0]))).sum() == 2
    assert one.train < 0.75 < 0.95 < step.test
    step.says(f"With {step[SIZES][0]} units", f"is {step.test:.1%}", f"to {one[SIZES][0]} unit")


def no_activation_is_a_straight_line(step):
    plain = step.tries("model.activation", "identity", "Activation to {}")
    places, sums = sums_over_plot(plain)
    assert is_flat(places, sums[-1])
    assert plain.test < 0.6
    assert step.test == 1
    step.says(f"are {step[SIZES][0]} units")


def three_folds_make_a_fence(step):
    two = step.tries(SIZES, (2,))
    assert is_enclosed(step.picture, "B")
    assert "B" in two.picture
    assert not is_enclosed(two.picture, "B")
    for run in step, two:  # A unit that is always 0, or never, would make no fold.
        active = (run.model.activations(run.rows[0])[1] > 0).mean(axis=0)
        assert ((active > 0.2) & (active < 0.8)).all()
        assert np.abs(run.model.coefs_[1]).min() > 1
        assert not run.fit.notes
    assert step.test == 1
    step.says("is 0 on one side", f"With {step[SIZES][0]} of them", "every test row right")
    step.says(f"to {two[SIZES][0]} units")


def two_layers_learn_the_spirals(step):
    places, (first, second, _) = sums_over_plot(step)
    assert is_flat(places, first)
    assert not any(is_flat(places, unit) for unit in second.T)
    assert step.train == step.test == 1
    assert not step.fit.notes
    step.says("{} and {} tanh".format(*step[SIZES]), f"of {step['model.learning_rate_init']}")


def short_steps_stall_on_flat_ground(step):
    slow = step.tries("model.learning_rate_init", 0.01, "rate to {}")
    assert step.test > 0.95
    assert slow.test < 0.6
    assert slow.model.n_iter_ < slow["model.max_iter"]
    assert "almost nothing" in slow.fit.notes[0]


def a_penalty_stops_the_overfitting(step):
    smooth = step.tries("model.alpha", 1, "α to {}")
    train, test = np.array([frame.heights for frame in training_animation(step.fit).frames]).T
    assert train[-1] < train[test.argmin()] / 3
    assert test[-1] > 2 * test.min()
    assert smooth.train < step.train
    assert raggedness(smooth) < raggedness(step) / 1.5
    count = sum(W.size + len(b) for W, b in step.model.layers())
    step.says(f"has {count} weights", f"only {len(step.dataset.train)} training rows")
    step.says(f"ends at {step.test:.1%}", f"scores {smooth.test:.1%}")


CHECKS = {
    **checks_for(
        "perceptron",
        it_stops_at_the_first_line_that_works,
        the_rate_only_rescales,
        overlap_never_settles,
        xor_needs_a_product,
    ),
    **checks_for(
        "neural-network",
        two_units_solve_xor,
        no_activation_is_a_straight_line,
        three_folds_make_a_fence,
        two_layers_learn_the_spirals,
        short_steps_stall_on_flat_ground,
        a_penalty_stops_the_overfitting,
    ),
}
