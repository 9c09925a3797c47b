"""What a link's `hide` keeps from view until Reveal.

Each panel declares the kinds of answer that it reveals. Hiding a panel hides its own kind of answer
wherever that is shown, and a panel that declares nothing is hidden whenever anything is.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Flag, auto

from playground_core.explanation.phrases import listed
from playground_core.lab.figures import text
from playground_core.lab.state import events
from playground_core.lab.state.handlers import practice
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import Context


class AnswerKind(Flag):
    """The kinds of answer that an exercise can ask for."""

    NOTHING = 0
    # The scores above the plot, and the errors that they are calculated from.
    MAIN_SCORES = auto()
    CONFUSION = auto()
    LOSS = auto()
    CROSS_VALIDATION = auto()
    BEST_SETTING = auto()
    ROC = auto()
    OTHER_SCORES = auto()
    SCORES = MAIN_SCORES | CONFUSION | LOSS | CROSS_VALIDATION | BEST_SETTING | ROC | OTHER_SCORES

    # Anything from which the model's regions or curve can be drawn.
    BOUNDARY = auto()
    WEIGHTS = auto()
    # All else that a fit learns: a tree, Gaussians, support vectors, merges.
    STRUCTURE = auto()
    MODEL = BOUNDARY | WEIGHTS | STRUCTURE

    PREDICTION = auto()
    TRAINING_STEPS = auto()
    SPLIT_GAINS = auto()
    # PCA's directions, and their shares of the variance.
    COMPONENTS = auto()


@dataclass(frozen=True)
class Reveals:
    """The answers that a panel shows. Hiding it hides `own` everywhere, but not `also`."""

    own: AnswerKind = AnswerKind.NOTHING
    also: AnswerKind = AnswerKind.NOTHING
    # If set, the panel stays open while those are hidden, and each block calls `hides` itself.
    by_block: bool = False


PARTS = {"scores": "Scores", "boundary": "Boundary"}
PREDICTIONS = AnswerKind.PREDICTION | AnswerKind.MODEL
# A fit's notes may quote its error.
FIT_NOTES = AnswerKind.MAIN_SCORES | AnswerKind.LOSS
_HIDDEN_IN_PRACTICE = AnswerKind.SCORES | AnswerKind.BOUNDARY | AnswerKind.COMPONENTS
_declared: dict[str, Reveals | None] = {
    "scores": Reveals(AnswerKind.SCORES),
    "boundary": Reveals(AnswerKind.BOUNDARY),
}


def declare(panels: Mapping[str, Reveals | None]) -> None:
    """Record what each panel reveals, by the id that `hide` names it with."""
    _declared.update(panels)


def _hidden_by_link(context: Context) -> AnswerKind:
    hidden = AnswerKind.NOTHING
    for name in context.state.withheld:
        if reveals := _declared.get(name):
            hidden |= reveals.own
    return hidden


def hides(context: Context, answer: AnswerKind) -> bool:
    """Whether any of these kinds of answer is hidden now."""
    hidden = _hidden_by_link(context)
    if context.state.page == context.state.task and context.recipe["panel"] == practice.PANEL:
        hidden |= _HIDDEN_IN_PRACTICE
    return bool(answer & hidden)


def hides_panel(context: Context, id: str) -> bool:
    names, reveals = context.state.withheld, _declared.get(id)
    if reveals is None:
        return bool(names)
    if id in names and id != "share":
        return True
    return not reveals.by_block and bool((reveals.own | reveals.also) & _hidden_by_link(context))


def stand_in() -> Blocks:
    yield text.notice("This would show the answer, so it is hidden until Reveal.", "info")


def reveal(context: Context) -> Blocks:
    """The Reveal button. A misspelt name in `hide` leaves an answer in view, so it is warned of."""
    names = context.state.withheld
    if unknown := [text.shorten(name, 40) for name in names if name not in _declared]:
        yield text.notice(
            f"The link can't hide {listed(unknown, 5)}: hide takes scores, boundary and the ids of "
            "panels."
        )
    if names:
        what = [f"the {name}" for name in PARTS if name in names]
        if set(names) - set(PARTS):
            what.append("anything that shows the answer")
        # Unless presenting, PageDown scrolls the page, and must not reveal the answer.
        key = "PageDown" if context.state.is_presenting else None
        button = forms.button("Reveal", events.Reveal(), primary=True, shortcut=key)
        yield form(forms.row(button, forms.note(f"Hidden for now: {listed(what)}.")))
