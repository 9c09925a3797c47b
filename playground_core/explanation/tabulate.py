"""Sums over a table's rows. A small table shows every row, and a large one its first few."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from playground_core.explanation.arithmetic import Expression, number, total
from playground_core.explanation.calculation import Names
from playground_core.explanation.phrases import counted
from playground_core.numerics.noise import NOISE
from playground_core.validation.checks import Floats

# A table of up to this many rows can be calculated by hand. A longer one shows its first few.
SMALL_TABLE, FIRST_ROWS = 20, 6
# The features, classes or clusters that get a column each.
MAX_COLUMNS = 4

Column = tuple[str, Iterable[Any]]


def shown_rows(count: int) -> range:
    return range(count if count <= SMALL_TABLE else FIRST_ROWS)


def table_of(*columns: Column) -> dict[str, list[Any]]:
    """The columns by heading. A repeated heading gains a space, so that no column is lost."""
    table: dict[str, list[Any]] = {}
    for heading, cells in columns:
        while heading in table:
            heading += " "
        table[heading] = list(cells)
    return table


def row_numbers(names: Names, rows: Iterable[int]) -> Column:
    return "Row", [names.row(row) for row in rows]


def row_total(values: Floats, term: Callable[[int], Expression | float]) -> Expression:
    """The sum of `values`: the shown rows are written out by `term`, and the rest as one number."""
    shown = shown_rows(len(values))
    rest = [float(np.sum(values[len(shown) :]))] if len(shown) < len(values) else []
    # Every row adds to the rounding error.
    return replace(total([*map(term, shown), *rest]), noise=NOISE * len(values))


def row_products(first: Floats, second: Floats) -> Expression:
    """Σ first × second"""
    return row_total(first * second, lambda i: number(first[i]) * second[i])


def row_mean(values: Floats) -> Expression:
    return row_total(values, values.item) / len(values)


def squared_deviations(values: Floats, mean: float) -> Expression:
    """Σ (x − mean)²"""
    return row_total((values - mean) ** 2, lambda i: (number(values[i]) - mean) ** 2)


def rows_remark(count: int) -> str:
    if count <= SMALL_TABLE:
        return ""
    return (
        f"The first {FIRST_ROWS} of {count:,} rows are written out. In a sum, one last term "
        "stands for the rest."
    )


def likewise(shown: int, count: int, noun: str, plural: str | None = None) -> str:
    return (
        f"Likewise for the other {counted(count - shown, noun, plural)}." if count > shown else ""
    )


def values_of(cells: Sequence[Expression]) -> list[float]:
    return [cell.value for cell in cells]
