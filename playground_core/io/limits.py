"""How large a file may be, and the refusals that name each limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playground_core.io.notes import quote
from playground_core.validation.refusal import Refusal

MEGABYTE = 2**20
MAX_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 250 * MEGABYTE
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_LINE_BYTES = MEGABYTE
MAX_STRAY_QUOTES = 500_000
# Titles, headers and footers are not rows of the table.
SPARE_LINES = 1_000
# Before parsing: room for an empty line after each row, an index column and a trailing separator.
MAX_LINES = 2 * MAX_ROWS + SPARE_LINES
MAX_WIDTH = MAX_COLUMNS + 2
# Empty cells cost memory but hardly any bytes, so the size of a file does not bound them.
MAX_CELLS = 30_000_000
MAX_SHEET_CELLS = 5_500_000
ROW_TOO_LONG = "The file has a row that is longer than the limit of 1 MB a row. Check Separator."


def check(amount: int, limit: int, fault: str, advice: str, unit: str = "") -> None:
    if amount > limit:
        shown = f"{limit // MEGABYTE if unit == 'MB' else limit:,} {unit}".strip()
        raise Refusal(f"{fault} than the limit of {shown}. {advice}.")


def check_shape(rows: int, columns: int) -> None:
    check(rows, MAX_ROWS, "The table has more rows", "Keep a sample of them")
    check(columns, MAX_COLUMNS, "The table has more columns", "Keep the ones that you need")


def check_cells(count: int, limit: int) -> None:
    check(count, limit, "With its empty cells, the table spans more", "Keep a part of it", "cells")


def check_text(size: int) -> None:
    fault = "The workbook's shared text, counted once for each cell that shows it, comes to more"
    check(size, MAX_UNPACKED_BYTES // 2, fault, "Leave out the columns of long text", "MB")


def check_unpacked(size: int) -> None:
    check(size, MAX_BYTES, "The file unpacks to more", "Keep fewer rows or columns", "MB")


@contextmanager
def unless_damaged(message: str) -> Iterator[None]:
    """Turns whatever a format's library raises into a Refusal with this message."""
    try:
        yield
    except (Refusal, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Calamine's Rust is not an Exception
        raise Refusal(message) from error


def load(source: str | Path | bytes) -> bytes:
    """The file's bytes, of which no more than the limit are ever read."""
    if isinstance(path := source, str | Path):
        try:
            with open(path, "rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise Refusal(f"Cannot open {quote(Path(path).name)}: {error.strerror}.") from error
    if not isinstance(source, bytes | bytearray | memoryview):
        raise Refusal(f"A table is read from a path or bytes, not {type(source).__name__}.")
    check(len(source), MAX_BYTES, "The file is larger", "Keep fewer rows or columns", "MB")
    return bytes(source)
