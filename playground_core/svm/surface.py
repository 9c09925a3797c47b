"""On a grid each kernel factors by axis, so a machine's scores are a small matrix product."""

import numpy as np

from playground_core.checks import Floats
from playground_core.linear.surface import plane
from playground_core.surface import fast_surface, grid_points
from playground_core.svm.classifier import SVC, settle_ties
from playground_core.svm.machine import KernelModel, Machine
from playground_core.svm.regressor import SVR

VECTORS_PER_BLOCK = 2048


def machine_surface(model: KernelModel, machine: Machine, xs: Floats, ys: Floats) -> Floats:
    """f(x) at each grid point, shaped (len(ys), len(xs))."""
    kernel = model._kernel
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
    vectors = model.support_vectors_[model._positions(machine)]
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


@fast_surface.register
def _classification(model: SVC, xs: Floats, ys: Floats) -> Floats:
    scores = (settle_ties(machine_surface(model, machine, xs, ys)) for machine in model._machines)
    if len(model.classes_) == 2:
        return next(scores)
    return np.moveaxis(model._tally(scores, (len(ys), len(xs))), 0, -1)


@fast_surface.register
def _regression(model: SVR, xs: Floats, ys: Floats) -> Floats:
    return machine_surface(model, model._machines[0], xs, ys)
