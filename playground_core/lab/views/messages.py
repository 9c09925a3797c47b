"""The messages above a page's main region: problems, what to do, and a lecturer's question."""

from playground_core.explanation.phrases import listed
from playground_core.lab.experiment.dataset.risks import find_risks
from playground_core.lab.experiment.recipe import link
from playground_core.lab.experiment.recipe.recipe import DATA
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.state.handlers import files
from playground_core.lab.state.state import RefusedFile
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Box, form
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls import reading_question
from playground_core.lab.views.teaching import saving
from playground_core.validation.refusal import Refusal


def show(context: Context, problem: Refusal | None) -> Blocks:
    state, recipe = context.state, context.state.recipe
    warnings = list(state.notices)
    if state.refused is not None:
        warnings.append(f"{state.refused.file.name} was not used. {state.refused.problem}")
    if problem is not None and not (state.refused and state.refused.problem == str(problem)):
        warnings.append(str(problem))
    question = recipe["question"] if state.page != "data" else None
    if warnings or question:
        asked = text.notice(text.with_maths(question), "info") if question else None
        told = [text.notice(warning) for warning in warnings]
        if state.notices:  # A text box looks for this, to keep what was refused.
            told[0] = text.tag("div", told[0], class_="pg-latest")
        yield text.stack(*told, asked)
    if file := files.file_in_hand(state):
        yield from reading_question.show(context, file)
    if state.refused is not None:
        yield form(_next_steps(context, state.refused))
    if omitted := link.fit_query(recipe)[1]:
        what = listed(recipe.controls[key].label.lower() for key in omitted)
        yield text.notice(
            f"Too large for a link: the {what}. This tab keeps everything, but others need a "
            "saved file.",
            "info",
        )
        yield form(forms.row(*saving.fields(context)))


def risks(context: Context) -> Blocks:
    """What may make the scores untrue, each with a button that mends it."""
    recipe = context.recipe
    if not recipe.source.is_file or recipe["data.x"] is None:
        return
    try:
        found = context.cache.get(
            "risks", recipe.key(*DATA), lambda: list(find_risks(recipe, context.table))
        )
    except Refusal:  # The page says why.
        return
    for risk in found:
        button = forms.setter(risk.remedy, risk.changes) if risk.changes else None
        yield Box("risk", [text.stack(text.notice(risk.warning)), form(button)])


def _next_steps(context: Context, refused: RefusedFile) -> Spec | None:
    was_read = refused.readable == refused.file and context.tables.has(refused.file)
    tasks = files.other_tasks(refused.file, context.tables) if was_read else []
    ways = [
        forms.button(f"Open it in {task.capitalize()}", events.UseRefused(task), primary=not at)
        for at, task in enumerate(tasks)
    ]
    if context.state.page != "data":
        ways.append(forms.button("Change how it is read", events.GoTo("data")))
    return forms.row(*ways, forms.button("Dismiss", events.Dismiss()))
