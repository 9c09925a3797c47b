"""Predictions made elsewhere: a column of true values, and one of predictions or scores."""

import re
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
    *("score", "scores", "prob", "proba", "probability", "confidence", "risk", "p"),
}
_POSITIVE_WORDS = {"1", "+1", "+", "yes", "y", "true", "t", "positive", "pos", "p", "spam"}
_NEGATIVE_WORDS = {"0", "-1", "-", "no", "n", "false", "f", "negative", "neg", "ham", "not", "non"}
_SETS = {"train", "training", "test", "testing", "val", "valid", "validation"}
# Squares of errors between these sizes neither overflow nor vanish.
_SMALLEST, _LARGEST = 1e-100, 1e100


def guess_columns(table: Table) -> tuple[str, str]:
    """The names of the true and predicted columns, guessed by name or order. Blank if unclear."""
    columns = [c for c in table if c.filled and not is_named_identifier(c) and not _names_sets(c)]
    for column in columns:  # as in the playground's own predictions
        for truth in columns:
            if column.name.casefold() == f"predicted {truth.title}".casefold():
                return truth.name, column.name
    answers = list(filter(_is_named_answer, columns))
    others = [c for c in columns if c not in answers]
    truths = [c for c in others if _TRUTH_WORDS.intersection(name_words(c.name))]
    if answers and others:
        likely = truths or [c for c in others if len(others) == 1 or _suits(c, answers[0])]
        if not truths and len(likely) != 1:
            return "", answers[0].name
        return likely[0].name, _best_answer(likely[0], answers).name
    if len(columns) != 2:
        return (truths[0].name if truths else ""), ""
    truth, given = columns
    if truth not in truths and (given in truths or len(given.distinct) == 2 < len(truth.distinct)):
        truth, given = given, truth
    return truth.name, given.name


def _names_sets(column: Column) -> bool:
    """Whether the column says which rows were used for training and which for testing."""
    return not column.is_number and all(str(c).casefold() in _SETS for c in column.categories or ())


def training_rows(table: Table, rows: Ints) -> int:
    """How many of these rows the table marks as training rows."""
    for column in filter(_names_sets, table):
        return sum("train" in str(cell).casefold() for cell in column.take(rows).cells())
    return 0


def _is_named_answer(column: Column) -> bool:
    words = name_words(column.name)
    is_truth = words[:1] in (["true"], ["actual"], ["observed"])  # such as "actual score"
    return bool(_ANSWER_WORDS.intersection(words)) and not is_truth


def _suits(truth: Column, given: Column) -> bool:
    """Whether one column could hold the true values for the predictions in the other."""
    if not given.is_number:
        return bool(set(truth.categories or ()) & set(given.categories or ()))
    if given.distinct[0] >= 0 and given.distinct[-1] <= (100 if given.unit == "%" else 1):
        return len(truth.distinct) == 2
    return truth.is_number


def _best_answer(truth: Column, answers: list[Column]) -> Column:
    """The first, but of a probability for each class, that of the positive class."""
    # Beside a predicted class, a confidence is in that class, whichever it is.
    answers = [c for c in answers if "confidence" not in name_words(c.name)] or answers
    if len(truth.distinct) != 2 or not _named_class(answers[0].name, names := _labels(truth)):
        return answers[0]
    positive = likely_positive(names)
    return next((c for c in answers if _named_class(c.name, names) == positive), answers[0])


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
        true, predicted = _labels(self.truth), _labels(self.given)
        names = list(dict.fromkeys([*true, *predicted]))
        if len(true) > 1 and not set(true) & set(predicted):
            raise Refusal(
                f"{self.truth.name} and {self.given.name} have no label in common. Write the "
                "classes the same way in both, or choose other columns."
            )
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
    labels = map(as_text, column.cells(column.distinct).tolist())
    return ["-" if label in ("−", "–") else label for label in labels]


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


def _named_class(column: str, names: list[str]) -> str:
    """The one class that a column's name gives, as prob_1 and P(no cancer) do, or else ""."""

    def spaced(text: str) -> str:
        text = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", text).casefold()
        words = re.findall(r"(?:<=?|>=?)?(?:(?<![^\W_])-)?\d+|[^\W_]+|[-+](?!\w)", text)
        return f" {' '.join(words)} "

    found = [name for name in names if spaced(name).strip() and spaced(name) in spaced(column)]
    longest = max(found, key=len, default="")
    rest = spaced(column).replace(spaced(longest), " ").split()
    is_one = all(spaced(name) in spaced(longest) for name in found)
    is_letter = len(longest) == 1 and not rest  # "p" is a probability, and not the class p
    return longest if is_one and not is_letter and not _NEGATIVE_WORDS.intersection(rest) else ""


def high_class(column: str, names: list[str]) -> str:
    """The class that a high score stands for, or "" if the names leave it in doubt."""
    if named := _named_class(column, names):
        return named
    positive = likely_positive(names)
    is_usual = all(
        name.casefold() in (_POSITIVE_WORDS if name == positive else _NEGATIVE_WORDS)
        for name in names
    )
    words = re.findall(r"[^\W_]+", column.casefold())
    return positive if is_usual and not _NEGATIVE_WORDS.intersection(words) else ""


def usual_threshold(scores: Floats, unit: str) -> float:
    """The default threshold: a half for probabilities, 0 for signed scores, or else the median."""
    if unit == "%" and scores.min() >= 0:
        return 50.0
    if scores.min() >= 0 and scores.max() <= 1:
        return 0.5
    return 0.0 if scores.min() < 0 < scores.max() else float(np.median(scores))
