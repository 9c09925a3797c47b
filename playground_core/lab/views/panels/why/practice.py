"""Practice: a calculation with its numbers left blank, to fill in, check and hand in."""

from typing import Any

from playground_core.explanation.calculation import Line, Step
from playground_core.lab.experiment.practice.exercise import hint
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.state.handlers.practice import (
    FIT,
    HINTED,
    LONGEST_ANSWER,
    POINT,
    SEED,
    SHOWN,
    seed_in_use,
)
from playground_core.lab.views import forms, hiding
from playground_core.lab.views.blocks import Blocks, form, step_heading
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.play import steps
from playground_core.lab.views.panels.why import prediction, worksheet
from playground_core.lab.views.panels.why.practising import NOT_AN_EXAM, Practice, kinds


def marks(context: FitContext) -> list[Spec]:
    return prediction.bare_marks(context) if context.chosen(kinds(context)) == POINT else []


def panel(context: FitContext) -> Blocks:
    kind, chooser = context.option(kinds(context), kind="select")
    menu = steps.step_menu(context)[1] if kind == FIT else None
    yield form(forms.row(chooser, menu), _new_table(context))
    practice = Practice(context, kind)
    yield from _exercise(practice)
    yield form(worksheet.fold(practice))


def _exercise(practice: Practice) -> Blocks:
    context = practice.context
    if practice.kind == POINT:
        yield form(prediction.coordinates(context))
        if not context.recipe["probe"]:
            how = (
                "Type a message" if context.dataset.is_text else "Click the plot, or type a point,"
            )
            yield text.paragraph(f"{how} and then work out the prediction yourself.")
            return
    exercise = practice.exercise
    if not exercise.blanks:
        advice = "Choose something else to practise, or a smaller table."
        yield text.paragraph(f"There is no calculation to do by hand here. {advice}")
        return
    yield text.stack(text.table(practice.table) if practice.table else None, *practice.instructions)
    for number, step in practice.visible_steps.items():
        yield from step_heading(number, step)
        yield form(*_blanks(practice, number, step))
        yield text.note(step.remark)
    yield from _checking(practice)


def _new_table(context: FitContext) -> Spec | None:
    if not worksheet.can_vary(context):
        return None
    seed, event = seed_in_use(context.recipe), events.AnotherOne()
    hint = "The same seed gives the same table, so a student number gives each their own."
    typed = "" if seed is None else str(seed)
    return forms.row(
        forms.text_box(SEED, "Seed", typed, event, help=hint, prompt="Any number", longest=20),
        forms.button("Another one", event, help="Makes a small table with simple numbers."),
    )


def _cell(practice: Practice, at: int) -> Spec | str:
    blank, typed = practice.exercise.blanks[at], practice.attempt.typed.get(at, "")
    if at in practice.shown:
        return practice.exercise.text_of(blank.expression)
    return {"blank": at, "label": blank.label, "value": typed, "mark": practice.mark_of(at)}


def _blanks(practice: Practice, number: int, step: Step) -> list[Spec]:
    exercise = practice.exercise
    own = exercise.of_step(number)

    def cell(place: Any, content: Any) -> Spec | str:
        return _cell(practice, own[place]) if place in own else exercise.text_of(content)

    def field(part: str, head: list[str], rows: list[list[Spec | str]]) -> Spec:
        return {
            "kind": "blanks",
            "key": f"blanks:{number}:{part}",
            "label": step.title,
            "head": head,
            "rows": rows,
            "longest": LONGEST_ANSWER,
            **forms.sends(events.Answer(exercise.id, 0)),
        }

    cells = [
        [cell((column, row), content) for column, content in zip(step.table, found, strict=True)]
        for row, found in enumerate(zip(*step.table.values(), strict=True))
    ]
    table = [field("table", list(step.table), cells)] if cells else []
    table += map(forms.note, exercise.cell_notes(number))
    rows = [
        [exercise.line_label(number, at), cell(at, line.expression)]
        for at, line in enumerate(step.lines)
    ]
    lines = [field("lines", [], rows)] if rows else []
    return lines + table if exercise.ends_in_table(number) else table + lines


def _checking(practice: Practice) -> Blocks:
    exercise, at, context = practice.exercise, practice.stuck_at, practice.context
    had = SHOWN if at is None else practice.attempt.help.get(at, 0)

    def help_button(label: str, level: int) -> Spec:
        event = events.Help(exercise.id, at or 0, level)
        return forms.button(label, event, disabled=had != level - 1)

    is_withheld = hiding.hides_panel(context, "why" if practice.kind == POINT else "play")
    yield form(
        forms.row(
            forms.button("Check", events.Check(exercise.id), primary=True),
            help_button("Hint", HINTED),
            None if is_withheld else help_button("Show the answer", SHOWN),
        )
    )
    told = [f"Hint: {hint(exercise.blanks[at])}"] if at is not None and had else []
    # The answer that was asked for last, with its calculation, until the student moves on.
    shown = (exercise.blanks[last] for last in practice.shown if last == max(practice.solved))
    told = told or [str(Line(blank.label, blank.expression)) for blank in shown]
    tone = "warning" if practice.marks.mistake else "info"
    yield text.notice(practice.verdict, tone)
    for line in told:
        yield text.calculation(line, role="status")
    yield text.note(
        "Type decimals, fractions or powers of ten, and skip any step you like. Rounding is "
        f"carried forward. {NOT_AN_EXAM}"
    )
