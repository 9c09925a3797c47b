"""What the lesson on mixed naive Bayes says."""

import numpy as np

from tests.lab.lessons.claims.checks import checks_for


def chance_of_no(run):
    return run.explanation.probabilities[0]


def smoothing_moves_only_the_counts(step):
    def overcast_if_no(run):
        counted = run.model.categorical_
        return np.exp(counted.feature_log_prob_[0][0, counted.categories_[0] == "overcast"]).item()

    assert len(step.model.measured_) == len(step.model.counted_) == 2
    smoothed = step.tries("model.alpha", 1, "α to {}")
    step.says(f"factor is {overcast_if_no(step):g}", f"the 0 becomes {overcast_if_no(smoothed):g}")
    assert (smoothed.model.gaussian_.var_ == step.model.gaussian_.var_).all()


def the_divisor_moves_it_a_little(step):
    _, temperature, humidity, _ = step.probe[0]
    step.says(f"{temperature:g} degrees and a humidity of {humidity:g}")
    by_n = step.tries("model.ddof", 0, "divides by to {}")
    step.says(f"No wins, at {chance_of_no(step):.1%}", f"now at {chance_of_no(by_n):.1%}")
    assert (by_n.model.gaussian_.var_ < step.model.gaussian_.var_).all()


def a_gaussian_on_zeros_and_ones_rules_a_class_out(step):
    step.says("columns of 0s and 1s")
    assert chance_of_no(step) == 0
    assert "Gaussians to the 0s and 1s" in step.fit.notes[0]
    counted = step.tries("model", "mixed-nb", "Model to {}")
    step.says(f"a probability of {chance_of_no(counted):.1%}")


CHECKS = checks_for(
    "mixed-bayes",
    smoothing_moves_only_the_counts,
    the_divisor_moves_it_a_little,
    a_gaussian_on_zeros_and_ones_rules_a_class_out,
)
