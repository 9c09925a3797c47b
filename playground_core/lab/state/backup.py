"""The whole state as JSON, which the browser keeps in case the server loses the session."""

from typing import Any

import orjson
from cattrs import BaseValidationError
from cattrs.preconf.json import make_converter

from playground_core.lab.experiment.recipe.migration import VERSION
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.lessons import Lesson, formats
from playground_core.lab.state.state import State, Work

# The converter follows the dataclasses' annotations, so a new field needs no change here.
_converter = make_converter()
_converter.register_unstructure_hook(Recipe, lambda recipe: [recipe.page, recipe.texts])
_converter.register_structure_hook(Recipe, lambda given, _: Recipe.read(*given)[0])
_converter.register_unstructure_hook(Lesson, lambda lesson: [formats.content_of(lesson), lesson.id])
_converter.register_structure_hook(Lesson, lambda given, _: formats.from_content(*given))


def write_backup(state: State) -> dict[str, Any]:
    return {"version": VERSION, "state": _converter.unstructure(state)}


def read_backup(backup: dict[str, Any]) -> State | None:
    """The state in the backup, or None if it is damaged or another release wrote it."""
    if backup.get("version") != VERSION or "state" not in backup:
        return None
    try:
        return _converter.structure(backup["state"], State)
    except BaseValidationError:
        return None


def write_work(work: Work) -> str:
    return orjson.dumps(_converter.unstructure(work), option=orjson.OPT_SORT_KEYS).decode()


def read_work(text: str) -> Work:
    return _converter.structure(orjson.loads(text), Work)
