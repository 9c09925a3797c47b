"""Explains preprocessing: the statistics learnt from a table, and how a row is transformed."""

from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from playground_core.explanation.arithmetic import (
    Expression,
    ln,
    number,
    product,
    sqrt,
    superscript,
)
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.phrases import MAX_TERMS, counted, sentences
from playground_core.explanation.tabulate import (
    MAX_COLUMNS,
    likewise,
    row_mean,
    row_numbers,
    rows_remark,
    shown_rows,
    squared_deviations,
    table_of,
    values_of,
)
from playground_core.explanation.training_steps import TrainingSteps, explain_steps
from playground_core.formatting import show
from playground_core.preprocessing.one_hot import OneHotEncoder
from playground_core.preprocessing.polynomial import PolynomialFeatures
from playground_core.preprocessing.scalers import MinMaxScaler, RobustScaler, Scaler, StandardScaler
from playground_core.preprocessing.text import CountVectorizer, TfidfVectorizer, words_for
from playground_core.validation.checks import Array, Floats, as_array
from playground_core.validation.columns import category_name

# The columns of a transformed table that are shown.
MAX_OUTPUTS = 8
_SCALING_FORMULAS = {
    StandardScaler: r"x' = \frac{x - \text{mean}}{\text{sd}}",
    MinMaxScaler: r"x' = \frac{x - \min}{\max - \min}",
    RobustScaler: r"x' = \frac{x - \text{median}}{Q_3 - Q_1}",
}


def term_name(names: Sequence[str], powers: Sequence[int]) -> str:
    factors = [
        name + (superscript(power) if power > 1 else "")
        for name, power in zip(names, powers, strict=True)
        if power
    ]
    return " · ".join(factors) or "1"


@singledispatch
def output_names(transformer: Any, features: Sequence[str]) -> list[str]:
    """The names of the transformer's output columns in an explanation."""
    return list(map(str, transformer.get_feature_names_out(list(features))))


@output_names.register
def _primed(transformer: Scaler, features: Sequence[str]) -> list[str]:
    return [f"{name}′" for name in features]


@output_names.register
def _terms(transformer: PolynomialFeatures, features: Sequence[str]) -> list[str]:
    return [term_name(features, powers) for powers in transformer.powers_]


@output_names.register
def _indicators(transformer: OneHotEncoder, features: Sequence[str]) -> list[str]:
    columns = zip(features, transformer.categories_, strict=True)
    return [f"[{name} is {category_name(value)}]" for name, values in columns for value in values]


def _outputs(transformer: Any, names: Names) -> Sequence[str]:
    return names.outputs or output_names(transformer, names.features)


def scaled(scaler: Scaler, x: float, at: int) -> Expression:
    return ((number(x) - scaler.offset_[at]) / scaler.divisor_[at]).with_mistake(
        CommonMistake.UNSCALED, x
    )


def _term(x: Floats, powers: Sequence[int]) -> Expression:
    pairs = [(number(value), int(power)) for value, power in zip(x, powers, strict=False) if power]
    return product(v**power if power > 1 else v for v, power in pairs) if pairs else number(1.0)


def _listed(title: str, lines: list[Line], formula: str = "") -> Step:
    rest = len(lines) - MAX_TERMS
    remark = f"The same calculation gives {rest} more." if rest > 0 else ""
    return Step(title, formula, lines[:MAX_TERMS], remark=remark)


def scaling_step(scaler: Scaler, x: Sequence[float], outputs: Sequence[str]) -> Step:
    pairs = enumerate(zip(outputs, x, strict=False))
    lines = [Line(name, scaled(scaler, value, at)) for at, (name, value) in pairs]
    formula = _SCALING_FORMULAS.get(type(scaler), "")
    return _listed("Scale in the same way as the training rows", lines, formula)


def powers_step(polynomial: PolynomialFeatures, x: Floats, outputs: Sequence[str]) -> Step:
    pairs = zip(outputs, polynomial.powers_, strict=True)
    lines = [Line(name, _term(x, powers)) for name, powers in pairs if sum(powers) > 1]
    return _listed("Calculate the polynomial features", lines)


def words_step(vectorizer: CountVectorizer, message: str) -> Step:
    values = vectorizer.transform([message])[0]
    used = np.flatnonzero(values)
    known = vectorizer.get_feature_names_out()[used].tolist()
    unknown = [word for word in dict.fromkeys(words_for(vectorizer, message)) if word not in known]
    found = ", ".join(f"{word} ({show(values[at])})" for word, at in zip(known, used, strict=True))
    remark = f"In the vocabulary: {found or 'none'}."
    if unknown:
        remark += f" Not in it, and so ignored: {', '.join(unknown)}."
    return Step("Find the words", remark=remark)


@explain.register
def _explain_scaling(model: Scaler, row: Array, names: Names) -> Explanation:
    step = scaling_step(model, model.check_query([row])[0].tolist(), _outputs(model, names))
    return Explanation("Each feature is shifted and rescaled.", [step], model.transform([row])[0])


@explain.register
def _explain_powers(model: PolynomialFeatures, row: Array, names: Names) -> Explanation:
    step = powers_step(model, model.check_query([row])[0], _outputs(model, names))
    return Explanation("The features are multiplied together.", [step], model.transform([row])[0])


@explain.register
def _explain_words(model: CountVectorizer, row: Array, names: Names) -> Explanation:
    step = words_step(model, row[0])
    return Explanation("The message becomes one number per word.", [step], model.transform(row)[0])


def transformed(
    transformer: Any,
    X: Any,
    names: Names,
    sentence: str,
    figures: Sequence[Step] = (),
    formula: str = "",
    cell: Callable[[int, int], Expression] | None = None,
) -> Explanation:
    """Explains a fit: the steps in `figures`, then the new table. `cell` calculates each cell."""
    rows, outputs = shown_rows(len(X)), _outputs(transformer, names)
    first, width = X[: len(rows)], min(len(outputs), MAX_OUTPUTS)
    real = as_array(transformer.transform(first), "X")
    # For text, the columns shown are the words that these rows use most.
    order = np.argsort(-np.count_nonzero(real, axis=0), kind="stable")
    chosen = (
        np.sort(order[:width]) if isinstance(transformer, CountVectorizer) else np.arange(width)
    )
    cells = [[cell(i, j) if cell else real[i, j] for i in rows] for j in chosen]
    table = table_of(
        row_numbers(names, rows), *zip([outputs[j] for j in chosen], cells, strict=True)
    )
    remark = sentences(likewise(len(rows), len(X), "row"), likewise(width, len(outputs), "column"))
    values = np.array(list(map(values_of, cells))) if cell else real[:, chosen].T
    return Explanation(
        sentence,
        [*figures, Step("Write the new table", formula, (), table, remark)],
        reached={lambda model: np.asarray(model.transform(first))[:, chosen].T: values},
        given=[Line("n", number(len(X)))],
    )


def scaler_figures(scaler: Scaler, X: Floats, features: Sequence[str]) -> Step:
    lines = []
    for name, x in zip(features[:MAX_COLUMNS], X.T, strict=False):
        if isinstance(scaler, StandardScaler):
            mean = Line(f"mean of {name}", row_mean(x))
            sd = sqrt(squared_deviations(x, mean.value) / max(len(x) - scaler.ddof, 1))
            lines += [mean, Line(f"sd of {name}", sd if np.ptp(x) else number(0.0))]
        elif isinstance(scaler, MinMaxScaler):
            lines.append(Line(f"range of {name}", number(x.max()) - x.min()))
        else:
            low, median, high = (_quantile(np.sort(x), share) for share in (0.25, 0.5, 0.75))
            lines += [Line(f"median of {name}", median), Line(f"Q₁ of {name}", low)]
            lines += [Line(f"Q₃ of {name}", high)]
            lines += [Line(f"Q₃ − Q₁ of {name}", number(high.value) - low.value)]
    shown = slice(MAX_OUTPUTS)
    table = table_of(
        ("Feature", features[shown]),
        ("Subtract", scaler.offset_[shown].tolist()),
        ("Divide by", scaler.divisor_[shown].tolist()),
    )
    formula, remark = "", ""
    if isinstance(scaler, StandardScaler):
        divisor = "n - 1" if scaler.ddof else "n"
        formula = rf"\text{{sd}} = \sqrt{{\frac{{\sum (x - \text{{mean}})^2}}{{{divisor}}}}}"
        remark = rows_remark(len(X))
    if (np.ptp(X, axis=0) == 0).any():
        remark = sentences(remark, "A column with no spread is divided by 1.")
    return Step("Calculate each column's statistics", formula, lines, table, remark)


def _quantile(ordered: Floats, share: float) -> Expression:
    at, part = divmod((len(ordered) - 1) * share, 1)
    below = number(ordered[int(at)])
    return below + number(part) * (number(ordered[int(at) + 1]) - below) if part else below


@explain_steps.register
def _scaler_steps(model: Scaler, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    X = model.check_query(X)
    return TrainingSteps.of(
        lambda: transformed(
            model,
            X,
            names,
            "Each column is scaled by statistics from the training rows alone.",
            [scaler_figures(model, X, names.features)],
            _SCALING_FORMULAS.get(type(model), ""),
            lambda i, j: scaled(model, X[i, j], j),
        )
    )


@explain_steps.register
def _powers_steps(
    model: PolynomialFeatures, X: Array, y: Array | None, names: Names
) -> TrainingSteps:
    X = model.check_query(X)
    made = counted(len(model.powers_), "column")
    sentence = f"Powers and products up to degree {model.degree} make {made}."
    return TrainingSteps.of(
        lambda: transformed(
            model, X, names, sentence, cell=lambda i, j: _term(X[i], model.powers_[j])
        )
    )


@explain_steps.register
def _one_hot_steps(model: OneHotEncoder, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    sentence = "Each category becomes a column of its own, which is 1 in its rows and 0 elsewhere."
    return TrainingSteps.of(lambda: transformed(model, X, names, sentence))


@explain_steps.register
def _words_steps(model: CountVectorizer, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    def explanation() -> Explanation:
        sentence = f"Each of {counted(len(model.vocabulary_), 'word')} becomes a column."
        figures = [_idf_step(model, X)] if isinstance(model, TfidfVectorizer) else []
        return transformed(model, X, names, sentence, figures)

    return TrainingSteps.of(explanation)


def _idf_step(model: TfidfVectorizer, X: Array) -> Step:
    words, having = model.get_feature_names_out(), np.bincount(model.sparse(X).columns)
    lines = [
        Line(f"idf of {words[at]}", ln((number(1) + len(X)) / (number(1) + int(having[at]))) + 1)
        for at in np.argsort(-having, kind="stable")[:MAX_OUTPUTS]
    ]
    formula = r"\text{idf} = \ln \frac{1 + n}{1 + \text{messages with the word}} + 1"
    remark = "A count is multiplied by its word's idf, and each row is then scaled to length 1."
    return Step("Calculate the idf of the most common words", formula, lines, remark=remark)
