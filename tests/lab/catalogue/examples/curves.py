"""The small examples of regression splines and of the Gaussian process, calculated."""

import numpy as np

from playground_core import GaussianProcessRegressor
from playground_core.preprocessing import SplineTransformer


def splines():
    degree, knots, x, weights = 1, [[0], [1], [2]], 0.25, [4, 8, 2]
    (basis,) = SplineTransformer(degree=degree, knots=knots).fit(knots).transform([[x]])
    return degree, knots, x, basis, weights, np.column_stack([weights, basis])[:2], basis @ weights


def gp():
    X, y, x = np.array([[0.0], [1.0]]), [1, 2], 0.5
    model = GaussianProcessRegressor(alpha=0).fit(X, y)
    kernel = np.unique(model.kernel(X, np.array([[x]])))
    settings = model.length_scale_, model.signal_variance_
    return np.column_stack([X, y]), settings, x, kernel, model.predict([[x]], return_std=True)
