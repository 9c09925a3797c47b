"""Scores for predicted classes."""

from typing import Any

import numpy as np

from playground_core.metrics import weighted
from playground_core.metrics.weighted import equal_weights
from playground_core.validation import checks
from playground_core.validation.checks import Array, Floats, Ints


def accuracy_score(y_true: Any, y_pred: Any) -> float:
    """The fraction of the rows that are predicted correctly."""
    truth, predicted = _check_labels(y_true, y_pred)
    return float(weighted.mean(truth == predicted, equal_weights(truth))[0])


def balanced_accuracy_score(y_true: Any, y_pred: Any) -> float:
    """The mean recall of the classes that occur. Always guessing one of k classes scores 1/k."""
    return float(recall_score(y_true, y_pred, average="macro"))


def confusion_matrix(y_true: Any, y_pred: Any, *, labels: Any = None) -> Ints:
    """Cell (i, j) counts the rows of class i that were predicted as class j."""
    classes, truth, predicted = _encode(y_true, y_pred, labels)
    size = len(classes)
    listed = (truth < size) & (predicted < size)
    cells = truth[listed] * size + predicted[listed]
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def precision_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
) -> Any:
    """TP / (TP + FP); undefined for a class that is never predicted."""
    return _class_score("precision", y_true, y_pred, labels, pos_label, average)


def recall_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
) -> Any:
    """TP / (TP + FN); undefined for a class that never occurs."""
    return _class_score("recall", y_true, y_pred, labels, pos_label, average)


def f1_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
) -> Any:
    """2 TP / (2 TP + FP + FN), the harmonic mean of precision and recall."""
    return _class_score("f1", y_true, y_pred, labels, pos_label, average)


def log_loss(y_true: Any, y_proba: Any, *, labels: Any = None) -> float:
    """The mean of −ln P(true class), with P kept 2.2e-16 away from 0 and 1.

    `y_proba` has a column for each class in sorted order, or is the second class's column alone.
    """
    truth = checks.check_vector(y_true, "y_true")
    given = checks.as_array(y_proba, "y_proba")
    if given.ndim == 1 or given.shape[1:] == (1,):
        second = checks.check_values(given.ravel(), "y_proba")
        given = np.column_stack([1 - second, second])
    proba = checks.check_matrix(given, "y_proba")
    checks.check_same_length(y_true=truth, y_proba=proba)
    if proba.min() < 0 or not np.allclose(proba.sum(axis=1), 1, rtol=0, atol=1e-4):
        raise ValueError("y_proba must hold probabilities: from 0 to 1, summing to 1 in each row.")
    classes, _ = checks.encode_labels(
        truth if labels is None else checks.check_vector(labels, "labels")
    )
    codes = _positions(truth, classes)
    if len(classes) != proba.shape[1] or codes.max() == len(classes):
        raise ValueError(
            f"y_proba is for {proba.shape[1]} classes, which don't match those of y_true. "
            "Pass every class as labels."
        )
    return float(weighted.log_loss(proba[np.arange(len(proba)), codes], equal_weights(codes))[0])


def _check_labels(y_true: Any, y_pred: Any) -> tuple[Array, Array]:
    truth, predicted = checks.check_vector(y_true, "y_true"), checks.check_vector(y_pred, "y_pred")
    checks.check_same_length(y_true=truth, y_pred=predicted)
    for one, other in ((truth, predicted), (predicted, truth)):
        if one.dtype.kind == "f" and (one != np.round(one)).any():
            raise ValueError("This score compares classes, but was given continuous numbers.")
        if one.dtype.kind in "biuf" and all(isinstance(label, str) for label in other):
            raise ValueError(
                "One of y_true and y_pred is text and the other numbers. Use one kind."
            )
    return truth, predicted


def _positions(values: Array, classes: Array) -> Ints:
    """Each value's position among `classes`, or len(classes) if it is not there."""
    distinct, codes = checks.encode_labels(values)
    position = {label: index for index, label in enumerate(classes.tolist())}
    return np.array([position.get(label, len(classes)) for label in distinct.tolist()])[codes]


def _encode(y_true: Any, y_pred: Any, labels: Any) -> tuple[Array, Ints, Ints]:
    truth, predicted = _check_labels(y_true, y_pred)
    if labels is None:
        classes, codes = checks.encode_labels(np.concatenate([truth, predicted]))
        return classes, codes[: len(truth)], codes[len(truth) :]
    classes = checks.check_vector(labels, "labels")
    if len(set(classes.tolist())) < len(classes):
        raise ValueError("labels names a class twice. List each one once.")
    true_codes, predicted_codes = _positions(truth, classes), _positions(predicted, classes)
    return classes, true_codes, predicted_codes


def _class_score(
    kind: str, y_true: Any, y_pred: Any, labels: Any, pos_label: Any, average: str | None
) -> Floats | float:
    """In an average, an undefined score counts as 0 if its class occurs, and is left out if not."""
    checks.check_choice("average", average, ("binary", None, "macro", "weighted"))
    if average == "binary":
        present = _encode(y_true, y_pred, None)[0].tolist()
        if len(present) > 2:
            raise ValueError(
                f"There are {len(present)} classes, so average must be None, 'macro' or 'weighted'."
            )
        if len(present) == 2 and pos_label not in present:
            raise ValueError(f"pos_label must be one of the classes {present}, not {pos_label!r}.")
        labels = [pos_label]
    classes, truth, predicted = _encode(y_true, y_pred, labels)
    codes = np.arange(len(classes))
    scores, sizes = weighted.class_scores(kind, truth, predicted, codes, equal_weights(truth))
    if average is None:
        return scores[0]
    if average == "binary":
        return float(scores[0, 0])
    class_weights = sizes if average == "weighted" else (sizes > 0) | ~np.isnan(scores)
    return float(weighted.class_average(scores, class_weights)[0])
