import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise_distances as reference

from playground_core import distances


def test_worked_distances():
    assert distances.euclidean_distances([[0, 0]], [[3, 4]]) == 5
    assert distances.manhattan_distances([[0, 0]], [[3, 4]]) == 7
    assert_allclose(distances.cosine_distances([[1, 0]], [[3, 4], [-2, 0], [0, 0]]), [[0.4, 2, 1]])


@pytest.mark.parametrize("metric", distances.METRICS)
@pytest.mark.parametrize("features", [1, 3, 12])
def test_agrees_with_scikit_learn_across_blocks(metric, features):
    X, Y = np.split(np.random.default_rng(0).normal(size=(700, features)), [300])
    X[5] = Y[7] = 0
    assert_allclose(distances.pairwise_distances(X, Y, metric), reference(X, Y, metric), atol=1e-9)
    assert_allclose(
        distances.pairwise_distances(X, None, metric), reference(X, None, metric), atol=1e-9
    )


@pytest.mark.parametrize("features", [1, 9])
def test_close_pairs_far_from_the_rest_keep_their_digits(features):
    X = np.array([0, 1, 2, 3, 1.7e9, 1.7e9 + 1])[:, None].repeat(features, axis=1)
    assert_allclose(distances.euclidean_distances(X), np.abs(X[:, :1] - X[:, 0]) * features**0.5)


def test_tiny_values_do_not_vanish():
    assert_allclose(distances.euclidean_distances([[0, 0]], [[3e-90, 4e-90]]), 5e-90)
    with pytest.raises(ValueError, match="too little to square"):
        distances.euclidean_distances([[0, 0]], [[3e-200, 4e-200]])
    assert_allclose(distances.cosine_distances([[1e-200, 0]], [[3e-200, 4e-200]]), 0.4)


def test_the_same_direction_is_at_exactly_zero():
    assert not distances.cosine_distances([[1, 3]], np.outer(np.arange(1, 50), [0.1, 0.3])).any()


@pytest.mark.parametrize("Y", [[[1, 2, 3]], [[1, np.nan]], [[1, 2], [3]], [[np.inf, 0]], []])
def test_bad_input_is_refused(Y):
    with pytest.raises(ValueError, match="Y"):
        distances.euclidean_distances([[0, 0]], Y)
