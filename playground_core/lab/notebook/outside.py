"""Builds a `Fit` for any estimator, using only its predictions."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.entry import Entry, Grouping, Picture
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene, frame
from playground_core.numerics.surface import grid_points
from playground_core.validation.checks import Array, Floats
from playground_core.validation.refusal import Refusal

_CHECKED_LINES = 40


def outside_fit(model: Any, last: Any, X: Any, dataset: Dataset) -> Fit:
    def asking(method: str) -> Any:
        return lambda rows: np.asarray(getattr(model, method)(_like(X, np.asarray(rows))))

    grouping = Grouping(lambda model: model.classes_) if dataset.task == "cluster" else None
    entry = Entry(
        "outside", dataset.task, type(last).__name__, object, About(""), grouping=grouping
    )
    answers = SimpleNamespace(n_features_in_=len(dataset.features))
    fit = Fit(entry, dataset, (), answers)
    if hasattr(model, "predict"):
        answers.predict = asking("predict")
    if dataset.task == "cluster":
        answers.labels_ = _labels(answers, last, dataset)
        seen = answers.predict(_everywhere(fit)) if hasattr(model, "predict") else answers.labels_
        answers.classes_ = np.arange(-1, seen.max() + 1)
    if dataset.task != "classify":
        return fit

    # The shading must agree with `predict`. With a tuned threshold, the scores may not.
    answers.classes_, rows = last.classes_, _everywhere(fit)
    predicted = answers.predict(rows)
    for method, score in ("predict_proba", "probability"), ("decision_function", "margin"):
        if hasattr(model, method) and (score == "probability" or len(last.classes_) == 2):
            shaded = SimpleNamespace(**vars(answers), **{method: asking(method)})
            tried = Fit(replace(entry, score=score), dataset, (), shaded)  # type: ignore[arg-type]
            if (tried.decide(tried.respond(rows)) == predicted).all():
                return tried
    answers.predict_proba = lambda rows: (answers.predict(rows)[:, None] == last.classes_) * 1.0
    picture = Picture(probability_title="Predicts {}")
    return replace(fit, entry=replace(entry, score="probability", picture=picture))


def _like(X: Any, rows: Array) -> Any:
    """Rows in the form that the model was given: a data frame, if X is one."""
    if not hasattr(X, "iloc"):
        return rows
    numbers = {name: float for name, kind in X.dtypes.items() if kind.kind in "biuf"}
    return type(X)(rows, columns=X.columns).astype(numbers)


def _labels(answers: Any, last: Any, dataset: Dataset) -> Array:
    if hasattr(answers, "predict"):
        return answers.predict(dataset.X)
    if len(last.labels_) != len(dataset):
        raise Refusal(
            f"{type(last).__name__} can label only the {len(last.labels_):,} rows that it was "
            "fitted on. Pass those as X."
        )
    return np.asarray(last.labels_)


def _everywhere(fit: Fit) -> Array:
    """The rows, and a coarse grid over the plot."""
    dataset = fit.dataset
    scene = Scene(dataset, frame(dataset), dataset.typical)
    points: Floats = grid_points(scene.axis(0, _CHECKED_LINES), scene.axis(1, _CHECKED_LINES))
    return np.concatenate([dataset.X, scene.rows_at(points, fit)])
