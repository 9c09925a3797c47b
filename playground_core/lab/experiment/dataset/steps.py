"""Preprocessing for tables with gaps or categories. Each step learns from training rows only."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any, Self

import numpy as np

from playground_core.base import Transformer, clone
from playground_core.formatting import show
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


class ColumnStep(Transformer):
    """`numeric` says which columns hold numbers."""

    numeric: tuple[bool, ...]

    def fit(self, X: Any, y: Any = None) -> Self:
        self._start_fit(X, X.shape[1])
        self._learn(X)
        return self

    def _learn(self, X: Array) -> None:
        raise NotImplementedError

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(input_names(self, input_features), dtype=object)


class Fill(ColumnStep):
    """Fills a gap with its column's median, or commonest category."""

    def __init__(self, numeric: tuple[bool, ...]) -> None:
        self.numeric = numeric

    def _learn(self, X: Array) -> None:
        self.fillers_: list[Any] = []
        for at, column in enumerate(X.T):
            known = column[~self._gaps(column, at)]
            if not len(known):
                raise Refusal("A chosen column is empty in every training row. Leave it out.")
            if self.numeric[at]:
                self.fillers_.append(float(np.median(known.astype(float))))
            else:
                names, counts = np.unique(known, return_counts=True)
                self.fillers_.append(names[counts.argmax()])

    def transform(self, X: Any) -> Array:
        filled = X.copy()
        for at, filler in enumerate(self.fillers_):
            filled[self._gaps(X[:, at], at), at] = filler
        return filled

    def _gaps(self, column: Array, at: int) -> Array:
        if self.numeric[at]:
            return np.isnan(column.astype(float))
        return np.array([cell is None for cell in column])


class Encode(ColumnStep):
    """The numbers, scaled, and then a 0-or-1 column for each category.

    The `reference` level, which is the "first" or the "commonest" category, has no column.
    """

    def __init__(self, numeric: tuple[bool, ...], scaler: Scaler | None, reference: str) -> None:
        self.numeric = numeric
        self.scaler = scaler
        self.reference = reference

    def _learn(self, X: Array) -> None:
        numbers = self._numbers(X)
        self.scaler_ = clone(self.scaler).fit(numbers) if self.scaler and numbers.size else None
        self.categories_ = {
            at: sorted(set(X[:, at])) for at, numeric in enumerate(self.numeric) if not numeric
        }
        self.references_ = {
            at: categories.pop(self._reference_among(X[:, at], categories))
            for at, categories in self.categories_.items()
            if self.reference and len(categories) > 1
        }

    def _reference_among(self, column: Array, categories: list[str]) -> int:
        if self.reference == "first":
            return 0
        return categories.index(max(categories, key=Counter(column).__getitem__))

    @property
    def dropped(self) -> list[int]:
        """Where the references would stand among columns for every category."""
        found, start = [], sum(self.numeric)
        for at, categories in self.categories_.items():
            if at in self.references_:
                found.append(start + bisect(categories, self.references_[at]))
            start += len(categories) + (at in self.references_)
        return found

    def transform(self, X: Any) -> Floats:
        numbers = self._numbers(X)
        blocks = [self.scaler_.transform(numbers) if self.scaler_ else numbers]
        for at, categories in self.categories_.items():
            position = {name: index for index, name in enumerate(categories)}
            codes = np.array([position.get(name, -1) for name in X[:, at]])
            blocks.append(codes[:, None] == np.arange(len(categories)))
        return np.hstack(blocks, dtype=float)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names, prime = input_names(self, input_features), "′" if self.scaler_ else ""
        numbers = [name + prime for name, kept in zip(names, self.numeric, strict=True) if kept]
        levels = self.categories_.items()
        coded = [f"[{names[at]} is {level}]" for at, found in levels for level in found]
        return np.array(numbers + coded, dtype=object)

    def _numbers(self, X: Array) -> Floats:
        return X[:, list(self.numeric)].astype(float)


class CodedPowers(PolynomialFeatures):
    """The powers and products of what `encode` gives, less those that would add nothing.

    A 0-or-1 column is its own square, and two categories of one feature never meet.
    """

    def __init__(self, degree: int, encode: Encode) -> None:
        super().__init__(degree, include_bias=False)
        self.encode = encode

    def fit(self, X: Any, y: Any = None) -> Self:
        super().fit(X)
        edges = np.cumsum([sum(self.encode.numeric), *map(len, self.encode.categories_.values())])
        uses = [self.powers_[:, start:end].sum(axis=1) for start, end in pairwise(edges)]
        self.kept_ = np.flatnonzero(np.max(uses, axis=0) <= 1)
        self._terms = [self._terms[at] for at in self.kept_]
        self.powers_, self.n_output_features_ = self.powers_[self.kept_], len(self.kept_)
        return self


class Bin(ColumnStep):
    """Cuts numbers into equal ranges. A column with no more values than bins keeps its values."""

    def __init__(self, numeric: tuple[bool, ...], bins: int) -> None:
        self.numeric = numeric
        self.bins = bins

    def _learn(self, X: Array) -> None:
        self.edges_: dict[int, Floats] = {}
        self.names_: dict[int, Array] = {}
        for at in np.flatnonzero(self.numeric).tolist():
            values = np.unique(X[:, at].astype(float))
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
            binned[:, at] = self.names_[at][np.searchsorted(edges, X[:, at].astype(float))]
        return binned


def _distinct_texts(values: Floats) -> list[str]:
    for digits in range(4, 18):
        texts = [show(value, digits) for value in values]
        if len(set(texts)) == len(texts):
            break
    return texts
