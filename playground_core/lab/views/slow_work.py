"""Work that can take long, and what a region shows when it is put off or stopped."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Block, Blocks, Chart, form

# Draws the part of a result that is known so far.
Preview = Callable[[], Iterable[Block]]


@dataclass(frozen=True)
class SlowWork:
    """`id` names the work in a `StopWork` event. Work without one has no Stop button."""

    label: str
    id: str = ""
    preview: Preview = list

    def stop(self, done: float) -> None:
        raise Stopped(self)


class Postponed(Exception):
    """Raised to put off slow work until a slider is released, so that the plot can keep up."""


class Stopped(Postponed):
    """Raised to put off work that the user has stopped, until they continue it."""

    def __init__(self, work: SlowWork) -> None:
        self.work = work


def unfinished(name: str, figure: Spec, height: int) -> Chart:
    """A chart of curves that are still growing. Each point is marked, as the first has no line."""
    for trace in figure["data"]:
        if trace.get("mode") == "lines" and "fill" not in trace:
            trace["mode"] = "lines+markers"
    return Chart(name, figure, "The part of the curve that is known so far.", height)


def way_to_continue(note: str) -> Block:
    button = forms.button("Continue", events.Continue(), primary=True)
    return form(forms.row(button, forms.note(note)))


def until_postponed(region: Callable[[], Blocks]) -> Blocks:
    """Yields the region's blocks. If work is put off, a note takes the place of the rest."""
    try:
        yield from region()
    except Stopped as stopped:
        yield way_to_continue("You stopped this before it was finished.")
        yield from stopped.work.preview()
    except Postponed:
        yield text.note("This updates when you let go.")
