"""The regularisation path: how the coefficients shrink as α grows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core import checks, training
from playground_core.base import clone
from playground_core.checks import Bools, Floats
from playground_core.linear.l1_solver import solve_l1
from playground_core.linear.lasso import ElasticNet, penalised_problem
from playground_core.linear.least_squares import Ridge, centre, compress, ridge
from playground_core.linear.numerics import Standardised, standardise


@dataclass(frozen=True)
class RegularisationPath:
    """In order of rising α. If time ran out, the smallest α are missing."""

    alphas: Floats
    coefs: Floats  # (alphas, features)
    intercepts: Floats
    converged: Bools


def regularisation_path(
    model: Ridge | ElasticNet, X: Any, y: Any, alphas: Any = None, *, count: int = 60
) -> RegularisationPath:
    """What `model` would fit at each α. It need not be fitted, and is left as it is.

    By default there are `count` values on a log scale, from next to no penalty up to one that
    leaves next to nothing, and they span the model's own α.
    """
    model = clone(model)
    model._check_parameters()
    X = checks.check_matrix(X)
    target, mean = centre(model._fit_values(y, X))
    data = standardise(X)
    if alphas is None:
        checks.check_number("count", count, 2, integer=True)
        alphas = _telling_alphas(model, data, target, count)
    alphas = np.unique(checks.check_values(alphas, "alphas"))
    checks.check_number("Each α", float(alphas[0]), 0, above=True)

    A, target = compress(data.Z, target)
    weights, found = np.zeros(X.shape[1]), []
    # From the strongest penalty down, each fit starts from the last, which is nearly right.
    for index, alpha in enumerate(alphas[::-1]):
        l1, l2 = model.set_params(alpha=alpha)._penalties(len(X))
        problem, converged = penalised_problem(A, target, data.scale, len(X), l1, l2), True
        with training.part(index, len(alphas)):
            if isinstance(model, ElasticNet) and l1 > 0:
                solution = solve_l1(problem, weights, model.tol, model.max_iter, sweeps=0)
                weights, converged = solution.weights, solution.converged
            else:
                weights = ridge(A, target, problem.ridge)
            found.append((alpha, *data.original_units(weights, mean), converged))
            if training.checkpoint(1.0):
                break
    return RegularisationPath(*map(np.array, zip(*found[::-1], strict=True)))


def _telling_alphas(
    model: Ridge | ElasticNet, data: Standardised, target: Floats, count: int
) -> Floats:
    share = getattr(model, "l1_ratio", 0.0)
    if share > 0:
        # From its own α = |xⱼ · y| / (n ρ) up, a feature could not enter even alone.
        marks, below, above = np.abs(target @ data.Z) * data.scale / (len(target) * share), 1e3, 1.5
    else:
        # An L2 penalty halves a lone coefficient when it equals the feature's sum of squares.
        rows = len(target) if isinstance(model, Ridge) else 1
        marks, below, above = rows * data.scale**2, 1e4, 1e3
    marks = marks[marks > 0] if marks.any() else np.ones(1)
    low, high = np.median(marks) / below, marks.max() * above
    if model.alpha > 0:
        low, high = min(low, model.alpha / 2), max(high, model.alpha * 2)
    low, high = np.clip([low, high], 1e-140, 1e140)
    return np.geomspace(low, high, count)
