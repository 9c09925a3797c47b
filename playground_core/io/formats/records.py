"""Reads JSON records, as one list or as JSON Lines, into a grid of cells."""

import json
import re
from itertools import chain
from typing import Any

from playground_core.io import limits
from playground_core.io.formats.stored import as_columns, as_grid
from playground_core.io.grid import Grid
from playground_core.io.notes import Notes, quote, quoted
from playground_core.resources import budget
from playground_core.validation.refusal import Refusal

ASIDE = re.compile(rb"(?m)^[ \t]*+(?:```|//).*+")  # a code fence or a comment
START = re.compile(
    rb'(?:\s++|(?:```|//).*+)*+(?:\{\s*+["}]|\[\s*+[\[\]{]|\[[ \t]*+\n|\[.*\]\s*+\Z)'
)
# No string holds a raw line break, so this can only be the end of a record in JSON Lines.
RECORD_END = re.compile(rb"\}(?=[ \t]*+\n\s*+\{)")
NOT_RECORDS = (
    'The JSON is not a list of records such as [{"x": 1, "y": 2}, …], nor JSON Lines. Save it in '
    'one of those forms (in pandas, with orient="records"), or as CSV.'
)


def read_grid(text: bytes, notes: Notes) -> Grid:
    values = sum(map(text.count, (b",", b"[", b"{")))
    limits.check(values, limits.MAX_SHEET_CELLS, "The JSON has more", "Save it as CSV", "values")
    budget.reserve(3 * len(text) + 70 * values, "Save it as CSV.")
    with limits.unless_damaged("The JSON is damaged, or nested too deeply. Save it as CSV."):
        records = _records(text, notes)
        names = list(dict.fromkeys(chain.from_iterable(records)))
        if not names:
            raise Refusal("The table is empty.")
        limits.check_shape(len(records), len(names))
        limits.check_cells(len(records) * len(names), limits.MAX_SHEET_CELLS)
        if nested := dict.fromkeys(chain.from_iterable(map(_nested_names, records))):
            notes.add(f"The lists or objects in {quoted(nested)} were kept as text.")
        rows = (list(map(record.get, names)) for record in records)
        return as_grid(*as_columns(chain([names], rows), len(names)), is_named=True)


def _records(text: bytes, notes: Notes) -> list[dict[str, Any]]:
    try:
        found = json.loads(b"[%b]" % RECORD_END.sub(b"},", ASIDE.sub(b"", text).rstrip()))
    except json.JSONDecodeError as error:
        fault = f"The JSON is incomplete or damaged on line {error.lineno:,}."
        raise Refusal(f"{fault} Download or save it again.") from error
    if len(found) == 1 and isinstance(found[0], list):
        found = found[0]
    elif len(found) == 1 and _nested_names(found[0]):
        # A web service wraps its records in an object, beside details such as their count.
        lists = [name for name, value in found[0].items() if value and _are_records(value)]
        if len(lists) != 1:
            raise Refusal(NOT_RECORDS)
        notes.add(f"The records were read from {quote(lists[0])}.")
        found = found[0][lists[0]]
    if not _are_records(found):
        raise Refusal(NOT_RECORDS)
    return found


def _are_records(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _nested_names(record: dict[str, Any]) -> list[str]:
    return [name for name, value in record.items() if type(value) in (list, dict)]
