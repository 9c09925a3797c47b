"""Linear models: the equation, the loss curve and the regularisation path."""

import numpy as np

from playground_core import linear
from playground_core.explanation.phrases import listed
from playground_core.formatting import show
from playground_core.lab.experiment.explain.equation import (
    Equation,
    by_category,
    equation,
    scaling_table,
)
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis, figure, upright
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.palette import DASHES, MUTED, style
from playground_core.lab.views import hiding
from playground_core.lab.views.blocks import Blocks, Chart
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.hiding import AnswerKind
from playground_core.lab.views.panels.model.linear import coefficients
from playground_core.lab.views.panels.model.words import informative_words

_IMPORTANCE = (
    "The terms are sorted by importance: the coefficient times the term's standard deviation. A "
    "coefficient holds the other features fixed, so related features can have surprising signs."
)
_MAX_NAMED_LINES = 6


def _left_sides(context: FitContext) -> list[str]:
    fit = context.fit
    if context.dataset.task == "regress":
        return [fit.names.target]
    if len(fit.labels) == 2:
        return [f"{'log-odds' if fit.entry.gives_probabilities else 'score'} of {fit.labels[1]}"]
    return [f"score of {label}" for label in fit.labels]


def equation_lines(context: FitContext, found: Equation) -> list[text.Html]:
    return [
        text.calculation(text.tag("b", side), f" = {found.text(output)}")
        for output, side in enumerate(_left_sides(context))
    ]


def about_references(fit: Fit) -> str:
    where = fit.references
    return f"Categories are measured against a row where {listed(where)}." if where else ""


def equation_panel(context: FitContext) -> Blocks:
    if context.dataset.is_text:
        yield from informative_words(context)
        return
    fit, found = context.fit, context.cached("equation", lambda: equation(context.fit))
    lines, remarks, shown = _written(context, found), [], found
    has_one_output, is_long = len(found.weights) == 1, coefficients.is_long(context, found)
    # A high power multiplies the rounding error of its feature's mean and deviation.
    scaling = text.table(scaling_table(fit, min(found.digits + 2, 15)))
    if not found.in_original_units:
        lines.append(scaling)
        remarks.append(
            "′ marks a scaled feature, and z( ) a z-score: subtract the table's first number, and "
            "divide by its second. In the original units, rounding errors would make the "
            "equation wrong."
        )
    elif fit.scaler and not fit.is_direct and not fit.model.coef_.all():
        original = text.details("In the original units", *lines)
        shown = equation(fit, multiply_out=False)
        lines = [*_written(context, shown), scaling, original]
        remarks.append(
            "′ marks a scaled feature. Multiplying it out mixes the terms, which hides the zeros."
        )
    elif fit.scaler or fit.term_scaler:
        remarks.append("The scaling has been multiplied out, so this is in the original units.")
    if log := fit.dataset.logarithm:
        remarks.append(
            f"The prediction is e to this power{', minus 1' if log.shift else ''}, so a "
            "coefficient of 0.1 means a rise of about 10%."
        )
    remarks.append(about_references(fit))
    if context.dataset.task == "classify":
        remarks.append(_boundary(context) if has_one_output else "The highest score wins.")
    if is_long:
        remarks.insert(0, _IMPORTANCE)
    if zeros := np.count_nonzero(fit.model.coef_ == 0):
        verb = "is" if zeros == 1 else "are"
        remarks.append(f"{zeros} of the {fit.model.coef_.size} coefficients {verb} exactly 0.")
    yield text.title("The fitted equation")
    yield from lines
    yield text.note(*remarks)
    yield from _category_lines(context, found)
    if has_one_output and len(found.terms) > 2 and not is_long:
        yield from coefficients.bars(context, shown)
    # The charts below show the error.
    if hiding.hides(context, AnswerKind.MAIN_SCORES | AnswerKind.LOSS):
        return
    if context.dataset.task == "regress" and len(found.terms) == 2 and found.in_original_units:
        yield from _slope(context, found)
    if context.recipe.get("model.solver") == "gradient-descent":
        yield from loss_panel(context)


def _boundary(context: FitContext) -> str:
    if not context.fit.entry.gives_probabilities:
        level = (context.threshold or 0) * (1 if context.fit.positive_at else -1)
        return f"The decision boundary is where this is {show(level)}."
    if context.threshold is None:
        return "The decision boundary is where this is 0, a probability of ½."
    chance = context.threshold if context.fit.positive_at else 1 - context.threshold
    where = f"where this is {show(context.log_odds + 0.0)}, a probability of {show(chance)}"
    return f"At your threshold the decision boundary is {where}."


def _written(context: FitContext, found: Equation) -> list[text.Html]:
    if not coefficients.is_long(context, found):
        return equation_lines(context, found)
    sides = _left_sides(context)
    if len(sides) > 1:
        heads = [f"{text.shorten(str(label), 14)} " for label in context.fit.labels]
        lead = text.paragraph("Each class's score adds up each term times its coefficient.")
        return [lead, coefficients.table(context, found, heads)]
    verb = "raises" if context.dataset.task == "regress" else "raises the"
    lead = text.paragraph(
        f"A positive coefficient {verb}", text.joined(text.tag("b", sides[0]), ".")
    )
    return [lead, coefficients.table(context, found, ["coefficient"])]


def _category_lines(context: FitContext, found: Equation) -> list[text.Html]:
    is_straight = context.dataset.can_have_own_slopes and context.recipe.get("prep.degree", 1) == 1
    if not (is_straight and found.in_original_units):
        return []
    name = next(column.name for column in context.dataset.features if not column.is_number)
    return [
        text.title(f"The line for each value of {name}"),
        *(
            text.calculation(
                text.tag("b", f"{category}:"), f" {context.fit.names.target} = {one.text()}"
            )
            for category, one in by_category(context.fit, found).items()
        ),
    ]


def _slope(context: FitContext, found: Equation) -> Blocks:
    """What the one slope means, and a chart of the error against other slopes."""
    fit, slope = context.fit, found.weights[0, 1]
    x = fit.X_train[:, 0] * (fit.scaler.divisor_[0] if fit.scaler else 1)
    x, y = x - x.mean(), fit.y_train - fit.y_train.mean()
    if not (x @ x and y @ y):
        return
    best = x @ y / (x @ x)
    spread = max(1.2 * y.std() / x.std(), 1.2 * abs(slope - best))
    slopes = np.append(best + spread * np.linspace(-1, 1, 61), [0, slope])
    with np.errstate(over="ignore"):
        errors = np.mean((y - best * x) ** 2) + (x.std() * (slopes - best)) ** 2
    if not np.isfinite(errors).all():  # A descent that has diverged.
        return
    meaning = (
        f"With each 1 added to {found.terms[1]}, the prediction of {fit.names.target} "
        f"{'falls' if slope < 0 else 'rises'} by {show(abs(slope), found.digits)}."
    )
    now = charts.current_mark(slope, errors[-1], "this slope")
    up = axis(fit.loss_name("Mean squared error"), rangemode="tozero")
    chart = figure([charts.curve(slopes[:-2], errors[:-2]), now], axis("Slope"), up)
    verdict = (
        "This is the training error of each line through the mean of the points. It is lowest, "
        f"{show(errors[30])}, at a slope of {show(best)}; a flat line gives {show(errors[-2])}."
    )
    yield text.paragraph(meaning)
    yield Chart("slope", chart, verdict, 260)
    yield text.note(verdict)


def loss_panel(context: FitContext) -> Blocks:
    losses = np.asarray(context.fit.model.loss_curve_)
    steps = np.unique(np.geomspace(1, len(losses), 300).astype(int)) - 1
    name = (
        context.fit.loss_name("Mean squared error") if context.dataset.task == "regress" else "Loss"
    )
    batches = context.recipe.get("model.batch_size") or len(context.dataset.train)
    unit = "epoch" if batches < len(context.dataset.train) else "step"
    across, up = axis(unit.capitalize()), charts.loss_axis(name, losses)
    taken = text.count(len(losses) - 1, unit)
    verdict = f"In {taken} the {name.lower()} went from {show(losses[0])} to {show(losses[-1])}."
    yield Chart("loss", figure([charts.curve(steps, losses[steps])], across, up), verdict)
    yield text.stack(text.paragraph(verdict), text.note("Open Play to watch each step."))


def path_panel(context: FitContext) -> Blocks:
    fit = context.fit
    path = context.cached_with_progress(
        "Regularisation path",
        lambda: linear.regularisation_path(fit.model, fit.X_train, fit.y_train),
    )
    order = np.argsort(-np.abs(path.coefs).mean(axis=0), kind="stable")[:40]
    traces = []
    for rank, at in enumerate(order):
        look: tuple = (MUTED, 0.8)
        if rank < _MAX_NAMED_LINES:
            look = style(rank).colour, 2, DASHES[rank], fit.names.features[at]
        traces.append(charts.curve(path.alphas, path.coefs[:, at], *look))
    across = axis("Penalty α (log scale)", type="log", minexponent=3)
    up = axis("Coefficient", zeroline=True, zerolinecolor=MUTED)
    zeros, total = np.count_nonzero(fit.model.coef_ == 0), len(fit.model.coef_)
    verdict = (
        f"At α = {show(fit.model.alpha)}, the dotted line, {zeros} of "
        f"{text.count(total, 'coefficient')} {'is' if zeros == 1 else 'are'} exactly 0."
    )
    yield Chart("path", figure(traces, across, up, shapes=[upright(fit.model.alpha)]), verdict, 330)
    hint = "Each line is one coefficient."
    if total == 1:
        hint = "Raise Polynomial degree to see more lines."
    if path.n_left_out:
        hint += f" The fit did not converge at {text.count(path.n_left_out, 'value')} of α, "
        hint += "which the chart leaves out."
    yield text.paragraph(verdict)
    yield text.note(f"{hint} A stronger penalty, to the right, pulls them all towards 0.")
