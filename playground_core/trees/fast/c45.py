"""How C4.5 chooses a split, with and without missing values."""

import numpy as np

from playground_core.resources import progress
from playground_core.trees.criteria import split_information
from playground_core.trees.fast import categories
from playground_core.trees.fast.splitters import Candidates, Splitter
from playground_core.trees.fast.thresholds import Level, midpoints
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.recursive_c45 import AVERAGE_SLACK
from playground_core.validation.checks import Floats, Ints


class C45Splitter(Splitter):
    """Release 8: the best gain ratio among the splits of at least average gain.

    A numeric feature's threshold is chosen by gain alone, and its gain is then penalised.
    """

    scores_the_gain = False

    def candidates(
        self, matrix: FeatureMatrix, level: Level, features: Ints | None, in_full: bool = False
    ) -> Candidates:
        """Score each feature on the rows where it is known, and scale its gain by their share.

        In the split information, the missing values count as one more branch.
        """
        if not level.has_parts:
            return super().candidates(matrix, level, features, in_full)
        size = level.size
        found = Candidates.none(np.arange(len(matrix.values))[:, None].repeat(len(size), axis=1))
        for feature, cells in enumerate(matrix.values):
            progress.checkpoint(level.done)
            known = level.keeping(~np.isnan(cells[level.rows]))
            if not (usable := known.n_rows >= 2).any():
                continue
            known, nodes = known.only(usable), usable.nonzero()[0]
            own = super().candidates(matrix, known, np.full((1, len(nodes)), feature))
            share, extra = known.size / size[nodes], split_information(known.size, size[nodes])
            found.score[feature, nodes] = share * own.score[0]
            found.gain[feature, nodes] = share * own.gain[0]
            found.split_information[feature, nodes] = share * own.split_information[0] + extra
            found.n_thresholds[feature, nodes] = own.n_thresholds[0]
            found.around[:, feature, nodes] = own.around[:, 0]
            found.routes.extend(some.renumbered(feature * len(size) + nodes) for some in own.routes)
        return found

    def min_rows(self, level: Level) -> Floats:
        """A tenth of the rows per class, up to 25, if that is more than `min_samples_leaf`."""
        n_classes = len(level.terms) - 1
        tenth = level.size / (10 * n_classes)
        least = np.maximum(np.minimum(tenth, 25), self.min_samples_leaf)
        return least if level.has_parts else np.ceil(least)

    def group(self, present: categories.Contingency, in_full: bool) -> categories.TextSplits:
        return categories.branch_per_category(present, self.criterion, self.min_samples_leaf, True)

    def penalty(self, level: Level, found: Candidates) -> Floats:
        """log₂(thresholds tried) / rows"""
        return np.log2(np.maximum(found.n_thresholds, 1)) / level.size

    def average_gain(self, matrix: FeatureMatrix, level: Level, found: Candidates) -> Floats:
        """The mean gain of the usable splits; ∞ if there are none, so that nothing reaches it.

        A column with categories for 30% of the rows, such as an ID, is left out unless all are so.
        """
        gain = found.score - self.penalty(level, found)
        usable = np.where(matrix.is_text[found.feature], gain > -np.inf, gain > level.tie)
        many_valued = 10 * matrix.n_categories >= 3 * matrix.n_rows
        if not many_valued.all():
            usable &= ~many_valued[found.feature]
        count = usable.sum(axis=0)
        return np.where(count > 0, gain.sum(axis=0, where=usable) / np.maximum(count, 1), np.inf)

    def final_scores(self, matrix: FeatureMatrix, level: Level, found: Candidates) -> Floats:
        gain = found.score - self.penalty(level, found)
        average = self.average_gain(matrix, level, found)
        eligible = (gain > level.tie) & (gain >= average - AVERAGE_SLACK)
        ratio = np.full(gain.shape, -np.inf)
        return np.divide(gain, found.split_information, out=ratio, where=eligible)

    def place(
        self, matrix: FeatureMatrix, feature: Ints, below: Floats, above: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The largest value in the whole training column that is not above the midpoint."""
        threshold, above = midpoints(below, above), above.copy()
        for column in np.unique(feature[~matrix.is_text[feature]]):
            values, nodes = np.sort(matrix.values[column]), feature == column
            place = values.searchsorted(threshold[nodes], side="right")
            threshold[nodes], above[nodes] = values[place - 1], values[place]
        return threshold, threshold, above
