"""The calculation of fitting naive Bayes: the priors, and then counts, or means and variances."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from playground_core.explanation.arithmetic import number, sqrt
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.phrases import MAX_TERMS, counted, sentences
from playground_core.explanation.tabulate import (
    MAX_COLUMNS,
    likewise,
    row_mean,
    rows_remark,
    squared_deviations,
    table_of,
)
from playground_core.explanation.training_steps import TrainingSteps, explain_steps
from playground_core.formatting import show
from playground_core.naive_bayes.bayes import NaiveBayes, log
from playground_core.naive_bayes.discrete import BernoulliNB, CategoricalNB, MultinomialNB
from playground_core.naive_bayes.explain.likelihoods import CATEGORY_FORMULA, WORD_FORMULA, smoothed
from playground_core.naive_bayes.explain.prediction import prior_step
from playground_core.naive_bayes.gaussian import GaussianNB
from playground_core.naive_bayes.mixed import MixedNB
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.columns import category_codes, category_name

MAX_FEATURES = 6


def _explanation(
    model: NaiveBayes, sentence: str, steps: list[Step], reached: dict, given: Sequence[Line]
) -> Explanation:
    priors = prior_step(model)
    reached = {"class_prior_": [line.value for line in priors.lines], **reached}
    return Explanation(sentence, [priors, *steps], reached=reached, given=given)


def _classes_remark(classes: Array) -> str:
    return likewise(MAX_COLUMNS, len(classes), "class", "classes")


@explain_steps.register
def _by_column(
    model: GaussianNB | CategoricalNB | MixedNB, X: Array, y: Array, names: Names
) -> TrainingSteps:
    def explanation() -> Explanation:
        columns = _columns_by_part(model, X)
        codes, steps, reached = model.class_codes(y, columns[0][2]), [], dict[Any, Any]()
        shown = zip(names.features[:MAX_FEATURES], columns, ~model.missing_in(X).T, strict=False)
        for name, (part, j, column), known in shown:
            find = _gaussian_step if isinstance(part(model), GaussianNB) else _category_step
            if find is _gaussian_step and len(set(codes[known])) < len(model.classes_):
                steps.append(Step(f"Leave out {name}", remark="A class has no known value of it."))
                continue
            step, values = find(part(model), j, column[known], codes[known], name)
            if n_missing := int(np.sum(~known)):
                skipped = f"This leaves out {counted(n_missing, 'row')} with a missing value."
                step = replace(step, remark=sentences(step.remark, skipped))
            steps.append(step)
            for read, value in values.items():
                reached[lambda fitted, part=part, read=read: read(part(fitted))] = value
        given = Line("n", number(len(codes)))
        sentence = "Each class gets a prior, and a mean and a variance for each feature."
        if not isinstance(model, GaussianNB):
            given = Line("α", number(model.alpha))
            sentence = "Fitting is counting: each class's rows, and each category in each class."
        if isinstance(model, MixedNB):
            sentence = "Each class gets a prior, Gaussians for numbers, and counts for categories."
        sentence = sentences(sentence, likewise(MAX_FEATURES, len(columns), "feature"))
        return _explanation(model, sentence, steps, reached, [given])

    return TrainingSteps.of(explanation)


def _columns_by_part(model: NaiveBayes, X: Array) -> list[tuple[Callable[[Any], Any], int, Array]]:
    """For each column: a function that gets its part of the model, its index there, its values."""
    if not isinstance(model, MixedNB):
        is_numeric = isinstance(model, GaussianNB)
        columns = model.check_query(X).T if is_numeric else model.check_query_columns(X)
        return [(lambda whole: whole, j, column) for j, column in enumerate(columns)]
    numbers, categories = model.parts(X)
    found = {}
    for j, at in enumerate(model.measured_):
        found[at] = attrgetter("gaussian_"), j, numbers[:, j]
    for j, at in enumerate(model.counted_):
        found[at] = attrgetter("categorical_"), j, categories[:, j]
    return [found[at] for at in sorted(found)]


def _gaussian_step(model: Any, j: int, x: Floats, codes: Ints, feature: str) -> tuple[Step, dict]:
    """The step for feature j, and the means and variances that it reaches."""
    classes, ddof = model.classes_, model.ddof
    groups = [x[codes == code] for code in range(len(classes))]
    means = [Line(f"mean in {c}", row_mean(g)) for c, g in zip(classes, groups, strict=True)]
    squares = [squared_deviations(g, mean.value) for g, mean in zip(groups, means, strict=True)]
    variances = [
        Line(f"variance in {c}", square / max(len(g) - ddof, 1))
        for c, g, square in zip(classes, groups, squares, strict=True)
    ]
    lines = [line for pair in zip(means[:MAX_COLUMNS], variances, strict=False) for line in pair]
    if model.shared_variance:
        freedom = max(len(x) - ddof * len(classes), 1)
        pooled = number(sum(square.value for square in squares)) / freedom
        variances = [Line("pooled variance", pooled)] * len(classes)
        lines.append(variances[0])
    padding = model.var_smoothing * float(np.var(x - x[0]))
    padded = np.array([line.value for line in variances]) + padding
    is_felt = any(show(a) != show(line.value) for a, line in zip(padded, variances, strict=True))
    shown = slice(MAX_COLUMNS)
    table = table_of(
        ("Class", classes[shown].tolist()),
        ("Rows", map(len, groups[shown])),
        ("Mean μ", [line.value for line in means[shown]]),
        ("Variance σ²", padded[shown].tolist()),
        ("σ", [sqrt(value).value for value in padded[shown]]),
    )
    remark = sentences(
        f"Smoothing adds {show(padding)} to each variance." if is_felt else "",
        _classes_remark(classes),
        rows_remark(max(map(len, groups))) and "In a long sum, the last term stands for the rest.",
    )
    divisor = "n_c - 1" if ddof else "n_c"
    formula = (
        rf"\mu = \frac{{\sum x}}{{n_c}}, \quad \sigma^2 = \frac{{\sum (x - \mu)^2}}{{{divisor}}}"
    )
    step = Step(f"The mean and variance of {feature}", formula, lines, table, remark)
    mu = np.array([line.value for line in means])
    return step, {lambda fit: fit.theta_[:, j]: mu, lambda fit: fit.var_[:, j]: padded}


def count_step(
    title: str,
    formula: str,
    outcomes: Sequence[str],
    counts: Floats,
    classes: Array,
    alpha: float,
    totals: Floats | None = None,
) -> tuple[Step, Ints, Floats]:
    """The step, the outcomes that it shows, and their likelihoods. counts is (classes, outcomes).

    With `totals`, each outcome is one side of a yes-or-no question, asked of that many rows.
    """
    shown = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:MAX_TERMS])
    kinds = len(outcomes) if totals is None else 2
    totals = counts.sum(axis=1) if totals is None else totals
    shares = [
        [smoothed(alpha, row[at], out_of, kinds) for at in shown]
        for row, out_of in zip(counts, totals, strict=True)
    ]

    def cells(code: int) -> list:
        found = [*counts[code, shown].tolist(), totals[code]]
        return [number(int(count)) if count % 1 == 0 else count for count in found]

    seen = range(min(len(classes), MAX_COLUMNS))
    table = table_of(
        ("Count", [*(outcomes[at] for at in shown), "out of"]),
        *((str(classes[code]), cells(code)) for code in seen),
    )
    lines = [
        Line(f"P({outcomes[at]} | {classes[code]})", shares[code][place])
        for code in seen
        for place, at in enumerate(shown)
    ]
    remark = sentences(
        f"These are the commonest {len(shown)} of {len(outcomes):,}."
        if len(shown) < len(outcomes)
        else "",
        _classes_remark(classes),
    )
    values = np.array([[share.value for share in row] for row in shares])
    return Step(title, formula, lines, table, remark), shown, values


def _category_step(model: Any, j: int, x: Array, codes: Ints, feature: str) -> tuple[Step, dict]:
    """The step for feature j, and the log-likelihoods that it reaches."""
    categories, classes = model.categories_[j], model.classes_
    x = x.astype(categories.dtype) if x.dtype == object else x
    counts = np.zeros((len(classes), len(categories)))
    np.add.at(counts, (codes, category_codes(x, categories)), 1)
    title, outcomes = f"Count {feature} in each class", list(map(category_name, categories))
    step, shown, shares = count_step(
        title, CATEGORY_FORMULA, outcomes, counts, classes, model.alpha
    )
    return step, {lambda fit: fit.feature_log_prob_[j][:, shown]: log(shares)}


def _by_class(X: Array, codes: Ints) -> Floats:
    return np.array([X[codes == code].sum(axis=0) for code in range(codes.max() + 1)], float)


@explain_steps.register
def _multinomial(model: MultinomialNB, X: Array, y: Array, names: Names) -> TrainingSteps:
    X = model.check_query(X)

    def explanation() -> Explanation:
        counts, title = _by_class(X, model.class_codes(y, X)), "Add up the counts in each class"
        step, at, shares = count_step(
            title, WORD_FORMULA, names.features, counts, model.classes_, model.alpha
        )
        sentence = f"Fitting is counting, over a vocabulary of {X.shape[1]:,}."
        reached = {lambda model: model.feature_log_prob_[:, at]: log(shares)}
        return _explanation(model, sentence, [step], reached, [Line("α", number(model.alpha))])

    return TrainingSteps.of(explanation)


@explain_steps.register
def _bernoulli(model: BernoulliNB, X: Array, y: Array, names: Names) -> TrainingSteps:
    X = model.check_query(X)

    def explanation() -> Explanation:
        codes = model.class_codes(y, X)
        formula = (
            r"P(x \mid c) = \frac{\text{rows of } c \text{ that have it} + \alpha}"
            r"{\text{rows of } c + 2\alpha}"
        )
        step, at, shares = count_step(
            "Count the rows that have each feature",
            formula,
            names.features,
            _by_class(np.asarray(model.present(X)), codes),
            model.classes_,
            model.alpha,
            np.bincount(codes).astype(float),
        )
        reached = {lambda model: model.feature_log_prob_[:, at]: log(shares)}
        given = [Line("α", number(model.alpha)), Line("present above", number(model.binarize or 0))]
        sentence = "Fitting is counting the rows of each class in which a feature is present."
        return _explanation(model, sentence, [step], reached, given)

    return TrainingSteps.of(explanation)
