"""The support vector classifier and the support vector regressor."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from playground_core.base import Classifier, Regressor, class_weights
from playground_core.numerics.linalg import standardise
from playground_core.numerics.probabilities import SCORE_TIE
from playground_core.resources import progress
from playground_core.svm.fast import lockstep
from playground_core.svm.machine import KernelModel, not_converged, train
from playground_core.svm.problem import DualSolution, Machine, Problem
from playground_core.validation import checks
from playground_core.validation.advice import Advice, Remedy, lower
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.parameters import NonNegative, Positive

# The C of the soft margin that is used when no hard margin exists.
FALLBACK_C = 1000.0


def settle_ties(scores: Floats) -> Floats:
    """Set scores that differ from 0 only by rounding to 0, in place."""
    scores[(scores >= -SCORE_TIE) & (scores <= SCORE_TIE)] = 0.0
    return scores


@dataclass(eq=False, repr=False)
class SVC(KernelModel, Classifier):
    """Minimise ½ ‖w‖² + C Σ ξ such that y (w · φ(x) + b) ≥ 1 − ξ and ξ ≥ 0, with y = ±1.

    `C=inf` is the hard margin. Each pair of classes gets a machine, and the machines vote. Inside,
    y = +1 is always the later class of a pair; the fitted attributes follow scikit-learn, which
    flips the signs when there are more than two classes.
    """

    C: float = 1.0
    _: KW_ONLY
    class_weight: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        if math.inf != self.C:
            checks.check_number("C", self.C, 0, above=True)
        X = self._fit_matrix(X)
        codes = self._fit_classes(y, X)
        self._fit_kernel(X)
        self.class_weight_ = class_weights(self.class_weight, self.classes_, codes)
        self._inseparable: list[tuple[int, int]] = []
        machines = sorted(self._train_pairs(X, codes), key=lambda machine: machine.pair or ())
        self.set_fitted_state(X, codes, machines)
        if self._inseparable:
            self._note_inseparable()
        if not all(machine.converged for machine in machines):
            undecided = math.inf == self.C and not self._inseparable
            self._note(not_converged(" There may be no hard margin." if undecided else ""))
        return self

    def decision_function(self, X: Any) -> Floats:
        """For two classes the score, above 0 for the second class.

        For more, each class's votes plus a confidence in (−1/3, 1/3).
        """
        scores = settle_ties(self.pair_scores(X)).T
        return scores[0] if len(scores) == 1 else self.tally(scores, scores.shape[1:]).T

    def predict(self, X: Any) -> Array:
        """The class with most votes; a tie goes to the first in sorted order."""
        scores = self.decision_function(X)
        best = (scores > 0).astype(int) if scores.ndim == 1 else np.rint(scores).argmax(axis=1)
        return self.classes_[best]

    @property
    def coef_(self) -> Floats:
        """w for each pair of classes, with the linear kernel."""
        return self._linear_weights() * self._sklearn_sign()

    def problem(self, X: Floats, codes: Ints, index: int = 0) -> Problem:
        """The problem that `machines_[index]` solved, given the training rows."""
        return self._problem(X, codes, self._pairs()[index])

    def _pairs(self) -> list[tuple[int, int]]:
        return list(itertools.combinations(range(len(self.classes_)), 2))

    def _problem(self, X: Floats, codes: Ints, pair: tuple[int, int]) -> Problem:
        rows = ((codes == pair[0]) | (codes == pair[1])).nonzero()[0]
        y = np.where(codes[rows] == pair[1], 1.0, -1.0)
        C = (FALLBACK_C if pair in self._inseparable else self.C) * self.class_weight_[codes[rows]]
        if C[0] == math.inf:
            C = np.full(len(rows), self._hard_margin_C(X[rows]))
        return Problem(
            self._kernel,
            X.take(rows, axis=0),
            y,
            y,
            C,
            self.tol,
            rows,
            pair,
            in_lockstep=self._in_lockstep,
        )

    def _train_pairs(self, X: Floats, codes: Ints) -> Iterator[Machine]:
        """Each pair's machine, in any order."""
        sizes, pairs, done = np.bincount(codes), self._pairs(), 0
        is_soft = math.inf > self.C
        self._in_lockstep = is_soft and not self._kernel.has_features and lockstep.pays(sizes)
        for batch in lockstep.batches(sizes) if self._in_lockstep else ([pair] for pair in pairs):
            problems = [self._problem(X, codes, pair) for pair in batch]
            with progress.part(done, len(pairs)):
                starts = lockstep.head_starts(problems, X, self.max_iter)
            for at, (pair, problem) in enumerate(zip(batch, problems, strict=True)):
                with progress.part(done + at, len(pairs)):
                    if is_soft:
                        machine = train(problem, self.max_iter, start=starts.get(at))
                    else:
                        machine = self._train_hard_margin(X, codes, pair)
                yield machine
            done += len(batch)

    def _train_hard_margin(self, X: Floats, codes: Ints, pair: tuple[int, int]) -> Machine:
        problem = self._problem(X, codes, pair)
        # While no α reaches C, the soft margin is the hard one. The dual objective, a lower
        # bound on ½ ‖w‖², shows early when one would.
        is_unbounded = False

        def give_up(state: DualSolution) -> bool:
            nonlocal is_unbounded
            dual_objective = state.a @ (problem.targets + state.residuals) / 2
            is_unbounded = state.w is None and dual_objective > problem.C[0]
            return is_unbounded

        machine = train(problem, self.max_iter, give_up)
        capped = machine.converged and (np.abs(machine.dual) >= problem.C[0]).any()
        if not (is_unbounded or capped):
            return machine
        self._inseparable.append(pair)
        return train(self._problem(X, codes, pair), self.max_iter)

    def _hard_margin_C(self, X: Floats) -> float:
        """A C so large that α, about 1/margin², reaches it only for an immeasurable margin."""
        if self._kernel.has_features:
            data = standardise(self._kernel.features(X))
            varying = data.scale[data.Z.any(axis=0)]
            return 1e14 / (varying.min() ** 2 if len(varying) else 1.0)
        return 1e10 / max(self._kernel.diagonal(X).max(), 1e-200)

    def tally(self, scores: Iterable[Floats], shape: tuple[int, ...]) -> Floats:
        """Votes plus confidence, shaped (classes, *shape), from each pair's scores."""
        votes = np.zeros((len(self.classes_), *shape), dtype=np.min_scalar_type(len(self.classes_)))
        sums = np.zeros(votes.shape)
        for (first, second), score in zip(self._pairs(), scores, strict=True):
            second_wins = score > 0
            votes[first] += ~second_wins
            votes[second] += second_wins
            sums[first] -= score
            sums[second] += score
        for confidence, count in zip(sums, votes, strict=True):
            confidence /= 3 * np.abs(confidence) + 3
            confidence += count
        return sums

    def _sklearn_sign(self) -> int:
        return 1 if len(self.classes_) == 2 else -1

    def set_fitted_state(self, X: Floats, codes: Ints, machines: list[Machine]) -> None:
        """Set the fitted attributes, laid out as LIBSVM and scikit-learn have them."""
        self.machines_ = machines
        support = np.bincount(np.concatenate([machine.rows for machine in machines])).nonzero()[0]
        self.support_ = support[codes[support].argsort(kind="stable")]
        self.support_vectors_ = X[self.support_]
        self.n_support_ = np.bincount(codes[support], minlength=len(self.classes_))
        # A support vector has one entry for each class other than its own.
        self.dual_coef_ = np.zeros((len(self.classes_) - 1, len(support)))
        for (first, second), machine in zip(self._pairs(), machines, strict=True):
            other = np.where(machine.dual > 0, first, second - 1)
            self.dual_coef_[other, self._positions(machine)] = self._sklearn_sign() * machine.dual
        self.intercept_ = self._sklearn_sign() * np.array([machine.bias for machine in machines])
        self.n_iter_ = np.array([machine.n_iter for machine in machines])
        self.converged_ = not self._inseparable and all(machine.converged for machine in machines)

    def _note_inseparable(self) -> None:
        first, second = self.classes_[list(self._inseparable[0])]
        others = len(self._inseparable) - 1
        more = f" (nor {'is 1 other pair' if others == 1 else f'are {others} other pairs'})"
        # In theory the RBF kernel separates any distinct points.
        thin = ", or only by a margin too thin to compute" if self.kernel == "rbf" else ""
        cause = (
            f"Classes {first} and {second} are not separable with this kernel{thin}"
            f"{more if others else ''}, so there is no hard margin to find. A soft margin with "
            f"C = {FALLBACK_C:,.0f} is used instead."
        )
        use_rbf = [Remedy("set", "kernel", "rbf")] if self.kernel != "rbf" else []
        self._note(Advice(cause, lower("C"), *use_rbf))


@dataclass(eq=False, repr=False)
class SVR(KernelModel, Regressor):
    """Minimise ½ ‖w‖² + C Σ max(0, |y − w · φ(x) − b| − ε)."""

    C: Positive = 1.0
    _: KW_ONLY
    epsilon: NonNegative = 0.1

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        y = self._fit_values(y, X)
        self._fit_kernel(X)
        self.set_fitted_state(X, y, [train(self.problem(X, y), self.max_iter)])
        if not self.converged_:
            self._note(not_converged())
        return self

    def predict(self, X: Any) -> Floats:
        return self.pair_scores(X)[:, 0]

    @property
    def coef_(self) -> Floats:
        """w, shaped (1, features), with the linear kernel."""
        return self._linear_weights()

    def problem(self, X: Floats, y: Floats, index: int = 0) -> Problem:
        """The problem with the constraints f ≥ y − ε and f ≤ y + ε, for y less its midrange."""
        signs, midrange = np.repeat([1.0, -1.0], len(y)), float(y.min() + y.max()) / 2
        targets = np.tile(y - midrange, 2) - signs * self.epsilon
        # `tol` is in y's units, so it must shrink for a tiny y and grow for a huge one.
        spread = np.ptp(y) or 1.0
        tol = max(self.tol * min(spread, 1.0), 1e-9 * spread)
        C = np.full(len(signs), float(self.C))
        return Problem(self._kernel, X, signs, targets, C, tol, np.arange(len(X)), offset=midrange)

    def set_fitted_state(self, X: Floats, y: Floats, machines: list[Machine]) -> None:
        self.machines_, (machine,) = machines, machines
        self.support_, self.support_vectors_ = machine.rows, X[machine.rows]
        self.dual_coef_, self.intercept_ = machine.dual[None], np.array([machine.bias])
        self.n_iter_, self.converged_ = machine.n_iter, machine.converged
