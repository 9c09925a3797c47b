"""Support vector machines for classification and regression."""

from playground_core.svm import replay, surface, working  # noqa: F401  (they register)
from playground_core.svm.classifier import SVC
from playground_core.svm.geometry import Margin, margins, pair_scores, pair_surface
from playground_core.svm.regressor import SVR

__all__ = ["SVC", "SVR", "Margin", "margins", "pair_scores", "pair_surface"]
