"""A table that holds the distances between its own rows, and a flat map of those rows."""

from dataclasses import dataclass

import numpy as np

from playground_core.distances import pairwise_distances
from playground_core.formatting import show
from playground_core.lab.catalogue.numerals import parse_decimal
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

MAX_ROWS = 300


@dataclass(frozen=True, eq=False)
class DistanceTable:
    names: tuple[str, ...]
    # As typed: NaN where a cell is blank, as in the other triangle.
    cells: Floats

    @property
    def fault(self) -> str:
        cells, mirror, names = self.cells, self.cells.T, self.names
        for i, j in np.argwhere(np.triu(np.isnan(cells) & np.isnan(mirror), 1))[:1]:
            return f"The distance between {names[i]} and {names[j]} is missing. Fill it in"
        for i, j in np.argwhere(np.abs(cells - mirror) > 1e-9 * np.nanmax(cells))[:1]:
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
        return np.nan_to_num(np.fmax(self.cells, self.cells.T))


def distance_table(table: Table) -> DistanceTable | None:
    """A square with 0 or nothing on its diagonal. Unless it names its rows, it must be whole."""
    if not 2 <= len(table) <= MAX_ROWS + 1 or abs(len(table) - len(table.columns)) > 2:
        return None
    found = _by_names(table) or _by_position(table)
    if found is None or not 3 <= len(found.names) <= MAX_ROWS:
        return None
    cells = np.nan_to_num(found.cells)
    return found if cells.any() and not cells.diagonal().any() and cells.min() >= 0 else None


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
    columns = [column for column in table if column.is_number]
    names, cells = [column.name for column in columns], np.array([c.values for c in columns]).T
    whole, counting = np.array(list(map(_numbers, table))).T, np.arange(1, len(table))
    # Rows that are called 1, 2, 3… leave a header that reads as one more row.
    if np.isnan(whole[0, 0]) and all(
        np.array_equal(e[1:], counting) for e in (whole[0], whole.T[0])
    ):
        names, cells = list(map(str, counting)), whole[1:, 1:]
    if cells.shape != (len(names), len(names)):
        return None
    found = DistanceTable(tuple(names), cells)
    return None if found.fault else found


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
    across, up = places.T * unit
    return (Column("map, across", across), Column("map, up", up)), note
