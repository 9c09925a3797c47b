"""Whether a table's rows are one series in time, and in what order they happened."""

import re

import numpy as np

from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.checks import Floats

# In the singular only: "years" and "hours" are amounts.
_TIME_WORDS = {
    *("date", "datetime", "time", "timestamp", "t", "period", "year", "yr", "quarter", "month"),
    *("week", "day", "hour", "minute", "jahr", "datum", "zeit", "année", "año", "ano", "fecha"),
}
_YEARS = (1700, 2100)
_MIN_ROWS = 8
_TEXTBOOK_ROWS = 30
# A few repeated or missing moments, as when the clocks change, still leave one series.
_OWN_MOMENT = 0.9
_EVEN_STEPS = 0.6
_LIKE_THE_LAST = 0.5


def find_clock(table: Table, target: Column, features: list[str]) -> Column | None:
    """The column that puts the rows in order, if they are one series.

    Each row has a moment of its own, and the moments are evenly spaced, or listed in order, or
    each row's target is like the one before. Birthdays have none of these.
    """
    for column in table:
        if column is target or not (_is_time(column) or _counts_years(column, features)):
            continue
        # In a textbook's table, "Day" only names the rows.
        if len(table) <= _TEXTBOOK_ROWS and column.name not in features and _counts_rows(column):
            continue
        when = moments(table, column)
        known = np.flatnonzero(~np.isnan(when))
        distinct = np.unique(when[known])
        if len(distinct) < max(_MIN_ROWS, _OWN_MOMENT * len(table)):
            continue
        if _direction(column) and (column.origin or not column.is_number):
            return column
        in_time = target.values[known[np.argsort(when[known])]]
        if column.is_number and (_is_even(distinct) or (column.origin and _persists(in_time))):
            return column
    return None


def moments(table: Table, clock: Column) -> Floats:
    """When each row happened. Rows of one date keep the table's order if it also has their time."""
    if len(clock.distinct) == clock.filled or not (direction := _direction(clock)):
        return clock.values
    parts = [clock, *(column for column in table if column is not clock and _is_time(column))]
    stamps = np.nan_to_num(np.column_stack([column.values for column in parts]))
    if len(parts) == 1 or len(np.unique(stamps, axis=0)) < _OWN_MOMENT * len(table):
        return clock.values
    return np.where(np.isnan(clock.values), np.nan, direction * np.arange(len(table)))


def _is_time(column: Column) -> bool:
    """A date, or named as one is: "Year", "order_date" or "Time (s)", but not "study time"."""
    bare = re.sub(r"[(\[].*", "", column.name)
    words = {word.lower() for word in re.findall(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])", bare)}
    is_named = bool(words) and (words <= _TIME_WORDS or bool(words & {"date", "timestamp"}))
    return bool(column.origin) or is_named


def _counts_rows(column: Column) -> bool:
    return not column.origin and (not column.is_number or column.distinct[:1].tolist() == [1])


def _counts_years(column: Column, features: list[str]) -> bool:
    if column.name not in features or not column.is_number or not column.filled:
        return False
    low, high = column.distinct[[0, -1]]
    return bool(_YEARS[0] <= low < high <= _YEARS[1] and high - low < 1.2 * len(column.distinct))


def _direction(column: Column) -> int:
    """1 if the table lists the earliest first, −1 if the latest, and 0 if neither."""
    steps = np.diff(column.values[~np.isnan(column.values)])
    return int((steps >= 0).all()) - int((steps <= 0).all())


def _is_even(distinct: Floats) -> bool:
    steps = np.diff(distinct)
    return bool(np.mean(np.abs(steps / np.median(steps) - 1) < 0.15) >= _EVEN_STEPS)


def _persists(values: Floats) -> bool:
    """Whether the autocorrelation at a lag of one row is high."""
    values = values[~np.isnan(values)]
    if len(values) < _MIN_ROWS or not np.ptp(values):
        return False
    centred = (values - values.mean()) / np.ptp(values)
    return bool(centred[1:] @ centred[:-1] > _LIKE_THE_LAST * (centred @ centred))
