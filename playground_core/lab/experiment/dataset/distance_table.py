"""A table that holds the distances between its own rows, and a flat map of those rows."""

from dataclasses import dataclass

import numpy as np

from playground_core.distances import pairwise_distances
from playground_core.formatting import show
from playground_core.lab.catalogue.numerals import parse_decimal
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

MAX_ROWS = 300


@dataclass(frozen=True, eq=False)
class DistanceTable:
    names: tuple[str, ...]
    # As typed: NaN where a cell is blank, as in the other triangle.
    cells: Floats

    @property
    def unequal_pairs(self) -> Ints:
        differences = np.abs(self.cells - self.cells.T)
        return np.argwhere(np.triu(differences > 1e-9 * np.nanmax(np.abs(self.cells))))

    @property
    def diagonal(self) -> Floats:
        """With 0 for a blank, and for rounding error."""
        diagonal = np.nan_to_num(self.cells.diagonal())
        return np.where(np.abs(diagonal) > 1e-7 * np.nanmax(np.abs(self.cells)), diagonal, 0)

    def is_pairwise(self, names_match: bool) -> bool:
        """Whether it compares its rows with each other, allowing for a few typing mistakes."""
        size = len(self.names)
        pairs = np.fmax(self.cells, self.cells.T)[np.triu_indices(size, 1)]
        if size < 3 or not np.nan_to_num(pairs).any():
            return False
        if names_match and not self.diagonal.any():
            return True
        if np.isnan(pairs).mean() >= 0.5:
            return False
        are_all_positive = np.count_nonzero(self.cells > 0) == 2 * len(pairs)
        if size > 3 and not self.diagonal.any() and are_all_positive:
            return True
        unequal = len(self.unequal_pairs)
        odd = size - np.unique(self.diagonal, return_counts=True)[1].max()
        return not unequal or unequal + odd <= size // 2

    @property
    def fault(self) -> str:
        cells, mirror, names = self.cells, self.cells.T, self.names
        if len(names) > MAX_ROWS:
            return f"It has {len(names):,} rows, and the limit is {MAX_ROWS}. Keep fewer"
        if 2 * np.count_nonzero(self.diagonal) > len(names):
            return (
                "Its diagonal is not 0, though, so it may hold similarities or correlations, which "
                "are largest for the closest rows. Turn them into distances, such as 1 − r"
            )
        for i in np.flatnonzero(self.diagonal)[:1]:
            return f"From {names[i]} to itself is {show(cells[i, i], 10)}. Make it 0"
        for i, j in np.argwhere(cells < -1e-9 * np.nanmax(cells))[:1]:
            return f"From {names[i]} to {names[j]} is {show(cells[i, j], 10)}. Make it 0 or more"
        for i, j in np.argwhere(np.triu(np.isnan(cells) & np.isnan(mirror), 1))[:1]:
            return f"The distance between {names[i]} and {names[j]} is missing. Fill it in"
        for i, j in self.unequal_pairs[:1]:
            return (
                f"From {names[i]} to {names[j]} is {show(cells[i, j], 10)}, but the way back is "
                f"{show(mirror[i, j], 10)}. Make them equal, or leave one blank"
            )
        return ""

    def distances(self) -> Floats:
        """Whole and symmetric."""
        if self.fault:
            advice = f"{self.fault}; or set Rows are to Points."
            raise Refusal(f"This looks like a table of distances. {advice}", "data.distances")
        distances = np.nan_to_num(np.fmax(self.cells, self.cells.T)).clip(0)
        np.fill_diagonal(distances, 0)
        return distances


def distance_table(table: Table) -> DistanceTable | None:
    """The table as a distance matrix, sound or not. None if its rows look like points."""
    if len(table) < 2 or abs(len(table) - len(table.columns)) > 2:
        return None
    if len(table) > MAX_ROWS + 1 and sum(not column.is_number for column in table) > 2:
        return None
    named = _by_names(table)
    found = named or _by_position(table)
    return found if found and found.is_pairwise(named is not None) else None


def _numbers(column: Column) -> Floats:
    """A dash on the diagonal makes a column one of categories."""
    if column.is_number:
        return column.values
    return np.array([parse_decimal(column.show(value)) for value in column.values])


def _by_names(table: Table) -> DistanceTable | None:
    """The first column calls the rows what the top row calls the columns.

    A triangle may lack its empty row and its empty column.
    """
    first, *columns = table.columns
    rows, heads = [first.show(value, 16) for value in first.values], [c.name for c in columns]
    spelt = {
        name.casefold(): name for name in (heads + rows if heads[:1] != rows[1:2] else rows + heads)
    }
    place = {key: at for at, key in enumerate(spelt)}
    down, across = ([place[name.casefold()] for name in names] for names in (rows, heads))
    if any(not len(set(some)) == len(some) >= max(len(place) - 1, 2) for some in (down, across)):
        return None
    cells = np.full((len(place), len(place)), np.nan)
    cells[np.ix_(down, across)] = np.column_stack([_numbers(column) for column in columns])
    return DistanceTable(tuple(spelt.values()), cells)


def _by_position(table: Table) -> DistanceTable | None:
    """The rows are in the order of the columns. One column of text may name them."""
    whole = np.array(list(map(_numbers, table))).T
    is_text = np.isnan(whole).all(axis=0) & [column.filled > 1 for column in table]
    labels = [column for column, flag in zip(table, is_text, strict=True) if flag]
    names = [column.name for column in table if column not in labels]
    cells, counting = whole[:, ~is_text], np.arange(1, len(table))
    edges = whole[0, 1:], whole[1:, 0]
    # Rows that are called 1, 2, 3… leave a header that reads as one more row.
    if np.isnan(whole[0, 0]) and all(np.array_equal(edge, counting) for edge in edges):
        names, cells = list(map(str, counting)), whole[1:, 1:]
    if not names or len(cells) - len(names) not in (0, 1):
        return None
    # A lower triangle may lack its diagonal, and with it the first row and the last column.
    is_lower = np.isnan(cells[np.triu_indices(len(cells), 1, len(names))]).all()
    diagonal = cells.diagonal()
    if is_lower and len(cells) == len(names) and np.median(diagonal) > 0 and (diagonal != 1).any():
        cells = np.pad(cells, ((1, 0), (0, 0)), constant_values=np.nan)
    if is_lower and len(cells) > len(names) and np.isnan(cells[0]).all():
        cells = np.pad(cells, ((0, 0), (0, 1)), constant_values=np.nan)
        names.append(str(len(cells)))
    if len(cells) != len(names):
        return None
    if labels and len(labels[0].distinct) == len(cells):
        names = list(map(labels[0].show, labels[0].values))
    elif names[0].startswith("Column "):
        names = [str(number) for number in range(1, len(names) + 1)]
    return DistanceTable(tuple(names), cells)


def flat_map(distances: Floats) -> tuple[tuple[Column, Column], str]:
    """The map's two axes, by classical scaling, and a sentence on how true it is."""
    unit = distances.max()
    squares = (distances / unit) ** 2
    means = squares.mean(axis=0)
    values, vectors = np.linalg.eigh((means + means[:, None] - means.mean() - squares) / 2)
    values, vectors = values[:-3:-1], vectors[:, :-3:-1]
    places = vectors * np.sqrt(np.where(values > 1e-12, values, 0))
    places *= np.where(places[0] > 0, -1, 1)
    worst = np.abs(pairwise_distances(places) - distances / unit).max()
    # A row is found again by its place, so no two may share one.
    places[:, 0] += 1e-12 * np.arange(len(places))
    truth = "keeps them all" if worst < 1e-6 else f"is out by up to {show(worst * unit, 2)}"
    note = (
        "The table holds the distances between its rows, and the clusters come from those. The "
        f"map is only a picture of them, and {truth}."
    )
    x, y = places.T * unit
    return (Column("map, X axis", x), Column("map, Y axis", y)), note
