"""The page for one task: controls, the plot with its scores, and a panel."""

from functools import cache

from playground_core.lab.views import hiding, messages, panels
from playground_core.lab.views.blocks import Blocks, FileBox, Screen
from playground_core.lab.views.context import Context, FitContext
from playground_core.lab.views.controls import data_form, model_form, presenting
from playground_core.lab.views.panels.how import about
from playground_core.lab.views.plot import canvas
from playground_core.lab.views.slow_work import Stopped, way_to_continue
from playground_core.lab.views.teaching import lesson_card
from playground_core.validation.refusal import Refusal

_STOPPED = "There is no model, as its fit was stopped."


def _has_plot(result: FitContext | Refusal) -> bool:
    """Whether the plot is shown. A whole-screen panel hides it, unless an animation needs it."""
    return (
        isinstance(result, Refusal)
        or not presenting.is_whole(result)
        or panels.open_id(result) == "play"
    )


def screen(context: Context) -> Screen:
    recipe = context.recipe
    dataset, problem = context.dataset_or_problem()

    @cache
    def fitted() -> FitContext | Refusal | None:
        try:
            return None if dataset is None else panels.pictured(context.fitted(dataset))
        except Refusal as refusal:
            return refusal
        except Stopped:
            return Refusal(_STOPPED)

    def controls() -> Blocks:
        yield from lesson_card.show(context)
        if recipe["show"] is None and not context.state.is_presenting:
            yield from data_form.show(context, dataset)
            yield from model_form.show(context, dataset)
            return
        yield from model_form.show_chosen(context, dataset)
        if problem is not None and recipe.source.is_file:
            yield FileBox()

    def plot() -> Blocks:
        yield from messages.show(context, problem)
        yield from messages.risks(context)
        yield from hiding.reveal(context)
        if dataset is not None and (result := fitted()) is not None and _has_plot(result):
            if isinstance(result, Refusal) and str(result) == _STOPPED:
                yield way_to_continue("Or change a setting.")
            yield from canvas.show(context, dataset, result)

    def panel() -> Blocks:
        result = fitted()
        if isinstance(result, FitContext):
            return panels.show(result)
        if hiding.hides_panel(context, "about"):
            return hiding.stand_in()
        return about.describe(recipe)

    return Screen("workbench", {"controls": controls, "plot": plot, "panel": panel})
