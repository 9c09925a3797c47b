"""Tables to download: the data in use, and any table with the model's predictions beside it."""

import csv
import io
import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from playground_core.checks import Array, Ints
from playground_core.cluster import cluster_name
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.fit import Fit
from playground_core.lab.experiment.steps import Fill
from playground_core.lab.experiment.table import Column, Table, as_text
from playground_core.refusal import Refusal

# A spreadsheet would run such a text as a formula, so it gets an apostrophe. So does one that
# seems to have had it already, so that taking one off always gives the text back.
FORMULA = re.compile(r"'*[=+@\t\r\n-]")
_ROWS_AT_ONCE = 2000

Named = tuple[str, Array]


def to_csv(columns: Iterable[Named], rows: Ints) -> str:
    names, cells = zip(*columns, strict=True)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_safe, names))
    for block in np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE):
        writer.writerows(
            zip(*(map(_safe, column[block].tolist()) for column in cells), strict=True)
        )
    return text.getvalue()


def _safe(cell: Any) -> Any:
    if isinstance(cell, str):
        return "'" + cell if FORMULA.match(cell) else cell
    if isinstance(cell, float):
        return "" if math.isnan(cell) else as_text(cell)
    return cell


def data_csv(dataset: Dataset) -> str:
    """The features as the model gets them, the target, and each row's set."""
    columns = [(column.title, column.cells()) for column in dataset.features]
    if dataset.target is not None:
        columns.append((dataset.target.title, dataset.y))
    return to_csv([*columns, ("set", _sets(dataset))], np.arange(len(dataset)))


def _sets(dataset: Dataset) -> Array:
    return np.where(np.isin(np.arange(len(dataset)), dataset.test), "test", "train")


def predictions_csv(fit: Fit, table: Table, threshold: float | None, is_own: bool) -> str:
    """Every row of the table. One that lacks a feature gets no answer, unless gaps are filled.

    `is_own` says that it is the table that the model was fitted to.
    """
    dataset = fit.dataset
    features = [_as_learnt(feature, table) for feature in dataset.features]
    complete = np.all([~np.isnan(column.values) for column in features], axis=0)
    usable = np.flatnonzero(complete | bool(fit.step(Fill)))
    if not len(usable):
        raise Refusal("Every row has a gap in a column that the model needs.")
    cells = [column.take(usable).cells() for column in features]
    answers = fit.respond(cells[0] if dataset.is_text else np.column_stack(cells))
    predicted = fit.decide(answers, threshold)

    def spread(rows: Ints, found: Any) -> Array:
        column = np.full(len(table), None, dtype=object)
        column[rows] = found
        return column

    columns = [(column.name, _as_written(column)) for column in table]
    if dataset.task == "cluster":
        clusters = spread(usable, list(map(cluster_name, predicted)))
        if is_own:  # A border point's fitted cluster need not be its nearest.
            clusters[dataset.rows] = list(map(cluster_name, fit.model.labels_))
        columns.append(("cluster", clusters))
    else:
        if is_own:
            columns.append(("set", spread(dataset.rows, _sets(dataset))))
        columns.append((f"predicted {fit.names.target}", spread(usable, predicted)))
    if dataset.task == "classify" and fit.entry.gives_probabilities:
        for label, chances in zip(fit.labels, answers.T, strict=True):
            columns.append((f"P({label})", spread(usable, chances.round(6))))
    return to_csv(columns, np.setdiff1d(np.arange(len(table)), table.erased).astype(np.intp))


def _as_learnt(feature: Column, table: Table) -> Column:
    """The table's column for that feature, in the feature's own units and spelling."""
    folded = {column.name.casefold(): column for column in table}
    column = table.by_name.get(feature.name) or folded.get(feature.name.casefold())
    if column is None:
        raise Refusal(f"The file has no column named {feature.name}, which the model needs.")
    if not column.filled:
        return Column(column.name, column.values, feature.categories)
    if feature.categories is not None and not column.origin:
        return _respelt(column, feature.categories)
    if column.kind != feature.kind:
        raise Refusal(
            f"In this file {column.name} holds a {column.kind}, but the model learnt it as a "
            f"{feature.kind}. Write it the same way in both."
        )
    if len({one.unit.casefold().rstrip("s.") or one.unit for one in (column, feature)} - {""}) > 1:
        raise Refusal(
            f"In this file {column.name} is in {column.unit}, but the model learnt it in "
            f"{feature.unit}. Use one unit in both."
        )
    shift = feature.parse(column.origin) if column.origin else 0
    return Column(column.name, column.values + shift)


def _respelt(column: Column, known: tuple[str, ...]) -> Column:
    """One file's "Male" is the other's "male", and its category "3" the other's number 3."""
    spellings = {name.casefold(): name for name in known} | {name: name for name in known}
    names = column.categories or map(as_text, column.distinct)
    respelt = (spellings.get(name) or spellings.get(name.casefold(), name) for name in names)
    codes = column.ranks() if column.is_number else column.values
    return Column(column.name, codes, tuple(respelt))


def _as_written(column: Column) -> Array:
    if column.origin:
        return np.array(list(map(column.show, column.values)), dtype=object)
    return column.cells()
