"""The model's own source, with the film of its training to step through it."""

from playground_core.explanation.trace import has_trace
from playground_core.lab.figures import text
from playground_core.lab.figures.diagrams.listing import listing
from playground_core.lab.views import hiding
from playground_core.lab.views.blocks import PAUSE, Blocks
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.play import play


def panel(context: FitContext) -> Blocks:
    entry, model = context.fit.entry, context.fit.model
    listings = map(listing, entry.code(model))
    yield text.stack(
        text.note(entry.code_note) if entry.code_note else None,
        text.tag("div", *listings, class_="pg-code", tabindex="0"),
    )
    can_play = not context.state.has_plain_charts and not hiding.hides_panel(context, "play")
    if has_trace(type(model)) and context.plane is not None and can_play:
        yield PAUSE
        yield play.player(context, play.packed_animation(context, play.TRAINING).frames)
