"""The table of coefficients, for least squares and for two-class logistic regression."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from playground_core.base import clone
from playground_core.explanation.phrases import counted, listed
from playground_core.inference.distributions import critical_value, two_sided_p
from playground_core.linear import LinearRegression, LogisticRegression, Ridge
from playground_core.linear.least_squares import centre, least_squares
from playground_core.numerics import linalg
from playground_core.numerics.linalg import Standardised
from playground_core.numerics.probabilities import sigmoid
from playground_core.preprocessing import Pipeline
from playground_core.preprocessing.explain import output_names
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.advice import FEWER_FEATURES, FEWER_POWERS, Advice
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

_NEWTON_STEPS = 6
# At the best fit, a further step of Newton's moves no row's log-odds by as much as this.
_CONVERGED = 1e-6


@dataclass(frozen=True, eq=False)
class CoefficientTable:
    """A regression's estimates and their uncertainty. Each array has the intercept first."""

    names: tuple[str, ...]
    estimates: Floats
    # The estimates' covariance matrix is noise² root rootᵀ. For least squares, root rootᵀ is
    # (XᵀX)⁻¹; for logistic regression it is (XᵀWX)⁻¹, and the noise is 1.
    root: Floats
    noise: float
    # Rows minus coefficients, or ∞ where the statistics are z and not t.
    degrees_of_freedom: float
    is_logistic: bool = False
    # The number of clusters of rows, if the standard errors are cluster-robust.
    n_clusters: int = 0

    @cached_property
    def standard_errors(self) -> Floats:
        return self.noise * _lengths(self.root)

    @cached_property
    def statistics(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.estimates / self.standard_errors

    @property
    def letter(self) -> str:
        return "z" if math.isinf(self.degrees_of_freedom) else "t"

    @cached_property
    def p_values(self) -> Floats:
        return np.array([two_sided_p(t, self.degrees_of_freedom) for t in self.statistics.tolist()])

    def errors_at(self, X: Floats) -> Floats:
        """The standard error of w · x + b at each row: noise √(xᵀ (XᵀX)⁻¹ x)."""
        return self.noise * _lengths(self.root[0] + X @ self.root[1:])

    def critical_value(self, level: float) -> float:
        """How many standard errors an interval spans on each side."""
        return critical_value(level, self.degrees_of_freedom)

    def __repr__(self) -> str:
        width = max(map(len, self.names))
        heads = "".join(f"{head:>13}" for head in ("estimate", "std. error", self.letter, "p"))
        rows = np.column_stack(
            [self.estimates, self.standard_errors, self.statistics, self.p_values]
        )
        lines = [
            name.ljust(width) + "".join(f"{cell:>13.5g}" for cell in row)
            for name, row in zip(self.names, rows, strict=True)
        ]
        return "\n".join([" " * width + heads, *lines])


def _lengths(rows: Floats) -> Floats:
    return np.hypot.reduce(rows, axis=1)


def coefficient_table(model: Any, X: Any, y: Any) -> CoefficientTable:
    """The estimates of `model` on X and y, with their standard errors, t or z, and p.

    The model says only what to fit, and is left as it is. It may end a pipeline.
    """
    names = list(map(str, getattr(X, "columns", ())))
    *steps, last = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    is_logistic = _is_logistic(last)
    for step in map(clone, steps):
        X = step.fit_transform(X)
        names = list(output_names(step, names)) if names else list(step.get_feature_names_out())
    matrix = checks.check_matrix(X)
    checks.check_spread(matrix, X)
    names = names or [f"x{at}" for at in range(matrix.shape[1])]
    if not is_logistic:
        checks.check_same_length(X=matrix, y=(values := checks.check_values(y)))
        return least_squares_table(matrix, values, names)
    classes, codes = checks.check_classes(y)
    checks.check_same_length(X=matrix, y=codes)
    if len(classes) > 2:
        raise Refusal(f"Inference needs two classes, and the target has {len(classes)}.")
    return logistic_table(matrix, codes, names)


def _is_logistic(model: Any) -> bool:
    if isinstance(model, LogisticRegression) and model.penalty is None:
        if model.class_weight is not None:
            raise Refusal("Standard errors hold only if all rows count alike: class_weight=None.")
        return True
    if isinstance(model, LinearRegression) or (isinstance(model, Ridge) and model.alpha == 0):
        return False
    raise Refusal(
        f"Inference is for LinearRegression() and LogisticRegression(penalty=None), not {model!r}. "
        "A penalty pulls the estimates towards 0, so the usual standard errors would mislead."
    )


def least_squares_table(X: Floats, y: Floats, names: Sequence[str]) -> CoefficientTable:
    """Var(β) = s² (XᵀX)⁻¹, where s² = Σ residual² / (rows − coefficients)."""
    data = _identified(X, names, spare_rows=1)
    target, mean = centre(y)
    weights, _ = least_squares(data, target)
    coef, intercept = data.original_units(weights, mean)
    estimates, freedom = np.r_[intercept, coef], len(X) - len(coef) - 1
    noise = float(np.hypot.reduce(target - data.Z @ weights)) / math.sqrt(freedom)
    root = _root(data, np.ones(len(X)))
    # An exact fit leaves only rounding error, which must count as neither noise nor an effect.
    if noise <= (tiny := 4 * (data.rounding(coef) + linalg.EPSILON * np.abs(y).max())):
        noise, estimates = 0.0, np.where(abs(estimates) <= 8 * tiny * _lengths(root), 0, estimates)
    return CoefficientTable(("intercept", *names), estimates, root, noise, freedom)


def logistic_table(X: Floats, codes: Ints, names: Sequence[str]) -> CoefficientTable:
    """Var(β) = (XᵀWX)⁻¹, where W has each row's p (1 − p). `codes` are 0 and 1."""
    data = _identified(X, names, spare_rows=0)
    with progress.watch():  # Its notes are not wanted: the check below is stricter.
        model = LogisticRegression(None).fit(data.Z, codes)
    A, beta = np.column_stack([np.ones(len(X)), data.Z]), np.r_[model.intercept_, model.coef_[0]]
    # Near the best fit, Newton's steps shrink at once. Where there is none, they never do.
    for _ in range(_NEWTON_STEPS):
        scores = A @ beta
        roots = np.sqrt(sigmoid(scores) * sigmoid(-scores))
        R = linalg.triangle(A * roots[:, None])
        if np.abs(R.diagonal()).min() < 1e-13:
            break
        M = np.linalg.inv(R)
        step = M @ (np.where(codes, sigmoid(-scores), -sigmoid(scores)) @ A @ M)
        beta = beta + step
        if np.abs(A @ step).max() < _CONVERGED:
            coef, intercept = data.original_units(beta[1:], beta[0])
            root = _root(data, np.sqrt(sigmoid(A @ beta) * sigmoid(-A @ beta)))
            return CoefficientTable(
                ("intercept", *names), np.r_[intercept, coef], root, 1, math.inf, is_logistic=True
            )
    raise Refusal(_separation(X, codes, names))


def _root(data: Standardised, weights: Floats) -> Floats:
    """M with M Mᵀ = (AᵀA)⁻¹, where A is a column of ones and X, each row times its weight.

    It is found on the standardised columns, where least is lost to rounding.
    """
    A = np.column_stack([np.ones(len(weights)), data.Z]) * weights[:, None]
    M = np.linalg.inv(linalg.triangle(A))
    slopes = M[1:] / data.scale[:, None]
    return np.vstack([M[0] - data.mean @ slopes, slopes])


def _identified(X: Floats, names: Sequence[str], spare_rows: int) -> Standardised:
    """The standardised X. It refuses data for which the coefficients are not unique."""
    if len(X) < (needed := X.shape[1] + 1 + spare_rows):
        cause = (
            f"Standard errors for {counted(X.shape[1] + 1, 'coefficient')} need at least "
            f"{needed} rows, and there are {len(X)}."
        )
        raise Refusal(Advice(cause, FEWER_FEATURES, FEWER_POWERS))
    data = linalg.standardise(X)
    if constant := [name for name, z in zip(names, data.Z.T, strict=True) if not z.any()]:
        cause = f"No row differs in {listed(constant, 6)}, so its effect can't be estimated."
        raise Refusal(Advice(cause, FEWER_FEATURES))
    Vt = linalg.independent_directions(data)[2]
    if len(Vt) < X.shape[1]:
        # The share of each column that lies in the directions that the data can't decide.
        loose = 1 - (Vt**2).sum(axis=0)
        tied = [names[at] for at in np.flatnonzero(loose > 1e-6 * loose.max()).tolist()]
        cause = (
            f"These are collinear: {listed(tied, 6)}. One can be calculated from the rest, so "
            "their coefficients are not unique, and have no standard errors."
        )
        raise Refusal(Advice(cause, FEWER_FEATURES, FEWER_POWERS))
    return data


def _separation(X: Floats, codes: Ints, names: Sequence[str]) -> str:
    first, second = X[codes == 0], X[codes == 1]
    separates = (first.max(axis=0) <= second.min(axis=0)) | (
        second.max(axis=0) <= first.min(axis=0)
    )
    alone = [names[at] for at in np.flatnonzero(separates).tolist()]
    cause = (
        f"The classes are separable, wholly or in part{f', by {listed(alone, 6)}' if alone else ''}"
        ". The coefficients would grow for ever, so they have no standard errors."
    )
    return Advice(cause, FEWER_FEATURES, FEWER_POWERS)
