"""The step-by-step calculation of each score, from the true values and the predictions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from playground_core.explanation.arithmetic import Expression, absolute, number, sqrt, total
from playground_core.explanation.calculation import Line, Step
from playground_core.explanation.phrases import MAX_TERMS, counted
from playground_core.formatting import show_apart
from playground_core.metrics.classification import confusion_matrix
from playground_core.metrics.ranking import roc_curve
from playground_core.validation.checks import Bools, Floats, Ints

MAX_ROWS = 40
_UNDEFINED = "A score whose denominator is 0 is undefined."


class Scored(NamedTuple):
    """The steps of a calculation, and the scores that they arrive at, by name."""

    scores: Mapping[str, float]
    steps: Sequence[Step]


def explain_classes(truth: Ints, predicted: Ints, names: Sequence[str], positive: int) -> Scored:
    """The class scores. Classes are positions in `names`. With two, the scores are the `positive`
    one's.
    """
    counts = confusion_matrix(truth, predicted, labels=np.arange(len(names)))
    order = [positive, 1 - positive] if len(names) == 2 else list(range(len(names)))
    counts, names = counts[np.ix_(order, order)], [names[at] for at in order]
    table: dict[str, list[Any]] = {"truth": list(names)}
    table |= {f"predicted {name}": own.tolist() for name, own in zip(names, counts.T, strict=True)}
    table["rows"] = counts.sum(axis=1).tolist()
    accuracy = Line("accuracy", total(counts.diagonal().tolist()) / len(truth))
    right = Step("Accuracy", r"\frac{\text{rows predicted right}}{\text{all rows}}", [accuracy])
    if len(names) == 2:
        (tp, fn), (fp, tn) = counts.tolist()
        remark = f"With “{names[0]}” as positive: TP = {tp}, FN = {fn}, FP = {fp} and TN = {tn}."
        found = _of_two_classes(tp, fn, fp, tn)
    else:
        remark = "The diagonal counts the rows that were predicted correctly."
        found = _of_each_class(counts, names)
    matrix = Step("The confusion matrix", table=table, remark=remark)
    return Scored({"Accuracy": accuracy.value, **found.scores}, [matrix, right, *found.steps])


def _rates(tp: int, fn: int, fp: int) -> dict[str, Expression]:
    return {
        "precision": number(tp) / total([tp, fp]),
        "recall": number(tp) / total([tp, fn]),
        "F1": number(2) * tp / total([number(2) * tp, fp, fn]),
    }


_RATES = r"\text{precision} = \frac{TP}{TP + FP}, \quad \text{recall} = \frac{TP}{TP + FN}"
_F1 = r"F_1 = \frac{2\,TP}{2\,TP + FP + FN}"


def _of_two_classes(tp: int, fn: int, fp: int, tn: int) -> Scored:
    precision, recall, f1 = (Line(*rate) for rate in _rates(tp, fn, fp).items())
    specificity = Line("specificity", number(tn) / total([tn, fp]))
    lines = [precision, recall, specificity]
    is_undefined = any(np.isnan(line.value) for line in lines)
    means = [f1]
    if tp:
        p, r = precision.value, recall.value
        means.append(
            Line(
                "as the harmonic mean of precision and recall, F1",
                number(2) * p * r / total([p, r]),
            )
        )
    remark = "Recall is also called sensitivity. Specificity is TN / (TN + FP)."
    return Scored(
        {"Precision": precision.value, "Recall": recall.value, "F1": f1.value},
        [
            Step(
                "Precision and recall",
                _RATES,
                lines,
                remark=f"{remark} {_UNDEFINED}" if is_undefined else remark,
            ),
            Step("F1", _F1, means),
        ],
    )


def _of_each_class(counts: Ints, names: Sequence[str]) -> Scored:
    tp, sizes = counts.diagonal(), counts.sum(axis=1)
    cells = {
        "TP": tp.tolist(),
        "FN": (sizes - tp).tolist(),
        "FP": (counts.sum(axis=0) - tp).tolist(),
    }
    rates = [_rates(*own) for own in zip(*cells.values(), strict=True)]
    lines = [
        Line(f"{kind} of {name}", sum_)
        for name, own in zip(names, rates, strict=True)
        for kind, sum_ in own.items()
    ]
    scores, means = {}, []
    for kind in rates[0]:
        values = np.array([own[kind].value for own in rates])
        kept = np.nan_to_num(values[(sizes > 0) | ~np.isnan(values)]).tolist()
        weighted = [number(n) * v for n, v in zip(sizes, np.nan_to_num(values), strict=True) if n]
        macro = Line(f"macro {kind}", total(kept) / len(kept))
        means += [macro, Line(f"weighted {kind}", total(weighted) / int(sizes.sum()))]
        scores[f"Macro {kind}"] = macro.value
    remark = (
        "The macro mean weights every class equally, and the weighted mean by its number of rows."
    )
    if any(np.isnan(line.value) for line in lines):
        remark += " An undefined score counts as 0 if its class occurs, and is left out if not."
    return Scored(
        scores,
        [
            Step("Each class against the rest", _RATES, table={"class": list(names), **cells}),
            Step("Each class's scores", _F1, lines),
            Step("Their means", lines=means, remark=remark),
        ],
    )


def explain_ranking(is_positive: Bools, scores: Floats) -> Scored:
    """The ROC table and its area. Both classes must occur."""
    false, true, thresholds = roc_curve(
        is_positive, scores, pos_label=True, drop_intermediate=False
    )
    positives, negatives = int(is_positive.sum()), int((~is_positive).sum())
    tp, fp = np.rint(true * positives).astype(int), np.rint(false * negatives).astype(int)
    shown = np.unique(np.linspace(0, len(tp) - 1, MAX_ROWS).round().astype(int))
    table = {
        "threshold": show_apart(thresholds[shown]),
        "TP": tp[shown].tolist(),
        "FP": fp[shown].tolist(),
        "FN": (positives - tp[shown]).tolist(),
        "TN": (negatives - fp[shown]).tolist(),
        "TPR": true[shown].tolist(),
        "FPR": false[shown].tolist(),
    }
    remark = (
        "Each score in turn is the threshold, and rows at or above it count as positive. "
        f"The truth has P = {positives:,} positive and N = {negatives:,} negative."
    )
    if len(shown) < len(tp):
        remark += f" These are {len(shown)} of the {len(tp):,} thresholds, evenly spread."

    steps = np.flatnonzero(np.diff(fp))
    strips = [
        (number(false[at + 1]) - false[at]) * (number(true[at]) + true[at + 1]) / 2
        for at in steps[: MAX_TERMS + 1]
    ]
    areas = np.diff(false) * (true[1:] + true[:-1]) / 2
    if len(steps) <= MAX_TERMS:
        lines = [Line(f"strip {at}", strip) for at, strip in enumerate(strips, 1)]
        lines.append(area := Line("AUC", total(strip.value for strip in strips)))
    else:
        lines = [area := Line(f"AUC, the sum of {len(steps):,} strips", number(float(areas.sum())))]

    wins, ties = int(np.diff(fp) @ tp[:-1]), int(np.diff(fp) @ np.diff(tp))
    pairs = Line("AUC", (number(wins) + number(0.5) * ties) / (number(positives) * negatives))
    return Scored(
        {"AUC": area.value},
        [
            Step(
                "The ROC table", r"TPR = \frac{TP}{P}, \quad FPR = \frac{FP}{N}", (), table, remark
            ),
            Step(
                "The area under the ROC curve",
                r"\sum_i (FPR_{i+1} - FPR_i) \, \frac{TPR_i + TPR_{i+1}}{2}",
                lines,
                remark="Each step to the right adds a strip: its width times its mean height.",
            ),
            Step(
                "The same area, by counting pairs",
                r"AUC = \frac{\text{wins} + \tfrac12\,\text{ties}}{P \cdot N}",
                [pairs],
                remark=f"Of the {counted(positives * negatives, 'pair')} of a positive row and a "
                f"negative one, the positive has the higher score in {wins:,} and the same in "
                f"{ties:,}. A tie counts as half.",
            ),
        ],
    )


def explain_regression(truth: Floats, predicted: Floats, rows: Ints) -> Scored:
    """MSE, RMSE, MAE and R². `rows` are the row numbers in the user's table."""
    count, errors = len(truth), truth - predicted
    # Measured from its first value, a constant truth has a spread of exactly zero.
    shifted = truth - truth[0]
    offsets, mean = shifted - shifted.mean(), truth[0] + shifted.mean()

    def summed(terms: Floats, term: Callable[[int], Expression]) -> Expression:
        is_short = count <= MAX_TERMS
        return total(map(term, range(count))) if is_short else number(float(terms.sum()))

    squares = Line("SSE", summed(errors**2, lambda at: number(errors[at]) ** 2))
    sizes = summed(np.abs(errors), lambda at: absolute(errors[at]))
    spread = Line("SST", summed(offsets**2, lambda at: number(offsets[at]) ** 2))
    mse, mae = Line("MSE", number(squares.value) / count), Line("MAE", sizes / count)
    rmse = Line("RMSE", sqrt(mse.value))
    means = Line(
        "ȳ", summed(truth, lambda at: number(truth[at])) / count if offsets.any() else number(mean)
    )
    r2 = Line("R²", number(1) - number(squares.value) / spread.value)
    first = slice(MAX_ROWS)
    table = {
        "row": rows[first].tolist(),
        "y": show_apart(truth[first]),
        "ŷ": show_apart(predicted[first]),
        "y − ŷ": errors[first].tolist(),
        "(y − ŷ)²": (errors[first] ** 2).tolist(),
        "(y − ȳ)²": (offsets[first] ** 2).tolist(),
    }
    more = f" These are the first {MAX_ROWS} of {count:,} rows." if count > MAX_ROWS else ""
    return Scored(
        {
            "MSE": mse.value,
            "RMSE": rmse.value,
            "MAE": mae.value,
            "R²": r2.value if spread.value else np.nan,
        },
        [
            Step(
                "Each row's error",
                table=table,
                remark=f"y is the true value, ȳ its mean, and ŷ the prediction.{more}",
            ),
            Step("Mean squared error", r"MSE = \frac1n \sum (y - \hat y)^2", [squares, mse, rmse]),
            Step("Mean absolute error", r"MAE = \frac1n \sum |y - \hat y|", [mae]),
            Step(
                "R²",
                r"R^2 = 1 - \frac{SSE}{SST} = 1 - \frac{\sum (y - \hat y)^2}{\sum (y - \bar y)^2}",
                [means, spread, r2] if spread.value else [means, spread],
                remark="Always predicting ȳ scores 0, and worse predictions score below 0."
                if spread.value
                else "The true values are all the same, so SST is 0 and R² is undefined.",
            ),
        ],
    )
