"""The gallery of lessons."""

from functools import cache

from playground_core.lab.experiment.dataset.features import settle_columns
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.figures import text
from playground_core.lab.figures.main_plot.thumbnails import thumbnail, words_thumbnail
from playground_core.lab.lessons import COURSE, all_lessons
from playground_core.lab.state import events
from playground_core.lab.state.backup import read_work
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Box, FileBox, Screen, form
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls import presenting, undo
from playground_core.lab.views.teaching import lesson_editor


@cache
def _cover(lesson_id: str) -> str:
    """A picture of the fit in one of the lesson's steps. It is the same for every visitor."""
    lesson = all_lessons()[lesson_id]
    recipe = lesson.recipe(lesson.cover)
    table = source_table(recipe)
    recipe, _ = settle_columns(recipe, table)
    fit = fit_model(recipe, build_dataset(recipe, table))
    size = (300, 170)
    if fit.dataset.is_text:
        return words_thumbnail(fit, size)
    return thumbnail(fit.dataset, fit, size, threshold=recipe.threshold)


def _introduction(context: Context) -> Blocks:
    if context.state.is_presenting:
        yield form(forms.row(presenting.switch(context)))
        return
    yield text.paragraph(
        "Each lesson is a few live pictures with a question to answer. You can leave at any "
        "step and keep playing. To write your own, go to Share beside any plot."
    )
    yield FileBox()


def _own_lessons(context: Context) -> Blocks:
    state, received = context.state, context.state.work.received
    if state.notices:
        yield text.stack(*map(text.notice, state.notices))
    if received is not None:
        opening = forms.button("Open", events.OpenLesson(value=f"{received.id}.1"))
        editing = None if state.is_presenting else forms.button("Edit", events.AdoptLesson())
        name = forms.note(f"From a file or a link: “{received.title}”. {received.summary}")
        yield form(forms.row(name, opening, editing))
    if state.is_presenting:
        if state.work.draft is not None:
            yield form(forms.row(forms.button("Your lesson", events.PreviewLesson())))
        return
    editor = forms.fold("Your lesson", *lesson_editor.fields(context), open=True)
    nearest = (*state.undo[-1:], *state.redo[-1:])
    has_lesson = editor or received or any(read_work(step.work).draft for step in nearest)
    buttons = forms.row(*undo.buttons(context)) if has_lesson else None
    yield Box("editor", [form(editor, buttons)])


def _cards(context: Context) -> Blocks:
    yield from _own_lessons(context)
    for part, ids in COURSE.items():
        tiles = [
            [f"{one.id}.1", one.title, {"image": _cover(one.id), "detail": one.summary}]
            for one in map(all_lessons().__getitem__, ids)
        ]
        cards = {"kind": "cards", "key": "open-lesson", "label": part, "options": tiles}
        yield form(forms.heading(part), cards | forms.sends(events.OpenLesson()))


def screen(context: Context) -> Screen:
    return Screen(
        "one-column", {"controls": lambda: _introduction(context), "panel": lambda: _cards(context)}
    )
