"""How a link names a cell of an uploaded file: by its row number, and never by its value."""

import re

import numpy as np

from playground_core.validation.checks import Floats

REFERENCE = re.compile(r"@row([1-9]\d{0,6})")


def reference_to(position: int) -> str:
    """Rows are numbered from 1, as they are on screen."""
    return f"@row{position + 1}"


def referenced_row(text: object) -> int | None:
    """The position in the table that `text` refers to, or None if it is not a reference."""
    match = REFERENCE.fullmatch(text) if isinstance(text, str) else None
    return int(match[1]) - 1 if match else None


def row_with(values: Floats, value: float, preferred: int | None = None) -> int | None:
    """The position of a row that has this value: `preferred` if it does, or else the first."""
    rows = np.flatnonzero(values == value)
    if not len(rows):
        return None
    return preferred if preferred in rows else int(rows[0])
