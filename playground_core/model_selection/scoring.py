"""Scores by name. Higher is always better, so errors are negated."""

from collections.abc import Callable
from functools import partial
from typing import Any

from playground_core import metrics
from playground_core.numerics.surface import response
from playground_core.validation.checks import check_choice

Scorer = Callable[[Any, Any, Any], float]


def _of_predictions(metric: Callable[..., float], sign: int = 1) -> Scorer:
    return lambda model, X, y: sign * metric(y, model.predict(X))


def _class_scores(model: Any, X: Any, position: int = 1) -> Any:
    """Scores that are higher where the class at that position is likelier."""
    if len(model.classes_) != 2:
        raise ValueError(f"This score needs two classes, but there are {len(model.classes_)}.")
    if hasattr(model, "decision_function"):
        return model.decision_function(X) * (1 if position else -1)
    return response(model, X)[:, position]


def _average_precision(model: Any, X: Any, y: Any) -> float:
    """The class 1 is positive, as it is for F1. If there is none, the later class is."""
    position = 0 if model.classes_[0] == 1 else 1
    scores = _class_scores(model, X, position)
    return metrics.average_precision_score(y, scores, pos_label=model.classes_[position])


def _neg_log_loss(model: Any, X: Any, y: Any) -> float:
    if not hasattr(model, "predict_proba"):
        raise ValueError("Log loss needs a model that gives probabilities.")
    return -metrics.log_loss(y, model.predict_proba(X), labels=model.classes_)


_PER_CLASS = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
}
SCORERS: dict[str, Scorer] = {
    "accuracy": _of_predictions(metrics.accuracy_score),
    "balanced_accuracy": _of_predictions(metrics.balanced_accuracy_score),
    **{name: _of_predictions(metric) for name, metric in _PER_CLASS.items()},
    **{
        f"{name}_{average}": _of_predictions(partial(metric, average=average))
        for name, metric in _PER_CLASS.items()
        for average in ("macro", "weighted")
    },
    "neg_log_loss": _neg_log_loss,
    "roc_auc": lambda model, X, y: metrics.roc_auc_score(y, _class_scores(model, X)),
    "average_precision": _average_precision,
    "r2": _of_predictions(metrics.r2_score),
    "neg_mean_squared_error": _of_predictions(metrics.mean_squared_error, -1),
    "neg_root_mean_squared_error": _of_predictions(metrics.root_mean_squared_error, -1),
    "neg_mean_absolute_error": _of_predictions(metrics.mean_absolute_error, -1),
    "adjusted_rand_score": _of_predictions(metrics.adjusted_rand_score),
}


def make_scorer(scoring: str | Scorer | None) -> Scorer:
    """A function of (model, X, y). None stands for the model's own `score`."""
    if scoring is None:
        return lambda model, X, y: model.score(X, y)
    if callable(scoring):
        return scoring
    check_choice("scoring", scoring, SCORERS)
    return SCORERS[scoring]
