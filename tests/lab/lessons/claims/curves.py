"""What the lessons on splines and Gaussian processes claim."""

import numpy as np
import pytest

from tests.lab.lessons.claims.checks import checks_for, is_flat

KNOTS, DEGREE, ALPHA, LENGTH = "model.n_knots", "model.degree", "model.alpha", "model.length_scale"


def basis_at(run, x):
    return run.model.basis(np.array([x]), 0)[:, 0]


def three_hats(step):
    step.says("at {:g}, {:g} and {:g}".format(*step.model.splines_.knots_[0, 1:-1]))
    x = step.probe.item()
    step.says("x = {:g} they are {:g}, {:g} and {:g}".format(x, *basis_at(step, x)))
    cubic = basis_at(step.tries(DEGREE, 3, "degree to {}"), x)
    step.says(f"add up to {cubic.sum():g}", f"now {len(cubic)} of")


def many_knots_overfit(step):
    step.says(f"With {step[KNOTS]} knots", f"is {step.test:.3f}")
    many = step.tries(KNOTS, 30, "Knots to {}")
    step.says(f"falls to {many.test:.3f}")
    assert many.train > step.train > step.test > many.test


def a_penalty_tames_them(step):
    step.says(f"With {step[KNOTS]} knots")
    moderate, large = step.tries(ALPHA, 0.1, "α to {}"), step.tries(ALPHA, 100, "then to {}")
    step.says(f"of {moderate.test:.3f}")
    assert max(step.test, large.test) < 0
    assert np.ptp(large.fit.responses) < 0.05 * np.ptp(step.dataset.y)


def curves_add_up(step):
    step.says(f"of {step.test:.3f}")
    first, second = (np.diff(step.model.curve(np.array([-1.5, 0, 1.5]), at)) for at in (0, 1))
    assert first[0] < 0 < first[1]
    assert second[0] > 0 > second[1]
    step.tries(KNOTS, 2, "Knots to {}")
    straight = step.tries(DEGREE, 1, "degree to {}").but({KNOTS: 2})
    assert is_flat(straight.rows[0], straight.model.predict(straight.rows[0]))
    assert straight.test < 0.1


def two_points(step):
    assert step.model.predict(step.rows[0]) == pytest.approx(step.rows[1])
    (mean,), (sd,) = step.model.predict(step.probe, return_std=True)
    step.says(f"mean is {mean:.4g}", f"deviation is {sd:.4g}")
    (mean,), (sd,) = step.tries(LENGTH, 0.1, "ℓ to {}").model.predict(step.probe, return_std=True)
    step.says(f"mean {round(mean, 3):g} and standard deviation {round(sd, 3):g}")


def the_likelihood_chooses_the_length(step):
    short, long = step.tries(LENGTH, 0.1, "ℓ to {}"), step.tries(LENGTH, 10, "to {},")
    runs = short, long, step, step.tries(LENGTH, "auto")
    *extremes, own, best = (run.model.log_marginal_likelihood_value_ for run in runs)
    step.says(f"ℓ = {step[LENGTH]:g}", f"is −{-own:.2f}")
    assert max(extremes) < own < best
    assert long.train < 0.2 < step.train < short.train


def only_the_functions_band_shrinks(step):
    _, sure, new = step.model.bands([[0], [4.2]])
    assert sure[1] > 2 * sure[0]
    more = step.tries("data.n_samples", 500, "Rows to {}")
    _, surer, still = more.model.bands([[0]])
    assert surer[0] < sure[0] / 3
    assert still[0] > 0.7 * new[0]
    mean, _, margins = more.model.bands(more.dataset.X[more.dataset.test])
    inside = np.abs(more.dataset.y[more.dataset.test] - mean) < margins
    assert inside.mean() == pytest.approx(0.95, abs=0.03)
    step.says("about 95%")


CHECKS = checks_for(
    "splines", three_hats, many_knots_overfit, a_penalty_tames_them, curves_add_up
) | checks_for(
    "gaussian-process",
    two_points,
    the_likelihood_chooses_the_length,
    only_the_functions_band_shrinks,
)
