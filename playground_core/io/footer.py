"""Which rows under the table are totals or notes."""

import re

import numpy as np

from playground_core.io.cells import is_number, is_word
from playground_core.io.grid import Grid, among
from playground_core.io.header import Profile
from playground_core.io.numbers import WITH_UNIT, read_numbers, split_unit

MOST_ROWS = 100
TOTAL = re.compile(
    r"(?i)(?:grand |sub)?(?:totals?|totale|sum|summe|gesamt|mean|average|median|合计|合計)\s*:?"
)
MAYBE_TOTAL = re.compile(r"(?i)\b(?:all|overall|\w*totale?s?|sum|\w*gesamt|mean|average|avg)\b")
FOOTNOTE = re.compile(r"[\[¹²³‡§]|\w\) |\d\.? [A-Z][a-z]")
NOTE = re.compile(r"(?i)[*#(†©]|(?:source|note|end)s?\b|.*:(?: |$)")


def count_footer(grid: Grid, body: np.ndarray, profile: Profile) -> int:
    end = len(body)
    breaks = np.flatnonzero(np.diff(body) > 1) + 1
    # Where most rows follow an empty one, a break sets nothing off.
    late = breaks[breaks > end - MOST_ROWS] if len(breaks) < end / 2 else breaks[:0]
    set_off = late.min(initial=end)
    usual_width = np.median(grid.widths[body[:set_off]]) if end else 0
    while end > max(1, len(body) - MOST_ROWS):
        row, odd = grid.row(body[end - 1]), grid.widths[body[end - 1]] != usual_width
        is_footer = _is_called_total(grid, row) or _is_note(row, profile, end > set_off, odd)
        if not (is_footer or _sums_up(grid, body[:end], profile)):
            break
        end -= 1
    return len(body) - end


def _is_called_total(grid: Grid, row: list[str]) -> bool:
    (position, label), *rest = [(position, cell) for position, cell in enumerate(row) if cell]
    is_total = bool(rest and TOTAL.fullmatch(label)) and not any(is_word(cell) for _, cell in rest)
    return is_total and among(grid.columns[position], [label]).sum() == 1  # it may be a grade


def _sums_up(grid: Grid, body: np.ndarray, profile: Profile) -> bool:
    """Whether the last row holds the sums of the others, or their means if its name says so."""
    row = grid.row(body[-1])
    unique = [cell for cell, seen in zip(row, profile.counts, strict=True) if seen[cell] < 2]
    labels = [at for at in range(len(row)) if at == 0 or at not in profile.numeric]
    named = any(map(MAYBE_TOTAL.search, unique))
    # Chance can do the same (1, 2, 3), so any other name needs more rows, and all columns to agree.
    expected = named or any(not row[at] and profile.counts[at][""] < 2 for at in labels)
    if profile.as_version_1 or not (expected or (0 not in profile.numeric and len(body) < 1000)):
        return False

    def agrees(position: int, decimal: str) -> bool:
        cells, _ = split_unit(grid.columns[position].take(body), [row[position]])
        *rest, last = read_numbers(cells, decimal).values.tolist()
        rest = [value for value in rest if value == value]
        totals = [sum(rest), *([sum(rest) / len(rest)] if named and rest else [])]
        close = any(abs(total - last) <= abs(last) / 200 for total in totals)  # each was rounded
        return close and sum(map(bool, rest)) >= (2 if expected else 4)

    amounts = [at for at, cell in enumerate(row) if is_number(cell) or WITH_UNIT.fullmatch(cell)]
    agree = [agrees(at, ".") or agrees(at, ",") for at in amounts]
    # Beside its sums, a total may give a rate.
    return 2 * sum(agree) >= max(len(agree), 1) if expected else len(agree) > 1 and all(agree)


def _is_note(row: list[str], profile: Profile, set_off: bool, odd: bool) -> bool:
    first = next(position for position, cell in enumerate(row) if cell)
    text = row[first]
    if not is_word(text) or profile.repeats_labels(row):
        return False
    if profile.reach == 1:
        return bool(profile.numeric) and (set_off or bool(NOTE.match(text)))
    if profile.values(row) and profile.is_full(row) and not (odd and profile.aligned):
        return set_off and first in profile.numeric and sum(map(bool, row)) <= 2
    if profile.is_full(row) and not profile.words(row):
        return odd and (set_off or bool(NOTE.match(text)))
    alone, others = not profile.values(row), [other[first] for other in profile.rows]
    is_long = len(text) > 2 * np.median(list(map(len, others)))
    prose = bool(NOTE.match(text)) or (is_long and (text.endswith(".") or text.count(" ") > 3))
    is_wordy = text.count(" ") > np.median([other.count(" ") for other in others]) + 1
    prose |= not profile.as_version_1 and (is_wordy or bool(FOOTNOTE.match(text)))
    return set_off or (alone and (odd or prose or first in profile.numeric)) or (odd and prose)
