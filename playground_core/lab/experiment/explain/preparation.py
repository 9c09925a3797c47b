"""Explains, step by step, how the training rows are preprocessed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from playground_core.explain_model import preparation
from playground_core.explanation.arithmetic import Expression, number
from playground_core.explanation.calculation import Explanation, Names, Step
from playground_core.explanation.phrases import listed, sentences
from playground_core.explanation.tabulate import table_of
from playground_core.explanation.training_steps import TrainingSteps, explain_steps
from playground_core.lab.experiment.dataset.steps import OTHER, Bin, Encode, Fill
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.preprocessing.explain import (
    MAX_OUTPUTS,
    output_names,
    scaled,
    scaler_figures,
    transformed,
)
from playground_core.validation.checks import Array


def preparing(fit: Fit) -> Explanation | None:
    """All the preprocessing as one explanation. None if there is no preprocessing."""
    found = list(explanations(fit))
    if not found:
        return None
    steps = [step for explanation in found for step in explanation.steps]
    return Explanation(sentences(*(one.sentence for one in found)), steps, given=found[0].given)


def explanations(fit: Fit) -> Iterator[Explanation]:
    X = fit.dataset.X[fit.dataset.train]
    names = replace(fit.names, features=[column.title for column in fit.dataset.features])
    for step in fit.steps:
        outputs = (
            fit.names.features if step is fit.steps[-1] else output_names(step, names.features)
        )
        yield from (make() for make in preparation(step, X, replace(names, outputs=outputs)))
        X, names = step.transform(X), replace(names, features=outputs)


@explain_steps.register
def _fill(model: Fill, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    table = table_of(
        ("Feature", names.features[:MAX_OUTPUTS]),
        ("Filled with", model.fillers_[:MAX_OUTPUTS]),
        ("Rule", ["median" if n else "most frequent" for n in model.numeric[:MAX_OUTPUTS]]),
    )
    figures = [Step("Find the value that fills each column's missing values", table=table)]
    sentence = "Missing values are filled in."
    return TrainingSteps.of(lambda: transformed(model, X, names, sentence, figures))


@explain_steps.register
def _encode(model: Encode, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    def explanation() -> Explanation:
        but = f", except the {model.reference} of each feature" if model.references_ else ""
        sentence = f"One-hot encoding gives each category a column of 0s and 1s{but}."
        if model.pooled_:
            sentence += f" A feature's rare categories share the column “{OTHER}”."
        if (scaler := model.scaler_) is None:
            return transformed(model, X, names, sentence)
        numbers = np.column_stack([X[:, at] for at in np.flatnonzero(model.numeric)])
        features = [name for name, n in zip(names.features, model.numeric, strict=True) if n]

        def cell(i: int, j: int) -> Expression:
            if j >= len(features):
                return number(model.transform(X[[i]])[0, j])
            return scaled(scaler, numbers[i, j], j)

        figures = [scaler_figures(scaler, numbers, features)]
        return transformed(
            model, X, names, f"The numbers are scaled. {sentence}", figures, "", cell
        )

    return TrainingSteps.of(explanation)


@explain_steps.register
def _bin(model: Bin, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    if not (binned := np.flatnonzero(model.numeric)[:MAX_OUTPUTS].tolist()):
        return TrainingSteps.of()
    table = table_of(
        ("Feature", [names.features[at] for at in binned]),
        ("Bins", [listed(model.names_[at]) for at in binned]),
    )
    figures = [Step("Cut each numeric column into ranges", table=table)]
    sentence = "Each number is replaced by its bin."
    return TrainingSteps.of(lambda: transformed(model, X, names, sentence, figures))
