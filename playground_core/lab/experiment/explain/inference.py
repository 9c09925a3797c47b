"""A fit's table of coefficients, on the same terms as its equation."""

import math
from dataclasses import dataclass

import numpy as np

from playground_core.inference.coefficients import (
    CoefficientTable,
    least_squares_table,
    logistic_table,
)
from playground_core.inference.dependence import clustered, effective_rows, residuals
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.explain.equation import equation
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.preprocessing import PolynomialFeatures
from playground_core.resources import budget
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

# The residuals of a random walk are worth about 5 independent rows, however long it is.
_MIN_EFFECTIVE_ROWS = 10


@dataclass(frozen=True, eq=False)
class Inference:
    # On the model's own inputs, which lose least to rounding, for the bands.
    own: CoefficientTable
    # In the user's units if it can be, with the terms and the target that it was made from.
    shown: CoefficientTable
    X: Floats
    y: Floats


def infer(fit: Fit) -> Inference:
    """For a fit with no penalty. A Refusal says why there are no standard errors."""
    X, y = fit.X_train, fit.y_train
    budget.reserve(8 * X.nbytes, "Use fewer rows or features.")
    if fit.dataset.task == "classify":
        if len(fit.labels) > 2:
            raise Refusal(f"Inference needs two classes, and these rows have {len(fit.labels)}.")
        y = (y == fit.labels[1]).astype(np.intp)
    make = logistic_table if fit.dataset.task == "classify" else least_squares_table
    own = make(X, y, fit.names.features)
    if not getattr(fit.model, "converged_", True):
        raise Refusal("Standard errors are for the best fit, and this one stopped short of it.")
    cluster = _clusters(fit, residuals(own, X, y)) if own.noise else None

    def fair(table: CoefficientTable, inputs: Floats) -> CoefficientTable:
        return table if cluster is None or not table.noise else clustered(table, inputs, y, cluster)

    own = fair(own, X)
    if (fit.scaler or fit.term_scaler) and (found := equation(fit)).in_original_units:
        terms = _in_original_units(fit)
        try:
            return Inference(own, fair(make(terms, y, found.terms[1:]), terms), terms, y)
        except Refusal:  # High powers of unscaled columns are collinear, to a computer.
            pass
    return Inference(own, own, X, y)


def _clusters(fit: Fit, errors: Floats) -> Ints | None:
    """Which training rows count together: those that a split keeps together, or that follow on.

    None if each stands alone. A series as short as an exercise gets the textbook's sums.
    """
    split = fit.dataset.split
    unit = np.unique(split.units[fit.dataset.train], return_inverse=True)[1]
    count = int(unit.max()) + 1
    if split.by == "last" and count > HOMEWORK_ROWS:
        worth = effective_rows(np.bincount(unit, errors).astype(float))
        if worth < _MIN_EFFECTIVE_ROWS:
            raise Refusal(
                "The residuals drift through time, each close to the last, so these rows are worth "
                f"fewer than {_MIN_EFFECTIVE_ROWS} independent ones, and p would mislead. Give "
                "the curve a better shape, or predict the change from each row to the next. For "
                "the textbook's table all the same, set Test rows to At random."
            )
        if worth < count:
            return unit * min(math.isqrt(count), int(worth / 3)) // count
    if count == 1:
        raise Refusal("The training rows are all one group, and standard errors need several.")
    return unit if count < len(unit) else None


def _in_original_units(fit: Fit) -> Floats:
    """The training rows' terms, as they would be with no scaling."""
    bases = fit.on_plain_terms.X_train[:, : len(fit.base_names)].copy()
    if (scaler := fit.scaler) is not None:
        scaled = slice(len(scaler.offset_))
        bases[:, scaled] = scaler.inverse_transform(bases[:, scaled])
    powers = fit.step(PolynomialFeatures)
    return bases if powers is None else powers.transform(bases)
