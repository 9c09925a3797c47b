"""Click-through lessons. Each built-in one is a TOML file in this folder."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from playground_core.lab.lessons.formats import from_content
from playground_core.lab.lessons.lesson import Lesson as Lesson
from playground_core.lab.lessons.lesson import LessonStep as LessonStep


@cache
def all_lessons() -> dict[str, Lesson]:
    """By id, in the order of the files' names: NN-id.toml."""
    lessons = {}
    for file in sorted(files(__package__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            id = file.name.removesuffix(".toml").partition("-")[2]
            lessons[id] = from_content(tomllib.loads(file.read_text("utf-8")), id)
    return lessons


def find_step(address: str, own: Iterable[Lesson] = ()) -> tuple[Lesson, int] | None:
    """The lesson and step number that an address such as "margin.2" names."""
    id, _, number = address.partition(".")
    lesson = next((one for one in own if one.id == id), None) or (id and all_lessons().get(id))
    if not lesson or number not in map(str, range(1, len(lesson.steps) + 1)):
        return None
    return lesson, int(number)
