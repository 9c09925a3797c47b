"""The buttons that start and stop presenting, and that give a panel the whole screen."""

from collections.abc import Sequence

from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.views import forms
from playground_core.lab.views.context import Context

_SIZE = Choice(
    "view.size",
    "Panel",
    "",
    "beside",
    options={"beside": "Whole screen", "whole": "Back to the plot"},
)


def switch(context: Context, offered: Sequence[str] = ()) -> Spec:
    if context.state.is_presenting:
        return forms.button("Stop presenting", events.Present(False), shortcut="Escape")
    hint = "Large type and only the chosen controls, for a projector."
    return forms.button("Present", events.Present(True, offered), help=hint)


def way_out(context: Context) -> Spec | None:
    return switch(context) if context.state.is_presenting else None


def is_whole(context: Context) -> bool:
    """Whether the panel has the whole screen."""
    return context.state.is_presenting and context.chosen(_SIZE) == "whole"


def size_button(context: Context) -> Spec:
    now = context.chosen(_SIZE)
    other = None if now == "whole" else "whole"
    return forms.setter(_SIZE.options[now], {_SIZE.key: other}, key=_SIZE.key)
