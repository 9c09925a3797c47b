"""What a view has to work with: the state, the tables and, beside a plot, the fit."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from playground_core.explanation.phrases import shorten
from playground_core.lab.catalogue.controls import Choice, Control
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.fit.balancing import fit_prefixes
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.fit.ranges import controls_on, following, weight_controls
from playground_core.lab.experiment.fit.scene import Scene, frame, held_values
from playground_core.lab.experiment.recipe.recipe import DATA, SCORE, Recipe
from playground_core.lab.experiment.recipe.settings import SLOTS, WEIGHTS
from playground_core.lab.experiment.tables.table import Table
from playground_core.lab.experiment.tables.upload import digest
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Block
from playground_core.lab.views.slow_work import Postponed, Preview, SlowWork
from playground_core.resources.cache import Cache
from playground_core.resources.progress import checkpoint, part, watch
from playground_core.validation.checks import Array
from playground_core.validation.refusal import Refusal

Result = TypeVar("Result")
Item = TypeVar("Item")
# Gives a context manager that shows the progress of the work inside it.
Watcher = Callable[[SlowWork], AbstractContextManager[None]]


def rows_key(recipe: Recipe, dataset: Dataset) -> Hashable:
    """The cache key of the rows in use. The model's limits choose them too, not only `DATA`."""
    return recipe.key(*DATA), len(dataset), len(dataset.features), dataset.keeps_missing


def fit_key(recipe: Recipe, dataset: Dataset) -> Hashable:
    return recipe.key(*fit_prefixes(recipe, dataset)), rows_key(recipe, dataset)


def unseen(work: SlowWork) -> AbstractContextManager[None]:
    return watch()


@dataclass(frozen=True)
class Context:
    state: State
    tables: Tables
    watcher: Watcher

    @cached_property
    def recipe(self) -> Recipe:
        with suppress(Refusal):  # Asking for the table gives the reason.
            return self.tables.with_file(self.state.recipe)
        return self.state.recipe

    @cached_property
    def table(self) -> Table:
        return self.tables.table(self.state.recipe)

    @cached_property
    def table_if_any(self) -> Table | None:
        with suppress(Refusal):  # The page says why.
            return self.table
        return None

    @cached_property
    def cache(self) -> Cache:
        has_second = self.state.page == "data" and self.state.work.second is not None
        return self.tables.cache if has_second else self.tables.cache_for(self.state.recipe)

    def dataset_or_problem(self) -> tuple[Dataset, None] | tuple[None, Refusal]:
        try:
            return self.tables.dataset(self.state.recipe), None
        except Refusal as refusal:
            return None, refusal

    def scene_of(self, dataset: Dataset) -> Scene | None:
        """The part of the feature space that is plotted, or None for text."""
        if dataset.is_text:
            return None
        window = self.recipe.get("view.zoom") or self.state.frame or frame(dataset)
        return Scene(dataset, window, held_values(dataset, self.recipe.get("slice") or ()))

    def fit_of(self, recipe: Recipe, dataset: Dataset) -> Fit:
        key = fit_key(recipe, dataset)
        return self.cache.get("fit", key, lambda: fit_model(recipe, dataset), keep=2)

    @contextmanager
    def progress(self, label: str, *key: Hashable, preview: Preview = list) -> Iterator[None]:
        """Show the progress of the work in the block, with a Stop button and its `preview`.

        Once stopped, work with this label and `key` ends at its first report until the user
        continues it. With no `key`, that lasts until any setting changes.
        """
        key = key or (self.state.page, *self.state.recipe.texts.items())
        work = SlowWork(label, digest(repr((label, key)).encode()), preview)
        with watch(work.stop) if work.id in self.state.stopped else self.watcher(work):
            yield

    def one_by_one(
        self,
        label: str,
        items: Mapping[Any, Item],
        work: Callable[[Item], Result],
        preview: Callable[[list[Result]], Iterable[Block]] | None = None,
        keep: int = 0,
    ) -> list[Result]:
        """The result of slow `work` on each item. Meanwhile `preview` draws the results so far.

        Each result is cached under its key in `items`, so interrupted work goes on where it was.
        `keep` more results from earlier calls stay in the cache.
        """
        found: list[Result] = []
        so_far: Preview = partial(preview, found) if preview else list
        for at, (key, item) in enumerate(items.items()):
            with self.progress(label, *items, preview=so_far), part(at, len(items)):
                if not self.cache.has(label, key):
                    if self.state.is_dragging:
                        raise Postponed
                    checkpoint(0)
                found.append(self.cache.get(label, key, partial(work, item), len(items) + keep))
        return found

    def fitted(self, dataset: Dataset) -> "FitContext":
        with self.progress("Fitting", fit_key(self.state.recipe, dataset)):
            fit = self.fit_of(self.state.recipe, dataset)
        return FitContext(self.state, self.tables, self.watcher, fit, self.scene_of(dataset))

    def own_controls(self, recipe: Recipe, dataset: Dataset | None) -> dict[str, Control]:
        """A model's controls, with the ranges that suit the data."""
        if dataset is None:
            return recipe.own_controls
        controls = recipe.own_controls
        if moving := tuple(slider.key for slider in following(recipe)):
            key = fit_key(recipe.changed({}, moving), dataset)
            controls = self.cache.get(
                "ranges", key, lambda: controls_on(recipe, dataset), keep=len(SLOTS)
            )
        return controls | weight_controls(recipe, dataset)

    def chosen(self, control: Control) -> Any:
        return self.state.chosen(control)

    def option(self, control: Control, **looks: Any) -> tuple[Any, Spec]:
        """A "view." or "own." control's value, and its field."""
        value = self.chosen(control)
        return value, forms.field(control, value, **looks)

    def menu(
        self, key: str, label: str, help: str, options: Iterable, default: Any = None, **looks: Any
    ) -> tuple[Any, Spec]:
        """`option` for a menu of names, or of values with their labels. The first is the usual."""
        named = options if isinstance(options, Mapping) else {name: name for name in options}
        labels = {value: shorten(name, 60) for value, name in named.items()}
        default = next(iter(labels)) if default is None else default
        control = Choice(key, label, help, default, options=labels)
        return self.option(control, **{"kind": "select"} | looks)

    def setting(self, key: str, **looks: Any) -> Spec:
        return forms.field(self.recipe.controls[key], self.recipe[key], **looks)


@dataclass(frozen=True)
class FitContext(Context):
    fit: Fit
    plane: Scene | None
    # The fitted model, while `fit` is a line of the user's own.
    set_aside: Fit | None = None

    @cached_property
    def of_the_fit(self) -> "FitContext":
        return replace(self, fit=self.set_aside, set_aside=None) if self.set_aside else self

    @property
    def dataset(self) -> Dataset:
        return self.fit.dataset

    @property
    def scene(self) -> Scene:
        if self.plane is None:
            raise Refusal("This needs two plotted columns, and text has none.")
        return self.plane

    @cached_property
    def predictions(self) -> Array:
        return self.fit.decide(self.fit.responses, self.recipe.threshold)

    @property
    def threshold(self) -> float | None:
        """The decision threshold, if there are two classes and the user has moved it."""
        return self.scoring.threshold if self.dataset.task == "classify" else None

    @property
    def log_odds(self) -> float:
        """The second class's log-odds on the decision boundary, which may be infinite."""
        chance = np.float64(0.5 if self.threshold is None else self.threshold)
        with np.errstate(divide="ignore"):
            return float(np.log(chance / (1 - chance))) * (1 if self.fit.positive_at else -1)

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring.of(self.recipe, self.dataset)

    @cached_property
    def fit_key(self) -> Hashable:
        return fit_key(self.state.recipe, self.dataset)

    @cached_property
    def score_key(self) -> str:
        """The score settings, to add to the cache key of any result that holds a score."""
        return self.state.recipe.key(*SCORE)

    @property
    def plane_key(self) -> Hashable:
        """The zoom and the slice, to add to the cache key of anything drawn over the plot."""
        return self.scene.window, self.scene.held.tobytes()

    @property
    def judged(self) -> tuple[Array, str]:
        return self.dataset.judged

    @cached_property
    def per_screen(self) -> dict[str, Any]:
        """A place for what many views ask about, which lasts for one drawing of the screen."""
        return {}

    def cached(self, name: str, make: Callable[[], Result], *key: Hashable) -> Result:
        """`make()`, kept while the fit and `key` stay the same."""
        line = self.set_aside and self.recipe[WEIGHTS.key]
        return self.cache.get(name, (self.fit_key, line, *key), make)

    def cached_with_progress(
        self, label: str, make: Callable[[], Result], *key: Hashable, ignoring: tuple[str, ...] = ()
    ) -> Result:
        """Like `cached`, for slow work. The result must not depend on the `ignoring` settings."""
        key = *self._settings_key(ignoring), *key
        return self.one_by_one(label, {key: None}, lambda _: make())[0]

    def each_with_progress(
        self,
        label: str,
        items: Sequence[Item],
        work: Callable[[Item], Result],
        *key: Hashable,
        ignoring: tuple[str, ...] = (),
        preview: Callable[[list[Result]], Iterable[Block]] | None = None,
    ) -> list[Result]:
        """`one_by_one` for the points of a curve, which are kept as in `cached_with_progress`."""
        key = *self._settings_key(ignoring), *key
        return self.one_by_one(label, {(key, item): item for item in items}, work, preview)

    def _settings_key(self, ignoring: tuple[str, ...]) -> tuple[Hashable, ...]:
        texts = self.state.recipe.texts.items()
        prefixes = fit_prefixes(self.state.recipe, self.dataset)
        settings = [
            item for item in texts if item[0].startswith(prefixes) and item[0] not in ignoring
        ]
        return self.recipe.task, *settings
