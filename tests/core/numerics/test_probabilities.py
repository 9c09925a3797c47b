import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from playground_core.numerics.probabilities import (
    level_ties,
    log_sum_exp,
    posterior,
    sigmoid,
    softmax,
)


def test_sigmoid_keeps_its_digits_in_both_tails():
    expected = [0, np.exp(-50), 0.5, 0.75, 1]
    assert_allclose(sigmoid([-1e9, -50, 0, np.log(3), 1e9]), expected, rtol=1e-14)
    assert sigmoid(0) == 0.5


def test_softmax_ignores_a_huge_common_score():
    assert_allclose(softmax([[1e4, 1e4 + np.log(3), -np.inf]]), [[0.25, 0.75, 0]])


def test_log_sum_exp_of_huge_and_impossible_scores():
    scores = [[1000, 1000], [-np.inf, -np.inf], [-np.inf, -3]]
    assert_allclose(log_sum_exp(scores), [1000 + np.log(2), -np.inf, -3])


def test_a_tie_within_rounding_goes_to_the_first():
    assert level_ties(np.array([0.3, 0.1 + 0.2, 0.2])).argmax() == 0
    assert_array_equal(level_ties(np.array([0.3, 0.300001])), [0.3, 0.300001])


def test_a_row_that_every_class_rules_out_gets_the_priors():
    joint = np.array([[-np.inf, -np.inf], [-np.inf, -5]])
    assert_allclose(posterior(joint, np.log([0.8, 0.2])), [[0.8, 0], [0.2, 1]])
