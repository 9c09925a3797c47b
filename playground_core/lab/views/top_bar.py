"""The top of every page: what the playground is, two ways in, and the search box."""

from playground_core.lab.experiment.recipe.recipe import NO_LESSON
from playground_core.lab.figures import text
from playground_core.lab.lessons import all_lessons
from playground_core.lab.state import events
from playground_core.lab.views import forms, search
from playground_core.lab.views.blocks import Blocks, Box, form
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls.data_form import TYPING_GRID

NAME = "Classical ML Playground"
PURPOSE = "Move a setting, and see how machine learning works."


def show(context: Context) -> Blocks:
    state, recipe = context.state, context.state.recipe
    # A class link and a projector offer only what the lecturer chose.
    is_for_a_class = recipe["show"] is not None and not recipe["lesson"] and state.page != "lessons"
    if state.is_presenting or is_for_a_class:
        return
    first_step = f"{next(iter(all_lessons()))}.1"
    ways_in = forms.row(
        forms.button("Start the course", events.OpenLesson(value=first_step)),
        forms.button("Check my homework", events.GoAndChange("data", TYPING_GRID | NO_LESSON)),
    )
    yield Box(
        "intro", [text.tag("div", text.tag("strong", NAME), text.note(PURPOSE)), form(ways_in)]
    )
    yield Box("search", [form(search.box(context))])
