"""Which rows are held out: for the test, and in each fold."""

import math
from dataclasses import dataclass, replace

import numpy as np

from playground_core.lab.experiment.columns.duplicates import originals
from playground_core.lab.experiment.columns.groups import find_groups
from playground_core.lab.experiment.columns.identifiers import names_an_entity
from playground_core.lab.experiment.columns.series import find_clock, moments
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.model_selection import KFold, LeaveOneOut, StratifiedKFold, train_test_split
from playground_core.model_selection.validation import Fold
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.refusal import Refusal

MAX_LEFT_OUT = 500
# Cross-validation is repeated until it has made about this many predictions.
_ENOUGH_PREDICTIONS = 500
_MAX_REPEATS = 5
_MAX_MARKS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """How rows are held out. Its arrays have an entry for each row."""

    # "random", "last", "group" or "marked"; the column that decides; and the test rows' mark.
    by: str
    column: str
    mark: str
    # Rows of one unit are never parted: duplicates, a group, or a moment in time order.
    units: Ints
    # For each row, the first row that it is a duplicate of, or itself.
    originals: Ints
    seed: int
    # None leaves one out.
    n_folds: int | None
    repeats: int | None

    def take(self, rows: Ints) -> "Split":
        return replace(self, units=self.units[rows], originals=self.originals[rows])

    @property
    def n_duplicates(self) -> int:
        return len(self.originals) - len(np.unique(self.originals))

    @property
    def is_row_by_row(self) -> bool:
        """Whether any row may be held out alone."""
        return self.by != "last" and len(np.unique(self.units)) == len(self.units)

    def n_repeats(self, rows: Ints) -> int:
        """Time, and leaving one out, give the same folds every time."""
        if self.by == "last" or self.n_folds is None:
            return 1
        n_units = len(np.unique(self.units[rows])) or 1
        return self.repeats or min(math.ceil(_ENOUGH_PREDICTIONS / n_units), _MAX_REPEATS)

    def folds(self, rows: Ints, labels: Array | None) -> list[Fold]:
        """Those rows as (fitted, held out), for each fold of each repeat."""
        _, first, unit = np.unique(self.units[rows], return_index=True, return_inverse=True)
        count = len(first)
        if len(rows) < 4:
            raise Refusal("Cross-validation needs at least 4 training rows. Add more rows.")
        if count < (3 if self.by == "last" else 2):
            raise Refusal(
                "The training rows have too few separate groups or moments to cut into folds. "
                "Choose the test rows another way.",
                "split.by",
            )
        if self.by == "last":
            folds = [
                (rows[unit < a], rows[(unit >= a) & (unit < b)]) for a, b in self._steps(count)
            ]
            # The first rows may all be of one class, and then there is nothing to learn yet.
            return [f for f in folds if labels is None or np.ptp(labels[f[0]])] or folds
        strata = None if labels is None else labels[rows[first]]
        splitters = self._splitters(rows, count, is_stratified=labels is not None)
        masks = (np.isin(unit, held) for one in splitters for _, held in one.split(first, strata))
        return [(rows[~is_held], rows[is_held]) for is_held in masks]

    def _splitters(self, rows: Ints, count: int, is_stratified: bool) -> list[KFold | LeaveOneOut]:
        """A splitter of the `count` units for each repeat."""
        if self.n_folds is None:
            _check_leaving_out(count)
            return [LeaveOneOut()]
        kind = StratifiedKFold if is_stratified else KFold
        n_folds = min(self.n_folds, count, len(rows) // 2)
        seeds = self.seed + 100 * np.arange(self.n_repeats(rows))
        return [kind(n_folds, shuffle=True, random_state=seed) for seed in seeds.tolist()]

    def _steps(self, count: int) -> list[tuple[int, int]]:
        """The runs of moments to predict, each from all before it, as in TimeSeriesSplit."""
        n_folds = count // 2 if self.n_folds is None else min(self.n_folds, count - 2)
        _check_leaving_out(n_folds)
        size = 1 if self.n_folds is None else count // (n_folds + 1)
        return [(start, start + size) for start in range(count - n_folds * size, count, size)]


def _check_leaving_out(count: int) -> None:
    if count > MAX_LEFT_OUT:
        raise Refusal(
            f"Leaving one out would take {count:,} fits, and the limit is {MAX_LEFT_OUT}. "
            "Choose a number of folds.",
            "split.folds",
        )


def plan_split(recipe: Recipe, table: Table, target: Column | None, features: list[str]) -> Split:
    """How every row of the table is held out. It is the same for every model."""
    if table.filtered_out:
        rows = table.passing_rows
        split = plan_split(recipe, table.passing, target and target.take(rows), features)
        units, copied = np.zeros(len(table), np.intp), np.arange(len(table))
        units[rows], copied[rows] = split.units, rows[split.originals]
        return replace(split, units=units, originals=copied)
    by, name, mark = recipe.get("split.by", "random"), "", ""
    units = np.arange(len(table))
    if by == "marked":
        marker = _column(
            recipe, table, "split.marker", marker_columns(table, recipe["data.target"])
        )
        name, mark = marker.name, _mark(marker, recipe["split.mark"])
    if target is not None and recipe.get("split.copies") == "together":
        found = originals(Table(tuple(c for c in table if c.name != name)), target.name)
        units = units if found is None else found
    first_duplicates = units

    column: Column | None = None
    if by == "auto":
        by, column = _automatic(table, target, features) if target else ("random", None)
    elif by == "group":
        column = _column(recipe, table, "split.group", group_columns(table, recipe["data.target"]))
    elif by == "last" and recipe["split.time"] is None and target:
        column = find_clock(table, table[target.name], features)
    elif by == "last" and recipe["split.time"]:
        column = _column(recipe, table, "split.time")
    name = column.name if column else name
    if by == "last":
        when = moments(table, column) if column else np.arange(len(table), dtype=float)
        # A row with no date counts as the earliest, so it is never tested.
        when = np.nan_to_num(when[first_duplicates], nan=-np.inf)
        units = np.unique(when, return_inverse=True)[1]
    elif by == "group" and column:
        # A row with no group stands alone.
        groups = np.where(np.isnan(column.values), len(table) + first_duplicates, column.ranks())
        units = groups.astype(np.intp)[first_duplicates]
    seed, n_folds = recipe.get("split.random_state", 0), recipe.get("split.folds")
    return Split(
        by, name, mark, units, first_duplicates, seed, n_folds, recipe.get("split.repeats")
    )


def _automatic(table: Table, target: Column, features: list[str]) -> tuple[str, Column | None]:
    """How to split so that the test rows are like rows still to come, and the column to go by."""
    own = table[target.name]
    groups, clock = find_groups(table, target.name), find_clock(table, own, features)
    if clock and not _starts_with_two_classes(moments(table, clock), target):
        clock = None
    if groups and clock:
        # A few long series are forecast. Many short ones, or one label each, are repeated measures.
        pairs = np.unique(np.column_stack([groups.ranks(), np.nan_to_num(own.values)]), axis=0)
        are_long = clock.n_distinct > groups.n_distinct
        shares_dates = 2 * clock.n_distinct <= len(table)
        if are_long and shares_dates and len(pairs) > 1.5 * groups.n_distinct:
            groups = None
    if groups:
        return "group", groups
    return ("last", clock) if clock else ("random", None)


def _starts_with_two_classes(when: Floats, target: Column) -> bool:
    """A table that is sorted by its class, and then dated, is no series."""
    early = target.take(when <= np.nanmedian(when))
    return target.is_number or early.n_distinct > 1


def group_columns(table: Table, target: str) -> list[str]:
    """The columns whose values repeat. The likeliest is first: codes before measurements."""
    able = [c for c in table if c.name != target and 1 < c.n_distinct < c.filled]

    def likelihood(column: Column) -> tuple[bool, bool, int]:
        return names_an_entity(column.name), not column.is_number, column.n_distinct

    return [column.name for column in sorted(able, key=likelihood, reverse=True)]


def marker_columns(table: Table, target: str) -> list[str]:
    """The columns with a few values. Those that speak of training or testing are first."""
    able = [c for c in table if c.name != target and 1 < c.n_distinct <= _MAX_MARKS]

    def is_plain(column: Column) -> bool:
        words = " ".join([column.name, *marks(column)]).lower()
        return not any(word in words for word in ("test", "train", "split", "hold"))

    return [column.name for column in sorted(able, key=is_plain)]


def marks(column: Column) -> list[str]:
    return [column.show(value, 15) for value in column.distinct[:_MAX_MARKS]]


def _mark(column: Column, chosen: str | None) -> str:
    """The one chosen, or else the one that says "test", or else the rarest."""
    names = marks(column)
    if chosen in names:
        return chosen
    counts = [np.count_nonzero(column.values == value) for value in column.distinct[: len(names)]]
    return min(names, key=lambda name: ("test" not in name.lower(), counts[names.index(name)]))


def _column(recipe: Recipe, table: Table, key: str, guesses: list[str] | None = None) -> Column:
    name = recipe[key] or next(iter(guesses or ()), None)
    if name is None:
        raise Refusal("No column suits that split. Choose the test rows another way.", "split.by")
    if name not in table.by_name or not table[name].filled:
        raise Refusal(f"There is no column “{name}” to split by. Choose another.", key)
    return table[name]


def choose_test_rows(
    split: Split, table: Table, rows: Ints, share: float, labels: Floats | None
) -> Ints:
    """Those of `rows` to test on. Drawing a point moves none of the table's own rows."""
    if split.by == "marked":
        column = table.passing[split.column]
        mark = column.distinct[marks(column).index(split.mark)]
        return rows[table[split.column].values[rows] == mark]
    if not share or len(rows) < 2:
        return rows[:0]
    units, is_own = split.units[rows], rows < len(table) - table.n_drawn
    if split.by == "last":
        ordered = np.sort(units[is_own] if is_own.any() else units)
        cut = ordered[-math.ceil(round(share * len(ordered), 9))]
        return rows[units >= max(cut, ordered[0] + 1)]
    first = np.sort(np.unique(units, return_index=True)[1])
    own, drawn = rows[first[is_own[first]]], rows[first[~is_own[first]]]
    tested = np.concatenate(
        [_at_random(own, share, split.seed, labels)[1], _as_drawn(drawn, share, split.seed, labels)]
    )
    return rows[np.isin(units, split.units[tested])]


def sample(rows: Ints, max_rows: int, seed: int, labels: Floats | None) -> Ints:
    if len(rows) <= max_rows:
        return rows
    return np.sort(_at_random(rows, len(rows) - max_rows, seed, labels)[0])


def _at_random(rows: Ints, test_size: float, seed: int, labels: Floats | None) -> list[Ints]:
    if len(rows) < 2:
        return [rows, rows[:0]]
    if test_size < 1 and len(rows) * (1 - test_size) < 1:
        test_size = len(rows) - 1
    stratify = None if labels is None else labels[rows]
    return train_test_split(rows, test_size=test_size, random_state=seed, stratify=stratify)


def _as_drawn(drawn: Ints, share: float, seed: int, labels: Floats | None) -> Ints:
    """Every so many rows of each class, so that one more point never reshuffles the others."""
    groups = np.zeros(len(drawn)) if labels is None else labels[drawn]
    head_start = (seed * 0.618034 % 1) * (1 - share) + 1e-9
    tested = [drawn[:0]]
    for group in np.unique(groups):
        members = drawn[groups == group]
        owed = np.floor(np.arange(len(members) + 1) * share + head_start)
        tested.append(members[np.diff(owed) > 0])
    return np.concatenate(tested)
