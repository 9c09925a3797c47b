"""CART, ID3 and C4.5: one engine, with three ways to choose a question.

A row whose category has no branch at a node stops there, and is answered from that node's rows.
"""

from dataclasses import dataclass
from typing import Any

from playground_core.base import Classifier, Regressor
from playground_core.trees.base import TreeModel
from playground_core.trees.criteria import CLASS_CRITERIA, VALUE_CRITERIA, Entropy
from playground_core.trees.fast.c45 import C45Splitter
from playground_core.trees.fast.splitters import ID3Splitter, Splitter
from playground_core.validation import checks
from playground_core.validation.checks import Floats


class TreeClassifier(TreeModel, Classifier):
    def predict_proba(self, X: Any) -> Floats:
        """The share of each class among the training rows of the leaf."""
        return self._leaf_values(X)


@dataclass(kw_only=True, eq=False, repr=False)
class DecisionTreeClassifier(TreeClassifier):
    """CART: each question has two answers, x ≤ t or membership of a subset of categories."""

    criterion: str = "gini"
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    min_gain: float | None = None
    ccp_alpha: float = 0.0
    node_cost: float = 0.0
    validation_fraction: float | None = None
    confidence: float | None = None
    random_state: Any = None

    def _make_splitter(self) -> Splitter:
        checks.check_choice("criterion", self.criterion, CLASS_CRITERIA)
        return Splitter(CLASS_CRITERIA[self.criterion], self.min_samples_leaf)


@dataclass(kw_only=True, eq=False, repr=False)
class DecisionTreeRegressor(TreeModel, Regressor):
    """CART for numbers: splits lower the squared error, and a leaf predicts its mean."""

    criterion: str = "squared_error"
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    min_gain: float | None = None
    ccp_alpha: float = 0.0
    node_cost: float = 0.0
    validation_fraction: float | None = None
    random_state: Any = None

    def _make_splitter(self) -> Splitter:
        checks.check_choice("criterion", self.criterion, VALUE_CRITERIA)
        return Splitter(VALUE_CRITERIA[self.criterion], self.min_samples_leaf)

    def predict(self, X: Any) -> Floats:
        return self._leaf_values(X)[:, 0]


@dataclass(kw_only=True, eq=False, repr=False)
class MultiwayTree(TreeClassifier):
    """The parameters that ID3 and C4.5 share."""

    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    min_gain: float | None = None
    ccp_alpha: float = 0.0
    node_cost: float = 0.0
    validation_fraction: float | None = None
    confidence: float | None = None
    random_state: Any = None


class ID3Classifier(MultiwayTree):
    """Information gain, a branch for each category, and numbers cut at midpoints."""

    def _make_splitter(self) -> Splitter:
        return ID3Splitter(Entropy(), self.min_samples_leaf)


@dataclass(kw_only=True, eq=False, repr=False)
class C45Classifier(MultiwayTree):
    """C4.5 release 8, as Weka's J48 has it: gain ratio, then pessimistic pruning.

    On a text column, `min_samples_leaf` rows are needed in only two of the branches. A row with
    a missing value (None or NaN) goes down every branch in proportion, also when predicting.
    """

    min_samples_leaf: int = 2
    confidence: float | None = 0.25

    _collapses = _takes_missing = True

    def _make_splitter(self) -> Splitter:
        return C45Splitter(Entropy(), self.min_samples_leaf)
