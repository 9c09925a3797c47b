"""Random forests: many trees, each on a bootstrap sample, with features drawn at each split.

f(x) = 1/T × Σₜ treeₜ(x), where a tree answers with its leaf's class shares, or its mean.
"""

import copy
import math
import numbers
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Annotated, Any, Self

import numpy as np

from playground_core import metrics
from playground_core.base import Classifier, Regressor
from playground_core.ensembles.fast import Bagging, Ensemble, Joiner, tree_batches
from playground_core.resources import progress
from playground_core.trees import DecisionTreeClassifier, DecisionTreeRegressor
from playground_core.trees.base import Growth, TreeModel
from playground_core.trees.criteria import CLASS_CRITERIA, VALUE_CRITERIA
from playground_core.trees.fast.growth import Stops
from playground_core.trees.fast.splitters import Splitter
from playground_core.trees.inputs import FeatureMatrix, TreeBasedModel, as_labels
from playground_core.trees.recursive import NodeSplit, Score, Subtree, cart_splits, grow
from playground_core.trees.tree import Stop, as_shares
from playground_core.validation import checks
from playground_core.validation.advice import Advice, lower
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.parameters import Count, TwoOrMore
from playground_core.validation.refusal import Refusal

# Probabilities are rounded to this, so that the order of adding trees can't break a tie.
DECIMALS = 12


def random_forest(
    X: Array,
    y: Array,
    n_trees: int,
    max_features: int,
    score: Score,
    depth: float,
    rng: np.random.Generator,
) -> Iterator[Subtree]:
    splits = partial(random_splits, max_features, rng)
    for _ in range(n_trees):
        # Resample: draw n of the n rows, with replacement.
        rows = rng.integers(len(y), size=len(y))

        # Grow: a decision tree that tries only random splits.
        yield grow(X[rows], y[rows], splits, score, depth)


def random_splits(
    max_features: int,
    rng: np.random.Generator,
    X: Array,
) -> Iterator[NodeSplit]:
    # Grow: each node draws a few features, at random.
    splits, found = list(cart_splits(X)), list[NodeSplit]()
    for count, feature in enumerate(rng.permutation(X.shape[1]), 1):
        found += [split for split in splits if split.feature == feature]
        # If none of them can split the rows, it draws another.
        if count >= max_features and found:
            break
    yield from found


def average(answers: Floats) -> Floats:
    """`answers` is shaped (trees, rows, classes or 1)."""
    # Average: the mean of the trees' answers. Subtracting the first
    # avoids rounding error when all the trees agree.
    return answers[0] + (answers - answers[0]).mean(axis=0)


@dataclass(frozen=True)
class Forest:
    bagging: Bagging
    trees: Ensemble

    def out_of_bag(self, matrix: FeatureMatrix) -> Iterator[tuple[Ints, Floats]]:
        """After each tree, yield the rows left out so far and their mean out-of-bag answers."""
        sums = np.zeros((matrix.n_rows, self.trees.blocks[0].outcome.shape[1]))
        n_votes = np.zeros(matrix.n_rows)
        for rows, answers in self._answers_out_of_bag(matrix):
            sums[rows] += answers
            n_votes[rows] += 1
            voted = np.flatnonzero(n_votes)
            yield voted, sums.take(voted, axis=0) / n_votes.take(voted)[:, None]

    def _answers_out_of_bag(self, matrix: FeatureMatrix) -> Iterator[tuple[Ints, Floats]]:
        rng = np.random.default_rng(self.bagging.seed)
        for block in self.trees.blocks:
            for trees in tree_batches(len(block.roots), matrix):
                progress.checkpoint(1.0)
                member, rows = (self.bagging.resample(rng, len(trees)) == 0).nonzero()
                answers = block.value(block.descend(matrix, rows, block.roots[trees[member]]))
                edges = member.searchsorted(np.arange(1, len(trees)))
                yield from zip(np.split(rows, edges), np.split(answers, edges), strict=True)


def score_of(means: Floats, targets: Floats) -> float:
    """The accuracy or R² of the trees' mean answers, shaped (rows, classes or 1)."""
    if not len(means):
        return math.nan
    if len(targets) > 1:
        return float((means.round(DECIMALS).argmax(axis=1) == as_labels(targets)).mean())
    return metrics.r2_score(targets[0], means[:, 0])


@dataclass(eq=False, repr=False)
class ForestModel(TreeBasedModel):
    n_estimators: Count = 100
    _: KW_ONLY
    criterion: Annotated[str, CLASS_CRITERIA] = "gini"
    max_depth: Count | None = None
    min_samples_split: TwoOrMore = 2
    min_samples_leaf: Count = 1
    max_features: str | float | None = "sqrt"
    bootstrap: bool = True
    oob_score: bool = False
    random_state: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        matrix, targets = self._fit_inputs(X, y)
        if self.oob_score and not self.bootstrap:
            raise Refusal("oob_score needs bootstrap=True: otherwise no row is out of the bag.")
        criterion = (CLASS_CRITERIA | VALUE_CRITERIA)[self.criterion]
        splitter = Splitter(criterion, self.min_samples_leaf)
        stops = Stops(self.max_depth, self.min_samples_split)
        n_tried = self._features_per_split()
        seed = int(checks.make_rng(self.random_state).integers(2**63))
        bagging = Bagging(seed, self.bootstrap, matrix.n_rows, n_tried, splitter, stops)

        batches = tree_batches(self.n_estimators, matrix, max(len(targets), n_tried))
        growing, joiner = bagging.grow_forest(matrix, targets, batches), Joiner()
        for index in range(len(batches)):
            with progress.part(index, len(batches)):
                joiner.add(next(growing))
            if progress.checkpoint((index + 1) / len(batches)):
                break

        self.forest_ = Forest(bagging, joiner.ensemble())
        self._note_if_unfinished()
        self.__dict__.pop("oob_score_", None)
        if self.oob_score:
            self._set_oob_score(matrix, targets)
        return self

    @property
    def nested_parameter(self) -> str:
        return "" if self.oob_score else "n_estimators"

    def reduced_to(self, size: int) -> Self:
        model = copy.copy(self)
        model.n_estimators = size
        model.forest_ = replace(self.forest_, trees=self.forest_.trees.first(size))
        model.converged_ = self.converged_ or size < len(self.forest_.trees)
        vars(model).pop("oob_score_", None)
        return model

    def _features_per_split(self) -> int:
        wanted, n_features = self.max_features, self.n_features_in_
        if wanted is None or isinstance(wanted, str):
            counts = {
                "sqrt": math.sqrt(n_features),
                "log2": math.log2(n_features),
                None: n_features,
            }
            checks.check_choice("max_features, if not a number,", wanted, counts)
            return max(1, int(counts[wanted]))
        if isinstance(wanted, numbers.Integral):
            checks.check_number("max_features", wanted, 1, integer=True)
            return min(int(wanted), n_features)
        checks.check_number("max_features, as a share,", wanted, 0, 1, above=True)
        return max(1, int(round(wanted * n_features, 9)))

    def _note_if_unfinished(self) -> None:
        n_trees = len(self.forest_.trees)
        cut_short = any(Stop.TIME.value in block.stop for block in self.forest_.trees.blocks)
        self.converged_ = n_trees == self.n_estimators and not cut_short
        if not self.converged_:
            cause = (
                f"Time ran out with {n_trees} of {self.n_estimators} trees"
                f"{', some of them unfinished' if cut_short else ''}."
            )
            self._note(Advice(cause, lower("n_estimators"), lower("max_depth")))

    def _set_oob_score(self, matrix: FeatureMatrix, targets: Floats) -> None:
        voted, means = deque(self.forest_.out_of_bag(matrix), maxlen=1)[0]
        self.oob_score_ = score_of(means, targets[:, voted])
        if unscored := matrix.n_rows - len(voted):
            self._note(
                f"The out-of-bag score leaves out {unscored} of the {matrix.n_rows} rows, "
                "because every tree drew them. Use more trees."
            )

    def _mean_answers(self, X: Any) -> Floats:
        matrix = self.encode(X)
        return np.vstack([average(answers) for _, answers in self.forest_.trees.answers(matrix)])

    def _member(self, index: int) -> TreeModel:
        kind = DecisionTreeClassifier if isinstance(self, Classifier) else DecisionTreeRegressor
        shared = "criterion", "max_depth", "min_samples_split", "min_samples_leaf"
        member, tree = kind(**{n: getattr(self, n) for n in shared}), self.forest_.trees.tree(index)
        self._share_fit(member)
        member.growth_ = Growth(self.forest_.bagging.splitter, None, tree, tree)
        return member

    @property
    def estimators_(self) -> Sequence[Any]:
        """The trees. Their counts include each row as often as the bootstrap drew it."""
        self.require_fitted()
        return _Members(self._member, len(self.forest_.trees))

    @property
    def feature_importances_(self) -> Floats:
        """Each tree's importances, averaged."""
        self.require_fitted()
        return as_shares(as_shares(self.forest_.trees.removed_by_feature()).sum(axis=0))


@dataclass(frozen=True)
class _Members(Sequence[TreeModel]):
    """A forest's trees as estimators, each made only when it is asked for."""

    make: Callable[[int], TreeModel]
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        chosen = range(self.length)[index]
        return [*map(self.make, chosen)] if isinstance(index, slice) else self.make(chosen)


class RandomForestClassifier(ForestModel, Classifier):
    """P(k) is the mean over the trees of the share of class k in the row's leaf."""

    def predict_proba(self, X: Any) -> Floats:
        return np.abs(self._mean_answers(X)).round(DECIMALS)


@dataclass(kw_only=True, eq=False, repr=False)
class RandomForestRegressor(ForestModel, Regressor):
    """The mean of the trees' predictions."""

    criterion: Annotated[str, VALUE_CRITERIA] = "squared_error"
    max_features: str | float | None = 1.0

    def predict(self, X: Any) -> Floats:
        return self._mean_answers(X)[:, 0]
