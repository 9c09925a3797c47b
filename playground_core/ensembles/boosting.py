"""Gradient boosting: each stage fits small regression trees to the residuals.

F₀ is the best constant, and Fₘ = Fₘ₋₁ + learning_rate × treeₘ. Scores F are shaped (scores, rows):
one for a numeric target or two classes, and one for each class if there are more.
"""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, ClassVar, Self

import numpy as np

from playground_core.base import Classifier, Regressor
from playground_core.ensembles.fast import Ensemble, Joiner, tree_fitter, with_newton_steps
from playground_core.numerics.noise import without_noise
from playground_core.numerics.probabilities import level_ties, log_sum_exp, softmax
from playground_core.resources import progress
from playground_core.trees.fast.growth import Stops
from playground_core.trees.inputs import FeatureMatrix, TreeBasedModel
from playground_core.trees.recursive import Subtree, cart_splits, gain, grow, leaf_of, squared_error
from playground_core.trees.tree import as_shares
from playground_core.validation import checks
from playground_core.validation.advice import Advice, lower
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.parameters import Count, Range

# Boosting has diverged once the loss is this many times the first one.
_DIVERGED = 1e3


class SquaredLoss:
    def __call__(self, y: Floats, F: Floats) -> float:
        return float(((y - F) ** 2 / y.size).sum())

    def start(self, y: Floats) -> Floats:
        # Start: the mean.
        return without_noise(y[:, 0] + (y - y[:, :1]).mean(axis=1), y.std(axis=1))

    def residuals(self, y: Floats, F: Floats) -> Floats:
        # Residuals: the target minus the prediction.
        return y - F

    def step(self, leaf: Subtree, n_scores: int) -> float:
        # Fit: a leaf answers with the mean of its residuals.
        return leaf.y.mean()


class Deviance:
    """y is one-hot, shaped (classes, rows)."""

    def __call__(self, y: Floats, F: Floats) -> float:
        F = _for_each_class(F)
        return float(log_sum_exp(F - (F * y).sum(axis=0), axis=0).sum()) / y.shape[1]

    def start(self, y: Floats) -> Floats:
        # Start: the log-odds of the classes.
        logs = np.log(y.mean(axis=1))
        if len(logs) == 2:
            return logs[1:] - logs[0]
        return logs - logs.mean()

    def residuals(self, y: Floats, F: Floats) -> Floats:
        # Residuals: the target, 0 or 1, minus its probability.
        p = softmax(_for_each_class(F), axis=0)
        return (y - p)[-len(F) :]

    def step(self, leaf: Subtree, n_scores: int) -> float:
        # Fit: a leaf answers with a Newton step, Σ r / Σ p(1 − p).
        p = abs(leaf.y)
        curvature = (p * (1 - p)).sum()
        if curvature <= 1e-150:
            return 0.0
        step = leaf.y.sum() / curvature
        return step * (1 - 1 / n_scores) if n_scores > 1 else step


Loss = SquaredLoss | Deviance


def boost(
    X: Array,
    y: Floats,
    loss: Loss,
    rate: float,
    depth: float,
    samples: Iterable[Ints],
) -> Iterator[Floats]:
    """One stage for each sample of rows. F is (scores, rows)."""
    # Start: the best constant.
    F = loss.start(y)[:, None].repeat(len(X), axis=1)
    score = partial(gain, squared_error)

    for rows in samples:
        # Residuals: the loss's negative gradient.
        r = loss.residuals(y, F)

        # Fit: a small regression tree to each score's residuals.
        h = np.empty(F.shape)
        for k in range(len(F)):
            tree = grow(X[rows], r[k, rows], cart_splits, score, depth)
            h[k] = [loss.step(leaf_of(tree, x), len(F)) for x in X]

        # Add: the tree's answers, times the learning rate.
        F = F + rate * h
        yield F


@dataclass(frozen=True)
class Stages:
    """F = start + rate × Σ trees. Each stage has a tree for each score."""

    loss: Loss
    start: Floats
    rate: float
    trees: Ensemble

    def steps(self, matrix: FeatureMatrix) -> Iterator[tuple[Ints, Floats]]:
        """A few rows at a time, with the trees' answers for them: (stages, scores, rows)."""
        for rows, answers in self.trees.answers(matrix):
            yield rows, answers.reshape(-1, len(self.start), len(rows))

    def scores(self, matrix: FeatureMatrix) -> Floats:
        sums = np.hstack([steps.sum(axis=0) for _, steps in self.steps(matrix)])
        return self.start[:, None] + self.rate * sums


@dataclass(kw_only=True, eq=False, repr=False)
class BoostingModel(TreeBasedModel):
    learning_rate: Annotated[float, Range(0, 1000)] = 0.1
    n_estimators: Count = 100
    subsample: Annotated[float, Range(0, 1, above=True)] = 1.0
    min_samples_leaf: Count = 1
    max_depth: Count | None = 3
    random_state: Any = None

    _loss: ClassVar[Loss]
    nested_parameter = "n_estimators"

    def fit(self, X: Any, y: Any) -> Self:
        stops, rng = Stops(self.max_depth), checks.make_rng(self.random_state)
        matrix, targets = self._fit_inputs(X, y)
        loss, start, rate = self._loss, self._loss.start(targets), float(self.learning_rate)
        scores = start[:, None].repeat(matrix.n_rows, axis=1)
        first_loss = loss(targets, scores)

        # This is `boost`, with the trees grown by the faster engine.
        fit_trees = tree_fitter(matrix, len(start), stops, self.min_samples_leaf)
        joiner, losses = Joiner(), []
        for stage in range(self.n_estimators):
            rows, r = self.draw_rows(rng, matrix.n_rows), loss.residuals(targets, scores)
            with progress.part(stage, self.n_estimators):
                trees, leaf = fit_trees(r, rows)
            if isinstance(loss, Deviance):
                trees = with_newton_steps(trees, leaf.take(rows, axis=1), r.take(rows, axis=1))
            scores = scores + rate * trees.outcome.take(leaf)
            joiner.add(trees)
            losses.append(loss(targets.take(rows, axis=1), scores.take(rows, axis=1)))
            out_of_time = progress.checkpoint((stage + 1) / self.n_estimators)
            if out_of_time or losses[-1] > _DIVERGED * first_loss:
                break

        self.stages_ = Stages(loss, start, rate, joiner.ensemble())
        self.train_score_ = np.array(losses)
        self.n_estimators_ = self.n_iter_ = len(losses)
        # A stage that saw only some rows may raise the loss on all of them a little.
        allowed = first_loss * (1 + 1e-9 if self.subsample == 1 else 2)
        if rate >= 2 and self.subsample == 1:  # At 2, each stage only flips the residuals' signs.
            allowed = first_loss * (1 - 1e-9)
        diverged = max(loss(targets, scores), losses[-1] / _DIVERGED) > allowed
        self.converged_ = not (diverged or out_of_time)
        if not self.converged_:
            self._note_the_stop(diverged)
        return self

    def reduced_to(self, size: int) -> Self:
        # A model needs at least one stage, so size 0 is stage 1 with a learning rate of 0.
        model, whole, count = copy.copy(self), self.stages_, min(max(size, 1), self.n_iter_)
        trees = whole.trees.first(count * len(whole.start))
        model.stages_ = replace(whole, rate=whole.rate if size else 0.0, trees=trees)
        model.n_estimators = model.n_iter_ = model.n_estimators_ = count
        model.converged_ = self.converged_ or size < self.n_iter_
        model.train_score_ = self.train_score_[:size]
        return model

    def draw_rows(self, rng: np.random.Generator, n_rows: int) -> Ints:
        if self.subsample == 1:
            return np.arange(n_rows)
        return rng.permutation(n_rows)[: max(1, int(round(self.subsample * n_rows, 9)))]

    def _note_the_stop(self, diverged: bool) -> None:
        if diverged:
            cause = f"after {self.n_iter_} stage(s) the loss is no lower than at the start."
            self._note(Advice(f"Boosting diverged: {cause}", lower("learning_rate")))
        else:
            cause = f"Time ran out after {self.n_iter_} of {self.n_estimators} stages."
            self._note(Advice(cause, lower("n_estimators"), lower("max_depth")))

    def _scores(self, X: Any) -> Floats:
        matrix = self.encode(X)
        return self.stages_.scores(matrix)

    @property
    def feature_importances_(self) -> Floats:
        self.require_fitted()
        return as_shares(self.stages_.trees.removed_by_feature().sum(axis=0))


class GradientBoostingRegressor(BoostingModel, Regressor):
    """Squared error: start at the mean, and fit each tree to the residuals y − F."""

    _loss = SquaredLoss()

    def predict(self, X: Any) -> Floats:
        return self._scores(X)[0]


class GradientBoostingClassifier(BoostingModel, Classifier):
    """Log loss: start at the log-odds of the classes, and fit each tree to the residuals y − p."""

    _loss = Deviance()

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of the second class or, with more than two, a score for each."""
        scores = self._scores(X)
        return scores[0] if len(scores) == 1 else scores.T

    def predict_proba(self, X: Any) -> Floats:
        return probabilities(self._scores(X)).T


def _for_each_class(scores: Floats) -> Floats:
    """With two classes, the first one's score is 0."""
    return np.concatenate([np.zeros(scores.shape), scores]) if len(scores) == 1 else scores


def probabilities(scores: Floats) -> Floats:
    """The softmax down the first axis, which for a single score is the sigmoid."""
    return level_ties(softmax(_for_each_class(scores), axis=0), axis=0)
