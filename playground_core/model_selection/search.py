"""Choosing parameters by trying every combination."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from itertools import product
from typing import Any, Self

import numpy as np

from playground_core.base import clone
from playground_core.model_selection.scoring import Scorer, make_scorer
from playground_core.model_selection.trials import run_trials
from playground_core.model_selection.validation import make_folds
from playground_core.preprocessing.pipeline import Composite
from playground_core.resources import progress
from playground_core.validation.checks import Floats


def _method_of_best(method: str) -> Any:
    """A method of the best model. It exists only if the estimator has it."""
    return property(
        lambda search: getattr(getattr(search, "best_estimator_", search.estimator), method)
    )


def _attribute_of_best(attribute: str) -> Any:
    return property(lambda search: getattr(search.best_estimator_, attribute))


@dataclass(eq=False, repr=False)
class GridSearchCV(Composite):
    """Cross-validates each combination in `param_grid`, and refits the best on all the rows.

    `param_grid` maps names to lists of values, or is a list of such maps. A tie goes to the
    earlier combination, and one with an undefined score in any fold can't win.
    """

    estimator: Any
    param_grid: Any
    _: KW_ONLY
    scoring: str | Scorer | None = None
    cv: Any = None

    def fit(self, X: Any, y: Any = None) -> Self:
        candidates = _combinations(self.param_grid)
        folds = make_folds(self.cv, self.estimator, X, y)
        with progress.part(0, 2):
            scores = run_trials(self.estimator, candidates, folds, X, y, self.scoring)[1]
        if np.isnan(scores).any(axis=1).all():
            raise ValueError(
                "No combination has a score in every fold. Use fewer folds or another score."
            )
        self.cv_results_ = _results(candidates, scores)
        self.n_splits_ = len(folds)
        self.best_index_ = int(np.argmin(self.cv_results_["rank_test_score"]))
        self.best_params_ = candidates[self.best_index_]
        self.best_score_ = float(scores[self.best_index_].mean())
        with progress.part(1, 2):
            self.best_estimator_ = clone(clone(self.estimator).set_params(**self.best_params_)).fit(
                X, y
            )
        return self

    predict = _method_of_best("predict")
    predict_proba = _method_of_best("predict_proba")
    decision_function = _method_of_best("decision_function")
    classes_ = _attribute_of_best("classes_")
    n_features_in_ = _attribute_of_best("n_features_in_")
    feature_names_in_ = _attribute_of_best("feature_names_in_")
    notes_ = _attribute_of_best("notes_")

    def score(self, X: Any, y: Any = None) -> float:
        self.require_fitted()
        return make_scorer(self.scoring)(self.best_estimator_, X, y)

    def parts(self) -> dict[str, Any]:
        return {"estimator": self.estimator}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "best_estimator_")

    def __sklearn_tags__(self) -> Any:
        tags = self.estimator.__sklearn_tags__()
        tags.transformer_tags = None
        return tags


def _combinations(param_grid: Any) -> list[dict[str, Any]]:
    combinations = []
    for grid in param_grid if isinstance(param_grid, list | tuple) else [param_grid]:
        if not isinstance(grid, Mapping) or not all(map(_is_list_of_values, grid.values())):
            raise ValueError("param_grid must map each name to a list of one or more values.")
        names = sorted(grid)
        for values in product(*(grid[name] for name in names)):
            combinations.append(dict(zip(names, values, strict=True)))
    return combinations


def _is_list_of_values(values: Any) -> bool:
    return isinstance(values, list | tuple | range | np.ndarray) and len(values) > 0


def _results(candidates: list[dict[str, Any]], scores: Floats) -> dict[str, Any]:
    means = scores.mean(axis=1)
    # Sorting first gives the same mean to the same scores in another order, so that they tie.
    losses = -np.sort(scores, axis=1).mean(axis=1)
    return {
        "params": candidates,
        **{f"split{fold}_test_score": column for fold, column in enumerate(scores.T)},
        "mean_test_score": means,
        "std_test_score": scores.std(axis=1),
        "rank_test_score": np.searchsorted(np.sort(losses), losses) + 1,
    }
