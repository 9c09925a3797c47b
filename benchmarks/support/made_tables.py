"""Random tables shaped like well-known real ones: numbers, categories and missing values.

Each function returns the table and the name of its target. The same seed gives the same table.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.random import Generator

from playground_core.validation.checks import Floats

TARGET = "target"
# Up to this many columns of each kind bear on the target.
N_INFORMATIVE = 6


def mixed(
    n_rows: int,
    n_values: Sequence[int],
    n_categories: Sequence[int],
    n_classes: int = 2,
    missing: float = 0.05,
    seed: int = 0,
) -> tuple[pd.DataFrame, str]:
    """A numeric column for each of `n_values`, and a text column for each of `n_categories`.

    Both give the most distinct values in a column. Every fifth column lacks the share `missing` of
    its cells. With `n_classes=0` the target is numeric.
    """
    rng = np.random.default_rng(seed)
    # Real columns are correlated, so all of them depend on one hidden value.
    hidden, signal = rng.normal(size=n_rows), np.zeros(n_rows)
    columns = {}
    for index, count in enumerate(n_values):
        values = _related(rng, hidden)
        columns[f"number_{index}"] = np.clip((values + 3) / 6 * count, 0, count - 1).round()
        if index < N_INFORMATIVE:
            signal += (values if index % 2 else np.abs(values)) / (1 + index)
    for index, count in enumerate(n_categories):
        # A few categories are common and the rest are rare, as in Zipf's law.
        chances = 1 / np.arange(1, count + 1)
        quantiles = _related(rng, hidden).argsort().argsort() / n_rows
        codes = (chances.cumsum() / chances.sum()).searchsorted(quantiles)
        names = np.array([f"kind {code}" for code in rng.permutation(count)])
        columns[f"category_{index}"] = names[codes]
        if index < N_INFORMATIVE:
            signal += rng.normal(size=count)[codes] / (1 + index)

    table = pd.DataFrame(columns)
    for name in table.columns[::5]:
        table[name] = table[name].mask(rng.random(n_rows) < missing)
    signal = signal / signal.std() + 0.5 * rng.normal(size=n_rows)
    if not n_classes:
        return table.assign(**{TARGET: (180_000 * np.exp(0.3 * signal)).round()}), TARGET
    cuts = [0.7] if n_classes == 2 else np.arange(1, n_classes) / n_classes
    labels = np.quantile(signal, cuts).searchsorted(signal)
    return table.assign(**{TARGET: [f"class {label}" for label in labels]}), TARGET


def _related(rng: Generator, hidden: Floats) -> Floats:
    return 0.5 * hidden + 0.87 * rng.normal(size=len(hidden))


def passengers(seed: int = 0) -> tuple[pd.DataFrame, str]:
    """Like the Titanic's: 891 rows, 5 numeric and 2 text columns, and two classes."""
    return mixed(891, (88, 3, 7, 7, 248), (2, 3), missing=0.2, seed=seed)


def customers(seed: int = 0) -> tuple[pd.DataFrame, str]:
    """Like Telco's churn: 7,043 rows, 4 numeric and 15 text columns, and two classes."""
    return mixed(7043, (73, 1585, 6531, 2), (3,) * 9 + (2,) * 5 + (4,), missing=0.002, seed=seed)


def houses(seed: int = 0) -> tuple[pd.DataFrame, str]:
    """Like Ames's house prices: 1,460 rows, 36 numeric and 43 text columns; a numeric target."""
    n_values = (860, 10, 1070, 110, 720, 5, 440, 4, 15, 60, 330, 3) * 3
    n_categories = (25, 4, 5, 15, 16, 9, 9, 8, 8, 8, 7) + (6, 5, 4, 6, 5, 4, 3, 2) * 4
    return mixed(1460, n_values, n_categories, n_classes=0, missing=0.06, seed=seed)


def census(seed: int = 0) -> tuple[pd.DataFrame, str]:
    """Like the Adult census: 32,561 rows, 6 numeric and 8 text columns, and two classes."""
    return mixed(32_561, (73, 21_648, 16, 119, 92, 94), (9, 16, 7, 15, 6, 5, 2, 42), seed=seed)
