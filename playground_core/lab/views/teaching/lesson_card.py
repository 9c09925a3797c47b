"""The open lesson's current step, above the controls."""

from typing import Any

from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls import presenting


def _step_button(label: str, lesson_id: str, number: int, **looks: Any) -> Spec:
    return forms.button(label, events.OpenLesson(value=f"{lesson_id}.{number}"), **looks)


def show(context: Context) -> Blocks:
    if not (found := context.state.step):
        return
    lesson, number = found
    step = lesson.steps[number - 1]
    # The buttons come first, so that Next stays under the pointer from step to step.
    back = _step_button("Back", lesson.id, number - 1, disabled=number == 1, shortcut="PageUp")
    if number < len(lesson.steps):
        onward = _step_button("Next", lesson.id, number + 1, primary=True, shortcut="PageDown")
    else:
        onward = forms.button("More lessons", events.GoTo("lessons"), primary=True)
    leave = forms.button(
        "Leave", events.LeaveLesson(), help="Keeps this picture, with all the controls."
    )
    is_presenting = context.state.is_presenting
    yield form(
        forms.row(back, onward, *[] if is_presenting else [leave, presenting.switch(context)])
    )
    answer = text.tag(
        "details",
        text.tag("summary", "Show the answer", **{"aria-keyshortcuts": "."}),
        text.paragraph(text.with_maths(step.answer)),
        id=f"answer-{lesson.id}-{number}",
    )
    parts = [
        (lesson.title, text.title(lesson.title)),
        (step.text, text.paragraph(text.with_maths(step.text))),
        (step.attempt, text.notice(text.with_maths(f"Try: {step.attempt}"), "info")),
        (step.question, text.paragraph(text.tag("b", text.with_maths(step.question)))),
        (step.answer, answer),
    ]
    place = text.note(f"Lesson, step {number} of {len(lesson.steps)}")
    card = text.stack(place, *(markup for words, markup in parts if words.strip()))
    yield text.tag("div", card, class_="pg-lesson")
