"""Time trees and ensembles on tables with categories, against scikit-learn on one-hot columns.

Run with `python -m benchmarks.tables`. Prints Markdown, and exits with 1 if a target is missed.
"""

import argparse
import gc
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import compose, ensemble, pipeline, preprocessing, tree
from threadpoolctl import threadpool_limits

import playground_core
from benchmarks.core import SECONDS, print_table, timed, versions
from benchmarks.support import made_tables
from benchmarks.support.made_tables import mixed

TABLES: dict[str, Callable[[], tuple[pd.DataFrame, str]]] = {
    "Passengers": made_tables.passengers,
    "Customers": made_tables.customers,
    "Houses": made_tables.houses,
    "Census": made_tables.census,
    "10 classes": partial(mixed, 3000, (500, 50, 10, 2000), (2, 3, 4, 6, 8, 12, 20), 10),
    "300 categories": partial(mixed, 5000, (500, 50, 10), (300, 100, 40, 5)),
    "Numbers alone": partial(mixed, 5000, (5000, 500, 50, 10) * 3, ()),
}
# The classifier, the regressor, and the app's settings.
MODELS: dict[str, tuple[type, type | None, dict[str, int]]] = {
    "Tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, {}),
    "Forest": (
        ensemble.RandomForestClassifier,
        ensemble.RandomForestRegressor,
        {"n_estimators": 50},
    ),
    "Boosting": (
        ensemble.GradientBoostingClassifier,
        ensemble.GradientBoostingRegressor,
        {"n_estimators": 50},
    ),
    "AdaBoost": (ensemble.AdaBoostClassifier, None, {}),
}
# The largest allowed multiples of scikit-learn's time. A single tree's fit has no target.
MAX_FIT, MAX_PREDICT = 1.0, 1.2


def imputed(table: pd.DataFrame) -> pd.DataFrame:
    """Missing numbers become the median, and missing text a category of its own."""
    return table.fillna(table.median(numeric_only=True)).fillna("missing")


def one_hot_then(model: Any, X: pd.DataFrame) -> Any:
    if not (text := X.select_dtypes(exclude="number").columns.tolist()):
        return model
    # Its trees are faster on dense columns than on sparse ones.
    encoder = preprocessing.OneHotEncoder(sparse_output=False, dtype=np.float32)
    columns = compose.make_column_transformer((encoder, text), remainder="passthrough")
    return pipeline.make_pipeline(columns, model)


def shares(table: pd.DataFrame, target: str, name: str) -> tuple[float, float] | None:
    """Our time over scikit-learn's, to fit and to predict. Both start from the same data frame."""
    X, y = imputed(table.drop(columns=target)), table[target].to_numpy()
    classifier, regressor, params = MODELS[name]
    if (kind := regressor if y.dtype.kind == "f" else classifier) is None:
        return None
    ours = getattr(playground_core, kind.__name__)(random_state=0, **params)
    theirs = one_hot_then(kind(random_state=0, **params), X)
    runs: list[list[tuple[float, float]]] = []
    while np.sum(runs) < SECONDS:
        runs.append([timed(partial(m.fit, X, y), lambda m: m.predict(X)) for m in (ours, theirs)])
    return tuple(np.divide(*np.median(runs, axis=0)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=TABLES, help="a table; may be repeated")
    missed = []

    def row(label: str) -> list[str]:
        cells, (table, target) = [label], TABLES[label]()
        for name in MODELS:
            if (found := shares(table, target, name)) is None:
                cells.append("–")
                continue
            fit, predict = found
            missed.append(predict > MAX_PREDICT or (fit > MAX_FIT and name != "Tree"))
            cells.append(f"{fit:.2f}, {predict:.2f}" + (" (missed)" if missed[-1] else ""))
        return cells

    rows = map(row, parser.parse_args().only or TABLES)
    gc.freeze()
    with threadpool_limits(1):
        print(versions())
        print_table("Our time over scikit-learn's: fit, predict", ["Table", *MODELS], rows)
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())
