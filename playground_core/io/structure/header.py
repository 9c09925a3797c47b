"""Finds the row that names the columns, by comparing it with the rows under it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from statistics import median_high

import numpy as np

from playground_core.io.cells import is_missing, is_value, is_word
from playground_core.io.grid import Grid

SAMPLE_ROWS = 300
SAMPLE_CELLS = 40_000
YEAR = re.compile(r"(?:1[89]|20)\d\d")
TEXT_NAME = re.compile(r"(?i)(\w+[ _])?(text|message|sms|e?mail|review|comment|content|name)s?")
LABEL_NAME = re.compile(r"(?i)(\w+[ _])?(label|class|category|type|kind|target|sentiment)|[vq]\d")
PHRASE = re.compile(r" |[\u0e00-\u0e7f\u3040-\u9fff]{3}")  # Thai and Japanese have no spaces
# Not a long name, such as "Reason for the visit", "Customer Feedback Text" or a question.
SENTENCE = re.compile(r"(?!\w+ (of|for) |([A-Z]\w* ){2}[A-Z])(\S+ \S+ |[\u0e00-\u9fff]{6})[^?]*")
UNIT = re.compile(
    r"[(\[].*[)\]]|(?i:units?|eur|usd|years?|yrs?|days?|hours?|min|sec|count|deg ?[cf]?)"
    r"|[%‰$€£]|°[CF]?|[kcmnµμ]?(?:m|g|s|l|L|V|A|W|Hz|Pa|J|N|mol)[²³23]?(?:/\w{1,3})?|ppm|ppb|lbs?"
)


class GridProfile:
    """A summary of each column in the first rows, with which any one row can be compared."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        self.indices = rows[: min(SAMPLE_ROWS, SAMPLE_CELLS // len(grid.columns))]
        self.rows = grid.rows(self.indices)
        self._is_value, self._is_word = cache(is_value), cache(is_word)
        self.separator, self.aligned = grid.separator, grid.separator == " "
        # Use the lower two thirds, which seldom hold a title, without any short rows of notes.
        lower = np.arange(len(self.rows))[max(len(self.rows) // 3, len(self.rows) > 1) :]
        lower = lower[2 * grid.filled[self.indices[lower]] > np.median(grid.filled[self.indices])]
        lower = lower if len(lower) else np.arange(len(self.rows))
        self.filled = median_high(grid.filled[self.indices[lower]].tolist())
        self.extent = median_high(grid.extent[self.indices[lower]].tolist())
        self.counts = [Counter(cells) for cells in zip(*self.rows, strict=True)]
        columns = zip(*(self.rows[i] for i in lower[:: len(lower) // 40 + 1]), strict=True)
        leads = [sum(map(self._is_value, c)) - sum(map(self._is_word, c)) for c in columns]
        self.numeric = [position for position, lead in enumerate(leads) if lead > 0]

    def follows(self, i: int) -> bool:
        """Whether sampled row i comes straight after another, with no empty row between."""
        return i > 0 and bool(self.indices[i] - self.indices[i - 1] == 1)

    def values(self, row: list[str]) -> list[str]:
        return [row[position] for position in self.numeric if self._is_value(row[position])]

    def words(self, row: list[str]) -> list[str]:
        return [row[position] for position in self.numeric if self._is_word(row[position])]

    def is_full(self, row: list[str]) -> bool:
        """Whether the row spans the table, as a title or a note does not."""
        filled = sum(map(bool, row))
        if self.aligned:
            return abs(len(without_label(row)) - self.extent) <= 1 and filled >= min(self.filled, 2)
        unnamed_index = not row[0] and self.extent == 2
        return 2 * (filled + unnamed_index) > self.filled

    def is_names(self, row: list[str]) -> bool:
        """Whether the row has words, or a series of years, where the others have numbers."""
        if not self.is_full(row) or not (words := self.words(row)):
            return False
        values = [cell for cell in self.values(row) if not YEAR.fullmatch(cell)]
        if len(words) <= len(values):
            return False
        # A first row of "x, y" names the columns, even if the labels under it are y and n.
        leads = row is self.rows[0] and len(words) == len(self.numeric)
        is_lone = leads and all(self.counts[at][row[at]] == 1 for at in self.numeric)
        return is_lone or not self.repeats_labels(row)

    def is_units(self, row: list[str]) -> bool:
        words = self.words(row)
        if not words and any(row[position] == "-" for position in self.numeric):
            return set(row) <= {"", "-"}
        units = sum(bool(UNIT.fullmatch(word)) for word in words)
        return 2 * units > len(words) and not self.values(row) and not self.repeats_labels(row)

    def repeats_labels(self, row: list[str], ignored: Sequence[int] = ()) -> bool:
        """Whether most of the row's text also occurs in rows that are not duplicates of it."""
        duplicates, skipped = max(self.rows.count(row), 1), {*self.numeric, *ignored}
        labels = [(at, cell) for at, cell in enumerate(row) if at not in skipped]
        again = [self.counts[at][cell] > duplicates for at, cell in labels if not is_missing(cell)]
        return 2 * sum(again) > len(again)

    def messages(self, row: list[str]) -> list[int]:
        """In a table of text, the columns of mostly different phrases, unless the row names one."""
        if self.numeric or any(map(TEXT_NAME.fullmatch, row)):
            return []
        phrases = [sum(bool(PHRASE.search(cell)) for cell in cells) for cells in self.counts]
        different = enumerate(map(len, self.counts))
        return [at for at, n in different if 2 * phrases[at] > n > max(len(self.rows) / 3, 1)]

    def may_be_data(self, header: list[str]) -> bool:
        unnamed = self.messages(header) and not any(map(LABEL_NAME.fullmatch, header))
        return bool(unnamed or (self.values(header) and not self.words(header)))

    def is_years(self, row: list[str]) -> bool:
        """Whether the row names its columns 2019, 2020, 2021."""
        values = self.values(row)
        if not values or not all(map(YEAR.fullmatch, values)) or self.repeats_labels(row):
            return False
        steps = {int(b) - int(a) for a, b in pairwise(values)}
        if len(values) > 2 and steps in ({1}, {-1}):
            return True
        similar = any(re.fullmatch(r"[12][0-9]{3}", cell) for cell in self._last_values(row))
        return not similar and len(self.rows) > 1 and (min(steps, default=1) > 0 or steps == {-1})

    def is_series(self, row: list[str]) -> bool:
        """Whether the row's numbers rise in equal steps, like names: wavelengths or 0, 1, 2."""
        values = self.values(row)
        if len(values) < 2 or not all(re.fullmatch("[0-9]{1,6}", cell) for cell in values):
            return False
        steps = {int(b) - int(a) for a, b in pairwise(values)}
        if len(steps) > 1 or min(steps) <= 0 or self.repeats_labels(row):
            return False
        # Rows of whole numbers can do the same by chance.
        stands_out = not all(cell.lstrip("-").isdigit() for cell in self._last_values(row))
        if values[0] == "0" and steps == {1}:
            return not row[0] or (stands_out and len(values) > 2)
        lone_label = is_word(row[0]) and list(self.counts[0].values()).count(1) == 1
        return stands_out and (lone_label or len(values) > 4)

    def _last_values(self, row: list[str]) -> list[str]:
        return [cell for last in self.rows[-20:] if last is not row for cell in self.values(last)]


def without_label(row: list[str]) -> list[str]:
    """The cells of an aligned header, without a leading "#" or "Data:"."""
    cells = list(filter(None, row))
    return cells[1:] if cells and (cells[0] == "#" or cells[0].endswith(":")) else cells


def find_header(profile: GridProfile) -> tuple[int, bool]:
    """The table's first row in the grid, and whether it is a header."""
    rows, indices = profile.rows, profile.indices
    full = [i for i, row in enumerate(rows) if profile.is_full(row)] or [0]
    if not profile.numeric:
        full = [i for i in full if not rows[i][0].startswith("#")] or full
        first = _after_titles(profile, full)
        # No message is repeated, so only its length or its label shows that it is not a name.
        messages = profile.messages(row := rows[first])
        is_long = profile.may_be_data(row) and all(SENTENCE.fullmatch(row[at]) for at in messages)
        return int(indices[first]), not (is_long or profile.repeats_labels(row, messages))

    names = [i for i in full if profile.is_names(rows[i])]
    valued = [i for i in full if profile.is_full(rows[i]) and profile.values(rows[i])]
    data = [i for i in valued if i not in names and not rows[i][0].startswith("# ")]
    if run := _names_above_data(profile, names, data):
        following = next((i for i in data if i > run[-1]), 0)
        under_title = following and profile.is_years(rows[following])
        return int(indices[following if under_title else _best_of(profile, run)]), True

    first = _after_titles(profile, data) if data else full[0]
    row = rows[first]
    named = any(not re.search(r"(?i)\d|^(true|false)$", word) for word in profile.words(row))
    named = named and not profile.repeats_labels(row)
    if named or profile.is_years(row) or profile.is_series(row):
        return int(indices[first]), True
    while profile.follows(first) and _is_sparse(profile, rows[first - 1]):
        first -= 1
    # Too few names for the cells, as when decimal commas are not quoted, is an error to report.
    above = list(filter(None, rows[first - 1])) if profile.follows(first) else []
    if profile.separator == "," and len(above) > 1 and all(re.match(r"\w*$", c) for c in above):
        return int(indices[first - 1]), True
    return int(indices[first]), False


def _names_above_data(profile: GridProfile, names: list[int], data: list[int]) -> list[int]:
    """The last run of adjacent rows of words with no table above it.

    Export details such as "Rows, 150" can pass for data, but few do, and they are set apart.
    """
    rows = profile.rows
    for last in reversed(names):
        above = [i for i in data if i < last]
        if above and (len(above) > min(8, len(data) - len(above)) or rows[last] in rows[:last]):
            continue
        run = [last]
        while run[0] - 1 in names and profile.follows(run[0]):
            run.insert(0, run[0] - 1)
        if not above:
            return run
        has_header = above[0] - 1 in names and profile.follows(above[0])
        solid = sum(len(profile.values(rows[i])) > 1 and not profile.words(rows[i]) for i in above)
        is_table = has_header and (solid > 1 or len(profile.words(rows[last])) < 2)
        if not is_table and (not profile.follows(run[0]) or _are_details(profile, above)):
            return run
    return []


def _is_sparse(profile: GridProfile, row: list[str]) -> bool:
    if profile.words(row) or row[0].startswith("#") or row[0].endswith(":"):
        return False
    return bool(profile.values(row)) or profile.repeats_labels(row) or profile.is_full(row)


def _are_details(profile: GridProfile, above: list[int]) -> bool:
    """Whether these rows are "key, value" pairs rather than the table's own."""
    rows = (profile.rows[i] for i in above if not profile.rows[i][0].endswith(":"))
    return all(0 in profile.numeric and is_word(row[0]) and sum(map(bool, row)) < 3 for row in rows)


def _after_titles(profile: GridProfile, candidates: list[int]) -> int:
    """The first candidate, unless it is in a short block of narrower lines set off by a break."""
    for count, (before, after) in enumerate(pairwise(candidates[:9]), start=1):
        if profile.indices[after] - profile.indices[before] > after - before:
            widest = max(sum(map(bool, profile.rows[i])) for i in candidates[:count])
            if widest <= 2 and widest < sum(map(bool, profile.rows[after])):
                return after
    return candidates[0]


def _best_of(profile: GridProfile, run: list[int]) -> int:
    """Of adjacent rows of words, the one with the names: not groups above, nor units below."""
    # With one column of numbers, a word in it further down is more likely an error in the data.
    under_title = profile.extent == 1 and " " in profile.rows[run[0]][0]
    later_wins = len(profile.numeric) > 1 or under_title

    def rank(i: int) -> tuple[bool, int, int]:
        row = profile.rows[i]
        cells = without_label(row) if profile.aligned else list(filter(None, row))
        fit = -abs(len(cells) - profile.extent) if profile.aligned else len(set(cells))
        is_numbered = any(re.match(r"\W*\d|\w+ \d", word) for word in profile.words(row))
        is_aside = i > run[0] and (profile.is_units(row) or is_numbered)
        is_aside |= not profile.aligned and row[0].endswith(":")
        is_comment = row[0].startswith("#") and i < run[-1]
        return not (is_aside or is_comment), fit, i if later_wins else -i

    return max(run, key=rank)
