"""What a view has to work with: the state, the tables and, beside a plot, the fit."""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from playground_core.lab.catalogue.controls import Control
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
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.lab.views import forms
from playground_core.resources.cache import Cache
from playground_core.resources.progress import watch
from playground_core.validation.checks import Array
from playground_core.validation.refusal import Refusal

Result = TypeVar("Result")
# Given a label, a context manager that shows the progress of the work inside it.
Progress = Callable[[str], AbstractContextManager[None]]


class Postponed(Exception):
    """Raised to put off slow work until a slider is released, so that the plot can keep up."""


def rows_key(recipe: Recipe, dataset: Dataset) -> Hashable:
    """The cache key of the rows in use. The model's limits choose them too, not only `DATA`."""
    return recipe.key(*DATA), len(dataset), len(dataset.features), dataset.keeps_missing


def fit_key(recipe: Recipe, dataset: Dataset) -> Hashable:
    return recipe.key(*fit_prefixes(recipe, dataset)), rows_key(recipe, dataset)


def unseen(label: str) -> AbstractContextManager[None]:
    return watch()


@dataclass(frozen=True)
class Context:
    state: State
    tables: Tables
    progress: Progress

    @cached_property
    def recipe(self) -> Recipe:
        with suppress(Refusal):  # Asking for the table gives the reason.
            return self.tables.with_file(self.state.recipe)
        return self.state.recipe

    @property
    def table(self) -> Table:
        return self.tables.table(self.state.recipe)

    @property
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
        window = self.recipe["view.zoom"] or self.state.frame or frame(dataset)
        return Scene(dataset, window, held_values(dataset, self.recipe["slice"] or ()))

    def fit_of(self, recipe: Recipe, dataset: Dataset) -> Fit:
        key = fit_key(recipe, dataset)
        return self.cache.get("fit", key, lambda: fit_model(recipe, dataset), keep=2)

    def fitted(self, dataset: Dataset) -> "FitContext":
        with self.progress("Fitting"):
            fit = self.fit_of(self.state.recipe, dataset)
        return FitContext(self.state, self.tables, self.progress, fit, self.scene_of(dataset))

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

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring.of(self.recipe, self.dataset)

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
        """The rows to score on (the test rows if there are any), and their name on screen."""
        if len(self.dataset.test):
            return self.dataset.test, "test rows"
        return self.dataset.train, "training rows"

    def cached(self, name: str, make: Callable[[], Result], *key: Hashable) -> Result:
        """`make()`, kept while the fit and `key` stay the same."""
        line = self.set_aside and self.recipe[WEIGHTS.key]
        return self.cache.get(name, (fit_key(self.state.recipe, self.dataset), line, *key), make)

    def cached_with_progress(
        self, label: str, make: Callable[[], Result], *key: Hashable, ignoring: tuple[str, ...] = ()
    ) -> Result:
        """Like `cached`, for slow work. The result must not depend on the `ignoring` settings."""
        texts = self.state.recipe.texts.items()
        prefixes = fit_prefixes(self.state.recipe, self.dataset)
        settings = [
            item for item in texts if item[0].startswith(prefixes) and item[0] not in ignoring
        ]
        key = self.recipe.task, *settings, *key
        if self.state.is_dragging and not self.cache.has(label, key):
            raise Postponed
        with self.progress(label):
            return self.cache.get(label, key, make)
