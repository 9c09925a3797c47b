"""Chooses each column's type, and converts the table's cells to a data frame."""

import re
from collections import Counter
from functools import cache
from itertools import filterfalse

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.explanation.phrases import counted
from playground_core.io.cells import is_date, is_missing, is_number
from playground_core.io.grid import among, lengths, matches, sample_cells
from playground_core.io.notes import Notes, quote, quoted
from playground_core.io.numbers import Numbers, likely_missing_code, read_numbers, split_unit
from playground_core.io.overrides import Overrides
from playground_core.io.structure.columns import SourceColumn
from playground_core.io.values.dates import dates_from_numbers, read_dates
from playground_core.io.values.labels import is_boolean, read_text
from playground_core.resources import progress
from playground_core.validation.refusal import Refusal

EXACT_INTEGERS = 2**53
DATE_NAME = re.compile(r"(?i)(?:\b|_)dat(?:e|um)(?:\b|_)")
CODE_NAME = re.compile(r"(?i)(?:code|(?:\b|_)id|zip|fips)(?:\b|_)")


class FrameBuilder:
    """Converts the columns one by one, and uses them all to decide the file's decimal mark."""

    def __init__(self, overrides: Overrides, separator: str | None, notes: Notes) -> None:
        self.overrides, self.separator, self.notes = overrides, separator, notes
        self.day_first = overrides.day_first
        self.codes = [code.strip() for code in overrides.missing or () if code.strip()]
        self.marks, self.missing, self.removed = Counter[str](), set[str](), 0
        self.units: dict[str, str] = {}

    def build(self, columns: list[SourceColumn]) -> pd.DataFrame:
        """Empties the list as it goes, so that text and numbers are never both held whole."""
        done: dict[str, pd.Series | None] = {}
        while columns:
            progress.checkpoint(len(done) / (len(done) + len(columns)))
            column = columns.pop(0)
            done[column.name] = self._convert(column, last_chance=column.name in done)
            columns += [column] if done[column.name] is None else []
        self.decimal = self.overrides.decimal or max(".,", key=self.marks.__getitem__)
        if self.marks[","] and not self.overrides.decimal:
            some = " in some columns and as a point in others" if self.marks["."] else ""
            self.notes.add(f"The decimal mark was read as a comma{some}.")
        if self.missing:
            self.notes.add(f"Read as missing: {quoted(sorted(self.missing), 6)}.")
        if self.codes:
            matched = counted(self.removed, "cell")
            self.notes.add(f"The Missing-value code {quoted(self.codes)} matched {matched}.")
        return pd.DataFrame(done, copy=False)

    def _convert(self, column: SourceColumn, last_chance: bool) -> pd.Series | None:
        """The typed column, or None if the other columns must first decide its decimal mark."""
        if self.codes:
            self.removed += (coded := among(column.cells, self.codes)).sum()
            column.cells = pc.if_else(coded, "", column.cells)
        wanted = column.type
        # Each distinct cell is tested once, as a wide table's columns often have only a few.
        known = list(filterfalse(cache(is_missing), sample_cells(column.cells)))
        bare, unit = split_unit(column.cells, known)
        is_numeric = unit or 2 * sum(map(cache(is_number), known)) >= len(known)
        if wanted == "date" or (not wanted and 2 * sum(map(cache(is_date), known)) > len(known)):
            if (dates := self._as_dates(column)) is not None:
                return dates
        elif wanted == "number" or (not wanted and is_numeric):
            numbers = self._read(column, bare, self.overrides.decimal)
            if self._accepts(column, numbers):
                if numbers.ambiguous and not last_chance:
                    return None
                if numbers.ambiguous:
                    numbers = self._read(column, bare, self._choose_decimal_mark(column, numbers))
                return self._as_numbers(column, numbers, unit)
        text, missing = read_text(column, merge_booleans=not wanted)
        self.missing |= missing
        return text

    def _read(self, column: SourceColumn, cells: pa.Array, decimal: str | None) -> Numbers:
        if column.stored_numbers is None:
            return read_numbers(cells, decimal)
        stored = column.stored_numbers & (lengths(cells) > 0)
        numbers = read_numbers(pc.if_else(stored, "", cells), decimal)
        values = cells.filter(stored).cast(pa.float64()).to_numpy()
        # A sheet stores 10% as 0.1, but someone may also have typed 10 and left the sign off.
        if numbers.symbols == {"%"} and len(values):
            typed = np.nanmedian(np.abs(numbers.values))
            if np.median(np.abs(values)) <= max(typed / 10, typed > 1):
                values = np.round(values * 100, 12)
                column.note("has fractions beside percentages, so 0.1 was read as 10%.")
        numbers.values[stored] = values
        return numbers

    def _accepts(self, column: SourceColumn, numbers: Numbers) -> bool:
        """Whether the column is numbers with a few unreadable cells, rather than text."""
        values = numbers.values[~np.isnan(numbers.values)] if numbers.n_unread else numbers.values
        n_unread, count = numbers.n_unread, len(values)
        if np.isnan(values).all():
            if column.type:
                name = quote(column.name)
                raise Refusal(f"Column {name} holds no numbers. Check its Type and Decimal mark.")
            is_mixed = bool(self.overrides.decimal) and any(map(is_number, numbers.words))
        elif column.type:
            return True
        elif reason := self._why_text(column, numbers):
            column.note("was kept as text, since it {}. Its Type can be set.", reason)
            return False
        # In 0, 1, 2, "3+" the odd one out is a label like the others.
        elif n_unread <= max(count / 20, count >= 4) and (
            n_unread < 2 or len(np.unique(values)) > 10
        ):
            return True
        else:
            is_mixed = count >= 4 * n_unread or (len(numbers.words) <= 3 and count >= n_unread)
        if is_mixed:
            column.note(
                "was kept as text, since {} could not be read as a number. To use it as numbers, "
                "set its Type or a Missing-value code, or check Decimal mark.",
                quoted(numbers.words[:3]),
            )
        return False

    def _why_text(self, column: SourceColumn, numbers: Numbers) -> str:
        """What would be lost by reading the column as numbers, if anything."""
        cells, values = column.cells, numbers.values
        if len(numbers.symbols) > 1:
            return f"mixes {quoted(sorted(numbers.symbols))}"
        if np.fmax.reduce(values) >= EXACT_INTEGERS and matches(cells, "[0-9]*").all():
            return "has more digits than a number can hold"
        if numbers.marks - {"."} or numbers.ambiguous:
            return ""
        if numbers.words and is_boolean([*numbers.words, *map(str, np.unique(values)[:3])]):
            return "holds true and false"
        if numbers.marks:
            return ""
        # A month, an hour or a mark is often padded to two digits.
        code = "0[0-9]+" if CODE_NAME.search(column.name) else "0[0-9]{2,}"
        padded = cells.filter(pc.starts_with(cells, "0")).unique()
        return "holds codes with leading zeros" if matches(padded, code).any() else ""

    def _choose_decimal_mark(self, column: SourceColumn, numbers: Numbers) -> str:
        """The decimal mark of a column in which 1,234 or 1.234 could be read either way."""
        cell, mark = quote(numbers.ambiguous), "," if "," in numbers.ambiguous else "."
        whole, fraction = numbers.ambiguous.replace(mark, ""), numbers.ambiguous.replace(mark, ".")
        if not numbers.marks and len(self.marks) == 1:
            # 955 beside 1,046 suggests thousands, whatever the other columns do.
            largest = np.fmax.reduce(numbers.values)
            if mark in self.marks and self.separator != "," and largest >= 100 and largest % 1 == 0:
                remark = "has {}, read as a decimal like other columns. If it means {}, write that."
                column.note(remark, cell, whole)
            return min(self.marks)
        if numbers.marks or (self.separator != "," and (mark == "," or self.separator == ";")):
            first, second = ("point", "comma") if mark == "," else ("comma", "point")
            raise Refusal(
                f"In column {quote(column.name)}, {cell} could mean {whole} or {fraction} (with "
                "decimals), and the file does not show which. Set Decimal mark to "
                f"{first} for the first, {second} for the second."
            )
        if (self.separator, mark) != (",", "."):
            remark = "has {}, read as {}. If it means {}, set Decimal mark to comma."
            column.note(remark, cell, *((fraction, whole) if mark == "." else (whole, fraction)))
        return "."

    def _as_numbers(self, column: SourceColumn, numbers: Numbers, unit: str) -> pd.Series:
        values = numbers.values
        self.marks.update(numbers.marks if len(numbers.marks) == 1 else ())
        if len(numbers.marks) > 1:
            column.note("has both decimal points and decimal commas; both were read as decimals.")
        if self.codes:
            codes = read_numbers(pa.array(self.codes), self.overrides.decimal)
            coded = np.isin(values, codes.values)
            self.removed += coded.sum()
            values[coded] = np.nan
        self._note_unread(column, "number", numbers)
        if unit := unit or " or ".join(sorted(numbers.symbols)[:3]):
            self.units[column.name] = unit
            column.note("was read as numbers in {}.", quote(unit))
        if code := likely_missing_code(values):
            advice = "It was kept; if it means missing, enter it as a Missing-value code."
            column.note("has a value that may be a code: {:.10g} lies far out. " + advice, code)
        maybe_dates = DATE_NAME.search(column.name) and not (values < 10_000).any()
        if maybe_dates and dates_from_numbers(values[:200]) is not None:
            column.note("may hold dates written as numbers. If so, set its Type to date.")
        whole = all((part == np.floor(part)).all() for part in (values[:100], values))
        if whole and np.abs(values).max() < EXACT_INTEGERS:
            values.view(np.int64)[:] = values.astype(np.int64)
            values = values.view(np.int64)
        return pd.Series(values, copy=False)

    def _as_dates(self, column: SourceColumn) -> pd.Series | None:
        dates, day_first, shifted = read_dates(column.cells, self.overrides.day_first)
        count = (~np.isnat(dates.values)).sum()
        if column.type and not count:
            dates = self._read(column, column.cells, self.overrides.decimal)
            if (values := dates_from_numbers(dates.values)) is None:
                raise Refusal(f"{quote(column.name)} holds no dates like 2024-01-31. Check Type.")
            dates.values = values
        elif not column.type and dates.n_unread > max(count / 20, count >= 4):
            if count >= dates.n_unread * 2:
                remark = "was kept as text, since {} is not a date. Its Type can be set."
                column.note(remark, quote(dates.words[0]))
            return None
        elif dates.ambiguous:
            remark = "was kept as text, as {} may have the day or the month first. Set Date order."
            column.note(remark, quote(dates.ambiguous))
            return None
        self.day_first = self.day_first if day_first is None else day_first
        if day_first not in (None, self.overrides.day_first):
            column.note(f"was read as dates, {'day' if day_first else 'month'} first.")
        if shifted:
            column.note("mixes time zones, so it is given in UTC.")
        self._note_unread(column, "date", dates)
        return pd.Series(dates.values)

    def _note_unread(self, column: SourceColumn, kind: str, found: Numbers) -> None:
        self.missing |= found.missing
        if found.n_unread:
            remark = (
                "has {} that could not be read as a {}, now missing: {}. To keep them, set its "
                "Type to text."
            )
            column.note(remark, counted(found.n_unread, "cell"), kind, quoted(found.words[:3]))
