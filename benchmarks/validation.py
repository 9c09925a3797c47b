"""Time cross-validation, validation curves and the leaderboard against scikit-learn's.

Run with `python -m benchmarks.validation`. Both sides use the same folds and settings, and impute,
scale and encode inside each fold. Prints our processor time over theirs, in Markdown.
"""

import argparse
import pkgutil
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from sklearn import compose, impute, model_selection, pipeline, preprocessing
from threadpoolctl import threadpool_limits

from benchmarks.everything import opened
from playground_core import model_selection as our_selection
from playground_core.lab.catalogue.export import SklearnEquivalent
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate import animation, leaderboard, tuning
from playground_core.lab.experiment.evaluate.cross_validation import cross_validate
from playground_core.lab.experiment.fit.fitting import fit_model, model_params
from playground_core.lab.experiment.recipe.recipe import Recipe

MODELS = {
    "classify": ("logistic", "knn", "svm", "tree", "forest", "boosting"),
    "regress": ("ridge", "lasso", "knn", "tree", "forest", "boosting"),
}
DATA = ("classify", "regress", "passengers", "houses")
CURVE_POINTS = 6
# Exported scripts set these for close agreement. Here scikit-learn keeps its quicker defaults.
SOLVER_SETTINGS = ("solver", "tol", "max_iter")
Race = tuple[str, Callable[[], object], Callable[[], object]]


def build(equivalent: SklearnEquivalent) -> Any:
    inner = [build(equivalent.inner)] if equivalent.inner else []
    params = equivalent.params | (equivalent.replaced.old if equivalent.replaced else {})
    params = {name: value for name, value in params.items() if name not in SOLVER_SETTINGS}
    return pkgutil.resolve_name(f"sklearn.{equivalent.path}")(*inner, **params)


def their_model(recipe: Recipe, dataset: Dataset) -> Any:
    params = model_params(recipe, fit_model(recipe, dataset))[0]
    equivalent = recipe.entry.export.equivalent(params)
    return build(equivalent) if equivalent and not equivalent.wrapper else None


def their_pipeline(recipe: Recipe, dataset: Dataset, model: Any) -> Any:
    numbers = [impute.SimpleImputer(strategy="median")] if dataset.has_missing else []
    numbers += [] if recipe.scaling == "none" else [preprocessing.StandardScaler()]
    before = pipeline.make_pipeline(*numbers) if numbers else "passthrough"
    if not dataset.is_numeric:
        one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        numeric = np.array(dataset.numeric)
        before = compose.make_column_transformer((before, numeric), (one_hot, ~numeric))
    return pipeline.Pipeline([("before", before), ("model", model)])


def their_rows(dataset: Dataset) -> Any:
    if dataset.is_numeric:
        return dataset.values
    return pd.DataFrame({column.name: column.cells() for column in dataset.features})


def folds_of(dataset: Dataset) -> list[tuple[Any, Any]]:
    return [(fold.train, fold.test) for fold in dataset.folds()]


def races(recipe: Recipe, dataset: Dataset) -> Iterator[Race]:
    X, y, folds = their_rows(dataset), dataset.model_y(np.arange(len(dataset))), folds_of(dataset)
    whole = their_pipeline(recipe, dataset, their_model(recipe, dataset))
    yield (
        "Cross-validation",
        partial(cross_validate, recipe, dataset),
        partial(model_selection.cross_validate, whole, X, y, cv=folds, return_train_score=True),
    )
    key, slider = next(iter(animation.variable_settings(recipe, dataset).items()))
    values = animation.values_to_try(slider, dataset, CURVE_POINTS)
    models = [their_model(recipe.changed({key: value}), dataset) for value in values]
    curve = partial(model_selection.validation_curve, param_name="model", param_range=models)
    yield (
        "Validation curve",
        partial(tuning.validation_curve, recipe, dataset, key, values),
        partial(curve, whole, X, y, cv=folds),
    )
    fit = fit_model(recipe, dataset)
    if dataset.is_numeric and not dataset.has_missing:
        name = f"{fit.pipeline.steps[-1][0]}__{slider.name}"
        ours = partial(our_selection.validation_curve, param_name=name, param_range=values)
        yield (
            "Validation curve, library",
            partial(ours, fit.pipeline, X, y, cv=folds),
            partial(curve, whole, X, y, cv=folds),
        )


def contest(shared: Recipe, dataset: Dataset, model: str) -> Race:
    recipe = shared.changed({"model": model}, ("model.",))
    X, y = their_rows(dataset), dataset.model_y(np.arange(len(dataset)))
    grid = leaderboard.search_grid(recipe, dataset)
    changes = [dict(zip(grid, one, strict=True)) for one in product(*grid.values())]
    models = [their_model(recipe.changed(change), dataset) for change in changes]
    whole = their_pipeline(recipe, dataset, models[0])

    def theirs() -> None:
        for fold in *dataset.folds(), dataset:
            inner = [(one.train, one.test) for one in leaderboard.inner_folds(recipe, fold)]
            search = model_selection.GridSearchCV(whole, {"model": models}, cv=inner, refit=False)
            best = search.fit(X, y).best_params_
            if fold is not dataset:
                outer = [(fold.train, fold.test)]
                model_selection.cross_val_score(whole.set_params(**best), X, y, cv=outer)

    return "Leaderboard", partial(leaderboard.enter, shared, dataset, recipe.entry), theirs


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def ratios(name: str, models: Sequence[str]) -> Iterator[tuple[str, str, float]]:
    app, steps = opened(name)
    for _, step in steps:
        step()
    for model in MODELS[app.state.task]:
        if models and model not in models:
            continue
        recipe = app.set("model", model).context.recipe
        shared = leaderboard.contest(recipe, app.context.table)
        for job, ours, theirs in *races(recipe, app.dataset), contest(*shared, model):
            yield job, model, seconds(ours) / seconds(theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=DATA, help="names or files")
    parser.add_argument("--models", nargs="*", default=[])
    given = parser.parse_args()
    by_job = defaultdict(list)
    print("| Data | Model | Work | Our time over theirs |\n|---|---|---|--:|")
    for name in given.data:
        for job, model, ratio in ratios(name, given.models):
            by_job[job].append(ratio)
            print(f"| {name} | {model} | {job} | {ratio:.2f} |", flush=True)
    print("\n| Work | Geometric mean | Worst |\n|---|--:|--:|")
    for job, found in by_job.items():
        print(f"| {job} | {geometric_mean(found):.2f} | {max(found):.2f} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
