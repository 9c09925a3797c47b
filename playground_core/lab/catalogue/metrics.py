"""The scores that the app offers, each with its formula from `metrics.weighted`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Literal

import numpy as np

from playground_core.metrics import weighted
from playground_core.validation.checks import Array, Floats


@dataclass(frozen=True)
class Outcome:
    """A model's predictions for some rows. A class is its position among the dataset's classes."""

    truth: Array
    predicted: Array
    # For classes: the positive one's log-odds or score, and the true one's probability.
    evidence: Floats
    chance: Floats

    def __len__(self) -> int:
        return len(self.truth)

    @classmethod
    def joined(cls, parts: Sequence["Outcome"]) -> "Outcome":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Costs:
    """The positive class, and the costs of a false positive and of a false negative."""

    positive: int = 1
    false_alarm: float = 1
    miss: float = 1


_MEANINGS = {
    "accuracy": "the share of rows whose class is predicted correctly",
    "balanced_accuracy": "the share of each class that is predicted correctly, averaged",
    "precision": "the share of the rows predicted as a class that really are of that class",
    "recall": "the share of a class's rows that are predicted as that class",
    "f1": "the harmonic mean of a class's precision and recall",
    "roc_auc": "the chance that a positive row is ranked above a negative one",
    "average_precision": "the precision for the positive class, averaged over its recall",
    "log_loss": "the mean of −log of the probability that is given to the true class",
    "cost": "the mean cost of the false positives and false negatives",
    "r2": "the share of the target's variance that the predictions explain; 1 is perfect",
    "root_mean_squared_error": "the root of the mean squared error, in the target's units",
    "mean_absolute_error": "the mean size of the errors, in the target's units",
    "mean_squared_error": "the mean of the squared errors",
}
Formula = Callable[[Outcome, Floats, Costs], Floats]


@dataclass(frozen=True)
class Metric:
    id: str
    task: str
    # The name as it is written within a sentence.
    name: str
    formula: Formula
    # The function in `metrics`, ours and scikit-learn's, and its `average`.
    metric: str
    average: str = ""
    reads: Literal["predicted", "evidence", "chance"] = "predicted"
    style: Literal["percent", "decimal", "amount"] = "percent"
    lower_is_better: bool = False
    is_of_positive: bool = False
    # Whether it is a mean over the rows, and so is valid on a fold that lacks a class.
    is_row_mean: bool = False

    @property
    def meaning(self) -> str:
        """What the score is, in words that follow "The accuracy is"."""
        kind = self.id.removesuffix(f"_{self.average}")
        over = {"macro": "equally", "weighted": "by their sizes"}.get(self.average)
        return _MEANINGS[kind] + (f", averaged over the classes {over}" if over else "")

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    @property
    def bounds(self) -> tuple[float, float]:
        if self.lower_is_better:
            return 0, np.inf
        return -np.inf if self.task == "regress" else 0, 1


def _accuracy(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    return weighted.mean(outcome.truth == outcome.predicted, weights)


def _cost(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    actual, called = outcome.truth == costs.positive, outcome.predicted == costs.positive
    row_costs = costs.false_alarm * (called & ~actual) + costs.miss * (actual & ~called)
    return weighted.mean(row_costs, weights)


def _by_class(kind: str, average: str, outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    """The score of the positive class, or an average over the classes that occur."""
    classes = np.unique(outcome.truth) if average else np.array([costs.positive])
    scores, sizes = weighted.class_scores(kind, outcome.truth, outcome.predicted, classes, weights)
    return weighted.class_average(scores, sizes if average == "weighted" else sizes > 0)


def _log_loss(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    return weighted.log_loss(outcome.chance, weights)


def _r2(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
    return weighted.r2(outcome.truth, outcome.truth - outcome.predicted, weights)


def _ranking(id: str, name: str) -> Metric:
    score = getattr(weighted, id)

    def formula(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
        return score(outcome.truth == costs.positive, outcome.evidence, weights)

    metric = Metric(id, "classify", name, formula, f"{id}_score")
    return replace(metric, reads="evidence", style="decimal", is_of_positive=True)


def _error(id: str, name: str, is_row_mean: bool = True) -> Metric:
    score = getattr(weighted, id)

    def formula(outcome: Outcome, weights: Floats, costs: Costs) -> Floats:
        return score(outcome.truth - outcome.predicted, weights)

    return _loss(id, "regress", name, formula, id, is_row_mean=is_row_mean)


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
        _ranking("roc_auc", "ROC area"),
        _ranking("average_precision", "average precision"),
        _loss("log_loss", "classify", "log loss", _log_loss, "log_loss", reads="chance"),
        _loss("cost", "classify", "cost a row", _cost, "", is_of_positive=True),
        *(
            _per_class(kind, name, average)
            for average in ("macro", "weighted")
            for kind, name in _KINDS.items()
        ),
        Metric("r2", "regress", "R²", _r2, "r2_score", style="decimal"),
        _error("root_mean_squared_error", "RMSE", is_row_mean=False),
        _error("mean_absolute_error", "MAE"),
        _error("mean_squared_error", "MSE"),
    )
}
