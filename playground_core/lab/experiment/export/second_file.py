"""Reads a second file to predict as the first was read, and matches it to the model's features."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from playground_core.lab.catalogue.numerals import parse_decimal
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.tables.table import Column, Table, as_text
from playground_core.lab.experiment.tables.upload import Upload
from playground_core.resources.budget import NoRoom
from playground_core.validation.refusal import Refusal

# For a feature's name and a value that the model never saw, the category that it stands for.
Meanings = Mapping[tuple[str, str], str]


def settings_for_second(
    read: Callable[[dict[str, Any]], Upload], first: Upload | None, dataset: Dataset
) -> dict[str, Any]:
    """The largest set of the first file's overrides with which the second has the features."""
    faults: list[float] = []
    dataset = dataset.as_given
    for overrides in (tried := _inherited(first, dataset)):
        try:
            faults.append(_faults(dataset, read(overrides).table))
        except NoRoom:
            raise
        except Refusal:
            faults.append(np.inf)
        if not faults[-1]:
            break
    if min(faults) == np.inf:  # The user must fix its layout, and the decimal mark still holds.
        return next((given for given in reversed(tried) if "decimal" in given), {})
    return tried[faults.index(min(faults))]


def _inherited(first: Upload | None, dataset: Dataset) -> list[dict[str, Any]]:
    """The sets of overrides to try: all of them, then only those about cells, then fewer still."""
    if first is None:
        return [{}]
    used, needed = {**first.read_with, **first.overrides}, {c.name for c in dataset.features}
    codes = {key: used.get(key) for key in ("day_first", "missing")}
    cells = codes | {"decimal": used["decimal"]}
    types = {name: kind for name, kind in (used.get("types") or {}).items() if name in needed}
    typed = cells | {"types": types or None}
    # The number of footer rows is never passed on, as it would silently drop rows.
    whole = typed | {key: first.overrides.get(key) for key in ("separator", "encoding", "sheet")}
    whole["header_row"] = first.overrides.get("header_row", None if used["header_row"] else 0)
    sets = [whole, typed, cells, codes]
    # A point is also what is assumed of a file with no decimals, so the second may know better.
    if used["decimal"] == "." and not first.overrides.get("decimal"):
        sets.insert(0, whole | {"decimal": None})
    given = [{key: value for key, value in one.items() if value is not None} for one in sets]
    return [one for at, one in enumerate(given) if one not in given[:at]]


def has_features(table: Table, dataset: Dataset) -> bool:
    return not _faults(dataset.as_given, table)


def _faults(dataset: Dataset, table: Table) -> int:
    """How badly the table suits the model: a missing column is worse than one of another kind."""
    found = [(feature, _find(feature, table)) for feature in dataset.features]
    return sum(
        2 if column is None else not _same_kind(feature, column) for feature, column in found
    )


def _find(feature: Column, table: Table) -> Column | None:
    folded = (column for column in table if column.name.casefold() == feature.name.casefold())
    return table.by_name.get(feature.name) or next(folded, None)


def _same_kind(feature: Column, column: Column) -> bool:
    return not column.filled or not feature.is_number or column.kind == feature.kind


def features_of(upload: Upload, dataset: Dataset) -> list[Column]:
    """The file's column for each feature, in the feature's own units and spelling."""
    written = cache(upload.cells_as_written)
    features = []
    for feature in dataset.features:
        if (column := _find(feature, upload.table)) is None:
            raise Refusal(f"It has no column named {feature.name} with values in it.")
        if not _same_kind(feature, column):
            raise Refusal(
                f"In this file {column.name} holds a {column.kind}, but the model learnt it as a "
                f"{feature.kind}. Set its Type, or check Decimal mark and Date order."
            )
        units = {one.unit.casefold().rstrip("s.") or one.unit for one in (column, feature)}
        if feature.is_number and len(units - {""}) > 1:
            raise Refusal(
                f"In this file {column.name} is in {column.unit}, but the model learnt it in "
                f"{feature.unit}. Use one unit in both."
            )
        if feature.categories is None:
            shift = feature.parse(column.origin) if column.origin else 0
            column = (
                column.without_code(feature.missing_code[0]) if feature.missing_code else column
            )
            features.append(replace(feature, values=column.values + shift))
            continue
        if column.is_number:  # A few rows of a column of codes can pass for numbers or dates.
            cells = written()[column.name].tolist()
            known = (~np.isnan(column.values)).tolist()
            column = Column(column.name, np.empty(0), ()).extended(
                [cell if is_known else None for cell, is_known in zip(cells, known, strict=True)]
            )
        names = _respelt(column.categories or (), feature.categories)
        features.append(replace(feature, values=column.values, categories=names))
    return features


def _respelt(names: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
    """The names as `known` spells them ("Male" as "male", 3.0 as "3"), where only one matches."""

    def key(name: str) -> str:
        number = parse_decimal(name)
        return as_text(number) if abs(number) < 1e15 else name.casefold()

    exact, alike = set(known), Counter(map(key, known))
    spellings = {key(name): name for name in known if alike[key(name)] == 1}
    return tuple(name if name in exact else spellings.get(key(name), name) for name in names)


@dataclass(frozen=True)
class Unseen:
    """A feature's values that no training row has, the commonest first, with their rows."""

    feature: str
    counts: Mapping[str, int]
    known: tuple[str, ...]


def unseen_categories(features: Sequence[Column], dataset: Dataset) -> list[Unseen]:
    found = []
    for learnt, column in zip(dataset.features, features, strict=True):
        if learnt.is_number or dataset.is_text:
            continue
        known = tuple(learnt.cells(learnt.take(dataset.train).distinct))
        counts = Counter(column.cells().tolist())
        for name in (*known, None):
            counts.pop(name, None)
        if counts:
            found.append(Unseen(learnt.name, dict(counts.most_common()), known))
    return found


def with_meanings(features: Sequence[Column], meanings: Meanings) -> list[Column]:
    def renamed(column: Column) -> Column:
        names = tuple(meanings.get((column.name, name), name) for name in column.categories or ())
        return column if column.is_number else replace(column, categories=names)

    return list(map(renamed, features))
