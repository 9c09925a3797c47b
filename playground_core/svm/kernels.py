"""Kernels: dot products in a feature space that need not be built."""

import itertools
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground_core.distances import BLOCK_SIZE, FEW_FEATURES, squared_distances_to
from playground_core.validation.advice import SCALE, Advice, lower
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

# A polynomial kernel's feature space is built outright if it has at most this many dimensions.
MAX_MONOMIALS = 300
LARGEST_KERNEL_VALUE = 1e300
BLOCK_CELLS = 500_000
# The RBF kernel stops at about 1e-100, as arithmetic near underflow is very slow.
MAX_EXPONENT = 230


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
        values, against_B = np.empty((len(A), len(B))), self.against(B)
        size = max(32, BLOCK_SIZE // len(B))
        for at in range(0, len(A), size):
            values[at : at + size] = against_B(A[at : at + size])
        return values

    def against(self, B: Floats) -> Callable[[Floats], Floats]:
        """The function from A to K(A, B), with B prepared only once."""
        if self.name == "rbf":
            return self._rbf_against(B)
        if self.name == "poly":
            return lambda A: (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return lambda A: A @ B.T

    def decay(self, squared_distances: Floats) -> Floats:
        """exp(−γ d²), in place."""
        np.minimum(squared_distances, MAX_EXPONENT / self.gamma, out=squared_distances)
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
        size, against_vectors = max(1, BLOCK_CELLS // len(vectors)), self.against(vectors)
        blocks = [against_vectors(X[at : at + size]) @ weights for at in range(0, len(X), size)]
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

    def _rbf_against(self, B: Floats) -> Callable[[Floats], Floats]:
        near_B = B - B[0] if self.n_features > FEW_FEATURES else None
        if near_B is None or (lengths := np.vecdot(near_B, near_B)).max() > 1e3 / self.gamma:
            squared = squared_distances_to(B)
            return lambda A: self.decay(squared(A))
        # −γ ‖a − b‖² = (a, ‖a‖², 1) · γ (2 b, −1, −‖b‖²). That cancels badly if the rows of B are
        # far apart, but not otherwise: a row of A that is far from one is then far from all.
        factors = np.vstack([near_B.T, np.full(len(B), -0.5), -lengths / 2])
        factors *= 2 * self.gamma

        def values(A: Floats) -> Floats:
            terms = np.ones((len(A), len(factors)))
            near_A = np.subtract(A, B[0], out=terms[:, :-2])
            np.vecdot(near_A, near_A, out=terms[:, -2])
            exponents = terms @ factors
            return np.exp(exponents.clip(-MAX_EXPONENT, 0, out=exponents), out=exponents)

        return values
