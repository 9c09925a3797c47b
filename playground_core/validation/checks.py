"""Input checks shared by every estimator, transformer and metric.

A few messages keep phrases that scikit-learn's estimator checks look for.
"""

import datetime
import math
import numbers
import sys
import warnings
from collections.abc import Collection, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground_core.validation.advice import SCALE, Advice
from playground_core.validation.coded import CodedTable
from playground_core.validation.refusal import Refusal

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

# Squares of larger values, summed over many rows, would overflow a float.
LARGEST_VALUE = 1e150
# Squares of smaller differences, or of their reciprocals, could leave the range of a float.
SMALLEST_SPREAD = 1e-100
_CHOICE_TYPES = str | int | None | numbers.Number | np.bool_
_TIMES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)


class CellTypeError(ValueError, TypeError):
    """A cell is neither a number nor text."""


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`."""


def sklearn_twin(name: str, ours: type) -> Any:
    """scikit-learn's exception of that name if it is already loaded, so its tools catch it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, ours)


def as_array(values: Any, name: str) -> Array:
    """The values as an array in which numbers stay numbers, even in a list that also holds text."""
    if hasattr(values, "toarray"):
        raise CellTypeError(f"{name} is sparse, which is not supported. Pass {name}.toarray().")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"The rows of {name} differ in length. Make them all equal.") from error
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers.")
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        cells = np.asarray(values, dtype=object)
        if not all(isinstance(cell, str) for cell in cells.flat):
            return cells
    return array


def as_table(X: Any, name: str = "X") -> Any:
    """X as a non-empty 2-D array of any type. A coded table stays coded."""
    table = X if isinstance(X, CodedTable) else as_array(X, name)
    if table.ndim != 2:
        raise ValueError(
            f"{name} must be a table of rows and columns, but has {table.ndim} dimension(s). "
            "Reshape your data: one feature is [[1], [2]], and one row is [[1, 2]]."
        )
    for size, noun in zip(table.shape, ("sample", "feature"), strict=True):
        if size == 0:
            raise ValueError(
                f"{name} has 0 {noun}(s) (shape={table.shape}) while a minimum of 1 is required."
            )
    return table


def is_missing(cell: Any) -> bool:
    """True for None, NaN and pandas' own missing values."""
    if isinstance(cell, float | np.floating):
        return math.isnan(cell)
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return bool(np.isnat(cell))
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def finite_floats(array: Array, name: str) -> Floats:
    """The array as float64, refusing text, dates, NaN and infinity."""
    if _holds_times(array):
        # As numbers they would count whichever unit the dtype happens to have.
        raise CellTypeError(
            f"{name} holds dates or durations. Give them as numbers in one unit, such as "
            '(dates - start) / np.timedelta64(1, "D").'
        )
    try:
        floats = array.astype(np.float64, copy=False)
    except ValueError as error:
        raise ValueError(
            f"{name} must hold numbers ({error}). Encode text columns with OneHotEncoder."
        ) from error
    except TypeError as error:
        if any(is_missing(cell) for cell in array.flat):
            raise _missing_error(name) from error
        raise CellTypeError(
            f"{name} must hold numbers ({error}). Encode categories with OneHotEncoder."
        ) from error
    if floats.size and not -LARGEST_VALUE <= floats.min() <= floats.max() <= LARGEST_VALUE:
        if not np.isfinite(floats).all():
            raise _missing_error(name)
        raise Refusal(f"{name} has values beyond ±1e150, too large to square. Rescale them.")
    return floats


def _holds_times(array: Array) -> bool:
    if array.dtype.kind == "O":
        return any(issubclass(kind, _TIMES) for kind in set(map(type, array.flat)))
    return array.dtype.kind in "mM"


def _missing_error(name: str) -> ValueError:
    return ValueError(f"{name} contains NaN or infinity. Drop those rows or impute the values.")


def check_matrix(X: Any, name: str = "X") -> Floats:
    """X as finite float64, shaped (rows, features). It may be the caller's array: never edit it."""
    table = as_table(X, name)
    if table.dtype.kind in "biuf":
        return finite_floats(table, name)
    columns = (finite_floats(cells, column_label(X, at, name)) for at, cells in enumerate(table.T))
    return np.column_stack(list(columns))


def check_spread(matrix: Floats, X: Any = None) -> None:
    """Refuse a column that varies, but by too little to square. X may have the columns' names."""
    # Two floats can differ by so little only if they are near zero.
    if min(map(abs, matrix[0].tolist())) > 1e20 * SMALLEST_SPREAD:
        return
    spreads = np.ptp(matrix, axis=0)
    if len(tiny := np.flatnonzero((spreads > 0) & (spreads < SMALLEST_SPREAD))):
        cause = f"{column_label(X, tiny[0])} varies by less than 1e-100, too little to square."
        raise Refusal(Advice(cause, SCALE))


def column_label(X: Any, at: int, name: str = "X") -> str:
    """A column's name for a message: its name in a data frame, or else its number from 1."""
    return f"Column {repr(str(X.columns[at])) if hasattr(X, 'columns') else at + 1} of {name}"


def check_vector(y: Any, name: str = "y") -> Array:
    """y as a non-empty 1-D array of any type, with no missing values."""
    if y is None:
        raise ValueError(f"This requires {name} to be passed, but the target {name} is None.")
    vector = as_array(y, name)
    if vector.ndim == 2 and vector.shape[1] == 1:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected. It was flattened.",
            sklearn_twin("DataConversionWarning", UserWarning),
            stacklevel=4,
        )
        vector = vector[:, 0]
    if vector.ndim != 1 or not len(vector):
        raise ValueError(f"{name} must hold one value per row, but has shape {vector.shape}.")
    if vector.dtype.kind in "fmM" and np.count_nonzero(np.isfinite(vector)) < len(vector):
        raise _missing_error(name)
    is_mixed = vector.dtype.kind == "O" and set(map(type, vector)) != {str}
    if is_mixed and any(is_missing(cell) for cell in vector):
        raise _missing_error(name)
    return vector


def check_values(y: Any, name: str = "y") -> Floats:
    """y as a finite float64 vector."""
    return finite_floats(check_vector(y, name), name)


def check_same_length(**arrays: Sized) -> None:
    lengths = {name: len(array) for name, array in arrays.items()}
    if len(set(lengths.values())) > 1:
        found = " and ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"The numbers of rows differ: {found}. Give one value for each row.")


def encode_labels(labels: Array) -> tuple[Array, Ints]:
    """The distinct labels in sorted order, and each row's position among them."""
    if labels.dtype.kind != "O":
        return _encode_by_search(labels)
    cells = labels.tolist()
    # Numbers sort before text, so that a mixture still has an order.
    distinct = sorted(set(cells), key=lambda label: (isinstance(label, str), label))
    position = {label: index for index, label in enumerate(distinct)}
    codes = np.fromiter(map(position.__getitem__, cells), np.intp, len(cells))
    return np.array(distinct, dtype=object), codes


def _encode_by_search(labels: Array) -> tuple[Array, Ints]:
    """`np.unique` with the inverse, but several times faster, as it sorts only the values."""
    ordered = labels.copy()
    ordered.sort()
    distinct = np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
    return distinct, distinct.searchsorted(labels)


def check_classes(y: Any) -> tuple[Array, Ints]:
    """`encode_labels` for a classifier's target, which needs at least two discrete classes."""
    classes, codes = encode_labels(check_vector(y))
    if any(isinstance(label, float) and not label.is_integer() for label in classes.tolist()):
        raise ValueError(
            "Unknown label type: the target holds continuous numbers, not classes. "
            "Use a regressor (the Regress page), or write the labels as text."
        )
    if len(classes) < 2:
        raise Refusal(
            f"The target has only one class ({classes[0]}). A classifier needs at least two."
        )
    return classes, codes


def check_choice(name: str, value: Any, options: Collection[Any]) -> None:
    if not isinstance(value, _CHOICE_TYPES) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


def check_number(
    name: str,
    value: Any,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    integer: bool = False,
    above: bool = False,
) -> None:
    """Require a finite low ≤ value ≤ high, or low < value with `above`."""
    # The built-in types come first because the abstract ones are slow to test.
    kind = (int, numbers.Integral) if integer else (float, int, numbers.Real)
    number: Any = value
    if isinstance(value, kind) and not isinstance(value, bool) and abs(number) < math.inf:
        past_low = number > low if above else number >= low
        if past_low and number <= high:
            return
    wanted = "a whole number" if integer else "a number"
    if low > -math.inf:
        wanted += f" above {low:g}" if above else f" of at least {low:g}"
    if high < math.inf:
        wanted += f", at most {high:g}"
    raise ValueError(f"{name} must be {wanted}, not {value!r}.")


def check_priors(name: str, given: Any, counts: Array) -> Floats:
    """Each class's share of the `counts`, unless the parameter `name` gives the priors."""
    if given is None:
        return counts / counts.sum()
    priors = check_values(given, name).copy()
    if len(priors) != len(counts) or priors.min() < 0 or not np.isclose(priors.sum(), 1):
        raise Refusal(
            f"{name} must give a probability for each of the {len(counts)} classes, "
            "and they must add up to 1."
        )
    return priors


def make_rng(random_state: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"random_state must be None or a whole number of at least 0, not {random_state!r}."
        ) from error
