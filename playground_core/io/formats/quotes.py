"""Repairs stray quotes. A parser reads whole rows into a cell whose quote is never closed."""

import re

from playground_core.io import limits
from playground_core.io.notes import Notes

LONGEST_WRAPPED_CELL = 1_000


def mend_quotes(text: bytes, mark: str, notes: Notes) -> tuple[bytes, int]:
    """Make every quote either well formed or literal, and count the line breaks inside quotes."""
    if b'"' not in text:
        return text, 0
    sep = re.escape(mark)
    start, end = rf"(?<![^{sep}\n])", rf"(?= *+[{sep}\n])"
    # One match skips all the text that needs no repair. A quote inside a cell is already literal.
    harmless = re.compile(
        rf'(?:[^"]++|{start}"[^"\n]*+(?:""[^"\n]*+)*+"{end}|(?<=[^{sep}\n ])"++)*+'.encode()
    )
    well_formed = re.compile(rf'"[^"]*+(?:""[^"]*+)*+"{end}'.encode())
    # Such as "He said "hi", twice", where the inner quotes were not doubled.
    wrapped = re.compile(rf'"((?:[^"\n]*+(?<!{sep})"[^"\n]*+")+?[^"\n]*+)"{end}'.encode())
    rest_of_cell = re.compile(rf"[^{sep}\n]*+".encode())

    def end_of(pattern: re.Pattern[bytes], position: int) -> int:
        return found.end() if (found := pattern.match(text, position)) else position

    mended, at, inner_breaks, strays = bytearray(), 0, 0, list[int]()
    while (quote := end_of(harmless, at)) < len(text):
        before = text[at:quote].rstrip(b" ")
        if before[-1:] not in (b"", b"\n", mark.encode()):
            at, inside_cell = end_of(rest_of_cell, quote), at
            mended += text[inside_cell:at]
            continue
        at = end_of(well_formed, quote)
        if at > quote and not _swallows_rows(text, quote, at, mark):
            mended += before + text[quote:at]
            inner_breaks += text.count(b"\n", quote, at)
            continue
        found = mark == "," and wrapped.match(text, quote, quote + LONGEST_WRAPPED_CELL)
        at = found.end() if found else end_of(rest_of_cell, quote)
        cell = found[1] if found else text[quote:at]
        mended += before + b'"' + cell.replace(b'"', b'""') + b'"'
        strays.append(quote)
        limits.check(
            len(strays), limits.MAX_STRAY_QUOTES, "There are more stray quotes", "Check Separator"
        )
    if strays:
        line = text.count(b"\n", 0, strays[0]) + 1
        notes.add(f"Stray quotes were kept as part of the text (the first on line {line}).")
    return (b"".join([mended, text[at:]]) if at else text), inner_breaks


def _swallows_rows(text: bytes, start: int, stop: int, mark: str) -> bool:
    """Whether two quotes on different lines are unrelated: each line between is a whole row."""
    if text.find(b"\n", start, stop) < 0:
        return False
    first = text.rfind(b"\n", 0, start) + 1
    previous = text[text.rfind(b"\n", 0, max(first - 1, 0)) + 1 : first]
    lines = text[first : text.find(b"\n", stop)].split(b"\n")
    marks = previous.count(mark.encode())
    # A spreadsheet quotes a cell for its commas; in prose, a space follows them.
    is_prose = mark == "," and b", " in text[start:stop]
    return marks > 0 and not is_prose and all(line.count(mark.encode()) == marks for line in lines)
