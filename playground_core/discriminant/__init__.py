"""Linear and quadratic discriminant analysis. Read `gaussians` first."""

from playground_core.discriminant.estimators import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from playground_core.discriminant.explain import prediction, training  # They register.
from playground_core.numerics.factored import product_surface
from playground_core.numerics.surface import fast_surface, plain_surface
from playground_core.validation.checks import Floats


@fast_surface.register
def _linear_surface(model: LinearDiscriminantAnalysis, xs: Floats, ys: Floats) -> Floats:
    gaussians = model.gaussians_
    if gaussians.is_flat.any():
        return plain_surface(model, xs, ys)
    w, b = gaussians.linear_terms(centre := gaussians.centre)
    return product_surface(b, w[:, :1] * (xs - centre[0]), w[:, 1:] * (ys - centre[1]))
