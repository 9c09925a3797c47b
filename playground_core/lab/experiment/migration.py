"""Links and saved files of version 1 show the numbers that they showed."""

from collections.abc import Mapping
from typing import Any

from playground_core.lab.experiment.recipe import Recipe

VERSION = 2

# Each key that version 2 added, with the value that version 1 meant: for every task, or for one.
VERSION_1_MEANT: dict[str, dict[str, str]] = {
    "": {
        "data.rules": "1",
        "split.by": "random",
        "split.copies": "apart",
        "split.sample_first": "true",
        "split.repeats": "1",
        "data.coding": "full",
        "data.words": "letters",
    },
    "classify": {"score": "accuracy", "positive": ""},
    "regress": {"score": "r2"},
}


def from_version_1(page: str, given: Mapping[str, Any]) -> dict[str, Any]:
    recipe, _ = Recipe.read(page, given)
    meant = VERSION_1_MEANT[""] | VERSION_1_MEANT.get(recipe.task, {})
    return {key: value for key, value in meant.items() if key in recipe.settings} | dict(given)
