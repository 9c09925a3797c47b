"""From each class's Gaussian to its score, and on to one prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.discriminant.estimators import DiscriminantAnalysis, LinearDiscriminantAnalysis
from playground_core.discriminant.gaussians import Gaussians
from playground_core.explanation.arithmetic import Expression, ln, number, total
from playground_core.explanation.calculation import (
    Evidence,
    Explanation,
    Line,
    Names,
    Step,
    explain,
)
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.formulas import dot, posterior_step
from playground_core.explanation.phrases import most_probable, sentences, shortening_remark
from playground_core.explanation.tabulate import table_of
from playground_core.formatting import show
from playground_core.validation.checks import Array, Floats

# Matrices are shown up to this many features.
MAX_FEATURES = 4
# Further than this many standard deviations from zero, w · x and b would cancel.
_FAR = 300


def _log_prior(prior: float) -> Expression:
    return ln(prior).with_mistake(CommonMistake.NO_PRIOR, 0)


def matrix_table(features: Sequence[str], rows: Any, corner: str) -> dict[str, Sequence[Any]]:
    """A symmetric matrix, as far as its first few features."""
    shown = list(features[:MAX_FEATURES])
    return {corner: shown} | {
        f"{name} ": list(rows[j][:MAX_FEATURES]) for j, name in enumerate(shown)
    }


def first_few_remark(n_features: int) -> str:
    shortened = n_features > MAX_FEATURES
    return f"The first {MAX_FEATURES} of {n_features:,} features are shown." if shortened else ""


def _fitted_step(model: DiscriminantAnalysis, names: Names) -> Step:
    gaussians = model.gaussians_
    table = table_of(
        ("class", map(str, model.classes_)),
        ("prior π", gaussians.priors.tolist()),
        *(
            (f"μ({name})", gaussians.means[:, j].tolist())
            for j, name in enumerate(names.features[:MAX_FEATURES])
        ),
    )
    return Step("Start from each class's prior and mean", table=table)


def _inverses_step(model: DiscriminantAnalysis) -> Step:
    gaussians, labels = model.gaussians_, list(map(str, model.classes_))
    table: dict[str, Sequence[Any]] = {"class": labels}
    width = gaussians.means.shape[1]
    if width <= 2:
        table["Σ"] = list(map(_in_a_line, gaussians.covariances))
        table["Σ⁻¹"] = [_in_a_line(gaussians.inverse(k)) for k in range(len(gaussians.roots))]
    table["ln |Σ|"] = gaussians.log_determinants.tolist()
    remark = "A matrix is written row by row." if width == 2 else ""
    return Step("Take each class's covariance", table=table, remark=remark)


def _in_a_line(matrix: Floats) -> str:
    return "; ".join(", ".join(map(show, row)) for row in matrix)


def origin_of(gaussians: Gaussians) -> Floats:
    """The point to measure from: 0, as in a textbook, or the mean if the rows are far from 0."""
    centre = gaussians.centre
    return centre if np.abs(centre @ gaussians.roots[0]).max(initial=0) > _FAR else 0 * centre


def linear_terms_step(
    model: DiscriminantAnalysis, priors: Sequence[float], names: Names
) -> tuple[Step, Floats, Floats]:
    """LDA's w and b for each class, with the step that calculates them."""
    gaussians = model.gaussians_
    inverse, origin = gaussians.inverse(0), origin_of(gaussians)
    means, w = gaussians.means - origin, gaussians.linear_terms(origin)[0]
    # The entries of a nearly singular inverse are huge, and would cancel.
    is_plain = len(origin) <= MAX_FEATURES and not gaussians.is_flat.any()
    table: dict[str, Sequence[Any]] = {"class": list(map(str, model.classes_))}
    for j, name in enumerate(names.features[:MAX_FEATURES]):
        cells = [dot(inverse[j], mean) for mean in means] if is_plain else w[:, j].tolist()
        table[f"w({name})"] = cells
    lines = [
        Line(f"intercept of {name}", _log_prior(prior) - dot(own, mean) / 2)
        for name, prior, own, mean in zip(model.classes_, priors, w, means, strict=True)
    ]
    remark = sentences(
        "x and μ are measured from the mean of all rows, which changes every score alike."
        if origin.any()
        else "",
        first_few_remark(len(origin)),
    )
    formula = r"w_c = \Sigma^{-1} \mu_c, \quad b_c = \ln \pi_c - \tfrac12 \, w_c \cdot \mu_c"
    step = Step("Find each class's weights", formula, lines, table, remark)
    return step, w, np.array([line.value for line in lines])


@explain.register
def _explain_linear(model: LinearDiscriminantAnalysis, row: Array, names: Names) -> Explanation:
    gaussians = model.gaussians_
    if gaussians.is_flat.any():
        return _explain_quadratic(model, row, names)
    x = model.check_query([row])[0] - origin_of(gaussians)
    inverse = Step(
        "Take the inverse of the shared covariance",
        table=matrix_table(names.features, gaussians.inverse(0, MAX_FEATURES), "Σ⁻¹"),
        remark=f"Σ is {_in_a_line(gaussians.covariances[0])}." if len(x) <= 2 else "",
    )
    terms, w, b = linear_terms_step(model, gaussians.priors.tolist(), names)
    scores = [
        Line(f"score of {name}", dot(own, x) + constant)
        for name, own, constant in zip(model.classes_, w, b, strict=True)
    ]
    formula, remark = r"s_c = w_c \cdot x + b_c", shortening_remark(len(x), "feature")
    scored = Step("Score each class", formula, scores, remark=remark)
    steps = [_fitted_step(model, names), inverse, terms, scored]
    return _concluded(model, steps, "By its linear score")


@explain.register
def _explain_quadratic(model: DiscriminantAnalysis, row: Array, names: Names) -> Explanation:
    gaussians, x = model.gaussians_, model.check_query([row])[0]
    table: dict[str, Sequence[Any]] = {"class": list(map(str, model.classes_))}
    for j, name in enumerate(names.features[:MAX_FEATURES]):
        table[f"{name} − μ"] = [number(x[j]) - mean for mean in gaussians.means[:, j]]
    distances = [
        Line(f"D² from {name}", _distance(gaussians, k, x)) for k, name in enumerate(model.classes_)
    ]
    parts = model.classes_, gaussians.priors, gaussians.log_determinants, distances
    scores = [
        Line(f"score of {name}", _log_prior(prior) - number(size) / 2 - number(distance.value) / 2)
        for name, prior, size, distance in zip(*parts, strict=True)
    ]
    steps = [
        _fitted_step(model, names),
        _inverses_step(model),
        Step(
            "Measure the distance from each mean, using that class's covariance",
            r"D_c^2 = (x - \mu_c)^\top \Sigma_c^{-1} (x - \mu_c)",
            distances,
            table,
            sentences("D is the Mahalanobis distance.", first_few_remark(len(x))),
        ),
        Step(
            "Score each class",
            r"s_c = \ln \pi_c - \tfrac12 \ln |\Sigma_c| - \tfrac12 D_c^2",
            scores,
            remark="The middle term lowers the score of a wide class, as its density is lower.",
        ),
    ]
    return _concluded(model, steps, "By prior times density")


def _distance(gaussians: Gaussians, k: int, x: Floats) -> Expression:
    d, root = x - gaussians.means[k], gaussians.roots[k]
    if gaussians.is_flat[k] or len(d) > 2:
        z = d @ root
        return dot(d, root @ z) if not gaussians.is_flat[k] else dot(z, z)
    inverse = gaussians.inverse(k)
    terms = [number(d[j]) ** 2 * inverse[j, j] for j in range(len(d))]
    if len(d) == 2:
        terms.insert(1, number(2) * d[0] * d[1] * inverse[0, 1])
    return total(terms)


def _concluded(model: DiscriminantAnalysis, steps: list[Step], opening: str) -> Explanation:
    """The last of the `steps` has the scores."""
    gaussians = model.gaussians_
    last, probabilities = posterior_step(model.classes_, steps[-1].lines, gaussians.priors.tolist())
    sentence = f"{opening}, {most_probable(model.classes_, probabilities)}."
    winner, evidence = model.classes_[probabilities.argmax()], Evidence(points=gaussians.means)
    return Explanation(sentence, [*steps, last], winner, probabilities.tolist(), evidence)
