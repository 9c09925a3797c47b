"""What a column holds: over the whole table, and within each cluster."""

from dataclasses import dataclass

import numpy as np

from playground_core.lab.experiment.columns.duplicates import fingerprints
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.checks import Floats, Ints

_BINS = 20
_MAX_CATEGORIES = 6


def histogram(column: Column) -> Ints:
    """The count in each of some equal bins. Whole numbers fall evenly among them."""
    values = column.values[~np.isnan(column.values)]
    if not len(values) or not (span := np.ptp(values)):
        return np.array([len(values)])
    if column.is_whole:
        places = (values - values.min()) // np.ceil((span + 1) / _BINS)
    else:
        places = np.minimum((values - values.min()) / span * _BINS, _BINS - 1)
    return np.bincount(places.astype(np.intp))


def shares(column: Column) -> tuple[Floats, Ints]:
    """The distinct values and their numbers of rows, the commonest first."""
    values, counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return values[order], counts[order]


def repeated_rows(table: Table) -> int:
    """How many rows equal an earlier one in every column."""
    ordered = np.sort(fingerprints(list(table)))
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))


@dataclass(frozen=True)
class Profile:
    """A column's mean, or one category's share: over all rows, and in each cluster."""

    column: Column
    category: str | None
    overall: float
    means: Floats
    # Each cluster's distance from the overall mean, in standard deviations.
    departures: Floats


def profiles(column: Column, labels: Ints, clusters: Ints) -> list[Profile]:
    """Missing values are left out. Of two categories, only one is needed."""
    known = ~np.isnan(column.values)
    values, labels = column.values[known], labels[known]
    if not len(values):
        return []

    def profile(category: str | None, numbers: Floats) -> Profile:
        parts = [numbers[labels == cluster] for cluster in clusters]
        means = np.array([part.mean() if len(part) else np.nan for part in parts])
        spread = numbers.std() if np.ptp(numbers) else np.inf
        return Profile(column, category, numbers.mean(), means, (means - numbers.mean()) / spread)

    if column.is_number:
        return [profile(None, values)]
    codes = shares(column)[0]
    shown = codes[: 1 if len(codes) == 2 else _MAX_CATEGORIES]
    return [profile(column.show(code), (values == code).astype(float)) for code in shown]
