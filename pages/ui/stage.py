"""What a panel has to work with: the experiment, its fit, and the plane on view."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from pages.ui import forms
from pages.ui.components import Spec
from pages.ui.visit import Visit
from pages.ui.work import Progress
from playground_core.checks import Array
from playground_core.lab.catalogue.controls import Control
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.fit import Fit
from playground_core.lab.experiment.recipe import FIT, Recipe
from playground_core.lab.experiment.scene import Scene
from playground_core.refusal import Refusal

Result = TypeVar("Result")


class PostponedError(Exception):
    """Slow work waits until the slider is let go, so that the plot can keep up with it."""


@dataclass(frozen=True)
class Stage:
    visit: Visit
    recipe: Recipe
    fit: Fit
    # None for text, which has no plane.
    plane: Scene | None
    progress: Progress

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
    def judged(self) -> tuple[Array, str]:
        """The rows that scores are about, and what to call them."""
        if len(self.dataset.test):
            return self.dataset.test, "test rows"
        return self.dataset.train, "training rows"

    def cached(self, shelf: str, make: Callable[[], Result], *key: Hashable) -> Result:
        """`make()`, kept while the fit and `key` stay the same."""
        return self.visit.work.cached(shelf, (self.fit, *key), make)

    def slow(
        self, label: str, make: Callable[[], Result], *key: Hashable, ignoring: tuple[str, ...] = ()
    ) -> Result:
        """Long work, with progress. Its result doesn't depend on the settings in `ignoring`."""
        texts = self.recipe.texts.items()
        settings = [item for item in texts if item[0].startswith(FIT) and item[0] not in ignoring]
        key = self.recipe.task, *settings, *key
        if self.visit.dragging and not self.visit.work.has(label, key):
            raise PostponedError
        with self.progress(label):
            return self.visit.work.cached(label, key, make)

    def option(self, control: Control, **looks: Any) -> tuple[Any, Spec]:
        """A `view.` control's value, and its field."""
        value = self.visit.chosen(control)
        return value, forms.field(control, value, **looks)

    def setting(self, key: str, **looks: Any) -> Spec:
        return forms.field(self.recipe.controls[key], self.recipe[key], **looks)
