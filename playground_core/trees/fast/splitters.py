"""Choosing each node's split: the part in which CART, ID3 and C4.5 (in `c45`) differ.

Scores and gains are in multiples of each node's unit, and a score of −∞ stands for no split.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground_core.resources import progress
from playground_core.trees.criteria import Criterion, split_information
from playground_core.trees.fast import categories
from playground_core.trees.fast.thresholds import SCAN_SIZE, Level, Scan, midpoints, scan
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.routes import NO_ROUTES, NONE, Routes
from playground_core.validation.checks import Array, Bools, Floats, Ints


class Candidates(NamedTuple):
    """The best split on each feature tried, at each node. The last axes are (tried, nodes)."""

    feature: Ints
    score: Floats
    gain: Floats
    split_information: Floats
    n_thresholds: Floats
    # The training values below and above the threshold.
    around: Floats
    # For the text columns. In place of a node, they have the flat position in (tried, nodes).
    routes: list[Routes]

    @staticmethod
    def none(features: Ints) -> "Candidates":
        numbers = np.zeros((6, *features.shape))
        numbers[0] = -np.inf
        score, gain, information, n_thresholds = numbers[:4]
        return Candidates(features, score, gain, information, n_thresholds, numbers[4:], [])

    def chosen(self, tried: Ints, scores: Floats) -> "Splits":
        """For each node, the candidate in the place `tried`."""
        nodes = np.arange(len(tried))
        winner, node_of = tried * len(tried) + nodes, np.full(scores.size, NONE)
        node_of[winner] = nodes
        routes = Routes.join([some.renumbered(node_of) for some in self.routes])
        feature, around = self.feature.take(winner), self.around.reshape(2, -1).take(winner, 1)
        return Splits(feature, scores.take(winner), self.gain.take(winner), around, routes)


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
        if len(others) == 1:
            return found.replacing(stuck, self.split(matrix, level, others))
        later = self.candidates(matrix, level, others)
        return found.replacing(stuck, later.chosen((later.score > -np.inf).argmax(0), later.score))

    def split(self, matrix: FeatureMatrix, level: Level, features: Ints | None = None) -> Splits:
        """Each node's best split on its own `features`, or else on any."""
        n_tried = len(matrix.values if features is None else features)
        fits_one_scan = n_tried == 1 or n_tried * level.n_terms <= SCAN_SIZE
        if matrix.has_text or not (fits_one_scan and self.scores_the_gain):
            found = self.candidates(matrix, level, features)
            scores = self.final_scores(matrix, level, found)
            return found.chosen((scores >= np.maximum.reduce(scores) - level.tie).argmax(0), scores)
        # The usual case needs only the winner, and not each feature's best on the way to it.
        scanned = self._scan(matrix, level, features)
        best = scanned.best_of_all()
        feature, score = best // len(level.rows), scanned.scores.take(best)
        if features is not None:
            feature = features[feature, np.arange(len(best))]
        around = matrix.cells(feature, scanned.rows_around(best))
        return Splits(feature, score, score, around, NO_ROUTES)

    def candidates(
        self, matrix: FeatureMatrix, level: Level, features: Ints | None, in_full: bool = False
    ) -> Candidates:
        """Unless they are wanted `in_full`, only what it takes to find the winners is filled in."""
        n_nodes, step = len(level.n_rows), max(1, SCAN_SIZE // level.n_terms)
        in_full = in_full or not self.scores_the_gain
        if features is None:
            kinds = [(~matrix.is_text).nonzero()[0], matrix.is_text.nonzero()[0]]
            features = np.arange(len(matrix.values))[:, None]
            found = Candidates.none(features.repeat(n_nodes, axis=1))
        else:
            kinds, found = [np.arange(len(features))], Candidates.none(features)
        for tried in (kind[at : at + step] for kind in kinds for at in range(0, len(kind), step)):
            if len(features) > step:
                progress.checkpoint(level.done)
            pairs = tried[:, None] * n_nodes + np.arange(n_nodes)
            is_number = ~matrix.is_text[drawn := found.feature[tried]]
            if is_number.all():
                scanned = self._scan(matrix, level, features[tried])
                self._try_thresholds(found, pairs, matrix, scanned, in_full)
                continue
            codes, widths = _cells(matrix.codes, level, features[tried]), matrix.n_categories[drawn]
            present = categories.contingency(level, codes, widths, self.min_samples_leaf)
            self._try_categories(found, pairs[~is_number], present, in_full)
            if is_number.any():
                scanned = self._scan(matrix, level.paired(is_number), drawn[is_number][None])
                self._try_thresholds(found, pairs[is_number][None], matrix, scanned, in_full)
        return found

    def _scan(self, matrix: FeatureMatrix, level: Level, features: Ints | None) -> Scan:
        ranks = _cells(matrix.ranks, level, features)
        return scan(level, ranks, self.criterion, self.min_rows(level), matrix.has_repeats)

    def _try_categories(
        self, found: Candidates, pairs: Ints, present: categories.Contingency, in_full: bool
    ) -> None:
        score, gain, information, routes = self.group(present, in_full)
        found.score.put(pairs, score)
        found.gain.put(pairs, gain)
        found.split_information.put(pairs, information)
        found.routes.append(routes._replace(node=pairs[routes.node]))

    def _try_thresholds(
        self, found: Candidates, pairs: Ints, matrix: FeatureMatrix, scanned: Scan, in_full: bool
    ) -> None:
        if in_full or pairs.shape[0] == 1 or len(found.feature) < len(matrix.values):
            best = scanned.best_of_each()
        else:
            # When all features are tried, only a node's best threshold can win.
            best = scanned.best_of_all()
            pairs = pairs[best // len(scanned.level.rows), np.arange(len(best))]
        found.score.put(pairs, score := scanned.scores.take(best))
        around = matrix.cells(found.feature.take(pairs), scanned.rows_around(best))
        found.around[0].put(pairs, around[0])
        found.around[1].put(pairs, around[1])
        if in_full:
            left, whole = scanned.sums(best)
            score = self.criterion.gain(left, whole)
            found.split_information.put(pairs, split_information(left[0], whole[0]))
            allowed = scanned.scores > -np.inf
            found.n_thresholds.put(
                pairs, np.add.reduceat(allowed, scanned.starts, 1, dtype=np.intp)
            )
        found.gain.put(pairs, score)

    @property
    def scores_the_gain(self) -> bool:
        return self.criterion.scores_the_gain

    def min_rows(self, level: Level) -> Floats | int:
        """The rows needed on each side of a threshold."""
        return self.min_samples_leaf

    def group(self, present: categories.Contingency, in_full: bool) -> categories.TextSplits:
        return categories.two_subsets(present, self.criterion, self.min_samples_leaf, in_full)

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

    def group(self, present: categories.Contingency, in_full: bool) -> categories.TextSplits:
        return categories.branch_per_category(present, self.criterion, self.min_samples_leaf, False)


def _cells(table: Array, level: Level, features: Ints | None) -> Array:
    """The rows' cells in all features, or in `features`, which is (tried, nodes) or (tried, 1)."""
    if features is None:
        return table.take(level.rows, 1, mode="clip")
    if features.shape[1] == 1:
        return table[features[:, 0]].take(level.rows, 1, mode="clip")
    cells = (features * table.shape[1]).take(level.node, 1, mode="clip")
    cells += level.rows
    return table.take(cells)
