"""Reads Weka's ARFF format, which is comma-separated text under a list of its columns."""

import re
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io.grid import Grid, among
from playground_core.io.notes import quote
from playground_core.validation.refusal import Refusal

START = re.compile(rb"(?i)(?:\s++|%.*+)*+@(?:relation|attribute)\s")
QUOTED = rb"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
ATTRIBUTE = re.compile(
    rb"(?im)^[ \t]*+@attribute\s++(%b|[^\s{]++)\s*+(\w*)[ \t]*+(%b|[^%%\n]*)" % (QUOTED, QUOTED)
)
QUOTE_OR_COMMENT = re.compile(rb"(?<![^,\s])(" + QUOTED + rb")|%.*")
TYPES = {b"numeric": "number", b"real": "number", b"integer": "number", b"date": "date"}
# Decoding removes this character, so it can stand for a line break until the rows are split.
LINE_BREAK = "\x1a"
ESCAPES = {"n": LINE_BREAK, "r": LINE_BREAK, "r\\n": LINE_BREAK, "t": "\t"}
ESCAPE = re.compile(r"""\\(r\\n|[nrt\\'"%]|u(?![dD][89a-fA-F]|00[01])[0-9a-fA-F]{4})""")
# The letters of Java's date formats, the longest first.
DATE_CODES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "EEE": "%a"}
DATE_CODES |= {"M": "%m", "d": "%d", "D": "%j", "H": "%H", "h": "%I", "m": "%M", "s": "%S"}
DATE_CODES |= {"S": "%f", "a": "%p", "Z": "%z", "X": "%z", "z": "%Z"}


@dataclass
class Arff:
    csv: bytes  # with a header, and each row on its own line of the file
    separator: str
    header_row: int
    types: list[str]
    date_formats: list[str]

    def declare(self, grid: Grid) -> None:
        """Gives the grid the declared names and types, and rewrites its dates as ISO dates."""
        grid.header_row, grid.types = self.header_row, dict(enumerate(self.types))
        is_data = grid.lines > self.header_row
        for at, (kind, layout) in enumerate(zip(self.types, self.date_formats, strict=True)):
            if at < len(grid.columns):
                cells = pc.replace_substring(grid.columns[at], LINE_BREAK, "\n")
                if kind == "date" and layout:
                    known = is_data & ~among(cells, ["", "?"])
                    cells = pc.replace_with_mask(cells, known, _as_iso(cells.filter(known), layout))
                grid.columns[at] = cells


def parse(text: bytes) -> Arff:
    head, *body = re.split(rb"(?im)^[ \t]*+@data\b.*", text, maxsplit=1)
    declared = ATTRIBUTE.findall(head)
    if not body or not declared:
        raise Refusal("The ARFF file lacks @attribute or @data. Save it as CSV.")
    names, kinds, layouts = zip(*declared, strict=True)
    data = b"".join(map(_requoted, body[0].splitlines(keepends=True)))
    unreadable = {
        "relational attributes": b"relational" in map(bytes.lower, kinds),
        "sparse rows": re.search(rb"(?m)^[ \t]*+\{", data),
        "weighted rows": re.search(rb"(?m)\{[-+\d.eE ]++\}[ \t]*+$", data),
    }
    for what in filter(unreadable.get, unreadable):
        raise Refusal(f"The ARFF file has {what}, which can't be read. Save it as CSV.")
    mark = b"," if b"," in re.sub(QUOTED, b"", data[:9999]) or len(names) == 1 else b" "
    above = head.count(b"\n")
    csv = b"\n" * above + mark.join(map(_requoted, names)) + data
    types = [TYPES.get(kind.lower(), "text") for kind in kinds]
    formats = [re.sub(r"""^(['"])(.*)\1$""", r"\2", layout.decode().strip()) for layout in layouts]
    return Arff(csv, mark.decode(), above + 1, types, formats)


def _requoted(line: bytes) -> bytes:
    is_plain = not re.search(rb'["%\\]', line)
    return line.replace(b"'", b'"') if is_plain else QUOTE_OR_COMMENT.sub(_as_csv, line)


def _as_csv(found: re.Match[bytes]) -> bytes:
    """A quoted value with CSV's quotes, or nothing for a comment."""
    if not found[1]:
        return b""
    value = ESCAPE.sub(_unescaped, found[1][1:-1].decode())
    return b'"' + value.replace('"', '""').encode() + b'"'


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if code.startswith("u") else ESCAPES.get(code, code)


def _as_iso(cells: pa.Array, declared: str) -> pa.Array:
    def code(part: re.Match[str]) -> str:
        return part[1] or DATE_CODES.get(part[0]) or DATE_CODES.get(part[2], part[0])

    layout = re.sub(r"'([^']+)'|([A-Za-z])\2*", code, declared.replace("\\", ""))
    try:
        dates = pd.to_datetime(cells.to_pylist(), format=layout, utc=True)
    except (ValueError, re.error) as error:
        fault = f"The ARFF file has dates that don't fit their declared format {quote(declared)}."
        raise Refusal(f"{fault} Correct the dates or the format.") from error
    return pa.array(dates.tz_localize(None)).cast(pa.string())
