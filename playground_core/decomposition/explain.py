"""The calculations of PCA: finding the components, and projecting a row onto them."""

from itertools import combinations_with_replacement

import numpy as np

from playground_core.decomposition.pca import PCA, component_name
from playground_core.explanation.arithmetic import Expression, number, sqrt, total
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.phrases import (
    MAX_TERMS,
    sentences,
    short_total,
    shorten,
    shortening_remark,
)
from playground_core.explanation.tabulate import likewise
from playground_core.explanation.training_steps import TrainingSteps, explain_steps
from playground_core.formatting import show
from playground_core.validation.checks import Array, Floats

# Past these numbers of features, the covariances are shown only as a table, or not at all.
_MAX_WORKED, _MAX_TABLED = 3, 6


@explain.register
def _explain(model: PCA, row: Array, names: Names) -> Explanation:
    x = model.check_query([row])[0]

    # The mean of z-scores is 0, but for rounding.
    is_zero = abs(model.mean_) <= 1e-13 * np.sqrt(model.explained_variance_[0])

    def centred(j: int) -> Expression:
        return number(x[j]) if is_zero[j] else number(x[j]) - model.mean_[j]

    def score(v: Floats) -> Expression:
        return short_total(v * (x - model.mean_), lambda j: number(v[j]) * centred(j))

    lines = [Line(component_name(at), score(v)) for at, v in enumerate(model.components_)]
    remark = sentences(
        "Each term is a loading times how far the row is from the mean.",
        shortening_remark(len(x), "feature"),
        likewise(MAX_TERMS, len(lines), "component"),
    )
    step = Step(
        "Project onto each component", r"z = v \cdot (x - \mu)", lines[:MAX_TERMS], remark=remark
    )
    scores = [line.value for line in lines]
    return Explanation(f"Its score on {lines[0].label} is {show(scores[0])}.", [step], scores)


@explain_steps.register
def _training(model: PCA, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    return TrainingSteps.of(lambda: _explanation(model, model.check_query(X), names))


def _explanation(model: PCA, X: Floats, names: Names) -> Explanation:
    n, features = len(X), names.features
    if n < 2 or not model.explained_variance_.any():
        return Explanation("Every row is the same, so no direction has any variance.", [])
    # Rounding error would otherwise show as the mean of a column of z-scores.
    added = [
        short_total(x, x.item) if abs(x.sum()) > 1e-12 * abs(x).sum() else number(0) for x in X.T
    ]
    means = [Line(f"mean of {name}", one / n) for name, one in zip(features, added, strict=True)]
    centred = X - model.mean_
    steps = [
        Step(
            "Find the means",
            lines=means[:MAX_TERMS],
            remark=sentences(
                shortening_remark(n, "row") if any(one.value for one in added) else "",
                likewise(MAX_TERMS, len(means), "feature"),
            ),
        )
    ]
    S = centred.T @ centred / (n - 1)
    if len(features) <= _MAX_TABLED:
        steps.append(_covariances(centred, S, names))
    steps += _by_formula(model, S) if len(features) == 2 else [_by_svd(model, n)]
    variances = [line.value for line in steps[2 if len(features) == 2 else -1].lines]
    whole = Line("total variance", short_total(S.diagonal(), S.diagonal().item))
    shares = [
        Line(f"share of {component_name(at)}", number(variance) / whole.value)
        for at, variance in enumerate(variances)
    ]
    remark = "The total is the same over the features as over all the components."
    steps.append(
        Step("Find each component's share of the variance", lines=[whole, *shares], remark=remark)
    )
    count = min(len(variances), model.n_components_)
    reached = {
        "mean_": [line.value for line in means],
        lambda fitted: fitted.explained_variance_[:count]: variances[:count],
        lambda fitted: fitted.explained_variance_ratio_[:count]: [s.value for s in shares[:count]],
    }
    sentence = f"The first component holds {show(100 * shares[0].value, 3)}% of the variance."
    return Explanation(sentence, steps, reached=reached)


def _covariances(centred: Floats, S: Floats, names: Names) -> Step:
    features, n = names.features, len(centred)

    def covariance(i: int, j: int) -> Line:
        a, b = centred[:, i], centred[:, j]
        label = f"var({features[i]})" if i == j else f"cov({features[i]}, {features[j]})"
        added = short_total(a * b, lambda row: number(a[row]) * b[row])
        return Line(label, (added / (n - 1)).with_mistake(CommonMistake.N, added / n))

    pairs = combinations_with_replacement(range(len(features)), 2)
    lines = [covariance(*pair) for pair in pairs] if len(features) <= _MAX_WORKED else []
    # The spaces keep apart two names that are cut to the same.
    columns = {shorten(name, 16) + " " * at: S[at].tolist() for at, name in enumerate(features)}
    return Step(
        "Find the covariance matrix",
        r"S_{jk} = \frac{1}{n - 1} \sum_i (x_{ij} - \mu_j)(x_{ik} - \mu_k)",
        lines,
        {"": list(features), **columns},
        shortening_remark(n, "row") if lines else "",
    )


def _by_formula(model: PCA, S: Floats) -> list[Step]:
    """With two features, the eigenvalues are the roots of a quadratic."""
    a, b, c = S[0, 0], S[0, 1], S[1, 1]
    middle, reach = (number(a) + c) / 2, sqrt(((number(a) - c) / 2) ** 2 + number(b) ** 2)
    first = Line("λ₁", middle + reach)
    # On a perfect line the smaller root is 0, but for rounding.
    second = Line("λ₂", middle - reach if (middle - reach).value > 1e-13 * (a + c) else number(0))
    steps = [
        Step(
            "Find its eigenvalues: the variances along the components",
            r"\lambda = \frac{S_{11} + S_{22}}{2} \pm "
            r"\sqrt{\Big(\frac{S_{11} - S_{22}}{2}\Big)^2 + S_{12}^2}",
            [first, second],
        )
    ]
    title, v = "Find the first eigenvector", model.components_[0]
    if abs(b) <= 1e-12 * (a + c):
        remark = (
            "The features are uncorrelated, so the components run along them."
            if reach.value > 1e-12 * (a + c)
            else "The eigenvalues are equal, so every direction is as good as any other."
        )
        return [*steps, Step(title, remark=f"{remark} PC1 is ({show(v[0])}, {show(v[1])}).")]
    # Either row of (S − λ I) v = 0 gives it. This one makes the larger loading positive.
    if a >= c * (1 - 1e-9):
        formula, parts = r"(\lambda_1 - S_{22},\; S_{12})", (number(first.value) - c, number(b))
    else:
        formula, parts = r"(S_{12},\; \lambda_1 - S_{11})", (number(b), number(first.value) - a)
    length = Line("length", sqrt(total(part**2 for part in parts)))
    loadings = [Line(f"v{'₁₂'[at]}", part / length.value) for at, part in enumerate(parts)]
    remark = "Divided by its length, it is PC1. PC2 is at right angles to it."
    return [*steps, Step(title, rf"v \propto {formula}", [length, *loadings], remark=remark)]


def _by_svd(model: PCA, n: int) -> Step:
    lines = [
        Line(f"λ of {component_name(at)}", number(s) ** 2 / (n - 1))
        for at, s in enumerate(np.asarray(model.singular_values_[:MAX_TERMS]))
    ]
    remark = (
        "The components are the eigenvectors of the covariance matrix. They come from the SVD of "
        "the centred rows, whose singular values s give the eigenvalues."
    )
    return Step(
        "Find the variance along each component",
        r"X - \mu = U \, \mathrm{diag}(s) \, V^\top, \quad \lambda = \frac{s^2}{n - 1}",
        lines,
        remark=sentences(remark, likewise(MAX_TERMS, model.n_components_, "component")),
    )
