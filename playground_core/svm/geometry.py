"""What there is to draw of a fitted SVM: each machine's margin and support vectors."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core import checks
from playground_core.checks import Floats, Ints
from playground_core.svm.classifier import SVC
from playground_core.svm.regressor import SVR
from playground_core.svm.surface import machine_surface


@dataclass(frozen=True)
class Margin:
    """One machine. Its score is 0 on the boundary and ±1 on the margin's edges.

    y is +1 for the second class of `pair` and −1 for the first. For SVR there is no pair, y is +1
    above the tube and −1 below, and slack is the distance from the tube.
    """

    pair: tuple[int, int] | None  # positions in `classes_`
    rows: Ints  # the support vectors, as training rows
    points: Floats
    alpha: Floats
    y: Floats
    slack: Floats
    width: float  # 2 / ‖w‖ in the kernel's feature space; infinite if w = 0
    w: Floats | None  # only with the linear kernel
    bias: float


def margins(model: SVC | SVR) -> list[Margin]:
    """One for each pair of classes, in the order (0, 1), (0, 2), …, (1, 2), …; SVR has one."""
    model.require_fitted()
    pairs = model._pairs() if isinstance(model, SVC) else [None]
    return [
        Margin(
            pair,
            machine.rows,
            points=model.support_vectors_[model._positions(machine)],
            alpha=np.abs(machine.dual),
            y=np.sign(machine.dual),
            slack=machine.slack,
            width=2 / machine.norm if machine.norm else math.inf,
            w=machine.w if model._kernel.name == "linear" else None,
            bias=machine.bias,
        )
        for pair, machine in zip(pairs, model._machines, strict=True)
    ]


def pair_scores(model: SVC | SVR, X: Any) -> Floats:
    """Each machine's raw score, shaped (rows, machines), in the order of `margins`."""
    return model._scores(model.check_query(X))


def pair_surface(model: SVC | SVR, xs: Any, ys: Any, index: int = 0) -> Floats:
    """The raw score of `margins(model)[index]` on a grid, shaped (len(ys), len(xs))."""
    if getattr(model, "n_features_in_", None) != 2:
        raise ValueError("A surface needs a model that is already fitted, on exactly two features.")
    checks.check_number("index", index, 0, len(model._machines) - 1, integer=True)
    xs, ys = checks.check_values(xs, "xs"), checks.check_values(ys, "ys")
    return machine_surface(model, model._machines[index], xs, ys)
