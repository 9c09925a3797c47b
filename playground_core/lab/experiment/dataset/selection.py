"""From a table to a dataset: which rows are used, and which of them are for testing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from playground_core.explanation.phrases import counted, listed, shorten
from playground_core.lab.experiment.columns.identifiers import is_identifier, label_column
from playground_core.lab.experiment.dataset.dataset import Dataset, check_size, rows_in_memory
from playground_core.lab.experiment.dataset.distance_table import (
    DistanceTable,
    distance_table,
    flat_map,
)
from playground_core.lab.experiment.dataset.log_target import Logarithm
from playground_core.lab.experiment.dataset.projection import Projection
from playground_core.lab.experiment.dataset.roles import (
    choose_columns,
    class_roles,
    is_real_table,
    reads_text,
)
from playground_core.lab.experiment.dataset.row_filter import rows_left_out
from playground_core.lab.experiment.dataset.splits import choose_test_rows, plan_split, sample
from playground_core.lab.experiment.dataset.steps import SCALERS, Encode, Fill
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.resources import budget
from playground_core.validation.checks import Ints

MAX_TEST_ROWS = 15_000
# A message becomes up to a thousand inputs.
MAX_TEST_MESSAGES = 3000


def build_dataset(recipe: Recipe, table: Table, max_rows: int | None = None) -> Dataset:
    """The recipe's columns must be settled. Above `max_rows` training rows, a sample is used."""
    if recipe.get("data.distances") and (typed := distance_table(table)):
        return replace(_of_distances(recipe, typed), file=table if recipe.source.is_file else None)
    features, axes, target = choose_columns(recipe, table)
    notes: list[str] = []
    rows = _complete_rows(recipe, features, target, table, notes)
    labels = target.values if target and not target.is_number else None
    split = plan_split(recipe, table.unmoved or table, target, [column.name for column in features])
    share, seed = recipe.get("split.test_size", 0), split.seed
    max_rows, first_drawn = max_rows or recipe.entry.inputs.max_rows, len(table) - table.n_drawn
    max_tested = MAX_TEST_ROWS if axes else MAX_TEST_MESSAGES
    max_rows, max_tested = (min(n, rows_in_memory(features)) for n in (max_rows, max_tested))
    present = rows[~np.isin(rows, table.erased)]
    positive, has_rare_class = class_roles(recipe, target, rows, present, first_drawn)
    if recipe.get("positive") and target and target.show(positive) != recipe["positive"]:
        notes.append(
            f"No row has the class “{recipe['positive']}”, so it can't be the positive one."
        )

    def at_most(limit: int, rows: Ints) -> Ints:
        own = rows < first_drawn
        return np.concatenate([sample(rows[own], limit, seed, labels), rows[~own]])

    tested = choose_test_rows(split, table.unmoved or table, rows, share, labels)
    # The duplicates of a marked test row would leak its target.
    trained = rows[~np.isin(split.originals[rows], split.originals[tested])]
    if leaked := len(rows) - len(tested) - len(trained):
        notes.append(f"{counted(leaked, 'row')} left out of training, as duplicates of test rows.")
    trained, tested = at_most(max_rows, trained), at_most(max_tested, tested)

    # Edits come after the split, so that they move no other row between training and test.
    rows = np.setdiff1d(np.concatenate([trained, tested]), table.erased).astype(np.intp)
    rows = _making_room(rows, trained[trained < first_drawn], tested, max_rows, seed)
    is_test = np.isin(rows, tested)
    if len(rows) + leaked < len(present):
        limits = f"this model is fitted on at most {max_rows:,}"
        if len(tested) == max_tested:
            limits += f", and any model is tested on at most {max_tested:,}"
        notes.append(
            f"A seeded sample of {len(rows):,} of the {len(present):,} rows is used, as {limits}."
        )
    budget.reserve(8 * len(rows) * len(features), "Use fewer features.")
    takes_log = recipe.get("data.log_target")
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
        logarithm=Logarithm.for_target(target.take(present)) if takes_log and target else None,
        pools_rare=recipe.get("data.rare") == "pool",
        keeps_missing=recipe.keeps_missing and bool(axes),
        file=table if recipe.source.is_file else None,
    )
    if recipe.source.is_file:
        notes += _ids_left_out(recipe, table, features, target)
    notes += [*_split_notes(dataset, table), *_rare_classes(dataset), *rows_left_out(recipe, table)]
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
    scaler = SCALERS[recipe.scaling](recipe)
    fills = recipe.get("data.gaps") in ("keep", "fill") or bool(np.isnan(dataset.values).any())
    last = scaler if dataset.is_numeric else Encode(dataset.numeric, scaler, "", dataset.pools_rare)
    steps = [step for step in (Fill(dataset.numeric) if fills else None, last) if step]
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


def _complete_rows(
    recipe: Recipe,
    features: Sequence[Column],
    target: Column | None,
    table: Table,
    notes: list[str],
) -> Ints:
    """The filter's rows that have a target, and every feature unless values may be missing."""
    present = ~np.isin(np.arange(len(table)), table.erased)
    stays = recipe.keeps_missing or recipe.get("data.gaps") in ("keep", "fill")
    stays = stays and not reads_text(recipe, table)
    treated = "kept with" if recipe.keeps_missing else "filled in for"
    needed = [*([] if stays else features), *filter(None, [target])]
    dropped = np.isin(np.arange(len(table)), table.filtered_out)
    for columns, what in (needed, "left out for"), (features if stays else [], treated):
        missing = {column.name: np.isnan(column.values) & ~dropped for column in columns}
        rows = np.any([np.zeros(len(table), bool), *missing.values()], axis=0)
        if count := np.count_nonzero(rows & present):
            names = listed([name for name, where in missing.items() if where.any()], 3)
            subject = "1 row was" if count == 1 else f"{count:,} rows were"
            notes.append(f"{subject} {what} missing values in {names}.")
        dropped |= rows & (columns is needed)
    return np.flatnonzero(~dropped)


def _ids_left_out(
    recipe: Recipe, table: Table, features: Sequence[Column], target: Column | None
) -> list[str]:
    """A small table goes straight to the plot, so its user has not seen this in Set up."""
    if is_real_table(recipe, table):
        return []
    used = {column.name for column in (*features, target) if column}
    spare = [column for column in table if column.name not in used and not column.is_text]
    ids = [shorten(column.name, 40) for column in spare if is_identifier(column, recipe.task)]
    verb = "was left out as an id" if len(ids) == 1 else "were left out as ids"
    return [f"{listed(ids, 6)} {verb}."] if ids else []


def _making_room(rows: Ints, spare: Ints, tested: Ints, max_rows: int, seed: int) -> Ints:
    """At the limit, each drawn training row takes the place of one of the `spare` rows."""
    excess = len(np.setdiff1d(rows, tested)) - max_rows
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
    if count := split.n_duplicates:
        subject = "1 row is a duplicate" if count == 1 else f"{count:,} rows are duplicates"
        notes.append(f"{subject}. Duplicate rows stay on one side of every split.")
    return notes


def _rare_classes(dataset: Dataset) -> list[str]:
    if dataset.task != "classify" or not len(dataset.test):
        return []
    labels, counts = np.unique(dataset.y, return_counts=True)
    return [
        f"The class {label} has only one row, so it can be trained on but not tested."
        for label in labels[counts == 1][:3]
    ]
