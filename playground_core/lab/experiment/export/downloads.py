"""Writes tables as CSV that a spreadsheet opens correctly, and never runs as formulas."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.tables.table import as_text
from playground_core.resources import progress
from playground_core.validation.checks import Array, Ints

# A spreadsheet would run such a text as a formula, so it gets an apostrophe. So does one that
# seems to have had it already, so that taking one off always gives the text back. Signs alone, and
# a signed number or sum of money, can't run.
FORMULA = re.compile(
    r"'*(?:[\t\r\n]| *[=@]| *(?!(?:[-+/]+|[-+][$€£¥]?[0-9., ]+(?:[eE][-+]?[0-9]+)?[%$€£¥]?)$)[-+])"
)
# Without this mark, Excel takes UTF-8 for the computer's own code page.
BYTE_ORDER_MARK = "\ufeff"
_ROWS_AT_ONCE = 2000

Named = tuple[str, Array]


def to_csv(columns: Iterable[Named], rows: Ints, decimal: str = ".") -> Iterator[str]:
    """Yields the CSV in pieces, since one text would take several times the table's memory."""
    names, cells = zip(*columns, strict=True)
    text = io.StringIO()
    text.write(BYTE_ORDER_MARK)
    # Spreadsheets that write decimal commas expect semicolons.
    writer = csv.writer(text, delimiter=";" if decimal == "," else ",")
    writer.writerow(map(_safe, names))
    blocks = np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE)
    for done, block in enumerate(blocks, 1):
        safe = ([_safe(cell, decimal) for cell in column[block].tolist()] for column in cells)
        writer.writerows(zip(*safe, strict=True))
        yield text.getvalue()
        text.seek(0)
        text.truncate()
        progress.checkpoint(done / len(blocks))


def _safe(cell: Any, decimal: str = ".") -> Any:
    if isinstance(cell, str):
        return "'" + cell if FORMULA.match(cell) else cell
    if isinstance(cell, float):
        return "" if math.isnan(cell) else as_text(cell).replace(".", decimal)
    return cell


def data_csv(dataset: Dataset) -> Iterator[str]:
    """The features as the model gets them, the target, and each row's set."""
    columns = [(column.title, column.cells()) for column in dataset.as_given.features]
    if dataset.target is not None:
        columns.append((dataset.target.title, dataset.y))
    return to_csv([*columns, ("set", set_names(dataset))], np.arange(len(dataset)))


def set_names(dataset: Dataset) -> Array:
    return np.where(np.isin(np.arange(len(dataset)), dataset.test), "test", "train")
