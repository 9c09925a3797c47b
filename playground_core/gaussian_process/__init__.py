"""Gaussian process regression. Start at `posterior`."""

import numpy as np

from playground_core.gaussian_process import explain as explain  # It registers.
from playground_core.gaussian_process.estimator import GaussianProcessRegressor
from playground_core.gaussian_process.posterior import rbf
from playground_core.numerics.surface import fast_surface
from playground_core.validation.checks import Floats


@fast_surface.register
def _surface(model: GaussianProcessRegressor, xs: Floats, ys: Floats) -> Floats:
    """The RBF kernel is a product of one factor for each axis."""
    along_x, along_y = (
        rbf(np.square(column[:, None] - lines), model.length_scale_)
        for column, lines in zip(model.X_train_.T, (xs, ys), strict=True)
    )
    means = (along_y.T * model.weights_) @ along_x
    return model.y_mean_ + model.y_scale_ * model.signal_variance_ * means
