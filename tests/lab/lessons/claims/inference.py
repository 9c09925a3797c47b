"""What the lesson on inference claims."""

import numpy as np

from playground_core.lab.experiment.explain.inference import infer
from tests.lab.lessons.claims.checks import checks_for


def table_of(run):
    return infer(run.fit).shown


def margins(run, places):
    """Half the width of the confidence band, and of the prediction band, at those places."""
    table = infer(run.fit).own
    errors = table.errors_at(run.fit.prepare(np.reshape(places, (-1, 1))))
    return table.critical_value(0.95) * np.array([errors, np.hypot(errors, table.noise)])


def five_points_leave_doubt(step):
    table = table_of(step)
    step.says(f"slope of {table.estimates[1]:g}", f"error, {table.standard_errors[1]:.4f}")
    step.says(f"p = {table.p_values[1]:.4f}")
    cubic = step.tries("prep.degree", 3, "degree to {}")
    assert cubic.train > step.train
    assert (margins(cubic, step.dataset.X) > 2 * margins(step, step.dataset.X)).all()
    step.says(f"Only {table_of(cubic).degrees_of_freedom} degree")


def only_the_confidence_band_shrinks(step):
    middle = step.dataset.X.mean()
    before = margins(step, [middle, middle - 1, middle + 1])
    assert before[0].argmin() == 0
    after = margins(step.tries("data.n_samples", 2000, "Rows to {}"), [middle])
    assert after[0, 0] < before[0, 0] / 6
    assert after[1, 0] > before[1, 0] * 0.8


def near_copies_share_their_weight(step):
    errors = table_of(step).standard_errors[1:]
    assert step.train > 0.9
    step.says(*(f"about {error:.2f}" for error in errors))
    apart = step.tries("data.correlation", 0, "Correlation down to {}")
    assert (table_of(apart).standard_errors[1:] < errors / 3).all()


def some_noise_passes_by_luck(step):
    passes = np.array(
        [table_of(step.tries("data.random_state", seed)).p_values[2:] < 0.05 for seed in range(10)]
    )
    step.says(f"other {passes.shape[1]} columns", f"so, {passes[0].sum()} of", "below 0.05")
    assert 0.03 < passes.mean() < 0.07
    assert passes.sum(axis=0).max() <= 3


CHECKS = checks_for(
    "inference",
    five_points_leave_doubt,
    only_the_confidence_band_shrinks,
    near_copies_share_their_weight,
    some_noise_passes_by_luck,
)
