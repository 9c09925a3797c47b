"""The model's source code, with the animation of its training to step through it."""

from playground_core.explanation.trace import has_trace
from playground_core.lab.catalogue.faster_forms import faster_form_note
from playground_core.lab.experiment.tables.upload import digest
from playground_core.lab.figures import text
from playground_core.lab.figures.diagrams.listing import listing
from playground_core.lab.state import events
from playground_core.lab.state.messages import to_message
from playground_core.lab.views import hiding
from playground_core.lab.views.blocks import PAUSE, Blocks, Player
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.play import play, steps

_PLAYED = "own.played"


def panel(context: FitContext) -> Blocks:
    entry, model = context.fit.entry, context.fit.model
    functions = entry.code(model)
    yield text.stack(
        text.note(faster_form_note(functions), entry.code_note),
        text.tag("div", *map(listing, functions), class_="pg-code", tabindex="0"),
    )
    can_play = not context.state.has_plain_charts and not hiding.hides_panel(context, "play")
    if has_trace(type(model)) and context.plane is not None and can_play:
        yield PAUSE
        yield _player(context)


def _player(context: FitContext) -> Player:
    """The animation is made only once this fit is played, or if the link names a step."""
    fit = digest(repr(context.fit_key).encode())
    if context.state.choices.get(_PLAYED) != fit and not context.recipe[steps.STEP]:
        return Player((), 0, to_message(events.Change({_PLAYED: fit})))
    return play.player(context, play.packed_animation(context, play.TRAINING).frames)
