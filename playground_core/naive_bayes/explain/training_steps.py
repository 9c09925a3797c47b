"""The sums of fitting naive Bayes: the priors, and then counts, or means and variances."""

from collections.abc import Sequence

import numpy as np

from playground_core.explanation.arithmetic import number, sqrt
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.phrases import MAX_TERMS, sentences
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
from playground_core.naive_bayes.discrete import (
    BernoulliNB,
    CategoricalNB,
    CountingBayes,
    MultinomialNB,
)
from playground_core.naive_bayes.explain.likelihoods import smoothed
from playground_core.naive_bayes.explain.prediction import prior_step
from playground_core.naive_bayes.gaussian import GaussianNB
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
def _gaussian(model: GaussianNB, X: Array, y: Array, names: Names) -> TrainingSteps:
    X = model.check_query(X)
    codes = model.class_codes(y, X)

    def explanation() -> Explanation:
        steps, reached = [], {}
        for j in range(min(X.shape[1], MAX_FEATURES)):
            step, means, variances = gaussian_step(
                X[:, j],
                codes,
                model.classes_,
                names.features[j],
                model.var_smoothing,
                model.ddof,
                is_shared=model.shared_variance,
            )
            steps.append(step)
            reached[lambda model, j=j: model.theta_[:, j]] = means
            reached[lambda model, j=j: model.var_[:, j]] = variances
        sentence = sentences(
            "Each class gets a prior, and a mean and a variance for each feature.",
            likewise(MAX_FEATURES, X.shape[1], "feature"),
        )
        return _explanation(model, sentence, steps, reached, [Line("n", number(len(X)))])

    return TrainingSteps.of(explanation)


def gaussian_step(
    x: Floats,
    codes: Ints,
    classes: Array,
    feature: str,
    smoothing: float,
    ddof: int = 0,
    is_shared: bool = False,
) -> tuple[Step, Floats, Floats]:
    """One feature's step, and its mean and variance in each class."""
    groups = [x[codes == code] for code in range(len(classes))]
    means = [Line(f"mean in {c}", row_mean(g)) for c, g in zip(classes, groups, strict=True)]
    gaps = [squared_deviations(g, mean.value) for g, mean in zip(groups, means, strict=True)]
    variances = [
        Line(f"variance in {c}", gap / max(len(g) - ddof, 1))
        for c, g, gap in zip(classes, groups, gaps, strict=True)
    ]
    lines = [line for pair in zip(means[:MAX_COLUMNS], variances, strict=False) for line in pair]
    if is_shared:
        pooled = number(sum(gap.value for gap in gaps)) / max(len(x) - ddof * len(classes), 1)
        variances = [Line("pooled variance", pooled)] * len(classes)
        lines.append(variances[0])
    padding = smoothing * float(np.var(x - x[0]))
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
        f"Smoothing adds {show(padding)} to each variance." * is_felt,
        _classes_remark(classes),
        rows_remark(max(map(len, groups))) and "In a long sum, the last term stands for the rest.",
    )
    divisor = "n_c - 1" if ddof else "n_c"
    formula = (
        rf"\mu = \frac{{\sum x}}{{n_c}}, \quad \sigma^2 = \frac{{\sum (x - \mu)^2}}{{{divisor}}}"
    )
    step = Step(f"The mean and variance of {feature}", formula, lines, table, remark)
    return step, np.array([line.value for line in means]), padded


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
        * (len(shown) < len(outcomes)),
        _classes_remark(classes),
    )
    values = np.array([[share.value for share in row] for row in shares])
    return Step(title, formula, lines, table, remark), shown, values


def category_step(
    column: Array, categories: Array, codes: Ints, classes: Array, feature: str, alpha: float
) -> tuple[Step, Ints, Floats]:
    counts = np.zeros((len(classes), len(categories)))
    np.add.at(counts, (codes, category_codes(column, categories)), 1)
    formula = (
        r"P(v \mid c) = \frac{\text{rows of } c \text{ with } v + \alpha}"
        r"{\text{rows of } c + \alpha \times \text{categories}}"
    )
    outcomes = list(map(category_name, categories))
    return count_step(f"Count {feature} in each class", formula, outcomes, counts, classes, alpha)


def _counted(model: CountingBayes, sentence: str, steps: list[Step], reached: dict) -> Explanation:
    return _explanation(model, sentence, steps, reached, [Line("α", number(model.alpha))])


@explain_steps.register
def _categorical(model: CategoricalNB, X: Array, y: Array, names: Names) -> TrainingSteps:
    columns = model.check_query_columns(X)
    codes = model.class_codes(y, columns[0])

    def explanation() -> Explanation:
        steps, reached = [], {}
        for j, column in enumerate(columns[:MAX_FEATURES]):
            step, shown, shares = category_step(
                column, model.categories_[j], codes, model.classes_, names.features[j], model.alpha
            )
            steps.append(step)
            reached[lambda model, j=j, at=shown: model.feature_log_prob_[j][:, at]] = log(shares)
        sentence = sentences(
            "Fitting is counting: each class's rows, and each category within each class.",
            likewise(MAX_FEATURES, len(columns), "feature"),
        )
        return _counted(model, sentence, steps, reached)

    return TrainingSteps.of(explanation)


def _by_class(X: Array, codes: Ints) -> Floats:
    return np.array([X[codes == code].sum(axis=0) for code in range(codes.max() + 1)], float)


@explain_steps.register
def _multinomial(model: MultinomialNB, X: Array, y: Array, names: Names) -> TrainingSteps:
    X = model.check_query(X)

    def explanation() -> Explanation:
        formula = (
            r"P(w \mid c) = \frac{\text{count of } w \text{ in } c + \alpha}"
            r"{\text{all counts in } c + \alpha \times \text{vocabulary}}"
        )
        counts, title = _by_class(X, model.class_codes(y, X)), "Add up the counts in each class"
        step, at, shares = count_step(
            title, formula, names.features, counts, model.classes_, model.alpha
        )
        sentence = f"Fitting is counting, over a vocabulary of {X.shape[1]:,}."
        reached = {lambda model: model.feature_log_prob_[:, at]: log(shares)}
        return _counted(model, sentence, [step], reached)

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
