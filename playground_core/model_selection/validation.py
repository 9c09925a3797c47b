"""Cross-validation: fit on all folds but one, and score on the one left out."""

import numbers
from typing import Any

import numpy as np

from playground_core.base import Estimator
from playground_core.model_selection.scoring import Scorer
from playground_core.model_selection.splits import KFold, StratifiedKFold, count_rows
from playground_core.model_selection.trials import Fold, run_trials
from playground_core.preprocessing.pipeline import Composite
from playground_core.validation import checks
from playground_core.validation.checks import Floats, Ints


def cross_val_score(
    estimator: Any, X: Any, y: Any = None, *, scoring: str | Scorer | None = None, cv: Any = None
) -> Floats:
    """The test score of each fold.

    `cv` is a number of folds (5 by default; stratified for a classifier, and not shuffled), a
    splitter, or a list of (training rows, test rows).
    """
    return run_trials(estimator, [{}], make_folds(cv, estimator, X, y), X, y, scoring)[1][0]


def validation_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    param_name: str,
    param_range: Any,
    cv: Any = None,
    scoring: str | Scorer | None = None,
) -> tuple[Floats, Floats]:
    """Training scores and test scores for each value of a parameter, shaped (values, folds)."""
    folds = make_folds(cv, estimator, X, y)
    changes = [{param_name: value} for value in param_range]
    return run_trials(estimator, changes, folds, X, y, scoring, score_training=True)


def learning_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    train_sizes: Any = (0.1, 0.325, 0.55, 0.775, 1.0),
    cv: Any = None,
    scoring: str | Scorer | None = None,
    shuffle: bool = False,
    random_state: Any = None,
) -> tuple[Ints, Floats, Floats]:
    """Numbers of training rows, then training scores and test scores shaped (sizes, folds).

    `train_sizes` are numbers of rows, or shares of the smallest training fold if they are floats.
    """
    folds = make_folds(cv, estimator, X, y)
    if shuffle:
        rng = checks.make_rng(random_state)
        folds = [(rng.permutation(train), test) for train, test in folds]
    sizes = _row_counts(train_sizes, min(len(train) for train, _ in folds))
    parts = [(train[:size], test) for size in sizes for train, test in folds]
    train_scores, test_scores = run_trials(estimator, [{}], parts, X, y, scoring, True)
    return sizes, train_scores.reshape(-1, len(folds)), test_scores.reshape(-1, len(folds))


def make_folds(cv: Any, estimator: Any, X: Any, y: Any) -> list[Fold]:
    rows = np.arange(count_rows(X=X, y=y))
    if cv is None or isinstance(cv, numbers.Integral):
        splitter = StratifiedKFold if is_classifier(estimator) else KFold
        cv = splitter(5 if cv is None else int(cv))
    pairs = list(cv.split(X, y)) if hasattr(cv, "get_n_splits") else cv
    try:
        return [(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in pairs]
    except (TypeError, IndexError, ValueError) as error:
        raise ValueError(
            "cv must be a number of folds, a splitter, or a list of (training rows, test rows)."
        ) from error


def is_classifier(estimator: Any) -> bool:
    if isinstance(estimator, Composite):
        # A pipeline's kind is that of its last step, and a search's is that of its estimator.
        return any(map(is_classifier, list(estimator.parts().values())[-1:]))
    if hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, Estimator):
        return estimator.__sklearn_tags__().estimator_type == "classifier"
    return getattr(estimator, "_estimator_type", None) == "classifier"


def _row_counts(train_sizes: Any, most: int) -> Ints:
    sizes = checks.check_values(train_sizes, "train_sizes")
    are_shares = checks.as_array(train_sizes, "train_sizes").dtype.kind == "f"
    if sizes.min() <= 0 or sizes.max() > (1 if are_shares else most):
        raise ValueError(f"train_sizes must be shares up to 1.0, or from 1 to {most} rows.")
    if are_shares:
        sizes = np.maximum(np.round(sizes * most, 9), 1)
    return np.unique(sizes.astype(np.intp))
