"""Choosing each node's split: the part in which CART, ID3 and C4.5 (in `c45`) differ.

Scores and gains are in multiples of each node's unit, and a score of −∞ stands for no split.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground_core.resources import progress
from playground_core.trees.criteria import Criterion, split_information
from playground_core.trees.fast import categories
from playground_core.trees.fast.thresholds import Level, Scan, midpoints, scan
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.tree import NO_ROUTES, NONE, Routes
from playground_core.validation.checks import Bools, Floats, Ints

# How many running sums one scan may hold.
_SCAN_SIZE = 200_000


class Candidates(NamedTuple):
    """The best split on each feature tried, at each node. The last axes are (tried, nodes)."""

    feature: Ints
    score: Floats
    gain: Floats
    split_information: Floats
    n_thresholds: Floats
    # The training values below and above the threshold.
    around: Floats
    # For each text column.
    routes: dict[int, Routes]

    @staticmethod
    def none(features: Ints) -> "Candidates":
        numbers = np.zeros((6, *features.shape))
        numbers[0] = -np.inf
        score, gain, information, n_thresholds = numbers[:4]
        return Candidates(features, score, gain, information, n_thresholds, numbers[4:], {})


class Splits(NamedTuple):
    """The winning candidate at each node."""

    feature: Ints
    score: Floats
    gain: Floats
    around: Floats
    routes: Routes

    def only(self, nodes: Bools) -> "Splits":
        routes = self.routes.renumbered(np.where(nodes, nodes.cumsum() - 1, NONE))
        around = self.around[:, nodes]
        return Splits(self.feature[nodes], self.score[nodes], self.gain[nodes], around, routes)

    def replacing(self, nodes: Bools, others: "Splits") -> "Splits":
        """These splits with `others` at the given nodes. The arrays are changed in place."""
        for own, other in zip(self[:4], others[:4], strict=True):
            own[..., nodes] = other
        kept = self.routes.renumbered(np.where(nodes, NONE, np.arange(len(nodes))))
        routes = Routes.join([kept, others.routes.renumbered(nodes.nonzero()[0])])
        return self._replace(routes=routes)


@dataclass(frozen=True)
class Splitter:
    """CART: every split has two branches, and the highest score wins."""

    criterion: Criterion
    min_samples_leaf: int = 1

    def split_among(
        self, matrix: FeatureMatrix, level: Level, features: Ints, n_tried: int
    ) -> Splits:
        """Try the first `n_tried` of each node's `features`, shaped (features, nodes)."""
        found = self.split(matrix, level, features[:n_tried])
        if not np.count_nonzero(stuck := found.score == -np.inf):
            return found
        # A node whose drawn features offer no split goes on to the next one that does.
        level, others = level.only(stuck), features[n_tried:, stuck]
        if len(others) > 1:
            usable = self.candidates(matrix, level, others).score > -np.inf
            others = np.take_along_axis(others, usable.argmax(axis=0)[None], axis=0)
        return found.replacing(stuck, self.split(matrix, level, others))

    def split(self, matrix: FeatureMatrix, level: Level, features: Ints | None = None) -> Splits:
        """Each node's best split on its own `features`, or else on any."""
        n_tried = len(matrix.values if features is None else features)
        fits_one_scan = n_tried == 1 or n_tried * level.terms.size <= _SCAN_SIZE
        if matrix.has_text or not (fits_one_scan and self.scores_the_gain):
            return self.best_candidate(matrix, level, features)
        # The usual case needs only the winner, and not each feature's best on the way to it.
        scanned = self._scan(matrix, level, features)
        best = scanned.best_of_all()
        feature, score = best // len(level.rows), scanned.scores.take(best)
        if features is not None:
            feature = features[feature, np.arange(len(best))]
        around = matrix.values[feature, scanned.rows_around(best)]
        return Splits(feature, score, score, around, NO_ROUTES)

    def best_candidate(self, matrix: FeatureMatrix, level: Level, features: Ints | None) -> Splits:
        found = self.candidates(matrix, level, features)
        scores = self.final_scores(matrix, level, found)
        nodes = np.arange(scores.shape[1])
        winner = (scores >= np.maximum.reduce(scores) - level.tie).argmax(axis=0), nodes
        feature, around = found.feature[winner], found.around[:, *winner]
        routes = [
            routes.renumbered(np.where(feature == column, nodes, NONE))
            for column, routes in found.routes.items()
        ]
        return Splits(feature, scores[winner], found.gain[winner], around, Routes.join(routes))

    def candidates(
        self, matrix: FeatureMatrix, level: Level, features: Ints | None, in_full: bool = False
    ) -> Candidates:
        """Split information and the count of thresholds are filled in only if they are needed."""
        if features is None:
            features = np.arange(len(matrix.values))[:, None].repeat(len(level.n_rows), axis=1)
        found, step = Candidates.none(features), max(1, _SCAN_SIZE // level.terms.size)
        for first in range(0, len(features), step):
            if first:
                progress.checkpoint(level.done)
            tried = slice(first, first + step)
            # Text is scanned along with any numbers beside it, and then scored again below.
            if not matrix.is_text[features[tried]].all():
                self._try_thresholds(found, tried, matrix, level, in_full)
        for column in np.unique(features[matrix.is_text[features]]).tolist():
            progress.checkpoint(level.done)
            self._try_categories(found, column, matrix, level)
        return found

    def _scan(self, matrix: FeatureMatrix, level: Level, features: Ints | None) -> Scan:
        if features is None:
            ranks = matrix.ranks.take(level.rows, 1, mode="clip")
        else:
            cells = (features * matrix.n_rows).take(level.node, 1, mode="clip")
            cells += level.rows
            ranks = matrix.ranks.ravel()[cells]
        return scan(level, ranks, self.criterion, self.min_rows(level), matrix.has_repeats)

    def _try_thresholds(
        self, found: Candidates, tried: slice, matrix: FeatureMatrix, level: Level, in_full: bool
    ) -> None:
        scanned = self._scan(matrix, level, found.feature[tried])
        best = scanned.best_of_each()
        found.score[tried] = found.gain[tried] = scanned.scores.take(best)
        found.around[:, tried] = matrix.cells(found.feature[tried], scanned.rows_around(best))
        if in_full or not self.scores_the_gain:
            left, whole = scanned.sums(best)
            found.gain[tried] = self.criterion.gain(left, whole)
            found.split_information[tried] = split_information(left[0], whole[0])
            allowed = scanned.scores > -np.inf
            found.n_thresholds[tried] = np.add.reduceat(allowed, scanned.starts, 1, dtype=np.intp)

    def _try_categories(
        self, found: Candidates, column: int, matrix: FeatureMatrix, level: Level
    ) -> None:
        drawn = found.feature == column
        nodes, tried = drawn.T.nonzero()
        asking = level.only(drawn.any(axis=0))
        codes = matrix.values[column, asking.rows].astype(np.intp)
        grouping = self.group(asking, codes, int(matrix.n_categories[column]))
        found.score[tried, nodes] = grouping.score
        found.gain[tried, nodes] = grouping.gain
        found.split_information[tried, nodes] = grouping.split_information
        found.n_thresholds[tried, nodes] = 0
        found.routes[column] = grouping.routes.renumbered(nodes)

    @property
    def scores_the_gain(self) -> bool:
        return self.criterion.scores_the_gain

    def min_rows(self, level: Level) -> Floats | int:
        """The rows needed on each side of a threshold."""
        return self.min_samples_leaf

    def group(self, level: Level, codes: Ints, n_categories: int) -> categories.TextSplits:
        return categories.two_subsets(
            level, codes, n_categories, self.criterion, self.min_samples_leaf
        )

    def final_scores(self, matrix: FeatureMatrix, level: Level, found: Candidates) -> Floats:
        """What the features are compared by; −∞ for those that may not win."""
        return found.score

    def place(
        self, matrix: FeatureMatrix, feature: Ints, below: Floats, above: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The threshold for each split, and the training values just below and above it."""
        return midpoints(below, above), below, above


class ID3Splitter(Splitter):
    """A branch for each category. That leaves one category a child, so a column is used once."""

    def group(self, level: Level, codes: Ints, n_categories: int) -> categories.TextSplits:
        return categories.branch_per_category(
            level, codes, n_categories, self.criterion, self.min_samples_leaf, c45=False
        )
