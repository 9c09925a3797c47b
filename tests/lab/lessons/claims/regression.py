"""What the lessons on lines and curves claim."""

import numpy as np
from pytest import approx  # noqa: PT013

from playground_core import linear
from playground_core.lab.experiment.evaluate.animation import training_animation
from playground_core.lab.experiment.evaluate.bootstrap import refits
from tests.lab.lessons.claims.checks import checks_for, is_flat, never_falls, rises


def line_of(run):
    at_zero, at_one = run.predict([[0.0], [1.0]])
    return np.array([at_one - at_zero, at_zero])


def squared_error(run, line):
    return np.mean((run.dataset.y - np.polyval(line, run.dataset.X[:, 0])) ** 2)


def least_squares(run):
    return np.polyfit(run.dataset.X[:, 0], run.dataset.y, 1)


def noise_hides_the_true_line(step):
    clean = step.tries("data.noise", 0, "down to {}")
    slope, intercept = line_of(clean)
    assert clean.train == approx(1)
    assert line_of(step) == approx(least_squares(step))
    step.says(f"y = {intercept:g} + {slope:g}x", f"exactly {slope:g}")
    step.says(f"gives {line_of(step)[0]:.3f}")


def the_error_is_one_bowl(step):
    best = line_of(step)
    for angle in np.linspace(0, 2 * np.pi, 24):
        way = np.array([np.cos(angle), np.sin(angle)])
        assert rises([squared_error(step, best + far * way) for far in (0, 0.01, 0.1, 1, 10)])
    assert line_of(step.tries("data.random_state", 1))[0] != approx(best[0], abs=0.01)


def r2_falls_with_noise(step):
    removed = 1 - squared_error(step, line_of(step)) / step.dataset.y.var()
    noisy, clean = step.tries("data.noise", 2, "Noise to {}"), step.but({"data.noise": 0})
    assert noisy.train < step.train / 2
    assert is_flat(clean.dataset.X, clean.dataset.y)
    step.says(f"R² is {step.train:.3f}", f"removes {removed:.0%}", f"only {noisy.train:.3f}")


def outliers_pull_the_line(step):
    clean = step.tries("data.outliers", 0, "Outliers to {}")
    before, after = line_of(clean)[0], line_of(step)[0]
    far_below = np.sum(step.dataset.y < clean.dataset.y - 4)
    assert after < before / 2
    step.says(f"{far_below} of the {len(step.dataset)}", f"from {before:.2f} to {after:.2f}")


def anscombes_sets_share_a_line(step):
    x, y = step.dataset.X[:, 0], step.dataset.y
    arch = np.polyfit(x, y, 2)
    assert arch[0] < 0
    assert np.polyval(arch, x) == approx(y, abs=0.01)
    assert not step.fit.notes
    for quartet in (1, 2, 3, 4):
        run = step.tries("data.quartet", quartet)
        slope, intercept = line_of(run).round(2)
        step.says(f"y = {intercept:g} + {slope:g}x", f"R² of {run.train:.2f}")


def descent(run):
    """The slope and intercept at each step."""
    models = [frame.fit.model for frame in training_animation(run.fit).frames]
    return np.array([linear.parameter_values(model, 0, "intercept") for model in models])


def diverged(run):
    return any("diverged" in note for note in run.fit.notes)


def a_low_rate_crawls(step):
    faster = step.tries("model.learning_rate", 0.2, "rate to {}")
    assert descent(step)[0, 0] == 0
    assert step.train < faster.train - 0.3
    assert line_of(faster) == approx(least_squares(step), abs=1e-3)
    for run in step, faster:
        assert rises(-np.linalg.norm(np.diff(descent(run), axis=0), axis=1))
    step.says(f"{step.model.n_iter_} steps")


def a_high_rate_zigzags_then_diverges(step):
    sides = np.sign(descent(step)[:, 0] - least_squares(step)[0])
    assert (sides[1:] == -sides[:-1]).all()
    assert rises(-np.array(step.model.loss_curve_))
    assert step.train == approx(step.but({"model": "linear"}).train, abs=0.01)
    wild = step.tries("model.learning_rate", 0.5, "rate to {}")
    assert diverged(wild)
    assert rises(wild.model.loss_curve_)
    assert rises(np.linalg.norm(np.diff(descent(wild), axis=0), axis=1))


def no_rate_suits_raw_flippers(step):
    losses = step.model.loss_curve_
    assert losses[20] < losses[0] / 10
    assert losses[-1] == approx(losses[20], rel=0.01)
    assert line_of(step)[0] < least_squares(step)[0] / 2
    longer = step.tries("model.max_iter", 5000, "iterations to {:,}")
    stops = step.control("model.learning_rate").stops()
    assert diverged(
        step.tries("model.learning_rate", stops[stops.index(step["model.learning_rate"]) + 1])
    )
    for run in step, longer:
        step.says(f"R² at {run.train:.2f}")
    step.says(f"about {step.dataset.X.mean().round(-1):.0f} mm")


def scaling_makes_the_bowl_round(step):
    path = descent(step)
    assert path[1:, 0] / path[1:, 1] == approx(path[-1, 0] / path[-1, 1])
    leap = step.tries("model.learning_rate", 0.5, "rate to {}")
    assert leap.model.n_iter_ == 1
    for run in step, leap:
        assert line_of(run) == approx(least_squares(step), rel=1e-3)
    step.says(f"reaches {step.train:.3f}")


def swing(run):
    """The curve's range between the first and last training rows, against the targets' range."""
    x = run.dataset.X[run.dataset.train]
    return np.ptp(run.predict(np.linspace(x.min(0), x.max(0), 300))) / np.ptp(run.fit.y_train)


def only_the_test_score_warns(step):
    assert max(step.train, step.test) < 0.2
    good, wild = (step.tries("prep.degree", degree, "to {}") for degree in (5, 15))
    assert wild.test < step.test < good.test
    assert rises([step.but({"prep.degree": degree}).train for degree in range(1, 16)])


def more_rows_cure_overfitting(step):
    assert step.train > 0.9
    assert step.test < 0
    assert swing(step) > 2
    more = step.tries("data.n_samples", 300, "Rows to {}")
    assert swing(more) < 1
    step.says(
        f"degree {step['prep.degree']}",
        f"{len(step.model.coef_) + 1} coefficients",
        f"{len(step.dataset.train)} training points",
        f"With {len(more.dataset)}",
        f"Test R² is {more.test:.2f}",
    )


def refitted_guesses(run, X):
    return np.array(refits(run.recipe, run.dataset, lambda fit: fit.respond(X), 20))


def bias_and_variance(run):
    guesses = refitted_guesses(run, run.dataset.X[run.dataset.test])
    misses = guesses.mean(axis=0) - run.dataset.y[run.dataset.test]
    return np.mean(misses**2), guesses.var(axis=0).mean()


def flexible_fits_vary_and_stiff_ones_miss(step):
    bias, variance = bias_and_variance(step)
    stiff_bias, stiff_variance = bias_and_variance(step.tries("prep.degree", 1, "degree to {}"))
    assert variance > max(bias, 10 * stiff_variance)
    assert stiff_bias > 3 * max(stiff_variance, bias)
    places = np.linspace(-3, 3, 61)[:, None]
    nearby = (np.abs(places - step.dataset.X[step.dataset.train, 0]) < 0.5).sum(axis=1)
    spread = refitted_guesses(step, places).std(axis=0)
    assert np.median(spread[nearby <= 2]) > 3 * np.median(spread[nearby >= 4])
    step.says(f"degree {step['prep.degree']}")


def ridge_calms_the_curve(step):
    free = step.but({"model": "linear"})
    assert np.abs(free.model.coef_).max() > 100 * np.abs(step.model.coef_).max()
    assert swing(step) < 1.1
    assert step.test > free.test
    assert np.abs(step.predict([[-4.0], [4.0]])).max() > 10
    strong = step.tries("model.alpha", 1000, "At {:,}")
    assert np.abs(strong.model.coef_).max() < 0.1
    assert strong.train < 0.5
    assert strong.test < step.test
    step.says(f"degree {step['prep.degree']}", f"recovers to {step.test:.2f}")


def only_the_lasso_drops_terms(step):
    def zeros(run):
        return np.sum(run.model.coef_ == 0)

    assert not step.fit.notes
    assert zeros(step.tries("model.alpha", 0.3, "α to {}")) > zeros(step)
    ridges = [step.but({"model": "ridge", "model.alpha": alpha}) for alpha in (0.01, 1, 1000)]
    assert not any(map(zeros, ridges))
    assert never_falls([-np.linalg.norm(ridge.model.coef_) for ridge in ridges])
    step.says(f"{zeros(step)} of the {len(step.model.coef_)} terms")


CHECKS = {
    **checks_for(
        "best-fit",
        noise_hides_the_true_line,
        the_error_is_one_bowl,
        r2_falls_with_noise,
        outliers_pull_the_line,
        anscombes_sets_share_a_line,
    ),
    **checks_for(
        "learning-rate",
        a_low_rate_crawls,
        a_high_rate_zigzags_then_diverges,
        no_rate_suits_raw_flippers,
        scaling_makes_the_bowl_round,
    ),
    **checks_for(
        "overfitting",
        only_the_test_score_warns,
        more_rows_cure_overfitting,
        flexible_fits_vary_and_stiff_ones_miss,
        ridge_calms_the_curve,
        only_the_lasso_drops_terms,
    ),
}
