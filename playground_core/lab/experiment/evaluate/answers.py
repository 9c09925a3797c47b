"""Predictions made elsewhere: a column of true values, and one of predictions or scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground_core.lab.experiment.columns.identifiers import is_named_identifier, name_words
from playground_core.lab.experiment.tables.table import MAX_CLASSES, Column, Table, as_text
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

_TRUTH_WORDS = {"truth", "true", "actual", "observed", "real", "gold", "target", "label", "y"}
_ANSWER_WORDS = {
    *("pred", "predicted", "prediction", "predictions", "ypred", "yhat", "hat", "ŷ", "guess"),
    *("forecast", "fitted", "estimate", "output", "answer"),
    *("score", "scores", "prob", "proba", "probability", "confidence", "p"),
}
_POSITIVE_WORDS = {"1", "+1", "+", "yes", "y", "true", "t", "positive", "pos", "p", "spam"}
# Squares of errors between these sizes neither overflow nor vanish.
_SMALLEST, _LARGEST = 1e-100, 1e100


def guess_columns(table: Table) -> tuple[str, str]:
    """The names of the true and predicted columns, guessed by name or order. Blank if unclear."""
    columns = [c for c in table if c.filled and not is_named_identifier(c)]
    answers = [c for c in columns if _ANSWER_WORDS.intersection(name_words(c.name))]
    others = [c for c in columns if c not in answers]
    truths = [c for c in others if _TRUTH_WORDS.intersection(name_words(c.name))]
    if answers and others:
        return (truths or others[-1:])[0].name, answers[0].name
    if len(columns) != 2:
        return (truths[0].name if truths else ""), ""
    truth, given = columns
    if truth not in truths and (given in truths or len(given.distinct) == 2 < len(truth.distinct)):
        truth, given = given, truth
    return truth.name, given.name


@dataclass(frozen=True, eq=False)
class Answers:
    """The rows that have both values. `rows` are their positions in the table."""

    truth: Column
    given: Column
    rows: Ints
    n_missing: int

    @classmethod
    def of(cls, table: Table, truth: str, given: str) -> "Answers":
        if truth == given:
            raise Refusal("The true values and the predictions are the same column. Choose two.")
        present = np.setdiff1d(np.arange(len(table)), table.erased).astype(np.intp)
        pair = table[truth], table[given]
        rows = present[~np.isnan(pair[0].values[present] + pair[1].values[present])]
        if not len(rows):
            raise Refusal(f"No row has both {truth} and {given}. Fill them in, or choose others.")
        return cls(pair[0].take(rows), pair[1].take(rows), rows, len(present) - len(rows))

    @cached_property
    def likely_kind(self) -> str:
        truth, given = self.truth, self.given
        values = np.union1d(truth.distinct, given.distinct)
        if not given.is_number:
            return "classes"
        if not truth.is_number:
            return "scores" if len(truth.distinct) == 2 else "classes"
        if not truth.is_whole:
            return "amounts"
        if len(truth.distinct) == 2 and (len(self.rows) > 3 or np.abs(truth.distinct).max() == 1):
            return "classes" if len(values) == 2 else "scores"
        # Class labels repeat, and the values of a numeric target seldom do.
        repeat = len(values) <= min(max(0.6 * len(self.rows), 2), MAX_CLASSES)
        return "classes" if given.is_whole and repeat else "amounts"

    def classes(self) -> tuple[Ints, Ints, list[str]]:
        """The true and predicted classes, as positions in the list of names, and that list."""
        for column in self.truth, self.given:
            _check_classes(column)
        names = list(dict.fromkeys([*_labels(self.truth), *_labels(self.given)]))
        if len(names) > MAX_CLASSES:
            raise Refusal(
                f"The two columns hold {len(names)} classes between them, and the limit is "
                f"{MAX_CLASSES}. Check that they use the same labels."
            )
        truth, given = (
            np.array([names.index(label) for label in _labels(column)])[column.ranks().astype(int)]
            for column in (self.truth, self.given)
        )
        return truth, given, names

    def scores(self) -> tuple[Ints, Floats, list[str]]:
        """The truth as positions among its two classes, the scores, and the classes' names."""
        _check_numbers(self.given, "scores")
        if (count := len(self.truth.distinct)) != 2:
            raise Refusal(
                f"Scores rank one class above another, so the truth needs two classes, and "
                f"{self.truth.name} has {count:,}."
            )
        return self.truth.ranks().astype(np.intp), self.given.values, _labels(self.truth)

    def numbers(self) -> tuple[Floats, Floats]:
        for column in self.truth, self.given:
            _check_numbers(column, "numbers")
            if (size := np.abs(column.values).max()) and not _SMALLEST <= size <= _LARGEST:
                raise Refusal(
                    f"{column.name} holds numbers too large or too small to square. Change their "
                    "unit, so that the largest is between 1e−100 and 1e100."
                )
        return self.truth.values, self.given.values


def _labels(column: Column) -> list[str]:
    return [as_text(cell) for cell in column.cells(column.distinct).tolist()]


def _check_classes(column: Column) -> None:
    if column.is_number and not column.is_whole:
        raise Refusal(f"{column.name} holds fractions, not classes. Read it as scores or numbers.")
    if (count := len(column.distinct)) > MAX_CLASSES:
        raise Refusal(
            f"{column.name} has {count:,} classes, and the limit is {MAX_CLASSES}. Choose another "
            "column, or merge some classes."
        )


def _check_numbers(column: Column, kind: str) -> None:
    if not column.is_number:
        raise Refusal(
            f"{column.name} holds text, not {kind}. Read the predictions as classes, or fix the "
            "cells that are not numbers."
        )


def likely_positive(names: list[str]) -> str:
    """The class with a name such as "yes" or "1", or else the last in sorted order."""
    named = [name for name in names if name.casefold() in _POSITIVE_WORDS]
    return (named or sorted(names))[-1]


def usual_threshold(scores: Floats) -> float:
    """The default threshold: 0.5 for probabilities, 0 for signed scores, or else the median."""
    if scores.min() >= 0 and scores.max() <= 1:
        return 0.5
    return 0.0 if scores.min() < 0 < scores.max() else float(np.median(scores))
