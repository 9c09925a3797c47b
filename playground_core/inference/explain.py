"""The calculation of one row of the table of coefficients."""

import math

import numpy as np

from playground_core.explanation.arithmetic import Expression, exp, number, sqrt
from playground_core.explanation.calculation import Line, Step
from playground_core.explanation.formulas import squared_length
from playground_core.explanation.phrases import counted, sentences, shorten, shortening_remark
from playground_core.formatting import show
from playground_core.inference.coefficients import CoefficientTable
from playground_core.numerics.probabilities import sigmoid
from playground_core.validation.checks import Floats

_MAX_TABLED = 4


def coefficient_steps(
    table: CoefficientTable, X: Floats, y: Floats, at: int, level: float
) -> list[Step]:
    """The steps to the test and the interval of coefficient `at`. X and y made the table."""
    estimate, letter = float(table.estimates[at]), table.letter
    steps, variance, spread = _variance(table, X, y, at)
    error = Line("SE", sqrt(variance))
    statistic = Line(letter, number(estimate) / error.value)
    curve = (
        "the normal curve"
        if letter == "z"
        else f"Student's t with {counted(table.degrees_of_freedom, 'degree')} of freedom"
    )
    steps.append(
        Step(
            "Measure the estimate in standard errors",
            rf"\text{{SE}} = \sqrt{{{spread}}}, \quad {letter} = " r"\frac{\hat\beta_j}{\text{SE}}",
            [error, statistic],
            remark=f"p = {p_text(table.p_values[at])} is the area of {curve} beyond "
            f"±{show(abs(statistic.value))}: the chance of an estimate this far from 0 if the "
            "true coefficient were 0.",
        )
    )
    critical = table.critical_value(level)
    margin = number(critical) * error.value
    ends = [Line("from", number(estimate) - margin), Line("to", number(estimate) + margin)]
    remark = f"{level:.0%} of {curve} lies within ±{show(critical)}."
    if table.is_logistic and at:
        odds = Line("odds ratio", exp(estimate))
        low, high = (show(exp(end.value).value) for end in ends)
        remark += " Adding 1 to the feature multiplies the odds by the odds ratio, "
        remark += f"whose interval is {low} to {high}."
        ends.append(odds)
    return [*steps, Step(f"Give its {level:.0%} interval", lines=ends, remark=remark)]


def p_text(p: float) -> str:
    """The p-value to four decimals, as courses print it, but never rounded to 0."""
    if math.isnan(p):
        return "undefined"
    return "<1e−16" if p < 1e-16 else f"{p:.4f}" if p >= 0.001 else show(p, 3)


def _variance(
    table: CoefficientTable, X: Floats, y: Floats, at: int
) -> tuple[list[Step], Expression, str]:
    """The steps towards the estimate's variance, its expression, and its formula."""
    label = f"its entry on the diagonal, for {table.names[at]}"
    if table.n_clusters:
        entry = Line(label, number(float(table.standard_errors[at]) ** 2))
        return [_sandwich(table, entry)], number(entry.value), "V_{jj}"
    entry = Line(label, number(float(table.root[at] @ table.root[at])))
    scores = table.estimates[0] + X @ table.estimates[1:]
    if table.is_logistic:
        inverse = _inverse(table, X, sigmoid(scores) * sigmoid(-scores), entry)
        return [inverse], number(entry.value), r"[(X^\top W X)^{-1}]_{jj}"
    steps = [_noise(table, y - scores), _inverse(table, X, np.ones(len(X)), entry)]
    return steps, number(steps[0].lines[-1].value) * entry.value, r"s^2 \, [(X^\top X)^{-1}]_{jj}"


def _sandwich(table: CoefficientTable, entry: Line) -> Step:
    return Step(
        "Allow for rows that are not independent",
        r"V = c \, B \Big(\sum_g u_g u_g^\top\Big) B",
        [entry],
        remark=f"B is the inverse of {'XᵀWX' if table.is_logistic else 'XᵀX'}, and u adds up "
        f"residual × x over one of the G = {table.n_clusters:,} clusters of rows. c is "
        "G (n − 1) / ((G − 1) (n − k)). Where V would be below the usual covariance, it is raised "
        "to that.",
    )


def _noise(table: CoefficientTable, residuals: Floats) -> Step:
    n, count = len(residuals), len(table.names)
    squares: Expression = number(0)
    if table.noise:
        residuals = np.where(abs(residuals) > 1e-12 * table.noise, residuals, 0)
        squares = squared_length(residuals)
    added = Line("RSS", squares)
    return Step(
        "Estimate the noise from the residuals",
        r"s^2 = \frac{\sum_i (y_i - \hat y_i)^2}{n - k}",
        [added, Line("s²", number(added.value) / (number(n) - count))],
        remark=sentences(
            "k is the number of coefficients, including the intercept.",
            shortening_remark(n, "row") if table.noise else "",
        ),
    )


def _inverse(table: CoefficientTable, X: Floats, weights: Floats, entry: Line) -> Step:
    matrix = "XᵀWX" if table.is_logistic else "XᵀX"
    remark = sentences(
        "X has a column of ones for the intercept.",
        "W weighs each row by p (1 − p), at its fitted probability p." if table.is_logistic else "",
    )
    if len(table.names) > _MAX_TABLED:
        return Step(f"Invert {matrix}", lines=[entry], remark=remark)
    A, k = np.column_stack([np.ones(len(X)), X]), len(table.names)
    stacked = np.vstack([A.T @ (A * weights[:, None]), table.root @ table.root.T])
    sizes = np.sqrt(np.r_[stacked[:k].diagonal(), stacked[k:].diagonal()]).reshape(2, k)
    scale = np.vstack([np.outer(size, size) for size in sizes])
    stacked[abs(stacked) < 1e-13 * scale] = 0
    blanks = [""] * (k - 1)
    # The spaces keep apart two names that are cut to the same.
    grid = {"": [matrix, *blanks, "its inverse", *blanks]} | {
        shorten(name, 14) + " " * at: stacked[:, at].tolist() for at, name in enumerate(table.names)
    }
    return Step(f"Invert {matrix}", lines=[entry], table=grid, remark=remark)
