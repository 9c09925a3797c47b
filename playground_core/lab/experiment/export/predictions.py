"""A table to download, with the model's predictions beside its own cells."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground_core.cluster import cluster_name
from playground_core.explanation.phrases import counted, listed
from playground_core.lab.experiment.dataset.steps import OTHER, Fill
from playground_core.lab.experiment.export.downloads import Named, set_names, to_csv
from playground_core.lab.experiment.export.second_file import (
    Meanings,
    features_of,
    unseen_categories,
    with_meanings,
)
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.lab.experiment.tables.upload import Upload
from playground_core.validation.checks import Array, Bools, Ints
from playground_core.validation.refusal import Refusal

_ROWS_AT_ONCE = 5000
_NO_FILE: tuple[list, list, Ints, dict] = ([], [], np.empty(0, np.intp), {})


@dataclass(frozen=True, eq=False)
class Predictions:
    table: Table
    # The file that the table's rows come from, apart from any that were drawn.
    upload: Upload | None
    added: Sequence[Named]
    notes: Sequence[str]
    # The rows that have a prediction, and the model's unrounded answers for them.
    answered: Ints
    responses: Array
    # The rows to list, if they are ranked.
    order: Ints | None = None

    @property
    def rows(self) -> Ints:
        if self.order is not None:
            return self.order
        return np.setdiff1d(np.arange(len(self.table)), self.table.erased).astype(np.intp)

    @property
    def decimal(self) -> str:
        return self.upload.read_with["decimal"] if self.upload else "."

    def laid_out(self) -> tuple[list[Named], Ints]:
        """The user's cells as they wrote them, then the predictions, and each table row's place.

        Rows and columns that the reader left out are there too, with no prediction.
        """
        names, columns, places, positions = self.upload.written() if self.upload else _NO_FILE
        n_read, n_written = len(places), len(columns[0]) if columns else 0
        count = n_written + len(self.table) - n_read
        places = np.r_[places, n_written:count].astype(np.intp)
        own = list(zip(names, columns, strict=True))
        if count > n_written:
            own = [(name, _spread(count, np.arange(n_written), cells)) for name, cells in own]
        for column, before in zip(self.table, self.table.unmoved or self.table, strict=True):
            if column.name not in positions:
                own.append((column.name, np.full(count, None, object)))
            is_moved = (column.values != before.values) & ~np.isnan(column.values)
            if len(new := np.flatnonzero(is_moved | (np.arange(len(places)) >= n_read))):
                name, cells = own[at := positions.get(column.name, -1)]
                own[at] = name, (cells := np.array(cells, object))
                cells[places[new]] = _shown(column.take(new))
        added = [(name, _spread(count, places, cells)) for name, cells in self.added]
        return [*own, *added], places

    def csv(self) -> Iterator[str]:
        columns, places = self.laid_out()
        if self.order is not None:
            return to_csv(columns, places[self.order], self.decimal)
        erased = np.setdiff1d(places, places[self.rows])
        return to_csv(columns, np.setdiff1d(np.arange(len(columns[0][1])), erased), self.decimal)


def _shown(column: Column) -> Array:
    if column.origin:
        return np.array(list(map(column.show, column.values)), dtype=object)
    return column.cells().astype(object)


def predict_own(
    fit: Fit, threshold: float | None, table: Table, upload: Upload | None
) -> Predictions:
    """Predicts every row of the model's own table, and says if it is a training or a test row."""
    if fit.dataset.distances is not None:  # The user may have typed only a triangle of it.
        assert fit.dataset.row_names is not None
        table, upload = Table((fit.dataset.row_names, *fit.dataset.given)), None
    fit = fit.as_given
    dataset = fit.dataset
    features = [table[feature.name] for feature in dataset.features]
    answers, notes, raw = _answers(fit, threshold, features, np.ones(len(table), bool))
    if dataset.task == "cluster":  # A border point's fitted cluster need not be its nearest.
        answers[0][1][dataset.rows] = list(map(cluster_name, fit.model.labels_))
    else:
        answers.insert(0, ("set", _spread(len(table), dataset.rows, set_names(dataset))))
    return Predictions(table, upload, apart_from(table.by_name, answers), notes, *raw)


def predict_second(
    fit: Fit, threshold: float | None, upload: Upload, meanings: Meanings
) -> Predictions:
    """Predicts the rows of a second file, except those with a category that the model never saw."""
    fit = fit.as_given
    features = with_meanings(features_of(upload, fit.dataset), meanings)
    known = np.ones(len(upload.table), bool)
    found = unseen_categories(features, fit.dataset)
    for unseen in (one for one in found if one.feature not in fit.pooled):
        column = next(column for column in features if column.name == unseen.feature)
        codes = [at for at, name in enumerate(column.categories or ()) if name in unseen.counts]
        known &= ~np.isin(column.values, codes)
    if not known.any():
        raise Refusal("Every row has a category that the model never saw. Say what each one means.")
    answers, notes, raw = _answers(fit, threshold, features, known)
    if count := int(np.sum(~known)):
        notes.insert(0, f"No prediction for {counted(count, 'row')} with an unseen category.")
    if pooled := [one.feature for one in found if one.feature in fit.pooled]:
        notes.append(f"Unseen categories of {listed(pooled, 4)} count as “{OTHER}”.")
    notes += _beyond_training(fit, features)
    return Predictions(upload.table, upload, apart_from(upload.table.by_name, answers), notes, *raw)


def _answers(
    fit: Fit, threshold: float | None, features: Sequence[Column], wanted: Bools
) -> tuple[list[Named], list[str], tuple[Ints, Array]]:
    dataset, fills = fit.dataset, bool(fit.step(Fill))
    has_missing = wanted & np.any([np.isnan(column.values) for column in features], axis=0)
    rows = np.flatnonzero(wanted & (fills | dataset.keeps_missing | ~has_missing))
    if not len(rows):
        raise Refusal("Every row has a missing value in a column that the model needs.")

    def respond(block: Ints) -> Array:
        values = np.column_stack([column.values[block] for column in features])
        return fit.respond(replace(dataset, features=tuple(features)).inputs(values))

    blocks = np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE)
    responses = np.concatenate(list(map(respond, blocks)))
    predicted = fit.decide(responses, threshold)
    found: list[tuple[str, Any]] = [(f"predicted {dataset.target_title}", predicted)]
    if dataset.task == "cluster":
        found = [("cluster", list(map(cluster_name, predicted)))]
    elif dataset.task == "classify" and fit.entry.gives_probabilities:
        found += zip((f"P({label})" for label in fit.labels), responses.T.round(6), strict=True)
    count = counted(int(has_missing.sum()), "row")
    note = (
        f"No prediction for {count} with a missing value. To get one, set Missing values to Fill."
    )
    if fills:
        note = f"Missing values in {count} were filled in from the training rows."
    elif dataset.keeps_missing:
        note = f"Missing values in {count} were given to the model as they are."
    answers = [(name, _spread(len(wanted), rows, values)) for name, values in found]
    notes = list(filter(None, [note if has_missing.any() else "", fit.balance_note]))
    return answers, notes, (rows, responses)


def _spread(count: int, rows: Ints, values: Any) -> Array:
    is_numeric = isinstance(values, np.ndarray) and values.dtype.kind == "f"
    column = np.full(count, np.nan) if is_numeric else np.full(count, None, dtype=object)
    column[rows] = values
    return column


def _beyond_training(fit: Fit, features: Sequence[Column]) -> list[str]:
    outside = {}
    for learnt, column in zip(fit.dataset.features, features, strict=True):
        if learnt.is_number:
            low, high = learnt.take(fit.dataset.train).distinct[[0, -1]]
            if (rows := (column.values < low) | (column.values > high)).any():
                outside[f"{learnt.name} ({learnt.show(low)} to {learnt.show(high)})"] = rows
    if not outside:
        return []
    count = counted(int(np.any(list(outside.values()), axis=0).sum()), "row")
    return [
        f"The model extrapolates for {count} outside the training range of {listed(outside, 4)}."
    ]


def apart_from(taken: Collection[str], columns: Sequence[Named]) -> list[Named]:
    """The columns, renamed if their names are taken."""

    def free(name: str) -> str:
        return free(f"{name} (model)") if name in taken else name

    return [(free(name), cells) for name, cells in columns]
