"""CART, ID3 and C4.5: one engine, with three ways to choose a question.

A row whose category has no branch at a node stops there, and is answered from that node's rows.
"""

from dataclasses import dataclass
from typing import Annotated, Any

from playground_core.base import Classifier, Regressor
from playground_core.trees.base import TreeModel
from playground_core.trees.criteria import CLASS_CRITERIA, VALUE_CRITERIA
from playground_core.trees.fast.c45 import C45Splitter
from playground_core.trees.fast.splitters import ID3Splitter
from playground_core.validation.checks import Floats
from playground_core.validation.parameters import Count, Range

Confidence = Annotated[float, Range(0, 0.5, above=True)]


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(TreeModel, Classifier):
    confidence: Confidence | None = None

    def predict_proba(self, X: Any) -> Floats:
        """The share of each class among the training rows of the leaf."""
        return self._leaf_values(X)


@dataclass(kw_only=True, eq=False, repr=False)
class DecisionTreeClassifier(TreeClassifier):
    """CART: each question has two answers, x ≤ t or membership of a subset of categories."""

    criterion: Annotated[str, CLASS_CRITERIA] = "gini"


@dataclass(kw_only=True, eq=False, repr=False)
class DecisionTreeRegressor(TreeModel, Regressor):
    """CART for numbers: splits lower the squared error, and a leaf predicts its mean."""

    criterion: Annotated[str, VALUE_CRITERIA] = "squared_error"

    def predict(self, X: Any) -> Floats:
        return self._leaf_values(X)[:, 0]


class ID3Classifier(TreeClassifier):
    """Information gain, a branch for each category, and numbers cut at midpoints."""

    _splitter = ID3Splitter


@dataclass(kw_only=True, eq=False, repr=False)
class C45Classifier(TreeClassifier):
    """C4.5 release 8, as Weka's J48 has it: gain ratio, then pessimistic pruning.

    On a text column, `min_samples_leaf` rows are needed in only two of the branches. A row with
    a missing value (None or NaN) goes down every branch in proportion, also when predicting.
    """

    min_samples_leaf: Count = 2
    confidence: Confidence | None = 0.25

    _collapses = _takes_missing = True
    _splitter = C45Splitter
