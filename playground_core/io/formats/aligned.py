"""Reads columns that are lined up with runs of spaces or of tabs."""

import re

import pyarrow.compute as pc

from playground_core.io.cells import is_value, is_word
from playground_core.io.formats.dialect import usual
from playground_core.io.notes import Notes

# Decoding removes this character, so it can stand between cells without ever being in one.
UNIT = "\x1f"
# Not 555 1234 or 020 7946 0018.
SEVERAL = re.compile(r"\S+  |\S*\.\S* |\S+ \S*\.|(?!0\d)\S+ (?!0\d)\S+ (?!0\d)")


def realign_tabs(text: bytes, lines: list[str], notes: Notes) -> bytes | None:
    """The text with one tab between cells, if it has doubled tabs, or spaces between numbers."""
    at = max(text.rfind(b"\t\t"), 0)  # the only doubled tab may lie below the sample
    late = text[text.rfind(b"\n", 0, at) + 1 : text.find(b"\n", at)].decode() if at else ""
    lines = [line for line in (lines if '"' in late else [*lines, late]) if "\t" in line] or [""]
    rows = [_cells(line) for line in lines]
    width = max(sum(map(bool, row)) for row in rows)
    spaced = sum(len(row) > line.count("\t") + 1 for row, line in zip(rows, lines, strict=True))
    is_spaced = 2 * spaced > len(rows) and width in (len(rows[0]), len(lines[0].split()))
    doubled = any(sum(map(bool, row)) == width and "" in row[:width] for row in rows)
    is_header = not any(map(is_value, rows[0])) and any(map(is_value, rows[-1]))
    # If all rows have as many tabs, an empty cell is a missing value, unless the header has one.
    is_uneven = len(set(map(len, rows))) > 1 or (is_header and "" in rows[0][1:width])
    # Missing values would not move about and yet leave each row with the same number of cells.
    shapes = {"".join("x" if cell else " " for cell in row) for row in rows}
    moves = len({(len(shape.strip()), shape.count("x")) for shape in shapes}) == 1 < len(shapes)
    aligns = is_spaced or (doubled and (is_uneven or moves))
    if doubled and not is_uneven:
        read, other = ("alignment", "tabs") if aligns else ("empty cells", "spaces")
        notes.add(f"Doubled tabs were read as {read}. If that is wrong, set Separator to {other}.")
    if not aligns:
        return None

    def realigned(line: str) -> str:
        cells = _cells(line) if is_spaced else line.split("\t")
        # Drop empty cells only if the row is complete without them. Otherwise they are missing.
        ways = (
            list(filter(str.strip, cells)),
            line.split() if is_spaced and line == lines[0] else [],
        )
        return "\t".join(next((way for way in ways if len(way) == width), cells))

    return "\n".join(map(realigned, text.decode().split("\n"))).encode()


def _cells(line: str) -> list[str]:
    """The line cut at its tabs, and at the spaces in a run that is mostly numbers."""
    cells = []
    for cell in map(str.strip, line.split("\t")):
        parts = cell.split() if SEVERAL.match(cell) and not is_value(cell) else []
        max_words = len(parts) / 2 if "  " in cell else 0
        cells += parts if parts and sum(map(is_word, parts)) <= max_words else [cell]
    return cells


def mark_separators(text: bytes, lines: list[str]) -> tuple[bytes, list[str]]:
    """Put `UNIT` between aligned cells. Single spaces stay if wider spaces separate the columns."""

    def fit(spacing: str) -> int:
        rows = [re.split(spacing, line.strip()) for line in lines]
        width = usual([len(row) for row in rows])
        whole = [row for row in rows if len(row) == width]
        joins_numbers = any(" " in cell and all(map(is_value, cell.split())) for cell in whole[-1])
        is_timed = any(":" in cell and is_value(cell) for cell in whole[-1])
        return 0 if width == 1 or (joins_numbers and not is_timed) else len(whole)

    spacing = max([r"[ \t]+", r"[ \t]{2,}|\t"], key=fit)
    whole = pc.replace_substring_regex([text], r"(?m)^[ \t]+|[ \t]+$", "")
    if b'"' in text:
        quoted_or_spacing = (
            rf'(?<![^ \t\n])("[^"\n]*+(?:""[^"\n]*+)*+")(?![^ \t\n])|{spacing}'.encode()
        )
        rows = whole[0].as_py().split(b"\n")
        marked = b"\n".join(
            re.sub(quoted_or_spacing, lambda found: found[1] or b"\x1f", row) for row in rows
        )
    else:
        marked = pc.replace_substring_regex(whole, spacing, UNIT)[0].as_py()
    return marked, [re.sub(spacing, UNIT, line.strip()) for line in lines]
