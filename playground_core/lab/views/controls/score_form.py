"""The controls that choose the test rows, the folds and the score."""

from collections.abc import Iterable

import numpy as np

from playground_core.lab.experiment.dataset import splits
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.recipe.settings import COSTS
from playground_core.lab.figures.basics import Spec
from playground_core.lab.views import forms
from playground_core.lab.views.context import Context

FOLDS = ("split.folds", "split.repeats")


def _menu(context: Context, key: str, names: Iterable[str], value: str, blank: str = "") -> Spec:
    listed = dict.fromkeys([*names, *filter(None, [value])])
    options = forms.menu_options(listed, blank)
    return context.setting(key, kind="select", options=options) | {"value": value}


def _automatic(field: Spec, meaning: str) -> Spec:
    """Labels the field's first option, "automatic", with the choice that it has made."""
    (value, _), *others = field["options"]
    return field | {"options": [[value, f"{meaning} (automatic)"], *others]}


def split_fields(context: Context, dataset: Dataset | None) -> list[Spec]:
    """The fields for how rows are split, less any that would change nothing."""
    recipe = context.recipe
    if "split.by" not in recipe.controls:
        return []
    by = context.setting("split.by")
    if dataset is not None and recipe["split.by"] == "auto":
        by = _automatic(by, dict(by["options"])[dataset.split.by])
    fields = [by, *_split_columns(context, dataset)]
    if recipe["split.copies"] == "apart" or (dataset is not None and dataset.split.n_duplicates):
        fields.append(context.setting("split.copies"))
    return fields


def _split_columns(context: Context, dataset: Dataset | None) -> list[Spec]:
    recipe = context.recipe
    if (table := context.table_if_any) is None:
        return []
    target, column = recipe["data.target"], dataset.split.column if dataset else ""
    match recipe["split.by"]:
        case "last":
            names = (c.name for c in table if c.name != target and c.n_distinct > 1)
            return [_menu(context, "split.time", names, column, "The table's rows")]
        case "group":
            return [_menu(context, "split.group", splits.group_columns(table, target), column)]
        case "marked":
            fields = [_menu(context, "split.marker", splits.marker_columns(table, target), column)]
            if dataset is not None:
                marks = splits.marks(table[column])
                fields.append(_menu(context, "split.mark", marks, dataset.split.mark))
            return fields
    return []


def score_fields(context: Context, dataset: Dataset, always_positive: bool = False) -> list[Spec]:
    """The menu of metrics, and the menu for the positive class if anything depends on it."""
    metric, score = Scoring.of(context.recipe, dataset).metric, context.setting("score")
    fields = [_automatic(score, metric.title) if context.recipe["score"] == "auto" else score]
    if dataset.task == "classify" and len(dataset) and (always_positive or metric.is_of_positive):
        names = [str(dataset.classes[code]) for code in np.unique(dataset.truth)]
        fields.append(_menu(context, "positive", names, str(dataset.classes[dataset.positive])))
    return fields


def cost_fields(context: Context) -> list[Spec]:
    return [context.setting(control.key) for control in COSTS]


def fold_fields(context: Context, dataset: Dataset) -> list[Spec]:
    can_repeat = dataset.split.by != "last" and dataset.split.n_folds is not None
    return [context.setting(key) for key in (FOLDS if can_repeat else FOLDS[:1])]
