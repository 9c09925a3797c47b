"""How large a file may be, and the refusals that name each limit."""

from playground_core.refusal import Refusal

MEGABYTE = 2**20
MAX_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 250 * MEGABYTE
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_LINE_BYTES = MEGABYTE
# Before parsing: room for an empty line after each row, an index column and a trailing separator.
MAX_LINES = 2 * MAX_ROWS + 1_000
MAX_WIDTH = MAX_COLUMNS + 2
# Empty cells cost memory but hardly any bytes, so the size of a file does not bound them.
MAX_CELLS = 30_000_000
MAX_SHEET_CELLS = 5_500_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(
            f"The file is larger than the limit of {MAX_BYTES // MEGABYTE} MB. "
            "Keep fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise Refusal(
            f"The table has more rows than the limit of {MAX_ROWS:,}. Keep a sample of them."
        )
    if columns > MAX_COLUMNS:
        raise Refusal(
            f"The table has more columns than the limit of {MAX_COLUMNS:,}. "
            "Keep the ones that you need."
        )


def check_extent(rows: int, columns: int, max_cells: int) -> None:
    """Refuse before parsing, while titles, empty rows and an index column still count."""
    if rows > MAX_LINES or columns > MAX_WIDTH or rows * columns > max_cells:
        check_shape(rows, columns)
        raise Refusal(
            f"The table spans more than the limit of {max_cells:,} cells, empty ones included. "
            "Keep fewer rows or columns."
        )


def check_line_lengths(text: bytes) -> None:
    starts = range(0, len(text), MAX_LINE_BYTES // 2)
    if any(text.find(b"\n", start, start + MAX_LINE_BYTES) < 0 for start in starts):
        raise row_too_long()


def row_too_long() -> Refusal:
    return Refusal(
        f"The file is not a table within the limits of {MAX_COLUMNS:,} columns and "
        f"{MAX_LINE_BYTES // MEGABYTE} MB a row."
    )
