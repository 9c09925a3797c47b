"""Linear and quadratic discriminant analysis. Read `gaussians` first."""

from playground_core.discriminant.estimators import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from playground_core.discriminant.explain import prediction, training  # noqa: F401  (they register)

__all__ = ["LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis"]
