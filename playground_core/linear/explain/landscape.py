"""The loss as two parameters vary, to draw as contours, and the regularisation path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from playground_core.base import clone
from playground_core.linear.fast.active_set import active_set, compress, penalised_problem
from playground_core.linear.gradient_descent import GradientDescentRegressor
from playground_core.linear.lasso import ElasticNet
from playground_core.linear.least_squares import LinearModel, Ridge, centre, ridge
from playground_core.linear.log_loss import LogLoss
from playground_core.linear.logistic import LogisticRegression
from playground_core.numerics.linalg import Standardised, standardise, triangle
from playground_core.numerics.probabilities import softplus
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

# A coefficient's index, or the intercept.
Parameter = int | Literal["intercept"]
# The loss after moving the two parameters by each dx and each dy, shaped (len(dy), len(dx)).
Slice = Callable[[Floats, Floats], Floats]
_PATH_POINTS = 60


@dataclass(frozen=True)
class LossGrid:
    """`loss + penalty` is what the fit minimises, in the units of `loss_curve_`.

    A penalised fit is where the contours at `fitted_loss` and at `fitted_penalty` touch.
    """

    xs: Floats
    ys: Floats
    loss: Floats  # (len(ys), len(xs)): the mean squared error, or the mean log loss
    penalty: Floats
    fitted: tuple[float, float]
    fitted_loss: float
    fitted_penalty: float


def parameter_values(
    model: LinearModel | LogisticRegression, first: Parameter, second: Parameter, output: int = 0
) -> tuple[float, float]:
    """The model's values of the two parameters. `output` is a row of `coef_`."""
    weights = _weights(model)[output]
    return float(weights[_index(model, first)]), float(weights[_index(model, second)])


def loss_grid(
    model: LinearModel | LogisticRegression,
    X: Any,
    y: Any,
    first: Parameter,
    second: Parameter,
    xs: Any = None,
    ys: Any = None,
    *,
    output: int = 0,
    cover: Sequence[tuple[float, float]] = (),
    size: int = 61,
) -> LossGrid:
    """The loss with `first` at each of xs and `second` at each of ys, and the rest as fitted.

    When both are coefficients, the intercept moves with them so as to keep the score of the mean
    row: for a regressor that is its best value, so the minimum is the unpenalised fit.
    Gradient descent's intercept is held still, as its path crosses the loss in raw parameters.

    By default the axes show zero, the fit, its diamond or circle, the minimum and the
    points in `cover`.
    """
    X = model.check_query(X)
    weights = _weights(model)
    checks.check_number("output", output, 0, len(weights) - 1, integer=True)
    chosen = [_index(model, first), _index(model, second)]
    if chosen[0] == chosen[1]:
        raise Refusal("The loss contours need two different parameters.")
    # How each row's score changes with each of the two parameters.
    effects = np.column_stack([X[:, j] if j >= 0 else np.ones(len(X)) for j in chosen])
    if -1 not in chosen and not _by_gradient_descent(model):
        data = standardise(effects)
        effects = data.Z * data.scale
    if isinstance(model, LinearModel):
        loss, to_minimum, l1, l2 = _squared_error(model, X, y, effects)
    else:
        loss, to_minimum, l1, l2 = _log_loss(model, X, y, effects, output)

    fitted, penalised = weights[output, chosen], np.array(chosen) >= 0
    if xs is None or ys is None:
        radius = np.linalg.norm(fitted * penalised, 1 if l1 else 2) * penalised * bool(l1 or l2)
        marks = np.array([radius, -radius, fitted, fitted + to_minimum, *cover])
        automatic = [_axis(column, size) for column in marks.T]
        xs, ys = automatic[0] if xs is None else xs, automatic[1] if ys is None else ys
    xs, ys = checks.check_values(xs, "xs"), checks.check_values(ys, "ys")

    def cost(w: Floats) -> Floats:
        return l1 * np.abs(w) + l2 * w * w

    others = weights.copy()
    others[output, chosen] = 0.0
    held = cost(others[:, :-1]).sum()
    return LossGrid(
        xs,
        ys,
        loss=loss(xs - fitted[0], ys - fitted[1]),
        penalty=held + penalised[0] * cost(xs) + penalised[1] * cost(ys)[:, None],
        fitted=(float(fitted[0]), float(fitted[1])),
        fitted_loss=float(loss(np.zeros(1), np.zeros(1))[0, 0]),
        fitted_penalty=float(held + penalised @ cost(fitted)),
    )


def _squared_error(
    model: LinearModel, X: Floats, y: Any, effects: Floats
) -> tuple[Slice, Floats, float, float]:
    errors = model.predict(X) - _checked_target(X, y)
    # QR reduces the rows to three with the same sum of squares.
    R = triangle(np.column_stack([effects, errors])) / np.sqrt(len(X))

    def loss(dx: Floats, dy: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.sum([(a * dx + b * dy[:, None] + c) ** 2 for a, b, c in R], axis=0)

    return loss, _least_squares_move(R[:, :2], R[:, 2]), *model.penalties(len(X))


def _log_loss(
    model: LogisticRegression, X: Floats, y: Any, effects: Floats, output: int
) -> tuple[Slice, Floats, float, float]:
    codes = model.class_codes(y, X)
    shares, l1, l2 = model.objective_.shares[codes], model.objective_.l1, model.objective_.l2
    scores, truths = model.coef_ @ X.T + model.intercept_[:, None], model.objective_.truths(codes)
    nothing = np.zeros(1)
    fitted_loss = sum(
        LogLoss(X, truth, shares, nothing, nothing).at(nothing, part).value
        for part, truth in zip(np.split(scores, len(truths)), truths, strict=True)
    )

    # With the other outputs held, a row's loss is softplus(∓ this output's log-odds) + a constant.
    log_odds = scores[output]
    if len(truths[0]) > 1:
        log_odds = log_odds - np.logaddexp.reduce(np.delete(scores, output, axis=0))
    signs = np.where(np.vstack(truths)[output], -1.0, 1.0)
    start, slopes = signs * log_odds, signs * effects.T
    constant = fitted_loss - softplus(start) @ shares

    def loss(dx: Floats, dy: Floats) -> Floats:
        along, lines = start + dx[:, None] * slopes[0], []
        for done, move in enumerate(dy):
            lines.append(softplus(along + move * slopes[1]) @ shares)
            progress.checkpoint(done / len(dy))
        return constant + np.array(lines)

    # The minimum may lie at infinity, so take one cautious Newton step: P (1 − P) ≤ 1/4.
    root = np.sqrt(shares)
    errors = 4 * np.exp(-softplus(-start))
    return loss, _least_squares_move((slopes * root).T, errors * root), l1, l2 / 2


def _least_squares_move(A: Floats, errors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(A, axis=0), 1e-100)
    return -np.linalg.lstsq(A / lengths, errors, rcond=1e-12)[0] / lengths


def _axis(marks: Floats, size: int) -> Floats:
    """Evenly spaced values that span the marks. One is 0, so that a diamond keeps its corners."""
    checks.check_number("size", size, 3, integer=True)
    low, high = marks.min(), marks.max()
    margin = 0.3 * (high - low) or 1.0
    step = (high - low + 2 * margin) / (size - 1)
    return step * (np.arange(size) + np.rint((low - margin) / step))


def _weights(model: LinearModel | LogisticRegression) -> Floats:
    """Shaped (outputs, features + 1), with the intercept last."""
    return np.column_stack([np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)])


def _index(model: LinearModel | LogisticRegression, parameter: Parameter) -> int:
    if parameter == "intercept":
        return -1
    last = model.n_features_in_ - 1
    checks.check_number("A parameter other than 'intercept'", parameter, 0, last, integer=True)
    return parameter


def _by_gradient_descent(model: LinearModel | LogisticRegression) -> bool:
    if isinstance(model, LogisticRegression):
        return model.solver == "gradient-descent"
    return isinstance(model, GradientDescentRegressor)


def _checked_target(X: Floats, y: Any) -> Floats:
    values = checks.check_values(y)
    checks.check_same_length(X=X, y=values)
    return values


@dataclass(frozen=True)
class RegularisationPath:
    """The coefficients in order of rising α, without any α whose fit did not converge in time."""

    alphas: Floats
    coefs: Floats  # (alphas, features)
    n_left_out: int


def regularisation_path(model: Ridge | ElasticNet, X: Floats, y: Floats) -> RegularisationPath:
    """What `model` would fit at each α. It need not be fitted, and is left as it is.

    The values of α lie on a log scale, from almost no penalty up to one that makes every
    coefficient almost 0. They include the range around the model's own α.
    """
    model, data = clone(model), standardise(checks.check_matrix(X))
    target, mean = centre(_checked_target(X, y))
    alphas = _path_alphas(model, data, target)
    A, target = compress(data.Z, target)
    weights, found = np.zeros(X.shape[1]), {}
    # From the strongest penalty down, each fit starts from the last, which is nearly right.
    for index, alpha in enumerate(alphas[::-1]):
        l1, l2 = model.set_params(alpha=alpha).penalties(len(X))
        problem, converged = penalised_problem(A, target, data.scale, len(X), l1, l2), True
        with progress.part(index, len(alphas)):
            if isinstance(model, ElasticNet) and l1 > 0:
                weights, _, converged = active_set(problem, weights, model.tol, model.max_iter)
            else:
                weights = ridge(A, target, problem.ridge)
            if converged:
                found[alpha] = data.original_units(weights, mean)[0]
            if progress.checkpoint(1.0):
                break
    kept = sorted(found)
    coefs = np.reshape([found[alpha] for alpha in kept], (-1, X.shape[1]))
    return RegularisationPath(np.array(kept), coefs, len(alphas) - len(kept))


def _path_alphas(model: Ridge | ElasticNet, data: Standardised, target: Floats) -> Floats:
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
    return np.geomspace(low, high, _PATH_POINTS)
