"""The calculation of each score arrives at scikit-learn's number."""

import numpy as np
import pytest
from sklearn import metrics

from playground_core.metrics.explain import explain_classes, explain_ranking, explain_regression
from tests.explanation_checks import checked_calculation


def lines(found):
    return {line.label: line.value for step in found.steps for line in step.lines}


@pytest.mark.parametrize("count", [8, 500])
def test_both_ways_to_the_area_agree_on_tied_scores(count):
    rng = np.random.default_rng(count)
    truth = np.arange(count) % 2 == 0
    scores = (rng.random(count) + 0.3 * truth).round(1 if count < 100 else 2)
    found = checked_calculation(explain_ranking(truth, scores))
    expected = pytest.approx(metrics.roc_auc_score(truth, scores))
    assert found.scores["AUC"] == found.steps[1].lines[-1].value == expected
    assert found.steps[2].lines[-1].value == expected


@pytest.mark.parametrize("positive", [0, 1])
def test_two_classes(positive):
    truth, predicted = np.random.default_rng(0).integers(0, 2, (2, 30))
    found = explain_classes(truth, predicted, "ab", positive).scores
    rates = metrics.precision_recall_fscore_support(
        truth, predicted, pos_label=positive, average="binary"
    )
    assert list(found.values()) == pytest.approx([np.mean(truth == predicted), *rates[:3]])


@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_several_classes_with_one_never_predicted_and_one_never_true(average):
    truth, predicted = np.array([0, 0, 0, 1, 1, 2, 2]), np.array([0, 1, 0, 1, 3, 0, 1])
    found = lines(checked_calculation(explain_classes(truth, predicted, "abcd", 0)))
    rates = metrics.precision_recall_fscore_support(
        truth, predicted, average=average, zero_division=0
    )
    ours = [found[f"{average} {name}"] for name in ("precision", "recall", "F1")]
    # A class that never occurs has no recall, and is left out of that mean.
    expected = np.array(rates[:3]) * [1, 4 / 3 if average == "macro" else 1, 1]
    assert ours == pytest.approx(expected)


@pytest.mark.parametrize(("count", "offset"), [(5, 0), (5, 1.7e9), (200, 0)])
def test_regression_scores(count, offset):
    truth, predicted = offset + np.random.default_rng(0).integers(0, 9, (2, count)) * 1.0
    found = checked_calculation(explain_regression(truth, predicted, np.arange(count))).scores
    assert [found[name] for name in ("MSE", "MAE", "R²")] == pytest.approx(
        [
            score(truth, predicted)
            for score in (metrics.mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
        ]
    )
