import numpy as np
import pytest
from sklearn import calibration

from playground_core import metrics


def test_the_worked_example():
    truth, probabilities = [0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.7, 0.8, 0.9]
    observed, predicted = metrics.calibration_curve(truth, probabilities, n_bins=2)
    assert [*predicted, *observed] == pytest.approx([0.2, 0.8, 1 / 3, 2 / 3])


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("n_bins", [1, 5, 10, 50])
@pytest.mark.parametrize("digits", [1, 9])  # With one digit, many rows are on an edge.
def test_it_agrees_with_scikit_learn(strategy, n_bins, digits):
    rng = np.random.default_rng(0)
    probabilities = (rng.random(200) ** 3).round(digits)
    truth = np.where(rng.random(200) < probabilities, "ill", "well")
    options = {"pos_label": "ill", "n_bins": n_bins, "strategy": strategy}
    np.testing.assert_allclose(
        metrics.calibration_curve(truth, probabilities, **options),
        calibration.calibration_curve(truth, probabilities, **options),
    )


@pytest.mark.parametrize(
    ("truth", "probabilities", "options", "words"),
    [
        ([0, 1], [0.1, 1.2], {}, "from 0 to 1"),
        ([0, 1], [0.1, np.nan], {}, "y_prob"),
        ([0, 1, 1], [0.1, 0.9], {}, "y_prob"),
        ([0, 1, 2], [0.1, 0.5, 0.9], {"pos_label": 1}, "two classes"),
        (["a", "b"], [0.1, 0.9], {}, "pos_label"),
        ([0, 1], [0.1, 0.9], {"n_bins": 0}, "n_bins"),
        ([0, 1], [0.1, 0.9], {"strategy": "even"}, "strategy"),
    ],
)
def test_bad_input_is_refused(truth, probabilities, options, words):
    with pytest.raises(ValueError, match=words):
        metrics.calibration_curve(truth, probabilities, **options)
