"""Linear models: least squares, its penalised forms, gradient descent and logistic regression."""

from playground_core.linear.gradient_descent import GradientDescentRegressor
from playground_core.linear.lasso import ElasticNet, Lasso
from playground_core.linear.least_squares import LinearRegression, Ridge
from playground_core.linear.logistic import LogisticRegression

__all__ = [
    "ElasticNet",
    "GradientDescentRegressor",
    "Lasso",
    "LinearRegression",
    "LogisticRegression",
    "Ridge",
]
