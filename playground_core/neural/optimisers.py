"""How a gradient becomes a step: gradient descent with momentum, and Adam."""

import math
from typing import NamedTuple

import numpy as np

from playground_core.validation.checks import Floats

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


class Momenta(NamedTuple):
    """An optimiser's state after t steps: its running means or its velocity, for each weight."""

    t: int = 0
    m: Floats | float = 0.0
    v: Floats | float = 0.0


class SGD(NamedTuple):
    rate: float
    momentum: float
    nesterov: bool

    def step(self, g: Floats, past: Momenta) -> tuple[Floats, Momenta]:
        # Step: go against the gradient g, and add momentum.
        v = self.momentum * past.v - self.rate * g
        change = self.momentum * v - self.rate * g if self.nesterov else v
        return change, Momenta(past.t + 1, v=v)


class Adam(NamedTuple):
    rate: float

    def step(self, g: Floats, past: Momenta) -> tuple[Floats, Momenta]:
        # Step: m and v are running means of the gradient g and of g².
        t = past.t + 1
        m = BETA_1 * past.m + (1 - BETA_1) * g
        v = BETA_2 * past.v + (1 - BETA_2) * g**2
        rate = self.rate * math.sqrt(1 - BETA_2**t) / (1 - BETA_1**t)
        return -rate * m / (np.sqrt(v) + EPSILON), Momenta(t, m, v)


Optimiser = SGD | Adam
