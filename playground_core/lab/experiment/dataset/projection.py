"""PCA before the model: the user's columns become components, found from the training rows."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core.base import clone
from playground_core.decomposition import PCA, component_name
from playground_core.lab.experiment.tables.table import Column
from playground_core.numerics.linalg import EPSILON
from playground_core.resources import budget
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.refusal import Refusal

_ROWS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Projection:
    # The fitted steps that come before PCA: filling, scaling and encoding.
    before: tuple[Any, ...]
    # It keeps every component that has any variance.
    pca: PCA

    @classmethod
    def fitted(cls, steps: Sequence[Any], X: Array, train: Ints) -> "Projection":
        before, rows = tuple(map(clone, steps)), X[train]
        for step in before:
            rows = step.fit_transform(rows)
        budget.reserve(5 * rows.nbytes, "Use fewer rows or features.")
        if not np.ptp(rows, axis=0).any():
            raise Refusal(
                "PCA needs training rows that differ. Add rows, or turn Principal components off.",
                "data.components",
            )
        pca = PCA().fit(rows)
        # Collinear columns leave components that are only rounding error, which a model could fit.
        s, stored = pca.singular_values_, np.abs(pca.components_) @ np.abs(pca.mean_)
        noise = 8 * EPSILON * (np.sqrt(len(s)) * s[0] + np.sqrt(len(rows)) * stored)
        return cls(before, _first(pca, max(int(np.cumprod(s > noise).sum()), 1)))

    def steps(self, count: int) -> tuple[Any, ...]:
        """The steps from the user's columns to the first `count` components."""
        return *self.before, _first(self.pca, count)

    def inputs(self, X: Array) -> Floats:
        """The rows after the steps that come before PCA."""
        for step in self.before:
            X = step.transform(X)
        return X

    def columns(self, X: Array, count: int) -> tuple[Column, ...]:
        """The rows' first `count` components. If a fold has fewer, the rest are 0."""
        pca, scores = _first(self.pca, count), np.zeros((count, len(X)))
        for start in range(0, len(X), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scores[: pca.n_components_, rows] = pca.transform(self.inputs(X[rows])).T
        return tuple(Column(component_name(at), values) for at, values in enumerate(scores))

    def share(self, count: int) -> float:
        """The share of the training rows' variance that the first `count` components explain."""
        is_all = count >= self.pca.n_components_
        return 1.0 if is_all else float(self.pca.explained_variance_ratio_[:count].sum())


def _first(pca: PCA, count: int) -> PCA:
    """A copy of the PCA that keeps only its first `count` components."""
    kept = copy(pca)
    kept.n_components = kept.n_components_ = min(count, pca.n_components_)
    kept.components_, kept.singular_values_ = pca.components_[:count], pca.singular_values_[:count]
    kept.explained_variance_ = pca.explained_variance_[:count]
    kept.explained_variance_ratio_ = pca.explained_variance_ratio_[:count]
    return kept
