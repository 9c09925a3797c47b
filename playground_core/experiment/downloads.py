"""Tables to download: the data in use, and any table with the model's predictions beside it."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from playground_core.checks import Array, Floats
from playground_core.cluster import cluster_name
from playground_core.experiment.dataset import Dataset
from playground_core.experiment.fit import Fit
from playground_core.experiment.steps import Fill
from playground_core.experiment.table import Column, Table

# A spreadsheet runs a text cell that starts with one of these.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Named = tuple[str, Sequence[Any] | Array]


def to_csv(columns: Iterable[Named]) -> str:
    names, cells = zip(*columns, strict=True)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_safe, names))
    writer.writerows(zip(*(map(_safe, column) for column in cells), strict=True))
    return text.getvalue()


def _safe(cell: Any) -> Any:
    if isinstance(cell, str):
        return "'" + cell if cell.startswith(FORMULA_STARTS) else cell
    if isinstance(cell, float):
        return "" if math.isnan(cell) else repr(float(cell)).removesuffix(".0")
    return cell


def data_csv(dataset: Dataset) -> str:
    """The features as the model gets them, the target, and each row's set."""
    columns: list[Named] = [(column.title, column.cells()) for column in dataset.features]
    if dataset.target is not None:
        columns.append((dataset.target.name, dataset.y.tolist()))
    sets = np.where(np.isin(np.arange(len(dataset)), dataset.test), "test", "train")
    return to_csv([*columns, ("set", sets.tolist())])


def predictions_csv(fit: Fit, table: Table, threshold: float | None, is_own: bool) -> str:
    """Every row of the table. One that lacks a feature gets no prediction, unless gaps are filled."""
    dataset = fit.dataset
    values = np.column_stack([_matched(feature, table) for feature in dataset.features])
    cells = [_cells(feature, table) for feature in dataset.features]
    usable = np.flatnonzero(~np.isnan(values).any(axis=1) | bool(fit.step(Fill)))
    if not len(usable):
        raise ValueError("Every row has a gap in a column that the model needs.")
    if dataset.is_text:
        X = cells[0]
    else:
        X = values if dataset.is_numeric else np.array(cells, dtype=object).T
    answers = fit.respond(X[usable])
    predicted = fit.decide(answers, threshold).tolist()

    def spread(rows: Array, found: Sequence[Any]) -> Array:
        column = np.full(len(table), None, dtype=object)
        column[rows] = found
        return column

    columns: list[Named] = [(column.name, _as_written(column)) for column in table]
    if is_own and dataset.task != "cluster":
        sets = ["train"] * len(dataset.train) + ["test"] * len(dataset.test)
        columns.append(("set", spread(dataset.rows[np.r_[dataset.train, dataset.test]], sets)))
    if dataset.task == "cluster":
        clusters = spread(usable, list(map(cluster_name, predicted)))
        if is_own:  # A border point's fitted cluster need not be its nearest.
            clusters[dataset.rows] = list(map(cluster_name, fit.model.labels_))
        columns.append(("cluster", clusters))
    else:
        columns.append((f"predicted {fit.names.target}", spread(usable, predicted)))
    if dataset.task == "classify" and fit.entry.gives_probabilities:
        for label, chances in zip(fit.labels, answers.T, strict=True):
            columns.append((f"P({label})", spread(usable, chances.round(6).tolist())))
    kept = np.setdiff1d(np.arange(len(table)), table.erased).astype(int)
    return to_csv((name, np.asarray(column, dtype=object)[kept]) for name, column in columns)


def _twin(feature: Column, table: Table) -> Column:
    """The table's column of that name, in any letter case."""
    folded = {column.name.casefold(): column for column in table}
    column = table.by_name.get(feature.name) or folded.get(feature.name.casefold())
    if column is None:
        raise ValueError(f"The file has no column named {feature.name}, which the model needs.")
    if column.filled and (column.is_number, bool(column.origin)) != (
        feature.is_number,
        bool(feature.origin),
    ):
        raise ValueError(
            f"In this file {column.name} holds a {column.kind}, but the model learnt it as a "
            f"{feature.kind}. Write it the same way in both."
        )
    return column


def _matched(feature: Column, table: Table) -> Floats:
    column = _twin(feature, table)
    if not column.origin:
        return column.values
    return column.values + (np.datetime64(column.origin) - np.datetime64(feature.origin)).astype(
        int
    )


def _cells(feature: Column, table: Table) -> Array:
    column = _twin(feature, table)
    if feature.categories is None:
        return _matched(feature, table)
    # "Male" in one file is "male" in the other.
    known = {name.casefold(): name for name in feature.categories} | {
        n: n for n in feature.categories
    }
    names = tuple(
        known.get(name, known.get(name.casefold(), name)) for name in column.categories or ()
    )
    return Column(column.name, column.values, names).cells()


def _as_written(column: Column) -> Sequence[Any] | Array:
    return list(map(column.show, column.values)) if column.origin else column.cells()
