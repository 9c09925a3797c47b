"""Distances between rows. Each public function gives a matrix shaped (rows of X, rows of Y)."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from playground_core.validation.checks import Floats, Ints, check_choice, check_matrix, check_spread

__all__ = ["cosine_distances", "euclidean_distances", "manhattan_distances", "pairwise_distances"]

METRICS = ("euclidean", "manhattan", "cosine")
# The number of distances in one block, few enough to stay in the processor's cache.
BLOCK_SIZE = 2**16
# Arrays this small reuse freed memory. Larger ones cost page faults, which a short job notices.
SMALL_BLOCK = 2**14
# With more features than this, a matrix product is faster than one subtraction for each feature.
FEW_FEATURES = 4


def euclidean_distances(X: Any, Y: Any = None) -> Floats:
    """√Σ(x − y)²"""
    return pairwise_distances(X, Y, "euclidean")


def manhattan_distances(X: Any, Y: Any = None) -> Floats:
    """Σ|x − y|"""
    return pairwise_distances(X, Y, "manhattan")


def cosine_distances(X: Any, Y: Any = None) -> Floats:
    """1 − x·y / (‖x‖ ‖y‖). A row of zeros has no direction, and is at 1 from every row."""
    return pairwise_distances(X, Y, "cosine")


def pairwise_distances(X: Any, Y: Any = None, metric: str = "euclidean") -> Floats:
    """The distance from each row of X to each row of Y, which is X by default."""
    check_choice("metric", metric, METRICS)
    A = check_matrix(X)
    B = A if Y is None else check_matrix(Y, "Y")
    if A.shape[1] != B.shape[1]:
        raise ValueError(f"X has {A.shape[1]} features and Y has {B.shape[1]}. Make them equal.")
    if metric == "euclidean":
        check_spread(A if Y is None else np.vstack([A, B]), X)
    distances = np.empty((len(A), len(B)))
    for rows, block in distance_blocks(A, B, metric, SMALL_BLOCK):
        distances[rows] = block
    if Y is None:
        np.fill_diagonal(distances, 0)
    return distances


def check_distances(D: Floats) -> Floats:
    """Require a table of the distances between its own rows."""
    if D.shape[0] != D.shape[1]:
        raise ValueError(f"A table of distances must be square, but X has shape {D.shape}.")
    slack = 1e-9 * D.max()
    if D.min() < 0 or D.diagonal().max() > slack:
        raise ValueError("A table of distances needs 0 on its diagonal, and no negative values.")
    for at, row in enumerate(D):
        if (differences := np.abs(row - D[:, at])).max() > slack:
            raise ValueError(
                f"A table of distances must be symmetric, but rows {at + 1} and "
                f"{differences.argmax() + 1} of X give different distances to each other."
            )
    return D


def looks_like_distances(X: Floats) -> bool:
    """Whether X is square with 0 on its diagonal, and is symmetric or has a positive triangle."""
    if not 3 <= len(X) == X.shape[1] or X.min() < 0 or not X.diagonal().max() < 1e-7 * X.max():
        return False
    has_triangle = any(all(row[:at].all() for at, row in enumerate(side)) for side in (X, X.T))
    return has_triangle or all(np.allclose(row, X[:, at]) for at, row in enumerate(X))


def distance_blocks(
    A: Floats, B: Floats, metric: str, size: int = BLOCK_SIZE
) -> Iterator[tuple[slice, Floats]]:
    """The matrix of distances between two checked tables, a few rows of A at a time."""
    measure = _measurer(B, metric)
    by_product = metric != "manhattan" and A.shape[1] > FEW_FEATURES
    height = max(32 if by_product else 1, size // len(B))
    for start in range(0, len(A), height):
        rows = slice(start, min(start + height, len(A)))
        yield rows, measure(A[rows])


def typical_row(A: Floats) -> Floats:
    """Roughly each column's median. Subtracting it keeps a huge offset from losing precision."""
    sample = np.sort(A[:: 1 + len(A) // 16], axis=0)
    return sample[len(sample) // 2]


def unit_rows(A: Floats) -> Floats:
    """Each row divided by its length. Rows of zeros stay as they are."""
    largest = np.abs(A).max(axis=1, keepdims=True)
    shrunk = A / np.where(largest > 0, largest, 1)
    return shrunk / np.maximum(np.linalg.norm(shrunk, axis=1, keepdims=True), 1)


def _measurer(B: Floats, metric: str) -> Callable[[Floats], Floats]:
    """A function from some rows to their distances to B, with B prepared only once."""
    if metric == "manhattan":
        columns = np.ascontiguousarray(B.T)
        return lambda rows: sum_over_features(np.abs, rows, columns)
    if metric == "cosine":
        return _cosine_to(B)
    squared = squared_distances_to(B)
    return lambda rows: np.sqrt(block := squared(rows), out=block)


def _cosine_to(B: Floats) -> Callable[[Floats], Floats]:
    squared, blank = squared_distances_to(unit_rows(B)), ~B.any(axis=1)

    def cosine(rows: Floats) -> Floats:
        # For unit vectors 1 − a·b = ‖a − b‖² / 2, which stays accurate at small angles.
        distances = squared(unit_rows(rows)) / 2
        distances[distances < 1e-30] = 0
        distances[:, blank] = 1
        distances[~rows.any(axis=1)] = 1
        return distances

    return cosine


def sum_over_features(size: np.ufunc, rows: Floats, columns: Floats) -> Floats:
    total = rows[:, :1] - columns[0]
    size(total, out=total)
    for feature in range(1, len(columns)):
        difference = rows[:, feature, None] - columns[feature]
        total += size(difference, out=difference)
    return total


def squared_distances_to(B: Floats) -> Callable[[Floats], Floats]:
    """A function from some rows to their squared Euclidean distances to the rows of B."""
    if B.shape[1] <= FEW_FEATURES:
        columns = np.ascontiguousarray(B.T)
        return lambda rows: sum_over_features(np.square, rows, columns)
    middle = typical_row(B)
    # A column (b, ‖b‖², 1) for each row of B.
    factors = np.ones((B.shape[1] + 2, len(B)))
    centred = np.subtract(B.T, middle[:, None], out=factors[:-2])
    np.einsum("ij,ij->j", centred, centred, out=factors[-2])

    def squared(rows: Floats) -> Floats:
        # ‖a − b‖² = ‖a‖² + ‖b‖² − 2 a·b is inaccurate for close pairs, so those are redone.
        shifted = rows - middle
        own = np.einsum("ij,ij->i", shifted, shifted)[:, None]
        result = np.concatenate([-2 * shifted, np.ones_like(own), own], axis=1) @ factors
        if len(close := np.flatnonzero(result <= own / 100)):
            result.put(close, squared_distances_at(rows, B, close))
        return result

    return squared


def squared_distances_at(A: Floats, B: Floats, places: Ints) -> Floats:
    """Some entries of the flattened matrix of squared distances, each found by subtraction."""
    squared, step = np.empty(len(places)), max(1, BLOCK_SIZE // B.shape[1])
    for start in range(0, len(places), step):
        row, other = np.divmod(places[start : start + step], len(B))
        differences = A[row] - B[other]
        squared[start : start + step] = np.einsum("ij,ij->i", differences, differences)
    return squared
