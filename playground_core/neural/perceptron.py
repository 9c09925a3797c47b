"""Rosenblatt's perceptron: a linear decision boundary that is updated at each mistake."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from playground_core.base import Classifier, starting_weights
from playground_core.explanation.phrases import counted, listed
from playground_core.neural import fast
from playground_core.neural.separability import is_separable
from playground_core.numerics.linalg import standardise
from playground_core.numerics.noise import without_noise
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.advice import SCALE, Advice, Remedy, higher
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.parameters import Count, NonNegative, Positive

# A score below this fraction of what one update adds to it is rounding error, and counts as 0.
TIE = 1e-10


class Mistake(NamedTuple):
    """The row's place in the epoch, its score, and the weights after the update, with b last."""

    at: int
    score: float
    weights: Floats


def one_epoch(X: Floats, y: Floats, weights: Floats, rate: float, zero: float) -> Iterator[Mistake]:
    """One epoch: visit each row of X in turn. y is ±1.

    `zero` is a tiny number that allows for rounding error.
    """
    # Start: the weights are 0, given, or those of the last epoch.
    w, b = weights[:-1], weights[-1]

    for at, x in enumerate(X):
        # Score: the wrong sign is a mistake, and so is a score of 0.
        score = x.dot(w) + b
        if y[at] * score <= zero:
            # Update: add the row to w, or subtract it.
            w = w + rate * y[at] * x
            b = b + rate * y[at]
            yield Mistake(at, score, np.concatenate([w, [b]]))


class Epoch(NamedTuple):
    """One epoch. There is a boundary for each class, or one for two classes."""

    order: Ints
    # Shaped (boundaries, features + 1).
    before: Floats
    after: Floats
    # The mistakes of each boundary that was still learning.
    mistakes: dict[int, int]


@dataclass(kw_only=True, eq=False, repr=False)
class Perceptron(Classifier):
    """Predicts the second class where w · x + b > 0. More classes use one-vs-rest.

    With y = ±1, a row with y (w · x + b) ≤ 0 is a mistake, and makes w ← w + eta0 y x and
    b ← b + eta0 y. It stops after an epoch with no mistake, or after `max_iter` epochs. Unless the
    classes are separable, it also stops once `n_iter_no_change` epochs have not lowered the
    mistakes' Σ |score| / rows by `tol`.
    """

    max_iter: Count = 1000
    tol: NonNegative | None = 1e-3
    shuffle: bool = True
    eta0: Positive = 1.0
    random_state: int | None = 0
    n_iter_no_change: Count = 5
    coef_init: Any = None
    intercept_init: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        signs = self.signs(self._fit_classes(y, X))
        self.tie_ = TIE * self.eta0 * (1 + float(np.einsum("ij,ij->i", X, X).min()))
        Z = standardise(X).Z
        self.separable_ = [is_separable(Z, y) for y in signs]
        mistakes, last = [], dict[int, int]()
        for done in self.epochs(X, signs):
            mistakes.append(sum(done.mistakes.values()))
            last |= done.mistakes
            if progress.checkpoint(len(mistakes) / self.max_iter):
                break
        self.set_fitted_state(done.after)
        self.mistakes_, self.n_iter_ = np.array(mistakes), len(mistakes)
        # The last epoch allowed may have made the last update needed.
        unfinished = [
            at
            for at, count in last.items()
            if count and (signs[at] * (X @ self.coef_[at] + self.intercept_[at]) <= self.tie_).any()
        ]
        self.separable_ = [
            found if at in unfinished else True for at, found in enumerate(self.separable_)
        ]
        self.converged_ = not unfinished
        if unfinished:
            self._note(self._diagnosis(unfinished))
        return self

    def signs(self, codes: Ints) -> Floats:
        """y as ±1 for each boundary, shaped (boundaries, rows)."""
        positives = np.arange(len(self.classes_) == 2, len(self.classes_))
        return np.where(codes == positives[:, None], 1.0, -1.0)

    def epochs(self, X: Floats, signs: Floats) -> Iterator[Epoch]:
        rng = checks.make_rng(self.random_state)
        weights = starting_weights(self.coef_init, self.intercept_init, len(signs), X.shape[1])
        counts = [len(X)] * len(signs)
        steps = self.eta0 * np.append(np.median(np.abs(X[:100]), axis=0), 1)
        best, stalled = dict.fromkeys(range(len(signs)), math.inf), [0] * len(signs)
        for _ in range(self.max_iter):
            order = rng.permutation(len(X)) if self.shuffle else np.arange(len(X))
            rows, done = X.take(order, axis=0), Epoch(order, weights, weights.copy(), {})
            for at in list(best):
                y, run = signs[at].take(order), fast.quickest_epoch(X, counts[at])
                done.after[at], count, loss = run(rows, y, weights[at], self.eta0, self.tie_)
                done.mistakes[at] = counts[at] = count
                if self.tol is not None and not self.separable_[at]:
                    stalled[at] = stalled[at] + 1 if loss / len(X) > best[at] - self.tol else 0
                    best[at] = min(best[at], loss / len(X))
                if not count or stalled[at] >= self.n_iter_no_change:
                    del best[at]
            done.after[:] = without_noise(done.after, steps)
            yield done
            weights = done.after
            if not best:
                return

    def set_fitted_state(self, weights: Floats) -> None:
        self.coef_, self.intercept_ = weights[:, :-1].copy(), weights[:, -1].copy()

    def decision_function(self, X: Any) -> Floats:
        """w · x + b: for two classes the score of the second, else one score a class."""
        return self.level(self.check_query(X) @ self.coef_.T + self.intercept_)

    def level(self, scores: Floats) -> Floats:
        """The scores, with ties made exact despite rounding. The last axis is the boundaries."""
        if scores.shape[-1] == 1:
            scores = scores[..., 0]
            scores[np.abs(scores) <= self.tie_] = 0
            return scores
        best = scores.max(axis=-1, keepdims=True)
        return np.where(scores >= best - self.tie_, best, scores)

    def predict(self, X: Any) -> Array:
        """The top-scoring class. A tie, or with two classes a score of 0, gives the first."""
        scores = self.decision_function(X)
        return self.classes_[
            scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
        ]

    def _diagnosis(self, unfinished: list[int]) -> str:
        epochs = counted(self.n_iter_, "epoch")
        if mixed := [at for at in unfinished if self.separable_[at] is False]:
            which = "the classes"
            if len(self.classes_) > 2:
                names = listed(self.classes_[mixed], 4)
                which = f"{f'any of {names}' if len(mixed) > 1 else names} from the rest"
            return Advice(
                f"The training rows are not separable: no straight boundary separates {which}. "
                f"The perceptron can never converge, and this is its state after {epochs}.",
                Remedy("raise", "powers", words="add powers of the features"),
            )
        if all(self.separable_):
            cause = f"The training rows are separable, but the perceptron needs over {epochs}."
        else:
            cause = f"There are mistakes after {epochs}, so the rows may not be separable."
        return Advice(cause, higher("max_iter"), SCALE)
