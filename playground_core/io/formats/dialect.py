"""Finds which character separates the cells."""

import re
from collections import Counter
from itertools import pairwise

import clevercsv

from playground_core.io.cells import is_date, is_number, is_value

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
SAMPLE_LINES = 300
SAMPLE_BYTES = 2**19
QUOTED = re.compile(r'(?<![^,;\t| \n])"(?:[^"]|"")*+"(?![^,;\t| \n])')
# A code fence, or a line of dashes under a header.
DECORATION = re.compile(r" *(?:```\w*|[-=+|: ]*[-=]{3}[-=+|: ]*) *")


def sample_lines(text: bytes) -> list[str]:
    """The first lines that may hold cells, with each quoted cell reduced to a letter or a 0."""
    start = text[: text.find(b"\n", SAMPLE_BYTES) + 1 or None].decode(errors="ignore")
    masked = QUOTED.sub(lambda cell: "0" if is_value(cell[0][1:-1]) else "q", start)
    lines = [line for line in masked.split("\n") if line.strip() and not DECORATION.fullmatch(line)]
    return ([line for line in lines if not line.startswith(("#", "%"))] or lines)[:SAMPLE_LINES]


def split(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]


def usual(widths: list[int]) -> int:
    """The commonest width. Later lines count for more, since titles come first."""
    votes: Counter[int] = Counter()
    for position, width in enumerate(widths):
        votes[width] += len(widths) + position
    return votes.most_common(1)[0][0] if votes else 1


def find_separator(lines: list[str]) -> str | None:
    """The separator, or None for a single column.

    CleverCSV always returns a separator, so it is offered only those that split the lines evenly.
    """
    candidates = [mark for mark in SEPARATORS if mark != " " and _splits_most(lines, mark)]
    spaced = _is_spaced(lines)
    rivals = [*candidates[1:], " "] if spaced else candidates[1:]
    if "," in candidates and _commas_are_in_numbers(lines, rivals):
        candidates.remove(",")
    evenness = {mark: _evenness(lines, mark) for mark in candidates}
    best = max(evenness.values(), default=0)
    if spaced and (not candidates or (best <= 0.5 and _evenness(lines, " ") > 0.8)):
        return " "
    # Commas in free text split lines unevenly.
    candidates = [mark for mark in candidates if evenness[mark] >= best - 1e-9]
    if len(candidates) < 2:
        return candidates[0] if candidates else None
    sample = "\n".join(line[:500] for line in lines[:40])
    dialect = clevercsv.Sniffer().sniff(re.sub(r"['\"~\\]", "", sample), delimiters=candidates)
    return dialect.delimiter if dialect and dialect.delimiter in candidates else candidates[-1]


def _evenness(lines: list[str], separator: str) -> float:
    widths = [len(split(line, separator)) for line in lines if separator in line]
    return widths.count(usual(widths)) / len(lines)


def _splits_most(lines: list[str], separator: str) -> bool:
    holding = [line for line in lines if separator in line]
    if not holding:
        return False
    # One column of sentences or of "Surname, Name": a space follows every comma.
    prose = separator == "," and "," not in lines[0] and not re.search(r",\S", "\n".join(holding))
    if prose and not any(map(is_value, split(holding[-1], ","))):
        return _evenness(lines, ",") > 0.5 and len(split(holding[-1], ",")) > 2
    # Three even rows with numbers or dates will do, as titles and notes may outnumber them.
    rows = (split(line, separator) for line in lines)
    return len(holding) >= len(lines) / 2 or any(
        len(a) == len(b) == len(c) > 1 and any(map(is_value, b)) and any(map(is_value, c))
        for (a, b), (_, c) in pairwise(pairwise(rows))
    )


def _commas_are_in_numbers(lines: list[str], rivals: list[str]) -> bool:
    """Whether 1,5 is one number rather than two cells."""
    for rival in rivals:
        width = usual([len(split(line, rival)) for line in lines])
        rows = [cells for line in lines if len(cells := split(line, rival)) == width]
        with_comma = [cell for row in rows[rival != " " :] for cell in row if "," in cell]
        if with_comma and all(map(is_number, with_comma)):
            return True
    first = next((i for i, line in enumerate(lines) if is_number(line.strip())), None)
    if first is None:
        return all(is_date(line.strip()) for line in lines[1:]) and "," not in lines[0]
    all_numbers = all(is_number(line.strip()) for line in lines[first:] if "," in line)
    return all_numbers and any("," not in line for line in lines[max(first - 1, 0) : first + 1])


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces separate columns, rather than the words of one column."""
    rows = [line.split() for line in lines]
    has_wide_space = [bool(re.search(r"\S {2,}\S", line)) for line in lines]
    if sum(has_wide_space) > len(lines) / 2:
        return has_wide_space[0] or any(is_value(word) for row in rows[-5:] for word in row)
    width = usual([len(row) for row in rows])
    body = [row for row in rows if len(row) == width]
    if width < 2 or len(body) <= len(rows) / 2 or is_date(" ".join(body[-1])):
        return False
    if len(rows[0]) == 1 and any(map(is_value, body[0])):
        return False
    numeric = any(sum(map(is_value, cells)) > len(body) / 2 for cells in zip(*body, strict=True))
    return numeric or len(body) == len(rows)
