"""The data that a model accepts, and the memory that it needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from playground_core.lab.catalogue.controls import Params


def table_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """Peak bytes for a simple model: several copies of the table and of the predictions."""
    cells = rows * inputs
    # Predictions and plots copy at most about a million cells at a time.
    return 8 * (7 * cells + 5 * min(cells, 1_000_000) + 6 * rows * classes)


def pairs_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """Peak bytes for a model that also computes distances or kernel values, in blocks."""
    return table_memory(model, rows, inputs, classes) + min(12 * rows**2, 40_000_000)


def hessian_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """Peak bytes for a model that also builds a square matrix of its weights, if they are few."""
    return table_memory(model, rows, inputs, classes) + 48 * min(inputs * classes, 700) ** 2


def category_memory(rows: int, categories: int) -> int:
    """The extra bytes for counting each category in each node or class, a batch at a time."""
    return min(200 * rows * categories, 12_000_000)


@dataclass(frozen=True)
class Inputs:
    """The data that a model accepts, and how it must be prepared."""

    # "mixed" takes text columns as they are; "categories" needs numbers cut into bins.
    kind: Literal["numbers", "mixed", "categories", "counts"] = "numbers"
    max_rows: int = 5000
    needs_scaling: bool = True
    # It needs no scaling, but the effect of its regularisation depends on the features' units.
    has_scaled_penalty: bool = False
    # It can't learn from unscaled values that are larger than this.
    largest_value: float = math.inf
    reads_text: bool = False
    # Whether it takes a distance matrix, as `metric="precomputed"`.
    reads_distances: bool = False
    # Whether it takes missing values: always, or only when asked to by `skip_missing`.
    takes_missing: bool = False
    can_skip_missing: bool = False
    takes_powers: bool = True
    # The id of the model that replaces it on a table with categorical or yes-or-no columns.
    with_categories: str = ""
    # Whether it has no penalty with these parameters, so that categories need a reference level.
    is_unpenalised: Callable[[Params], bool] = lambda params: False
    # Which category is the reference. An unseen category counts as the reference.
    reference: Literal["first", "commonest"] = "first"
    # The peak bytes needed to fit and view it, from the model and its rows, inputs and classes.
    memory: Callable[[Any, int, int, int], int] = table_memory
    # The extra bytes needed when there are missing values, from the rows and classes.
    missing_memory: Callable[[int, int], int] = lambda rows, classes: 0
