"""What the lesson on AdaBoost says."""

import numpy as np
import pytest

from playground_core.ensembles import round_table, vote_margins
from tests.lab.lessons.claims.checks import checks_for, is_enclosed, raggedness

ROUNDS = "model.n_estimators"


def mistakes_get_half_the_weight(step):
    X, y = step.rows
    step.says(f"{step.model.estimator_errors_[0]:.1%} of the training rows wrong")
    assert step.model.committee_.weights[step.model.predict(X) != y].sum() == pytest.approx(0.5)
    first, second = round_table(step.tries(ROUNDS, 2, "Rounds to {}").model, step.fit.names, 2)
    assert first.rule != second.rule


def stumps_add_up(step):
    step.says(f"{step[ROUNDS]} of them", f"Test accuracy of {step.test:.1%}")
    assert is_enclosed(step.picture, "B")
    later = step.tries(ROUNDS, 100, "Rounds to {}")
    weights = later.model.committee_.weights
    from_boundary = np.abs(np.hypot(*later.rows[0].T) - 0.75)
    assert from_boundary[weights.argsort()[-10:]].mean() < from_boundary.mean() / 2
    assert weights[from_boundary > from_boundary.mean()].mean() < weights.mean() / 2


def margins_go_on_rising(step):
    later = step.tries(ROUNDS, 300, "Rounds to {}")
    before, after = (vote_margins(run.model, *run.rows).min() for run in (step, later))
    assert step.train == later.train == 1
    assert after > before
    step.says(f"After {step[ROUNDS]} rounds", f"smallest is {before:.3f}", f"to {after:.3f}")


def wrong_labels_are_chased(step):
    assert step["data.label_noise"] == 1 / 10
    later = step.tries(ROUNDS, 300, "Rounds to {}")
    step.says(f"is {step.test:.1%}", f"falls to {later.test:.1%}")
    assert later.train == 1
    assert raggedness(later) > 2 * raggedness(step)


CHECKS = checks_for(
    "adaboost",
    mistakes_get_half_the_weight,
    stumps_add_up,
    margins_go_on_rising,
    wrong_labels_are_chased,
)
