"""Splits rows into training and test sets."""

import math
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from playground_core.validation import checks
from playground_core.validation.checks import Ints
from playground_core.validation.coded import CodedTable


def train_test_split(
    *arrays: Any,
    test_size: float | None = None,
    random_state: Any = None,
    shuffle: bool = True,
    stratify: Any = None,
) -> list[Any]:
    """The training part and then the test part of each array.

    `test_size` is a number of rows, or a share (0.25 by default) that is rounded up. With
    `stratify`, each class gives its share of the test rows, but keeps a row for training.
    """
    checks.check_choice("shuffle", shuffle, (False, True))
    count = count_rows(**{f"array {place}": array for place, array in enumerate(arrays, 1)})
    n_test = _test_count(0.25 if test_size is None else test_size, count)
    rng = checks.make_rng(random_state)
    order = rng.permutation(count) if shuffle else np.arange(count)
    if stratify is None:
        tested = np.arange(count) >= count - n_test
    elif shuffle:
        _, classes = checks.encode_labels(checks.check_vector(stratify, "stratify"))
        checks.check_same_length(X=order, stratify=classes)
        classes = classes[order]
        tested = _rank_in_class(classes) < _quotas(np.bincount(classes), n_test, rng)[classes]
    else:
        raise ValueError("A stratified split is shuffled. Pass shuffle=True or stratify=None.")
    return [take_rows(array, rows) for array in arrays for rows in (order[~tested], order[tested])]


class KFold:
    """Each of `n_splits` runs of rows is the test set once. Sizes differ by at most one."""

    def __init__(
        self, n_splits: int = 5, *, shuffle: bool = False, random_state: Any = None
    ) -> None:
        checks.check_number("n_splits", n_splits, 2, integer=True)
        checks.check_choice("shuffle", shuffle, (False, True))
        if random_state is not None and not shuffle:
            raise ValueError("random_state has no effect unless shuffle=True.")
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """The training rows and test rows of each fold."""
        count = count_rows(X=X, y=y)
        if self.n_splits > count:
            raise ValueError(
                f"{self.n_splits} folds need as many rows, but n_samples={count}. Use fewer folds."
            )
        strata = self._strata(count, y)
        order = (
            checks.make_rng(self.random_state).permutation(count)
            if self.shuffle
            else np.arange(count)
        )
        order = order[np.argsort(strata[order], kind="stable")]
        # Assign fold numbers in turn, then sort them within each stratum, as scikit-learn does.
        dealt = np.arange(count) % self.n_splits
        folds = np.empty(count, dtype=np.intp)
        folds[order] = dealt[np.lexsort((dealt, strata[order]))]
        return (
            (np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
            for fold in range(self.n_splits)
        )

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def _strata(self, count: int, y: Any) -> Ints:
        return np.zeros(count, dtype=np.intp)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({settings})"


class StratifiedKFold(KFold):
    """Folds that each have the whole table's mix of classes, as nearly as counts allow."""

    def _strata(self, count: int, y: Any) -> Ints:
        _, classes = checks.encode_labels(checks.check_vector(y))
        _, first_rows = np.unique(classes, return_index=True)
        return first_rows[classes]


class LeaveOneOut:
    """Each row in turn is the whole test set."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """The training rows and the test row of each fold."""
        rows = np.arange(count_rows(X=X, y=y))
        if len(rows) < 2:
            raise ValueError(f"Leaving one out needs at least 2 rows, but n_samples={len(rows)}.")
        return ((np.delete(rows, row), np.array([row])) for row in rows)

    def get_n_splits(self, X: Any, y: Any = None, groups: Any = None) -> int:
        return count_rows(X=X)

    def __repr__(self) -> str:
        return "LeaveOneOut()"


def count_rows(**arrays: Any) -> int:
    """The number of rows, which all the arrays that are given must share."""
    given = {name: _indexable(array, name) for name, array in arrays.items() if array is not None}
    if not given:
        raise ValueError("There is nothing to split. Pass at least one array.")
    checks.check_same_length(**given)
    return len(next(iter(given.values())))


def take_rows(array: Any, rows: Ints) -> Any:
    """Those rows of a list, array or data frame, as the same kind of thing."""
    if array is None:
        return None
    if hasattr(array, "iloc"):
        return array.iloc[rows]
    if isinstance(array, list | tuple | range):
        return [array[row] for row in rows]
    return array[rows] if isinstance(array, CodedTable) else np.asarray(array)[rows]


def _indexable(array: Any, name: str) -> Any:
    if hasattr(array, "iloc") or isinstance(array, list | tuple | range | CodedTable):
        return array
    array = checks.as_array(array, name)
    if array.ndim == 0:
        raise ValueError(f"{name} must be a list, array or data frame of rows.")
    return array


def _test_count(test_size: float, count: int) -> int:
    checks.check_number("test_size", test_size, 0, above=True)
    if isinstance(test_size, numbers.Integral):
        n_test = int(test_size)
    else:
        # As floats 0.07 × 100 is 7.000000000000001, which must not round up to 8.
        n_test = max(1, math.ceil(round(min(float(test_size), 1) * count, 9)))
    if n_test >= count:
        raise ValueError(
            f"test_size={test_size} leaves none of the {count} row(s) for training. "
            "Lower it, or add rows."
        )
    return n_test


def _rank_in_class(classes: Ints) -> Ints:
    """How many earlier rows have the same class."""
    sizes, by_class = np.bincount(classes), np.argsort(classes, kind="stable")
    ranks = np.empty_like(classes)
    ranks[by_class] = np.arange(len(classes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def _quotas(sizes: Ints, n_test: int, rng: np.random.Generator) -> Ints:
    """Each class's test rows, by largest remainder. A class keeps a training row if it can."""
    fair = sizes * n_test / sizes.sum()
    quotas = fair.astype(np.intp)
    while (missing := n_test - quotas.sum()) > 0:
        spare = sizes - quotas
        able = rng.permutation(np.flatnonzero(spare > (1 if spare.max() > 1 else 0)))
        quotas[able[np.argsort((quotas - fair)[able], kind="stable")[:missing]]] += 1
    return quotas
