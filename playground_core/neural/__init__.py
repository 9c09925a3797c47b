"""The perceptron, and the multilayer perceptron (a neural network)."""

from playground_core.neural.estimators import MLPClassifier, MLPRegressor
from playground_core.neural.explain import epochs  # It registers.
from playground_core.neural.explain.forward_pass import unit_names
from playground_core.neural.explain.updates import Corrections
from playground_core.neural.perceptron import Perceptron
