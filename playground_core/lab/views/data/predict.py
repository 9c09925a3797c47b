"""The model's predictions for the table in use, or for a second file."""

import itertools
import math
from collections.abc import Generator, Hashable, Iterator, Sequence

from playground_core.explanation.phrases import listed
from playground_core.formatting import show as show_number
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.export.predictions import (
    Predictions,
    predict_own,
    predict_second,
)
from playground_core.lab.experiment.export.second_file import (
    Meanings,
    Unseen,
    features_of,
    unseen_categories,
)
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import RANKING
from playground_core.lab.experiment.tables.upload import digest
from playground_core.lab.figures import text
from playground_core.lab.state import events
from playground_core.lab.state.state import File
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Block, Blocks, FileBox, form
from playground_core.lab.views.context import Context, FitContext
from playground_core.lab.views.controls import reading_question
from playground_core.lab.views.data import ranking, reading
from playground_core.validation.refusal import Refusal

FILE_NAME = "predictions.csv"
_PREVIEW_ROWS = 8
_MAX_FEATURES = 20
_MAX_ASKED = 12


def _second_file(context: Context) -> File | None:
    """The file to predict, which only the Data page uses."""
    return context.state.work.second if context.state.page == "data" else None


def _unseen(context: FitContext, second: File) -> list[Unseen]:
    def find() -> list[Unseen]:
        try:
            features = features_of(context.tables.upload(second), context.dataset.as_given)
        except Refusal as refusal:
            refusal.args = (f"{context.tables.name(second)} can't be predicted. {refusal}",)
            raise
        found = unseen_categories(features, context.dataset.as_given)
        return [one for one in found if one.feature not in context.fit.pooled]

    return context.cached("unseen", find, second)


def _questions(second: File, unseen: Sequence[Unseen]) -> dict[tuple[str, str], Choice]:
    """A menu for each of the commonest unseen values, to say which known category it means."""
    return {
        (one.feature, value): Choice(
            "own.means-" + digest(repr((second.digest, one.feature, value)).encode()),
            f"{text.shorten(one.feature, 24)} “{text.shorten(value, 24)}” means",
            "The category, of those that the model knows, that this one stands for.",
            "",
            options={"": "None of them"} | {name: text.shorten(name, 40) for name in one.known},
        )
        for one in unseen
        for value in itertools.islice(one.counts, _MAX_ASKED)
    }


def _meanings(context: FitContext, second: File) -> Meanings:
    questions = _questions(second, _unseen(context, second))
    return {key: meant for key, control in questions.items() if (meant := context.chosen(control))}


def _predictions(context: FitContext) -> Predictions:
    fit, second, recipe = context.fit, _second_file(context), context.recipe
    meanings = _meanings(context, second) if second else {}

    def predict() -> Predictions:
        with context.progress("Predicting"):
            if second is None:
                return predict_own(fit, recipe.threshold, context.table, recipe.upload)
            return predict_second(fit, recipe.threshold, context.tables.upload(second), meanings)

    return context.cached("predictions", predict, *_key(context))


def _key(context: FitContext) -> tuple[Hashable, ...]:
    """What predictions depend on, beside the fit."""
    second = _second_file(context)
    return context.recipe.threshold, second, *(_meanings(context, second).items() if second else ())


def predictions_file(context: FitContext) -> Iterator[str]:
    found = _predictions(context)
    is_listed = context.state.page == "data"  # Share gives every row.
    return (ranking.ranked(context, found).predictions if is_listed else found).csv()


def show(context: Context, recipe: Recipe, dataset: Dataset | None) -> Blocks:
    if dataset is None:
        return
    fitted, second = context.fitted(dataset), _second_file(context)
    dataset = dataset.as_given
    needed = ", ".join(column.name for column in dataset.features)
    yield text.paragraph(
        f"{fitted.fit.entry.label}, as set up on the {recipe.task.capitalize()} page. It "
        f"needs: {needed}."
    )
    yield FileBox(is_for_second=True)
    upload = reading_question.readable(context, second) if second else None
    if second is not None:
        yield from reading_question.show(context, second, second=True)
        overrides = reading.override_fields(context, second, upload, second=True)
        yield form(
            forms.row(forms.button("Back to this table", events.DropSecond())),
            forms.fold("Read the second file another way", *overrides),
        )
        if unseen := _unseen(fitted, second):
            is_settled = yield from _ask_about(fitted, second, unseen)
            if not is_settled:
                return
    listing = ranking.ranked(fitted, _predictions(fitted))
    found, key = listing.predictions, (*_key(fitted), recipe.key(*RANKING))
    yield text.title(upload.name if upload else "This table, with predictions")
    yield form(listing.fields)
    yield text.paragraph(listing.verdict)
    yield fitted.cached("prediction-preview", lambda: _preview(found, dataset), *key)
    yield from map(text.note, (*found.notes, *(upload.notes if upload else ())))
    what = "Predictions" if found.order is None else f"Top {len(found.order):,}"
    yield form(forms.row(forms.download(f"{what} as CSV", FILE_NAME)))


def _ask_about(
    context: FitContext, second: File, unseen: Sequence[Unseen]
) -> Generator[Block, None, bool]:
    """Asks about unseen values. Returns whether each is explained, or the user chose to go on."""
    meanings = _meanings(context, second)
    is_open = any((one.feature, value) not in meanings for one in unseen for value in one.counts)
    # Going on holds only for the values that were shown.
    shown = digest(repr((second.digest, [(one.feature, one.counts) for one in unseen])).encode())
    is_waiting = is_open and context.state.choices.get("own.go-on") != shown
    for one in unseen:
        values = [
            f"“{text.shorten(value, 30)}” ({text.count(rows, 'row')})"
            for value, rows in one.counts.items()
        ]
        words = (
            f"In {one.feature}, the model never saw {listed(values, _MAX_ASKED)}. "
            f"It knows {listed([text.shorten(name, 30) for name in one.known], 8)}."
        )
        yield text.stack(text.notice(words) if is_waiting else text.note(words))
    fields = [context.option(one, kind="select")[1] for one in _questions(second, unseen).values()]
    go_on = forms.setter("Predict only the other rows", {"own.go-on": shown})
    yield form(
        *(forms.row(*fields[at : at + 2]) for at in range(0, len(fields), 2)),
        forms.row(go_on if is_waiting else None),
    )
    return not is_waiting


def _preview(found: Predictions, dataset: Dataset) -> text.Html:
    whole, places = found.laid_out()
    rows, own = places[found.rows[:_PREVIEW_ROWS]], len(whole) - len(found.added)
    used = (*dataset.features[:_MAX_FEATURES], dataset.target)
    used_names = {column.name.casefold() for column in used if column}
    others = [(name, cells) for name, cells in whole[1:own] if name.casefold() in used_names]
    # The first column often names the row. The predictions follow it, so that they are in view.
    columns = {
        name: [_shown(cell, found.decimal) for cell in cells[rows].tolist()]
        for name, cells in (whole[0], *whole[own:], *others)
    }
    return text.table(columns, kind="pg-preview")


def _shown(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        marks = str.maketrans(".,", ",." if decimal == "," else ".,")
        return "" if math.isnan(cell) else show_number(cell, 6).translate(marks)
    return "" if cell is None else text.shorten(str(cell), 30)
