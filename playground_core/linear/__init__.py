"""Linear regression, its penalised forms, and logistic regression. Start at `textbook`."""

from playground_core.linear.explain import (  # They register.
    least_squares_steps,
    prediction,
    spline_prediction,
    training,
)
from playground_core.linear.explain.landscape import (
    LossGrid,
    RegularisationPath,
    loss_grid,
    parameter_values,
    regularisation_path,
)
from playground_core.linear.fast.surface import logistic_surface
from playground_core.linear.gradient_descent import GradientDescentRegressor, rate_limit
from playground_core.linear.lasso import ElasticNet, Lasso
from playground_core.linear.least_squares import LinearModel, LinearRegression, Ridge
from playground_core.linear.logistic import LogisticRegression
from playground_core.linear.splines import SplineRegressor
from playground_core.numerics.surface import fast_surface, plane
from playground_core.validation.checks import Floats


@fast_surface.register
def _regression(model: LinearModel, xs: Floats, ys: Floats) -> Floats:
    return plane(model.coef_, model.intercept_, xs, ys)


@fast_surface.register
def _logistic(model: LogisticRegression, xs: Floats, ys: Floats) -> Floats:
    return logistic_surface(model.coef_, model.intercept_, model.objective_, xs, ys)


@fast_surface.register
def _splines(model: SplineRegressor, xs: Floats, ys: Floats) -> Floats:
    return model.intercept_ + model.curve(xs, 0) + model.curve(ys, 1)[:, None]
