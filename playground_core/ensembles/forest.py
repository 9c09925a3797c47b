"""Random forests: many trees, each on a resample of the rows, with features drawn at each split."""

import math
import numbers
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from playground_core import checks, metrics, training
from playground_core.advice import Advice, lower
from playground_core.base import Classifier, Regressor
from playground_core.checks import Array, Floats, Ints
from playground_core.ensembles.members import Members
from playground_core.refusal import Refusal
from playground_core.trees.base import TableModel
from playground_core.trees.criteria import CLASS_CRITERIA, VALUE_CRITERIA, as_labels
from playground_core.trees.growth import FeatureDraw, Sample, grow, scramble
from playground_core.trees.splitters import Splitter
from playground_core.trees.stopping import Stop, Stops
from playground_core.trees.table import Table
from playground_core.trees.tree import Tree

# Trees grow together in batches of about this many rows in all, which fit in the processor's cache.
_BATCH_ROWS = 40_000
# Probabilities are rounded to this, so that the order of adding trees can't break a tie.
DECIMALS = 12


class Forest(TableModel):
    n_estimators: int
    criterion: str
    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    max_features: str | float | None
    bootstrap: bool
    oob_score: bool
    random_state: Any

    def fit(self, X: Any, y: Any) -> Self:
        splitter, stops = self._checked_parts()
        table, targets = self._fit_table(X, y)
        labels, n_tried = as_labels(targets), self._features_per_split()
        self._seed = int(checks.make_rng(self.random_state).integers(2**63))
        self._splitter, self._n_rows = splitter, table.n_rows

        batches: list[Tree] = []
        for first, drawn in self._resamples(self.n_estimators):
            sample = _sample_of(drawn, labels, len(targets))
            seeds = scramble(np.array(self._seed, np.uint64), first + np.arange(len(drawn)))
            draw = FeatureDraw(n_tried, seeds) if n_tried < self.n_features_in_ else None
            with training.part(len(batches), math.ceil(self.n_estimators / self._batch_size())):
                batches.append(grow(table, sample, splitter, stops, draw))
            if training.checkpoint((first + len(drawn)) / self.n_estimators):
                break

        self._tree = Tree.join(batches)
        self._note_if_unfinished()
        self.__dict__.pop("oob_score_", None)
        if self.oob_score:
            self._set_oob_score(table, targets)
        return self

    def _checked_parts(self) -> tuple[Splitter, Stops]:
        criteria = CLASS_CRITERIA if isinstance(self, Classifier) else VALUE_CRITERIA
        checks.check_number("n_estimators", self.n_estimators, 1, integer=True)
        checks.check_choice("criterion", self.criterion, criteria)
        checks.check_number("min_samples_leaf", self.min_samples_leaf, 1, integer=True)
        checks.check_choice("bootstrap", self.bootstrap, (True, False))
        checks.check_choice("oob_score", self.oob_score, (True, False))
        if self.oob_score and not self.bootstrap:
            raise Refusal("oob_score needs bootstrap=True: otherwise no row is out of the bag.")
        splitter = Splitter(criteria[self.criterion], self.min_samples_leaf)
        return splitter, Stops(self.max_depth, self.min_samples_split)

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

    def _batch_size(self) -> int:
        width = 1 + max(len(getattr(self, "classes_", ())), self.n_features_in_) // 8
        return max(1, _BATCH_ROWS // (self._n_rows * width))

    def _resamples(self, n_trees: int) -> Iterator[tuple[int, Ints]]:
        """For each batch: its first tree, and how often each tree drew each row, (trees, rows)."""
        rng, n_rows = np.random.default_rng(self._seed), self._n_rows
        for first in range(0, n_trees, self._batch_size()):
            shape = (min(self._batch_size(), n_trees - first), n_rows)
            if self.bootstrap:
                draws = rng.integers(n_rows, size=shape) + n_rows * np.arange(shape[0])[:, None]
                yield first, np.bincount(draws.ravel(), minlength=draws.size).reshape(shape)
            else:
                yield first, np.ones(shape, np.intp)

    def _note_if_unfinished(self) -> None:
        n_trees = len(self._tree.roots)
        cut_short = (self._tree.stop == Stop.TIME.value).any()
        self.converged_ = n_trees == self.n_estimators and not cut_short
        if not self.converged_:
            cause = (
                f"Time ran out with {n_trees} of {self.n_estimators} trees"
                f"{', some of them unfinished' if cut_short else ''}."
            )
            self._note(Advice(cause, lower("n_estimators"), lower("max_depth")))

    def _out_of_bag(self, table: Table) -> Iterator[tuple[Ints, Floats]]:
        """For each tree: the rows that it never drew, and its answers for them."""
        tree = self._tree
        for first, drawn in self._resamples(len(tree.roots)):
            training.checkpoint(1.0)
            member, rows = (drawn == 0).nonzero()
            answers = tree.value[tree.descend(table, rows, tree.roots[first + member])]
            edges = member.searchsorted(np.arange(1, len(drawn)))
            yield from zip(np.split(rows, edges), np.split(answers, edges), strict=True)

    def _score_votes(self, sums: Floats, n_votes: Floats, targets: Floats) -> float:
        """Accuracy or R² of the mean answers, over the rows that have any."""
        voted = np.flatnonzero(n_votes)
        if not len(voted):
            return math.nan
        means = sums[voted] / n_votes[voted, None]
        if isinstance(self, Classifier):
            return float(targets[means.round(DECIMALS).argmax(axis=1), voted].mean())
        return metrics.r2_score(targets[0, voted], means[:, 0])

    def _set_oob_score(self, table: Table, targets: Floats) -> None:
        sums, n_votes = np.zeros(targets.T.shape), np.zeros(table.n_rows)
        for rows, answers in self._out_of_bag(table):
            sums[rows] += answers
            n_votes[rows] += 1
        self.oob_score_ = self._score_votes(sums, n_votes, targets)
        if unscored := int((n_votes == 0).sum()):
            self._note(
                f"The out-of-bag score leaves out {unscored} of the {table.n_rows} rows, "
                "because every tree drew them. Use more trees."
            )

    def _mean_answers(self, X: Any) -> Floats:
        table = self._query_table(X)
        blocks = (
            self._tree.value.take(ends, axis=0) for _, ends in self._tree.ends_in_blocks(table)
        )
        # Measured from the first tree's answer, so that trees which agree average to just that.
        return np.vstack([answers[0] + (answers - answers[0]).mean(axis=0) for answers in blocks])

    @property
    def estimators_(self) -> Sequence[Any]:
        self.require_fitted()
        return Members(self)

    @property
    def feature_importances_(self) -> Floats:
        """Each tree's importances, averaged."""
        self.require_fitted()
        tree, nodes = self._tree, self._tree.questions
        removed, owner = (tree.size * tree.gain)[nodes], tree.owner[nodes]
        in_tree = np.bincount(owner, removed)[owner]
        shares = removed / np.where(in_tree > 0, in_tree, 1)
        importances = np.bincount(tree.feature[nodes], shares, self.n_features_in_)
        return importances / (importances.sum() or 1.0)


def _sample_of(drawn: Ints, labels: Array, n_classes: int) -> Sample:
    """A row that was drawn twice is entered once, with a weight of 2."""
    in_bag = np.flatnonzero(drawn > 0)
    tree = in_bag // len(labels)
    rows = in_bag - tree * len(labels)
    return Sample(tree, rows, labels[rows], drawn.take(in_bag).astype(np.float64), n_classes)


class RandomForestClassifier(Forest, Classifier):
    """P(k) is the mean over the trees of the share of class k in the row's leaf."""

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_features: str | float | None = "sqrt",
        bootstrap: bool = True,
        oob_score: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.random_state = random_state

    def predict_proba(self, X: Any) -> Floats:
        return np.abs(self._mean_answers(X)).round(DECIMALS)


class RandomForestRegressor(Forest, Regressor):
    """The mean of the trees' predictions."""

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_features: str | float | None = 1.0,
        bootstrap: bool = True,
        oob_score: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.random_state = random_state

    def predict(self, X: Any) -> Floats:
        return self._mean_answers(X)[:, 0]
