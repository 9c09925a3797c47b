"""The trace of EM: each iteration finds the responsibilities, and then refits the clusters."""

import math
from copy import copy
from itertools import chain, combinations_with_replacement

import numpy as np

from playground_core.cluster.mixture import EM, GaussianMixture, Mixture
from playground_core.explanation.arithmetic import Expression, exp, number, sqrt, total
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.phrases import sentences
from playground_core.explanation.tabulate import (
    MAX_COLUMNS,
    likewise,
    row_numbers,
    row_products,
    row_total,
    rows_remark,
    shown_rows,
    table_of,
)
from playground_core.explanation.trace import Rerun, Snapshot, Trace, trace
from playground_core.formatting import show
from playground_core.numerics.probabilities import log_sum_exp
from playground_core.validation.checks import Array, Floats

MAX_FEATURES = 2
# A density whose logarithm is further than this from 0 is out of a calculator's range.
LARGEST_LOG = 200


@trace.register
def _trace(model: GaussianMixture, X: Array, y: Array | None, names: Names) -> Trace:
    X, start = model.check_query(X), model.run_.start
    em = EM(X, model.covariance_type, model.reg_covar)
    mixtures = Rerun(lambda: chain([start], (at.mixture for at in em.iterate(start, model.tol))))

    def snapshot(step: int) -> Snapshot:
        if step == model.n_iter_:
            caption = "EM stops here, although the likelihood is still changing."
            if model.converged_:
                caption = "The likelihood has almost stopped rising, so EM has converged."
            return Snapshot(model, step, -model.score(X), caption, ("Expect", "Maximise", "Stop"))
        frame = copy(model)
        frame.set_fitted_state(model.run_._replace(mixture=mixtures[step]), X)
        frame.n_iter_, frame.converged_ = step, False
        caption = "Each cluster starts as a Gaussian fitted to one cluster of k-means."
        if step:
            caption = "The E-step finds the responsibilities, and the M-step refits each Gaussian."
        stages = ("Expect", "Maximise") if step else ("Start",)
        return Snapshot(frame, step, -frame.score(X), caption, stages)

    def calculation(step: int) -> Explanation:
        before = mixtures[step - 1]
        joint = before.joint_log_density(em.columns)
        likelihoods = log_sum_exp(joint, axis=0)
        shares = np.exp(joint - likelihoods)
        refit, reached = _maximise(em, X, shares, names)
        sentence = (
            f"Iteration {step:,} starts from a mean log-likelihood of {show(likelihoods.mean())}, "
            "finds the responsibilities, and refits each cluster with them."
        )
        steps = [*_expect(before, X, joint, shares, names), *refit]
        return Explanation(sentence, steps, reached=reached, given=_given(before, names))

    steps = range(model.n_iter_ + 1)
    return Trace("Iteration", "Negative log-likelihood", steps, snapshot, calculation)


def _pairs(mixture: Mixture) -> list[tuple[int, int]]:
    """The entries of a covariance matrix that are shown."""
    features = range(min(mixture.means.shape[1], MAX_FEATURES))
    pairs = combinations_with_replacement(features, 2)
    return [(j, k) for j, k in pairs if j == k or mixture.covariances.ndim == 3]


def _entry(mixture: Mixture, cluster: int, j: int, k: int) -> float:
    matrix = mixture.covariances[cluster]
    return float(matrix[j, k] if matrix.ndim == 2 else matrix[j])


def _spread_name(names: Names, j: int, k: int) -> str:
    return f"variance of {names.features[j]}" if j == k else "covariance"


def _given(mixture: Mixture, names: Names) -> list[Line]:
    lines = []
    for c in range(min(len(mixture.weights), MAX_COLUMNS)):
        values = [("weight", mixture.weights[c])]
        features = names.features[:MAX_FEATURES]
        values += [(f"mean of {name}", mixture.means[c, j]) for j, name in enumerate(features)]
        values += [(_spread_name(names, *at), _entry(mixture, c, *at)) for at in _pairs(mixture)]
        lines += [Line(f"{name} in {c + 1}", number(value)) for name, value in values]
    return lines


def _expect(mixture: Mixture, X: Floats, joint: Floats, shares: Floats, names: Names) -> list[Step]:
    rows, clusters = shown_rows(len(X)), range(min(len(joint), MAX_COLUMNS))

    def density(c: int, i: int) -> Expression:
        if X.shape[1] == 1:
            size = number(_entry(mixture, c, 0, 0))
            squared = (number(X[i, 0]) - mixture.means[c, 0]) ** 2 / size
            turns = number(2) * math.pi
        else:
            size = exp(mixture.log_determinants[c])
            squared = number(float(np.sum(mixture.standardise(c, X[i, :, None]) ** 2)))
            turns = (number(2) * math.pi) ** X.shape[1]
        return number(mixture.weights[c]) * exp(-squared / 2) / sqrt(turns * size.value)

    is_plain = (
        max(np.abs(joint[:, rows].max(axis=0)).max(), *np.abs(mixture.log_determinants))
        < LARGEST_LOG
    )
    is_plain &= X.shape[1] < LARGEST_LOG
    if is_plain:
        first = [[density(c, i) for i in rows] for c in range(len(joint))]
        parts = [[number(cell.value) for cell in cells] for cells in first]
    else:
        first = [[number(score) for score in scores] for scores in joint[:, rows]]
        parts = [
            [exp(number(joint[c, i]) - joint[:, i].max()) for i in rows] for c in range(len(joint))
        ]
    second = [[parts[c][i] / total(cells[i] for cells in parts) for i in rows] for c in clusters]

    def table(cells: list[list[Expression]]) -> dict:
        return table_of(row_numbers(names, rows), *((f"in {c + 1}", cells[c]) for c in clusters))

    return [
        Step(
            "E: weigh each cluster's density at each row"
            + (", as a logarithm" if not is_plain else ""),
            r"p_{ic} = w_c \, \frac{\exp(-m^2 / 2)}{\sqrt{(2\pi)^d \, \lvert \Sigma_c \rvert}}",
            table=table(first),
            remark=sentences(
                "m² = (x − μ)ᵀ Σ⁻¹ (x − μ), and d counts the features.",
                rows_remark(len(X)),
                likewise(MAX_COLUMNS, len(joint), "cluster"),
            ),
        ),
        Step(
            "E: find each row's responsibilities",
            r"r_{ic} = p_{ic} \Big/ \sum_k p_{ik}",
            table=table(second),
        ),
    ]


def _maximise(em: EM, X: Floats, shares: Floats, names: Names) -> tuple[list[Step], dict]:
    after, sized, placed, spread = em.maximise(shares), [], [], []
    weights, means = after.weights.copy(), after.means.copy()
    is_pooled = em.covariance_type in ("tied", "spherical")
    reached: dict = {"weights_": weights, "means_": means}
    for c, r in enumerate(shares[:MAX_COLUMNS]):
        size = Line(f"size of {c + 1}", row_total(r, r.item))
        sized += [size, Line(f"weight of {c + 1}", number(size.value) / len(X))]
        weights[c] = sized[-1].value
        if size.value < 1e-200:
            continue
        for j, name in enumerate(names.features[:MAX_FEATURES]):
            placed.append(Line(f"mean of {name} in {c + 1}", row_products(r, X[:, j]) / size.value))
            means[c, j] = placed[-1].value
        for j, k in _pairs(after):
            line = Line(
                f"{_spread_name(names, j, k)} in {c + 1}",
                _scatter(r, X, means[c], j, k) / size.value,
            )
            spread.append(line)
            if not is_pooled:
                key = lambda model, at=(c, j, k): _entry(model.run_.mixture, *at)  # noqa: E731
                reached[key] = line.value + em.padding[j] * (j == k)
    pooling = {
        "tied": "All the clusters then use the weighted mean of these covariances.",
        "spherical": "Each cluster then takes the mean of its variances for every feature.",
    }
    remark = sentences(
        pooling.get(em.covariance_type, ""),
        f"Up to {show(em.padding.max())} is added to each variance, so that none is 0."
        if em.padding.any()
        else "",
        likewise(MAX_FEATURES, X.shape[1], "feature"),
    )
    steps = [
        Step(
            "M: add up each cluster's responsibilities",
            r"N_c = \sum_i r_{ic}, \quad w_c = N_c / n",
            sized,
        ),
        Step("M: move each mean", r"\mu_c = \frac{1}{N_c} \sum_i r_{ic} \, x_i", placed),
        Step(
            "M: find each covariance",
            r"\Sigma_c = \frac{1}{N_c} \sum_i r_{ic} (x_i - \mu_c)(x_i - \mu_c)^\top",
            spread,
            remark=remark,
        ),
    ]
    return steps, reached


def _scatter(r: Floats, X: Floats, mean: Floats, j: int, k: int) -> Expression:
    def term(i: int) -> Expression:
        first, second = (number(X[i, at]) - mean[at] for at in (j, k))
        return number(r[i]) * first**2 if j == k else number(r[i]) * first * second

    return row_total(r * (X[:, j] - mean[j]) * (X[:, k] - mean[k]), term)
