"""From the table's cells to a data frame: each column's type."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io.cells import is_date, is_gap, is_number
from playground_core.io.columns import Column, take_columns
from playground_core.io.dates import dates_from_numbers, read_dates
from playground_core.io.grid import Grid, among, lengths, matches, spread
from playground_core.io.labels import read_text
from playground_core.io.layout import Layout
from playground_core.io.notes import Notes, counted, quote, quoted
from playground_core.io.numbers import OTHER_MARK, Numbers, likely_missing_code, read_numbers
from playground_core.io.overrides import Overrides
from playground_core.refusal import Refusal

SAMPLE_CELLS = 200
EXACT_INTEGERS = 2**53
DATE_NAME = re.compile(r"(?i)(?:\b|_)dat(?:e|um)(?:\b|_)")
MARK_NAMES = {".": "point", ",": "comma"}


class FrameBuilder:
    """Types the columns one by one, and pools what they show about the file's decimal mark."""

    def __init__(self, overrides: Overrides, separator: str | None, notes: Notes) -> None:
        self.overrides, self.separator, self.notes = overrides, separator, notes
        self.marks: Counter[str] = Counter()
        self.gaps: set[str] = set()
        self.removed = 0
        self.suspects: dict[float, list[str]] = {}

    @property
    def decimal(self) -> str:
        return self.overrides.decimal or ("," if self.marks[","] > self.marks["."] else ".")

    def build(self, grid: Grid, layout: Layout) -> pd.DataFrame:
        """Empties the grid as it goes, so that text and numbers are never both held whole."""
        columns = take_columns(grid, layout, self.overrides, self.notes)
        done: dict[str, pd.Series | None] = {}
        doubtful = []
        while columns:
            column = columns.pop(0)
            done[column.name] = self._convert(column, self.overrides.decimal, last_chance=False)
            if done[column.name] is None:
                doubtful.append(column)
        for column in doubtful:
            done[column.name] = self._convert(column, None, last_chance=True)
        self._summarise()
        return pd.DataFrame(done, copy=False)

    def _convert(self, column: Column, decimal: str | None, last_chance: bool) -> pd.Series | None:
        """None while the column's decimal mark waits on the other columns."""
        column.cells = self._without_codes(column.cells)
        name, wanted = column.name, self.overrides.types.get(column.name)
        sample = spread(column.cells, SAMPLE_CELLS)
        known = [cell for cell in sample if not is_gap(cell)]
        if wanted in (None, "date") and (wanted or 2 * sum(map(is_date, known)) > len(known)):
            if (dates := self._as_dates(column, forced=bool(wanted))) is not None:
                return dates
        elif wanted == "number" or (not wanted and 2 * sum(map(is_number, known)) >= len(known)):
            numbers = _read_column(column, sample, decimal)
            if self._accepts(column, numbers, forced=bool(wanted)):
                if numbers.doubt and not last_chance:
                    return None
                if numbers.doubt:
                    numbers = _read_column(column, sample, self._settle(name, numbers))
                elif len(numbers.marks) > 1:
                    self.notes.about(
                        name,
                        "mixed decimal marks",
                        "has both decimal points and decimal commas; both were read as decimals.",
                    )
                return self._as_numbers(name, numbers)
        text, gaps = read_text(name, column.cells, self.notes)
        self.gaps |= gaps
        return text

    def _without_codes(self, cells: pa.Array) -> pa.Array:
        if not self.overrides.missing:
            return cells
        coded = among(cells, [code.strip() for code in self.overrides.missing if code.strip()])
        self.removed += coded.sum()
        return pc.if_else(coded, "", cells)

    def _accepts(self, column: Column, numbers: Numbers, forced: bool) -> bool:
        """Whether the column is numbers with a few flaws, rather than text."""
        values = numbers.values[~np.isnan(numbers.values)] if numbers.word_count else numbers.values
        if np.isnan(values).all():
            if forced:
                raise Refusal(
                    f"Column {quote(column.name)} holds no numbers. Change its Type, or check "
                    "Decimal mark."
                )
            if self.overrides.decimal and any(map(is_number, numbers.words)):
                self._note_mixed(column.name, numbers)
            return False
        if forced:
            return True
        if len(numbers.symbols) > 1:
            remark = f"mixes {quoted(sorted(numbers.symbols))}, so it was kept as text."
            self.notes.about(column.name, "mixed units", remark)
            return False
        if np.fmax.reduce(values) >= EXACT_INTEGERS and matches(column.cells, "[0-9]*").all():
            remark = "has more digits than a number can hold, so it was kept as text."
            self.notes.about(column.name, "very long numbers", remark)
            return False
        flaws, count = numbers.word_count, len(values)
        # In 0, 1, 2, "3+" the odd one out is a label like the others.
        is_scale = flaws > 1 and len(np.unique(values)) <= 10
        if not flaws or (not is_scale and flaws <= max(count / 20, count >= 4)):
            return True
        if count >= 4 * flaws or (len(numbers.words) <= 3 and count >= flaws):
            self._note_mixed(column.name, numbers)
        return False

    def _note_mixed(self, name: str, numbers: Numbers) -> None:
        self.notes.about(
            name,
            "numbers mixed with text",
            f"was kept as text, since {quoted(list(numbers.words)[:3])} could not be read as a "
            "number. To use it as numbers, set its Type or a Missing-value code, or check "
            "Decimal mark.",
        )

    def _settle(self, name: str, numbers: Numbers) -> str:
        """The decimal mark of a column in which 1,234 or 1.234 could be read either way."""
        cell = str(numbers.doubt)
        mark = "," if "," in cell else "."
        if not numbers.marks and len(self.marks) == 1:
            # 955 beside 1,046 speaks for thousands, whatever the other columns do.
            largest = np.fmax.reduce(numbers.values)
            if mark in self.marks and self.separator != "," and largest >= 100 and largest % 1 == 0:
                remark = (
                    f"has {quote(cell)}, read as a decimal like the other columns. If it means "
                    f"{cell.replace(mark, '')}, remove the thousands marks from the file."
                )
                self.notes.about(name, "numbers that could be read either way", remark)
            return min(self.marks)
        if not numbers.marks and self.separator == "," and mark == ".":
            return "."
        usual_here = self.separator == "," or (mark == "." and self.separator != ";")
        whole, fraction = cell.replace(mark, ""), cell.replace(mark, ".")
        if numbers.marks or not usual_here:
            raise Refusal(
                f"In column {quote(name)}, {quote(cell)} could mean {whole} or {fraction} (with "
                f"decimals), and the file does not show which. Set Decimal mark to "
                f"{MARK_NAMES[OTHER_MARK[mark]]} for the first, {MARK_NAMES[mark]} for the second."
            )
        read, other = (fraction, whole) if mark == "." else (whole, fraction)
        self.notes.about(
            name,
            "numbers that could be read either way",
            f"has {quote(cell)}, read as {read}. If it means {other}, set Decimal mark to comma.",
        )
        return "."

    def _as_numbers(self, name: str, numbers: Numbers) -> pd.Series:
        values = numbers.values
        self.marks.update(numbers.marks if len(numbers.marks) == 1 and not numbers.doubt else ())
        self.gaps |= numbers.gaps
        if self.overrides.missing:
            codes = list(self.overrides.missing)
            mark = self.overrides.decimal
            parsed = read_numbers(pa.array([code.strip() for code in codes]), codes, mark).values
            coded = np.isin(values, parsed)
            self.removed += coded.sum()
            values[coded] = np.nan
        self._note_flaws(name, "number", numbers.word_count, list(numbers.words))
        if numbers.symbols:
            remark = f"was read as numbers without the sign {quoted(sorted(numbers.symbols))}."
            self.notes.about(name, "currency or percent signs", remark)
        if (code := likely_missing_code(values)) is not None:
            self.suspects.setdefault(code, []).append(name)
        maybe_dates = DATE_NAME.search(name) and not (values < 10_000).any()
        if maybe_dates and dates_from_numbers(values[:SAMPLE_CELLS]) is not None:
            remark = "may hold dates written as numbers. If so, set its Type to date."
            self.notes.about(name, "numbers that may be dates", remark)
        whole = all((part == np.floor(part)).all() for part in (values[:100], values))
        if whole and np.abs(values).max() < EXACT_INTEGERS:
            integers = values.view(np.int64)
            integers[:] = values.astype(np.int64)
            values = integers
        return pd.Series(values, copy=False)

    def _as_dates(self, column: Column, forced: bool) -> pd.Series | None:
        name = column.name
        dates = read_dates(column.cells, self.overrides.day_first)
        count = (~np.isnat(dates.values)).sum()
        if forced and not count:
            numbers = _read_column(column, [], self.overrides.decimal)
            if (values := dates_from_numbers(numbers.values)) is None:
                raise Refusal(
                    f"Column {quote(name)} holds no dates such as 2024-01-31. Change its Type."
                )
            self._note_flaws(name, "date", numbers.word_count, list(numbers.words))
            return pd.Series(values)
        if not forced and dates.word_count > max(count / 20, count >= 4):
            if count >= dates.word_count * 2:
                remark = f"was kept as text, since {quote(dates.words[0])} is not a date."
                self.notes.about(name, "dates mixed with text", f"{remark} Its Type can be set.")
            return None
        if dates.doubt:
            self.notes.about(
                name,
                "dates of unknown order",
                f"was kept as text, since it does not show whether dates like {quote(dates.doubt)} "
                "have the day or the month first. Set Date order to use them as dates.",
            )
            return None
        if dates.day_first not in (None, self.overrides.day_first):
            first = "day" if dates.day_first else "month"
            self.notes.about(name, f"{first}-first dates", f"was read as dates, {first} first.")
        if dates.shifted:
            self.notes.about(name, "times moved to UTC", "mixes time zones, so it is given in UTC.")
        self.gaps |= dates.gaps
        self._note_flaws(name, "date", dates.word_count, dates.words)
        return pd.Series(dates.values)

    def _note_flaws(self, name: str, kind: str, count: int, examples: list[str]) -> None:
        if count:
            self.notes.about(
                name,
                f"unreadable {kind}s",
                f"has {counted(count, 'cell')} that could not be read as a {kind}, now missing: "
                f"{quoted(examples[:3])}. To keep all as written, set its Type to text.",
            )

    def _summarise(self) -> None:
        if self.marks[","] and not self.overrides.decimal:
            some = " in some columns and as a point in others" if self.marks["."] else ""
            self.notes.add(f"The decimal mark was read as a comma{some}.")
        if self.gaps:
            self.notes.add(f"Read as missing: {quoted(sorted(self.gaps), 6)}.")
        if self.overrides.missing:
            self.notes.add(
                f"The Missing-value code {quoted(self.overrides.missing)} matched "
                f"{counted(self.removed, 'cell')}."
            )
        for code, names in self.suspects.items():
            self.notes.add(
                f"The value {code:.10g} lies far from the others in {quoted(names)}. It was kept; "
                "if it means missing, enter it as a Missing-value code."
            )


def _read_column(column: Column, sample: list[str], decimal: str | None) -> Numbers:
    stored = column.stored_numbers
    if stored is None:
        return read_numbers(column.cells, sample, decimal)
    typed = pc.if_else(stored, "", column.cells)
    numbers = read_numbers(typed, spread(typed, SAMPLE_CELLS), decimal)
    stored = stored & (lengths(column.cells) > 0)
    numbers.values[stored] = column.cells.filter(stored).cast(pa.float64()).to_numpy()
    return numbers
