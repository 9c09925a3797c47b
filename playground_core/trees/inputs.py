"""Numeric and text columns in the one form that trees read, and the models that take them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from playground_core.base import Classifier, Estimator
from playground_core.validation import checks
from playground_core.validation.checks import Array, Bools, Floats, Ints
from playground_core.validation.columns import (
    UNSEEN,
    as_numbers,
    categories_of,
    category_codes,
    find_missing,
)

# For each column, its sorted categories, or None if it is numeric.
Categories = list[Array | None]


@dataclass(frozen=True)
class FeatureMatrix:
    """`values` is shaped (features, rows). A text cell holds the position of its category.

    A missing value is NaN in either kind of column.
    """

    values: Floats
    categories: Categories

    @staticmethod
    def of(
        columns: list[Array], categories: Categories | None = None, missing: Bools | None = None
    ) -> "FeatureMatrix":
        """Without `categories`, those that the columns hold. `missing` is (rows, features)."""
        if categories is None:
            categories = [categories_of(c) if c.dtype.kind == "U" else None for c in columns]
        values = np.empty((len(columns), len(columns[0])))
        for index, (column, known) in enumerate(zip(columns, categories, strict=True)):
            values[index] = column if known is None else category_codes(column, known)
        if missing is not None:
            values[missing.T] = np.nan
        return FeatureMatrix(values, categories)

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    @cached_property
    def n_categories(self) -> Ints:
        return np.array([0 if names is None else len(names) for names in self.categories])

    @cached_property
    def is_text(self) -> Bools:
        return self.n_categories > 0

    @cached_property
    def has_text(self) -> bool:
        return any(names is not None for names in self.categories)

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.values.min(initial=0)))

    @cached_property
    def ranks(self) -> Ints:
        """Each number's place in its column. Equal values share a place."""
        ranks = np.zeros(self.values.shape, np.intp)
        for values, places, names in zip(self.values, ranks, self.categories, strict=True):
            if names is None:
                ascending = values[order := values.argsort()]
                places[order[1:]] = (ascending[1:] > ascending[:-1]).cumsum()
        return ranks

    @cached_property
    def codes(self) -> Array:
        """Text cells as integers, UNSEEN if missing. Numbers are 0, as is an extra last row."""
        dtype = np.min_scalar_type(-1 - self.n_categories.max())
        codes = np.zeros((len(self.values) + 1, self.n_rows), dtype)
        for feature in self.is_text.nonzero()[0]:
            codes[feature] = np.fmax(self.values[feature], UNSEEN)
        return codes

    @cached_property
    def has_repeats(self) -> bool:
        """Whether any column holds a value twice."""
        return min(np.maximum.reduce(self.ranks, 1).tolist()) < self.n_rows - 1

    def cells(self, features: Ints, rows: Ints) -> Floats:
        return self.values.take(features.astype(np.intp, copy=False) * self.n_rows + rows)

    def take(self, rows: Array) -> "FeatureMatrix":
        return FeatureMatrix(np.ascontiguousarray(self.values[:, rows]), self.categories)


def one_hot(codes: Ints, n_classes: int) -> Floats:
    """Class targets, shaped (classes, rows)."""
    return (codes == np.arange(n_classes)[:, None]).astype(np.float64)


def as_labels(targets: Floats) -> Array:
    """One-hot classes back as their numbers, or the values of a regression."""
    return targets[0] if len(targets) == 1 else (np.arange(len(targets)) @ targets).astype(np.intp)


class TreeBasedModel(Estimator):
    """A tree, forest or boosting. Its targets are shaped (classes, rows), or (1, rows)."""

    converged_: bool

    def _fit_inputs(self, X: Any, y: Any) -> tuple[FeatureMatrix, Floats]:
        vars(self).pop("converged_", None)
        columns = self._fit_columns(X)
        if isinstance(self, Classifier):
            targets = one_hot(self._fit_classes(y, columns[0]), len(self.classes_))
        else:
            targets = self._fit_values(y, columns[0])[None]  # type: ignore[attr-defined]
        matrix = FeatureMatrix.of(columns, None, self._missing(X))
        self._categories = matrix.categories
        return matrix, targets

    def encode(self, X: Any) -> FeatureMatrix:
        """The rows as the fit read its own."""
        columns = self.check_query_columns(X)
        for at, (column, known) in enumerate(zip(columns, self._categories, strict=True)):
            if known is None:
                columns[at] = as_numbers(column, X, at)
        return FeatureMatrix.of(columns, self._categories, self._missing(X))

    def _missing(self, X: Any) -> Bools | None:
        return find_missing(checks.as_table(X)) if self._takes_missing else None

    def encode_with_targets(self, X: Any, y: Any) -> tuple[FeatureMatrix, Floats]:
        """A label that the fit never saw belongs to no class."""
        matrix = self.encode(X)
        checks.check_same_length(X=matrix.values[0], y=checks.check_vector(y))
        if not isinstance(self, Classifier):
            return matrix, checks.check_values(y)[None]
        position = {label: index for index, label in enumerate(self.classes_.tolist())}
        codes = [position.get(label, UNSEEN) for label in checks.check_vector(y).tolist()]
        return matrix, one_hot(np.array(codes), len(position))

    def _share_fit(self, other: "TreeBasedModel") -> None:
        """Make `other` read rows and name classes as this model does."""
        shared = "n_features_in_", "feature_names_in_", "classes_", "converged_"
        for name in {*shared, "_narrow", "_widened", "_categories"} & vars(self).keys():
            setattr(other, name, getattr(self, name))
        other.notes_ = []

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "converged_")
