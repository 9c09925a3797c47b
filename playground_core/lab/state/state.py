"""One visitor's state, and the values that it is made of."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from playground_core.lab.catalogue.controls import BadValue, Control
from playground_core.lab.catalogue.data.source import TASKS, Window
from playground_core.lab.experiment.recipe.recipe import NO_LESSON, VIEW, Recipe
from playground_core.lab.experiment.tables.upload import digest, parse_overrides
from playground_core.lab.lessons import Lesson, find_step
from playground_core.validation.refusal import Refusal

PAGES = (*TASKS, "compare", "data", "lessons")
# The keys of the checkboxes under "For a class", by the setting that each becomes in a link.
TICKS = {"show": "own.show", "hide": "own.hide"}
# The key of the panel that was open before Share.
LAST_PANEL = "own.last-panel"
# The key of the app's own address, which only the browser knows.
ADDRESS = "own.address"
_SHARING = (*TICKS.values(), LAST_PANEL)


@dataclass(frozen=True)
class File:
    """A user's file and how to read it. `Tables` holds its bytes."""

    digest: str
    read: str = ""
    name: str = field(default="", compare=False)

    @classmethod
    def of(cls, recipe: Recipe) -> "File | None":
        digest = recipe.get("data.digest")
        return cls(digest, recipe["data.read"] or "") if digest else None

    def with_overrides(self, overrides: Mapping[str, Any]) -> "File":
        return replace(self, read=json.dumps(overrides, sort_keys=True) if overrides else "")

    @property
    def overrides(self) -> dict[str, Any]:
        """The reading options, or {} if they are damaged. Reading the file reports the damage."""
        try:
            return parse_overrides(self.read)
        except Refusal:
            return {}

    @property
    def settings(self) -> dict[str, str]:
        return {"data.digest": self.digest, "data.read": self.read}


@dataclass(frozen=True)
class RefusedFile:
    """A file that can't be used yet. The current data stays in use until it can."""

    file: File
    problem: str
    # The file with the last options that could read it, if any. The reading controls show these.
    readable: File | None = None


@dataclass(frozen=True)
class Work:
    """Everything that the visitor has made. Undo restores an earlier `Work` as a whole."""

    # The task that the Data and Compare pages show.
    task: str = "classify"
    # The experiments and comparisons, by `recipe_key`.
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    # The settings last used with each source and model, written as in a link.
    remembered: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # For each task that will switch to another task's table when it is opened, that other task.
    follows: Mapping[str, str] = field(default_factory=dict)
    # The tasks whose drawing is an unedited copy of another task's.
    borrowers: frozenset[str] = frozenset()
    # By `recipe_key`, the fingerprint of the experiment that was open when a lesson closed.
    left_by_lessons: Mapping[str, str] = field(default_factory=dict)
    # The tasks whose model the user has chosen. The others take the default for their data.
    chosen_models: frozenset[str] = frozenset()
    file: File | None = None
    # The second file, whose rows are predicted.
    second: File | None = None
    # The lesson that is being written, and the last one that came in a file or a link.
    draft: Lesson | None = None
    received: Lesson | None = None

    def find_step(self, address: str | None) -> tuple[Lesson, int] | None:
        return find_step(address or "", filter(None, (self.draft, self.received)))

    def recipe(self, page: str, task: str) -> Recipe:
        return self.recipes.get(recipe_key(page, task)) or default_recipe(page, task)

    def with_recipe(self, recipe: Recipe) -> "Work":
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
    """A digest of the settings, apart from the view and those that only a lesson sets."""
    made = {k: text for k, text in recipe.texts.items() if not k.startswith((*VIEW, *NO_LESSON))}
    return digest(json.dumps(made).encode())


def recipe_key(page: str, task: str) -> str:
    """The key of the task's comparison on Compare, and of its experiment on any other page."""
    return f"compare {task}" if page == "compare" else task


@cache
def default_recipe(page: str, task: str) -> Recipe:
    return (Recipe.read(page, {"task": task}) if page == "compare" else Recipe.read(task, {}))[0]


@dataclass(frozen=True)
class UndoStep:
    """The work that Undo or Redo restores, and the page that shows the change."""

    # Stored as JSON, so that it is serialised only once and its size is known.
    work: str
    page: str


@dataclass(frozen=True)
class Move:
    """A dragged row: its position in the table, and its place on the plot before the drag."""

    row: int
    origin: tuple[float, float]
    gesture: int


@dataclass(frozen=True)
class State:
    # A link holds the page and its recipe. It holds none of the visitor's history or choices.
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
    # The axis ranges, which stay fixed while a slider moves or the user draws.
    frame: Window | None = None
    is_dragging: bool = False
    # The ids of the slow work that the user has stopped.
    stopped: tuple[str, ...] = ()
    # The last action, if it moved a row. The user may have meant to zoom, and can put it back.
    move: Move | None = None
    # This is in the address but not in a recipe, so it lasts across pages and Undo ignores it.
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
        """The answers hidden by the task's experiment or its comparison, which share their data."""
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
        """The files that are in use."""
        refused = (self.refused.file, self.refused.readable) if self.refused else ()
        files = File.of(self.recipe), self.work.file, self.work.second, *refused
        return list(dict.fromkeys(filter(None, files)))

    def chosen(self, control: Control) -> Any:
        """The value of a "view." or "own." control, or its default if no valid one was chosen."""
        text = self.choices.get(control.key, self.recipe.get(control.key))
        try:
            return control.default if text is None else control.parse(text)
        except BadValue:
            return control.default

    def with_work(self, **changes: Any) -> "State":
        return replace(self, work=replace(self.work, **changes))

    def with_choices(self, choices: Mapping[str, Any]) -> "State":
        # Converting to JSON and back gives the same values that a restored backup would have.
        return replace(self, choices={**self.choices, **json.loads(json.dumps(choices))})

    def for_other_data(self) -> "State":
        """The state without the choices that apply only to the current data."""
        kept = {key: value for key, value in self.choices.items() if key in _SHARING}
        return replace(self, choices=kept)

    def with_notices(self, *notices: str) -> "State":
        return replace(self, notices=(*self.notices, *notices))
