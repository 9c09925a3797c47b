"""The state, and the plain ways to read it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from playground_core.lab.catalogue.controls import BadValue, Control
from playground_core.lab.catalogue.data.source import TASKS, Window
from playground_core.lab.experiment.recipe.recipe import NO_LESSON, VIEW, Recipe
from playground_core.lab.experiment.tables.upload import (
    digest,
    parse_overrides,
    reading_of,
    reading_settings,
)
from playground_core.lab.lessons import Lesson, find_step
from playground_core.validation.refusal import Refusal

PAGES = (*TASKS, "compare", "data", "lessons")
# What is ticked under "For a class", by the setting that it becomes, and the panel before Share.
TICKS = {"show": "own.show", "hide": "own.hide"}
LAST_PANEL = "own.last-panel"
_SHARING = (*TICKS.values(), LAST_PANEL)


@dataclass(frozen=True)
class File:
    """A user's file and how to read it. Its bytes are with `Tables`."""

    digest: str
    read: str = ""
    name: str = field(default="", compare=False)

    @classmethod
    def of(cls, recipe: Recipe) -> "File | None":
        digest = recipe.get("data.digest")
        return cls(digest, reading_of(recipe.settings)) if digest else None

    @property
    def overrides(self) -> dict[str, Any]:
        """Damaged ones are none here. Reading the file says what is wrong with them."""
        try:
            return parse_overrides(self.read)
        except Refusal:
            return {}

    @property
    def settings(self) -> dict[str, str]:
        return {"data.digest": self.digest, **reading_settings(self.read)}


@dataclass(frozen=True)
class RefusedFile:
    """A file that can't be used as it is. The data in use stays until it can."""

    file: File
    problem: str
    # The last way in which it could be read, if any. Its controls come from that reading.
    readable: File | None = None


@dataclass(frozen=True)
class Work:
    """All that the visitor has made. Undo puts one back whole."""

    # The task that Data and Compare work for.
    task: str = "classify"
    # By `recipe_key`. Each holds its own shared view.
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    # The settings last used with each source and model, as a link spells them.
    remembered: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Tasks that have yet to take up the table chosen for another, and that other task.
    follows: Mapping[str, str] = field(default_factory=dict)
    # Tasks whose drawing is an untouched copy of another's.
    borrowers: frozenset[str] = frozenset()
    # By `recipe_key`, the experiment that a lesson's step last left there.
    left_by_lessons: Mapping[str, str] = field(default_factory=dict)
    file: File | None = None
    # The file to predict.
    second: File | None = None
    # The lesson that is being written, and the last one that came in a file or a link.
    draft: Lesson | None = None
    received: Lesson | None = None

    def find_step(self, address: str | None) -> tuple[Lesson, int] | None:
        return find_step(address or "", filter(None, (self.draft, self.received)))

    def recipe(self, page: str, task: str) -> Recipe:
        return self.recipes.get(recipe_key(page, task)) or default_recipe(page, task)

    def holding(self, recipe: Recipe) -> "Work":
        bare = recipe if recipe.upload is None else replace(recipe, upload=None)
        key, left = recipe_key(recipe.page, recipe.task), self.left_by_lessons
        if (before := self.recipes.get(key)) and before["lesson"] and not recipe["lesson"]:
            left = {**left, key: _fingerprint(before)}
        return replace(self, recipes={**self.recipes, key: bare}, left_by_lessons=left)

    def is_own(self, recipe: Recipe) -> bool:
        """Whether the visitor made this experiment: it is not the default, nor a lesson's."""
        default = _fingerprint(default_recipe(recipe.page, recipe.task))
        left = self.left_by_lessons.get(recipe_key(recipe.page, recipe.task))
        return not recipe["lesson"] and _fingerprint(recipe) not in (default, left)


def _fingerprint(recipe: Recipe) -> str:
    """A digest of the settings, without the view or what a lesson holds back."""
    made = {k: text for k, text in recipe.texts.items() if not k.startswith((*VIEW, *NO_LESSON))}
    return digest(json.dumps(made).encode())


def recipe_key(page: str, task: str) -> str:
    """Each task has an experiment and a comparison. Data shows the experiment."""
    return f"compare {task}" if page == "compare" else task


@cache
def default_recipe(page: str, task: str) -> Recipe:
    return (Recipe.read(page, {"task": task}) if page == "compare" else Recipe.read(task, {}))[0]


@dataclass(frozen=True)
class UndoStep:
    """The work on the other side of a change, and the page that shows the change."""

    # As JSON, so that it is written once and its size is known.
    work: str
    page: str


@dataclass(frozen=True)
class Move:
    """A row's position in the table, and where it was on the plot before that gesture."""

    row: int
    origin: tuple[float, float]
    gesture: int


@dataclass(frozen=True)
class State:
    # The page and its recipe are the link. All below `work` is the visitor's own.
    page: str = "classify"
    work: Work = field(default_factory=Work)
    undo: tuple[UndoStep, ...] = ()
    redo: tuple[UndoStep, ...] = ()
    notices: tuple[str, ...] = ()
    # Choices that no link carries, such as the pointer's tool, by keys that start with "own.".
    choices: Mapping[str, Any] = field(default_factory=dict)
    refused: RefusedFile | None = None
    # A link that was opened without its omitted settings, which the browser may still have.
    incomplete: Mapping[str, str] | None = None
    # The axes, while they hold still under a moving slider or the brush.
    frame: Window | None = None
    is_dragging: bool = False
    # The last thing done, if it moved a row. That drag may have been meant as a zoom.
    move: Move | None = None
    # In the address, but of the visit: it lasts from page to page, and Undo leaves it alone.
    is_presenting: bool = False
    has_plain_charts: bool = False
    last_event: int = 0
    # The gesture that the newest undo step belongs to.
    gesture: int = 0

    @property
    def task(self) -> str:
        return self.work.task

    @property
    def recipe(self) -> Recipe:
        return self.work.recipe(self.page, self.task)

    @property
    def step(self) -> tuple[Lesson, int] | None:
        """The open lesson, and the number of its step."""
        return self.work.find_step(self.recipe["lesson"])

    @property
    def withheld(self) -> tuple[str, ...]:
        """All that the task's experiment and its comparison hide, as they have the same data."""
        own = self.recipe["hide"] or ()
        other = self.work.recipe(self.task if self.page == "compare" else "compare", self.task)
        if not other["hide"]:
            return own
        if step := self.step:
            # A lesson brings its own data, to which an earlier link's question doesn't apply.
            data = step[0].recipe(step[1]).part("data")
            if all(self.recipe.get(key) == value for key, value in data.items() if value):
                return own
        return tuple(dict.fromkeys(own + other["hide"]))

    @property
    def files(self) -> list[File]:
        """Those that are in use."""
        refused = (self.refused.file, self.refused.readable) if self.refused else ()
        files = File.of(self.recipe), self.work.file, self.work.second, *refused
        return list(dict.fromkeys(filter(None, files)))

    def chosen(self, control: Control) -> Any:
        """The value of a "view." or "own." control: its default until a choice fits it."""
        text = self.choices.get(control.key, self.recipe.get(control.key))
        try:
            return control.default if text is None else control.parse(text)
        except BadValue:
            return control.default

    def with_work(self, **changes: Any) -> "State":
        return replace(self, work=replace(self.work, **changes))

    def choosing(self, choices: Mapping[str, Any]) -> "State":
        # Through JSON, so that they are now as the backup will give them back.
        return replace(self, choices={**self.choices, **json.loads(json.dumps(choices))})

    def for_other_data(self) -> "State":
        """Without the choices that were made for the data in use."""
        kept = {key: value for key, value in self.choices.items() if key in _SHARING}
        return replace(self, choices=kept)

    def saying(self, *notices: str) -> "State":
        return replace(self, notices=(*self.notices, *notices))
