"""A table of numbers and categories that is held as floats, and reads as an array of objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray


def decoded(codes: Any, categories: Sequence[Any] | None) -> Any:
    """Each code's category, or None where it is NaN. Without categories, the numbers as given."""
    if categories is None:
        return codes
    return np.array([*categories, None], dtype=object)[np.nan_to_num(codes, nan=-1).astype(int)]


@dataclass(frozen=True, eq=False)
class CodedTable:
    """`values` is shaped (rows, features). A category is its position, and a missing value is NaN.

    `table[rows]` is another coded table, which the estimators read without decoding it, and
    `table[rows, at]` is one column's cells. Any other use decodes every cell, which is slow.
    The categories only spell the codes, so a model learns nothing of one that its rows lack.
    """

    values: NDArray[np.float64]
    # For each feature, what its codes stand for, or None if it is numeric.
    categories: Sequence[Sequence[Any] | None]
    # The columns' names, if it was made from a data frame.
    names: Any = None

    dtype = np.dtype(object)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        return iter(np.asarray(self))

    def __eq__(self, other: Any) -> Any:
        return np.asarray(self) == other

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            if isinstance(key[-1], int | np.integer):
                return decoded(self.values[key], self.categories[int(key[-1])])
            return np.asarray(self)[key]
        rows = replace(self, values=np.atleast_2d(self.values[key]))
        return np.asarray(rows)[0] if isinstance(key, int | np.integer) else rows

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        cells = np.empty(self.values.shape, dtype=object)
        for at, categories in enumerate(self.categories):
            cells[:, at] = decoded(self.values[:, at], categories)
        return cells.astype(dtype or object, copy=False)

    def __getattr__(self, name: str) -> Any:
        if name == "columns" and self.names is not None:
            return self.names
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        is_about_size = name in ("shape", "ndim", "size", "nbytes")
        return getattr(self.values if is_about_size else np.asarray(self), name)
