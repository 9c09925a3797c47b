"""The neural network: its units and weights, and its loss as it trained."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from playground_core import neural
from playground_core.explanation.phrases import largest
from playground_core.formatting import show
from playground_core.lab.experiment.evaluate.animation import training_animation
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis
from playground_core.lab.figures.diagrams import charts, network
from playground_core.lab.figures.main_plot import units
from playground_core.lab.figures.main_plot.overlays import View
from playground_core.lab.figures.palette import NEGATIVE, POSITIVE
from playground_core.lab.views.blocks import Blocks, Chart, NetworkDrawing, form
from playground_core.lab.views.context import FitContext

_PIXELS, _ANIMATION_PIXELS = 48, 26
_ACTIVATIONS = {
    "relu": "max(0, {})",
    "tanh": "tanh({})",
    "logistic": "sigmoid({})",
    "identity": "{}",
}
_UNIT = "view.unit"


def _unit(context: FitContext) -> tuple[int, Spec]:
    """The chosen hidden unit, counted from 1 or 0 for none, and its menu."""
    names = ["The prediction", *(name for name, _, _ in units.hidden_units(context.fit))]
    help_text = "Shows one hidden unit on the plot, with its weights."
    return context.menu(_UNIT, "On the plot", help_text, dict(enumerate(names)))


def view(context: FitContext, usual: View) -> View:
    return replace(usual, unit=_unit(context)[0])


def _summary(fit: Fit) -> str:
    sizes = [fit.model.n_features_in_, *map(len, fit.model.intercepts_)]
    count = sum(W.size + len(b) for W, b in fit.model.layers())
    return f"A {'-'.join(map(str, sizes))} network, with {count:,} weights and biases."


def drawer(context: FitContext, pixels: int = _ANIMATION_PIXELS) -> Callable[[Fit], Spec]:
    """A function that draws any frame's network, with line widths on the final fit's scale."""
    scene, scale = context.scene, network.weight_scale(context.fit)
    own = network.shown_inputs(context.fit, scene)

    def draw(fit: Fit) -> Spec:
        is_alike = fit.names.features == context.fit.names.features
        inputs = own if is_alike else network.shown_inputs(fit, scene)
        return network.network_drawing(fit, scene, inputs, scale, pixels)

    return draw


def drawing(context: FitContext, key: str = "") -> NetworkDrawing:
    plane = context.plane_key
    found = context.cached("network", lambda: drawer(context, _PIXELS)(context.fit), plane)
    return NetworkDrawing(found, _summary(context.fit), key, _unit(context)[0] if key else 0)


def legend(context: FitContext, *more: str) -> text.Html:
    def mark(colour: str, words: str) -> text.Html:
        swatch = text.tag("i", "■", class_="pg-mark", style=f"color:{colour}")
        return text.tag("span", swatch, words, style="white-space:nowrap")

    where = "along" if context.scene.is_curve else "over"
    return text.note(
        f"Each square shows one unit's output {where} the plot. Each line is a weight, and is "
        "thicker if the weight is larger. Colours mean",
        mark(POSITIVE, "above 0"),
        "or",
        mark(NEGATIVE, "below 0."),
        *more,
    )


def penalty_remark(context: FitContext) -> str:
    remark = "The loss is drawn without the penalty, so it can rise as the weights shrink."
    return remark if context.fit.model.alpha else ""


def panel(context: FitContext) -> Blocks:
    fit, (number, field) = context.fit, _unit(context)
    yield form(field)
    yield drawing(context, _UNIT)
    if number:
        yield _equation(fit, number)
    remarks = [_summary(fit), "Click a hidden unit."]
    if fit.model.n_features_in_ > network.MAX_INPUTS:
        remarks.append("The inputs drawn are those that are plotted or have the largest weights.")
    if context.dataset.hidden:
        remarks.append("An input that is not plotted is held fixed, so its square is one colour.")
    if dead := context.cached("dead", lambda: _dead_units(fit)):
        remarks.append(f"{text.count(dead, 'unit gives', 'units give')} 0 for every training row.")
    yield text.stack(legend(context), text.note(*remarks))


def _dead_units(fit: Fit) -> int:
    hidden = fit.model.activations(fit.X_train)[1:-1]
    return sum(int(np.count_nonzero(~values.any(axis=0))) for values in hidden)


def _equation(fit: Fit, number: int) -> text.Html:
    name, layer, at = units.hidden_units(fit)[number - 1]
    sources = [fit.names.features, *neural.unit_names(fit.model)][layer]
    w, b = fit.model.coefs_[layer][:, at], fit.model.intercepts_[layer][at]
    shown, rest = largest(w)
    terms = [f"{show(w[j])} · {sources[j]}" for j in np.sort(shown)]
    if len(rest):
        terms.append(f"{len(rest)} smaller terms")
    added = "".join(
        f" − {term[1:]}" if term[0] == "−" else f" + {term}" for term in [*terms[1:], show(b)]
    )
    activated = _ACTIVATIONS[fit.model.activation].format(terms[0] + added)
    return text.calculation(text.tag("b", name), f" = {activated}")


def loss_panel(context: FitContext) -> Blocks:
    animation = context.cached_with_progress("Replaying", lambda: training_animation(context.fit))
    steps = [frame.step for frame in animation.frames]
    heights = np.array([frame.heights for frame in animation.frames])
    up = charts.loss_axis(animation.height_name, heights)
    chart = charts.curves(steps, animation.series, axis(animation.step_name), up)
    name, epochs = animation.height_name.lower(), text.count(context.fit.model.n_iter_, "epoch")
    verdict = f"In {epochs} the training {name} went from {show(heights[0, 0])} to "
    verdict += f"{show(heights[-1, 0])}."
    if heights.shape[1] > 1:
        best = int(heights[:, 1].argmin())
        verdict += f" On the test rows it ended at {show(heights[-1, 1])}"
        if heights[-1, 1] > 1.1 * heights[best, 1]:
            when = f"{animation.step_name.lower()} {steps[best]:,}"
            verdict += f", up from {show(heights[best, 1])} near {when}"
        verdict += "."
    yield Chart("loss", chart, verdict, 300)
    yield text.paragraph(verdict)
    yield text.note(penalty_remark(context), "Open Play to watch the units learn.")
