"""A fully connected network: the forward pass, the backward pass, and the loop that trains it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from playground_core.neural.optimisers import Momenta, Optimiser
from playground_core.numerics.probabilities import log_sum_exp, sigmoid, softmax, softplus
from playground_core.validation.checks import Array, Floats, Ints

# W, shaped (units below, units), and b, shaped (units,).
Layer = tuple[Floats, Floats]


class Activation(NamedTuple):
    """a = f(z), and the slope f′(z) written in terms of a, which the forward pass has kept."""

    f: Callable[[Floats], Floats]
    slope: Callable[[Floats], Array | float]


ACTIVATIONS = {
    "relu": Activation(lambda z: np.maximum(z, 0), lambda a: a > 0),
    "tanh": Activation(np.tanh, lambda a: 1 - a**2),
    "logistic": Activation(sigmoid, lambda a: a * (1 - a)),
    "identity": Activation(lambda z: z, lambda a: 1.0),
}


class Output(NamedTuple):
    """ŷ from the last layer's sums z, and the total loss. In every pair, ∂loss/∂z = ŷ − y."""

    predict: Callable[[Floats], Floats]
    loss: Callable[[Floats, Floats], float]


OUTPUTS = {
    "identity": Output(lambda z: z, lambda z, y: ((z - y) ** 2).sum() / 2),
    "logistic": Output(sigmoid, lambda z, y: softplus((1 - 2 * y) * z).sum()),
    "softmax": Output(softmax, lambda z, y: (log_sum_exp(z) - np.vecdot(y, z)).sum()),
}


def forward(layers: list[Layer], X: Floats, activation: Activation) -> list[Floats]:
    """X, each hidden layer's activations, and the output's z.

    Each is shaped (rows, units).
    """
    # Forward: each unit applies its activation to a weighted sum.
    values = [X]
    for W, b in layers[:-1]:
        values.append(activation.f(values[-1] @ W + b))
    W, b = layers[-1]
    return [*values, values[-1] @ W + b]


def backward(
    layers: list[Layer], values: list[Floats], delta: Floats, activation: Activation
) -> list[Layer]:
    """∂loss/∂W and ∂loss/∂b of each layer, summed over the rows.

    δ is ∂loss/∂z, and starts as the output's ŷ − y.
    """
    # Backward: a weight's gradient is its input times its unit's δ.
    # By the chain rule, δ goes back through the same weights.
    gradients: list[Layer] = []
    for at in reversed(range(len(layers))):
        a, (W, _) = values[at], layers[at]
        gradients.insert(0, (a.T @ delta, delta.sum(axis=0)))
        if at > 0:
            delta = (delta @ W.T) * activation.slope(a)
    return gradients


def flat(layers: Iterable[Layer]) -> Floats:
    """Every weight and bias in one vector, which is all that an optimiser sees."""
    return np.concatenate([part.ravel() for layer in layers for part in layer])


@dataclass(frozen=True)
class Network:
    """A network's architecture. `sizes` counts the inputs, each hidden layer and the outputs."""

    sizes: tuple[int, ...]
    activation: Activation
    output: Output
    alpha: float

    def layers(self, weights: Floats) -> list[Layer]:
        """The reverse of `flat`."""
        found, start = [], 0
        for below, units in pairwise(self.sizes):
            middle = start + below * units
            found.append((weights[start:middle].reshape(below, units), weights[middle:][:units]))
            start = middle + units
        return found

    def gradient(self, weights: Floats, X: Floats, y: Floats) -> tuple[Floats, float]:
        """The gradient of (Σ loss + ½ α Σ W²) / n, and its value."""
        layers, f = self.layers(weights), self.activation
        values = forward(layers, X, f)
        z = values[-1]
        gradients = backward(layers, values, self.output.predict(z) - y, f)
        loss = self.output.loss(z, y)
        for (W, _), (dW, _) in zip(layers, gradients, strict=True):
            dW += self.alpha * W
            loss += self.alpha / 2 * np.vdot(W, W)
        return flat(gradients) / len(X), float(loss) / len(X)


class Update(NamedTuple):
    """The state after a step, with the rows that made it and their loss before it."""

    weights: Floats
    momenta: Momenta
    rows: Ints | slice
    loss: float


def train(
    network: Network,
    start: list[Layer],
    optimiser: Optimiser,
    X: Floats,
    y: Floats,
    batches: Iterable[Ints | slice],
) -> Iterator[Update]:
    """Train the network, with one step for each batch of rows."""
    # Start: the weights differ, or all units would learn the same.
    weights, momenta = flat(start), Momenta()
    yield Update(weights, momenta, slice(0), 0.0)

    for rows in batches:
        gradient, loss = network.gradient(weights, X[rows], y[rows])
        # Step: every weight moves against its gradient.
        change, momenta = optimiser.step(gradient, momenta)
        weights = weights + change
        yield Update(weights, momenta, rows, loss)
