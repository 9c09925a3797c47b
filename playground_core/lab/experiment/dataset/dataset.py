"""The rows and columns that one model is fitted and tested on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from playground_core.distances import pairwise_distances
from playground_core.explanation.phrases import shorten
from playground_core.lab.catalogue.data.source import Source
from playground_core.lab.catalogue.places import Cell
from playground_core.lab.experiment.columns.identifiers import MAX_CATEGORIES
from playground_core.lab.experiment.dataset.colours import palette_places
from playground_core.lab.experiment.dataset.log_target import Logarithm
from playground_core.lab.experiment.dataset.projection import Projection
from playground_core.lab.experiment.dataset.splits import Split
from playground_core.lab.experiment.dataset.steps import category_counts, rare_categories
from playground_core.lab.experiment.tables.references import reference_to, referenced_row, row_with
from playground_core.lab.experiment.tables.table import Column, Table, as_text
from playground_core.naive_bayes.mixed import is_counted
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.coded import CodedTable
from playground_core.validation.refusal import Refusal

MAX_FEATURES = 1000
# The limits on polynomial terms, and on their cells in the training rows.
MAX_TERMS, MAX_TERM_CELLS = 300, 6_500_000
# A wide table's rows are sampled down to this many cells, so that a fit stays within the memory.
_MAX_CELLS = 3_000_000
# How a probe or a slice spells a missing value.
MISSING_TEXT = "?"
_MAX_LINES = 10


@dataclass(frozen=True, eq=False)
class Dataset:
    task: str
    source: Source
    features: tuple[Column, ...]
    # Which features are plotted: two, one for a curve or a line, or none for text.
    axes: tuple[int, ...]
    # In classification, the target's categories are the classes.
    target: Column | None
    # Each row's position in the table; `train` and `test` are positions among these rows.
    rows: Ints
    train: Ints
    test: Ints
    split: Split
    # The position among the classes of the positive one.
    positive: int = 0
    has_rare_class: bool = False
    notes: tuple[str, ...] = ()
    # The column that names each row, if the table has one.
    row_names: Column | None = None
    # What the model fits in place of a skewed target.
    logarithm: Logarithm | None = None
    # Whether one-hot encoding pools each feature's rare categories.
    pools_rare: bool = False
    # Whether rows keep their missing values, for the model to skip or to fill.
    keeps_missing: bool = False
    # The user's own columns, if the features are derived from them.
    given: tuple[Column, ...] = ()
    # For a distance matrix: the distances, which the model takes. The features are a 2-D map.
    distances: Floats | None = None
    # With PCA: how `given` becomes the features, and whether it was fitted on other rows.
    projection: Projection | None = None
    is_stale: bool = False
    # The uploaded table that the rows come from. None of its cells may enter a link.
    file: Table | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_text(self) -> bool:
        return not self.axes

    @property
    def is_on_a_line(self) -> bool:
        """Whether one feature is plotted, with no numeric target on the Y axis."""
        return len(self.axes) == 1 and self.task != "regress"

    @property
    def numeric(self) -> tuple[bool, ...]:
        return tuple(column.is_number for column in self.features)

    @property
    def is_numeric(self) -> bool:
        return all(self.numeric)

    @property
    def hidden(self) -> list[int]:
        """The features that the model uses and the plot does not show."""
        return [at for at in range(len(self.features)) if self.axes and at not in self.axes]

    @property
    def has_category_lines(self) -> bool:
        """Whether a regression plots a number and a category, which can each have a line."""
        plotted = [self.features[at] for at in self.axes]
        sizes = [column.n_distinct for column in plotted if not column.is_number]
        is_pair = self.task == "regress" and len(plotted) == 2 and len(sizes) == 1
        return is_pair and sizes[0] <= _MAX_LINES

    @property
    def can_have_own_slopes(self) -> bool:
        """Whether its only features are a number and a category that are drawn as lines."""
        return self.has_category_lines and not self.hidden

    @property
    def has_truth(self) -> bool:
        """Whether the true function is known, which it is not for principal components."""
        return self.source.has_truth and not self.given

    @property
    def metric(self) -> str:
        """The distance metric for a silhouette on the rows of X."""
        return "euclidean" if self.distances is None else "precomputed"

    @property
    def row_labels(self) -> list[str] | None:
        """The rows' names in a clustering's calculation. With one feature, they are its values."""
        column = self.row_names
        if column is None and len(self.features) == 1 and not self.given:
            column = self.features[0] if self.features[0].filled == len(self) else None
        if column is None or self.task != "cluster":
            return None
        digits = 16 if column is self.row_names else 6
        return [shorten(column.show(cell, digits), 20) for cell in column.values]

    @property
    def as_given(self) -> "Dataset":
        """The same rows in the user's own columns, for whatever reads or writes their table."""
        # A dataset that cached itself would wait for the garbage collector to be freed.
        return self._on_given if self.given else self

    @cached_property
    def _on_given(self) -> "Dataset":
        axes = tuple(range(min(len(self.given), 2)))
        return replace(
            self, features=self.given, axes=axes, given=(), distances=None, projection=None
        )

    @cached_property
    def values(self) -> Floats:
        return np.column_stack([column.values for column in self.features])

    @property
    def categorical(self) -> list[str]:
        """The names of the features that are categories, or yes-or-no facts written as 0 and 1."""
        return [c.name for c in self.features if not c.is_number or is_counted(c.distinct)]

    @property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.values).any())

    @cached_property
    def has_rare_categories(self) -> bool:
        """Whether pooling would change any feature's one-hot encoding."""
        columns = (c for c in self.features if self.axes and not c.is_number)
        counts = (category_counts(c.values[self.train], c.categories) for c in columns)
        return any(rare_categories(found, len(self.train)) for found in counts)

    def parse(self, column: Column, text: str) -> float:
        """A feature's value in a point to ask about. It may be missing, or refer to a row."""
        if self.file is not None and (row := referenced_row(text)) is not None:
            return self._value_in(row, column)
        is_missing = (
            text.strip() == MISSING_TEXT
            and (self.keeps_missing or self.has_missing)
            and MISSING_TEXT not in (column.categories or ())
        )
        return np.nan if is_missing else column.parse(text)

    def _value_in(self, row: int, column: Column) -> float:
        assert self.file is not None
        if self.given and row in self.rows:
            return float(column.values[np.searchsorted(self.rows, row)])
        if not self.given and row < len(self.file):
            return float((self.file.unmoved or self.file)[column.name].values[row])
        raise Refusal(f"Row {row + 1:,} is not in use any more. Click the plot to choose a point.")

    def for_link(self, column: Column, value: float, row: int | None = None) -> Cell:
        """The value for a link. A cell of an upload becomes a reference, to `row` if possible."""
        cell = column.cell(value)
        if self.file is None:
            return cell
        if not self.given:
            return self.file.reference(column.name, cell, row) or cell
        clicked = None if row is None else int(np.searchsorted(self.rows, row))
        at = row_with(column.values, value, clicked)
        return cell if at is None else reference_to(int(self.rows[at]))

    def write(self, column: Column, value: float, row: int | None = None) -> str:
        """The text for a link that `parse` reads back as this value."""
        cell = self.for_link(column, value, row)
        return MISSING_TEXT if cell is None else as_text(cell)

    @cached_property
    def typical(self) -> Floats:
        """Each feature's median, or commonest category, among the training rows."""
        return np.array([column.take(self.train).typical() for column in self.features])

    @cached_property
    def X(self) -> Array:
        return self.inputs(self.values)

    @cached_property
    def y(self) -> Array:
        if self.target is None:
            return np.zeros(len(self))
        if self.target.is_number:
            return self.target.values
        # In an array of text, every row would take the room of the longest label.
        is_long = any(len(str(label)) > 40 for label in self.classes)
        return np.array(self.classes, object if is_long else None)[self.target.values.astype(int)]

    @cached_property
    def truth(self) -> Array:
        """The target, with each class as its position among the classes."""
        assert self.target is not None
        return self.target.values if self.target.is_number else self.target.values.astype(np.intp)

    def model_y(self, rows: Ints) -> Array:
        """The target of those rows as the model fits it, which may be its logarithm."""
        return self.logarithm.of(self.y[rows]) if self.logarithm else self.y[rows]

    @property
    def judged(self) -> tuple[Ints, str]:
        """The rows to score on (the test rows if there are any), and their name on screen."""
        return (self.test, "test rows") if len(self.test) else (self.train, "training rows")

    @property
    def target_title(self) -> str:
        return self.target.title if self.target else "cluster"

    @property
    def classes(self) -> tuple:
        return (self.target.categories or ()) if self.target else ()

    def inputs(self, values: Floats) -> Array:
        """Rows of feature values as a model takes them: a `CodedTable`, if any is a category."""
        if self.is_text:
            return self.features[0].cells(values[:, 0])
        if self.distances is not None:
            return self.distances[pairwise_distances(values, self.values).argmin(axis=1)]
        if self.is_numeric:
            return values
        return cast(Array, CodedTable(values, [column.categories for column in self.features]))

    def codes(self, labels: Array) -> Ints:
        """Each label's position among the classes."""
        position = {label: at for at, label in enumerate(self.classes)}
        return np.array([position[label] for label in np.asarray(labels).tolist()], dtype=np.intp)

    def colours(self, labels: Array) -> Ints:
        """Each label's place in the palette."""
        return np.array(palette_places(self.classes), dtype=np.intp)[self.codes(labels)]

    def with_split(self, train: Ints, test: Ints, **folding: Any) -> "Dataset":
        split = replace(self.split, **folding)
        other = replace(self, train=train, test=test, split=split, is_stale=True)
        vars(other).update(values=self.values, X=self.X, y=self.y, truth=self.truth)
        return other

    def refitted(self) -> "Dataset":
        """The dataset with any principal components found again, from its own training rows."""
        if self.projection is None or not self.is_stale:
            return self
        X = replace(self).as_given.X  # A copy, so that a list of folds keeps none of these.
        projection = Projection.fitted(self.projection.before, X, self.train)
        features = projection.columns(X, len(self.features))
        return replace(self, features=features, projection=projection, is_stale=False)

    def folds(self) -> list["Dataset"]:
        """The cross-validation folds of the training rows. The test rows are in none of them."""
        labels = self.truth if self.task == "classify" else None
        return [self.with_split(*fold) for fold in self.split.folds(self.train, labels)]


def n_inputs(column: Column, pools_rare: bool = True) -> int:
    """At most how many inputs one-hot encoding makes of the column."""
    count = 1 if column.is_number else column.n_distinct
    return min(count, MAX_CATEGORIES) if pools_rare else count


def rows_in_memory(features: Sequence[Column]) -> int:
    """The limit on the rows of a table with these features."""
    return _MAX_CELLS // max(sum(map(n_inputs, features)), 1)


def check_size(dataset: Dataset, degree: int) -> None:
    """Refuses features that make too many inputs, or too many polynomial terms."""
    widths = {column.name: n_inputs(column, dataset.pools_rare) for column in dataset.features}
    width, max_inputs = sum(widths.values()), MAX_TERM_CELLS // len(dataset.train)
    if width > (limit := min(MAX_FEATURES, max_inputs)):
        widest = max(widths, key=widths.__getitem__)
        can_pool = dataset.source.is_file and widths[widest] > MAX_CATEGORIES
        raise Refusal(
            f"One column for each category makes {width:,} inputs, and the limit is {limit:,}. "
            f"Leave out {widest}, which makes {widths[widest]:,}"
            + (", or set Rare categories to Pool." if can_pool else ".")
        )
    terms = math.comb(width + degree, degree) - 1
    if degree > 1 and terms > (limit := min(MAX_TERMS, max_inputs)):
        raise Refusal(
            f"Degree {degree} on these features makes {terms:,} terms, and the limit is {limit}. "
            "Lower Polynomial degree, or use fewer features."
        )
