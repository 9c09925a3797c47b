"""How each kind of linear model scores a line that the user gives.

A model with `coef_` and `intercept_` takes such a line once its `Entry` has `straight=` one of
these. In all of them `fitted` is the fitted model, which holds the settings.
"""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground_core.explanation.arithmetic import Expression, number
from playground_core.linear.given import given_logistic, given_regression
from playground_core.numerics.probabilities import softplus
from playground_core.svm.hyperplane import Hyperplane
from playground_core.validation.checks import Array, Floats

# A solver can leave this much slack where the exact solution has none.
_NO_SLACK = 1e-6
# A score within this fraction of the largest weight is taken as a rounded 0.
_TIE = 1e-12
_LOG_LOSS = r"-\ln P(\text{the row's class})"
_EACH_AGAINST_THE_REST = r"-\sum_k \ln \sigma(y_k z_k), \quad y_k = \pm 1"


@dataclass(frozen=True, eq=False)
class Losses:
    """Each training row's loss and truth, and the coefficients on the fitted model's own inputs."""

    each: Floats
    truth: Array
    w: Floats

    @property
    def total(self) -> float:
        return float(self.each.sum())

    @property
    def squares(self) -> float:
        return float(np.sum(self.w**2))

    @property
    def sizes(self) -> float:
        return float(np.abs(self.w).sum())


# What training minimises: its name and its calculation. None if that is the loss itself.
Objective = Callable[[Any, Losses], tuple[str, Expression] | None]


@dataclass(frozen=True)
class Straight:
    # A model with the given weights, shaped (outputs, 1 + inputs), from `fitted` and those.
    given: Callable[[Any, Floats], Any]
    # One row's loss: its name, its formula, and a function of `fitted`, the scores and the truth.
    loss_name: str
    formula: str
    losses: Callable[[Any, Floats, Array], Floats]
    is_mean: bool = True
    objective: Objective = lambda fitted, losses: None
    # Whether the model is linear with these parameters.
    when: Callable[[dict[str, Any]], bool] = lambda params: True
    # The formula for three or more classes, from `fitted`, if the model has a score for each.
    formula_for_many: Callable[[Any], str] | None = None
    # What the given model draws, and the name and half-width of a band about its line.
    overlay: str = ""
    band: Callable[[Any], tuple[str, float]] | None = None
    remark: str = ""


def _ridge(fitted: Any, losses: Losses) -> tuple[str, Expression]:
    return "Σ errors² + α Σw²", number(losses.total) + number(fitted.alpha) * losses.squares


def _elastic_net(fitted: Any, losses: Losses) -> tuple[str, Expression]:
    half, alpha = number(losses.each.mean()) / 2, number(fitted.alpha)
    if (share := fitted.l1_ratio) == 1:
        return "½ MSE + α Σ|w|", half + alpha * losses.sizes
    penalised = half + alpha * share * losses.sizes + alpha * (1 - share) / 2 * losses.squares
    return "½ MSE + penalty", penalised


def _is_one_vs_rest(fitted: Any) -> bool:
    return fitted.objective_.one_vs_rest


def _signed(scores: Floats, truth: Array) -> Floats:
    """y f(x) for each score, with y = +1 for the score's own class and −1 for any other."""
    owners = np.arange(scores.shape[1]) + (scores.shape[1] == 1)
    return np.where(truth[:, None] == owners, scores, -scores)


def _log_losses(scores: Floats, truth: Array, one_vs_rest: bool = False) -> Floats:
    if one_vs_rest or scores.shape[1] == 1:
        return softplus(-_signed(scores, truth)).sum(axis=1)
    return np.logaddexp.reduce(scores - np.take_along_axis(scores, truth[:, None], 1), axis=1)


def _logistic(fitted: Any, losses: Losses) -> tuple[str, Expression] | None:
    shares, l1, l2, _ = fitted.objective_
    name = "Weighted log loss" if fitted.class_weight else "Log loss"
    loss = number(float(shares[losses.truth] @ losses.each))
    if not (l1 or l2):
        return (name, loss) if fitted.class_weight else None
    size = number(losses.sizes) if l1 else number(losses.squares) / 2
    return f"{name} + penalty", loss + size / (number(fitted.C) * len(losses.each))


def _soft_margin(fitted: Any, losses: Losses, slack: float) -> tuple[str, Expression]:
    half = number(losses.squares) / 2
    if math.inf == fitted.C:
        is_feasible = losses.each.max() <= _NO_SLACK
        return "½‖w‖², if no row has slack", half if is_feasible else number(math.inf)
    return "½‖w‖² + C Σξ", half + number(fitted.C) * slack


def _hinge(fitted: Any, scores: Floats, truth: Array) -> Floats:
    slack = 1 - _signed(scores, truth)[:, 0]
    return np.where(slack > _NO_SLACK, slack, 0.0)


def _perceptron(fitted: Any, weights: Floats) -> Any:
    model = copy(fitted)
    model.set_fitted_state(np.roll(weights, -1, axis=1))
    model.tie_ = _TIE * np.abs(weights).max()
    return model


def _is_linear(params: dict[str, Any]) -> bool:
    return params["kernel"] == "linear"


SQUARED_ERROR = Straight(
    lambda fitted, weights: given_regression(weights),
    "squared error",
    r"(y - \hat y)^2",
    lambda fitted, scores, truth: (truth - scores[:, 0]) ** 2,
)
RIDGE = replace(SQUARED_ERROR, objective=_ridge)
ELASTIC_NET = replace(SQUARED_ERROR, objective=_elastic_net)
TUBE = Straight(
    SQUARED_ERROR.given,
    "slack ξ",
    r"\xi = \max(0, |y - \hat y| - \varepsilon)",
    lambda fitted, scores, truth: np.maximum(np.abs(truth - scores[:, 0]) - fitted.epsilon, 0),
    is_mean=False,
    objective=lambda fitted, losses: _soft_margin(fitted, losses, losses.total),
    when=_is_linear,
    band=lambda fitted: ("ε-tube", fitted.epsilon),
)
LOG_ODDS = Straight(
    lambda fitted, weights: given_logistic(weights, fitted.classes_, False),
    "log loss",
    _LOG_LOSS,
    lambda fitted, scores, truth: _log_losses(scores, truth),
    formula_for_many=lambda fitted: _LOG_LOSS,
    overlay="one-vs-rest",
    remark="This model is not fitted by lowering this loss, so your line may well beat it.",
)
LOG_LOSS = replace(
    LOG_ODDS,
    given=lambda fitted, weights: given_logistic(weights, fitted.classes_, _is_one_vs_rest(fitted)),
    losses=lambda fitted, scores, truth: _log_losses(scores, truth, _is_one_vs_rest(fitted)),
    objective=_logistic,
    formula_for_many=lambda fitted: (
        _EACH_AGAINST_THE_REST if _is_one_vs_rest(fitted) else _LOG_LOSS
    ),
    remark="",
)
HINGE = Straight(
    lambda fitted, weights: Hyperplane(weights, fitted.classes_),
    "slack ξ",
    r"\xi = \max(0, 1 - y f(x)), \quad y = \pm 1",
    _hinge,
    is_mean=False,
    objective=lambda fitted, losses: _soft_margin(
        fitted, losses, float(fitted.class_weight_[losses.truth] @ losses.each)
    ),
    when=_is_linear,
    band=lambda fitted: ("margin", 1.0),
)
PERCEPTRON = Straight(
    _perceptron,
    "perceptron loss",
    r"\max(0, -y f(x)), \quad y = \pm 1",
    lambda fitted, scores, truth: np.maximum(-_signed(scores, truth), 0).sum(axis=1),
    is_mean=False,
    formula_for_many=lambda fitted: r"\sum_k \max(0, -y_k f_k(x)), \quad y_k = \pm 1",
    overlay="normals",
    remark="The perceptron counts a row on the boundary as a mistake too. It stops at the first "
    "line with no mistakes, so yours may well be better.",
)
