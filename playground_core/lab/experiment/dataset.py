"""From a table to the rows and columns that one model is fitted and tested on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from playground_core.checks import Array, Floats, Ints
from playground_core.distances import pairwise_distances
from playground_core.lab.catalogue.source import Source
from playground_core.lab.experiment.colours import palette_places
from playground_core.lab.experiment.column_notes import column_notes
from playground_core.lab.experiment.distance_table import DistanceTable, distance_table, flat_map
from playground_core.lab.experiment.identifiers import is_usable, label_column
from playground_core.lab.experiment.projection import Projection
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.splits import Split, choose_test_rows, plan_split, sample
from playground_core.lab.experiment.steps import SCALERS
from playground_core.lab.experiment.table import LETTERS, MOST_CLASSES, Column, Table
from playground_core.naive_bayes.mixed import is_counted
from playground_core.phrases import counted, shorten
from playground_core.refusal import Refusal

MOST_FEATURES = 300
MOST_CELLS = 6_500_000
# How a probe or a slice spells a gap.
GAP = "?"
MOST_TEST_ROWS = 15_000
# A message becomes up to a thousand inputs.
MOST_TEST_MESSAGES = 3000
# A class is rare if another has more than this many times its rows.
_RARE = 3
_ROWS_TO_BE_RARE = 20


@dataclass(frozen=True, eq=False)
class Dataset:
    task: str
    source: Source
    features: tuple[Column, ...]
    # Which features are plotted: two, one for a curve or a line, or none for text.
    axes: tuple[int, ...]
    # For classes, its categories are the labels.
    target: Column | None
    # Each row's position in the table; `train` and `test` are positions among these rows.
    rows: Ints
    train: Ints
    test: Ints
    split: Split
    # The position among the classes of the one that is sought.
    positive: int = 0
    has_rare_class: bool = False
    notes: tuple[str, ...] = ()
    # The column that names each row, if the table has one.
    row_names: Column | None = None
    # Whether a row may reach the model with its gaps.
    keeps_gaps: bool = False
    # The user's own columns, if the features are only worked out from them.
    given: tuple[Column, ...] = ()
    # For a table of distances: those, which the model takes. The features are a map of them.
    distances: Floats | None = None
    # With PCA: how the features come from `given`, and whether that was for other training rows.
    projection: Projection | None = None
    is_stale: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_text(self) -> bool:
        return not self.axes

    @property
    def is_on_a_line(self) -> bool:
        """Whether one feature is plotted, with no amount to run up the other axis."""
        return len(self.axes) == 1 and self.task != "regress"

    @property
    def is_numeric(self) -> bool:
        return all(column.is_number for column in self.features)

    @property
    def hidden(self) -> list[int]:
        """The features that the model uses and the plot does not show."""
        return [at for at in range(len(self.features)) if self.axes and at not in self.axes]

    @property
    def has_truth(self) -> bool:
        """A generator's truth is about its own features, and not their components."""
        return self.source.has_truth and not self.given

    @property
    def metric(self) -> str:
        """What a silhouette measures the rows of X by."""
        return "euclidean" if self.distances is None else "precomputed"

    @property
    def row_labels(self) -> list[str] | None:
        """What a clustering's sums call the rows. Numbers on a line are their own names."""
        column = self.row_names
        if column is None and len(self.features) == 1 and not self.given:
            column = self.features[0] if self.features[0].filled == len(self) else None
        if column is None or self.task != "cluster":
            return None
        digits = 16 if column is self.row_names else 6
        return [shorten(column.show(cell, digits), 20) for cell in column.values]

    @cached_property
    def as_given(self) -> "Dataset":
        """The same rows in the user's own columns, for whatever reads or writes their table."""
        if not self.given:
            return self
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
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    def parse(self, column: Column, text: str) -> float:
        """A feature's value in a point to ask about, which may be a gap."""
        is_gap = self.keeps_gaps and text.strip() == GAP and GAP not in (column.categories or ())
        return np.nan if is_gap else column.parse(text)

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

    @property
    def classes(self) -> tuple:
        return (self.target.categories or ()) if self.target else ()

    def inputs(self, values: Floats) -> Array:
        """Rows of values as a model takes them, with categories by name."""
        if self.is_text:
            return self.features[0].cells(values[:, 0])
        if self.distances is not None:
            return self.distances[pairwise_distances(values, self.values).argmin(axis=1)]
        if self.is_numeric:
            return values
        cells = np.empty(values.shape, dtype=object)
        for at, column in enumerate(self.features):
            cells[:, at] = column.cells(values[:, at])
        return cells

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
        """With components from its own training rows. A fold waits for this until it is fitted."""
        if self.projection is None or not self.is_stale:
            return self
        X = replace(self).as_given.X  # A copy, so that a list of folds keeps none of these.
        projection = Projection.fitted(self.projection.before, X, self.train)
        features = projection.columns(X, len(self.features))
        return replace(self, features=features, projection=projection, is_stale=False)

    def plotted_only(self) -> "Dataset":
        features = tuple(self.features[at] for at in self.axes)
        return replace(self, features=features, axes=tuple(range(len(features))))

    def folds(self) -> list["Dataset"]:
        """The training rows, each part held out in turn. The test rows take no part."""
        labels = self.truth if self.task == "classify" else None
        return [self.with_split(*fold) for fold in self.split.folds(self.train, labels)]


def load_table(recipe: Recipe) -> Table:
    """The source's table, with the user's drawing on it."""
    source, edits = recipe.source, recipe["data.points"]
    if source.is_file:
        if recipe.upload is None:
            raise Refusal(
                "This experiment uses a file, which never travels in a link. Upload it to go on.",
                "data.digest",
            )
        table = recipe.upload.table
    elif source.is_drawn and not edits.columns:
        return blank_paper(recipe.task)
    else:
        params = {control.name: recipe[control.key] for control in source.controls}
        table = Table.of(source.columns(params))
    if recipe.get("data.order") != "alphabetical":
        return table.edited(edits)
    # Drawn categories come last, unless the drawing is the whole table.
    return (
        table.alphabetical().edited(edits) if table.columns else table.edited(edits).alphabetical()
    )


def blank_paper(task: str) -> Table:
    names = ("x", "y") if task == "regress" else ("x₁", "x₂")
    labels = [Column("class", np.empty(0), LETTERS[:2])] if task == "classify" else []
    return Table((*(Column(name, np.empty(0)) for name in names), *labels))


def build_dataset(recipe: Recipe, table: Table, most_rows: int | None = None) -> Dataset:
    """The recipe's columns must be settled. Above `most_rows` training rows, a sample is used."""
    if recipe.get("data.distances") and (typed := distance_table(table)):
        return _of_distances(recipe, typed)
    features, axes, target = _choose_columns(recipe, table)
    notes: list[str] = []
    rows = _complete_rows(recipe, features, target, table, notes)
    labels = target.values if target and not target.is_number else None
    split = plan_split(recipe, table.unmoved or table, target, [column.name for column in features])
    share, seed = recipe.get("split.test_size", 0), split.seed
    most_rows, first_drawn = most_rows or recipe.entry.most_rows, len(table) - table.n_drawn
    most_tested = MOST_TEST_ROWS if axes else MOST_TEST_MESSAGES
    present = np.setdiff1d(rows, table.erased)
    positive, has_rare_class = _class_roles(recipe, target, rows, present, first_drawn)
    if recipe.get("positive") and target and target.show(positive) != recipe["positive"]:
        notes.append(
            f"No row has the class “{recipe['positive']}”, so it can't be the positive one."
        )

    def at_most(most: int, rows: Ints) -> Ints:
        own = rows < first_drawn
        return np.concatenate([sample(rows[own], most, seed, labels), rows[~own]])

    if recipe.get("split.sample_first"):
        rows = at_most(int(most_rows / (1 - share)), rows)
    tested = choose_test_rows(split, table.unmoved or table, rows, share, labels)
    # A marked test row's copies would give its answer away.
    trained = rows[~np.isin(split.originals[rows], split.originals[tested])]
    if leaked := len(rows) - len(tested) - len(trained):
        notes.append(f"{counted(leaked, 'row')} left out of training, as copies of test rows.")
    if not recipe.get("split.sample_first"):
        trained, tested = at_most(most_rows, trained), at_most(most_tested, tested)

    # Edits come after the split, so that they move no other row between training and test.
    rows = np.setdiff1d(np.concatenate([trained, tested]), table.erased).astype(np.intp)
    rows = _making_room(rows, trained[trained < first_drawn], tested, most_rows, seed)
    is_test = np.isin(rows, tested)
    if len(rows) + leaked < len(present):
        notes.append(
            f"A seeded sample of {len(rows):,} of the {len(present):,} rows is used, as this model "
            f"is fitted on at most {most_rows:,}"
            + f", and any is tested on at most {most_tested:,}" * (len(tested) == most_tested)
            + "."
        )
    dataset = Dataset(
        recipe.task,
        recipe.source,
        tuple(column.take(rows) for column in features),
        axes,
        target.take(rows) if target else None,
        rows,
        np.flatnonzero(~is_test),
        np.flatnonzero(is_test),
        split.take(rows),
        positive,
        has_rare_class,
        row_names=names.take(rows) if (names := label_column(table, recipe.task)) else None,
        keeps_gaps=recipe.keeps_gaps and bool(axes),
    )
    if recipe.source.is_file:
        notes += column_notes(table, features, target, recipe.task)
    notes += [*_split_notes(dataset, table), *_rare_classes(dataset)]
    return _projected(recipe, replace(dataset, notes=tuple(notes)))


def _of_distances(recipe: Recipe, typed: DistanceTable) -> Dataset:
    distances, rows = typed.distances(), np.arange(len(typed.names))
    axes, note = flat_map(distances)
    return Dataset(
        recipe.task,
        replace(recipe.source, window=None, same_units=True),
        axes,
        (0, 1),
        None,
        rows,
        rows,
        rows[:0],
        plan_split(recipe, Table(axes), None, []),
        notes=(note,),
        row_names=Column("name", rows.astype(float), typed.names),
        given=tuple(map(Column, typed.names, distances)),
        distances=distances,
    )


def _projected(recipe: Recipe, dataset: Dataset) -> Dataset:
    """With its principal components in place of its features, if the recipe asks for them."""
    wanted = recipe["data.components"]
    if not wanted or dataset.is_text or not len(dataset.train):
        return dataset
    check_size(dataset, 1)
    scaler = SCALERS[recipe["prep.scaling"]](recipe)
    fills = recipe.get("data.gaps") == "fill" or bool(np.isnan(dataset.values).any())
    steps = Projection.steps_for(dataset.features, scaler, fills)
    projection = Projection.fitted(steps, dataset.X, dataset.train)
    count, notes = min(wanted, projection.pca.n_components_), dataset.notes
    if count < wanted:
        notes += (f"These rows vary in only {counted(count, 'direction')}, so no more are kept.",)
    return replace(
        dataset,
        source=replace(dataset.source, window=None, same_units=True),
        features=projection.columns(dataset.X, count),
        axes=(0, 1)[:count],
        notes=notes,
        given=dataset.features,
        projection=projection,
    )


def check_size(dataset: Dataset, degree: int) -> None:
    widths = {c.name: 1 if c.is_number else len(c.distinct) for c in dataset.features}
    if (width := sum(widths.values())) > MOST_FEATURES:
        widest = max(widths, key=widths.__getitem__)
        raise Refusal(
            f"One column for each category makes {width:,} inputs, and the limit is "
            f"{MOST_FEATURES}. Leave out {widest}, which has {widths[widest]:,} categories."
        )
    terms = math.comb(width + degree, degree) - 1
    if terms > (most := min(MOST_FEATURES, MOST_CELLS // len(dataset.train))):
        if degree == 1:
            raise Refusal(
                f"These features make {terms:,} inputs, and on {len(dataset.train):,} rows the "
                f"limit is {most}. Use fewer features."
            )
        raise Refusal(
            f"Degree {degree} on these features makes {terms:,} terms, and the limit is {most}. "
            "Lower Polynomial degree, or use fewer features."
        )


def any_class_is_rare(counts: Ints) -> bool:
    # A class of one row can't be tested, and may well be a slip of the pen.
    testable = counts[counts > 1]
    return bool(counts.sum() >= _ROWS_TO_BE_RARE and (_RARE * testable < counts.max()).any())


def _class_roles(
    recipe: Recipe, target: Column | None, rows: Ints, present: Ints, first_drawn: int
) -> tuple[int, bool]:
    """The positive class, and whether any class is rare."""
    if recipe.task != "classify" or target is None or not len(present):
        return 0, False
    codes, counts = np.unique(target.values[present].astype(int), return_counts=True)
    is_rare = any_class_is_rare(counts)
    names = [target.show(code) for code in codes]
    if recipe["positive"] in names:
        return int(codes[names.index(recipe["positive"])]), is_rare
    # A generator's last class is its rare one, and neither noise nor drawing should change that.
    if recipe["positive"] == "" or recipe.source.maker:
        return int(codes[target.cells(codes).argmax()]), is_rare
    own = target.values[rows[rows < first_drawn]]
    counts = np.array([np.count_nonzero(own == code) for code in codes]) if len(own) else counts
    sizes = np.where(counts > 1, counts, np.inf) if len(codes) > 2 else counts
    return int(codes[np.flatnonzero(sizes == sizes.min())[-1]]), is_rare


def reads_text(recipe: Recipe, table: Table) -> bool:
    """A column with no second beside it is read for its words, unless it holds plain labels."""
    if recipe.task != "classify" or recipe.get("data.y") != "" or not recipe.source.may_hold_text:
        return False
    if (column := table.by_name.get(recipe["data.x"])) is None:
        return False
    others = (c for c in table if c.name not in (column.name, recipe["data.target"]))
    may_be_messages = column.has_phrases and not column.declared
    return column.is_text or (may_be_messages and not any(map(is_usable, others)))


def _choose_columns(
    recipe: Recipe, table: Table
) -> tuple[list[Column], tuple[int, ...], Column | None]:
    if recipe.source.maker:
        *plotted, target_name = recipe.source.names
        extra = [column.name for column in table.columns[len(plotted) : -1]]
    else:
        plotted = [name for name in (recipe["data.x"], recipe["data.y"]) if name]
        target_name, extra = recipe["data.target"], recipe["data.extra"]
        # A blank table starts with two features, and an exercise may fill in only the first.
        if recipe.source.is_drawn and table[plotted[0]].filled and not table[plotted[-1]].filled:
            plotted = plotted[:1]
    target = table[target_name] if target_name else None
    if target and recipe.task != "regress":
        target = as_classes(target)
    if reads_text(recipe, table):
        return [table[plotted[0]]], (), target
    if len(plotted) + len(extra) > MOST_FEATURES:
        raise Refusal(f"A model here takes at most {MOST_FEATURES} features. Choose fewer.")
    # Tied splits go to the first column, so with several the table's own order counts.
    names = [name for name in table.by_name if name in {*plotted, *extra}] if extra else plotted
    return [table[name] for name in names], tuple(map(names.index, plotted)), target


def as_classes(column: Column) -> Column:
    count = len(column.categories or column.distinct)
    if column.is_number and (not column.is_whole or _all_differ(column)):
        raise Refusal(
            f"{column.name} holds {count:,} different amounts, not classes. Predict it on the "
            "Regress page, or set its type to text on the Data page."
        )
    if count > MOST_CLASSES:
        raise Refusal(
            f"{column.name} has {count:,} classes, and the limit is {MOST_CLASSES}. "
            "Choose another target, or merge some classes."
            + " If they are amounts, predict them on the Regress page."
            * column.is_number
        )
    if not column.is_number:
        return column.alphabetical()  # As the models list their classes.
    return Column(column.name, column.ranks(), tuple(int(label) for label in column.distinct))


def _all_differ(column: Column) -> bool:
    too_large = len(column.distinct) and np.abs(column.distinct).max() > 1e15
    return bool(too_large) or len(column.distinct) == column.filled > 3


def _complete_rows(
    recipe: Recipe,
    features: Sequence[Column],
    target: Column | None,
    table: Table,
    notes: list[str],
) -> Ints:
    present = ~np.isin(np.arange(len(table)), table.erased)
    stay = (recipe.get("data.gaps") == "fill" or recipe.keeps_gaps) and not reads_text(
        recipe, table
    )
    gaps = {column.name: np.isnan(column.values) for column in [*features, *filter(None, [target])]}
    needed = [name for name in gaps if not stay or (target and name == target.name)]
    dropped = np.any([np.zeros(len(table), bool), *(gaps[name] for name in needed)], axis=0)
    staying = np.any(list(gaps.values()), axis=0) & ~dropped
    treated = "kept with" if recipe.keeps_gaps else "filled in for"
    for marked, names, verb in (dropped, needed, "left out for"), (staying, gaps, treated):
        if count := np.count_nonzero(marked & present):
            where = [name for name in names if (gaps[name] & marked).any()]
            listed = ", ".join(where[:3]) + (" and others" if len(where) > 3 else "")
            subject = "1 row was" if count == 1 else f"{count:,} rows were"
            notes.append(f"{subject} {verb} missing values in {listed}.")
    return np.flatnonzero(~dropped)


def _making_room(rows: Ints, spare: Ints, tested: Ints, most_rows: int, seed: int) -> Ints:
    """At the limit, each drawn training row takes the place of one of the `spare` rows."""
    excess = len(np.setdiff1d(rows, tested)) - most_rows
    if excess <= 0:
        return rows
    order = np.random.default_rng(seed).permutation(spare)
    return np.setdiff1d(rows, order[np.isin(order, rows)][:excess])


def _split_notes(dataset: Dataset, table: Table) -> list[str]:
    split, notes = dataset.split, []
    if split.by == "last" and len(dataset.test):
        order = "the table's last"
        if split.column:
            first = dataset.rows[dataset.test[split.units[dataset.test].argmin()]]
            start = table[split.column].show(table[split.column].values[first], 12)
            order = f"the latest: {split.column} {start} onwards"
        notes.append(f"The test rows are {order}. Folds move forward too.")
    elif split.by == "group":
        notes.append(f"Rows with the same {split.column} stay on one side of every split.")
    elif split.by == "marked":
        notes.append(f"The test rows are those where {split.column} is {split.mark}.")
    if count := split.n_copies:
        subject = (
            "1 row is a copy of another" if count == 1 else f"{count:,} rows are copies of others"
        )
        notes.append(f"{subject}. Copies stay on one side of every split.")
    return notes


def _rare_classes(dataset: Dataset) -> list[str]:
    if dataset.task != "classify" or not len(dataset.test):
        return []
    labels, counts = np.unique(dataset.y, return_counts=True)
    return [
        f"The class {label} has only one row, so it can be trained on but not tested."
        for label in labels[counts == 1][:3]
    ]
