"""One column of 0s and 1s for each category."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np

from playground_core.base import Transformer
from playground_core.preprocessing.names import input_names
from playground_core.validation.checks import Array, Floats, Ints, as_array
from playground_core.validation.columns import (
    UNSEEN,
    categories_of,
    category_codes,
    category_name,
    check_columns,
    is_narrow,
    widen,
)


@dataclass(kw_only=True, eq=False, repr=False)
class OneHotEncoder(Transformer):
    """`categories` is "auto" (those seen, sorted) or a list of them for each column.

    With handle_unknown="ignore", an unseen category gives zeros in all of its columns.
    """

    categories: Any = "auto"
    handle_unknown: Literal["error", "ignore"] = "error"
    _input_tags: ClassVar = {"categorical": True}

    def fit(self, X: Any, y: Any = None) -> Self:
        columns = self._fit_columns(X)
        if isinstance(self.categories, str) and self.categories == "auto":
            self.categories_ = list(map(categories_of, columns))
        else:
            self.categories_ = self._given_categories()
            self._encode(columns)
        return self

    def transform(self, X: Any) -> Floats:
        codes = self._encode(self.check_query_columns(X))
        starts = np.cumsum([0, *map(len, self.categories_)])
        encoded = np.zeros((len(codes[0]), starts[-1]))
        for start, column in zip(starts[:-1], codes, strict=True):
            rows = np.flatnonzero(column != UNSEEN)
            encoded[rows, start + column[rows]] = 1
        return encoded

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        columns = zip(input_names(self, input_features), self.categories_, strict=True)
        names = [f"{name}_{category_name(value)}" for name, values in columns for value in values]
        return np.array(names, dtype=object)

    def _given_categories(self) -> list[Array]:
        given = self.categories
        lists = [as_array(values, "categories") for values in given] if np.iterable(given) else []
        if len(lists) != self.n_features_in_ or any(values.ndim != 1 for values in lists):
            raise ValueError('categories must be "auto", or hold one list for each column of X.')
        categories = [check_columns(values[:, None], "categories")[0][:] for values in lists]
        if any(len(np.unique(values)) < len(values) for values in categories):
            raise ValueError("categories names a value twice in one column. List each one once.")
        return [widen(values) if is_narrow(values) else values for values in categories]

    def _exact_values(self, feature: int) -> Array:
        return self.categories_[feature]

    def _encode(self, columns: list[Array]) -> list[Ints]:
        codes = list(map(category_codes, columns, self.categories_))
        for name, column, found in zip(input_names(self, None), columns, codes, strict=True):
            if self.handle_unknown == "error" and found.min() == UNSEEN:
                raise ValueError(
                    f"Column {name} has the unknown category "
                    f"{category_name(column[found.argmin()])!r}. "
                    'Pass handle_unknown="ignore" to encode it as zeros.'
                )
        return codes
