"""A fit's table of coefficients and standard errors, with the same terms as its equation."""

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
from playground_core.lab.experiment.explain.equation import equation, term_values
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.resources import budget
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

# The residuals of a random walk are worth about 5 independent rows, however long it is.
_MIN_EFFECTIVE_ROWS = 10


@dataclass(frozen=True, eq=False)
class Inference:
    # For the confidence bands: on the model's own inputs, where rounding error is smallest.
    own: CoefficientTable
    # For display: in the original units if possible. X and y are its terms and target.
    shown: CoefficientTable
    X: Floats
    y: Floats


def infer(fit: Fit) -> Inference:
    """The coefficient tables of a fit with no penalty. A Refusal says why there are none."""
    X, y = fit.X_train, fit.y_train
    budget.reserve(8 * X.nbytes, "Use fewer rows or features.")
    if fit.dataset.task == "classify":
        if len(fit.labels) > 2:
            raise Refusal(f"Inference needs two classes, and these rows have {len(fit.labels)}.")
        y = (y == fit.labels[1]).astype(np.intp)
    make = logistic_table if fit.dataset.task == "classify" else least_squares_table
    own = make(X, y, fit.names.features)
    if not getattr(fit.model, "converged_", True):
        raise Refusal("Standard errors need a fit that has converged, and this one has not.")
    cluster = _clusters(fit, residuals(own, X, y)) if own.noise else None

    def robust(table: CoefficientTable, inputs: Floats) -> CoefficientTable:
        return table if cluster is None or not table.noise else clustered(table, inputs, y, cluster)

    own = robust(own, X)
    if (fit.scaler or fit.term_scaler) and (found := equation(fit)).in_original_units:
        terms = term_values(fit, in_original_units=True)
        try:
            return Inference(own, robust(make(terms, y, found.terms[1:]), terms), terms, y)
        except Refusal:  # High powers of unscaled columns are numerically collinear.
            pass
    return Inference(own, own, X, y)


def _clusters(fit: Fit, errors: Floats) -> Ints | None:
    """Each training row's cluster, for cluster-robust standard errors. None for independent rows.

    A cluster is a group that the split keeps together, or a block of a time series. A series as
    short as an exercise gets the textbook's formula.
    """
    split = fit.dataset.split
    unit = np.unique(split.units[fit.dataset.train], return_inverse=True)[1]
    count = int(unit.max()) + 1
    if split.by == "last" and count > HOMEWORK_ROWS:
        n_effective = effective_rows(np.bincount(unit, errors).astype(float))
        if n_effective < _MIN_EFFECTIVE_ROWS:
            raise Refusal(
                "The residuals are strongly autocorrelated, so these rows count as fewer than "
                f"{_MIN_EFFECTIVE_ROWS} independent ones, and p-values would mislead. Fit a curve "
                "of a better shape, or predict the change from each row to the next. To see the "
                "textbook's table anyway, set Test rows to At random."
            )
        if n_effective < count:
            return unit * min(math.isqrt(count), int(n_effective / 3)) // count
    if count == 1:
        raise Refusal("The training rows are all one group, and standard errors need several.")
    return unit if count < len(unit) else None
