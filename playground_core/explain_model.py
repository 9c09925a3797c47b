"""`explain` and `explain_training`: the app's calculations, for a model or a pipeline."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from playground_core.base import Estimator, clone
from playground_core.explanation import calculation
from playground_core.explanation.calculation import Explanation, Names, Step
from playground_core.explanation.tabulate import SMALL_TABLE, table_of
from playground_core.explanation.training_steps import (
    TrainingSteps,
    explain_steps,
    has_training_steps,
)
from playground_core.model_selection import GridSearchCV
from playground_core.preprocessing import Pipeline
from playground_core.preprocessing.explain import output_names, transformed
from playground_core.validation import checks
from playground_core.validation.checks import Array
from playground_core.validation.refusal import Refusal


def explain(model: Any, row: Any) -> Explanation:
    """The calculation of a fitted model's prediction for one row.

    `row` is a list, an array, a Series, a dict, a table of one row or, for text, one message.
    """
    *transformers, last = parts = _parts(model)
    last.require_fitted()
    features = _features(parts[0])
    table = _one_row(row, features)
    steps: list[Step] = []
    features = features or [f"x{at}" for at in range(table.shape[1])]
    for transformer in transformers:
        after, outputs = _transform(transformer, table), output_names(transformer, features)
        if calculation.has_explanation(type(transformer)):
            steps += calculation.explain(transformer, table[0], Names(features)).steps
        else:
            cells = table_of(("Input", outputs[:SMALL_TABLE]), ("Value", after[0, :SMALL_TABLE]))
            steps.append(Step(f"Apply {type(transformer).__name__}", table=cells))
        table, features = after, outputs
    found = calculation.explain(last, table[0], Names(features))
    return replace(found, steps=[*steps, *found.steps])


def explain_training(model: Any, X: Any, y: Any = None) -> Sequence[Explanation]:
    """The calculation of each step of fitting a copy of `model`, made when it is looked at.

    A pipeline's transformers come first, with one calculation each.
    """
    parts = [_seeded(clone(part)) for part in _parts(model)]
    Pipeline([(str(at), part) for at, part in enumerate(parts)]).fit(X, y)
    # The data is copied, because the calculations are made later.
    table, targets = _as_table(X), None if y is None else checks.check_vector(y).copy()
    features = _features(parts[0]) or [f"x{at}" for at in range(table.shape[1])]
    name = getattr(y, "name", None)
    names = Names(features, "y" if name is None else str(name))
    makers: list[Callable[[], Explanation]] = []
    for part in parts[:-1]:
        makers += preparation(part, table, names)
        table = _transform(part, table)
        names = replace(names, features=output_names(part, names.features))
    own = explain_steps(parts[-1], table, targets, names)

    def at(index: int) -> Explanation:
        return makers[index]() if index < len(makers) else own[index - len(makers)]

    return TrainingSteps(range(len(makers) + len(own)), at)


def preparation(transformer: Any, X: Array, names: Names) -> Iterator[Callable[[], Explanation]]:
    """Functions that make a transformer's calculations, or else show the table that it makes."""
    if has_training_steps(type(transformer)):
        found = explain_steps(transformer, X, None, names)
        yield from (partial(found.at, step) for step in found.steps)
    else:
        sentence = f"{type(transformer).__name__} makes a new table."
        yield lambda: transformed(transformer, X, names, sentence)


def _parts(model: Any) -> list[Any]:
    """A pipeline's steps, whether it is ours or scikit-learn's, or else the model alone."""
    if isinstance(model, GridSearchCV):
        if not hasattr(model, "best_estimator_"):
            raise Refusal("A search has no best model to explain until it is fitted. Fit it first.")
        return _parts(model.best_estimator_)
    if not hasattr(model, "named_steps"):
        if not isinstance(model, Estimator):
            raise Refusal(
                f"Only playground_core's own models can be explained, and this is {model!r}."
            )
        return [model]
    *first, last = (step for _, step in model.steps if step not in (None, "passthrough"))
    nested = (_parts(step) if isinstance(step, Pipeline) else [step] for step in first)
    return [*(part for parts in nested for part in parts), *_parts(last)]


def _seeded(model: Any) -> Any:
    """The model with a fixed seed, so that training it again makes the same random choices."""
    params = model.get_params(deep=False)
    if "random_state" in params and not isinstance(params["random_state"], Integral):
        model.set_params(random_state=int(checks.make_rng(params["random_state"]).integers(2**31)))
    return model


def _features(model: Any) -> list[str]:
    return list(map(str, getattr(model, "feature_names_in_", ())))


def _as_table(X: Any) -> Array:
    """X as a 2-D array. A list of messages becomes one column."""
    table = np.array(checks.as_array(X, "X"))
    return table[:, None] if table.ndim == 1 else table


def _transform(transformer: Any, table: Array) -> Array:
    found = transformer.transform(table)
    return np.asarray(found.toarray() if hasattr(found, "toarray") else found)


def _one_row(row: Any, features: list[str]) -> Array:
    if isinstance(row, str):
        return np.array([[row]], dtype=object)
    if hasattr(row, "columns") and len(row) == 1:
        row = {name: next(iter(row[name])) for name in row.columns}
    if hasattr(row, "keys") and not hasattr(row, "columns"):
        named = {str(name): row[name] for name in row.keys()}  # noqa: SIM118  (a Series)
        row = list(named.values())
        if features and set(features) <= named.keys():
            row = [named[name] for name in features]
        elif features and not all(name.isdigit() for name in named):
            raise Refusal(f"The row has {list(named)}, but the fit saw the columns {features}.")
    table = np.atleast_2d(checks.as_array(row if np.iterable(row) else [row], "row"))
    if table.ndim != 2 or len(table) != 1:
        raise Refusal(f"explain takes one row, and this has the shape {table.shape}. Pass X[0].")
    return table
