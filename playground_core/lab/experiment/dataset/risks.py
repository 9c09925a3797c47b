"""Choices that can make a score untrue, each with the change of settings that mends it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from playground_core.explanation.phrases import listed, shorten
from playground_core.formatting import show
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.columns.identifiers import is_named_identifier
from playground_core.lab.experiment.columns.missing_codes import codes_setting, likely_codes
from playground_core.lab.experiment.dataset.features import feature_names, using
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.dataset.splits import plan_split
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Table

_AUTOMATIC = {"split.by": "auto"}


@dataclass(frozen=True)
class Risk:
    warning: str
    # The label of the button that mends it, and the settings that the button changes.
    remedy: str
    changes: Mapping[str, Any]


def find_risks(recipe: Recipe, table: Table) -> Iterator[Risk]:
    """For an upload whose columns are settled. Set up's own proposal has none of these."""
    if not recipe.source.is_file or len(table) <= HOMEWORK_ROWS:
        return
    yield from _untreated_codes(recipe, table)
    if recipe.task != "cluster":
        yield from _unfair_features(recipe, table)
        yield from _random_split(recipe, table)


def _names(names: list[str]) -> str:
    return listed([shorten(name, 40) for name in names], 3)


def _untreated_codes(recipe: Recipe, table: Table) -> Iterator[Risk]:
    used = *feature_names(recipe), recipe["data.target"]
    if codes := {name: code for name, code in likely_codes(table).items() if name in used}:
        yield Risk(
            f"{show(next(iter(codes.values())), 10)} in {_names(list(codes))} looks like a code "
            "for a missing value, and the model is learning from it.",
            "Treat it as missing",
            {"data.missing": codes_setting(table, codes)},
        )


def _unfair_features(recipe: Recipe, table: Table) -> Iterator[Risk]:
    features, leaks = feature_names(recipe), propose(recipe, table, recipe["data.target"]).leaks
    leaking = [name for name in features if name in leaks]
    ids = [name for name in features if is_named_identifier(table[name]) and name not in leaks]
    for names, warning in (
        (leaking, "The target leaks through {}, so the scores are too high."),
        (ids, "What the model learns from an id ({}) will not hold for new rows."),
    ):
        if names:
            rest = [name for name in features if name not in names]
            changes = using(recipe, rest) if rest else {}
            yield Risk(warning.format(_names(names)), f"Leave out {_names(names)}", changes)


def _random_split(recipe: Recipe, table: Table) -> Iterator[Risk]:
    if recipe["split.by"] != "random" or not recipe["split.test_size"]:
        return
    automatic = recipe.changed(_AUTOMATIC)
    split = plan_split(automatic, table, table[recipe["data.target"]], feature_names(recipe))
    name = shorten(split.column, 40)
    if split.by == "group":
        warning = f"Rows with the same {name} are in both the training and the test rows"
        yield Risk(f"{warning}, so the test score is too high.", "Split by group", _AUTOMATIC)
    elif split.by == "last":
        warning = f"This is a time series ({name}), and the model trains on rows later than"
        yield Risk(f"{warning} those that test it.", "Test on the latest rows", _AUTOMATIC)
