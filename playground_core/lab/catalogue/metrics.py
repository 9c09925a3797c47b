"""Every score that can judge a model, as a formula over weighted rows.

`weights` is (draws, rows) and the result has a score for each draw. A row of ones gives the plain
score; other weights give a bootstrap or a jackknife at the cost of one matrix product.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Literal

import numpy as np

from playground_core.metrics.classification import share
from playground_core.validation.checks import Array, Floats

_TINY = np.finfo(float).eps


@dataclass(frozen=True)
class Outcome:
    """What a model said of some rows. A class is its position among the dataset's classes."""

    truth: Array
    predicted: Array
    # For classes: the score of the positive one, and the probability given to the true one.
    evidence: Floats
    chance: Floats

    def __len__(self) -> int:
        return len(self.truth)

    @classmethod
    def joined(cls, parts: Sequence["Outcome"]) -> "Outcome":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Costs:
    """The class that is sought, and what each kind of mistake about it costs."""

    positive: int = 1
    false_alarm: float = 1
    miss: float = 1


Formula = Callable[[Outcome, Floats, Costs], Floats]


@dataclass(frozen=True)
class Metric:
    id: str
    task: str
    # As it reads within a sentence.
    name: str
    formula: Formula
    # The function in `metrics`, ours and scikit-learn's, and its `average`.
    metric: str
    average: str = ""
    reads: Literal["predicted", "evidence", "chance"] = "predicted"
    style: Literal["percent", "decimal", "amount"] = "percent"
    lower_is_better: bool = False
    is_of_positive: bool = False
    # A mean over the rows means the same in any fold, whichever classes that holds.
    is_row_mean: bool = False

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    @property
    def bounds(self) -> tuple[float, float]:
        if self.lower_is_better:
            return 0, np.inf
        return -np.inf if self.task == "regress" else 0, 1


def _mean(values: Array, weights: Floats) -> Floats:
    return share(weights @ values, weights.sum(axis=1))


def _accuracy(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    return _mean(outcome.truth == outcome.predicted, weights)


def _cost(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    actual, called = outcome.truth == costs.positive, outcome.predicted == costs.positive
    prices = costs.false_alarm * (called & ~actual) + costs.miss * (actual & ~called)
    return _mean(prices, weights)


def _by_class(kind: str, average: str, outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    """Over the classes that occur. One that is never predicted has a precision of 0."""
    classes = np.unique(outcome.truth) if average else np.array([costs.positive])
    is_in, is_called = outcome.truth[:, None] == classes, outcome.predicted[:, None] == classes
    hits, actual, called = (weights @ rows for rows in (is_in & is_called, is_in, is_called))
    wholes = {"precision": called, "recall": actual, "f1": (actual + called) / 2}
    scores = np.nan_to_num(share(hits, wholes[kind]))
    say = actual if average == "weighted" else actual > 0
    return share((scores * say).sum(axis=1), say.sum(axis=1))


def _by_threshold(outcome: Outcome, weights: Floats, costs: Costs) -> tuple[Floats, Floats]:
    """False and true positives as the threshold falls past each distinct score, from none."""
    order = np.argsort(-outcome.evidence)
    ends = np.flatnonzero(np.diff(outcome.evidence[order], append=-np.inf))
    actual, weights = outcome.truth[order] == costs.positive, weights[:, order]
    false, true = (np.cumsum(weights * rows, axis=1)[:, ends] for rows in (~actual, actual))
    return np.insert(false, 0, 0, axis=1), np.insert(true, 0, 0, axis=1)


def _roc_auc(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    false, true = _by_threshold(outcome, weights, costs)
    area = (np.diff(false) * (true[:, 1:] + true[:, :-1]) / 2).sum(axis=1)
    return share(area, false[:, -1] * true[:, -1])


def _average_precision(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    false, true = _by_threshold(outcome, weights, costs)
    precision = np.nan_to_num(share(true, true + false))
    return share((np.diff(true) * precision[:, 1:]).sum(axis=1), true[:, -1])


def _log_loss(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    return _mean(-np.log(np.clip(outcome.chance, _TINY, 1 - _TINY)), weights)


def _squared_error(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    return _mean((outcome.truth - outcome.predicted) ** 2, weights)


def _root_squared_error(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    return np.sqrt(_squared_error(outcome, weights, costs))


def _absolute_error(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    return _mean(np.abs(outcome.truth - outcome.predicted), weights)


def _r2(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    # In units of the truth's range, tiny values have squares, and a constant truth is exactly 0.
    span = np.ptp(outcome.truth) or 1.0
    truth = (outcome.truth - outcome.truth.min()) / span
    squares = _mean(truth**2, weights)
    variance = squares - _mean(truth, weights) ** 2
    errors = _mean(((outcome.truth - outcome.predicted) / span) ** 2, weights)
    return 1 - share(errors, np.where(variance > 1e-12 * squares, variance, 0))


def _per_class(kind: str, name: str, average: str) -> Metric:
    return Metric(
        f"{kind}_{average}".rstrip("_"),
        "classify",
        f"{average} {name}".strip(),
        partial(_by_class, kind, average),
        f"{kind}_score",
        average,
        is_of_positive=not average,
    )


_ranking = partial(Metric, reads="evidence", style="decimal", is_of_positive=True)
_loss = partial(Metric, style="amount", lower_is_better=True, is_row_mean=True)
_KINDS = {"precision": "precision", "recall": "recall", "f1": "F1"}

METRICS = {
    metric.id: metric
    for metric in (
        Metric("accuracy", "classify", "accuracy", _accuracy, "accuracy_score", is_row_mean=True),
        Metric(
            "balanced_accuracy",
            "classify",
            "balanced accuracy",
            partial(_by_class, "recall", "macro"),
            "balanced_accuracy_score",
        ),
        *(_per_class(kind, name, "") for kind, name in _KINDS.items()),
        _ranking("roc_auc", "classify", "ROC area", _roc_auc, "roc_auc_score"),
        _ranking(
            "average_precision",
            "classify",
            "average precision",
            _average_precision,
            "average_precision_score",
        ),
        _loss("log_loss", "classify", "log loss", _log_loss, "log_loss", reads="chance"),
        _loss("cost", "classify", "cost a row", _cost, "", is_of_positive=True),
        *(
            _per_class(kind, name, average)
            for average in ("macro", "weighted")
            for kind, name in _KINDS.items()
        ),
        Metric("r2", "regress", "R²", _r2, "r2_score", style="decimal"),
        _loss(
            "root_mean_squared_error",
            "regress",
            "RMSE",
            _root_squared_error,
            "root_mean_squared_error",
            is_row_mean=False,
        ),
        _loss("mean_absolute_error", "regress", "MAE", _absolute_error, "mean_absolute_error"),
        _loss("mean_squared_error", "regress", "MSE", _squared_error, "mean_squared_error"),
    )
}
