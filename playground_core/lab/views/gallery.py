"""The gallery of lessons."""

from functools import cache

from playground_core.lab.experiment.dataset import build_dataset, load_table
from playground_core.lab.experiment.fit import fit_model
from playground_core.lab.experiment.guess import settle_columns
from playground_core.lab.figures import text
from playground_core.lab.figures.thumbnails import thumbnail, words_thumbnail
from playground_core.lab.lessons import all_lessons
from playground_core.lab.state import events
from playground_core.lab.views import forms, presenting
from playground_core.lab.views.blocks import (
    Blocks,
    Screen,
    form,
)
from playground_core.lab.views.context import Context


@cache
def _cover(lesson_id: str) -> str:
    """A real fit of one of the lesson's steps. It is the same for every visitor."""
    lesson = all_lessons()[lesson_id]
    recipe = lesson.recipe(lesson.cover)
    table = load_table(recipe)
    recipe, _ = settle_columns(recipe, table)
    fit = fit_model(recipe, build_dataset(recipe, table))
    size = (300, 170)
    return (
        words_thumbnail(fit, size)
        if fit.dataset.is_text
        else thumbnail(fit.dataset, fit, size, threshold=recipe.threshold)
    )


def _cards(context: Context) -> Blocks:
    yield form(forms.row(presenting.way_out(context)))
    yield text.stack(
        text.paragraph(
            "Each lesson is a few live pictures with a question to answer. "
            "You can leave at any step and keep playing."
        )
    )
    tiles = [
        [f"{id}.1", lesson.title, {"image": _cover(id), "detail": lesson.summary}]
        for id, lesson in all_lessons().items()
    ]
    cards = {"kind": "cards", "key": "open-lesson", "label": "Lessons", "options": tiles}
    yield form(cards | forms.sends(events.OpenLesson()))


def screen(context: Context) -> Screen:
    return Screen("one-column", {"panel": lambda: _cards(context)})
