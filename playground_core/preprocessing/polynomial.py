"""Polynomial features: powers and products, which let a linear model fit a curve."""

import math
from dataclasses import KW_ONLY, dataclass
from itertools import combinations, combinations_with_replacement
from typing import Any, Self

import numpy as np

from playground_core.base import Transformer
from playground_core.preprocessing.names import input_names
from playground_core.validation.advice import FEWER_POWERS, SCALE, Advice
from playground_core.validation.checks import Array, Floats, check_number
from playground_core.validation.refusal import Refusal

# `powers_` has a cell for each pair of output and input column.
MAX_POWERS = 10_000_000


@dataclass(eq=False, repr=False)
class PolynomialFeatures(Transformer):
    """At degree 2, (a, b) becomes (1, a, b, a², ab, b²).

    `powers_[i, j]` is the power of input j in output i.
    """

    degree: int = 2
    _: KW_ONLY
    interaction_only: bool = False
    include_bias: bool = True

    def fit(self, X: Any, y: Any = None) -> Self:
        lowest = 0 if self.include_bias else 1
        check_number("degree", self.degree, lowest, 1000, integer=True)
        width = self._fit_matrix(X).shape[1]
        degrees = range(lowest, self.degree + 1)
        self._require_room(width, degrees)
        choose = combinations if self.interaction_only else combinations_with_replacement
        self._terms = [term for degree in degrees for term in choose(range(width), degree)]
        self.powers_ = np.array(
            [np.bincount(np.array(term, dtype=int), minlength=width) for term in self._terms]
        )
        self.n_output_features_ = len(self._terms)
        return self

    def transform(self, X: Any) -> Floats:
        X = np.asfortranarray(self.check_query(X))
        expanded = np.ones((len(X), len(self._terms)), order="F")
        made: dict[tuple[int, ...], Any] = {(): 1.0}
        with np.errstate(over="ignore", invalid="ignore"):
            for column, term in zip(expanded.T, self._terms, strict=True):
                if term:
                    made[term] = np.multiply(made[term[:-1]], X[:, term[-1]], out=column)
        if not np.isfinite(expanded).all():
            raise Refusal(Advice(f"Powers of degree {self.degree} overflow.", SCALE, FEWER_POWERS))
        return expanded

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = input_names(self, input_features)
        terms = [
            " ".join(
                names[feature] + (f"^{powers[feature]}" if powers[feature] > 1 else "")
                for feature in np.flatnonzero(powers)
            )
            for powers in self.powers_
        ]
        return np.array([term or "1" for term in terms], dtype=object)

    def _require_room(self, width: int, degrees: range) -> None:
        count = sum(
            math.comb(width if self.interaction_only else width + degree - 1, degree)
            for degree in degrees
        )
        if count * width > MAX_POWERS:
            raise Refusal(
                f"Degree {self.degree} on {width} features makes more than "
                f"{MAX_POWERS // width:,} columns. Lower the degree or use fewer features."
            )
