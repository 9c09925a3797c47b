"""Finds which rows under the table are totals or notes."""

import re

import numpy as np
import pyarrow as pa

from playground_core.io.cells import is_number, is_word
from playground_core.io.grid import Grid, among
from playground_core.io.notes import Notes
from playground_core.io.numbers import WITH_UNIT, read_numbers, split_unit
from playground_core.io.structure.header import GridProfile

MAX_ROWS = 100
TOTAL = re.compile(
    r"(?i)(grand |sub)?(total[se]?|sum(me)?|gesamt|mean|average|median|合[计計])\s*:?"
)
EVERYTHING = r"alle?|overall|ensemble|todos|итого|\w*totaa?l[et]?s?|\w*gesamt"
MAYBE_TOTAL = re.compile(rf"(?i)\b(?:{EVERYTHING}|sum|mean|average|avg)\b")
CAPTION = re.compile(r"(?i)©|(?:source|not[ea]|quelle|hinweis|f(?:ue|o)nte|bron|出典|注)s? ?[:：]")
FOOTNOTE = re.compile(r"[\[¹²³‡§]|\w\) |\d\.? [A-Z][a-z]")
NOTE = re.compile(r"(?i)[*#(†©]|(?:source|note|end)s?\b|.*:(?: |$)")


def count_footer(
    grid: Grid, body: np.ndarray, profile: GridProfile, keeps_totals: bool, notes: Notes
) -> int:
    end = len(body) - _count_wrapped_note(grid, body, profile)
    breaks = np.flatnonzero(np.diff(body) > 1) + 1
    # If most rows follow an empty line, an empty line does not mark the start of a footer.
    late = breaks[breaks > end - MAX_ROWS] if len(breaks) < end / 2 else breaks[:0]
    after_break = late.min(initial=end)
    usual_width = np.median(grid.widths[body[:after_break]]) if end else 0
    while end > max(1, len(body) - MAX_ROWS):
        row, odd = grid.row(body[end - 1]), grid.widths[body[end - 1]] != usual_width
        is_footer = _is_note(row, profile, end > after_break, odd)
        is_footer = is_footer or _is_cut_note(row, profile, grid.prose[body[end - 1]])
        if not (is_footer or keeps_totals):
            is_footer = _is_called_total(grid, row) or _is_total(grid, body[:end], profile, notes)
        if not is_footer:
            break
        end -= 1
    return len(body) - end


def _count_wrapped_note(grid: Grid, body: np.ndarray, profile: GridProfile) -> int:
    """How many of the last rows hold one note between them. Some may have only a word of it."""
    lone: list[list[str]] = []
    for at in body[:0:-1][:MAX_ROWS] if profile.filled > 2 else ():
        row, is_adjacent = grid.row(at), at + len(lone) == body[-1]
        if grid.filled[at] > 1 or not is_adjacent or not is_word(grid.text(at)):
            break
        lone.append(row)
    return len(lone) if any(_is_note(row, profile, False, False) for row in lone) else 0


def _is_called_total(grid: Grid, row: list[str]) -> bool:
    (position, label), *rest = [(position, cell) for position, cell in enumerate(row) if cell]
    is_total = bool(rest and TOTAL.fullmatch(label)) and not any(is_word(cell) for _, cell in rest)
    return is_total and among(grid.columns[position], [label]).sum() == 1  # it may be a grade


def _is_total(grid: Grid, body: np.ndarray, profile: GridProfile, notes: Notes) -> bool:
    """Whether the last row holds the sums of the others, or their means if its name says so."""
    row = grid.row(body[-1])
    labels = [at for at in range(len(row)) if at == 0 or at not in profile.numeric]
    new = [row[at] for at in labels if profile.counts[at][row[at]] < 2]
    named = any(MAYBE_TOTAL.search(label) and label.count(" ") < 6 for label in new)
    # This can happen by chance (1, 2, 3), so other names need more rows, and all columns to agree.
    expected = named or "" in new
    if not (expected or (0 not in profile.numeric and len(body) < 1000)):
        return False
    numbers = [at for at, cell in enumerate(row) if is_number(cell) or WITH_UNIT.fullmatch(cell)]
    found = [_summary(grid.columns[at].take(body), named, 2 if expected else 3) for at in numbers]
    if not expected:
        is_sum, is_sure = set(found) == {"sum"}, len(found) > 1 and len(body) > 4
        if is_sum and not is_sure:
            notes.add(
                f"Kept {grid.where(body[-1:])}, which may be a total. Footer rows can skip it."
            )
        return is_sum and is_sure
    # Beside its sums, a total may give a rate.
    return set(found) == {"mean"} or ("sum" in found and 2 * found.count("") <= len(found))


def _summary(cells: pa.Array, named: bool, min_rows: int) -> str:
    """Returns "sum" or "mean" if the last cell is that of the others, and otherwise ""."""
    for decimal in ".,":
        for part in cells[-1000:], cells:
            values = read_numbers(split_unit(part, [cells[-1].as_py()])[0], decimal).values
            last, rest = float(values[-1]), values[:-1][np.abs(values[:-1]) < 1e300]
            # A long column is read whole only if its end leaves a total possible.
            if len(part) == len(cells) or not (named or abs(last) > np.abs(rest).max(initial=0)):
                break
        if np.count_nonzero(rest) >= min_rows:
            rounding = abs(last) / 200
            if abs(rest.sum() - last) <= rounding and len(part) == len(cells):
                return "sum"
            if named and abs(rest.mean() - last) < min(rounding, np.ptp(rest) / 50):
                return "mean"
    return ""


def _is_cut_note(row: list[str], profile: GridProfile, is_prose: bool) -> bool:
    """Whether the row is a note whose own commas happen to make it fit the columns."""
    has_label = any(profile.counts[at][cell] > 1 for at, cell in enumerate(row) if is_word(cell))
    is_usual = 2 * sum(bool(NOTE.match(other[0])) for other in profile.rows) > len(profile.rows)
    is_marked = CAPTION.match(row[0]) or (is_prose and _reads_as_note(row[0], 0, profile))
    return bool(is_marked) and not (has_label or is_usual)


def _reads_as_note(text: str, position: int, profile: GridProfile) -> bool:
    is_wordy = text.count(" ") > np.median([row[position].count(" ") for row in profile.rows]) + 1
    return is_word(text) and bool(is_wordy or NOTE.match(text) or FOOTNOTE.match(text))


def _is_note(row: list[str], profile: GridProfile, after_break: bool, odd: bool) -> bool:
    first, text = next((position, cell) for position, cell in enumerate(row) if cell)
    if not is_word(text) or profile.repeats_labels(row):
        return False
    if profile.extent == 1:
        return bool(profile.numeric) and (after_break or bool(NOTE.match(text)))
    if profile.values(row) and profile.is_full(row) and not (odd and profile.aligned):
        return after_break and first in profile.numeric and sum(map(bool, row)) <= 2
    if profile.is_full(row) and not profile.words(row):
        return odd and (after_break or bool(NOTE.match(text)))
    alone, others = not profile.values(row), [other[first] for other in profile.rows]
    is_long = len(text) > 2 * np.median(list(map(len, others)))
    prose = bool(NOTE.match(text)) or (is_long and (text.endswith(".") or text.count(" ") > 3))
    prose |= _reads_as_note(text, first, profile)
    return after_break or (alone and (odd or prose or first in profile.numeric)) or (odd and prose)
