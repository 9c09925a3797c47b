"""Reads a column of dates, with or without a time of day."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io.cells import DATE_TIME
from playground_core.io.grid import lengths, mask, matches
from playground_core.io.numbers import Numbers, gather

# Days are first rewritten with single spaces between their parts and three-letter months.
CERTAIN_FORMATS = {
    "%Y %m %d": r"\d{4} \d+ \d+",
    "%Y %m": r"\d{4} \d+",
    "%d %b %Y": r"\d+ \pL+ \d{4}",
    "%d %b %y": r"\d+ \pL+ \d\d",
    "%b %d %Y": r"\pL+ \d+ \d{4}",
    "%b %Y": r"\pL+ \d{4}",
}
DAY_FIRST_FORMATS = {"%d %m %Y": r"\d\d? \d+ \d{4}", "%d %m %y": r"\d\d? \d+ \d\d"}
MONTH_FIRST_FORMATS = {"%m %d %Y": r"\d\d? \d+ \d{4}", "%m %d %y": r"\d\d? \d+ \d\d"}
LONG_MONTH = (
    r"(jan|feb)r?uary|(mar)ch|(apr)il|(jun)e|(jul)y|(aug)ust|(sep)t(?:ember)?"
    r"|(oct)ober|(nov|dec)ember"
)
NO_DATE = np.datetime64("NaT", "us")
SERIAL_ZERO = np.datetime64("1899-12-30", "us")


def read_dates(cells: pa.Array, day_first: bool | None) -> tuple[Numbers, bool | None, bool]:
    """The dates, whether their days came first, and whether several zones were moved to UTC.

    `day_first` settles the order only where the column itself does not.
    """
    encoded = cells.dictionary_encode()
    parts = pc.extract_regex(pc.utf8_trim_whitespace(encoded.dictionary), f"^{DATE_TIME}$")
    days = pc.struct_field(parts, "day").fill_null("").dictionary_encode()
    midnights, order, ambiguous = _read_days(days.dictionary, day_first)
    clock, shifted = _time_of_day(parts)
    values = midnights[days.indices.to_numpy()] + clock
    return gather(encoded, values, ambiguous), order, shifted


def _read_days(days: pa.Array, day_first: bool | None) -> tuple[np.ndarray, bool | None, str]:
    spaced = pc.replace_substring_regex(days, r"[-/., ]+", " ")
    spaced = pc.replace_substring_regex(pc.utf8_lower(spaced), LONG_MONTH, r"\1\2\3\4\5\6\7\8\9")
    certain = _parse(spaced, CERTAIN_FORMATS)
    readings = {True: _parse(spaced, DAY_FIRST_FORMATS), False: _parse(spaced, MONTH_FIRST_FORMATS)}
    valid = {order: ~np.isnat(reading) for order, reading in readings.items()}
    if not (valid[True] | valid[False]).any():
        return certain, None, ""
    proven = [order for order in valid if (valid[order] & ~valid[not order]).any()]
    differ = (valid[True] | valid[False]) & (readings[True] != readings[False])
    if len(proven) == 1:
        day_first = proven[0]
    elif day_first is None and not proven and mask(pc.match_substring(days, "."))[differ].all():
        day_first = True  # nobody writes the month first with dots
    ambiguous = days[int(differ.argmax())].as_py() if day_first is None else ""
    by_day = valid[True] if day_first is None else day_first
    chosen = np.where(by_day, readings[True], readings[False])
    return np.where(np.isnat(certain), chosen, certain), day_first, ambiguous


def _parse(days: pa.Array, formats: dict[str, str]) -> np.ndarray:
    values = np.full(len(days), NO_DATE)
    for layout, shape in formats.items():
        if (fits := matches(days, shape)).any():
            texts = days.filter(fits).to_pylist()
            values[fits] = pd.to_datetime(texts, format=layout, errors="coerce").as_unit("us")
    return values


def _time_of_day(parts: pa.Array) -> tuple[np.ndarray, bool]:
    def number(name: str) -> np.ndarray:
        text = pc.struct_field(parts, name).fill_null("")
        return pc.if_else(lengths(text) > 0, text, "0").cast(pa.float64()).to_numpy()

    half = pc.utf8_lower(pc.struct_field(parts, "half"))
    morning, evening = mask(pc.equal(half, "am")), mask(pc.equal(half, "pm"))
    hour = np.where(morning | evening, number("hour") % 12 + 12 * evening, number("hour"))
    zone = 60 * number("zone_hour") + np.copysign(number("zone_minute"), number("zone_hour"))
    # One zone throughout is local time, and stays as written.
    shifted = len(np.unique(zone[mask(parts.is_valid())])) > 1
    seconds = 3600 * hour + 60 * (number("minute") - (zone if shifted else 0)) + number("second")
    clock = np.round(seconds * 1e6).astype("timedelta64[us]")
    return np.where(number("hour") > 24, np.timedelta64("NaT", "us"), clock), shifted


def dates_from_numbers(values: np.ndarray) -> np.ndarray | None:
    """Reads the numbers as years, as 20240131 or as a spreadsheet's days. None if none fits."""
    if not (known := ~np.isnan(values)).any():
        return None
    low, high = values[known].min(), values[known].max()
    dates = np.full(len(values), NO_DATE)
    for layout, first, last in (("%Y", 1000, 2999), ("%Y%m%d", 1000_01_01, 2999_12_31)):
        if first <= low and high <= last and not (values[known] % 1).any():
            digits = values[known].astype(np.int64).astype(str)
            dates[known] = pd.to_datetime(digits, format=layout, errors="coerce").as_unit("us")
            return None if np.isnat(dates[known]).any() else dates
    if low < 3000 or high > 100_000:
        return None
    dates[known] = SERIAL_ZERO + np.round(values[known] * 86_400).astype("timedelta64[s]")
    return dates
