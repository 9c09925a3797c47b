"""Finds columns that leak the target: they are worked out from it, or are known only afterwards."""

from collections.abc import Sequence

import numpy as np

from playground_core import metrics
from playground_core.lab.experiment.columns.pairs import balanced_rows, sample_rows
from playground_core.lab.experiment.columns.strength import explained_share
from playground_core.lab.experiment.tables.table import MAX_CLASSES, Column
from playground_core.resources import progress
from playground_core.trees import DecisionTreeClassifier
from playground_core.validation.checks import Floats, Ints

# On fewer rows, or with fewer in a class or a category, a column can be right by luck.
_MIN_ROWS = 20
_MIN_EACH = 5
_SAMPLE_ROWS = 1000
_BALANCED_ACCURACY = 0.99
_R2 = 0.995
_R2_OF_A_SUM = 0.999
_MAX_TERMS = 60
_LUCK = 1e-6
# A threshold leaves no wider a space in the target than this many times the spaces beside it.
_WIDEST_SPACE = 10


def leaking_columns(columns: Sequence[Column], target: Column, train: Ints) -> dict[str, str]:
    """The reason for each column that leaks the target, by its name.

    Only the rows in `train` are read, and the target must be known there. Classes are categories.
    """
    truth = target.values[train]
    if len(train) < _MIN_ROWS or not np.ptp(truth):
        return {}
    if target.is_number:
        rows = train[sample_rows(len(train), _SAMPLE_ROWS)]
    else:
        rows = train[balanced_rows(truth, _SAMPLE_ROWS)]
    columns, target = [column.take(rows) for column in columns], target.take(rows)
    found = {column.name: reason for column in columns if (reason := _leak(column, target))}
    if target.is_number:
        found |= _parts([column for column in columns if column.name not in found], target)
    return found


def _leak(column: Column, target: Column) -> str:
    progress.checkpoint(0)
    is_missing = np.isnan(column.values)
    if target.is_number and _is_another_form(column, target.values):
        return f"it is {target.name} in another form"
    if not target.is_number and _gives_the_class(column, target.values):
        return f"it alone gives {target.name}"
    if (numbers := _as_numbers(target)) is not None:
        if _is_a_threshold(column.values, numbers):
            return f"it is {target.name} cut into ranges"
        if _is_a_threshold(is_missing.astype(float), numbers):
            return f"whether it is filled in depends on {target.name}"
    if not target.is_number and _is_filled_by_class(is_missing, target.values):
        return f"whether it is filled in depends on {target.name}"
    return ""


def _as_numbers(target: Column) -> Floats | None:
    """The target's values, if they have an order: numbers, or three or more numbered classes."""
    classes = target.categories
    is_numbered = classes is not None and len(classes) > 2 and isinstance(classes[0], int)
    return target.values if classes is None or is_numbered else None


def _is_another_form(column: Column, truth: Floats) -> bool:
    """Whether each category has one value, or the numbers lie on a line or in the same order."""
    known = ~np.isnan(column.values)
    values, truth = column.values[known], truth[known]
    if len(values) < _MIN_ROWS or not np.ptp(values) or not np.ptp(truth):
        return False
    _, groups = np.unique(values, return_inverse=True)
    if not column.is_number:
        is_grouped = _MIN_EACH * (groups.max() + 1) <= len(groups)
        return is_grouped and explained_share(truth[:, None], groups) >= _R2
    ranks = [np.searchsorted(np.sort(part), part).astype(float) for part in (values, truth)]
    return any(
        np.corrcoef([(part - part.min()) / np.ptp(part) for part in pair])[0, 1] ** 2 >= _R2
        for pair in ((values, truth), ranks)
    )


def _gives_the_class(column: Column, truth: Floats) -> bool:
    """Whether a tree with a leaf for each class, and one to spare, gets nearly every row right."""
    _, codes, counts = np.unique(truth, return_inverse=True, return_counts=True)
    rows = (counts[codes] >= _MIN_EACH) & ~np.isnan(column.values)
    places, truth = column.ranks()[rows, None], truth[rows]
    classes, codes, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    n_classes = len(classes)
    is_grouped = column.is_number or _MIN_EACH * column.n_distinct <= len(truth)
    if n_classes < 2 or len(truth) < _MIN_ROWS or not is_grouped:
        return False
    # Most columns fail one of two quick tests, which saves growing a tree for each.
    recalls = np.zeros((column.n_distinct, n_classes))
    np.add.at(recalls, (places[:, 0].astype(int), codes), 1)
    if (recalls / sizes).max(axis=1).sum() / n_classes < _BALANCED_ACCURACY - 1e-9:
        return False  # Not even a leaf for each value would be right often enough.
    in_order = truth[np.lexsort((truth, places[:, 0]))]
    if column.is_number and np.count_nonzero(np.diff(in_order)) > n_classes + 0.1 * len(truth):
        return False
    X = places if column.is_number else places.astype(str)
    tree = DecisionTreeClassifier(max_leaf_nodes=n_classes + 1).fit(X, truth)
    return metrics.balanced_accuracy_score(truth, tree.predict(X)) >= _BALANCED_ACCURACY


def _is_a_threshold(values: Floats, truth: Floats) -> bool:
    """Whether each value has a range of the target to itself, and the ranges touch.

    A real effect can part the rows too, but it then leaves a space between them.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) > MAX_CLASSES or len(common := distinct[counts >= _MIN_EACH]) < 2:
        return False
    parts = [truth[values == value] for value in common]
    ranges = np.array(sorted((part.min(), part.max()) for part in parts))
    spaces = ranges[1:, 0] - ranges[:-1, 1]
    if (spaces < 0).any() or (ranges[:, 0] == ranges[0, 0]).sum() > 1:
        return False
    if (spaces == 0).any() and len(np.unique(truth)) <= MAX_CLASSES:
        return False  # A shared value is then a real overlap, and not the effect of rounding.
    seen = np.unique(truth)
    steps, cuts = np.diff(seen), np.searchsorted(seen, ranges[:-1, 1])
    usual = np.array([np.median(steps[max(cut - 5, 0) : cut + 6]) for cut in cuts])
    return len(seen) > 2 and bool((spaces <= _WIDEST_SPACE * usual).any())


def _is_filled_by_class(is_missing: np.ndarray, truth: Floats) -> bool:
    """Whether only one class has a value there, or only one class usually lacks it."""
    for rows, min_share in (~is_missing, 0.0), (is_missing, 0.5):
        if len(np.unique(truth[rows])) != 1:
            continue
        in_class = truth == truth[rows][0]
        if rows[in_class].mean() > min_share and in_class.mean() ** rows.sum() < _LUCK:
            return True
    return False


def _parts(columns: Sequence[Column], target: Column) -> dict[str, str]:
    """The columns that the target is a sum or a product of."""
    numbers = [c for c in columns if c.is_number and c.filled >= 0.8 * len(c.values)]
    positive = [c for c in numbers if c.distinct[0] > 0] if target.distinct[0] > 0 else []
    if names := _terms(numbers, target.values, rounding=_rounding(target.values)):
        return dict.fromkeys(names, f"{target.name} is a sum, and this is one of its terms")
    logs = [Column(column.name, np.log(column.values)) for column in positive]
    names = _terms(logs, np.log(target.values), rounding=0) if logs else []
    return dict.fromkeys(names, f"{target.name} is a product, and this is one of its factors")


def _rounding(values: Floats) -> float:
    """The size of the last decimal place that the values use."""
    is_round = (np.allclose(values, values.round(d), rtol=1e-12, atol=0) for d in range(12))
    return 10.0 ** -next((digits for digits, found in enumerate(is_round) if found), 12)


def _terms(columns: Sequence[Column], truth: Floats, rounding: float) -> list[str]:
    """The columns in a linear fit that is exact, or nearly exact with weights of one size."""
    if len(columns) < 2:
        return []
    X = np.column_stack([column.values for column in columns])
    complete = ~np.isnan(X).any(axis=1)
    X, truth = X[complete], truth[complete]
    if len(X) < max(_MIN_ROWS, 2 * X.shape[1]) or not np.ptp(truth):
        return []
    sizes, size = np.ptp(X, axis=0) + (np.ptp(X, axis=0) == 0), np.ptp(truth)
    X, truth = (X - X.mean(axis=0)) / sizes, (truth - truth.mean()) / size
    least_error = _errors(X, truth).var()
    if least_error > (1 - _R2_OF_A_SUM) * truth.var():
        return []
    terms = _fewest_columns(X, truth, 1.5 * least_error + 1e-20)
    slopes = np.linalg.lstsq(X[:, terms], truth)[0] / sizes[terms]
    is_plain_sum = len(terms) > 1 and np.ptp(np.abs(slopes)) < 0.05 * np.abs(slopes).max()
    if not is_plain_sum and np.abs(_errors(X[:, terms], truth)).max() > rounding / size + 1e-9:
        return []
    # If the target is itself a part, it is the total less the other parts. The total leaks it.
    if is_plain_sum and np.count_nonzero(slopes > 0) == 1 and len(terms) > 2:
        terms = [terms[int(slopes.argmax())]]
    return [columns[at].name for at in terms]


def _errors(X: Floats, truth: Floats) -> Floats:
    return truth - X @ np.linalg.lstsq(X, truth)[0]


def _fewest_columns(X: Floats, truth: Floats, max_error: float) -> list[int]:
    """The positions of columns that fit within that error variance, none of which can be spared."""
    terms: list[int] = []
    rest, errors = X, truth
    while errors.var() > max_error and len(terms) < min(X.shape[1], _MAX_TERMS):
        lengths = np.linalg.norm(rest, axis=0)
        at = int(np.argmax(np.abs(errors @ rest) / np.where(lengths > 1e-9, lengths, np.inf)))
        direction = rest[:, at] / (lengths[at] or 1)
        rest = rest - np.outer(direction, direction @ rest)
        errors = errors - direction * (direction @ errors)
        terms.append(at)
    for at in list(terms):
        others = [other for other in terms if other != at]
        if others and _errors(X[:, others], truth).var() <= max_error:
            terms = others
    return terms
