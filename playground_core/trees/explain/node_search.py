"""The search for one node's split, run again so that every candidate can be shown."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from playground_core.explanation.calculation import Names
from playground_core.explanation.phrases import tally
from playground_core.trees import missing_values
from playground_core.trees.base import TreeModel
from playground_core.trees.criteria import TIE
from playground_core.trees.explain import wording
from playground_core.trees.explain.nodes import check_node
from playground_core.trees.fast.c45 import C45Splitter
from playground_core.trees.fast.growth import Sample
from playground_core.trees.fast.splitters import Candidates
from playground_core.trees.fast.thresholds import Level
from playground_core.trees.inputs import as_labels
from playground_core.trees.routes import NONE, Routes
from playground_core.validation import checks
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal


class NodeSearch:
    def __init__(self, model: TreeModel, X: Any, y: Any, node: int) -> None:
        check_node(model, node)
        growth = model.growth_
        self.matrix, targets = growth.growing_rows(*model.encode_with_targets(X, y))
        parts = missing_values.arrivals(growth.grown, self.matrix, node)
        rows, self.size = np.flatnonzero(parts), growth.grown.size[node].item()
        if abs(parts.sum() - self.size) > missing_values.SLIVER:
            raise ValueError("Pass the same rows that the tree was fitted on.")
        self.model, self.node, self.splitter = model, node, growth.splitter
        self.criterion, self.targets = self.splitter.criterion, targets[:, rows]
        self.n_rows = len(rows)
        self.is_c45 = isinstance(self.splitter, C45Splitter)
        self.score_name = "gain ratio" if self.is_c45 else self.criterion.score_name

        labels, weights, here = as_labels(self.targets), parts[rows], np.zeros_like(rows)
        has_parts = self.matrix.has_missing
        sample = Sample(here, rows, labels, weights, len(targets), has_parts)
        summary = self.criterion.summarise(labels, weights, here, (len(targets), 1))
        with np.errstate(invalid="ignore"):
            # A pure node's spread is 0, so its terms are 0 / 0, which count as 0.
            terms = np.nan_to_num(sample.terms(self.criterion, summary.moments))
        self.level = Level(rows, here, terms, np.array([len(rows)]), has_parts=has_parts)
        self.unit = self.criterion.unit(summary.moments).item()
        self.is_pure = summary.is_pure.item()

    def known(self, feature: int) -> Level:
        """The node's rows that have a value for the feature."""
        return self.level.keeping(~np.isnan(self.matrix.values[feature, self.level.rows]))

    def min_rows(self, feature: int) -> float:
        """The fewest rows allowed on each side of a threshold."""
        return float(np.max(self.splitter.min_rows(self.known(feature))))

    @cached_property
    def found(self) -> Candidates:
        features = np.arange(len(self.matrix.values))[:, None]
        if self.n_rows < 2:
            return Candidates.none(features)
        return self.splitter.candidates(self.matrix, self.level, features, in_full=True)

    @cached_property
    def routes(self) -> Routes:
        """The best split on each text feature, with the feature's number in place of a node."""
        return Routes.join(self.found.routes)

    @cached_property
    def final_scores(self) -> Floats:
        return self.splitter.final_scores(self.matrix, self.level, self.found)[:, 0]

    @cached_property
    def gains(self) -> Floats:
        gains = self.found.gain
        if isinstance(self.splitter, C45Splitter):
            gains = gains - self.splitter.penalty(self.level, self.found)
        return np.where(np.abs(gains[:, 0]) > TIE, gains[:, 0] * self.unit, 0.0)

    @cached_property
    def winner(self) -> int | None:
        if self.is_pure or self.final_scores.max() == -np.inf:
            return None
        return int((self.final_scores >= self.final_scores.max() - self.level.tie).argmax())

    def has_split(self, feature: int) -> bool:
        return bool(self.found.score[feature, 0] > -np.inf)

    def numbers(self, feature: int) -> tuple[float, float, float]:
        """The score, gain and split information of the feature's best split."""
        score, gain = float(self.found.score[feature, 0]), float(self.gains[feature])
        information = float(self.found.split_information[feature, 0])
        score = score * self.unit if score > TIE else 0.0
        return gain / information if self.is_c45 else score, gain, information

    def objection(self, feature: int) -> str:
        """Why the feature can't be chosen, or "" if it can."""
        if len(np.unique(self.matrix.values[feature, self.known(feature).rows])) < 2:
            return "It does not vary among this node's rows."
        if not self.has_split(feature):
            if self.matrix.is_text[feature]:
                where = "two branches" if self.is_c45 else "each branch"
                return f"It can't put at least {self.model.min_samples_leaf} rows in {where}."
            return (
                f"No threshold leaves at least {tally(self.min_rows(feature))} rows on each side."
            )
        if self.final_scores[feature] > -np.inf or not isinstance(self.splitter, C45Splitter):
            return ""
        if self.gains[feature] <= 0:
            penalised = self.found.gain[feature, 0] > TIE
            return "The penalty uses up all its gain." if penalised else "It gains nothing."
        average = float(self.splitter.average_gain(self.matrix, self.level, self.found)[0])
        if average == np.inf:
            return "C4.5 uses a column with so many categories only if another column is usable."
        gain, needed = wording.distinct_texts(self.gains[feature], average)
        return f"Its gain of {gain} is below the average of {needed}."

    def placed(self, feature: int) -> tuple[float, float, float]:
        """A numeric feature's best threshold, and the values below and above it."""
        around = self.found.around[:, feature]
        threshold, below, above = self.splitter.place(self.matrix, np.array([feature]), *around)
        return float(threshold[0]), float(below[0]), float(above[0])

    def groups(self, feature: int) -> list[list[str]]:
        """The categories in each branch of a text feature's best split."""
        known = np.asarray(self.matrix.categories[feature])
        return [known[group].tolist() for group in self.routes.groups(feature)]

    def divide(
        self,
        names: Names,
        feature: int,
        threshold: float | None = None,
        categories: Sequence[str] | None = None,
    ) -> tuple[wording.Question, Ints]:
        """The question, by default the feature's best, and the branch that each row takes.

        A row with a missing value takes NONE.
        """
        name, known = names.features[feature], self.matrix.categories[feature]
        cells = self.matrix.values[feature, self.level.rows]
        if (categories if known is None else threshold) is not None:
            wanted = "a threshold" if known is None else "categories"
            raise Refusal(f"A split on {name} takes {wanted}.")
        if known is None:
            if threshold is None:
                threshold, below, above = self.placed(feature)
            else:
                checks.check_number("threshold", threshold)
                below = cells.max(where=cells <= threshold, initial=-np.inf)
                above = cells.min(where=cells > threshold, initial=np.inf)
            text = wording.threshold_text(threshold, below, above)
            branch = np.where(np.isnan(cells), NONE, cells > threshold)
            return wording.threshold_question(name, text), branch
        if categories is None:
            branch = np.full(len(cells), NONE)
            for number, group in enumerate(self.routes.groups(feature)):
                branch[np.isin(cells, group)] = number
            return wording.category_question(name, self.groups(feature)), branch
        labels = known[np.nan_to_num(cells).astype(np.intp)]
        branch = np.where(np.isnan(cells), NONE, ~np.isin(labels, list(categories)))
        groups = [np.unique(labels[branch == side]).tolist() for side in (0, 1)]
        return wording.category_question(name, groups), branch
