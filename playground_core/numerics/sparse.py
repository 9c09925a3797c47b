"""A sparse matrix, which pipelines use for word counts because nearly all of them are 0."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from playground_core.validation.checks import Array, Floats, Ints


@dataclass(frozen=True)
class Sparse:
    """Cell (rows[i], columns[i]) holds values[i], and every other cell holds `rest`."""

    shape: tuple[int, int]
    rows: Array
    columns: Array
    values: Array
    rest: float = 0

    def __len__(self) -> int:
        return self.shape[0]

    def toarray(self) -> Floats:
        table = np.full(self.shape, float(self.rest)) if self.rest else np.zeros(self.shape)
        table[self.rows, self.columns] = self.values
        return table


Cells = TypeVar("Cells", Array, Sparse)


def each_cell(function: Callable[[Array], Array], X: Cells) -> Cells:
    if not isinstance(X, Sparse):
        return function(X)
    return replace(X, values=function(X.values), rest=float(function(np.array(X.rest))))


def cell_values(X: Array | Sparse) -> Array:
    """An array that holds every value in X."""
    return np.append(X.values, np.array(X.rest, X.values.dtype)) if isinstance(X, Sparse) else X


def weighted_sums(weights: Floats, X: Array | Sparse) -> Floats:
    """weights @ X.T"""
    if not isinstance(X, Sparse):
        return weights @ X.T
    excess = X.values - float(X.rest)
    sums = [np.bincount(X.rows, row[X.columns] * excess, len(X)) for row in weights]
    return np.array(sums) + X.rest * weights.sum(axis=1, keepdims=True)


def sum_by_class(X: Array | Sparse, codes: Ints) -> Floats:
    """Each column's total in each class, shaped (classes, features)."""
    sizes, width = np.bincount(codes), X.shape[1]
    if not isinstance(X, Sparse):
        return np.array([X[codes == code].sum(axis=0) for code in range(len(sizes))], dtype=float)
    cells = (codes * width)[X.rows]
    cells += X.columns
    sums = np.bincount(cells, X.values - float(X.rest), len(sizes) * width)
    return sums.reshape(-1, width) + X.rest * sizes[:, None]
