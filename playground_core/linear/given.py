"""Linear models whose weights are given and not fitted.

`weights` is shaped (outputs, 1 + features), with the intercept first.
"""

import numpy as np

from playground_core.linear.least_squares import LinearRegression
from playground_core.linear.log_loss import Objective
from playground_core.linear.logistic import LogisticRegression
from playground_core.validation.checks import Array, Floats


def given_regression(weights: Floats) -> LinearRegression:
    model = LinearRegression()
    model.intercept_, model.coef_ = float(weights[0, 0]), weights[0, 1:]
    model.n_features_in_, model.notes_ = len(model.coef_), []
    return model


def given_logistic(weights: Floats, classes: Array, one_vs_rest: bool) -> LogisticRegression:
    model = LogisticRegression(multi_class="ovr" if one_vs_rest else "softmax")
    model.intercept_, model.coef_, model.classes_ = weights[:, 0], weights[:, 1:], classes
    model.objective_ = Objective(np.ones(len(classes)), 0.0, 0.0, one_vs_rest)
    model.n_features_in_, model.notes_ = weights.shape[1] - 1, []
    return model
