"""Random tables whose truth is known, for `benchmarks.simulation`. The target is always `y`."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from playground_core.validation.checks import Array, Floats

N_SHOPS, N_DAYS, N_VISITS = 3, 200, 8


def _columns(X: Floats) -> pd.DataFrame:
    return pd.DataFrame(X.round(3)).add_prefix("x")


def _labels(is_yes: Array) -> Array:
    return np.where(is_yes, "yes", "no")


def _by_shop(table: pd.DataFrame) -> pd.DataFrame:
    """Rows that are sorted by shop and then by day, with both named."""
    shop, day = np.divmod(np.arange(len(table)), len(table) // N_SHOPS)
    date = (np.datetime64("2020-01-01") + day).astype(str)
    return table.assign(shop=np.array(["north", "south", "west"])[shop], date=date)


# In these tables, nothing that is known in advance predicts the target.


def noise(rng: Generator, n_rows: int = 60, n_columns: int = 10) -> pd.DataFrame:
    X = rng.normal(size=(n_rows, n_columns))
    return _columns(X).assign(y=_labels(rng.permutation(n_rows) % 2))


def patients(rng: Generator) -> pd.DataFrame:
    patient = np.repeat(np.arange(60), N_VISITS)
    X = rng.normal(size=(60, 10))[patient] + 0.1 * rng.normal(size=(len(patient), 10))
    return _columns(X).assign(patient_id=patient + 1, y=_labels(rng.permutation(60) % 2)[patient])


def unnamed_patients(rng: Generator) -> pd.DataFrame:
    return patients(rng).rename(columns={"patient_id": "k"})


def random_walk(rng: Generator) -> pd.DataFrame:
    walks = np.tile(rng.normal(size=(N_DAYS, 4)).cumsum(axis=0), (N_SHOPS, 1))
    walks += 0.3 * rng.normal(size=walks.shape)
    return _by_shop(_columns(walks[:, 1:]).assign(y=walks[:, 0].round(3)))


def _prices(rng: Generator) -> pd.DataFrame:
    return noise(rng, 200, 4).assign(y=rng.lognormal(6, 0.5, 200).round(2))


def tax(rng: Generator) -> pd.DataFrame:
    return _prices(rng).assign(tax=lambda table: (0.02 * table.y).round(2))


def rank(rng: Generator) -> pd.DataFrame:
    return _prices(rng).assign(standing=lambda table: table.y.rank() / 200)


def threshold(rng: Generator) -> pd.DataFrame:
    return _prices(rng).assign(is_dear=lambda table: _labels(table.y.to_numpy() > 450))


def relabelling(rng: Generator) -> pd.DataFrame:
    return noise(rng, 200, 4).assign(status=lambda t: np.where(t.y == "yes", "left", "stayed"))


def sum_of_parts(rng: Generator) -> pd.DataFrame:
    parts = rng.lognormal(0, 1, (3, 200))
    table = noise(rng, 200, 4).assign(y=parts.sum(axis=0).round(2))
    return table.assign(**dict(zip(("east", "west", "other"), parts.round(2), strict=True)))


def filled_for_one_class(rng: Generator) -> pd.DataFrame:
    paid = rng.lognormal(3, 1, 200).round(2)
    return noise(rng, 200, 4).assign(paid=lambda table: np.where(table.y == "yes", paid, np.nan))


def missing_codes(rng: Generator) -> pd.DataFrame:
    readings = rng.normal(20, 4, (200, 5))
    readings[rng.random(200) < 0.1, 1:] = -200  # All but one of the sensors fail together.
    return _columns(readings).rename(columns={"x4": "y"})


# In these, x0 and x1 predict it equally well. `size` times the usual rows come from one process.


def _with_signal(values: Floats, task: str) -> pd.DataFrame:
    """The last column of `values` is the error, and the others are the features."""
    y = values[:, 0] + values[:, 1] + 1.2 * values[:, -1]
    return _columns(values[:, :-1]).assign(y=y.round(3) if task == "regress" else _labels(y > 0))


def independent_rows(rng: Generator, task: str, size: int = 1) -> pd.DataFrame:
    return _with_signal(rng.normal(size=(150 * size, 5)), task)


def repeated_measures(rng: Generator, task: str, size: int = 1) -> pd.DataFrame:
    patient = np.repeat(np.arange(60 * size), N_VISITS)
    values = 0.9 * rng.normal(size=(60 * size, 5))[patient]
    values += 0.4 * rng.normal(size=values.shape)
    return _with_signal(values, task).assign(patient_id=patient + 1)


def daily_series(rng: Generator, task: str, size: int = 1) -> pd.DataFrame:
    """What the shops share on one day has a correlation of 0.7 with the day before."""
    shared = rng.normal(size=(N_DAYS * size, 5))
    for day in range(1, len(shared)):
        shared[day] = 0.7 * shared[day - 1] + np.sqrt(1 - 0.7**2) * shared[day]
    values = 0.9 * np.tile(shared, (N_SHOPS, 1))
    return _by_shop(_with_signal(values + 0.4 * rng.normal(size=values.shape), task))
