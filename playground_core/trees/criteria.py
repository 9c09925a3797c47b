"""How a split is scored.

A group of rows is known only by its `sums`, shaped (1 + targets, ...): first its size, then the
count of each class or, in regression, the sum of the target. Trailing axes hold many groups.
"""

from dataclasses import dataclass

import numpy as np

from playground_core.checks import Bools, Floats, Ints

# Scores closer than this differ only by rounding, and count as tied.
TIE = 1e-12


@dataclass(frozen=True)
class Summary:
    """What the nodes of one level hold."""

    size: Floats
    # (nodes, targets): the share of each class, or the mean.
    value: Floats
    impurity: Floats
    is_pure: Bools
    # (1 + targets, rows): what each row adds to the sums of a group.
    terms: Floats
    # Scores worked out from `terms` are in multiples of this.
    unit: Floats


class Criterion:
    """By default a split scores its gain: impurity(parent) − Σ nᵢ/n × impurity(childᵢ)."""

    name: str
    impurity_name: str
    score_name: str
    scores_the_gain = True

    def summarise(self, targets: Floats, weights: Floats, node: Ints, n_nodes: int) -> Summary:
        """`targets` is shaped (targets, rows), and `node` says where each row is."""
        terms = np.empty((1 + len(targets), len(weights)))
        terms[0] = weights
        np.multiply(targets, weights, out=terms[1:])
        sums = sums_by_group(terms, node, n_nodes)
        size = np.maximum(sums[0], 1)
        is_pure = sums[1:].max(axis=0) == sums[0]
        impurity = self.total_impurity(sums) / size
        return Summary(sums[0], (sums[1:] / size).T, impurity, is_pure, terms, np.ones(n_nodes))

    def total_impurity(self, sums: Floats) -> Floats:
        """size × impurity"""
        raise NotImplementedError

    def gain(self, left: Floats, right: Floats) -> Floats:
        parent = left + right
        remaining = self.total_impurity(left) + self.total_impurity(right)
        return (self.total_impurity(parent) - remaining) / parent[0]

    def score(self, left: Floats, right: Floats) -> Floats:
        return self.gain(left, right)


class Gini(Criterion):
    """1 − Σ pₖ²"""

    name, impurity_name, score_name = "gini", "Gini impurity", "Gini gain"

    def total_impurity(self, sums: Floats) -> Floats:
        return sums[0] - (sums[1:] ** 2).sum(axis=0) / np.maximum(sums[0], 1)

    def gain(self, left: Floats, right: Floats) -> Floats:
        return _variance_between(left, right)


class Entropy(Criterion):
    """−Σ pₖ log₂ pₖ"""

    name, impurity_name, score_name = "entropy", "entropy", "information gain"

    def total_impurity(self, sums: Floats) -> Floats:
        return n_log_n(sums[0]) - n_log_n(sums[1:]).sum(axis=0)


class ClassificationError(Criterion):
    """1 − max pₖ"""

    name, impurity_name, score_name = "error", "error rate", "fall in error rate"

    def total_impurity(self, sums: Floats) -> Floats:
        return sums[0] - sums[1:].max(axis=0)


class GainRatio(Entropy):
    """information gain / split information"""

    name, score_name = "gain_ratio", "gain ratio"
    scores_the_gain = False

    def score(self, left: Floats, right: Floats) -> Floats:
        return self.gain(left, right) / split_information(left[0], right[0])


class Twoing(Gini):
    """p_L p_R / 4 × (Σ |p(k|L) − p(k|R)|)². It has no impurity of its own, so nodes show Gini's."""

    name, score_name = "twoing", "twoing score"
    scores_the_gain = False

    def score(self, left: Floats, right: Floats) -> Floats:
        difference = np.abs(left[1:] / left[0] - right[1:] / right[0]).sum(axis=0)
        return left[0] * right[0] / (left[0] + right[0]) ** 2 / 4 * difference**2


class SquaredError(Criterion):
    """Σ (y − ȳ)² / n"""

    name, impurity_name = "squared_error", "mean squared error"
    score_name = "fall in mean squared error"

    def summarise(self, targets: Floats, weights: Floats, node: Ints, n_nodes: int) -> Summary:
        size = np.bincount(node, weights, n_nodes).astype(np.float64, copy=False)

        def mean(values: Floats) -> Floats:
            return np.bincount(node, weights * values, n_nodes) / size

        # Each node measures from one of its own values and in its own spread, so that neither a
        # large offset nor a tiny scale costs any digits.
        origin = np.empty(n_nodes)
        origin[node] = targets[0]
        deviation = targets[0] - origin[node]
        shift = mean(deviation)
        deviation -= shift[node]
        spread = mean(np.abs(deviation))
        is_pure = spread == 0
        terms = np.array([weights, weights * deviation / (spread + is_pure)[node]])
        value = (origin + shift)[:, None]
        return Summary(size, value, mean(deviation**2), is_pure, terms, spread**2)

    def gain(self, left: Floats, right: Floats) -> Floats:
        return _variance_between(left, right)


def _variance_between(left: Floats, right: Floats) -> Floats:
    """p_L p_R Σ (mean_L − mean_R)²: the gain in squared error, and of class shares, in Gini."""
    difference = left[1:] / left[0]
    difference -= right[1:] / right[0]
    difference *= difference
    return difference.sum(axis=0) * left[0] * right[0] / (left[0] + right[0]) ** 2


def n_log_n(counts: Floats) -> Floats:
    return counts * np.log2(np.maximum(counts, 1))


def split_information(left_size: Floats, right_size: Floats) -> Floats:
    """The entropy of the two branches' sizes."""
    size = left_size + right_size
    return (n_log_n(size) - n_log_n(left_size) - n_log_n(right_size)) / size


def sums_by_group(terms: Floats, group: Ints, n_groups: int) -> Floats:
    return np.array([np.bincount(group, row, n_groups) for row in terms])


def one_hot(codes: Ints, n_classes: int) -> Floats:
    """Class targets as the engine takes them, shaped (classes, rows)."""
    return (codes == np.arange(n_classes)[:, None]).astype(np.float64)


CLASS_CRITERIA = {
    criterion.name: criterion
    for criterion in (Gini(), Entropy(), GainRatio(), ClassificationError(), Twoing())
}
VALUE_CRITERIA: dict[str, Criterion] = {SquaredError.name: SquaredError()}
