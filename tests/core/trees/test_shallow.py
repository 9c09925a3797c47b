import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground_core.trees.criteria import SquaredError
from playground_core.trees.fast.growth import Sample, Stops, grow
from playground_core.trees.fast.shallow import ShallowTrees, suits_shallow
from playground_core.trees.fast.splitters import Splitter
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.tree import NODE_ARRAYS
from playground_core.validation.columns import check_columns
from tests.tree_cases import degenerate, noisy


def assert_same_as_the_engine(X, targets, rows, max_depth, min_rows):
    matrix, n_trees = FeatureMatrix.of(check_columns(X)), len(targets)
    tree, y = np.arange(n_trees).repeat(len(rows)), targets[:, rows].ravel()
    sample = Sample(tree, np.tile(rows, n_trees), y, np.ones(len(y)))
    expected = grow(matrix, sample, Splitter(SquaredError(), min_rows), Stops(max_depth))
    found, ends = ShallowTrees(matrix, max_depth, min_rows).grow(targets, rows)

    np.testing.assert_array_equal(ends, expected.ends(matrix))
    np.testing.assert_array_equal(found.routes, expected.routes)
    size, spread = np.abs(targets).max(), np.ptp(targets)
    rounding = {"outcome": 1e-14 * size, "impurity": 1e-12 * spread**2}
    for name in NODE_ARRAYS:
        ours, theirs = getattr(found, name), getattr(expected, name)
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=rounding.get(name, 0), err_msg=name)


@pytest.mark.parametrize("n_drawn", [120, 70])
@pytest.mark.parametrize(("max_depth", "min_rows"), [(1, 1), (3, 1), (6, 1), (4, 9), (2, 61)])
@pytest.mark.parametrize("decimals", [0, 8])
def test_the_trees_are_the_engines(decimals, max_depth, min_rows, n_drawn):
    X, y = noisy(0, n_classes=0, n_features=3)
    # Targets of 0 and 1 give pure nodes, and cuts that tie.
    targets = np.array([y, y > 0, X[:, 1] > 1])
    rows = np.random.default_rng(0).permutation(len(X))[:n_drawn]
    assert_same_as_the_engine(X.round(decimals), targets, rows, max_depth, min_rows)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(degenerate(classes=False), st.integers(1, 4), st.integers(1, 3))
def test_they_are_the_engines_on_degenerate_data(data, max_depth, min_rows):
    X, y = data
    assert_same_as_the_engine(X, y[None].astype(float), np.arange(len(y)), max_depth, min_rows)


@pytest.mark.parametrize(("n_drawn", "min_rows"), [(120, 1), (40, 1), (120, 6)])
def test_they_are_the_engines_on_categories(n_drawn, min_rows):
    rng = np.random.default_rng(0)
    text = [rng.choice(list("abcde"[:count]), 120).astype(object) for count in (1, 2, 5, 3)]
    X = np.column_stack([*text, rng.integers(3, size=120)])
    targets = np.array([rng.normal(size=120), rng.integers(2, size=120)])
    assert_same_as_the_engine(X, targets, rng.permutation(120)[:n_drawn], 5, min_rows)


def test_many_categories_and_big_trees_are_left_to_the_engine():
    numbers = FeatureMatrix.of([np.arange(300.0)])
    assert suits_shallow(numbers, 1, 3)
    assert suits_shallow(numbers, 3, 3)
    assert not suits_shallow(numbers, 20, 3)
    assert not suits_shallow(numbers, 1, 10**6)
    assert not suits_shallow(FeatureMatrix.of([np.array(list("abcdef"))]), 1, 3)
