"""The panels beside the plot. Only the open one is computed."""

from contextlib import suppress

from playground_core.explanation.training_steps import has_training_steps
from playground_core.lab.experiment.dataset.roles import is_real_table
from playground_core.lab.experiment.fit.scene import positions
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot.overlays import View
from playground_core.lab.views import calibration, forms, hiding, plot_kinds
from playground_core.lab.views.blocks import PAUSE, Block, Blocks, Box, form, until_refused
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls import presenting, score_form
from playground_core.lab.views.hiding import AnswerKind
from playground_core.lab.views.panels.model import svm
from playground_core.lab.views.panels.model.linear import own_line
from playground_core.lab.views.panels.play import steps
from playground_core.lab.views.panels.registry import (
    PANELS,
    SCORE_PANELS,
    Panel,
    label_of,
    on_offer,
    tabs,
)
from playground_core.lab.views.panels.scores import truth
from playground_core.lab.views.panels.why import prediction
from playground_core.lab.views.slow_work import Postponed
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

# Labels with more letters than this would need a third row of segments, so they become a menu.
_LETTERS_IN_TWO_ROWS = 88
_CALCULATIONS = {
    "play": "Training steps",
    "split": "Why this split?",
    "why": "One point",
    "practice": "Practice",
}


def open_id(context: FitContext, named: str | None = None) -> str:
    """The id of the open panel: the one that the link names, or else the usual first one."""
    hidden = "share" if context.state.is_presenting else ""
    offered = [id for ids in tabs(context).values() for id in ids if id != hidden]
    named = context.recipe["panel"] if named is None else named
    # An analyst asks first what the clusters are like.
    has_profile = context.dataset.distances is None and is_real_table(context.recipe, context.table)
    first = "groups" if has_profile else None
    wanted = named or ("why" if context.recipe["probe"] else first)
    return wanted if wanted in offered else offered[0]


def view(context: FitContext) -> View:
    pair = svm.chosen_pair(context)[0] if context.fit.entry.score == "margin" else 0
    has_overlay, id = not hiding.hides(context, AnswerKind.STRUCTURE), _pictured_id(context)
    usual = View(context.recipe.threshold, pair, has_overlay=has_overlay)
    return usual if hiding.hides_panel(context, id) else PANELS[id].view(context, usual)


def _pictured_id(context: FitContext) -> str:
    """The panel whose marks are on the plot. Share keeps the last panel's, to export them."""
    if open_id(context) == "share":
        return open_id(context, context.state.choices.get("own.last-panel") or "")
    return open_id(context)


def pictured(context: FitContext) -> FitContext:
    """The context with the model that is on show: the fit, or the user's own line."""
    takes_line = PANELS[_pictured_id(context)].takes_line
    return own_line.in_place_of_the_fit(context) if takes_line else context


def marks(context: FitContext) -> list[Spec]:
    """The marks on the plane."""
    return [*own_marks(context), *truth.on_plot(context, _pictured_id(context) == truth.ID)]


def own_marks(context: FitContext, places: Floats | None = None) -> list[Spec]:
    """The open panel's marks on the plane or, given its rows' `places`, on any other plot."""

    def of(panel: Panel) -> list[Spec]:
        if places is None and panel.marks:
            return panel.marks(context)
        if not panel.row_marks:
            return []
        rows_at = positions(context.dataset, context.fit) if places is None else places
        return panel.row_marks(context, rows_at)

    ids = [_pictured_id(context)]
    if open_id(context) == "share":  # Some panels hide the clicked point and the lit node.
        ids += ["why"] if context.set_aside else ["why", next(iter(on_offer(context)))]
    for id in ids:
        with suppress(Refusal, Postponed):  # The panel itself will say why.
            if hiding.hides_panel(context, id):
                if places is None:
                    return prediction.bare_marks(context)
                return prediction.starred_row(context, places)
            if found := of(PANELS[id]):
                return list(found)
    return []


def _score_chooser(context: FitContext, current: str) -> Spec | None:
    task = context.dataset.task
    if task == "cluster" or current not in SCORE_PANELS[task]:
        return None
    has_threshold = current == "threshold" and len(context.fit.labels) == 2
    is_calibration = current == "threshold" and context.chosen(calibration.CHART) == "calibration"
    fields = score_form.score_fields(context, context.dataset, has_threshold or is_calibration)
    has_costs = context.recipe["score"] == "cost" and not has_threshold
    return forms.row(*fields, *(score_form.cost_fields(context) if has_costs else ()))


def _other_calculations(
    context: FitContext, current: str, siblings: tuple[str, ...]
) -> Spec | None:
    """From one worked solution, a button to each that is under another tab."""
    if current not in _CALCULATIONS:
        return None
    others = (set(_CALCULATIONS) & set(on_offer(context))) - set(siblings)
    if not has_training_steps(type(context.fit.model)):
        others -= {"play"}
    if current == "play":  # Its own button opens Practice at the step on screen.
        others -= {"practice"}
    buttons = [
        forms.setter(label, {"panel": id} | ({steps.STEP: steps.FIRST} if id == "play" else {}))
        for id, label in _CALCULATIONS.items()
        if id in others
    ]
    return forms.row(forms.note("Also worked out:"), *buttons) if buttons else None


def _chooser(context: FitContext, current: str) -> Block:
    save = forms.save_menu("Your line" if context.set_aside else context.fit.entry.label)
    if context.state.is_presenting:
        menu = forms.choice("panel", "Panel", on_offer(context), current, bare=True)
        chooser = form(forms.row(menu, presenting.size_button(context), save))
        return Box("whole" if presenting.is_whole(context) else "card", [chooser])
    grouped = tabs(context)
    siblings = next(ids for ids in grouped.values() if current in ids)
    first_of_each = {ids[0]: label for label, ids in grouped.items()}
    within = {id: label_of(context, id) for id in siblings}
    kind = "segments" if sum(map(len, within.values())) <= _LETTERS_IN_TWO_ROWS else "select"
    return form(
        forms.row(
            forms.choice("panel", "Panel", first_of_each, siblings[0], "tabs", bare=True), save
        ),
        forms.choice("panel", "View", within, current, kind, bare=kind == "segments")
        if len(within) > 1
        else None,
        _score_chooser(context, current),
        _other_calculations(context, current, siblings),
    )


def show(context: FitContext) -> Blocks:
    current = open_id(context)
    yield _chooser(context, current)
    if hiding.hides_panel(context, current):
        yield from hiding.stand_in()
        return
    if context.set_aside and current != own_line.ID:
        yield from own_line.reminder(context, PANELS[current].takes_line)
    if PANELS[current].needs_plane and not plot_kinds.is_plane(context, context.dataset):
        hint = forms.note("Part of this panel is about another plot.")
        yield form(forms.row(hint, plot_kinds.to_plane(context.dataset)))
    yield PAUSE
    yield from until_refused(PANELS[current].draw(context), "info")
