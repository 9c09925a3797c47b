"""Gradient boosting: each stage fits small regression trees to what is still wrong.

F₀ is the best constant, and Fₘ = Fₘ₋₁ + learning_rate × treeₘ. Scores are shaped (scores, rows):
one for a number or for two classes, and one for each class if there are more.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from playground_core import checks, training
from playground_core.advice import Advice, lower
from playground_core.base import Classifier, Regressor
from playground_core.checks import Floats, Ints
from playground_core.probabilities import level_ties, log_sum_exp, softmax
from playground_core.trees.base import TableModel
from playground_core.trees.criteria import SquaredError
from playground_core.trees.growth import Sample, grow
from playground_core.trees.shallow import ShallowTrees, suits_shallow
from playground_core.trees.splitters import Splitter
from playground_core.trees.stopping import Stops
from playground_core.trees.table import Table
from playground_core.trees.tree import Tree

# A loss this many times the first one will not come back down.
_HOPELESS = 1e3


class Boosting(TableModel):
    def __init__(
        self,
        *,
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        min_samples_leaf: int = 1,
        max_depth: int | None = 3,
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.subsample = subsample
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        stops = Stops(self.max_depth)
        rng = checks.make_rng(self.random_state)
        table, targets = self._fit_table(X, y)

        self._start, self._rate = self._best_constant(targets), float(self.learning_rate)
        scores = self._start[:, None].repeat(table.n_rows, axis=1)
        first_loss = self._loss(targets, scores)
        grow_trees = _tree_grower(table, len(scores), stops, self.min_samples_leaf)
        stages, losses = [], []
        for stage in range(self.n_estimators):
            rows = self._draw_rows(rng, table.n_rows)
            residuals = self._residuals(targets, scores)
            with training.part(stage, self.n_estimators):
                trees, ends = grow_trees(residuals, rows)
            trees = self._set_steps(trees, ends.take(rows, axis=1), residuals.take(rows, axis=1))
            scores += self._rate * trees.value.take(ends)

            stages.append(trees)
            losses.append(self._loss(targets.take(rows, axis=1), scores.take(rows, axis=1)))
            out_of_time = training.checkpoint((stage + 1) / self.n_estimators)
            if out_of_time or losses[-1] > _HOPELESS * first_loss:
                break

        self._tree, self.train_score_ = Tree.join(stages), np.array(losses)
        self.n_estimators_ = self.n_iter_ = len(stages)
        # A stage that saw only some rows may raise the loss on all of them a little.
        allowed = first_loss * (1 + 1e-9 if self.subsample == 1 else 2)
        diverged = max(self._loss(targets, scores), losses[-1] / _HOPELESS) > allowed
        self.converged_ = not (diverged or out_of_time)
        if not self.converged_:
            self._note_the_stop(diverged)
        return self

    def _check_parameters(self) -> None:
        checks.check_number("learning_rate", self.learning_rate, 0, 1000)
        checks.check_number("n_estimators", self.n_estimators, 1, integer=True)
        checks.check_number("subsample", self.subsample, 0, 1, above=True)
        checks.check_number("min_samples_leaf", self.min_samples_leaf, 1, integer=True)

    def _draw_rows(self, rng: np.random.Generator, n_rows: int) -> Ints:
        if self.subsample == 1:
            return np.arange(n_rows)
        return rng.permutation(n_rows)[: max(1, int(round(self.subsample * n_rows, 9)))]

    def _note_the_stop(self, diverged: bool) -> None:
        if diverged:
            cause = f"after {self.n_iter_} stage(s) the loss is higher than at the start."
            self._note(Advice(f"Boosting diverged: {cause}", lower("learning_rate")))
        else:
            cause = f"Time ran out after {self.n_iter_} of {self.n_estimators} stages."
            self._note(Advice(cause, lower("n_estimators"), lower("max_depth")))

    def _best_constant(self, targets: Floats) -> Floats:
        raise NotImplementedError

    def _residuals(self, targets: Floats, scores: Floats) -> Floats:
        """The negative gradient of the loss."""
        raise NotImplementedError

    def _set_steps(self, trees: Tree, leaves: Ints, residuals: Floats) -> Tree:
        """For squared error, a leaf's mean residual is already the best step."""
        return trees

    def _loss(self, targets: Floats, scores: Floats) -> float:
        raise NotImplementedError

    def _steps(self, ends: Ints) -> Floats:
        """The trees' answers, before the learning rate, shaped (stages, scores, rows)."""
        return self._tree.value.take(ends).reshape(-1, len(self._start), ends.shape[1])

    def _scores(self, X: Any) -> Floats:
        table = self._query_table(X)
        sums = [self._steps(ends).sum(axis=0) for _, ends in self._tree.ends_in_blocks(table)]
        return self._start[:, None] + self._rate * np.hstack(sums)

    def _staged_losses(self, table: Table, targets: Floats) -> Floats:
        """The loss at the start and after each stage."""
        losses = np.zeros(self.n_iter_ + 1)
        for rows, ends in self._tree.ends_in_blocks(table):
            training.checkpoint(rows[0] / table.n_rows)
            steps = self._steps(ends)
            sums = np.concatenate([np.zeros_like(steps[:1]), steps.cumsum(axis=0)])
            for stage, scores in enumerate(self._start[:, None] + self._rate * sums):
                losses[stage] += self._loss(targets[:, rows], scores) * (len(rows) / table.n_rows)
        return losses

    @property
    def feature_importances_(self) -> Floats:
        self.require_fitted()
        return self._tree.importances(self.n_features_in_)


def _tree_grower(
    table: Table, n_trees: int, stops: Stops, least_rows: int
) -> Callable[[Floats, Ints], tuple[Tree, Ints]]:
    """From the residuals and the drawn rows to a stage's trees, and where every row ends."""
    if stops.max_depth and suits_shallow(table, n_trees, stops.max_depth):
        return ShallowTrees(table, stops.max_depth, least_rows).grow

    def by_levels(residuals: Floats, rows: Ints) -> tuple[Tree, Ints]:
        tree, y = np.arange(n_trees).repeat(len(rows)), residuals.take(rows, axis=1).ravel()
        sample = Sample(tree, np.tile(rows, n_trees), y, np.ones(len(tree)))
        trees = grow(table, sample, Splitter(SquaredError(), least_rows), stops)
        return trees, trees.ends(table)

    return by_levels


class GradientBoostingRegressor(Boosting, Regressor):
    """Squared error: start at the mean, and fit each tree to the residuals y − F."""

    def _best_constant(self, targets: Floats) -> Floats:
        return targets[:, 0] + (targets - targets[:, :1]).mean(axis=1)

    def _residuals(self, targets: Floats, scores: Floats) -> Floats:
        return targets - scores

    def _loss(self, targets: Floats, scores: Floats) -> float:
        return float(((targets - scores) ** 2 / targets.size).sum())

    def predict(self, X: Any) -> Floats:
        return self._scores(X)[0]


class GradientBoostingClassifier(Boosting, Classifier):
    """Log loss: start at the log-odds of the classes, and fit each tree to the residuals y − p."""

    def _best_constant(self, targets: Floats) -> Floats:
        logs = np.log(targets.mean(axis=1))
        return logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean()

    def _residuals(self, targets: Floats, scores: Floats) -> Floats:
        return (targets - softmax(_for_each_class(scores), axis=0))[-len(scores) :]

    def _set_steps(self, trees: Tree, leaves: Ints, residuals: Floats) -> Tree:
        """One Newton step in each leaf: Σ r / Σ p(1 − p), times (K − 1)/K for K > 2 classes."""
        size = np.abs(residuals).ravel()
        gradient = np.bincount(leaves.ravel(), residuals.ravel(), len(trees))
        curvature = np.bincount(leaves.ravel(), size * (1 - size), len(trees))
        steps = np.divide(gradient, curvature, out=np.zeros(len(trees)), where=curvature > 1e-150)
        if (n_classes := len(residuals)) > 1:
            steps *= (n_classes - 1) / n_classes
        return replace(trees, value=steps[:, None])

    def _loss(self, targets: Floats, scores: Floats) -> float:
        scores = _for_each_class(scores)
        above_own = scores - (scores * targets).sum(axis=0)
        return float(log_sum_exp(above_own, axis=0).sum()) / targets.shape[1]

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
