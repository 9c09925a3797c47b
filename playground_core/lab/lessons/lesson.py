"""A lesson: a few steps, each an experiment with text beside it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from playground_core.lab.experiment.recipe.recipe import NO_LESSON, VIEW, Recipe
from playground_core.lab.experiment.recipe.settings import PLOT, POINTS

_DRAWING = re.compile(
    r"\b(draw|erase|(drag|move) (a|an|any|one|the)( \w+)? (point|row|outlier))\b", re.IGNORECASE
)


@dataclass(frozen=True)
class LessonStep:
    page: str
    # The same keys as a link.
    settings: Mapping[str, Any]
    text: str = ""
    attempt: str = ""
    question: str = ""
    answer: str = ""

    @property
    def recipe(self) -> Recipe:
        return Recipe.read(self.page, self.settings)[0]

    def named(self, labels: Collection[str]) -> set[str]:
        """The labels that the step's task mentions. "Noise columns" doesn't count as "Noise"."""
        longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        return set(re.findall(rf"(?<!\w)(?:{longest_first})(?!\w)", self.attempt))

    def asks_for(self, label: str) -> bool:
        return bool(self.named([label]))


@dataclass(frozen=True)
class Lesson:
    # A built-in lesson's name, or else a digest of the content as it was stored.
    id: str
    title: str
    summary: str
    # The step whose picture stands for the lesson, counting from 1.
    cover: int
    steps: tuple[LessonStep, ...]

    def recipe(self, number: int) -> Recipe:
        step = self.steps[number - 1]
        recipe = step.recipe.changed({"lesson": f"{self.id}.{number}"})
        if not recipe.source.maker and recipe[PLOT.key] is None:  # Its text is about the boundary.
            recipe = recipe.changed({PLOT.key: "slice"})
        return _with_tools(recipe, step)


def _with_tools(recipe: Recipe, step: LessonStep) -> Recipe:
    """The recipe, showing every control that the step's task mentions."""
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
    if _DRAWING.search(step.attempt):
        asked.append(POINTS.key)
    # Only real keys are kept, so that the list can't outgrow its limit.
    shown = (key for key in (*recipe["show"], *asked) if key in recipe.controls)
    return recipe.changed({"show": tuple(dict.fromkeys(shown))})
