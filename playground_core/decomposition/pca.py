"""Principal component analysis: the directions, at right angles, in which the rows vary most."""

import numbers
from typing import Any, Self

import numpy as np

from playground_core.base import Transformer
from playground_core.numerics.linalg import svd, triangle
from playground_core.preprocessing.names import input_names
from playground_core.validation.checks import Array, Floats, check_matrix, check_number

# Loadings within this share of each other differ only by rounding.
TIE = 1e-9


def principal_components(X: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the singular values s, and the components V.

    X is (rows, features), and each row of V is a unit vector.
    They are the eigenvectors of the covariance matrix, and the
    variances along them, s² / (rows − 1), are its eigenvalues.
    """
    # Centre: subtracting a row first keeps the mean precise.
    mean = X[0] + (X - X[0]).mean(axis=0)
    centred = X - mean

    # Decompose: centred = U diag(s) V, with the largest s first.
    # The triangle R of centred = Q R has the same s and V.
    _, s, V = svd(triangle(centred))

    # Sign: v and −v are the same line, so the largest loading
    # is made positive. Of two that tie, the first is.
    is_largest = abs(V) >= abs(V).max(axis=1, keepdims=True) - TIE
    largest = V[np.arange(len(V)), is_largest.argmax(axis=1)]
    return mean, s, V * np.sign(largest)[:, None] + 0.0


def component_name(index: int) -> str:
    return f"PC{index + 1}"


class PCA(Transformer):
    """Keeps `n_components`: a number of them, a share of the variance to pass, or None for all."""

    _squares_differences = True

    def __init__(self, n_components: float | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._fit_matrix(X)
        self.mean_, s, V = principal_components(X)
        variances = s**2 / max(len(X) - 1, 1)
        shares = variances / variances.sum() if variances.any() else np.full(len(s), np.nan)
        count = self.n_components_ = self._count(shares, X)
        self.components_, self.singular_values_ = V[:count], s[:count]
        self.explained_variance_, self.explained_variance_ratio_ = variances[:count], shares[:count]
        if not variances.any():
            self._note("Every row is the same, so no direction has any variance.")
        return self

    def transform(self, X: Any) -> Floats:
        """Each row's score on each component: (x − mean) · v"""
        return (self.check_query(X) - self.mean_) @ self.components_.T

    def inverse_transform(self, X: Any) -> Floats:
        """The rows rebuilt from these scores, without the components that were dropped."""
        self.require_fitted()
        if (scores := check_matrix(X)).shape[1] != self.n_components_:
            raise ValueError(
                f"X has {scores.shape[1]} columns, but PCA kept {self.n_components_} components."
            )
        return scores @ self.components_ + self.mean_

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        input_names(self, input_features)
        return np.array([f"pca{at}" for at in range(self.n_components_)], dtype=object)

    def _count(self, shares: Floats, X: Floats) -> int:
        wanted = self.n_components
        if wanted is None:
            return len(shares)
        if isinstance(wanted, numbers.Real) and 0 < wanted < 1:
            return min(int(np.searchsorted(shares.cumsum(), wanted, "right")) + 1, len(shares))
        name = f"With n_samples={len(X)} and n_features={X.shape[1]}, n_components, unless a share,"
        check_number(name, wanted, 1, len(shares), integer=True)
        return int(wanted)
