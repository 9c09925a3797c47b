"""Click-through lessons. Each built-in one is a TOML file in a folder of `course/`."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from playground_core.lab.lessons.formats import from_content
from playground_core.lab.lessons.lesson import Lesson as Lesson
from playground_core.lab.lessons.lesson import LessonStep as LessonStep

# The gallery's parts, in a course's order. Each id is a file's name, and goes into links.
COURSE = {
    "Start here": ("train-test", "decision-tree", "logistic-regression", "clustering"),
    "Regression": ("best-fit", "learning-rate", "overfitting", "inference"),
    "Curves and priors": ("splines", "priors", "gaussian-process"),
    "Neighbours and scores": ("choosing-k", "why-scale", "dimensions", "threshold"),
    "Generative models": ("naive-bayes", "spam", "mixed-bayes", "discriminants"),
    "From a line to a network": ("perceptron", "margin", "kernel-trick", "neural-network"),
    "Trees and ensembles": ("id3", "xor", "pruning", "gaps", "forest", "adaboost"),
    "Unsupervised learning": ("k-means", "dendrograms", "pca"),
}


def course_files() -> dict[str, Traversable]:
    """Each built-in lesson's file, by its id."""
    parts = (part for part in (files(__package__) / "course").iterdir() if part.is_dir())
    return {file.name.removesuffix(".toml"): file for part in parts for file in part.iterdir()}


@cache
def all_lessons() -> dict[str, Lesson]:
    found = course_files()
    return {
        id: from_content(tomllib.loads(found[id].read_text("utf-8")), id)
        for ids in COURSE.values()
        for id in ids
    }


def find_step(address: str, own: Iterable[Lesson] = ()) -> tuple[Lesson, int] | None:
    """The lesson and step number that an address such as "margin.2" names."""
    id, _, number = address.partition(".")
    lesson = next((one for one in own if one.id == id), None) or (id and all_lessons().get(id))
    if not lesson or number not in map(str, range(1, len(lesson.steps) + 1)):
        return None
    return lesson, int(number)
