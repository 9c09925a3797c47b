"""AdaBoost: small trees vote, and each is grown to correct the mistakes of those before it.

With more than two classes this is SAMME. α is as in the textbooks: half of scikit-learn's.
"""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np

from playground_core.base import Classifier
from playground_core.ensembles.fast import Ensemble, Joiner
from playground_core.numerics.linalg import EPSILON
from playground_core.numerics.probabilities import level_ties, softmax
from playground_core.resources import progress
from playground_core.trees.criteria import CLASS_CRITERIA, TIE
from playground_core.trees.fast.growth import Sample, Stops, grow
from playground_core.trees.fast.splitters import Splitter
from playground_core.trees.inputs import FeatureMatrix, TreeBasedModel, as_labels
from playground_core.trees.tree import Tree, as_shares
from playground_core.validation import checks
from playground_core.validation.advice import Advice, higher, lower
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.parameters import Count, Range

# A tree's running sums would lose a row that is lighter than this share of the mean.
_LIGHTEST = 1e-9


class Round(NamedTuple):
    tree: Tree
    error: float
    alpha: float
    # The rows' weights for the next round.
    weights: Floats


def adaboost(
    y: Ints,
    fit_tree: Callable[[Floats], tuple[Tree, Ints]],
    rate: float,
) -> Iterator[Round]:
    """y numbers each row's class, from 0 to K − 1."""
    # Start: every row has the same weight.
    w = np.full(len(y), 1 / len(y))
    K, total_alpha = y.max() + 1, 0.0

    while True:
        # Fit: a small tree to the weighted rows.
        tree, answers = fit_tree(w)

        # Error: the weight of the rows that it gets wrong.
        wrong = answers != y
        error = float(w[wrong].sum())
        if error == 0:  # α would be ∞, so it outvotes the rest.
            yield Round(tree, error, total_alpha + 0.5, w)
            return
        if error >= 1 - 1 / K - TIE:  # No better than a guess.
            yield Round(tree, error, 0.0, w)
            return

        # Weight: the lower its error, the larger its weight α.
        odds = (1 - error) / error * (K - 1)
        alpha = rate * math.log(odds) / 2
        total_alpha += alpha

        # Reweight: wrong rows gain weight, and the rest lose it.
        w = w * np.exp(np.where(wrong, alpha, -alpha))
        w = np.maximum(w / w.sum(), EPSILON)
        yield Round(tree, error, alpha, w)


def weighted_vote(alphas: Floats, picks: Floats) -> Floats:
    """For each row and class, Σ α over the trees that pick it.

    picks is (trees, rows, classes), with 1 for the class picked.
    """
    return np.tensordot(alphas, picks, axes=1)


@dataclass(frozen=True)
class Committee:
    """Each round's tree, with its error and its α, and the rows' weights after the last."""

    trees: Ensemble
    errors: Floats
    alphas: Floats
    weights: Floats

    def votes(self, matrix: FeatureMatrix) -> Floats:
        """The α of the trees that pick each class, added up: (rows, classes)."""
        batches = self.trees.answers(matrix)
        return np.vstack([weighted_vote(self.alphas, picks) for _, picks in batches])

    def shares(self, votes: Floats) -> Floats:
        return level_ties(votes / (self.alphas.sum() or 1.0))

    def probabilities(self, votes: Floats) -> Floats:
        """As in scikit-learn, the softmax of K / (K − 1)² × each class's share of the vote."""
        n_classes = votes.shape[-1]
        return softmax(self.shares(votes) * (n_classes / (n_classes - 1) ** 2))


@dataclass(kw_only=True, eq=False, repr=False)
class AdaBoostClassifier(TreeBasedModel, Classifier):
    """Ties between splits are settled by rule, so `random_state` changes nothing."""

    n_estimators: Count = 50
    learning_rate: Annotated[float, Range(0, 10, above=True)] = 1.0
    max_depth: Count = 1
    criterion: Literal["gini", "entropy", "error"] = "gini"
    random_state: Any = None

    nested_parameter = "n_estimators"

    def fit(self, X: Any, y: Any) -> Self:
        checks.make_rng(self.random_state)
        rounds = self.boost(*self._fit_inputs(X, y))
        errors: list[float] = []
        joiner, alphas, out_of_time = Joiner(), [], False
        while not out_of_time:
            with progress.part(len(errors), self.n_estimators):
                if (found := next(rounds, None)) is None:
                    break
            joiner.add(found.tree)
            errors.append(found.error)
            alphas.append(found.alpha)
            weights = found.weights
            out_of_time = progress.checkpoint(len(errors) / self.n_estimators)

        self.committee_ = Committee(joiner.ensemble(), np.array(errors), np.array(alphas), weights)
        self.n_iter_, self.converged_ = len(errors), not out_of_time
        if out_of_time:
            cause = f"Time ran out after {self.n_iter_} of {self.n_estimators} rounds."
            self._note(Advice(cause, lower("n_estimators"), lower("max_depth")))
        elif not alphas[-1]:
            cause = f"Round {self.n_iter_}'s tree was no better than a guess, so boosting stopped."
            self._note(Advice(cause, higher("max_depth")))
        return self

    def reduced_to(self, size: int) -> Self:
        """Size 0 keeps the first tree, with α = 0. The rows keep the last round's weights."""
        model, whole, count = copy.copy(self), self.committee_, min(max(size, 1), self.n_iter_)
        alphas = whole.alphas[:count] if size else np.zeros(1)
        trees, errors = whole.trees.first(count), whole.errors[:count]
        model.committee_ = Committee(trees, errors, alphas, whole.weights)
        model.n_estimators = model.n_iter_ = count
        model.converged_ = self.converged_ or size < self.n_iter_
        return model

    def boost(self, matrix: FeatureMatrix, targets: Floats) -> Iterator[Round]:
        """The rounds that these settings give. The model is left as it is."""
        sample, stops = Sample.whole(targets), Stops(self.max_depth)
        splitter, one_hot = Splitter(CLASS_CRITERIA[self.criterion]), np.eye(len(targets))

        def fit_tree(w: Floats) -> tuple[Tree, Ints]:
            weights = np.maximum(w * len(w), _LIGHTEST)
            tree = grow(
                matrix, sample._replace(weights=weights, is_fractional=True), splitter, stops
            )
            # A leaf gives its whole vote to its heaviest class.
            picks = level_ties(tree.value(np.arange(len(tree)))).argmax(axis=1)
            tree = replace(tree, outcome=one_hot[picks] * tree.size[:, None])
            return tree, picks[tree.ends(matrix)[0]]

        rounds = adaboost(as_labels(targets), fit_tree, float(self.learning_rate))
        return islice(rounds, self.n_estimators)

    def decision_function(self, X: Any) -> Floats:
        """For each class, its share of the vote minus the other classes' mean share.

        With two classes, it is the second minus the first: 2 Σ α h / Σ α, with h = ±1.
        """
        matrix = self.encode(X)
        shares = self.committee_.shares(self.committee_.votes(matrix))
        leads = shares - (shares.sum(axis=1, keepdims=True) - shares) / (shares.shape[1] - 1)
        return leads[:, 1] - leads[:, 0] if shares.shape[1] == 2 else leads

    def predict_proba(self, X: Any) -> Floats:
        matrix = self.encode(X)
        return self.committee_.probabilities(self.committee_.votes(matrix))

    @property
    def estimator_errors_(self) -> Floats:
        return self.committee_.errors

    @property
    def estimator_weights_(self) -> Floats:
        """2α, as scikit-learn has it."""
        return 2 * self.committee_.alphas

    @property
    def feature_importances_(self) -> Floats:
        """Each tree's importances, weighted by its α."""
        self.require_fitted()
        in_each_tree = as_shares(self.committee_.trees.removed_by_feature())
        return as_shares(self.committee_.alphas @ in_each_tree)
