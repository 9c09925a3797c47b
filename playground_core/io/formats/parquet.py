"""Reads a Parquet file into a grid of cells. It is measured as text, a column at a time."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io import limits
from playground_core.io.formats.stored import as_grid
from playground_core.io.grid import Grid, mask
from playground_core.io.notes import Notes, quoted
from playground_core.resources import budget
from playground_core.validation.refusal import Refusal

START = re.compile(rb"PAR1[\x00-\x1f]")
DAMAGED = "The Parquet file is damaged, encrypted or delta-encoded. Save it again, or as CSV."
INDEX = re.compile(r"^__index_level_\d+__$")  # pandas' row labels, which it writes last
NUMBER = re.compile(r"u?int\d|halffloat|float|double|decimal")
PLAIN = re.compile(rf"{NUMBER.pattern}|bool|date|time|null|(large_)?string|dictionary")


def read_grid(raw: bytes, notes: Notes) -> Grid:
    from pyarrow.parquet import ParquetFile

    with limits.unless_damaged(DAMAGED):
        file = ParquetFile(pa.BufferReader(raw))
        schema, about = file.schema_arrow, file.metadata
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        rows = sum(group.num_rows for group in groups)
        limits.check_shape(rows, len(schema))
        limits.check_cells(cells := rows * len(schema), limits.MAX_CELLS)
        limits.check_unpacked(packed := sum(group.total_byte_size for group in groups))
        names = [field.name for field in schema if PLAIN.match(str(field.type))]
        if others := [name for name in schema.names if name not in names]:
            notes.add(f"Left out {quoted(others)}, as lists, bytes and durations can't be read.")
        if not (rows and names):
            raise Refusal("The Parquet file has no rows, or no columns of numbers, dates or text.")
        # As a dictionary, a text that many rows share is not copied before it is measured.
        file = ParquetFile(pa.BufferReader(raw), metadata=about, read_dictionary=names)
    budget.reserve(2 * packed + 16 * cells, advice := "Keep fewer rows or columns.")
    columns, stored, size = [], [], cells
    for name in sorted(names, key=lambda name: not INDEX.match(name)):
        with limits.unless_damaged(DAMAGED):
            values = file.read([name], use_threads=False)[name]
            size += sum(map(_text_size, values.chunks))
        limits.check_unpacked(size)
        budget.reserve(2 * packed + 3 * size + 16 * cells, advice)
        with limits.unless_damaged(DAMAGED):
            text = pc.utf8_trim_whitespace(values.cast(pa.string())).fill_null("")
            text.validate(full=True)
        columns.append(pa.concat_arrays([pa.array([INDEX.sub("", name).strip()]), *text.chunks]))
        is_number = bool(NUMBER.match(str(values.type)))
        stored.append(np.r_[False, is_number & mask(pc.match_substring_regex(text, r"\d"))])
    return as_grid(columns, stored, is_named=True)


def _text_size(values: pa.Array) -> int:
    if isinstance(values, pa.DictionaryArray):
        lengths = pc.binary_length(values.dictionary.cast(pa.string())).take(values.indices)
    else:
        lengths = pc.binary_length(values.cast(pa.string()))
    return pc.sum(lengths, min_count=0).as_py()
