"""Linear models: least squares, its penalised forms, gradient descent and logistic regression."""

from playground_core.linear import replay, surface, working  # noqa: F401  (they register)
from playground_core.linear.gradient_descent import GradientDescentRegressor, rate_limit
from playground_core.linear.landscape import LossGrid, loss_grid, parameter_values
from playground_core.linear.lasso import ElasticNet, Lasso
from playground_core.linear.least_squares import LinearRegression, Ridge
from playground_core.linear.logistic import LogisticRegression
from playground_core.linear.paths import RegularisationPath, regularisation_path

__all__ = [
    "ElasticNet",
    "GradientDescentRegressor",
    "Lasso",
    "LinearRegression",
    "LogisticRegression",
    "LossGrid",
    "RegularisationPath",
    "Ridge",
    "loss_grid",
    "parameter_values",
    "rate_limit",
    "regularisation_path",
]
