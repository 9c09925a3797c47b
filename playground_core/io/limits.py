"""How large a file may be, and the refusals that name each limit."""

MEGABYTE = 2**20
MAX_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 250 * MEGABYTE
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
# Empty cells cost memory but hardly any bytes, so the size of a file does not bound them.
MAX_CELLS = 30_000_000
MAX_SHEET_CELLS = 5_500_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"The file is larger than the limit of {MAX_BYTES // MEGABYTE} MB. "
            "Keep fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise ValueError(
            f"The table has {rows:,} rows, and the limit is {MAX_ROWS:,}. Keep a sample of them."
        )
    if columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep the ones that you need."
        )


def check_extent(rows: int, columns: int, max_cells: int) -> None:
    """Refuse before parsing, while titles, empty rows and an index column still count."""
    check_shape(
        rows if rows > 2 * MAX_ROWS + 1_000 else 0, columns if columns > MAX_COLUMNS + 2 else 0
    )
    if rows * columns > max_cells:
        check_shape(rows, columns)
        raise ValueError(
            f"The table spans {rows:,} rows by {columns:,} columns, and the limit is "
            f"{max_cells:,} cells, empty ones included. Keep fewer rows or columns."
        )
