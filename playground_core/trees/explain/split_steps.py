"""The arithmetic that scores one split, written out with the node's own counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground_core.explanation.arithmetic import Expression, absolute, log2, number, total
from playground_core.explanation.calculation import Line, Step
from playground_core.explanation.phrases import MAX_TERMS, sentences, tally
from playground_core.numerics.noise import without_noise
from playground_core.trees.criteria import Criterion, sums_by_group
from playground_core.validation.checks import Array, Floats, Ints

_MAX_VALUES = 6

_FORMULAS = {
    "Gini impurity": r"G = 1 - \sum_k p_k^2",
    "entropy": r"H = -\sum_k p_k \log_2 p_k",
    "error rate": r"E = 1 - \max_k p_k",
}


@dataclass(frozen=True)
class Division:
    """A node's rows, shared out among branches."""

    # (classes or 1, rows). A part of a row has that part in place of a 1.
    targets: Floats
    branch: Ints
    conditions: Sequence[str]
    classes: Sequence[str]
    # Each class's further rows whose value is missing, if any do.
    missing: Floats | None = None

    @cached_property
    def sizes(self) -> Array:
        if not self.classes:
            return np.bincount(self.branch, minlength=len(self.conditions))
        return _whole_if_so(self.counts.sum(axis=1))

    @property
    def n_known(self) -> float:
        return self.sizes.sum().item()

    @property
    def n_missing(self) -> float:
        return 0 if self.missing is None else _whole_if_so(self.missing).sum().item()

    @property
    def whole_name(self) -> str:
        return "this node" if self.missing is None else "known rows"

    @cached_property
    def counts(self) -> Floats:
        """(branches, classes)"""
        return sums_by_group(self.targets, self.branch, len(self.conditions)).T

    def shown_and_rest(self) -> tuple[Ints, Ints]:
        """The largest branches, in their own order, and the others that have rows."""
        by_size = (-self.sizes).argsort(kind="stable")[: np.count_nonzero(self.sizes)]
        return np.sort(by_size[:MAX_TERMS]), by_size[MAX_TERMS:]


def _whole_if_so(counts: Floats) -> Array:
    return counts if (counts % 1).any() else counts.astype(np.intp)


def split_steps(division: Division, criterion: Criterion, n_thresholds: int | None) -> list[Step]:
    """The last line of the last step is the score.

    Give `n_thresholds` only for C4.5: how many were tried, or 0 on a text column.
    """
    if criterion.name == "squared_error":
        return _squared_error_steps(division)
    if criterion.name == "twoing":
        return [_count_step(division), *_twoing_steps(division)]
    steps = [_count_step(division), *_gain_steps(division, criterion)]
    n_rows = division.n_known + division.n_missing
    if division.missing is not None:
        scaled = Line("scaled gain", number(division.n_known) / n_rows * steps[-1].lines[-1].value)
        remark = "The split gives no information about a row whose value is missing."
        formula = r"\text{gain} \times n_{\text{known}} / n"
        steps.append(Step("Scale by the known share", formula, [scaled], remark=remark))
    if n_thresholds:
        gain = number(steps[-1].lines[-1].value)
        penalised = Line("gain left", gain - log2(n_thresholds) / n_rows)
        remark = "C4.5 penalises a numeric feature for the number of thresholds that it offers."
        formula = r"\text{gain} - \log_2(\text{thresholds}) / n"
        steps.append(Step("Subtract the penalty", formula, [penalised], remark=remark))
    if n_thresholds is not None or criterion.name == "gain_ratio":
        steps.append(_ratio_step(division, steps[-1].lines[-1].value))
    return steps


def _count_step(division: Division) -> Step:
    shown, rest = division.shown_and_rest()
    names = [division.whole_name, *(division.conditions[branch] for branch in shown)]
    counts = [division.counts.sum(axis=0), *division.counts[shown]]
    if len(rest):
        names.append(f"the other {len(rest)}")
        counts.append(division.counts[rest].sum(axis=0))
    if division.missing is not None:
        names.append("value missing")
        counts.append(division.missing)
    table = _whole_if_so(np.array(counts))
    present = np.flatnonzero(table.any(axis=0))
    columns: dict[str, Sequence[object]] = {"group": names, "rows": table.sum(axis=1).tolist()}
    labels = [division.classes[index] for index in present.tolist()]
    if len(present) <= 3 and len({*labels, *columns}) == len(labels) + len(columns):
        columns |= dict(zip(labels, table[:, present].T.tolist(), strict=True))
        return Step("Count the rows", table=columns)
    columns["by class"] = [", ".join(map(tally, row)) for row in table[:, present].tolist()]
    return Step("Count the rows", table=columns, remark=f"Classes in order: {', '.join(labels)}.")


def _shares(counts: Floats) -> list[Expression]:
    return [number(count) / counts.sum() for count in counts.tolist() if count]


def _impurity(counts: Floats, name: str) -> Expression:
    if name == "error rate":
        return number(1) - number(counts.max()) / counts.sum()
    if name == "entropy":
        return -total(share * log2(share) for share in _shares(counts))
    return number(1) - total(share**2 for share in _shares(counts))


def _gain_steps(division: Division, criterion: Criterion) -> list[Step]:
    name, n_rows = criterion.impurity_name, division.n_known
    shown, rest = division.shown_and_rest()
    before = Line(division.whole_name, _impurity(division.counts.sum(axis=0), name))
    lines = [Line(division.conditions[b], _impurity(division.counts[b], name)) for b in shown]
    sizes = division.sizes[shown].tolist()
    if len(rest):
        sums = np.vstack([division.sizes[rest], division.counts[rest].T])
        sizes.append(sums[0].sum())
        mean = criterion.total_impurity(sums).sum() / sizes[-1]
        lines.append(Line(f"the other {len(rest)}, on average", number(mean)))
    weighted = (number(size) / n_rows * line.value for size, line in zip(sizes, lines, strict=True))
    after = Line("after the split", total(weighted))
    gain = Line("gain", _fall(before.value, after.value))
    return [
        Step(f"The {name} of each group", _FORMULAS[name], [before, *lines]),
        Step(
            "Weight the branches by their sizes",
            r"\text{gain} = I(\text{node}) - \sum_i \frac{n_i}{n} I(\text{branch}_i)",
            [after, gain],
        ),
    ]


def _fall(before: float, after: float) -> Expression:
    """A split that gains nothing shows 0, and not the 1e-16 that rounding leaves."""
    return number(before) - (before if abs(before - after) <= 1e-14 * before else after)


def _ratio_step(division: Division, gain: float) -> Step:
    shown, rest = division.shown_and_rest()
    n_rows = division.n_known + division.n_missing
    sizes = [*division.sizes[shown].tolist(), *filter(None, [division.n_missing])]
    shares = [number(size) / n_rows for size in sizes]
    terms = [share * log2(share) for share in shares]
    if len(rest):
        others = division.sizes[rest] / n_rows
        terms.append(number(float(others @ np.log2(others))))
    information = Line("split information", -total(terms))
    return Step(
        "Divide by the split information",
        r"\text{gain ratio} = \text{gain} \Big/ \Big(-\sum_i \frac{n_i}{n}\log_2\frac{n_i}{n}\Big)",
        [information, Line("gain ratio", number(gain) / information.value)],
        remark=sentences(
            "The rows with a missing value count as one more branch." if division.n_missing else "",
            f"The last term stands for the other {len(rest)} branches." if len(rest) else "",
        ),
    )


def _twoing_steps(division: Division) -> list[Step]:
    n_left, n_right = division.sizes.tolist()
    differences = [
        absolute(number(left) / n_left - number(right) / n_right)
        for left, right in division.counts.T.tolist()
        if left or right
    ]
    difference = Line("difference", total(differences))
    n_rows = n_left + n_right
    balance = number(n_left) / n_rows * (number(n_right) / n_rows) / 4
    score = Line("twoing score", balance * number(difference.value) ** 2)
    return [
        Step("Compare the two sides' class shares", r"D = \sum_k |p_{kL} - p_{kR}|", [difference]),
        Step("Favour an even split", r"\text{twoing} = \frac{p_L \, p_R}{4} D^2", [score]),
    ]


def _squared_error_steps(division: Division) -> list[Step]:
    values = division.targets[0]
    groups = [values, values[division.branch == 0], values[division.branch == 1]]
    labels = ["this node", *division.conditions]
    means = [float(without_noise(g[0] + (g - g[0]).mean(), g.std())) for g in groups]
    errors = [
        Line(label, _squared_error(group, mean))
        for label, group, mean in zip(labels, groups, means, strict=True)
    ]
    after = Line("after the split", number(errors[1].value) + errors[2].value)
    fall = Line("fall in squared error", _fall(errors[0].value, after.value))
    table: dict[str, Sequence[object]] = {"group": labels, "rows": [*map(len, groups)]}
    return [
        Step("The mean of each group", table=table | {"mean": means}),
        Step("The squared error of each group", r"S = \sum_i (y_i - \bar y)^2", errors),
        Step(
            "The fall in squared error",
            r"\text{gain} = (S - S_L - S_R) / n",
            [after, fall, Line("for each row", number(fall.value) / len(values))],
        ),
    ]


def _squared_error(values: Floats, mean: float) -> Expression:
    if len(values) <= _MAX_VALUES:
        return total((number(value) - mean) ** 2 for value in values.tolist())
    return number(((values - mean) ** 2).sum())
