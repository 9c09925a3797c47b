import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn import model_selection as reference

from playground_core import model_selection
from playground_core.model_selection import KFold, LeaveOneOut, StratifiedKFold, train_test_split


@pytest.mark.parametrize(
    ("rows", "size", "tested"),
    [
        (10, 0.3, 3),
        (100, 0.29, 29),
        (100, 0.07, 7),
        (6, 5 / 6, 5),
        (10, 0.21, 3),
        (9, 4, 4),
        (8, None, 2),
    ],
)
def test_counts_are_exact(rows, size, tested):
    for stratify in (None, np.arange(rows) % 3):
        train, test = train_test_split(np.arange(rows), test_size=size, stratify=stratify)
        assert len(test) == tested
        assert sorted([*train, *test]) == list(range(rows))


def test_every_kind_of_table_is_split_alike_and_keeps_its_kind():
    numbers = list(range(20))
    mixed = np.array([[number, "text"] for number in numbers], dtype=object)
    frame = pd.DataFrame({"n": numbers}, index=numbers[::-1])
    parts = train_test_split(numbers, mixed, frame, frame["n"], random_state=1)
    listed, cells, table, series = parts[1::2]
    assert listed == cells[:, 0].tolist() == table["n"].tolist() == series.tolist()
    assert listed == train_test_split(numbers, random_state=1)[1]
    assert listed != train_test_split(numbers, random_state=2)[1]


def test_without_shuffling_the_last_rows_are_tested():
    assert train_test_split([1, 2, 3, 4], shuffle=False) == [[1, 2, 3], [4]]


@given(st.lists(st.integers(10, 60), min_size=2, max_size=20), st.floats(0.05, 0.8))
def test_each_class_gives_its_share_to_within_a_row(sizes, share):
    y = np.repeat(np.arange(len(sizes)), sizes)
    _, test = train_test_split(y, test_size=share, stratify=y, random_state=0)
    fair = np.array(sizes) * len(test) / len(y)
    assert np.abs(np.bincount(test, minlength=len(sizes)) - fair).max() < 1


@pytest.mark.parametrize("share", [0.2, 0.5, 0.7])
def test_a_class_with_one_row_goes_to_training(share):
    y = ["a"] * 10 + ["b"] * 9 + ["rare"]
    for seed in range(10):
        assert "rare" in train_test_split(y, test_size=share, stratify=y, random_state=seed)[0]


@pytest.mark.parametrize("name", ["KFold", "StratifiedKFold"])
@pytest.mark.parametrize("n_splits", [2, 3, 7])
def test_unshuffled_folds_are_scikit_learns(name, n_splits):
    y = np.random.default_rng(0).choice(["c", "a", "b"], 53)
    ours, theirs = (getattr(module, name)(n_splits) for module in (model_selection, reference))
    for our_fold, their_fold in zip(ours.split(y, y), theirs.split(y, y), strict=True):
        assert_array_equal(np.concatenate(our_fold), np.concatenate(their_fold))


def test_leaving_one_out_gives_scikit_learns_folds():
    rows = list("abcde")
    both = LeaveOneOut().split(rows), reference.LeaveOneOut().split(rows)
    for ours, theirs in zip(*both, strict=True):
        assert [part.tolist() for part in ours] == [part.tolist() for part in theirs]
    assert LeaveOneOut().get_n_splits(rows) == 5


def test_shuffled_folds_test_each_row_once_and_keep_the_mix():
    y = np.repeat([0, 1, 2], [20, 10, 1])
    tests = [test for _, test in StratifiedKFold(shuffle=True, random_state=0).split(y, y)]
    assert sorted(np.concatenate(tests)) == list(range(31))
    assert [np.bincount(y[test])[:2].tolist() for test in tests] == [[4, 2]] * 5
    assert tests[0][:4].tolist() != [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("split", "cause"),
    [
        (lambda: train_test_split([1, 2, 3], [1, 2]), "differ"),
        (lambda: train_test_split([1, 2, 3], stratify=[1, 2]), "differ"),
        (lambda: train_test_split([1]), "training"),
        (lambda: train_test_split([1, 2], test_size=1.0), "training"),
        (lambda: train_test_split([1, 2], test_size=0), "test_size"),
        (lambda: train_test_split(), "nothing"),
        (lambda: KFold(1), "n_splits"),
        (lambda: KFold(5).split([1, 2]), "fewer folds"),
        (lambda: LeaveOneOut().split([1]), "at least 2 rows"),
    ],
)
def test_an_impossible_split_is_refused(split, cause):
    with pytest.raises(ValueError, match=cause):
        split()
