"""The Undo and Redo buttons."""

from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.views import forms
from playground_core.lab.views.context import Context


def buttons(context: Context, always: bool = False) -> list[Spec]:
    """Undo and Redo, once there is something to undo. A class link and a presenter get none."""
    state, recipe = context.state, context.recipe
    is_for_class = recipe["show"] is not None and not recipe["lesson"] and state.page == state.task
    if is_for_class or state.is_presenting or not (always or state.undo or state.redo):
        return []
    undo = forms.button("Undo", events.Undo(), disabled=not state.undo)
    redo = forms.button("Redo", events.Redo(), disabled=not state.redo)
    return [undo, redo] if always or state.redo else [undo]
