"""Support vector machines for classification and regression."""

from playground_core.svm.classifier import SVC
from playground_core.svm.regressor import SVR

__all__ = ["SVC", "SVR"]
