"""Sharing and exporting: the link, and one menu of the files to download."""

from collections.abc import Iterator, Mapping

from playground_core.explanation.phrases import sentences
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.export import script
from playground_core.lab.experiment.export.notebook import write_notebook
from playground_core.lab.state import events
from playground_core.lab.views import forms, hiding
from playground_core.lab.views.blocks import Blocks, Code, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls import presenting
from playground_core.lab.views.data import predict
from playground_core.lab.views.hiding import AnswerKind
from playground_core.lab.views.teaching import lesson_editor, saving
from playground_core.validation.refusal import Refusal

REPORT_NAME, SCRIPT_NAME, NOTEBOOK_NAME = "report.html", "experiment.py", "experiment.ipynb"
# Each file's label and what it is, by its name.
FILES = {
    REPORT_NAME: ("Report", "A page or two to read or print, for someone who hasn't seen the app."),
    script.DATA_FILE: ("Data as CSV", "The rows and columns in use, and each row's set."),
    predict.FILE_NAME: ("Predictions as CSV", "Every row, with its prediction."),
    SCRIPT_NAME: ("Python script", "It fits the model and prints the scores."),
    NOTEBOOK_NAME: ("Notebook", "For Jupyter: the script's steps, and then the plot."),
}
_REVEALS = {
    predict.FILE_NAME: hiding.PREDICTIONS,
    **dict.fromkeys((SCRIPT_NAME, NOTEBOOK_NAME), AnswerKind.MAIN_SCORES | AnswerKind.MODEL),
}
LIBRARY = Choice(
    "own.library",
    "Library",
    "Either prints the scores above the plot.",
    script.OURS,
    options={script.OURS: "playground_core", script.SKLEARN: "scikit-learn"},
)


def panel(context: FitContext, panels: Mapping[str, str]) -> Blocks:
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
    )
    yield from _downloads(context)


def _downloads(context: FitContext) -> Blocks:
    offered = {
        name: label
        for name, (label, _) in FILES.items()
        if not hiding.hides(context, _REVEALS.get(name, AnswerKind.NOTHING))
    }
    name, menu = context.menu("own.download", "File", "The file to download.", offered)
    is_code = name in (SCRIPT_NAME, NOTEBOOK_NAME)
    question, save = saving.fields(context)
    yield form(
        forms.row(menu, forms.download("Download", name)),
        context.option(LIBRARY, kind="segments")[1] if is_code else None,
        forms.note(sentences(FILES[name][1], *_needs(context, name))),
        question,
        forms.row(save),
    )
    if name == SCRIPT_NAME:
        yield Code(python_script(context))


def _needs(context: FitContext, name: str) -> Iterator[str]:
    """What the user must know before they run the file or pass it on."""
    recipe, library = context.recipe, context.chosen(LIBRARY)
    if name == REPORT_NAME and recipe.upload:
        yield "It holds your rows only as its plots show them."
    if name == NOTEBOOK_NAME or (name == SCRIPT_NAME and library == script.OURS):
        yield "To run it, install the playground with “pip install .” in its folder."
    if name == SCRIPT_NAME and script.needs_data_file(recipe, context.fit, library):
        yield "It reads the file that “Data as CSV” gives: keep the two in one folder."
    if name == NOTEBOOK_NAME and recipe.upload and not context.chosen(saving.WITH_DATA):
        yield "It reads your uploaded file and “Data as CSV”: keep all three in one folder."


def _library(context: FitContext) -> str:
    library: str = context.chosen(LIBRARY)
    if library != script.OURS and (reason := script.sklearn_obstacle(context.recipe, context.fit)):
        raise Refusal(f"{reason} The playground_core script has no such limit.", LIBRARY.key)
    return library


def python_script(context: FitContext) -> str:
    return script.write_script(context.recipe, context.fit, _library(context)) or ""


def notebook(context: FitContext) -> str:
    with_upload = saving.includes_upload(context)
    return write_notebook(context.recipe, context.fit, _library(context), with_upload)
