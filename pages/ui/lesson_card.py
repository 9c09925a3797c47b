"""The open lesson's current step, above the controls."""

from pages.ui import components, forms, page, writing
from pages.ui.visit import Visit
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.lab.lessons import find_step


def open_step(visit: Visit, address: str) -> None:
    if found := find_step(address):
        lesson, number = found
        page.open_recipe(visit, lesson.recipe(number))
        visit.destination = lesson.recipe(number).page


def show(visit: Visit, recipe: Recipe) -> bool:
    """Whether a lesson is open."""
    if not (found := find_step(recipe["lesson"] or "")):
        return False
    lesson, number = found
    step = lesson.steps[number - 1]
    # The buttons come first, so that Next stays under the pointer from step to step.
    back = forms.setter("Back", {"open-lesson": f"{lesson.id}.{number - 1}"}, disabled=number == 1)
    if number < len(lesson.steps):
        onward = forms.setter("Next", {"open-lesson": f"{lesson.id}.{number + 1}"}, primary=True)
    else:
        onward = forms.button("More lessons", {"action": "go", "page": "lessons"}, primary=True)
    leave = forms.setter(
        "Leave", {"lesson": None, "show": None}, help="Keeps this picture, with all the controls."
    )
    components.form("lesson-form", forms.row(back, onward, leave))
    answer = text.tag(
        "details",
        text.tag("summary", "Show the answer"),
        text.paragraph(step.answer),
        id=f"answer-{lesson.id}-{number}",
    )
    writing.write(
        text.note(f"Lesson, step {number} of {len(lesson.steps)}"),
        text.title(lesson.title),
        text.paragraph(step.text),
        text.notice(f"Try: {step.attempt}", "info"),
        text.paragraph(text.tag("b", step.question)),
        answer,
    )
    return True
