"""Preprocessing for missing values and categories. Each step learns from training rows only."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any, Self

import numpy as np

from playground_core.base import Transformer, clone
from playground_core.formatting import show
from playground_core.lab.experiment.columns.identifiers import MAX_CATEGORIES
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.preprocessing import (
    MinMaxScaler,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)
from playground_core.preprocessing.names import input_names
from playground_core.preprocessing.scalers import Scaler
from playground_core.validation.checks import Array, Floats
from playground_core.validation.refusal import Refusal

SCALERS: dict[str, Callable[[Recipe], Scaler | None]] = {
    "none": lambda recipe: None,
    "z-score": lambda recipe: StandardScaler(ddof=recipe["prep.ddof"]),
    "min-max": lambda recipe: MinMaxScaler(),
    "robust": lambda recipe: RobustScaler(),
}


# The category that the rare ones are pooled into.
OTHER = "other"


def min_frequency(n_rows: int) -> int:
    """A category is rare if it has under 5 training rows, and under 1% of them."""
    return min(5, math.ceil(n_rows / 100))


def rare_categories(counts: Mapping[Any, int], n_rows: int) -> list[Any]:
    """The categories to pool, so that a column makes at most MAX_CATEGORIES inputs."""
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    n_common = sum(count >= min_frequency(n_rows) for count in counts.values())
    rare = ranked[min(n_common, MAX_CATEGORIES - 1) :]
    return rare if len(rare) > 1 else []


def category_counts(column: Array) -> Counter[Any]:
    """The number of rows of each category. Missing values are not counted."""
    counts = Counter(column.tolist())
    del counts[None]
    return counts


def _commonest(counts: Mapping[Any, int]) -> Any:
    return max(sorted(counts), key=counts.__getitem__)


@dataclass(eq=False, repr=False)
class ColumnStep(Transformer):
    """A step for a table of numbers and categories. `numeric` says which columns hold numbers."""

    numeric: tuple[bool, ...]

    def fit(self, X: Any, y: Any = None) -> Self:
        self._start_fit(X, X.shape[1])
        if any(missing.all() for missing in map(_is_missing, X.T, self.numeric)):
            raise Refusal("A chosen column is empty in every training row. Leave it out.")
        self._learn(X)
        return self

    def _learn(self, X: Array) -> None:
        raise NotImplementedError

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(input_names(self, input_features), dtype=object)


class Fill(ColumnStep):
    """Fills each missing value with its column's median, or its most common category."""

    def _learn(self, X: Array) -> None:
        self.fillers_: list[Any] = []
        for column, is_number in zip(X.T, self.numeric, strict=True):
            if is_number:
                self.fillers_.append(float(np.nanmedian(column.astype(float))))
            else:
                self.fillers_.append(_commonest(category_counts(column)))

    def transform(self, X: Any) -> Array:
        filled = X.copy()
        for at, filler in enumerate(self.fillers_):
            filled[_is_missing(X[:, at], self.numeric[at]), at] = filler
        return filled


def _is_missing(column: Array, is_number: bool) -> Array:
    return np.isnan(column.astype(float)) if is_number else np.equal(column, np.array(None))


@dataclass(eq=False, repr=False)
class Encode(ColumnStep):
    """One-hot encoding: the numbers, scaled, and then a 0-or-1 column for each category.

    The `reference` level, which is the "first" or the "commonest" category, has no column. If it
    `pools`, a feature's rare categories share the column OTHER with any that training never saw.
    """

    scaler: Scaler | None
    reference: str
    pools: bool

    def _learn(self, X: Array) -> None:
        numbers = self._numbers(X)
        self.scaler_ = clone(self.scaler).fit(numbers) if self.scaler and numbers.size else None
        self.min_frequency_ = min_frequency(len(X))
        self.categories_: dict[int, list[str]] = {}
        self.references_: dict[int, str] = {}
        # For each feature that has rare categories, how many it has.
        self.pooled_: dict[int, int] = {}
        for at in np.flatnonzero(np.logical_not(self.numeric)).tolist():
            counts = category_counts(X[:, at])
            if self.pools and (rare := rare_categories(counts, len(X))):
                counts.update({OTHER: sum(map(counts.pop, rare))})
                self.pooled_[at] = len(rare)
            if self.reference and len(counts) > 1:
                reference = min(counts) if self.reference == "first" else _commonest(counts)
                self.references_[at] = reference
                del counts[reference]
            self.categories_[at] = sorted(counts)

    def level(self, at: int, name: str) -> str:
        """The category that `name` counts as, in the feature at that position."""
        is_kept = name in self.categories_[at] or name == self.references_.get(at)
        return OTHER if at in self.pooled_ and not is_kept else name

    @property
    def dropped(self) -> list[int]:
        """The positions of the reference levels, if every category had a column."""
        found, start = [], sum(self.numeric)
        for at, categories in self.categories_.items():
            if at in self.references_:
                found.append(start + bisect(categories, self.references_[at]))
            start += len(categories) + (at in self.references_)
        return found

    def transform(self, X: Any) -> Floats:
        numbers = self._numbers(X)
        start = numbers.shape[1]
        encoded = np.zeros((len(X), start + sum(map(len, self.categories_.values()))))
        encoded[:, :start] = self.scaler_.transform(numbers) if self.scaler_ else numbers
        for at, categories in self.categories_.items():
            block = encoded[:, start : start + len(categories)]
            places: dict[Any, int] = {name: place for place, name in enumerate(categories)}
            unseen = places.get(OTHER, -1) if at in self.pooled_ else -1
            # A reference level (−1) is 0 in every column, and a missing value (−2) is NaN.
            places |= {self.references_.get(at): -1, None: -2}
            codes = np.fromiter(map(places.get, X[:, at].tolist(), repeat(unseen)), int, len(X))
            block[codes >= 0, codes[codes >= 0]] = 1
            block[codes == -2] = np.nan
            start += len(categories)
        return encoded

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names, prime = input_names(self, input_features), "′" if self.scaler_ else ""
        numbers = [name + prime for name, kept in zip(names, self.numeric, strict=True) if kept]
        levels = self.categories_.items()
        coded = [f"[{names[at]} is {level}]" for at, found in levels for level in found]
        return np.array(numbers + coded, dtype=object)

    def _numbers(self, X: Array) -> Floats:
        return X[:, list(self.numeric)].astype(float)


class CodedPowers(PolynomialFeatures):
    """Polynomial features of one-hot columns, without the redundant terms.

    A 0-or-1 column is its own square, and the product of two categories of one feature is 0.
    """

    def __init__(self, degree: int, encode: Encode, interaction_only: bool = False) -> None:
        super().__init__(degree, include_bias=False, interaction_only=interaction_only)
        self.encode = encode

    def fit(self, X: Any, y: Any = None) -> Self:
        super().fit(X)
        edges = np.cumsum([sum(self.encode.numeric), *map(len, self.encode.categories_.values())])
        uses = [self.powers_[:, start:end].sum(axis=1) for start, end in pairwise(edges)]
        self.kept_ = np.flatnonzero(np.max(uses, axis=0) <= 1)
        self._terms = [self._terms[at] for at in self.kept_]
        self.powers_, self.n_output_features_ = self.powers_[self.kept_], len(self.kept_)
        return self


@dataclass(eq=False, repr=False)
class Bin(ColumnStep):
    """Cuts numbers into equal ranges. A column with no more values than bins keeps its values."""

    bins: int

    def _learn(self, X: Array) -> None:
        self.edges_: dict[int, Floats] = {}
        self.names_: dict[int, Array] = {}
        for at in np.flatnonzero(self.numeric).tolist():
            values = np.unique(X[:, at].astype(float))
            values = values[~np.isnan(values)]
            if len(values) <= self.bins:
                middles = (values[:-1] + values[1:]) / 2
                # Between neighbouring floats the middle can round up to the higher one.
                edges = np.where(middles < values[1:], middles, values[:-1])
                names = _distinct_texts(values)
            else:
                edges = np.unique(np.linspace(values[0], values[-1], self.bins + 1)[1:-1])
                cuts = _distinct_texts(edges)
                between = [f"{low} to {high}" for low, high in pairwise(cuts)]
                names = [f"≤ {cuts[0]}", *between, f"> {cuts[-1]}"]
            self.edges_[at], self.names_[at] = edges, np.array(names, dtype=object)

    def transform(self, X: Any) -> Array:
        binned = X.astype(object)
        for at, edges in self.edges_.items():
            numbers = X[:, at].astype(float)
            names = self.names_[at][np.searchsorted(edges, numbers)]
            binned[:, at] = np.where(np.isnan(numbers), np.array(None), names)
        return binned


def _distinct_texts(values: Floats) -> list[str]:
    """The values as text, with enough digits to tell them apart."""
    for digits in range(4, 18):
        texts = [show(value, digits) for value in values]
        if len(set(texts)) == len(texts):
            break
    return texts
