"""Impurity measures of labels, and the gain from splitting them into groups."""

from typing import Any

import numpy as np

from playground_core.validation.checks import Floats, check_same_length, check_vector, encode_labels


def entropy(labels: Any) -> float:
    """Σ p log₂(1/p), in bits, over each class's share p."""
    shares = _class_shares(labels)
    return float(np.sum(shares * np.log2(1 / shares)))


def gini(labels: Any) -> float:
    """1 − Σ p², over each class's share p."""
    return float(1 - np.sum(_class_shares(labels) ** 2))


def information_gain(labels: Any, groups: Any) -> float:
    """H(labels) − Σ (n_g / n) H(labels in g), where `groups` gives each row's branch g."""
    _, classes = encode_labels(check_vector(labels, "labels"))
    _, branches = encode_labels(check_vector(groups, "groups"))
    check_same_length(labels=classes, groups=branches)
    width = classes.max() + 1
    cells, counts = np.unique(branches.astype(np.int64) * width + classes, return_counts=True)
    # This is mutual information, so a branch with the overall class shares adds exactly 0.
    sizes = np.bincount(branches).astype(np.float64)
    expected = sizes[cells // width] * np.bincount(classes)[cells % width]
    bits = np.log2(counts * float(len(classes)) / expected)
    return max(float(counts @ bits) / len(classes), 0.0)


def gain_ratio(labels: Any, groups: Any) -> float:
    """Information gain / H(groups). One group is no split, and scores 0."""
    gain, split_information = information_gain(labels, groups), entropy(groups)
    return gain / split_information if split_information else 0.0


def _class_shares(labels: Any) -> Floats:
    _, codes = encode_labels(check_vector(labels, "labels"))
    return np.bincount(codes) / len(codes)
