"""The trace of discriminant analysis, in three steps: means, covariance and priors."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.discriminant.estimators import DiscriminantAnalysis
from playground_core.discriminant.explain.prediction import (
    MAX_FEATURES,
    first_few_remark,
    linear_terms_step,
    matrix_table,
)
from playground_core.discriminant.gaussians import inverted
from playground_core.explanation.arithmetic import Expression, number, total
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.formulas import dot
from playground_core.explanation.phrases import counted, sentences, short_total, shortening_remark
from playground_core.explanation.trace import Snapshot, Trace, trace
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import Array, Floats

_MAX_CLASSES = 4


@trace.register
def _trace(model: DiscriminantAnalysis, X: Array, y: Array, names: Names) -> Trace:
    X, fitted = model.check_query(X), model.gaussians_
    equal = np.full(len(fitted.priors), 1 / len(fitted.priors))

    def snapshot(step: int) -> Snapshot:
        state = copy.copy(model)
        if step == 1:
            variance = np.einsum("kjj->kj", fitted.covariances).mean() or 1.0
            spheres = np.broadcast_to(variance * np.eye(X.shape[1]), fitted.covariances.shape)
            state.gaussians_ = inverted(equal, fitted.means, spheres, spheres[0])
            caption = "With only the means, every Gaussian is round, and the nearest mean wins."
        elif step == 2:
            state.gaussians_ = fitted._replace(priors=equal)
            caption = "Each class has its own covariance, so the decision boundaries can bend."
            if model.is_pooled:
                caption = "The classes share a covariance, so decision boundaries stay straight."
        elif np.ptp(fitted.priors):
            caption = "The priors move each decision boundary towards the rarer class."
        else:
            caption = "The priors are equal, so they move nothing."
        stages = (("Means",), ("Scatter", "Covariance"), ("Priors",))[step - 1]
        return Snapshot(state, step, 1 - state.score(X, y), caption, stages)

    def calculation(step: int) -> Explanation:
        codes = model.class_codes(y, X)
        groups = [X[codes == k] for k in range(len(model.classes_))]
        return (_means, _covariance, _priors)[step - 1](model, groups, names)

    return Trace("steps", "training error", range(1, 4), snapshot, calculation, True)


def _shortened(groups: Sequence[Floats]) -> str:
    is_long = bool(shortening_remark(max(map(len, groups)), "row"))
    return sentences(
        "The last term of a long sum stands for the other rows." if is_long else "",
        f"The first {_MAX_CLASSES} classes are written out." if len(groups) > _MAX_CLASSES else "",
        first_few_remark(groups[0].shape[1]),
    )


def _means(model: DiscriminantAnalysis, groups: Sequence[Floats], names: Names) -> Explanation:
    means, lines = model.gaussians_.means.copy(), []
    for k, rows in enumerate(groups[:_MAX_CLASSES]):
        for j, column in enumerate(rows.T[:MAX_FEATURES]):
            label = f"mean of {names.features[j]} in {model.classes_[k]}"
            lines.append(Line(label, short_total(column, column.item) / len(rows)))
            means[k, j] = lines[-1].value
    formula = r"\mu_c = \frac{1}{n_c} \sum_{i \in c} x_i"
    step = Step("Average each class's rows", formula, lines, remark=_shortened(groups))
    return Explanation(
        "Each class's Gaussian is centred on its mean.", [step], reached={"means_": means}
    )


def _covariance(model: DiscriminantAnalysis, groups: Sequence[Floats], names: Names) -> Explanation:
    gaussians, features = model.gaussians_, names.features[:MAX_FEATURES]
    pairs = [(i, j) for i in range(len(features)) for j in range(i, len(features))]
    deviations = [
        without_noise(rows - mean, mean / 100)
        for rows, mean in zip(groups, gaussians.means, strict=True)
    ]
    scatter = np.array([d[:, :MAX_FEATURES].T @ d[:, :MAX_FEATURES] for d in deviations])
    lines = []
    for k, d in enumerate(deviations[:_MAX_CLASSES]):
        for i, j in pairs:
            label = f"S({features[i]}, {features[j]}) in {model.classes_[k]}"
            lines.append(Line(label, _products(d[:, i], d[:, j], i == j)))
            scatter[k, i, j] = scatter[k, j, i] = lines[-1].value
    formula = r"S_c = \sum_{i \in c} (x_i - \mu_c)(x_i - \mu_c)^\top"
    steps = [Step("Add up the scatter about each mean", formula, lines, remark=_shortened(groups))]

    sizes, found = [len(rows) for rows in groups], []
    for k in range(1 if model.is_pooled else min(len(groups), _MAX_CLASSES)):
        own = slice(None) if model.is_pooled else slice(k, k + 1)
        cells = _divided(model, scatter[own], sizes[own])
        found.append([[cell.value for cell in row] for row in cells])
        title = "Pool the scatter" if model.is_pooled else f"Divide, for {model.classes_[k]}"
        table = matrix_table(features, cells, "Σ")
        steps.append(Step(title, _covariance_formula(model) if k == 0 else "", table=table))
        steps.append(_inverse_step(model, k, np.array(found[-1]), names))

    def shown(state: DiscriminantAnalysis) -> Floats:
        return state.gaussians_.covariances[: len(found), :MAX_FEATURES, :MAX_FEATURES]

    whose = "All the classes share one" if model.is_pooled else "Each class has its own"
    sentence = f"{whose} covariance, from {counted(sum(sizes), 'row')} in all."
    return Explanation(sentence, steps, reached={shown: found})


def _products(a: Floats, b: Floats, is_square: bool) -> Expression:
    return short_total(a * a, lambda i: number(a[i]) ** 2) if is_square else dot(a, b)


def _divided(
    model: DiscriminantAnalysis, scatter: Floats, sizes: list[int]
) -> list[list[Expression]]:
    freedom = number(sum(sizes))
    if model.ddof and sum(sizes) > len(sizes):
        freedom -= len(sizes)
    elif model.ddof:  # With one row a class there is no scatter to divide.
        freedom = number(1)

    def cell(i: int, j: int) -> Expression:
        plain = total(scatter[:, i, j].tolist()) / freedom
        if not model.reg_param:
            return plain
        kept = (number(1) - model.reg_param) * plain.value
        return kept + model.reg_param if i == j else kept

    return [[cell(i, j) for j in range(len(scatter[0]))] for i in range(len(scatter[0]))]


def _covariance_formula(model: DiscriminantAnalysis) -> str:
    if model.is_pooled:
        return rf"\Sigma = \frac{{\sum_c S_c}}{{n{' - K' if model.ddof else ''}}}"
    plain = rf"\frac{{S_c}}{{n_c{' - 1' if model.ddof else ''}}}"
    return r"\Sigma_c = " + (rf"(1 - r) {plain} + r I" if model.reg_param else plain)


def _inverse_step(model: DiscriminantAnalysis, k: int, covariance: Floats, names: Names) -> Step:
    root = model.gaussians_.roots[k]
    cells: Any = model.gaussians_.inverse(k, MAX_FEATURES)
    lines, remark = [], ""
    if model.gaussians_.is_flat[k] or root.shape[0] > root.shape[1]:
        remark = (
            "It has no true inverse. A direction in which no row varies is left out, and one in "
            "which only a class is constant gets a tiny variance."
        )
    elif len(root) == 1:
        cells = [[number(1) / covariance.item()]]
    elif len(root) == 2:
        (a, b), (_, d) = covariance.tolist()
        lines = [Line("|Σ|", number(a) * d - number(b) ** 2)]
        cells = [[number(cell) / lines[0].value for cell in row] for row in ((d, -b), (-b, a))]
    title = "Invert it" if model.is_pooled else f"Invert it, for {model.classes_[k]}"
    return Step(title, "", lines, matrix_table(names.features, cells, "Σ⁻¹"), remark)


def _priors(model: DiscriminantAnalysis, groups: Sequence[Floats], names: Names) -> Explanation:
    is_counted, n_rows = model.priors is None, sum(map(len, groups))
    lines = [
        Line(f"P({name})", number(len(rows)) / n_rows if is_counted else number(given))
        for name, rows, given in zip(model.classes_, groups, model.priors_, strict=True)
    ]
    priors = [line.value for line in lines]
    remark = "" if is_counted else "These were set, not counted from the rows."
    steps = [
        Step("Find the priors", r"\pi_c = n_c / n" if is_counted else "", lines, remark=remark)
    ]
    if model.is_pooled:
        steps.append(linear_terms_step(model, priors, names)[0])
    return Explanation(
        "The logarithm of each prior is added to its class's score.",
        steps,
        reached={"priors_": priors},
    )
