"""Fitting a network, for either task: its start, its batches, and when to stop."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any, Literal, Self

import numpy as np

from playground_core.base import Estimator
from playground_core.explanation.phrases import counted
from playground_core.formatting import show
from playground_core.neural.network import (
    ACTIVATIONS,
    OUTPUTS,
    Layer,
    Network,
    Update,
    forward,
    train,
)
from playground_core.neural.optimisers import SGD, Adam, Optimiser
from playground_core.neural.starts import given_start, glorot_start, legacy_rng
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.advice import SCALE, Advice, Remedy, higher, lower
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.parameters import Count, Fraction, NonNegative, Positive

AUTO_BATCH = 200
# A run has diverged once its loss is this many times its first, or a weight is this large.
DIVERGENCE_FACTOR, LARGEST_WEIGHT = 1e8, 1e15
DIVERGED = "The training diverged"
# Rows are predicted in blocks of this many activations, which stay in the processor's cache.
_BLOCK = 32_000
_RATE = "learning_rate_init"
MORE_UNITS = Remedy("raise", "hidden_layer_sizes", words="use more units")


@dataclass(repr=False, eq=False)
class MLP(Estimator):
    """A multilayer perceptron. It minimises (Σ loss + ½ α Σ W²) / n on each batch of n rows.

    `coefs_[k]` is shaped (units below, units). `loss_curve_[k]` is the mean of that loss over
    the batches of epoch k + 1, each taken before its step.
    """

    hidden_layer_sizes: Any = (100,)
    activation: Annotated[str, ACTIVATIONS] = "relu"
    _: KW_ONLY
    solver: Literal["adam", "sgd"] = "adam"
    alpha: NonNegative = 0.0001
    batch_size: int | str | None = "auto"
    learning_rate_init: Positive = 0.001
    max_iter: Count = 200
    shuffle: bool = True
    random_state: int | None = None
    tol: NonNegative = 1e-4
    momentum: Fraction = 0.9
    nesterovs_momentum: bool = True
    n_iter_no_change: Count = 10
    weights_init: Any = None
    out_activation_: str = field(init=False)

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        X = self._fit_matrix(X)
        Y = self._fit_targets(y, X)
        updates, size = self.updates(X, Y), self.rows_per_step(len(X))
        shares = np.diff([*range(0, len(X), size), len(X)]) / len(X)
        kept, losses, best, stalled = next(updates), list[float](), math.inf, 0
        has_diverged = False
        while len(losses) < self.max_iter and stalled <= self.n_iter_no_change:
            loss = 0.0
            for share in shares.tolist():
                update = next(updates)
                loss += share * update.loss
            is_bounded = loss <= DIVERGENCE_FACTOR * (losses[0] if losses else loss) < math.inf
            if has_diverged := not (is_bounded and np.abs(update.weights).max() < LARGEST_WEIGHT):
                break
            stalled = stalled + 1 if loss > best - self.tol else 0
            kept, best = update, min(best, loss)
            losses.append(loss)
            if progress.checkpoint(len(losses) / self.max_iter):
                break
        self.set_fitted_state(self.network(Y).layers(kept.weights))
        self.loss_curve_, self.n_iter_ = np.array(losses), len(losses)
        self.converged_ = stalled > self.n_iter_no_change
        if problem := self._diagnosis(X, Y, has_diverged):
            self.converged_ = False
            self._note(problem)
        return self

    def targets(self, y: Any) -> Floats:
        """What the output layer should give, shaped (rows, outputs)."""
        raise NotImplementedError

    def _fit_targets(self, y: Any, X: Floats) -> Floats:
        raise NotImplementedError

    def network(self, Y: Floats) -> Network:
        sizes = self.n_features_in_, *self._hidden_sizes(), Y.shape[1]
        activation, output = ACTIVATIONS[self.activation], OUTPUTS[self.out_activation_]
        return Network(sizes, activation, output, self.alpha)

    def optimiser(self) -> Optimiser:
        if self.solver == "adam":
            return Adam(self.learning_rate_init)
        return SGD(self.learning_rate_init, self.momentum, self.nesterovs_momentum)

    def updates(self, X: Floats, Y: Floats) -> Iterator[Update]:
        """The state at the start and after each batch, without end."""
        rng, network = legacy_rng(self.random_state), self.network(Y)
        start = glorot_start(network.sizes, 2 if self.activation == "logistic" else 6, rng)
        if self.has_given_start():
            start = given_start(network.sizes, self.weights_init)
        steps = train(network, start, self.optimiser(), X, Y, self._batches(len(X), rng))
        while True:
            with np.errstate(over="ignore", invalid="ignore"):
                update = next(steps)
            yield update

    def has_given_start(self) -> bool:
        return self.weights_init is not None and np.size(self.weights_init) > 0

    def _batches(self, n_rows: int, rng: np.random.RandomState) -> Iterator[Ints | slice]:
        size, order = self.rows_per_step(n_rows), np.arange(n_rows)
        if size == n_rows:
            yield from itertools.repeat(slice(None))
        while True:
            if self.shuffle:
                order = order[rng.permutation(n_rows)]
            yield from (order[start : start + size] for start in range(0, n_rows, size))

    def rows_per_step(self, n_rows: int) -> int:
        size = AUTO_BATCH if isinstance(self.batch_size, str) else self.batch_size
        return min(size or n_rows, n_rows)

    def set_fitted_state(self, layers: list[Layer]) -> None:
        self.coefs_, self.intercepts_ = [W for W, _ in layers], [b for _, b in layers]

    def layers(self) -> list[Layer]:
        return list(zip(self.coefs_, self.intercepts_, strict=True))

    def activations(self, X: Any) -> list[Floats]:
        """X, each hidden layer's activations and the output layer's sums, each (rows, units)."""
        return forward(self.layers(), self.check_query(X), ACTIVATIONS[self.activation])

    def _output_scores(self, X: Floats) -> Floats:
        layers, f = self.layers(), ACTIVATIONS[self.activation]
        size = max(_BLOCK // max(map(len, self.intercepts_)), 256)
        starts = range(0, len(X), size)
        return np.concatenate([forward(layers, X[at : at + size], f)[-1] for at in starts])

    def mean_loss(self, X: Floats, Y: Floats) -> float:
        """The mean loss on these rows, without the penalty."""
        with np.errstate(over="ignore", invalid="ignore"):
            return float(OUTPUTS[self.out_activation_].loss(self._output_scores(X), Y)) / len(X)

    def _diagnosis(self, X: Floats, Y: Floats, has_diverged: bool) -> str:
        rate, epochs = show(self.learning_rate_init), counted(self.n_iter_, "epoch")
        rescaling = [SCALE, *self._target_remedies(Y)]
        if has_diverged:
            cause = f"{DIVERGED}: a learning rate of {rate} makes each step overshoot."
            return Advice(cause, lower(_RATE), *rescaling)
        recent = self.loss_curve_[-self.n_iter_no_change - 1 :]
        is_jumpy = _has_jumped(recent, 0.05) or recent[-1] > 1.01 * recent[0]
        has_overshot = is_jumpy or _has_jumped(self.loss_curve_, 0.01)
        if not self.converged_ and not is_jumpy:
            cause = f"The training stopped after {epochs}, before the loss had converged."
            faster = [] if has_overshot else [higher(_RATE)]
            return Advice(cause, higher("max_iter"), *faster, *rescaling)
        constant = self._constant_loss(Y)
        if self.mean_loss(X, Y) > 0.98 * constant > 0:
            cause = "The network has learnt almost nothing: a constant guess does about as well."
            sample = self.activations(X[:: 1 + len(X) // 500])[1:-1]
            is_stuck = any(np.ptp(values, axis=0).max() < 1e-3 for values in sample)
            rate_change = (lower if has_overshot or is_stuck else higher)(_RATE)
            weaker = [lower("alpha")] if self.alpha > 0.01 * self.rows_per_step(len(X)) else []
            if self.activation == "identity" and not is_jumpy:
                return Advice(cause, Remedy("set", "activation", "tanh"))
            return Advice(cause, *rescaling, *weaker, rate_change, MORE_UNITS)
        # A loss that has risen again also triggers the stopping rule, but has not converged.
        has_risen = recent[-3:].max() - self.loss_curve_.min() > 0.1 * constant > 0
        if has_risen or not self.converged_:
            cause = f"The loss was still jumping up and down after {epochs}."
            return Advice(cause, lower(_RATE), higher("batch_size"), *rescaling)
        return ""

    def _constant_loss(self, Y: Floats) -> float:
        """The lowest loss that a constant prediction can have."""
        raise NotImplementedError

    def _target_remedies(self, Y: Floats) -> list[Remedy]:
        return []

    def _hidden_sizes(self) -> tuple[int, ...]:
        sizes = self.hidden_layer_sizes
        return tuple(sizes) if isinstance(sizes, list | tuple | range | np.ndarray) else (sizes,)

    def _check_parameters(self) -> None:
        for size in self._hidden_sizes():
            checks.check_number("Each of hidden_layer_sizes", size, 1, integer=True)
        if self.batch_size not in ("auto", None):
            name = 'batch_size, unless "auto" or None,'
            checks.check_number(name, self.batch_size, 1, integer=True)


def _has_jumped(losses: Floats, share: float) -> bool:
    """Whether the loss ever rose by more than that share from one epoch to the next."""
    return bool((np.diff(losses) > share * losses[1:]).any())
