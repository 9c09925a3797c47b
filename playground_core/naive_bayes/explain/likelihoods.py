"""Each kind of naive Bayes's likelihoods for one row, with their calculations."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import singledispatch
from itertools import compress

import numpy as np

from playground_core.explanation.arithmetic import Expression, exp, fraction, ln, number, sqrt
from playground_core.explanation.calculation import Line, Names
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.phrases import counted, listed, sentences
from playground_core.naive_bayes.bayes import NaiveBayes
from playground_core.naive_bayes.discrete import (
    BernoulliNB,
    CategoricalNB,
    MultinomialNB,
    check_counts,
)
from playground_core.naive_bayes.gaussian import GaussianNB
from playground_core.naive_bayes.mixed import MixedNB
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.columns import UNSEEN, category_name

# A number whose logarithm is further than this from 0 is out of a calculator's range.
LARGEST_LOG = 200
WORD_FORMULA = (
    r"P(w \mid c) = \frac{\text{count of } w \text{ in } c + \alpha}"
    r"{\text{all counts in } c + \alpha \times \text{vocabulary}}"
)
CATEGORY_FORMULA = (
    r"P(v \mid c) = \frac{\text{rows of } c \text{ with } v + \alpha}"
    r"{\text{rows of } c + \alpha \times \text{categories}}"
)


@dataclass(frozen=True)
class Factors:
    """The likelihoods that enter one row's prediction.

    `logs` is what each adds to each class's score, shaped (features, classes). `write(i, c)`
    gives the line for feature i in class c, and its term in the score.
    """

    formula: str
    labels: list[str]
    logs: Floats
    write: Callable[[int, int], tuple[Line, Expression]]
    remark: str = ""
    # Terms that are only given as a total for each class.
    lumps: dict[str, Floats] = field(default_factory=dict)
    # How often feature i's likelihood is used, if not once.
    uses: dict[int, float] = field(default_factory=dict)
    given: Sequence[Line] = ()


@singledispatch
def factors(model: object, row: Array, names: Names) -> Factors:
    raise NotImplementedError


@factors.register
def _gaussians(model: GaussianNB, row: Array, names: Names) -> Factors:
    x, varying = model.check_query([row])[0], model.gaussians_.varying
    used = [j for j in varying if not np.isnan(x[j])]

    def write(place: int, code: int) -> tuple[Line, Expression]:
        j = used[place]
        mean, sd = model.theta_[code, j], model.gaussians_.sd[code, j]
        exponent = -(((number(x[j]) - mean) / sd) ** 2) / 2
        height = number(sd) * sqrt(number(2) * math.pi)
        label = f"p({names.features[j]} | {model.classes_[code]})"
        line = Line(label, exp(exponent) / height)
        if exponent.value > -LARGEST_LOG:
            return line, ln(line.value)
        # The density is too small for a calculator, but its logarithm is not.
        line = Line(f"ln {label}", exponent - ln(height))
        return line, number(line.value)

    logs = [model.gaussians_.log_density(j, x[j : j + 1])[:, 0] for j in used]
    constant = len(x) - len(varying)
    why = "constant, or nearly always missing in a class" if model.skip_missing else "constant"
    return Factors(
        r"p(x \mid c) = \frac{\exp\left(-\left(\frac{x - \mu}{\sigma}\right)^2 / 2\right)}"
        r"{\sigma \sqrt{2\pi}}",
        [names.features[j] for j in used],
        np.reshape(logs, (len(used), len(model.classes_))),
        write,
        sentences(
            "μ is the class's mean, and σ the standard deviation"
            + (" that the classes share." if model.shared_variance else " within it."),
            divisor_remark(model.ddof, model.shared_variance),
            f"Left out because they are {why}: {counted(constant, 'feature')}." if constant else "",
            _missing_remark(model, row, names),
        ),
    )


def _missing_remark(model: NaiveBayes, row: Array, names: Names) -> str:
    missing = list(compress(names.features, model.missing_in([list(row)])[0]))
    return f"Missing in this row, and so left out: {listed(missing, 6)}." if missing else ""


def as_factor(line: Line) -> Expression:
    """A fraction if the line is one whole number over another, and else its value."""
    ends = [part.value for part in line.expression.operands]
    if line.expression.compute is operator.truediv and all(end % 1 == 0 for end in ends):
        return replace(fraction(*map(int, ends)), common_mistakes=line.expression.common_mistakes)
    return number(line.value)


def divisor_remark(ddof: int, is_shared: bool = False) -> str:
    """A sentence on what the variance divides by, since courses differ on this."""
    unbiased = "n − K" if is_shared else "n − 1"
    used, other = (unbiased, "n") if ddof else ("n", unbiased)
    return f"The variance divides by {used}, not {other}."


@factors.register
def _word_counts(model: MultinomialNB, row: Array, names: Names) -> Factors:
    x = check_counts(model.check_query([row]))[0]
    used, totals = np.flatnonzero(x).tolist(), model.feature_count_.sum(axis=1)

    def write(place: int, code: int) -> tuple[Line, Expression]:
        j = used[place]
        share = smoothed(model.alpha, model.feature_count_[code, j], totals[code], len(x))
        line = Line(f"P({names.features[j]} | {model.classes_[code]})", share)
        log = ln(as_factor(line))
        return line, log if x[j] == 1 else number(x[j]) * log

    return Factors(
        WORD_FORMULA,
        [names.features[j] for j in used],
        (model.feature_log_prob_[:, used] * x[used]).T,
        write,
        "Each likelihood is used as many times as its count in this row."
        if len(used)
        else "Every count in this row is 0, so only the priors are left.",
        uses=dict(enumerate(x[used].tolist())),
        given=[Line("α", number(model.alpha))],
    )


@factors.register
def _presences(model: BernoulliNB, row: Array, names: Names) -> Factors:
    present = model.present(model.check_query([row]))[0]
    absent = np.flatnonzero(~present)
    # With few features, each absent one gets a line. With many, they are added together.
    used = [j for j in range(len(present)) if present[j] or len(present) <= 6]
    labels = [("" if present[j] else "no ") + names.features[j] for j in used]

    def write(place: int, code: int) -> tuple[Line, Expression]:
        j, rows = used[place], model.class_count_[code]
        having = model.feature_count_[code, j]
        share = smoothed(model.alpha, having if present[j] else rows - having, rows, 2)
        line = Line(f"P({labels[place]} | {model.classes_[code]})", share)
        return line, ln(as_factor(line))

    lumps = {}
    if len(used) < len(present):
        lumps[f"the {len(absent):,} absent"] = model.absent_log_prob_[:, absent].sum(axis=1)
    return Factors(
        r"P(x \mid c) = \frac{\text{rows of } c \text{ like this} + \alpha}"
        r"{\text{rows of } c + 2\alpha}",
        labels,
        np.where(present, model.feature_log_prob_, model.absent_log_prob_)[:, used].T,
        write,
        "An absent feature counts too, with 1 − P(present | class).",
        lumps,
        given=[Line("α", number(model.alpha))],
    )


@factors.register
def _categories(model: CategoricalNB, row: Array, names: Names) -> Factors:
    cells = model.check_query_columns([list(row)])
    values, missing = model.value_codes([list(row)])[:, 0], model.missing_in([list(row)])[0]
    facts = [
        f"{name}: {category_name(cell[0])}"
        for name, cell in zip(names.features, cells, strict=True)
    ]
    used = [j for j, value in enumerate(values) if value != UNSEEN]
    unseen = [facts[j] for j, value in enumerate(values) if value == UNSEEN and not missing[j]]

    def write(place: int, code: int) -> tuple[Line, Expression]:
        j = used[place]
        counts = model.category_count_[j][code]
        share = smoothed(model.alpha, counts[values[j]], counts.sum(), len(counts))
        line = Line(f"P({facts[j]} | {model.classes_[code]})", share)
        return line, ln(as_factor(line))

    logs = [model.feature_log_prob_[j][:, values[j]] for j in used]
    return Factors(
        CATEGORY_FORMULA,
        [facts[j] for j in used],
        np.reshape(logs, (len(used), len(model.classes_))),
        write,
        sentences(
            f"Never seen in training, and so left out: {listed(unseen)}." if unseen else "",
            _missing_remark(model, row, names),
        ),
        given=[Line("α", number(model.alpha))],
    )


def _names_of(columns: Ints, names: Names) -> Names:
    return replace(names, features=[names.features[at] for at in columns])


@factors.register
def _one_for_each_column(model: MixedNB, row: Array, names: Names) -> Factors:
    numbers, categories = model.parts(np.array([list(row)], dtype=object))
    parts = [
        factors(part, cells[0], _names_of(columns, names))
        for part, cells, columns in (
            (model.gaussian_, numbers, model.measured_),
            (model.categorical_, categories, model.counted_),
        )
        if part is not None
    ]
    places = [(part, place) for part in parts for place in range(len(part.labels))]

    def write(at: int, code: int) -> tuple[Line, Expression]:
        part, place = places[at]
        return part.write(place, code)

    stacked = r" \\ \\ ".join(part.formula for part in parts)
    return Factors(
        rf"\begin{{gathered}} {stacked} \end{{gathered}}",
        [label for part in parts for label in part.labels],
        np.vstack([part.logs for part in parts]),
        write,
        sentences(*(part.remark for part in parts)),
        given=[line for part in parts for line in part.given],
    )


def smoothed(alpha: float, count: float, out_of: float, outcomes: int) -> Expression:
    # Whole numbers are counts, which Practice leaves the student to find.
    count, out_of = (int(value) if value % 1 == 0 else value for value in (count, out_of))
    plain = fraction(count, out_of) if out_of else fraction(1, outcomes)
    if alpha == 0:
        return plain
    share = (number(count) + alpha) / (number(out_of) + number(alpha) * outcomes)
    return share.with_mistake(CommonMistake.NO_SMOOTHING, plain)
