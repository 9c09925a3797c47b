"""Sharing and exporting: the link, the saved file, data and scripts."""

from collections.abc import Mapping

from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.export import script
from playground_core.lab.figures import text
from playground_core.lab.state import events
from playground_core.lab.views import forms, hiding
from playground_core.lab.views.blocks import Blocks, Code, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls import presenting
from playground_core.lab.views.data import predict
from playground_core.lab.views.hiding import AnswerKind
from playground_core.lab.views.teaching import lesson_editor, saving
from playground_core.validation.refusal import Refusal

SCRIPT_NAME = "experiment.py"
LIBRARY = Choice(
    "own.library",
    "Python script for",
    "Either prints the scores above the plot.",
    script.OURS,
    options={script.OURS: "playground_core", script.SKLEARN: "scikit-learn"},
)


def panel(context: FitContext, panels: Mapping[str, str]) -> Blocks:
    question, save = saving.fields(context)
    yield form(
        forms.row(
            saving.copy_button(context),
            presenting.switch(context, list(saving.offered_controls(context))),
            forms.button("Pin to compare", events.Pin()),
        ),
        saving.link_caveat(context),
        saving.class_fold(context, panels),
        lesson_editor.fold(context),
        saving.embed_fold(context),
        forms.heading("Export"),
        question,
        forms.row(
            save,
            forms.download("Data as CSV", script.DATA_FILE),
            None
            if hiding.hides(context, hiding.PREDICTIONS)
            else forms.download("Predictions as CSV", predict.FILE_NAME),
        ),
    )
    if not hiding.hides(context, AnswerKind.MAIN_SCORES | AnswerKind.MODEL):
        yield form(context.option(LIBRARY, kind="segments")[1])
        yield from _script(context)


def python_script(context: FitContext) -> str:
    code = script.write_script(context.recipe, context.fit, context.chosen(LIBRARY))
    if code is None:
        reason = script.sklearn_obstacle(context.recipe, context.fit)
        raise Refusal(f"{reason} The playground_core script has no such limit.", LIBRARY.key)
    return code


def _script(context: FitContext) -> Blocks:
    library, code = context.chosen(LIBRARY), python_script(context)
    yield form(forms.row(forms.download("Download script", SCRIPT_NAME)))
    needs = []
    if library == script.OURS:
        needs.append("To run it, install the playground with “pip install .” in its folder.")
    if script.needs_data_file(context.recipe, context.fit, library):
        needs.append("It reads the file that “Data as CSV” gives: keep the two in one folder.")
    yield text.stack(*map(text.note, needs))
    yield Code(code)
