"""Fits and scores many settings on many folds, without doing the same work twice."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from playground_core.base import clone
from playground_core.model_selection.scoring import Scorer, make_scorer
from playground_core.model_selection.splits import take_rows
from playground_core.preprocessing.pipeline import Composite, Pipeline
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.columns import coded_if_exact

Fold = tuple[Ints, Ints]
# Parameters, or an experiment's settings, to set by name.
Change = Mapping[str, Any]


def run_trials(
    estimator: Any,
    changes: Sequence[Change],
    folds: Sequence[Fold],
    X: Any,
    y: Any,
    scoring: str | Scorer | None,
    score_training: bool = False,
) -> tuple[Floats, Floats]:
    """The training and test scores, shaped (changes, folds).

    A trial that is refused, or that time does not allow, is NaN. If all are refused, that is the
    error.
    """
    if not (changes and folds):
        raise ValueError("There is nothing to try. Give at least one fold and one value.")
    scorer = make_scorer(scoring)
    y = None if y is None else checks.check_vector(y)
    pipeline = None
    # A scorer of the user's own is promised the whole pipeline and the rows as they were given.
    if not callable(scoring) and (own := _for_last_step(estimator, changes)):
        pipeline, estimator, changes = estimator, estimator[-1], own
    models = [clone(estimator).set_params(**change) for change in changes]
    if not callable(scoring) and all(map(_reads_codes, [pipeline] if pipeline else models)):
        X = coded_if_exact(X)
    keys = [getattr(model, "nested_parameter", "") for model in models]
    groups = nested_groups(changes, keys)
    scores = np.full((2, len(changes), len(folds)), np.nan)
    refusals: list[ValueError] = []

    def rows_of(fold: Fold) -> list[tuple[Any, Any]]:
        train, test = ((take_rows(X, rows), take_rows(y, rows)) for rows in fold)
        if pipeline is None:
            return [train, test]
        steps = clone(pipeline)
        return [(steps.fit_prepare(*train), train[1]), (steps.prepare(test[0]), test[1])]

    trials = [(k, group, at) for k in range(len(folds)) for group in groups for at in group]
    rows: dict[int, list[tuple[Any, Any]]] = {}
    largest, count = None, len(trials)
    for index, (k, group, at) in enumerate(trials):
        largest = None if at == group[0] else largest
        try:
            with progress.part(2 * index, 2 * count):
                rows = {k: rows.get(k) or rows_of(folds[k])}
                train, test = rows[k]
                if largest is None:
                    largest = clone(models[at]).fit(*train)
                if progress.checkpoint(1) and not getattr(largest, "converged_", True):
                    break
            model = largest.reduced_to(changes[at][keys[at]]) if group[1:] else largest
            with progress.part(4 * index + 2, 4 * count):
                scores[0, at, k] = scorer(model, *train) if score_training else np.nan
            with progress.part(4 * index + 3, 4 * count):
                scores[1, at, k] = scorer(model, *test)
        except ValueError as refusal:
            refusals.append(refusal)
        if progress.checkpoint((index + 1) / count):
            break
    if len(refusals) == count:
        raise refusals[0]
    if refusals:
        progress.warn_if_unwatched(
            f"{len(refusals)} of {count} fits have no score. The first: {refusals[0]}"
        )
    return scores[0], scores[1]


def _reads_codes(estimator: Any) -> bool:
    """Whether only this library's own code would see X. Any other must get it as it was given."""
    if type(estimator) is Pipeline:
        return any(map(_reads_codes, list(estimator.parts().values())[:1]))
    is_ours = type(estimator).__module__.startswith("playground_core.")
    return is_ours and not isinstance(estimator, Composite)


def _for_last_step(estimator: Any, changes: Sequence[Change]) -> list[Change]:
    """The changes by their names in a pipeline's last step, if there are many and all are to it."""
    if type(estimator) is not Pipeline or len(changes) < 2 or not estimator.parts():
        return []
    prefix = f"{estimator.steps[-1][0]}__"
    if not all(name.startswith(prefix) for change in changes for name in change):
        return []
    return [{name.removeprefix(prefix): one[name] for name in one} for one in changes]


def nested_groups(changes: Sequence[Change], keys: Sequence[str]) -> list[list[int]]:
    """The positions of the changes, in groups that differ only in a size, the largest first.

    `keys` has each change's `nested_parameter`. A size of None is unlimited.
    """
    groups: dict[Hashable, dict[int, float]] = defaultdict(dict)
    for at, (change, key) in enumerate(zip(changes, keys, strict=True)):
        size = change.get(key, 0)
        if size is None or (isinstance(size, Integral) and int(size) > 0):
            # Values are told apart by identity, as they may be arrays or estimators.
            others = tuple((name, id(value)) for name, value in change.items() if name != key)
            groups[key, others][at] = math.inf if size is None else int(size)
        else:
            groups[at][at] = 0
    return [sorted(sizes, key=sizes.__getitem__, reverse=True) for sizes in groups.values()]
