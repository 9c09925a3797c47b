"""The work as JSON, which the browser keeps for a reload, a long sleep or a new server."""

from dataclasses import asdict, replace
from typing import Any

from playground_core.lab.experiment import link
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.lessons import Lesson, formats
from playground_core.lab.state.state import File, Work
from playground_core.refusal import Refusal


def write_backup(work: Work) -> dict[str, Any]:
    return {
        "version": link.VERSION,
        "task": work.task,
        "recipes": [[recipe.page, recipe.texts] for recipe in work.recipes.values()],
        "remembered": work.remembered,
        "follows": work.follows,
        "borrowers": sorted(work.borrowers),
        "files": [file and asdict(file) for file in (work.file, work.second)],
        "lessons": [lesson and formats.packed(lesson) for lesson in (work.draft, work.received)],
    }


def read_backup(backup: dict[str, Any]) -> Work:
    """One from another release is let go. The address, which is migrated, still opens."""
    if backup.get("version") != link.VERSION:
        return Work()
    file, second = (fields and File(**fields) for fields in backup["files"])
    borrowers = frozenset(backup["borrowers"])
    work = Work(
        backup["task"], {}, backup["remembered"], backup["follows"], borrowers, file, second
    )
    draft, received = map(_lesson, backup.get("lessons", (None, None)))
    work = replace(work, draft=draft, received=received)
    for page, texts in backup["recipes"]:
        work = work.holding(Recipe.read(page, texts)[0])
    return work


def _lesson(packed: str | None) -> Lesson | None:
    try:
        return formats.read_packed(packed) if packed else None
    except Refusal:  # The rest of the work is still good.
        return None
