"""Choosing each node's question: the part in which CART, ID3 and C4.5 differ."""

from dataclasses import dataclass

import numpy as np

from playground_core import training
from playground_core.checks import Floats, Ints
from playground_core.trees import groupings
from playground_core.trees.criteria import TIE, Criterion, split_information
from playground_core.trees.splits import Candidates, Splits
from playground_core.trees.table import Table
from playground_core.trees.thresholds import Level, midpoints, scan
from playground_core.trees.tree import NONE, Routes

# How many running sums one scan may hold.
_SCAN_SIZE = 200_000
_THIS_AND_NEXT = np.arange(2)[:, None, None]


@dataclass(frozen=True)
class Splitter:
    """CART: every split has two branches, and the highest score wins."""

    criterion: Criterion
    min_samples_leaf: int = 1

    def split(self, table: Table, level: Level, features: Ints, n_tried: int) -> Splits:
        """Try the first `n_tried` of each node's `features`, shaped (features, nodes)."""
        found = self._best(table, level, features[:n_tried])
        if n_tried == len(features) or not np.count_nonzero(stuck := found.score == -np.inf):
            return found
        # A node whose drawn features offer no split goes on to the next one that does.
        level, others = level.only(stuck), features[n_tried:, stuck]
        if len(others) > 1:
            usable = self.candidates(table, level, others).score > -np.inf
            others = np.take_along_axis(others, usable.argmax(axis=0)[None], axis=0)
        return found.replacing(stuck, self._best(table, level, others))

    def _best(self, table: Table, level: Level, features: Ints) -> Splits:
        found = self.candidates(table, level, features)
        scores = self.final_scores(table, level, found)
        nodes = np.arange(scores.shape[1])
        winner = nodes
        if len(scores) > 1:
            winner = (scores >= np.maximum.reduce(scores) - TIE).argmax(axis=0) * len(nodes) + nodes
        feature = features.take(winner)
        routes = [
            routes.renumbered(np.where(feature == column, nodes, NONE))
            for column, routes in found.routes.items()
        ]
        numbers = found.numbers[:4].reshape(4, -1).take(winner, axis=1)
        numbers[0] = scores.take(winner)
        return Splits(feature, numbers, Routes.join(routes))

    def candidates(
        self, table: Table, level: Level, features: Ints, in_full: bool = False
    ) -> Candidates:
        """Split information and the count of thresholds are filled in only if they are needed."""
        found = Candidates(features, np.zeros((6, *features.shape)), {})
        step = max(1, _SCAN_SIZE // level.terms.size)
        for first in range(0, len(features), step):
            if first:
                training.checkpoint(level.done)
            tried = slice(first, first + step)
            # Text is scanned along with any numbers beside it, and then scored again below.
            if not (table.has_text and table.is_text[features[tried]].all()):
                self._try_thresholds(found, tried, table, level, in_full)
        texts = np.unique(features[table.is_text[features]]).tolist() if table.has_text else []
        for column in texts:
            training.checkpoint(level.done)
            self._try_categories(found, column, table, level)
        return found

    def _try_thresholds(
        self, found: Candidates, tried: slice, table: Table, level: Level, in_full: bool
    ) -> None:
        features, numbers = found.feature[tried], found.numbers[:, tried]
        cells = (features * table.n_rows).take(level.node, axis=1)
        cells += level.rows
        cuts = scan(level, table.ranks.take(cells), self.criterion, self.least_rows(level))
        best = cuts.best()
        # The score and the gain, and then the values below and above the cut.
        numbers[:2] = cuts.scores.take(best)
        either_side = level.rows.take(cuts.order.take(best + _THIS_AND_NEXT))
        numbers[2:4] = table.cells(features, either_side)
        if in_full or not self.criterion.scores_the_gain:
            _, gain, _, _, information, n_thresholds = numbers
            left, right = cuts.sides(best)
            gain[:] = self.criterion.gain(left, right)
            information[:] = split_information(left[0], right[0])
            n_thresholds[:] = np.add.reduceat(cuts.scores > -np.inf, cuts.starts, 1, dtype=np.intp)

    def _try_categories(self, found: Candidates, column: int, table: Table, level: Level) -> None:
        drawn = found.feature == column
        nodes, tried = drawn.T.nonzero()
        asking = level.only(drawn.any(axis=0))
        codes = table.values[column, asking.rows].astype(np.intp)
        grouping = self.group(asking, codes, int(table.n_categories[column]))
        found.score[tried, nodes] = grouping.score
        found.gain[tried, nodes] = grouping.gain
        found.split_information[tried, nodes] = grouping.split_information
        found.n_thresholds[tried, nodes] = 0
        found.routes[column] = grouping.routes.renumbered(nodes)

    def least_rows(self, level: Level) -> Ints | int:
        """The rows needed on each side of a threshold."""
        return self.min_samples_leaf

    def group(self, level: Level, codes: Ints, n_categories: int) -> groupings.Grouping:
        return groupings.two_subsets(
            level, codes, n_categories, self.criterion, self.min_samples_leaf
        )

    def final_scores(self, table: Table, level: Level, found: Candidates) -> Floats:
        """What the features are compared by; −∞ for those that may not win."""
        return found.score

    def place(
        self, table: Table, feature: Ints, below: Floats, above: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The threshold for each cut, and the training values just below and above it."""
        return midpoints(below, above), below, above


class ID3Splitter(Splitter):
    """A branch for each category. That leaves one category a child, so a column is used once."""

    def group(self, level: Level, codes: Ints, n_categories: int) -> groupings.Grouping:
        return groupings.branch_per_category(
            level, codes, n_categories, self.criterion, self.min_samples_leaf, c45=False
        )


class C45Splitter(Splitter):
    """Release 8: the best gain ratio among the splits of at least average gain.

    A numeric feature's threshold is chosen by gain alone, and then pays for having been chosen.
    """

    AVERAGE_SLACK = 1e-3

    def candidates(
        self, table: Table, level: Level, features: Ints, in_full: bool = False
    ) -> Candidates:
        return super().candidates(table, level, features, in_full=True)

    def least_rows(self, level: Level) -> Ints:
        """A tenth of the rows per class, up to 25, if that is more than `min_samples_leaf`."""
        n_classes = len(level.terms) - 1
        tenth = -(-level.n_rows // (10 * n_classes))
        return np.maximum(np.minimum(tenth, 25), self.min_samples_leaf)

    def group(self, level: Level, codes: Ints, n_categories: int) -> groupings.Grouping:
        return groupings.branch_per_category(
            level, codes, n_categories, self.criterion, self.min_samples_leaf, c45=True
        )

    def penalty(self, level: Level, found: Candidates) -> Floats:
        """log₂(thresholds tried) / rows"""
        return np.log2(np.maximum(found.n_thresholds, 1)) / level.n_rows

    def average_gain(self, table: Table, level: Level, found: Candidates) -> Floats:
        """The mean gain of the usable splits; ∞ if there are none, so that nothing reaches it.

        A column with categories for 30% of the rows, such as an ID, is left out unless all are so.
        """
        gain = found.score - self.penalty(level, found)
        usable = np.where(table.is_text[found.feature], gain > -np.inf, gain > TIE)
        many_valued = 10 * table.n_categories >= 3 * table.n_rows
        if not many_valued.all():
            usable &= ~many_valued[found.feature]
        count = usable.sum(axis=0)
        return np.where(count > 0, gain.sum(axis=0, where=usable) / np.maximum(count, 1), np.inf)

    def final_scores(self, table: Table, level: Level, found: Candidates) -> Floats:
        gain = found.score - self.penalty(level, found)
        average = self.average_gain(table, level, found)
        eligible = (gain > TIE) & (gain >= average - self.AVERAGE_SLACK)
        ratio = np.full(gain.shape, -np.inf)
        return np.divide(gain, found.split_information, out=ratio, where=eligible)

    def place(
        self, table: Table, feature: Ints, below: Floats, above: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The largest value in the whole training column that is not above the midpoint."""
        threshold, above = midpoints(below, above), above.copy()
        for column in np.unique(feature):
            values, nodes = np.sort(table.values[column]), feature == column
            place = values.searchsorted(threshold[nodes], side="right")
            threshold[nodes], above[nodes] = values[place - 1], values[place]
        return threshold, threshold, above
