"""The perceptron, and the network of several layers that grew out of it."""

from playground_core.neural.estimators import MLPClassifier, MLPRegressor
from playground_core.neural.explain import backward_pass, epochs, updates  # noqa: F401
from playground_core.neural.explain.forward_pass import unit_names
from playground_core.neural.explain.updates import Correction, Corrections
from playground_core.neural.perceptron import Perceptron

__all__ = ["Correction", "Corrections", "MLPClassifier", "MLPRegressor", "Perceptron", "unit_names"]
