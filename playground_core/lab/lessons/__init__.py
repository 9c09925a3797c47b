"""Click-through lessons. Each is a TOML file in this folder, and each step is an experiment."""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from playground_core.lab.experiment.recipe import NO_LESSON, VIEW, Recipe
from playground_core.lab.experiment.settings import POINTS

_DRAWING = re.compile(r"\b(draw|erase)\b", re.IGNORECASE)


@dataclass(frozen=True)
class LessonStep:
    page: str
    # The same keys as a link.
    settings: Mapping[str, Any]
    text: str
    attempt: str
    question: str
    answer: str

    def named(self, labels: Collection[str]) -> set[str]:
        """Those that the step tells its reader to use. "Noise columns" doesn't name "Noise"."""
        longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        return set(re.findall(rf"(?<!\w)(?:{longest_first})(?!\w)", self.attempt))

    def asks_for(self, label: str) -> bool:
        return bool(self.named([label]))


@dataclass(frozen=True)
class Lesson:
    id: str
    title: str
    summary: str
    # The step whose picture stands for the lesson, counting from 1.
    cover: int
    steps: tuple[LessonStep, ...]

    def recipe(self, number: int) -> Recipe:
        step = self.steps[number - 1]
        recipe, faults = Recipe.read(step.page, {**step.settings, "lesson": f"{self.id}.{number}"})
        if faults:
            raise ValueError(f"Step {number} of the lesson {self.id}: {faults[0]}")
        return _with_tools(recipe, step)


def _with_tools(recipe: Recipe, step: LessonStep) -> Recipe:
    """A step never asks for a control that it hides."""
    if recipe["show"] is None:
        return recipe
    controls = [
        control
        for control in recipe.controls.values()
        if not control.key.startswith((*VIEW, *NO_LESSON, "question"))
        and control.applies(recipe.settings)
    ]
    named = step.named([control.label for control in controls])
    asked = [control.key for control in controls if control.label in named]
    asked += [POINTS.key] * bool(_DRAWING.search(step.attempt))
    return recipe.changed({"show": tuple(dict.fromkeys([*recipe["show"], *asked]))})


@cache
def all_lessons() -> dict[str, Lesson]:
    """By id, in the order of the files' names: NN-id.toml."""
    lessons = {}
    for file in sorted(files(__package__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            id = file.name.removesuffix(".toml").partition("-")[2]
            content = tomllib.loads(file.read_text("utf-8"))
            steps = tuple(LessonStep(**step) for step in content.pop("steps"))
            lessons[id] = Lesson(id, steps=steps, **content)
    return lessons


def find_step(address: str) -> tuple[Lesson, int] | None:
    """The lesson and step number that an address such as "margin.2" names."""
    id, _, number = address.partition(".")
    lesson = all_lessons().get(id)
    if lesson is None or number not in map(str, range(1, len(lesson.steps) + 1)):
        return None
    return lesson, int(number)
