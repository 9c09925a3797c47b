"""The Data page: see how a table was read, choose its columns, type one, or predict another."""

from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.recipe.settings import TASK
from playground_core.lab.figures import text
from playground_core.lab.state import events
from playground_core.lab.views import forms, hiding, messages
from playground_core.lab.views.blocks import PAUSE, Blocks, Screen, form
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls import data_form, presenting, undo
from playground_core.lab.views.data import answers, editor, given, predict, reading, set_up
from playground_core.lab.views.hiding import AnswerKind
from playground_core.validation.refusal import Refusal

# Each view's label, its blocks, and the kinds of answer that it reveals.
VIEWS = {
    "set-up": ("Set up", set_up.show, AnswerKind.NOTHING),
    "table": ("Table", reading.show, AnswerKind.NOTHING),
    "type": ("Type or paste", editor.show, AnswerKind.NOTHING),
    "predict": ("Predict", predict.show, hiding.PREDICTIONS),
    "answers": ("Evaluate predictions", answers.show, AnswerKind.OTHER_SCORES),
    given.ID: ("Given coefficients", given.show, AnswerKind.PREDICTION),
}
_VIEW = Choice(
    "view.data", "View", "", "table", options={id: view[0] for id, view in VIEWS.items()}
)


def screen(context: Context) -> Screen:
    recipe = context.recipe
    dataset, problem = context.dataset_or_problem()

    opened = context.chosen(_VIEW)
    if recipe[_VIEW.key] is None and recipe.source.is_drawn:
        opened = "type"
    # A refused paste stays on its view, so that the text can be corrected.
    refused = context.state.refused
    if refused and not (refused.file.name == editor.PASTED and opened == "type"):
        opened = "table"

    def controls() -> Blocks:
        if opened == given.ID:
            return given.controls(context)
        task = forms.field(TASK, recipe.task, bare=True) | forms.sends(events.ChangeTask())
        return data_form.show(context, dataset, task, has_settings=opened != "set-up")

    def panel() -> Blocks:
        onward = forms.button(
            f"Open in {recipe.task.capitalize()}", events.GoTo(recipe.task), primary=True
        )
        tabs = forms.field(_VIEW, opened, kind="tabs", bare=True)
        # Set up has its own button for that, and given coefficients have no data to open.
        ways = [None if opened in ("set-up", given.ID) else onward, presenting.way_out(context)]
        yield form(forms.row(tabs, *undo.buttons(context), *ways, forms.save_menu()))
        # Given predictions or coefficients need no fit, so a problem with fitting is not shown.
        told = None if opened in ("answers", given.ID) else problem
        yield from messages.show(context, told)
        _, draw, reveals = VIEWS[opened]
        if hiding.hides(context, reveals):
            yield from hiding.reveal(context)
            yield from hiding.stand_in()
            return
        yield PAUSE
        try:
            yield from draw(context, recipe, dataset)
        except Refusal as refusal:
            if str(refusal) != str(told):
                yield text.notice(str(refusal))

    return Screen("two-columns", {"controls": controls, "panel": panel})
