"""Links and saved files of version 1 show the numbers that they showed."""

from collections.abc import Mapping
from typing import Any

from playground_core.lab.experiment.recipe.page_controls import slot_key
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import SLOTS

VERSION = 2

# Each key that version 2 added, with the value that version 1 meant: for every task, or for one.
VERSION_1_MEANT: dict[str, dict[str, str]] = {
    "": {
        "data.rules": "1",
        "split.by": "random",
        "split.copies": "apart",
        "split.sample_first": "true",
        "split.repeats": "1",
        "data.gaps": "drop",
        "data.coding": "full",
        "data.order": "alphabetical",
        "data.words": "letters",
    },
    "classify": {"score": "accuracy", "positive": ""},
    "regress": {"score": "r2"},
    "cluster": {"data.distances": "false"},
}
# The defaults that version 2 changed, for a link that leaves them out.
_FIRST_DATA = {"regress": "sine"}
_MODELS = {
    ("classify", "logistic"): {"model.learning_rate": "0.5"},
    ("classify", "bernoulli-nb"): {"model.binarize": "0"},
    ("regress", "gradient-descent"): {"model.learning_rate": "0.05"},
    ("regress", "lasso"): {"model.alpha": "0.05"},
    ("regress", "elastic-net"): {"model.alpha": "0.05"},
    ("regress", "svm"): {"model.C": "1", "model.epsilon": "0.3"},
    ("cluster", "dbscan"): {"model.eps": "0.5"},
}
# On the Cluster page alone, and not on Compare.
_EPS_BY_DATA = {"moons": "0.2", "circles": "0.2", "blobs": "1", "spirals": "0.3"}


def from_version_1(page: str, given: Mapping[str, Any]) -> dict[str, Any]:
    task = Recipe.read(page, given)[0].task
    given = ({"data": _FIRST_DATA[task]} if task in _FIRST_DATA else {}) | dict(given)
    recipe, _ = Recipe.read(page, given)
    meant = VERSION_1_MEANT[""] | VERSION_1_MEANT.get(recipe.task, {})
    for slot in SLOTS if page == "compare" else ("model",):
        meant |= _for_model(recipe, slot)
    if "model.eps" in meant:
        meant["model.eps"] = _EPS_BY_DATA.get(recipe["data"], meant["model.eps"])
    return {key: value for key, value in meant.items() if key in recipe.settings} | dict(given)


def _for_model(recipe: Recipe, slot: str) -> dict[str, str]:
    def here(key: str) -> str:
        return key if slot == "model" else slot_key(slot, key)

    meant = _MODELS.get((recipe.task, recipe[slot]), {})
    if recipe.get(here("prep.degree"), 1) > 1:
        meant = meant | {"prep.terms": "raw"}
    return {here(key): value for key, value in meant.items()}
