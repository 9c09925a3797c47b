"""The last step of a linear model's training: from scaled features back to the original units."""

from copy import copy
from dataclasses import replace

import numpy as np

from playground_core.explanation.arithmetic import number
from playground_core.explanation.calculation import Explanation, Line, Step
from playground_core.explanation.phrases import sentences, short_total
from playground_core.explanation.tabulate import MAX_COLUMNS
from playground_core.lab.experiment.explain.equation import equation
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.preprocessing import PolynomialFeatures

_TITLE = "Go back to the original units"
_FORMULA = r"x' = \frac{x - m}{s} \;\Rightarrow\; w = \frac{w'}{s}, \quad b = b' - \sum w \, m"
_MAX_TERMS = 16


def unscaled(fit: Fit, explanation: Explanation) -> Explanation:
    """The explanation, with a last step that converts any scaled weights to the original units."""
    is_scaled = fit.scaler is not None or fit.term_scaler is not None
    if not is_scaled or not {"coef_", "intercept_"} <= explanation.reached.keys():
        return explanation
    model = copy(fit.model)
    model.coef_, model.intercept_ = explanation.reached["coef_"], explanation.reached["intercept_"]
    if not np.isfinite(model.coef_).all():
        return explanation
    fit = fit.with_model(model)
    found, sentence = equation(fit), "These weights are for the scaled features."
    if not found.in_original_units or len(found.weights) > 1 or len(found.terms) > _MAX_TERMS:
        return replace(explanation, sentence=sentences(explanation.sentence, sentence))
    side = fit.names.target if fit.dataset.task == "regress" else f"the score of {fit.labels[1]}"
    conclusion = f"In the original units, {side} = {found.text()}."
    lines = _lines(fit)
    step = Step(_TITLE, _FORMULA if lines else "", lines, remark=conclusion)
    told = sentences(explanation.sentence, sentence, conclusion)
    return replace(explanation, sentence=told, steps=[*explanation.steps, step])


def _lines(fit: Fit) -> list[Line]:
    """The conversion of each weight. Empty with polynomial terms, or with many features."""
    scaler = fit.scaler
    if scaler is None or fit.step(PolynomialFeatures) or len(scaler.offset_) > MAX_COLUMNS:
        return []
    offsets = scaler.offset_
    scaled = zip(fit.base_names, np.ravel(fit.model.coef_), scaler.divisor_, strict=False)
    lines = [Line(f"w({name[:-1]}), unscaled", number(w) / s) for name, w, s in scaled]
    w = np.array([line.value for line in lines])
    shift = short_total(w * offsets, lambda j: number(w[j]) * offsets[j])
    return [*lines, Line("b, unscaled", number(np.ravel(fit.model.intercept_)[0]) - shift)]
