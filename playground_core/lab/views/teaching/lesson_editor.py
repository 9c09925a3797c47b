"""The editor for a lesson: its steps, their text, and the buttons that share it."""

from playground_core.lab.experiment.recipe.settings import PAGES
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.lessons import Lesson, LessonStep, formats
from playground_core.lab.state import events
from playground_core.lab.state.handlers import writing
from playground_core.lab.views import forms
from playground_core.lab.views.context import Context
from playground_core.lab.views.teaching import saving
from playground_core.validation.refusal import Refusal

FILE_NAME = "lesson.toml"
# Each box's label, its lines, and what it says while it is empty.
_BOXES = {
    "text": ("Step text", 3, "What this picture shows. Maths goes between dollar signs: $w^T x$"),
    "attempt": ("To try", 1, "A control that you name here is shown"),
    "question": ("Step question", 1, ""),
    "answer": ("Answer", 2, "Folded away until it is asked for"),
}


def fold(context: Context) -> Spec | None:
    """The "Write a lesson" fold. It is not shown in a class link or inside a lesson."""
    state = context.state
    if context.recipe["show"] is not None or state.step is not None:
        return None
    steps = writing.steps_of(state)
    add = events.EditSteps("add", len(steps), writing.order(state), _offered(context))
    return forms.fold(
        "Write a lesson",
        forms.row(forms.button("Add this view as a step", add, primary=not steps)),
        None if steps else forms.note("A step keeps what you ticked under “For a class”."),
        *fields(context),
        open=bool(steps),
    )


def fields(context: Context) -> list[Spec | None]:
    if (draft := context.state.work.draft) is None:
        return []
    at = writing.chosen_step(context.state)
    names = {str(index): _name(index + 1, step) for index, step in enumerate(draft.steps)}
    title = {"kind": "text", "label": "Lesson title", "longest": formats.HEADINGS["title"]}
    return [
        title | {"key": "lesson:title", "value": draft.title} | _writes("title"),
        forms.choice(writing.STEP_KEY, "Steps", names, str(at), "list", bare=True),
        _step_buttons(context, at, len(draft.steps)),
        *(_box(draft.steps[at], at, part) for part in formats.WORDS),
        *_sharing(draft),
    ]


def _offered(context: Context) -> list[str]:
    return list(saving.offered_controls(context))


def _writes(part: str, step: int = 0) -> Spec:
    return forms.sends(events.WriteLesson(part, step))


def _name(number: int, step: LessonStep) -> str:
    recipe = step.recipe
    model = "A comparison" if recipe.page == "compare" else recipe.entry.label
    words = text.shorten(" ".join((step.text or step.question).split()), 45)
    return f"{number}. {words or f'{model} on “{recipe.source.label}”'}"


def _step_buttons(context: Context, at: int, count: int) -> Spec | None:
    order = writing.order(context.state)

    def button(label: str, how: str, **looks: object) -> Spec:
        offered = _offered(context) if how == "replace" else ()
        return forms.button(label, events.EditSteps(how, at, order, offered), **looks)

    return forms.row(
        button("Move up", "earlier", disabled=at == 0),
        button("Move down", "later", disabled=at == count - 1),
        button("Remove step", "remove"),
        button("Go to its view", "show", help="Opens this step's picture, to change it."),
        button("Give it this view", "replace", help="The step keeps its words.")
        if context.state.page in PAGES
        else None,
    )


def _box(step: LessonStep, at: int, part: str) -> Spec:
    label, lines, prompt = _BOXES[part]
    looks = {"kind": "prose", "label": label, "lines": lines, "prompt": prompt}
    value = {"value": getattr(step, part), "longest": formats.WORDS[part]}
    return {"key": f"lesson:{at}:{part}", **looks, **value, **_writes(part, at)}


def _sharing(draft: Lesson) -> list[Spec | None]:
    address = formats.write_link(draft)
    copy = forms.button("Copy lesson link", local="copyLink", link=address, disabled=not address)
    notes = ["It is too large for a link, so save it and pass on the file."] if not address else []
    if any(step.settings.get("data.digest") for step in draft.steps):
        notes.append("Your table is not in the lesson: its reader is asked for the same file.")
    return [
        forms.row(
            forms.button("Preview", events.PreviewLesson()),
            forms.download("Save lesson", FILE_NAME),
            copy,
        ),
        *map(forms.note, notes),
    ]


def saved_file(context: Context) -> str:
    if context.state.work.draft is None:
        raise Refusal("There is no lesson to save. Add a view as its first step.")
    return formats.write_file(context.state.work.draft)
