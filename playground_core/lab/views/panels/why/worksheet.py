"""A Practice exercise on paper: a clean worksheet, its key, or a student's answers."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playground_core.explanation.calculation import Line, Step, cell_text
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.practice.exercise import UNKNOWN
from playground_core.lab.experiment.practice.small_table import small_table
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.changes.new_data import settle
from playground_core.lab.state.handlers.practice import (
    FIT,
    HINTED,
    POINT,
    SEED,
    another,
    seed_in_use,
)
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Box, explanation_steps, step_heading
from playground_core.lab.views.context import Context, FitContext, unseen
from playground_core.lab.views.controls.model_form import model_in_words
from playground_core.lab.views.document import document
from playground_core.lab.views.panels.play import steps
from playground_core.lab.views.panels.why.practising import NOT_AN_EXAM, Practice, kinds
from playground_core.lab.views.panels.why.prediction import probed_row
from playground_core.resources import progress
from playground_core.validation.refusal import Refusal

SHEET_NAME, KEY_NAME, ANSWERS_NAME = "worksheet.html", "worksheet-key.html", "my-answers.html"
VARIANTS = Slider(
    "own.variants",
    "Variants",
    "Each has its own small table, on its own page. With 0, the table is this one.",
    0,
    low=0,
    high=200,
    integer=True,
)
# How far the search for different variants goes.
_SEEDS_A_VARIANT, _SPARE_SKIPS = 5, 30
# A line with more letters than this takes the page's whole width.
_SHORT_LINE = 24
# More blanks and table rows than this need two columns to fit on a page.
_ROOMY_LINES = 22


def fold(practice: Practice) -> Spec | None:
    context = practice.context
    # A model that shows no calculation has no exercise on any table.
    is_unexplained = not _lacks_point(practice) and not any(
        step.lines or step.table for step in practice.exercise.explanation.steps
    )
    if context.state.is_presenting or is_unexplained:
        return None
    count, variants = context.option(VARIANTS) if can_vary(context) else (0, None)
    is_attempted = _has_exercise(practice) and practice.attempt.texts
    files = forms.row(
        forms.download("Worksheet", SHEET_NAME),
        None if context.state.withheld else forms.download("Answer key", KEY_NAME),
        forms.download("My answers", ANSWERS_NAME) if is_attempted else None,
    )
    if not (count or _has_exercise(practice)):
        files = forms.note("There is no exercise to print yet.")
    return forms.fold("Print a worksheet", variants, files)


def can_vary(context: FitContext) -> bool:
    return context.recipe.offers("data") or bool(context.recipe[SEED])


def sheets(context: FitContext) -> Iterator[str]:
    return _pages("Worksheet", _clean_exercises(context), _sheet)


def key(context: FitContext) -> Iterator[str]:
    if context.state.withheld:
        raise Refusal("The key would show the answer, so it is hidden until Reveal.")
    return _pages("Answer key", _clean_exercises(context), _solution)


def answers(context: FitContext) -> Iterator[str]:
    """The attempt with its marks, and no answer that the student has not found or asked for."""
    return _pages("My answers", _exercises(context, 0), _marked_sheet)


def _pages(
    title: str, exercises: Iterator[tuple[str, Practice]], draw: Callable[[Practice], Blocks]
) -> Iterator[str]:
    pages = (
        Box("sheet", [*_heading(title + variant, practice), *draw(practice)])
        for variant, practice in exercises
    )
    return document(title, pages)


def _lacks_point(practice: Practice) -> bool:
    return practice.kind == POINT and not practice.context.recipe["probe"]


def _has_exercise(practice: Practice) -> bool:
    return not _lacks_point(practice) and bool(practice.exercise.blanks)


def _exercises(context: FitContext, count: int) -> Iterator[tuple[str, Practice]]:
    """The open exercise or its variants, each after the words that end its heading."""
    original = Practice(context, context.chosen(kinds(context)))
    if count:
        yield from (
            (f", variant {at}", one) for at, one in enumerate(_variants(original, count), 1)
        )
    elif _has_exercise(original):
        yield "", original
    else:
        raise Refusal("There is no exercise to print yet. Press Another one, or ask for variants.")


def _clean_exercises(context: FitContext) -> Iterator[tuple[str, Practice]]:
    unattempted = replace(context, state=context.state.with_work(remembered={}))
    return _exercises(unattempted, context.chosen(VARIANTS) if can_vary(context) else 0)


def _variants(original: Practice, count: int) -> Iterator[Practice]:
    """The exercise on successive seeds' tables, no two of which have the same rows.

    Repeated answers are skipped too, but only for a while, as some exercises have few to give.
    """
    context, seen, skips_left = original.context, set[Hashable](), count + _SPARE_SKIPS
    first = seed_in_use(context.recipe) or 1
    state = another(context.state, events.AnotherOne(value=str(first)), context.tables)
    # A cache of their own, so that the variants don't push out what is on screen.
    tables, made = Tables(), 0
    try:
        for seed in range(first, first + _SEEDS_A_VARIANT * count + 2 * _SPARE_SKIPS):
            rows = frozenset(Counter(small_table(context.recipe.entry, seed).rows.rows).items())
            with progress.part(made, count):
                progress.checkpoint(0)
                practice = None if rows in seen else _variant(original, state, seed, tables)
            if practice is None:
                continue
            results = tuple(f"{blank.value:.4g}" for blank in practice.exercise.blanks)
            if results in seen and (skips_left := skips_left - 1) >= 0:
                continue
            seen |= {rows, results}
            yield practice
            if (made := made + 1) == count:
                return
    finally:
        tables.forget()
    raise Refusal(
        f"Too few small tables have this exercise: {made} were found. Ask for fewer variants, or "
        "choose an earlier step."
    )


def _variant(original: Practice, state: State, seed: int, tables: Tables) -> Practice | None:
    """The same exercise on the seed's table, or None if that table doesn't have it."""
    with suppress(Refusal):
        state = another(state, events.AnotherOne(value=str(seed)), tables)
        state = settle(change(state, {steps.STEP: original.step or None}, tables), tables)
        context = Context(state, tables, unseen)  # One progress bar is for all the variants.
        practice = Practice(context.fitted(tables.dataset(state.recipe)), original.kind)
        if practice.step == original.step and practice.exercise.blanks:
            return practice
    return None


def _task(practice: Practice) -> str:
    context = practice.context
    if practice.kind == POINT:
        point = zip(context.dataset.features, probed_row(context).ravel(), strict=False)
        values = ", ".join(f"{c.title} = {cell_text(value, 7) or UNKNOWN}" for c, value in point)
        return f"Work out the model's prediction for {values}."
    if practice.kind == FIT:
        if steps.step_menu(context)[1] is None:
            return "Work out the model's training."
        return f"Work out one step of the model's training (step {practice.step})."
    return f"Work out this calculation: {kinds(context).options[practice.kind].lower()}."


def _heading(title: str, practice: Practice) -> Blocks:
    recipe = practice.context.recipe
    seed, question = seed_in_use(recipe), recipe["question"]
    asked = text.stack(
        text.notice(text.with_maths(question), "info") if question else None,
        text.paragraph(text.tag("b", _task(practice))),
        text.paragraph(f"Model: {model_in_words(practice.context)}."),
        *practice.instructions,
    )
    yield text.tag("h1", title + ("" if seed is None else f" (seed {seed})"))
    table = [text.table(practice.table)] if practice.table else []
    yield Box("pair" if len(practice.table) <= 5 else "stack", [asked, *table])


def _sheet(practice: Practice) -> Blocks:
    exercise, visible = practice.exercise, practice.visible_steps
    n_rows = sum(max(map(len, step.table.values()), default=0) for step in visible.values())
    yield _whole_line("Name:")
    yield Box(
        "columns" if len(exercise.blanks) + n_rows > _ROOMY_LINES else "steps",
        [Box("step", list(_step(practice, number, step))) for number, step in visible.items()],
    )
    if practice.kind == POINT:
        yield _whole_line("The prediction:")


def _step(practice: Practice, number: int, step: Step) -> Blocks:
    yield from step_heading(number, step)
    yield text.stack(*_to_fill_in(practice, number, step), text.note(step.remark))


def _whole_line(label: str) -> text.Html:
    return text.tag("div", _line(label, _blank(), is_wide=True), class_="pg-blanks")


def _blank(words: str = "") -> text.Html:
    return text.tag("span", words, class_="pg-blank")


def _line(label: str, answer: str, is_wide: bool) -> text.Html:
    return text.tag("p", text.tag("span", label), answer, class_="wide" if is_wide else "")


def _to_fill_in(practice: Practice, number: int, step: Step) -> list[text.Html | None]:
    exercise = practice.exercise
    own = exercise.of_step(number)

    def cell(place: Any, content: Any) -> str:
        if place in own:
            return _blank(_outcome(practice, own[place]))
        # The screen fills such a cell in later. On paper, the student does.
        return _blank() if content is UNKNOWN else exercise.text_of(content)

    columns = {
        name: [cell((name, row), content) for row, content in enumerate(cells)]
        for name, cells in step.table.items()
    }
    table = text.stack(text.table(columns), *map(text.note, exercise.cell_notes(number)))
    labels = [exercise.line_label(number, at) for at in range(len(step.lines))]
    lines = (
        _line(f"{label} =", cell(at, line.expression), len(label) > _SHORT_LINE)
        for at, (label, line) in enumerate(zip(labels, step.lines, strict=True))
    )
    parts = [table if columns else None, text.tag("div", *lines, class_="pg-blanks")]
    return parts[::-1] if exercise.ends_in_table(number) else parts


def _outcome(practice: Practice, at: int) -> str:
    """What the student wrote in a blank, with its mark."""
    typed = practice.attempt.typed.get(at, "")
    if at in practice.shown:
        answer = practice.exercise.text_of(practice.exercise.blanks[at].expression)
        return f"{answer} [answer shown{f', after “{typed}”' if typed else ''}]"
    mark = practice.mark_of(at) or "not marked"
    hinted = ", with a hint" if at in practice.attempt.help else ""
    return f"{typed} [{mark}{hinted}]" if typed else ""


def _marked_sheet(practice: Practice) -> Blocks:
    yield from _sheet(practice)
    attempt, shown = practice.attempt, len(practice.shown)
    hints = shown + sum(level == HINTED for level in attempt.help.values())
    summary = (
        f"{len(practice.marks.right)} of {len(practice.exercise.blanks)} right. "
        f"Checks: {attempt.checks}. Hints: {hints}. Answers shown: {shown}."
    )
    yield text.paragraph(text.tag("b", summary))
    if practice.marks.mistake:
        yield text.notice(practice.verdict)
    yield text.note(NOT_AN_EXAM)


def _solution(practice: Practice) -> Blocks:
    exercise = practice.exercise

    def in_full(number: int, step: Step) -> Step:
        """The step, with the calculation of each table cell that the sheet asks for."""
        asked = [exercise.blanks[at] for at in exercise.of_step(number).values()]
        cells = [Line(b.label, b.expression) for b in asked if isinstance(b.place, tuple)]
        lines = [*step.lines, *cells] if exercise.ends_in_table(number) else [*cells, *step.lines]
        return replace(step, lines=[replace(one, digits=exercise.shown_digits) for one in lines])

    yield text.paragraph(text.tag("b", f"Answer: {exercise.explanation.sentence}"))
    yield from explanation_steps(in_full(*one) for one in enumerate(exercise.explanation.steps))
