"""What the lessons on margins and kernels claim."""

import math

import numpy as np
from pytest import approx  # noqa: PT013

from playground_core import svm
from playground_core.base import clone
from tests.lab.lessons.claims.checks import checks_for, is_enclosed, is_flat, raggedness, rises


def margin(run):
    (only,) = run.model.machines_
    return only


def is_straight(run):
    places = run.grid.reshape(-1, 2)
    return is_flat(places, run.fit.respond(places))


def support_vectors_hold_the_margin(step):
    X, y = step.rows
    rows = margin(step).rows
    scores = np.abs(step.model.decision_function(X))
    assert step.train == 1
    assert scores[rows] == approx(1, abs=0.01)
    assert scores.min() > 0.99
    alone = clone(step.model).fit(X[rows], y[rows])
    assert alone.decision_function(X) == approx(step.model.decision_function(X), abs=0.01)
    assert (
        margin(step.tries("data.cluster_std", 0.5, "Noise to {}")).width > 1.3 * margin(step).width
    )
    step.says(f"The {len(rows)} ringed points")


def a_low_price_widens_the_margin(step):
    low, high = (margin(step.tries("model.C", C, "to {}")) for C in (0.001, 100))
    hard = margin(step.but({"model.C": math.inf}))
    assert margin(step).slack.max() > 0.1
    assert rises([found.width for found in (high, margin(step), low)])
    assert rises([len(found.rows) for found in (high, margin(step), low)])
    assert high.w == approx(hard.w, abs=0.01)
    step.says(f"{len(margin(step).rows)} support vectors")


def overlap_has_no_hard_margin(step):
    hard = step.tries("model.C", math.inf)
    assert hard.train < 1
    assert "no hard margin" in hard.fit.notes[0]
    step.says(f"leaves {np.sum(margin(step).slack > 1)} points")


def a_high_price_overfits(step):
    soft = step.tries("model.C", 1, "C to {}")
    assert not step.fit.notes
    assert soft.train < step.train
    assert soft.test > step.test + 0.05
    assert raggedness(soft) < raggedness(step) / 1.5
    step.says(f"C at {step['model.C']:,.0f}", f"is {step.train:.1%}", f"only {step.test:.1%}")
    step.says(f"rises to {soft.test:.1%}")


def no_line_cuts_out_a_ring(step):
    for run in step, step.tries("model.C", 100, "C to {}"):
        assert is_straight(run)
        assert max(run.train, run.test) < 0.7
    step.says(f"is {step.test:.1%}")


def lifting_makes_the_rings_separable(step):
    X, y = step.rows
    z = (X - X.mean(axis=0)) / X.std(axis=0)
    height = (z**2).sum(axis=1)
    lifted = np.column_stack([z, height])
    assert height[y == "A"].mean() > 3 * height[y == "B"].mean()
    assert svm.SVC(10, kernel="linear").fit(lifted, y).score(lifted, y) > 0.97
    squares = step.tries("prep.degree", 2, "degree to {}")
    assert is_enclosed(squares.picture, "B")
    step.says(f"rises to {squares.test:.1%}")


def the_kernel_is_a_lifted_dot_product(step):
    X, y = step.rows
    a, b = X.T
    lifted = np.column_stack([a**2, b**2, 2**0.5 * a * b, 2**0.5 * a, 2**0.5 * b, np.ones(len(X))])
    by_hand = svm.SVC(step["model.C"], kernel="linear").fit(lifted, y)
    assert lifted @ lifted.T == approx((X @ X.T + 1) ** 2)
    assert by_hand.decision_function(lifted) == approx(step.model.decision_function(X), abs=0.02)
    assert step.model.n_features_in_ == 2
    assert is_enclosed(step.picture, "B")
    assert is_straight(step.tries("model.degree", 1, "degree to {}"))
    step.says(f"(x · z + {step['model.coef0']:g})²")


def gamma_sets_the_reach(step):
    wide, narrow = (step.tries("model.gamma", gamma, "to {}") for gamma in (0.1, 300))
    assert step.but({"model.kernel": "poly", "model.degree": 2}).test < 0.75
    assert max(wide.test, narrow.test) < step.test - 0.1
    assert wide.train < 0.75
    assert narrow.train == 1
    step.says(f"is {step.test:.1%}")


CHECKS = {
    **checks_for(
        "margin",
        support_vectors_hold_the_margin,
        a_low_price_widens_the_margin,
        overlap_has_no_hard_margin,
        a_high_price_overfits,
    ),
    **checks_for(
        "kernel-trick",
        no_line_cuts_out_a_ring,
        lifting_makes_the_rings_separable,
        the_kernel_is_a_lifted_dot_product,
        gamma_sets_the_reach,
    ),
}
