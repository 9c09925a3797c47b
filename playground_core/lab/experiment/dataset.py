"""From a table to the rows and columns that one model is fitted and tested on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from playground_core.checks import Array, Floats, Ints
from playground_core.lab.catalogue.source import Source
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.table import LETTERS, MOST_CLASSES, Column, Table
from playground_core.model_selection import KFold, StratifiedKFold, train_test_split
from playground_core.refusal import Refusal

MOST_FEATURES = 300
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Dataset:
    task: str
    source: Source
    features: tuple[Column, ...]
    # Which features are plotted: two, one for a curve, or none for text.
    axes: tuple[int, ...]
    # For classes, its categories are the labels, in the order of their colours.
    target: Column | None
    # Each row's position in the table; `train` and `test` are positions among these rows.
    rows: Ints
    train: Ints
    test: Ints
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_text(self) -> bool:
        return not self.axes

    @property
    def is_numeric(self) -> bool:
        return all(column.is_number for column in self.features)

    @property
    def hidden(self) -> list[int]:
        """The features that the model uses and the plot does not show."""
        return [at for at in range(len(self.features)) if self.axes and at not in self.axes]

    @cached_property
    def values(self) -> Floats:
        return np.column_stack([column.values for column in self.features])

    @cached_property
    def X(self) -> Array:
        return self.inputs(self.values)

    @cached_property
    def y(self) -> Array:
        if self.target is None:
            return np.zeros(len(self))
        if self.target.is_number:
            return self.target.values
        return np.array(self.classes)[self.target.values.astype(int)]

    @property
    def classes(self) -> tuple:
        return (self.target.categories or ()) if self.target else ()

    def inputs(self, values: Floats) -> Array:
        """Rows of values as a model takes them, with categories by name."""
        if self.is_text:
            return self.features[0].cells(values[:, 0])
        if self.is_numeric:
            return values
        cells = np.empty(values.shape, dtype=object)
        for at, column in enumerate(self.features):
            cells[:, at] = column.cells(values[:, at])
        return cells

    def colours(self, labels: Array) -> Ints:
        """Each label's position among the classes."""
        position = {label: at for at, label in enumerate(self.classes)}
        return np.array([position[label] for label in np.asarray(labels).tolist()], dtype=np.intp)

    def with_split(self, train: Ints, test: Ints) -> "Dataset":
        other = replace(self, train=train, test=test)
        vars(other).update(values=self.values, X=self.X, y=self.y)
        return other

    def plotted_only(self) -> "Dataset":
        features = tuple(self.features[at] for at in self.axes)
        return replace(self, features=features, axes=tuple(range(len(features))))

    def folds(self, seed: int) -> list["Dataset"]:
        """The training rows, each part held out in turn. The test rows take no part."""
        if len(self.train) < 4:
            raise Refusal("Cross-validation needs at least 4 training rows. Add more rows.")
        kind = StratifiedKFold if self.task == "classify" else KFold
        splitter = kind(min(FOLDS, len(self.train) // 2), shuffle=True, random_state=seed)
        parts = splitter.split(self.train, self.y[self.train])
        return [self.with_split(self.train[fit], self.train[held]) for fit, held in parts]


def load_table(recipe: Recipe) -> Table:
    """The source's table, with the user's drawing on it."""
    source, edits = recipe.source, recipe["data.points"]
    if source.is_file:
        if recipe.upload is None:
            raise Refusal(
                "This experiment uses a file, which never travels in a link. Upload it to go on.",
                "data.digest",
            )
        return recipe.upload.table.edited(edits)
    if source.is_drawn and not edits.columns:
        return blank_paper(recipe.task)
    params = {control.name: recipe[control.key] for control in source.controls}
    return Table.of(source.columns(params)).edited(edits)


def blank_paper(task: str) -> Table:
    names = ("x", "y") if task == "regress" else ("x₁", "x₂")
    labels = [Column("class", np.empty(0), LETTERS[:2])] if task == "classify" else []
    return Table((*(Column(name, np.empty(0)) for name in names), *labels))


def build_dataset(recipe: Recipe, table: Table, most_rows: int | None = None) -> Dataset:
    """The recipe's columns must be settled. Above `most_rows` training rows, a sample is used."""
    features, axes, target = _choose_columns(recipe, table)
    notes: list[str] = []
    rows = _complete_rows(recipe, features, target, table, notes)
    labels = target.values if target and not target.is_number else None
    own, drawn = np.split(rows, [np.searchsorted(rows, len(table) - table.n_drawn)])

    share, seed = recipe.get("split.test_size", 0), recipe.get("split.random_state", 0)
    most_rows = most_rows or recipe.entry.most_rows
    sample = _sample(own, int(most_rows / (1 - share)), seed, labels)
    tested = np.concatenate(
        [_split(sample, share, seed, labels)[1], _tested_as_drawn(drawn, share, seed, labels)]
    )

    # Edits come after the split, so that they move no other row between training and test.
    rows = np.setdiff1d(np.concatenate([sample, drawn]), table.erased).astype(np.intp)
    rows = _making_room(rows, np.setdiff1d(sample, tested), tested, most_rows, seed)
    if len(rows) < (present := len(np.setdiff1d(np.concatenate([own, drawn]), table.erased))):
        notes.append(
            f"A seeded sample of {len(rows):,} of the {present:,} rows is used, as this model is "
            f"fitted on at most {most_rows:,}."
        )
    is_test = np.isin(rows, tested)
    dataset = Dataset(
        recipe.task,
        recipe.source,
        tuple(column.take(rows) for column in features),
        axes,
        target.take(rows) if target else None,
        rows,
        np.flatnonzero(~is_test),
        np.flatnonzero(is_test),
    )
    return replace(dataset, notes=(*notes, *_rare_classes(dataset)))


def _choose_columns(
    recipe: Recipe, table: Table
) -> tuple[list[Column], tuple[int, ...], Column | None]:
    if recipe.source.maker:
        *plotted, target_name = recipe.source.names
        extra = [column.name for column in table.columns[len(plotted) : -1]]
    else:
        plotted = [name for name in (recipe["data.x"], recipe["data.y"]) if name]
        target_name, extra = recipe["data.target"], recipe["data.extra"]
    target = table[target_name] if target_name else None
    if target and recipe.task != "regress":
        target = as_classes(target)
    if recipe.task == "classify" and table[plotted[0]].is_text:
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
    fill = recipe.get("data.gaps") == "fill" and not features[0].is_text
    gaps = {column.name: np.isnan(column.values) for column in [*features, *filter(None, [target])]}
    needed = [name for name in gaps if not fill or (target and name == target.name)]
    dropped = np.any([np.zeros(len(table), bool), *(gaps[name] for name in needed)], axis=0)
    filled = np.any(list(gaps.values()), axis=0) & ~dropped
    for marked, names, verb in (dropped, needed, "left out for"), (filled, gaps, "filled in for"):
        if count := np.count_nonzero(marked & present):
            where = [name for name in names if (gaps[name] & marked).any()]
            listed = ", ".join(where[:3]) + (" and others" if len(where) > 3 else "")
            subject = "1 row was" if count == 1 else f"{count:,} rows were"
            notes.append(f"{subject} {verb} missing values in {listed}.")
    return np.flatnonzero(~dropped)


def _sample(rows: Ints, most: int, seed: int, labels: Floats | None) -> Ints:
    return rows if len(rows) <= most else np.sort(_split(rows, len(rows) - most, seed, labels)[0])


def _making_room(rows: Ints, spare: Ints, tested: Ints, most_rows: int, seed: int) -> Ints:
    """At the limit, each drawn training row takes the place of one of the `spare` rows."""
    excess = len(np.setdiff1d(rows, tested)) - most_rows
    if excess <= 0:
        return rows
    order = np.random.default_rng(seed).permutation(spare)
    return np.setdiff1d(rows, order[np.isin(order, rows)][:excess])


def _split(rows: Ints, test_size: float, seed: int, labels: Floats | None) -> list[Ints]:
    if not test_size or len(rows) < 2:
        return [rows, rows[:0]]
    if test_size < 1 and len(rows) * (1 - test_size) < 1:
        test_size = len(rows) - 1
    stratify = None if labels is None else labels[rows]
    return train_test_split(rows, test_size=test_size, random_state=seed, stratify=stratify)


def _tested_as_drawn(drawn: Ints, share: float, seed: int, labels: Floats | None) -> Ints:
    """Every so many rows of each class, so that one more point never reshuffles the others."""
    groups = np.zeros(len(drawn)) if labels is None else labels[drawn]
    head_start = (seed * 0.618034 % 1) * (1 - share) + 1e-9
    tested = [drawn[:0]]
    for group in np.unique(groups):
        members = drawn[groups == group]
        owed = np.floor(np.arange(len(members) + 1) * share + head_start)
        tested.append(members[np.diff(owed) > 0])
    return np.concatenate(tested)


def _rare_classes(dataset: Dataset) -> list[str]:
    if dataset.task != "classify" or not len(dataset.test):
        return []
    labels, counts = np.unique(dataset.y, return_counts=True)
    return [
        f"The class {label} has only one row, so it can be trained on but not tested."
        for label in labels[counts == 1][:3]
    ]
