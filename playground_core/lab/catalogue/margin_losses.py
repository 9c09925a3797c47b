"""A classifier's loss on one row, as a function of its margin m = y f(x), where y is ±1."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core.numerics.probabilities import log_odds, softplus
from playground_core.validation.checks import Floats


@dataclass(frozen=True)
class MarginLoss:
    name: str
    formula: str
    of: Callable[[Floats], Floats]
    # For a model that lowers this loss: what f(x) is, and its value for the second class.
    score_name: str = "score"
    scores: Callable[[Any, Any], Floats] = lambda model, X: model.decision_function(X)


ZERO_ONE = MarginLoss("0-1", "1 if m ≤ 0, else 0", lambda m: np.where(m <= 0, 1.0, 0.0))
HINGE = MarginLoss("hinge", "max(0, 1 − m)", lambda m: np.maximum(1 - m, 0))
LOG = MarginLoss(
    "log",
    "ln(1 + exp(−m))",
    lambda m: softplus(-m),
    "log-odds",
    lambda model, X: log_odds(model.predict_proba(X), 1),
)
EXPONENTIAL = MarginLoss(
    "exponential",
    "exp(−m)",
    lambda m: np.exp(-m),
    "weighted vote Σ α h(x)",
    # As in scikit-learn, the decision function is 2 Σ α h / Σ α, and the weights are 2α.
    lambda model, X: model.decision_function(X) * model.estimator_weights_.sum() / 4,
)
SQUARED = MarginLoss("squared", "(1 − m)²", lambda m: (1 - m) ** 2)
PERCEPTRON = MarginLoss("perceptron", "max(0, −m)", lambda m: np.maximum(-m, 0))
USUAL = (ZERO_ONE, HINGE, LOG, EXPONENTIAL, SQUARED)
