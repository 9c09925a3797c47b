import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as reference

from playground_core import metrics

PER_CLASS = ["precision_score", "recall_score", "f1_score"]
OF_ERRORS = ["mean_squared_error", "root_mean_squared_error", "mean_absolute_error", "r2_score"]
OF_RANKS = ["roc_curve", "roc_auc_score", "precision_recall_curve", "average_precision_score"]
seeds = st.integers(0, 10_000).map(np.random.default_rng)


def test_worked_precision_recall_and_f1():
    def scores(truth, predicted):
        return [getattr(metrics, name)(truth, predicted) for name in PER_CLASS]

    assert scores([1, 0, 0, 1, 1], [1, 1, 0, 0, 1]) == pytest.approx([2 / 3] * 3)
    assert scores([1, 1, 1, 0], [1, 0, 0, 0]) == pytest.approx([1, 1 / 3, 1 / 2])


@given(seeds, st.sampled_from([[-1, 40, 7], ["<=50K", "R&D", "a\\"], list(range(15))]))
def test_class_scores_agree_with_scikit_learn(rng, classes):
    truth, predicted = rng.choice(classes, 30), rng.choice(classes[:-1], 30)
    assert metrics.accuracy_score(truth, predicted) == reference.accuracy_score(truth, predicted)
    for labels in (None, classes[::-1], [truth[0]]):
        for name in PER_CLASS:
            ours, theirs = (
                partial(getattr(module, name), truth, predicted, average=None, labels=labels)
                for module in (metrics, reference)
            )
            assert_allclose(ours(), theirs(zero_division=np.nan))
            for average in ("macro", "weighted"):
                options = {"labels": np.unique(truth), "average": average}
                assert_allclose(ours(**options), theirs(zero_division=0, **options))
    assert metrics.f1_score(truth, predicted, average="weighted") == pytest.approx(
        reference.f1_score(truth, predicted, average="weighted")
    )
    for labels in (None, classes[::-1]):
        assert_array_equal(
            metrics.confusion_matrix(truth, predicted, labels=labels),
            reference.confusion_matrix(truth, predicted, labels=labels),
        )


def test_always_guessing_one_of_three_classes_has_a_balanced_accuracy_of_a_third():
    assert metrics.balanced_accuracy_score(list("aaaaaaaabc"), ["a"] * 10) == pytest.approx(1 / 3)


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@given(seeds)
def test_balanced_accuracy_agrees_with_scikit_learn(rng):
    truth, predicted = rng.choice(list("abc"), 30), rng.choice(list("bcd"), 30)
    expected = reference.balanced_accuracy_score(truth, predicted)
    assert metrics.balanced_accuracy_score(truth, predicted) == pytest.approx(expected)


def test_a_class_that_is_never_predicted_has_no_precision_and_counts_as_0_in_averages():
    truth, predicted = list("aabc"), list("aabb")
    assert_allclose(metrics.precision_score(truth, predicted, average=None), [1, 0.5, np.nan])
    assert metrics.precision_score(truth, predicted, average="macro") == 0.5
    assert metrics.precision_score(truth, predicted, average="macro", labels=list("abcd")) == 0.5
    always_a = metrics.precision_score(list("aaaaaaaabc"), ["a"] * 10, average="macro")
    assert always_a == pytest.approx(0.8 / 3)
    assert metrics.precision_score(truth, predicted, average="weighted") == pytest.approx(2.5 / 4)
    assert math.isnan(metrics.precision_score([0, 1], [0, 0]))
    assert metrics.f1_score([0, 1], [0, 0]) == 0


@given(seeds)
def test_curves_agree_with_scikit_learn_on_tied_scores(rng):
    truth, scores = np.r_[0, 1, rng.integers(2, size=30)], rng.integers(12, size=32) / 12
    for name in OF_RANKS:
        ours, theirs = (getattr(module, name)(truth, scores) for module in (metrics, reference))
        assert_allclose(
            np.hstack([ours] if "score" in name else ours),
            np.hstack([theirs] if "score" in name else theirs),
        )


def test_curves_take_any_positive_label():
    truth, scores = ["spam", "ham", "spam", "other"], [0.9, 0.8, 0.7, 0.1]
    assert metrics.average_precision_score(truth, scores, pos_label="spam") == pytest.approx(5 / 6)
    with pytest.raises(ValueError, match="pos_label"):
        metrics.roc_curve(truth, scores)


def test_log_loss():
    truth, proba = list("bca"), [[0.2, 0.7, 0.1], [0.5, 0.5, 0], [0.3, 0.3, 0.4]]
    assert metrics.log_loss(truth, proba) == pytest.approx(reference.log_loss(truth, proba))
    assert metrics.log_loss([1, 1], [0.5, 0.25], labels=[0, 1]) == pytest.approx(1.5 * math.log(2))


@given(seeds)
def test_errors_agree_with_scikit_learn(rng):
    truth, predicted = rng.normal(size=(2, 20))
    for name in OF_ERRORS:
        expected = getattr(reference, name)(truth, predicted)
        assert getattr(metrics, name)(truth, predicted) == pytest.approx(expected)


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1.7e15, 1), (0, 1e-200), (0, 1e140)])
def test_r2_is_free_of_units(offset, scale):
    truth, predicted = offset + scale * np.array([[1, 2, 3, 6], [1, 2, 4, 5]])
    assert metrics.r2_score(truth, predicted) == pytest.approx(1 - 2 / 14)
    assert metrics.adjusted_r2_score(truth, predicted, 1) == pytest.approx(1 - 2 / 14 * 3 / 2)


def test_undefined_scores_are_nan():
    scores = [
        metrics.r2_score([0.1, 0.1, 0.1], [0.1, 0.1, 0.1]),
        metrics.adjusted_r2_score([1, 2, 3], [1, 2, 3], 2),
        metrics.roc_auc_score([1, 1], [0.2, 0.3]),
        metrics.average_precision_score([0, 0], [0.2, 0.3]),
        metrics.silhouette_score([[0], [1], [2]], [0, 0, 0]),
        metrics.silhouette_score([[0], [1], [2]], [0, 1, 2]),
    ]
    assert np.isnan(scores).all()


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_worked_silhouette(offset):
    X, labels = offset + np.array([[0], [1], [10], [11]]), [0, 0, 1, 1]
    assert metrics.silhouette_score(X, labels) == pytest.approx(0.899749373433584, abs=1e-15)
    expected = [0.904762, 0.894737, 0.894737, 0.904762]
    assert_allclose(metrics.silhouette_samples(X, labels), expected, atol=1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_silhouette_agrees_with_scikit_learn_across_blocks(metric):
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(600, 3)), np.r_[9, rng.integers(-1, 3, size=599)]
    X[4] = 0
    expected = reference.silhouette_samples(X, labels, metric=metric)
    assert_allclose(metrics.silhouette_samples(X, labels, metric=metric), expected, atol=1e-9)


def test_silhouette_of_equal_rows_is_zero():
    assert metrics.silhouette_score(np.ones((4, 2)), [0, 0, 1, 1]) == 0


@given(seeds, st.integers(1, 30), st.integers(1, 30))
def test_adjusted_rand_agrees_with_scikit_learn(rng, rows, groups):
    one, other = rng.integers(min(groups, rows // 2 + 1), size=(2, rows))
    expected = reference.adjusted_rand_score(one, other)
    assert metrics.adjusted_rand_score(one, other) == pytest.approx(expected, abs=1e-12)


def test_gains_of_the_weather_table():
    # Quinlan (1986), "Induction of decision trees", table 1, by first letters.
    play = list("NNPPPNPNPPPPPN")
    columns = ["ssorrrossrsoor", "hhhhnnnhnnnhnh", "ftfffttfffttft", "hhhmcccmcmmmhm"]
    gains = [metrics.information_gain(play, list(column)) for column in columns]
    assert gains == pytest.approx([0.2467, 0.1518, 0.0481, 0.0292], abs=5e-5)
    assert metrics.entropy(play) == pytest.approx(0.9403, abs=5e-5)
    assert metrics.gini(play) == pytest.approx(90 / 196)
    assert metrics.gain_ratio(play, list(columns[0])) == pytest.approx(0.1564, abs=5e-5)


def test_a_useless_split_gains_exactly_nothing():
    assert metrics.information_gain(list("aabaab"), [1, 1, 1, 2, 2, 2]) == 0
    assert metrics.gain_ratio(list("aabb"), [1, 1, 1, 1]) == 0


@pytest.mark.parametrize(
    "name", sorted(set(metrics.__all__) - {"entropy", "gini", "adjusted_r2_score"})
)
@pytest.mark.parametrize("second", [[0, 1], [0, 1, np.nan], [0, 1, np.inf], [[0], [1, 1], [0]]])
def test_short_ragged_or_missing_input_is_refused(name, second):
    first = [[0], [1], [1]] if "silhouette" in name else [0, 1, 1]
    with pytest.raises(ValueError, match=r"differ|NaN"):
        getattr(metrics, name)(first, second)


@pytest.mark.parametrize(
    ("score", "cause"),
    [
        (lambda: metrics.accuracy_score(["0", "1"], [0, 1]), "text"),
        (lambda: metrics.accuracy_score([0, 1], [0.2, 0.9]), "continuous"),
        (lambda: metrics.f1_score([0, 1, 2], [0, 1, 2]), "average"),
        (lambda: metrics.f1_score(["a", "b"], ["a", "b"]), "pos_label"),
        (lambda: metrics.log_loss([0, 1], [[0.5, 0.9], [0.5, 0.5]]), "probabilities"),
        (lambda: metrics.log_loss([0, 5], [0.5, 0.5], labels=[0, 1]), "labels"),
        (lambda: metrics.roc_auc_score([0, 1, 2], [0, 1, 2]), "two classes"),
    ],
)
def test_mismatched_input_is_refused_with_its_cause(score, cause):
    with pytest.raises(ValueError, match=cause):
        score()
