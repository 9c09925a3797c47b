"""Explains one prediction step by step: the preprocessing, the model and the threshold."""

import math
from copy import copy
from dataclasses import replace

import numpy as np

from playground_core.cluster import silhouette_step
from playground_core.explanation.arithmetic import exp, number
from playground_core.explanation.calculation import (
    Explanation,
    Line,
    Step,
    explain,
    has_explanation,
)
from playground_core.explanation.phrases import listed
from playground_core.formatting import show
from playground_core.lab.experiment.dataset.steps import OTHER, Bin, Encode, Fill
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.preprocessing import PolynomialFeatures
from playground_core.preprocessing.explain import powers_step, scaling_step, words_step
from playground_core.validation.checks import LARGEST_VALUE, Array


def why(fit: Fit, row: Array, threshold: float | None = None) -> Explanation:
    """The explanation for `row`, which is one row of the dataset's X, shaped (1, features)."""
    fit = fit.on_plain_terms
    inputs = fit.prepare(row)
    model = fit.model
    # A model's own threshold acts on log-odds, which at 0 would pass a probability that shows as 0.
    if threshold and fit.entry.has_threshold and fit.positive_at:
        model, threshold = copy(model).set_params(threshold=threshold), None
    if has_explanation(type(model)):
        explanation = _in_original_units(fit, explain(model, inputs[0], fit.names))
    else:
        explanation = _prediction_only(fit, row)
    explanation = replace(
        explanation,
        steps=[*_projection(fit, row), *_preparation(fit, row, inputs[0]), *explanation.steps],
    )
    if fit.dataset.task == "cluster":
        return replace(explanation, steps=[*explanation.steps, *_silhouette(fit, inputs[0])])
    if threshold is not None and len(fit.labels) == 2:
        return _against_threshold(fit, explanation, row, threshold)
    return explanation


def _in_original_units(fit: Fit, explanation: Explanation) -> Explanation:
    """The explanation, with a last step that undoes any logarithm of the target."""
    if (log := fit.dataset.logarithm) is None:
        return explanation
    target, prediction = fit.dataset.target_title, float(log.undo(explanation.prediction))
    power = exp(number(min(float(explanation.prediction), math.log(LARGEST_VALUE))))
    step = Step(
        "Undo the logarithm",
        r"\hat y = e^{z} - 1" if log.shift else r"\hat y = e^{z}",
        [Line(target, power - 1 if log.shift else power)],
        remark=f"z is the model's prediction of {fit.names.target}.",
    )
    return replace(
        explanation,
        sentence=f"{explanation.sentence} So it predicts {target} = {show(prediction)}.",
        steps=[*explanation.steps, step],
        prediction=prediction,
    )


def _prediction_only(fit: Fit, row: Array) -> Explanation:
    """For a model that registers no explanation of its own."""
    answers = fit.respond(row)
    prediction = fit.decide(answers)[0]
    if fit.dataset.task == "regress":
        shown = f"{fit.dataset.target_title} = {show(prediction)}"
    elif fit.dataset.task == "cluster":
        shown = "noise" if prediction < 0 else f"cluster {prediction + 1}"
    else:
        shown = str(prediction)
    return Explanation(
        f"{fit.entry.label} predicts {shown}.",
        [Step("Predict", remark="This model does not show its calculation.")],
        prediction,
        answers[0].tolist() if fit.entry.gives_probabilities else None,
    )


def _projection(fit: Fit, row: Array) -> list[Step]:
    """The steps of PCA, if it is used and the point is one of the table's rows."""
    dataset, projection = fit.dataset, fit.dataset.projection
    if projection is None or not len(same := np.flatnonzero((row == dataset.X).all(axis=1))):
        return []
    before, given = fit.before_pca, dataset.as_given.X[same[:1]]
    inputs, pca = before.prepare(given)[0], projection.steps(len(dataset.features))[-1]
    return [*_preparation(before, given, inputs), *explain(pca, inputs, before.names).steps]


def _preparation(fit: Fit, row: Array, inputs: Array) -> list[Step]:
    if fit.dataset.is_text:
        return [words_step(fit.steps[0], row[0])]
    steps = []
    if (fill := fit.step(Fill)) is not None:
        row = fill.transform(row)
    if (scaler := fit.scaler) is not None:
        numbers = [cell for cell in row[0] if not isinstance(cell, str)]
        steps.append(scaling_step(scaler, numbers, fit.base_names))
    if encode := fit.step(Encode):
        present = (at for at in encode.categories_ if row[0, at] is not None)
        levels = {at: encode.level(at, row[0, at]) for at in present}
        ones = [f"[{fit.dataset.features[at].name} is {level}]" for at, level in levels.items()]
        known = ", ".join(name for name in ones if name in fit.base_names) or "None of them"
        but = f", except the reference ({listed(fit.references)})" if fit.references else ""
        remark = (
            f"Each category has its own column{but}. Here these are 1, and the rest 0: {known}."
        )
        if rare := [row[0, at] for at, level in levels.items() if row[0, at] != level]:
            remark += f" Rare in the training rows, and so counted as “{OTHER}”: {listed(rare)}."
        steps.append(Step("Encode the categories", remark=remark))
    if fit.step(Bin) and any(column.is_number for column in fit.dataset.features):
        table = {"feature": fit.base_names, "value": list(row[0]), "bin": list(inputs)}
        steps.append(Step("Find each number's bin", table=table))
    if (polynomial := fit.step(PolynomialFeatures)) is not None:
        plain = replace(fit, steps=fit.steps[:-1]) if fit.term_scaler else fit
        inputs = plain.prepare(row)[0]  # The first terms are the bases.
        steps.append(powers_step(polynomial, inputs, plain.names.features))
        if scaler := fit.term_scaler:
            rescaling = scaling_step(scaler, inputs.tolist(), fit.names.features)
            steps.append(replace(rescaling, title="Rescale each term"))
    return steps


def _silhouette(fit: Fit, point: Array) -> list[Step]:
    """The silhouette's step, if the point is one of the rows and is not noise."""
    grouped = fit.model.labels_ >= 0
    rows, labels = fit.X_train[grouped], fit.model.labels_[grouped]
    same = np.flatnonzero((rows == point).all(axis=1))
    return [silhouette_step(rows, labels, int(same[0]), fit.dataset.metric)] if len(same) else []


def _against_threshold(
    fit: Fit, explanation: Explanation, row: Array, threshold: float
) -> Explanation:
    at = fit.positive_at
    if explanation.probabilities is not None:
        what, value = f"the probability of {fit.labels[at]}", explanation.probabilities[at]
    else:
        what, value = f"the score for {fit.labels[at]}", float(fit.evidence(fit.respond(row))[0])
    prediction = fit.labels[at if value > threshold else 1 - at]
    digits = 4 if not math.isclose(value, threshold, rel_tol=1e-3) else 12
    verdict = (
        f"{what}, {show(value, digits)}, is {'' if value > threshold else 'not '}above "
        f"your threshold of {show(threshold, digits)}"
    )
    remark = f"In place of the usual rule: {verdict}, so the prediction is {prediction}."
    return replace(
        explanation,
        sentence=f"It predicts {prediction}, as {verdict}.",
        steps=[*explanation.steps, Step("Apply your threshold", remark=remark)],
        prediction=prediction,
    )
