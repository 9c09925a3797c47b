"""What a column of text costs, and how long large files take to open.

Run with `python -m benchmarks.wide_tables`. Times are processor seconds.
"""

import time
import timeit
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.model_selection import cross_val_score
from playground_core.naive_bayes import MixedNB
from tests.experiments import on_table
from tests.lab.app import App

timed = partial(timeit.repeat, timer=time.process_time, number=1, repeat=5)


def digits(n_rows: int, n_columns: int, has_text: bool = True) -> pd.DataFrame:
    values = np.random.default_rng(0).integers(10, size=(n_rows, n_columns))
    table = pd.DataFrame(values).add_prefix("c")
    town = np.array(list("pqrs"))[values[:, 1] % 4] if has_text else values[:, 1] % 4
    return table.assign(town=town, label=np.where(values[:, 0] + values[:, 2] > 9, "a", "b"))


def fit_and_predict(model: str, table: pd.DataFrame) -> float:
    settings = {"model": model, "data.extra": tuple(table.columns[2:-1])}
    recipe, dataset = on_table(table.to_dict("list"), "classify", settings)
    return min(timed(lambda: fit_model(recipe, dataset).responses))


def cross_validate(table: pd.DataFrame) -> float:
    return min(timed(lambda: cross_val_score(MixedNB(), table.iloc[:, :-1], table["label"])))


def main() -> None:
    tables = digits(5000, 50), digits(5000, 50, has_text=False)
    print("| 5,000 × 51 | One column is text | All are numbers | Ratio |\n|---|--:|--:|--:|")
    timers = {model: partial(fit_and_predict, model) for model in ("logistic", "mixed-nb", "tree")}
    timers["cross_val_score"] = partial(cross_validate)
    for name, timer in timers.items():
        mixed, numeric = map(timer, tables)
        print(f"| {name} | {mixed:.3f} | {numeric:.3f} | {mixed / numeric:.1f} |")
    print("\n| File | To Set up | Then to the first fit |\n|---|--:|--:|")
    for n_rows, n_columns in (300, 998), (40_000, 250), (300_000, 10):
        raw, app = digits(n_rows, n_columns).to_csv(index=False), App()
        steps = partial(app.upload, "table.csv", raw), partial(app.open, "/classify")
        set_up, fit = (timed(step, repeat=1)[0] for step in steps)
        assert len(app.dataset.features) > n_columns / 2
        print(f"| {n_rows:,} × {n_columns + 2:,} | {set_up:.2f} | {fit:.2f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
