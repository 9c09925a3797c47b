"""One visitor's results, each stage cached apart so that a change redoes only what it must."""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st
from threadpoolctl import threadpool_limits

from playground_core import training
from playground_core.lab.experiment.dataset import Dataset, build_dataset, load_table
from playground_core.lab.experiment.fit import Fit, fit_model
from playground_core.lab.experiment.guess import settle_columns
from playground_core.lab.experiment.recipe import DATA, FIT, Recipe
from playground_core.lab.experiment.table import Table
from playground_core.refusal import Refusal

Result = TypeVar("Result")

PROGRESS_AFTER_SECONDS = 0.5
LONGEST_JOB_SECONDS = 60
_LISTEN_EVERY_SECONDS = 0.05

# On matrices this small, BLAS's spare threads only spin, on cores that other visitors need.
threadpool_limits(1)


class Work:
    def __init__(self) -> None:
        self._shelves: dict[str, OrderedDict[Hashable, Any]] = defaultdict(OrderedDict)

    def cached(
        self, shelf: str, key: Hashable, make: Callable[[], Result], keep: int = 1
    ) -> Result:
        """`make()`, remembered for the last `keep` keys on that shelf."""
        results = self._shelves[shelf]
        found = results.pop(key, _NOTHING)
        if found is _NOTHING:
            found = make()
        results[key] = found
        for stale in list(results)[:-keep]:
            results.pop(stale, None)
        return found

    def has(self, shelf: str, key: Hashable) -> bool:
        return key in self._shelves[shelf]

    def forget(self) -> None:
        self._shelves.clear()

    def table(self, recipe: Recipe) -> Table:
        own = [control.key for control in recipe.source.controls]
        key = recipe["data"], recipe.upload, recipe.key("data.points", *own)
        return self.cached("table", key, lambda: load_table(recipe))

    def dataset(self, recipe: Recipe, most_rows: int | None = None) -> Dataset:
        table = self.table(recipe)
        limit = min(most_rows or recipe.entry.most_rows, 10 * len(table) + 10)
        key = recipe.key(*DATA), limit
        return self.cached(
            "dataset", key, lambda: build_dataset(settle_columns(recipe, table)[0], table, limit)
        )

    def fit(self, recipe: Recipe, dataset: Dataset, keep: int = 2) -> Fit:
        key = recipe.key(*FIT), len(dataset), len(dataset.features)
        return self.cached("fit", key, lambda: fit_model(recipe, dataset), keep)


_NOTHING = object()


class Progress:
    """A progress bar that appears only for slow work, and stops work that the user has left."""

    def __init__(self) -> None:
        self._bar = st.container(key="progress").empty()

    @contextmanager
    def __call__(self, label: str) -> Iterator[None]:
        started = heard = time.monotonic()
        shown = False

        def report(done: float) -> None:
            nonlocal heard, shown
            if (now := time.monotonic()) - heard < _LISTEN_EVERY_SECONDS:
                return
            heard = now
            # Touching the session lets Streamlit end this run if a newer one is waiting.
            st.session_state.get("visit")
            if now - started > LONGEST_JOB_SECONDS:
                raise Refusal(
                    f"This was stopped after {LONGEST_JOB_SECONDS} seconds. "
                    "Use fewer rows or a simpler model."
                )
            if now - started > PROGRESS_AFTER_SECONDS:
                shown = True
                self._bar.progress(min(done, 1.0), label)

        try:
            with training.watch(report):
                yield
        finally:
            if shown:
                self._bar.empty()
