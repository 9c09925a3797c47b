"""Finds whether a table's rows are a time series, and in what order they happened."""

import math
import re

import numpy as np

from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.columns.groups import autocorrelation
from playground_core.lab.experiment.columns.identifiers import is_named_identifier, name_words
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.checks import Floats, Ints

# In the singular only: "years" and "hours" are measurements.
_TIME_WORDS = {
    *("date", "datetime", "time", "timestamp", "t", "period", "year", "yr", "quarter", "month"),
    *("week", "day", "hour", "minute", "jahr", "datum", "zeit", "année", "año", "ano", "fecha"),
}
_YEARS = (1700, 2100)
_MIN_MOMENTS = 8
# With no fixed number of rows for each date, it takes this many dates to tell a series.
_MIN_IRREGULAR_MOMENTS = 30
# A few repeated or missing moments, as when the clocks change, still leave one series.
_OWN_MOMENT = 0.9
_REGULAR = 0.6


def find_clock(table: Table, target: Column, features: list[str]) -> Column | None:
    """The column that puts the rows in order, if they are one series or several side by side."""
    for column in table:
        if column.name == target.name or not (is_time(column) or _counts_years(column)):
            continue
        # In a textbook's table, "Day" only names the rows.
        if len(table) <= HOMEWORK_ROWS and column.name not in features and _counts_rows(column):
            continue
        if _is_series(column, moments(table, column), target):
            return column
    return None


def _is_series(clock: Column, when: Floats, target: Column) -> bool:
    """Whether the moments follow a calendar, or the target is like it was just before.

    Birthdays and the timestamps of a one-off survey do neither.
    """
    known = ~np.isnan(when) & ~np.isnan(target.values)
    distinct, moment, counts = np.unique(when[known], return_inverse=True, return_counts=True)
    if len(distinct) < _MIN_MOMENTS or not (clock.is_number or _direction(clock)):
        return False
    is_regular = np.mean(counts == np.median(counts)) >= _REGULAR
    if len(distinct) < _OWN_MOMENT * known.sum():
        has_many_dates = bool(clock.origin) and len(distinct) >= _MIN_IRREGULAR_MOMENTS
        if not is_time(clock) or not (is_regular or has_many_dates):
            return False
        return _persists(target.take(known), moment) or (is_regular and _is_calendar(clock))
    is_a_diary = bool(clock.origin and clock.is_whole and _direction(clock))
    return is_a_diary or _is_calendar(clock) or _persists(target.take(known), moment)


def moments(table: Table, clock: Column) -> Floats:
    """When each row happened. Rows of one date keep the table's order if it also has their time."""
    if clock.n_distinct == clock.filled or not (direction := _direction(clock)):
        return clock.values
    parts = [clock, *(column for column in table if column is not clock and is_time(column))]
    stamps = np.nan_to_num(np.column_stack([column.values for column in parts]))
    if len(parts) == 1 or len(np.unique(stamps, axis=0)) < _OWN_MOMENT * len(table):
        return clock.values
    return np.where(np.isnan(clock.values), np.nan, direction * np.arange(len(table)))


def is_time(column: Column) -> bool:
    """Whether it is a date, or is named as one: "Year" or "Time (s)", but not "study time"."""
    words = set(name_words(re.sub(r"[(\[].*", "", column.name)))
    is_named = bool(words) and (words <= _TIME_WORDS or bool(words & {"date", "timestamp"}))
    return bool(column.origin) or is_named


def _counts_rows(column: Column) -> bool:
    return not column.origin and (not column.is_number or column.distinct[:1].tolist() == [1])


def _counts_years(column: Column) -> bool:
    if not column.is_number or not column.filled or column.origin or is_named_identifier(column):
        return False
    low, high = column.ends
    return bool(_YEARS[0] <= low < high <= _YEARS[1] and high - low < 1.2 * column.n_distinct)


def _direction(column: Column) -> int:
    """1 if the table lists the earliest first, −1 if the latest, and 0 if neither."""
    steps = np.diff(column.values[~np.isnan(column.values)])
    return int((steps >= 0).all()) - int((steps <= 0).all())


def _is_calendar(clock: Column) -> bool:
    """Whether its values are evenly spaced and, if they are dates, have no time of day."""
    if clock.n_distinct < 2 or (clock.origin and not clock.is_whole):
        return False
    steps = np.diff(clock.distinct)
    return bool(np.mean(np.abs(steps / np.median(steps) - 1) < 0.15) >= _REGULAR)


def _persists(target: Column, moment: Ints) -> bool:
    """Whether the target's mean at each moment is like the one before, beyond chance."""
    values = target.values if target.is_number else target.values == target.typical()
    means = np.bincount(moment, values) / np.bincount(moment)
    return autocorrelation(means) > min(max(0.1, 3 / math.sqrt(len(means))), 0.5)
