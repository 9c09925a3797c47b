"""Brings the settings of an older link, saved experiment or lesson up to today's format."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from playground_core.lab.catalogue.data.sources import SOURCES
from playground_core.lab.experiment.recipe.old_columns import convert_places
from playground_core.lab.experiment.recipe.page_controls import slot_key
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import OPEN_AXES, POINTS, SLOTS, UPGRADE

VERSION = 3
RETIRED_KEYS = ("data.rules", "data.words", "data.coding", "data.order", "split.sample_first")


@dataclass(frozen=True)
class Default:
    """The value that `key` had when it was left out, provided that all of `when` holds.

    `when` lists the allowed values of "page", "task" or other settings. A model's own keys are
    written as on its own page, and apply to each compared model too.
    """

    key: str
    value: str
    when: Mapping[str, Collection[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Migration:
    """What one version meant, where the next version differs."""

    # For each key that is new or has a new default. The first row that applies is used.
    defaults: tuple[Default, ...]
    # Today's value for each old pair of a key and a value.
    values: Mapping[tuple[str, str], str] = field(default_factory=dict)
    # The key of each control whose label has changed, by its old label. Lessons name labels.
    labels: Mapping[str, str] = field(default_factory=dict)


_DBSCAN_PAGE = {"page": ["cluster"], "model": ["dbscan"]}
_SVR = {"task": ["regress"], "model": ["svm"]}
_REAL_TABLES = ("gapminder", "iris", "loans", "penguins", "tips", "upload")
_TABLES = tuple(id for id, source in SOURCES.items() if not source.maker)

MIGRATIONS = {
    1: Migration(
        defaults=(
            Default("data", "sine", {"task": ["regress"]}),
            Default("data.gaps", "drop"),
            Default("data.distances", "false"),
            Default("data.rules", "1"),
            Default("data.order", "alphabetical"),
            Default("split.by", "random"),
            Default("split.copies", "apart"),
            Default("split.repeats", "1"),
            Default("score", "accuracy", {"task": ["classify"]}),
            Default("score", "r2", {"task": ["regress"]}),
            Default("positive", ""),
            Default("prep.terms", "raw", {"prep.degree": range(2, 16)}),
            Default("model.learning_rate", "0.5", {"model": ["logistic"]}),
            Default("model.learning_rate", "0.05", {"model": ["gradient-descent"]}),
            Default("model.binarize", "0", {"model": ["bernoulli-nb"]}),
            Default("model.alpha", "0.05", {"model": ["lasso", "elastic-net"]}),
            Default("model.C", "1", _SVR),
            Default("model.epsilon", "0.3", _SVR),
            Default("model.eps", "0.2", _DBSCAN_PAGE | {"data": ["moons", "circles"]}),
            Default("model.eps", "0.3", _DBSCAN_PAGE | {"data": ["spirals"]}),
            Default("model.eps", "1", _DBSCAN_PAGE | {"data": ["blobs"]}),
            Default("model.eps", "0.5", {"model": ["dbscan"]}),
        ),
    ),
    2: Migration(
        defaults=(
            Default("prep.scaling", "z-score", {"data": _REAL_TABLES}),
            Default("data.missing", ""),
            Default("data.rare", "keep"),
            Default("model.alpha", "1", {"data": ["upload"], "model": ["ridge"]}),
            Default("model.class_weight", "none", {"data": ["upload"]}),
            Default("model.priors", "none", {"data": ["upload"]}),
            Default("model.fit_prior", "true", {"data": ["upload"]}),
            Default("view.plot", "surface", {"task": ["regress"], "data": _TABLES}),
            Default("view.plot", "slice", {"data": _TABLES}),
        ),
        values={
            ("view.data", "glance"): "set-up",
            ("view.data", "columns"): "set-up",
            ("view.data", "paste"): "type",
        },
        labels={
            "Across": "data.x",
            "Up": "data.y",
            "More features": "data.extra",
            "Rows with gaps": "data.gaps",
            "Test share": "split.test_size",
            "Copies of a row": "split.copies",
            "Depth": "model.max_depth",
            "Most leaves": "model.max_leaf_nodes",
            "Least gain": "model.min_gain",
            "Least rows in a leaf": "model.min_samples_leaf",
            "Least rows to split": "model.min_samples_split",
            "Features a split": "model.max_features",
            "Resample rows": "model.bootstrap",
            "Rows a stage": "model.subsample",
            "Most steps": "model.max_iter",
            "Most rounds": "model.max_iter",
            "Most passes": "model.max_iter",
            "Most epochs": "model.max_iter",
            "Reach ε": "model.eps",
            "Least neighbours": "model.min_samples",
        },
    ),
}


def upgrade(page: str, given: Mapping[str, Any], version: int = VERSION) -> dict[str, Any]:
    """Today's settings for what `given` meant in that version. Retired keys go in any version."""
    settings = dict(given)
    for number in range(version, VERSION):
        recipe = _read(page, settings)
        for default in MIGRATIONS[number].defaults:
            if missing := [key for key in _keys_for(default, recipe) if key not in settings]:
                settings |= dict.fromkeys(missing, default.value)
                recipe = _read(page, settings)
        for (key, old), new in MIGRATIONS[number].values.items():
            if settings.get(key) == old:
                settings[key] = new
    settings = _without_retired_keys(page, settings)
    if version < 3 and settings.get("data") == "upload" and not {"data.x", "data.y"} <= set(given):
        settings[UPGRADE.key] = [*settings.get(UPGRADE.key, ()), OPEN_AXES]
    return settings


def old_labels(recipe: Recipe, version: int) -> dict[str, list[str]]:
    """Each label that has changed since that version, with its controls' keys in this recipe."""
    return {
        label: [own for slot in _slots(recipe) if recipe.uses(own := _in_slot(recipe, slot, key))]
        for number in range(version, VERSION)
        for label, key in MIGRATIONS[number].labels.items()
    }


def _read(page: str, settings: Mapping[str, Any]) -> Recipe:
    # No default depends on the drawn points, which are slow to unpack.
    return Recipe.read(page, {**settings, POINTS.key: ""})[0]


def _slots(recipe: Recipe) -> tuple[str, ...]:
    return SLOTS if recipe.page == "compare" else ("model",)


def _in_slot(recipe: Recipe, slot: str, key: str) -> str:
    """The key on this page: a setting that compared models share keeps its own."""
    return key if slot == "model" or key in recipe.settings else slot_key(slot, key)


def _keys_for(default: Default, recipe: Recipe) -> Iterator[str]:
    """The keys of this recipe to which the default applies."""
    place = {"page": recipe.page, "task": recipe.task}
    for slot in _slots(recipe):
        applies = all(
            place.get(key, recipe.get(_in_slot(recipe, slot, key))) in allowed
            for key, allowed in default.when.items()
        )
        if default.key in RETIRED_KEYS:
            yield default.key
        elif applies and (key := _in_slot(recipe, slot, default.key)) in recipe.settings:
            yield key


def _without_retired_keys(page: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Two of them gave other settings their meaning, so those settings are converted."""
    settings = {key: value for key, value in given.items() if key not in RETIRED_KEYS}
    has_old_names = str(given.get("data.rules")) == "1"
    has_old_order = str(given.get("data.order")).lower() == "alphabetical"
    if not (has_old_names or has_old_order):
        return settings
    recipe, _ = Recipe.read(page, settings)
    if recipe.source.is_file:  # The file is not here yet: see `old_columns.with_file`.
        steps = {"names": has_old_names, "order": has_old_order}
        return settings | {UPGRADE.key: [step for step, is_due in steps.items() if is_due]}
    return settings | convert_places(recipe) if has_old_order else settings
