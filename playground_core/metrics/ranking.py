"""How well scores rank one class above the rest, at every threshold."""

from typing import Any

import numpy as np

from playground_core.metrics import weighted
from playground_core.metrics.weighted import equal_weights, share
from playground_core.validation import checks
from playground_core.validation.checks import Bools, Floats


def roc_curve(
    y_true: Any, y_score: Any, *, pos_label: Any = None, drop_intermediate: bool = True
) -> tuple[Floats, Floats, Floats]:
    """False positive rates, true positive rates and their thresholds, falling from ∞.

    A row counts as positive if its score ≥ the threshold.
    """
    false, true, thresholds = _counts_by_threshold(y_true, y_score, pos_label)
    if drop_intermediate and len(true) > 2:
        bends = np.r_[True, (np.diff(false, 2) != 0) | (np.diff(true, 2) != 0), True]
        false, true, thresholds = false[bends], true[bends], thresholds[bends]
    false, true = np.r_[0, false], np.r_[0, true]
    return share(false, false[-1]), share(true, true[-1]), np.r_[np.inf, thresholds]


def roc_auc_score(y_true: Any, y_score: Any) -> float:
    """The area under the ROC curve of the later of two classes; undefined with only one."""
    classes, codes = checks.encode_labels(checks.check_vector(y_true, "y_true"))
    if len(classes) > 2:
        raise ValueError("AUC needs two classes. For one against the rest, pass y_true == label.")
    return float(weighted.roc_auc(*positives_and_scores(codes, y_score, 1))[0])


def precision_recall_curve(
    y_true: Any, y_score: Any, *, pos_label: Any = None
) -> tuple[Floats, Floats, Floats]:
    """Precision and recall at rising thresholds, and then a last point (1, 0) that has none."""
    false, true, thresholds = _counts_by_threshold(y_true, y_score, pos_label)
    precision, recall = true / (true + false), share(true, true[-1])
    return np.r_[precision[::-1], 1], np.r_[recall[::-1], 0], thresholds[::-1]


def average_precision_score(y_true: Any, y_score: Any, *, pos_label: Any = 1) -> float:
    """Σ precision × the step in recall; undefined when no row is positive."""
    return float(weighted.average_precision(*positives_and_scores(y_true, y_score, pos_label))[0])


def _counts_by_threshold(y_true: Any, y_score: Any, pos_label: Any) -> tuple[Floats, ...]:
    """False positives, true positives and thresholds, for each distinct score from the top."""
    false, true, thresholds = weighted.counts_by_threshold(
        *positives_and_scores(y_true, y_score, pos_label)
    )
    return false[0, 1:], true[0, 1:], thresholds[1:]


def positives_and_scores(
    y_true: Any, y_score: Any, pos_label: Any, name: str = "y_score"
) -> tuple[Bools, Floats, Floats]:
    """Which rows are positive, their scores, and a weight of 1 for each."""
    truth, scores = checks.check_vector(y_true, "y_true"), checks.check_values(y_score, name)
    checks.check_same_length(y_true=truth, **{name: scores})
    classes, codes = checks.encode_labels(truth)
    present = classes.tolist()
    if pos_label is None:
        if not (set(present) <= {0, 1} or set(present) <= {-1, 1}):
            raise ValueError(f"Say which of the classes {present} is positive, with pos_label.")
        pos_label = 1
    if len(present) > 1 and pos_label not in present:
        raise ValueError(f"pos_label must be one of the classes {present}, not {pos_label!r}.")
    positive = np.array([label == pos_label for label in present])[codes]
    return positive, scores, equal_weights(scores)
