"""An SVM's scores on a grid of two features."""

import numpy as np

from playground_core.numerics.surface import grid_points, plane
from playground_core.svm.problem import Machine
from playground_core.validation.checks import Floats

VECTORS_PER_BLOCK = 2048


def machine_surface(machine: Machine, vectors: Floats, xs: Floats, ys: Floats) -> Floats:
    """f(x) on a grid, shaped (len(ys), len(xs)). Each kernel factors by axis."""
    kernel = machine.kernel
    kernel.check_range(np.array([[np.abs(xs).max(), np.abs(ys).max()]]))
    if machine.w is not None and kernel.name == "linear":
        return plane(machine.w, machine.bias, xs, ys)
    if machine.w is not None:
        powers, factors = kernel.monomials
        along_x, along_y = (
            np.vander(np.sqrt(kernel.gamma) * axis, kernel.degree + 1, increasing=True)[:, power]
            for axis, power in zip((xs, ys), powers.T, strict=True)
        )
        return (along_y * (machine.w * factors)) @ along_x.T + machine.bias
    if kernel.name == "poly":
        sums = kernel.weighted_sums(grid_points(xs, ys), vectors, machine.dual)
        return sums.reshape(len(ys), len(xs)) + machine.bias
    # exp(−γ (dx² + dy²)) = exp(−γ dx²) × exp(−γ dy²)
    scores = np.full((len(ys), len(xs)), machine.bias)
    for start in range(0, len(vectors), VECTORS_PER_BLOCK):
        block = slice(start, start + VECTORS_PER_BLOCK)
        along_x = kernel.decay(np.square(vectors[block, :1] - xs))
        along_y = kernel.decay(np.square(vectors[block, 1:] - ys))
        scores += (along_y.T * machine.dual[block]) @ along_x
    return scores
