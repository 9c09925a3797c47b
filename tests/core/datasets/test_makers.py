import inspect

import numpy as np
import pytest
from sklearn import datasets as reference

from playground_core import datasets
from playground_core.datasets import tables
from playground_core.metrics import information_gain

MAKERS = [getattr(datasets, name) for name in datasets.__all__]


def taking(parameter):
    makers = [maker for maker in MAKERS if parameter in inspect.signature(maker).parameters]
    return pytest.mark.parametrize("maker", makers)


@taking("random_state")
def test_a_seed_gives_the_same_rows_and_another_seed_others(maker):
    first, again, other = (np.column_stack(maker(37, random_state=seed)) for seed in (1, 1, 2))
    assert len(first) == 37
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("name", ["make_moons", "make_circles"])
def test_shapes_are_scikit_learns(name):
    ours, theirs = (np.column_stack(getattr(m, name)(40)).round(9) for m in (datasets, reference))
    assert sorted(ours.tolist()) == sorted(theirs.tolist())


@taking("imbalance")
def test_imbalance_is_the_ratio_of_the_first_class_to_the_last(maker):
    counts = np.bincount(maker(700, imbalance=4, random_state=0)[1])
    assert counts[0] == 4 * counts[-1]
    assert np.bincount(maker(3, imbalance=20, random_state=0)[1]).min() >= 1


@taking("label_noise")
def test_label_noise_changes_that_share_of_the_labels_and_no_point(maker):
    (X, y), (X_noisy, y_noisy) = (maker(label_noise=share, random_state=0) for share in (0, 0.29))
    np.testing.assert_array_equal(X, X_noisy)
    assert np.count_nonzero(y != y_noisy) == 29


@taking("noise")
@pytest.mark.parametrize(
    "bad", [{"noise": -1}, {"noise": ""}, {"n_samples": 0}, {"n_samples": 2.5}]
)
def test_a_bad_argument_is_named(maker, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        maker(**bad)


def test_xor_has_four_equal_corners():
    X, y = datasets.make_xor(random_state=0)
    assert (y == (X[:, 0] != X[:, 1])).all()
    assert np.unique(X, axis=0, return_counts=True)[1].tolist() == [25] * 4


def test_spread_ratio_and_correlation_are_as_asked():
    X, y = datasets.make_gaussians(20_000, spread_ratio=3, random_state=0)
    assert X[y == 0].std(axis=0) / X[y == 1].std(axis=0) == pytest.approx([3, 3], rel=0.03)
    X, y = datasets.make_collinear(20_000, correlation=0.6, random_state=0)
    assert np.corrcoef(X.T)[0, 1] == pytest.approx(0.6, abs=0.02)
    assert y == pytest.approx(X @ [2, 0.5])


def test_outliers_are_that_share_of_a_curve():
    X, y = datasets.make_curve(outliers=0.1, random_state=0)
    assert np.count_nonzero(y < 1 + 0.8 * X[:, 0] - 4) == 10


@pytest.mark.parametrize("quartet", [1, 2, 3, 4])
def test_anscombes_sets_share_one_line(quartet):
    table = tables.anscombe(quartet)
    assert np.polyfit(table["x"], table["y"], 1) == pytest.approx([0.5, 3], abs=0.003)


def test_the_weather_table_has_quinlans_gains():
    table = tables.weather()
    names = "outlook", "humidity", "windy", "temperature"
    gains = [round(information_gain(table["play"], table[name]), 4) for name in names]
    assert gains == [0.2467, 0.1518, 0.0481, 0.0292]


def test_messages_are_distinct_and_of_two_classes():
    table = tables.messages()
    assert len(set(table["message"])) == len(table["label"]) == 150
    assert len(set(table["label"])) == 2
