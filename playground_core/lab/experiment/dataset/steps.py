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
from playground_core.formatting import show_apart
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
from playground_core.validation.coded import CodedTable
from playground_core.validation.columns import as_coded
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


def category_counts(codes: Floats, categories: Any) -> Counter[Any]:
    """The number of rows of each category that has any. Missing values are not counted."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp))
    return Counter({categories[at]: int(counts[at]) for at in np.flatnonzero(counts)})


def _commonest(counts: Mapping[Any, int]) -> Any:
    return max(sorted(counts), key=counts.__getitem__)


@dataclass(eq=False, repr=False)
class ColumnStep(Transformer):
    """A step for a table of numbers and categories. `numeric` says which columns hold numbers."""

    numeric: tuple[bool, ...]

    def fit(self, X: Any, y: Any = None) -> Self:
        self._start_fit(X, X.shape[1])
        table = as_coded(X, self.numeric)
        if np.isnan(table.values).all(axis=0).any():
            raise Refusal("A chosen column is empty in every training row. Leave it out.")
        self._learn(table)
        return self

    def transform(self, X: Any) -> Any:
        return self._apply(as_coded(X, self.numeric))

    def _learn(self, X: CodedTable) -> None:
        raise NotImplementedError

    def _apply(self, X: CodedTable) -> Floats | CodedTable:
        raise NotImplementedError

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(input_names(self, input_features), dtype=object)


class Fill(ColumnStep):
    """Fills each missing value with its column's median, or its most common category."""

    def _learn(self, X: CodedTable) -> None:
        self.fillers_: list[Any] = []
        for column, categories in zip(X.values.T, X.categories, strict=True):
            if categories is None:
                self.fillers_.append(float(np.nanmedian(column)))
            else:
                self.fillers_.append(_commonest(category_counts(column, categories)))

    def _apply(self, X: CodedTable) -> Floats | CodedTable:
        fillers, categories = list(self.fillers_), list(X.categories)
        for at, names in enumerate(categories):
            if names is not None:
                # Rows from another table may lack the category that fills them.
                categories[at] = names = names if fillers[at] in names else [*names, fillers[at]]
                fillers[at] = names.index(fillers[at])
        filled = np.where(np.isnan(X.values), fillers, X.values)
        return filled if all(self.numeric) else CodedTable(filled, categories)


@dataclass(eq=False, repr=False)
class Encode(ColumnStep):
    """One-hot encoding: the numbers, scaled, and then a 0-or-1 column for each category.

    The `reference` level, which is the "first" or the "commonest" category, has no column. If it
    `pools`, a feature's rare categories share the column OTHER with any that training never saw.
    """

    scaler: Scaler | None
    reference: str
    pools: bool

    def _learn(self, X: CodedTable) -> None:
        numbers = self._numbers(X)
        self.scaler_ = clone(self.scaler).fit(numbers) if self.scaler and numbers.size else None
        self.min_frequency_ = min_frequency(len(X))
        self.categories_: dict[int, list[str]] = {}
        self.references_: dict[int, str] = {}
        # For each feature that has rare categories, how many it has.
        self.pooled_: dict[int, int] = {}
        for at in np.flatnonzero(np.logical_not(self.numeric)).tolist():
            counts = category_counts(X.values[:, at], X.categories[at])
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

    def _apply(self, X: CodedTable) -> Floats:
        numbers = self._numbers(X)
        start = numbers.shape[1]
        encoded = np.zeros((len(X), start + sum(map(len, self.categories_.values()))))
        encoded[:, :start] = self.scaler_.transform(numbers) if self.scaler_ else numbers
        for at, categories in self.categories_.items():
            block = encoded[:, start : start + len(categories)]
            places: dict[Any, int] = {name: place for place, name in enumerate(categories)}
            unseen = places.get(OTHER, -1) if at in self.pooled_ else -1
            # A reference level (−1) is 0 in every column, and a missing value (−2) is NaN.
            places[self.references_.get(at)] = -1
            of_codes = np.array([*map(places.get, X.categories[at] or (), repeat(unseen)), -2])
            # Unlike `maximum`, `fmax` turns NaN into −1, the last entry.
            place = of_codes[np.fmax(X.values[:, at], -1).astype(np.intp)]
            rows = np.flatnonzero(place >= 0)
            block[rows, place[rows]] = 1
            block[place == -2] = np.nan
            start += len(categories)
        return encoded

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names, prime = input_names(self, input_features), "′" if self.scaler_ else ""
        numbers = [name + prime for name, kept in zip(names, self.numeric, strict=True) if kept]
        levels = self.categories_.items()
        coded = [f"[{names[at]} is {level}]" for at, found in levels for level in found]
        return np.array(numbers + coded, dtype=object)

    def _numbers(self, X: CodedTable) -> Floats:
        return X.values[:, list(self.numeric)]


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

    def _learn(self, X: CodedTable) -> None:
        self.edges_: dict[int, Floats] = {}
        self.names_: dict[int, Array] = {}
        for at in np.flatnonzero(self.numeric).tolist():
            values = np.unique(X.values[:, at])
            values = values[~np.isnan(values)]
            if len(values) <= self.bins:
                middles = (values[:-1] + values[1:]) / 2
                # Between neighbouring floats the middle can round up to the higher one.
                edges = np.where(middles < values[1:], middles, values[:-1])
                names = show_apart(values)
            else:
                edges = np.unique(np.linspace(values[0], values[-1], self.bins + 1)[1:-1])
                cuts = show_apart(edges)
                between = [f"{low} to {high}" for low, high in pairwise(cuts)]
                names = [f"≤ {cuts[0]}", *between, f"> {cuts[-1]}"]
            self.edges_[at], self.names_[at] = edges, np.array(names, dtype=object)

    def _apply(self, X: CodedTable) -> CodedTable:
        codes, categories = X.values.copy(), list(X.categories)
        for at, edges in self.edges_.items():
            codes[:, at] = np.searchsorted(edges, codes[:, at])
            categories[at] = self.names_[at].tolist()
        codes[np.isnan(X.values)] = np.nan
        return CodedTable(codes, categories)
