"""Makes a small table of easy numbers to practise on, and a point to predict, from a seed."""

from typing import Any, NamedTuple

import numpy as np

from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.catalogue.places import Edits

MAX_SEED = 10**12
_CATEGORIES = {"colour": ("blue", "red"), "size": ("large", "medium", "small")}
_CLASSES = ("no", "yes")


class SmallTable(NamedTuple):
    rows: Edits
    probe: list[str]


def small_table(entry: Entry, seed: int) -> SmallTable:
    rng = np.random.default_rng(seed)
    if entry.task == "regress":
        columns = _line(rng)
    elif entry.task == "cluster" and entry.gives_probabilities:
        # Two groups overlap on a line, so that EM has work to do. In a plane, so few rows would
        # give singular covariances.
        steps = rng.integers([0, 3, 3, 4, 3, 3], [9, 4, 4, 5, 4, 4], endpoint=True)
        columns = {"x": steps.cumsum().tolist()}
    else:
        count = 3 if entry.inputs.kind == "numbers" else 4
        first, second = _cluster(rng, count, 2), _cluster(rng, count, 5)
        columns = dict(zip(("x1", "x2"), np.vstack([first, second]).T.tolist(), strict=True))
        if entry.inputs.kind == "counts":
            rates = np.repeat([[0.7, 2], [2, 0.7]], count, axis=0)
            columns = dict(zip(("free", "meeting"), _varied(rng, rates), strict=True))
        elif entry.inputs.kind != "numbers":
            text = {name: _categories(rng, values, count) for name, values in _CATEGORIES.items()}
            mixed = {"x": columns["x1"], "size": text["size"]}
            columns = text if entry.inputs.kind == "categories" else mixed
        if entry.task == "classify":
            columns["class"] = np.repeat(_CLASSES, count).tolist()
    rows = list(zip(*columns.values(), strict=True))
    if entry.task != "regress":
        rows = [rows[at] for at in rng.permutation(len(rows))]
    features = list(columns.values())[: 1 if entry.task == "regress" else 2]
    cells = tuple(tuple(c if isinstance(c, str) else float(c) for c in row) for row in rows)
    return SmallTable(Edits(tuple(columns), cells), _new_point(rng, features))


def _line(rng: np.random.Generator) -> dict[str, list[Any]]:
    """Four rows near a line, but not on one, whose means are whole numbers."""
    while True:
        x = np.sort(rng.choice(7, 4, replace=False))
        slope = rng.choice([-2, -1, 1, 2, 3])
        y = slope * x + rng.integers(-2, 3, 4)
        y += rng.integers(1, 5) - y.min()
        if x.sum() % 4 == y.sum() % 4 == 0 and np.ptp(np.diff(y) / np.diff(x)):
            return {"x": x.tolist(), "y": y.tolist()}


def _cluster(rng: np.random.Generator, count: int, low: int) -> np.ndarray:
    """Distinct points about a whole-numbered mean, and not on one line."""
    while True:
        offsets = rng.integers(-2, 3, (count, 2))
        if offsets.sum(axis=0).any():  # Nearly every draw fails this, the quickest test.
            continue
        if np.linalg.matrix_rank(offsets) == 2 and len(np.unique(offsets, axis=0)) == count:
            return offsets + low + rng.integers(0, 3, 2)


def _varied(rng: np.random.Generator, rates: np.ndarray) -> list[list[int]]:
    while True:
        counts = rng.poisson(rates).clip(max=5)
        if counts.any(axis=0).all() and not counts.all(axis=0).any():
            return counts.T.tolist()


def _categories(rng: np.random.Generator, values: tuple[str, ...], count: int) -> list[str]:
    """A column in which every value occurs, and the two classes favour different values."""
    lean = np.arange(1, len(values) + 1) / sum(range(len(values) + 1))
    while True:
        drawn = np.concatenate([rng.choice(values, count, p=p) for p in (lean, lean[::-1])])
        if len(set(drawn)) == len(values) and sorted(drawn[:count]) != sorted(drawn[count:]):
            return drawn.tolist()


def _new_point(rng: np.random.Generator, features: list[list[Any]]) -> list[str]:
    """A point within the range of the rows that, if possible, is not one of them."""
    choices = [
        sorted(set(cells))
        if isinstance(cells[0], str)
        else range(max(min(cells), 1), max(cells) + 2)
        for cells in features
    ]
    for _ in range(20):
        point = tuple(options[rng.integers(len(options))] for options in choices)
        if point not in zip(*features, strict=True):
            break
    return list(map(str, point))
