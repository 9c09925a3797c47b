"""Logistic regression: linear scores, turned into probabilities and fitted by their log loss."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from playground_core.base import Classifier, class_weights, starting_weights
from playground_core.formatting import show
from playground_core.linear.fast.newton import newton
from playground_core.linear.fast.newton_step import MAX_DENSE_FEATURES
from playground_core.linear.gradient_descent import (
    DIVERGED,
    DIVERGENCE_FACTOR,
    LARGEST_LOSS,
    OSCILLATES,
    check_first_loss,
    rate_limit,
    turns_back,
)
from playground_core.linear.least_squares import NOT_UNIQUE, ROUNDED
from playground_core.linear.log_loss import LogLoss, Objective, SolverStep, Status
from playground_core.numerics import linalg
from playground_core.numerics.linalg import Standardised
from playground_core.numerics.noise import weights_without_noise
from playground_core.numerics.probabilities import SCORE_TIE, sigmoid
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.advice import FEWER_POWERS, SCALE, Advice, Remedy, higher, lower
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.parameters import Count, Fraction, NonNegative, Positive

# The log-odds that rounding may reach without a note.
MAX_ROUNDING = 1e-3


class Iterate(NamedTuple):
    """The whole model after a step. One-vs-rest has a state for each class; the rest have one."""

    states: list[SolverStep]
    # Turns the solver's weights into `coef_` and `intercept_`.
    to_original_units: Callable[[Floats], tuple[Floats, Floats]]

    @property
    def loss(self) -> float:
        return sum(state.loss for state in self.states)

    @property
    def statuses(self) -> set[Status]:
        return {state.status for state in self.states}


@dataclass(eq=False, repr=False)
class LogisticRegression(Classifier):
    """P(second class) = sigmoid(w · x + b); for more classes, a softmax or one-vs-rest.

    The fit minimises the mean log loss + penalty / (C n), where the penalty is ½ Σw² ("l2") or
    Σ|w| ("l1"). With class weights the mean is weighted and n is the sum of the rows' weights.
    `coef_` is shaped (1, features) for two classes, else (classes, features). Gradient descent
    starts from `coef_init` and `intercept_init` if they are given; Newton always starts from 0.
    """

    penalty: Literal["l2", "l1", None] = "l2"
    _: KW_ONLY
    C: Positive = 1.0
    solver: Literal["newton", "gradient-descent"] = "newton"
    multi_class: Literal["softmax", "ovr"] = "softmax"
    class_weight: Any = None
    learning_rate: Positive = 0.1
    max_iter: Count = 100
    tol: NonNegative = 1e-4
    threshold: Fraction = 0.5
    coef_init: Any = None
    intercept_init: Any = None

    converged_: bool = field(init=False)

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        codes = self._fit_classes(y, X)
        weights = class_weights(self.class_weight, self.classes_, codes)
        total = weights[codes].sum()
        l1, l2 = ((self.penalty == name) / (self.C * total) for name in ("l1", "l2"))
        one_vs_rest = self.multi_class == "ovr" and len(weights) > 2
        self.objective_ = Objective(weights / total, l1, l2, one_vs_rest)
        data = linalg.standardise(X)
        losses, latest = [], deque[Iterate](maxlen=3)
        for iterate in self.descend(X, data, codes):
            losses.append(iterate.loss)
            latest.append(iterate)
            if len(losses) > 1 and progress.checkpoint((len(losses) - 1) / self.max_iter):
                break
        self.set_fitted_state(iterate, losses)
        if not self.converged_:
            self._note(self._diagnosis(X, codes, latest))
        elif data.rounding(self.coef_) > MAX_ROUNDING:
            self.converged_ = False
            self._note(ROUNDED)
        if self._basis(data) is not None:
            self._note(NOT_UNIQUE)
        return self

    def decision_function(self, X: Any) -> Floats:
        """w · x + b: for two classes the log-odds of the second, else one score a class."""
        scores = self.check_query(X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Floats:
        scores = self.decision_function(X)
        if scores.ndim == 1:
            return np.column_stack([sigmoid(-scores), sigmoid(scores)])
        return self.objective_.probabilities(scores, axis=1)

    def predict(self, X: Any) -> Array:
        """The top-scoring class. With two, the second if its probability is above `threshold`."""
        scores = self.decision_function(X)
        if scores.ndim == 2:
            return self.classes_[
                (scores >= scores.max(axis=1, keepdims=True) - SCORE_TIE).argmax(axis=1)
            ]
        return self.classes_[(scores - self.threshold_log_odds() > SCORE_TIE).astype(int)]

    def threshold_log_odds(self) -> float:
        """The threshold as log-odds, which unlike probabilities never round to 0 or 1."""
        checks.check_number("threshold", self.threshold, 0, 1)
        with np.errstate(divide="ignore"):
            return float(np.log(self.threshold) - np.log(1 - self.threshold))

    def descend(self, X: Floats, data: Standardised, codes: Ints) -> Iterator[Iterate]:
        """The model at the start and after each step. One-vs-rest's fits step together."""
        shares, l1, l2, _ = self.objective_
        # Newton's steps are the same in any units, so it takes the ones that round least.
        by_newton = self.solver == "newton"
        features, scale = (data.Z, data.scale) if by_newton else (X, np.ones(X.shape[1]))
        basis = self._basis(data) if by_newton else None
        if basis is not None:
            features, scale = features @ basis.T, np.ones(len(basis))
        design = np.ones((len(X), len(scale) + 1), order="F")
        design[:, :-1] = features
        per_weight = np.concatenate([1 / scale, [0.0]])
        runs, truths = [], self.objective_.truths(codes)
        outputs = sum(map(len, truths))
        starts = starting_weights(self.coef_init, self.intercept_init, outputs, X.shape[1])
        starts = starts.reshape(len(truths), -1, X.shape[1] + 1)
        for truth, start in zip(truths, starts, strict=True):
            loss = LogLoss(design, truth, shares[codes], l1 * per_weight, l2 * per_weight**2)
            if by_newton:
                runs.append(newton(loss, self.tol))
            else:
                runs.append(descent(loss, start, self.learning_rate, data, self.tol))

        def to_original_units(weights: Floats) -> tuple[Floats, Floats]:
            coef, intercept = weights[:, :-1], weights[:, -1]
            if not by_newton:
                return weights_without_noise(coef, intercept, data.scale)
            return data.original_units(coef if basis is None else coef @ basis, intercept)

        for states in _side_by_side(runs, self.max_iter):
            yield Iterate(states, to_original_units)

    def _basis(self, data: Standardised) -> Floats | None:
        """A basis for collinear features with no penalty, or None if the fit is unique."""
        if self.penalty is not None or self.n_features_in_ > MAX_DENSE_FEATURES:
            return None
        basis = linalg.independent_directions(data)[2]
        return basis if len(basis) < self.n_features_in_ else None

    def set_fitted_state(self, iterate: Iterate, losses: list[float]) -> None:
        weights = np.concatenate([state.weights for state in iterate.states])
        self.coef_, self.intercept_ = iterate.to_original_units(weights)
        self.loss_curve_, self.n_iter_ = np.array(losses), len(losses) - 1
        self.converged_ = iterate.statuses == {Status.CONVERGED}

    def _diagnosis(self, X: Floats, codes: Ints, latest: Sequence[Iterate]) -> str:
        statuses = latest[-1].statuses
        rising = (np.diff(self.loss_curve_[-20:]) > 1e-9 * self.loss_curve_[-1]).any()
        if Status.DIVERGED in statuses or rising or self.loss_curve_[-1] > self.loss_curve_[0]:
            # The log loss curves at most a quarter as much as the squared error.
            scaling_helps = self.learning_rate < 4 * rate_limit(linalg.standardise(X).Z)
            return Advice(
                f"{DIVERGED}: a learning rate of {show(self.learning_rate)} makes "
                "its steps overshoot, so the loss jumps instead of settling.",
                lower("learning_rate"),
                *([SCALE] if scaling_helps else []),
            )
        scores = X @ self.coef_.T + self.intercept_
        best = scores.argmax(axis=1) if scores.shape[1] > 1 else scores[:, 0] > 0
        if Status.SEPARABLE in statuses or (self.penalty is None and (best == codes).all()):
            return Advice(
                "The classes are separable, wholly or in part, so with no penalty there is no "
                "best fit: the coefficients would grow for ever, and the probabilities are too "
                "confident.",
                Remedy("set", "penalty", "l2"),
            )
        cause = f"The fit did not converge in {self.n_iter_:,} steps; this is the best so far."
        if self.solver == "newton":
            return Advice(cause, SCALE, lower("C"), FEWER_POWERS, higher("max_iter"))
        steps = np.diff([[state.weights for state in one.states] for one in latest], axis=0)
        if len(steps) == 2 and turns_back(*steps):
            return Advice(f"{cause} {OSCILLATES}", lower("learning_rate"), SCALE)
        return Advice(cause, higher("max_iter"), higher("learning_rate"), SCALE)


def _side_by_side(runs: list[Iterator[SolverStep]], max_iter: int) -> Iterator[list[SolverStep]]:
    """Step all runs together; one that has finished keeps its last state."""
    states = [next(run) for run in runs]
    yield states
    for step in range(max_iter):
        if all(state.status is not Status.RUNNING for state in states):
            return
        with progress.part(step, max_iter):
            states = [next(run, state) for run, state in zip(runs, states, strict=True)]
        yield states


def descent(
    loss: LogLoss, start: Floats, rate: float, data: Standardised, tol: float
) -> Iterator[SolverStep]:
    """The states of `textbook.gradient_descent`, until it converges or diverges."""
    with np.errstate(over="ignore", invalid="ignore"):
        point, status = loss.at(start), Status.RUNNING
    check_first_loss(point.value)
    limit = DIVERGENCE_FACTOR * max(point.value, loss.at_zero().value)
    while status is Status.RUNNING:
        with np.errstate(over="ignore", invalid="ignore"):
            gradient = loss.gradient(point)
            w = point.weights - rate * gradient
            after = loss.at(linalg.soft_threshold(w, rate * loss.l1) if loss.has_l1 else w)
            if loss.steepness(point.weights, gradient, data) <= tol:
                separable = not (loss.has_l1 or loss.has_l2) and loss.separates(point)
                status = Status.SEPARABLE if separable else Status.CONVERGED
            elif point.value > limit or not after.value <= LARGEST_LOSS:
                status = Status.DIVERGED
        yield SolverStep(point.weights, point.value, status)
        point = after
