"""Turns a model and rows from Python into the `Fit` that the figures draw."""

from copy import deepcopy
from typing import Any

import numpy as np

from playground_core.base import Estimator
from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.data.source import Source
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.splits import Split
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.notebook.outside import outside_fit
from playground_core.preprocessing import Pipeline
from playground_core.preprocessing.scalers import Scaler
from playground_core.validation import checks
from playground_core.validation.checks import Array
from playground_core.validation.columns import check_columns, find_missing
from playground_core.validation.refusal import Refusal

_SOURCE = Source("python", "From Python", ())
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def given_fit(model: Any, X: Any, y: Any) -> Fit:
    if not hasattr(model, "fit") or isinstance(model, type):
        raise Refusal(f"plot takes an estimator, such as SVC(), and this is {model!r}.")
    features = _features(X)
    if y is not None:
        checks.check_same_length(X=features[0].values, y=checks.check_vector(y))
    last = _last(model)
    if not hasattr(last, "n_features_in_"):
        model = deepcopy(model).fit(X, y)
        last = _last(model)
    dataset = _dataset(last, features, _target(model, last, X, y))
    return _own_fit(model, dataset) or outside_fit(model, last, X, dataset)


def _last(model: Any) -> Any:
    model = getattr(model, "best_estimator_", model)
    return _last(model.steps[-1][1]) if hasattr(model, "named_steps") else model


def _features(X: Any) -> list[Column]:
    table = checks.as_table(X)
    usual = [f"x{str(at + 1).translate(_SUBSCRIPTS)}" for at in range(table.shape[1])]
    names = list(map(str, getattr(X, "columns", usual)))
    if (missing := find_missing(table)).any():
        return list(map(Column.of, names, np.where(missing, np.array(None), table).T))
    columns = [c[:] if c.dtype.kind == "U" else c.astype(float) for c in check_columns(X)]
    return list(map(Column.of, names, columns))


def _target(model: Any, last: Any, X: Any, y: Any) -> Column | None:
    """The target column: y, or the model's predictions if there is no y. None for clustering."""
    if hasattr(last, "fit_predict"):
        return None
    if not hasattr(model, "predict"):
        raise Refusal(f"{type(last).__name__} predicts nothing, so it has no picture.")
    name = "predicted" if y is None else getattr(y, "name", None)
    values: Array = checks.check_vector(model.predict(X) if y is None else y)
    if not hasattr(last, "classes_"):
        return Column(str(name or "y"), checks.check_values(values))
    known, (found, places) = last.classes_.tolist(), np.unique(values, return_inverse=True)
    classes = tuple(dict.fromkeys([*known, *found.tolist()]))
    if not set(found.tolist()) & set(known):
        raise Refusal(f"y has none of the model's classes, which are {known}.")
    codes = np.array([classes.index(label) for label in found.tolist()], float)
    return Column(str(name or "class"), codes[places], classes)


def _dataset(last: Any, features: list[Column], target: Column | None) -> Dataset:
    """The dataset of the rows that have no missing value."""
    task = "cluster" if target is None else "regress" if target.is_number else "classify"
    rows = np.flatnonzero(~np.isnan([column.values for column in features]).any(axis=0))
    if not len(rows):
        raise Refusal(
            "Every row of X has a missing value, so there is nothing to plot. Fill them in."
        )
    own = np.arange(len(rows))
    return Dataset(
        task,
        _SOURCE,
        tuple(column.take(rows) for column in features),
        (0, 1)[: len(features)],
        target.take(rows) if target else None,
        rows,
        own,
        own[:0],
        Split("random", "", "", own, own, 0, None, None),
        positive=len(getattr(last, "classes_", "a")) - 1,
    )


def _own_fit(model: Any, dataset: Dataset) -> Fit | None:
    """The fit with its catalogue entry, if the model is ours and was fitted on these rows."""
    *steps, last = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    entries = [one for one in models_for(dataset.task).values() if one.estimator is type(last)]
    if not entries or len(steps) > 1 or not all(isinstance(step, Scaler) for step in steps):
        return None
    first: Estimator = [*steps, last][0]
    if not first.was_fitted_on(dataset.X) or getattr(last, "metric", "") == "precomputed":
        return None
    return Fit(entries[0], dataset, tuple(steps), last)
