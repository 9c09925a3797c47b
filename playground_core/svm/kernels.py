"""Kernels: dot products in a feature space that need not be built."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground_core.validation.advice import SCALE, Advice, lower
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

# A polynomial kernel's feature space is built outright if it has at most this many dimensions.
MAX_MONOMIALS = 300
LARGEST_KERNEL_VALUE = 1e300
BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Kernel:
    """linear: u · v.  poly: (γ u · v + coef0)^degree.  rbf: exp(−γ ‖u − v‖²)."""

    name: str
    gamma: float
    degree: int
    coef0: float
    n_features: int

    def __call__(self, A: Floats, B: Floats) -> Floats:
        """K between each row of A and each row of B, shaped (len(A), len(B))."""
        if self.name == "rbf":
            return self.decay(self._squared_distances(A, B))
        if self.name == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return A @ B.T

    def decay(self, squared_distances: Floats) -> Floats:
        """exp(−γ d²), in place. It stops at 1e-100: arithmetic near underflow is very slow."""
        np.minimum(squared_distances, 230 / self.gamma, out=squared_distances)
        squared_distances *= -self.gamma
        return np.exp(squared_distances, out=squared_distances)

    def diagonal(self, X: Floats) -> Floats:
        """K(x, x) for each row."""
        if self.name == "rbf":
            return np.ones(len(X))
        squares = np.einsum("ij,ij->i", X, X)
        return (
            (self.gamma * squares + self.coef0) ** self.degree if self.name == "poly" else squares
        )

    def weighted_sums(self, X: Floats, vectors: Floats, weights: Floats) -> Floats:
        """K(X, vectors) @ weights, a block of rows at a time."""
        if not len(vectors):
            return np.zeros((len(X), *weights.shape[1:]))
        size = max(1, BLOCK_CELLS // len(vectors))
        blocks = [self(X[at : at + size], vectors) @ weights for at in range(0, len(X), size)]
        return np.concatenate(blocks)

    def check_range(self, X: Floats) -> None:
        if self.name != "poly":
            return
        with np.errstate(over="ignore"):
            if not self.diagonal(X).max() <= LARGEST_KERNEL_VALUE:
                cause = "The polynomial kernel's values are too large to work with."
                raise Refusal(Advice(cause, SCALE, lower("gamma"), lower("degree")))

    @property
    def has_features(self) -> bool:
        """Whether the feature space is small enough for `features` to build."""
        if self.name != "poly":
            return self.name == "linear"
        symbols = self.n_features + (self.coef0 > 0)
        return math.comb(symbols + self.degree - 1, self.degree) <= MAX_MONOMIALS

    def features(self, X: Floats) -> Floats:
        """φ(X), for which K(u, v) = φ(u) · φ(v)."""
        if self.name == "linear":
            return X
        powers, factors = self.monomials
        result = np.tile(factors[:, None], len(X))
        for column, exponents in zip(np.sqrt(self.gamma) * X.T, powers.T, strict=True):
            result *= np.vander(column, self.degree + 1, increasing=True).T[exponents]
        return result.T

    @cached_property
    def monomials(self) -> tuple[np.ndarray, Floats]:
        """By the multinomial theorem, φₘ(x) = factors[m] × Π (√γ x)^powers[m]."""
        constant = self.n_features
        symbols = range(self.n_features + (self.coef0 > 0))
        powers, factors = [], []
        for term in map(Counter, itertools.combinations_with_replacement(symbols, self.degree)):
            ways = math.factorial(self.degree) // math.prod(map(math.factorial, term.values()))
            powers.append([term[feature] for feature in range(self.n_features)])
            factors.append(math.sqrt(ways * self.coef0 ** term[constant]))
        return np.array(powers), np.array(factors)

    def _squared_distances(self, A: Floats, B: Floats) -> Floats:
        if self.n_features > 4 and len(A) > 1:
            # ‖a‖² + ‖b‖² − 2 a · b is quick, but cancels badly when the rows are far apart.
            near_A, near_B = A - B[0], B - B[0]
            a, b = (np.einsum("ij,ij->i", rows, rows) for rows in (near_A, near_B))
            if max(a.max(), b.max()) < 1e3 / self.gamma:
                return np.maximum(a[:, None] + b - 2 * (near_A @ near_B.T), 0)
        if len(A) < self.n_features:
            return np.array(
                [np.einsum("ij,ij->i", offsets, offsets) for offsets in (B - a for a in A)]
            )
        squares = np.square(A[:, :1] - B[:, 0])
        for feature in range(1, self.n_features):
            offsets = A[:, feature, None] - B[:, feature]
            squares += np.square(offsets, out=offsets)
        return squares
