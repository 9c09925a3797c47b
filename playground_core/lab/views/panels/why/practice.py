"""Practice: a calculation with its numbers left blank, to fill in, check and hand in."""

from typing import Any

from playground_core.explanation.calculation import Line, Step, aligned, cell_text
from playground_core.lab.experiment.practice.exercise import Blank, hint
from playground_core.lab.experiment.recipe import link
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
from playground_core.lab.views.blocks import Blocks, Formula, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.play import steps
from playground_core.lab.views.panels.why import prediction
from playground_core.lab.views.panels.why.practising import Practice, kinds

SHEET_NAME = "practice-sheet.txt"
NOT_AN_EXAM = (
    "This is practice, not a secure exam: the answers are a tab away, and the sheet can be edited."
)


def marks(context: FitContext) -> list[Spec]:
    return prediction.bare_marks(context) if context.chosen(kinds(context)) == POINT else []


def panel(context: FitContext) -> Blocks:
    kind, chooser = context.option(kinds(context), kind="select")
    menu = steps.step_menu(context)[1] if kind == FIT else None
    yield form(forms.row(chooser, menu), _new_table(context))
    if kind == POINT:
        yield form(prediction.coordinates(context))
        if not context.recipe["probe"]:
            how = (
                "Type a message" if context.dataset.is_text else "Click the plot, or type a point,"
            )
            yield text.stack(text.paragraph(f"{how} and then work out the prediction yourself."))
            return
    practice = Practice(context, kind)
    exercise = practice.exercise
    if not exercise.blanks:
        advice = "Choose something else to practise, or a smaller table."
        yield text.stack(text.paragraph(f"There is no calculation to do by hand here. {advice}"))
        return
    yield text.stack(
        text.table(practice.table) if practice.table else None,
        _long_table_note(practice),
        text.paragraph(exercise.given_text) if exercise.explanation.given else None,
        text.note(f"Keep at least {exercise.digits} significant digits in every step."),
    )
    for number in range(len(exercise.explanation.steps)):
        if step := exercise.visible(number, practice.solved):
            yield text.stack(text.title(f"{number + 1}. {step.title}"))
            if step.formula:
                yield Formula(step.formula)
            yield form(*_blanks(practice, number, step))
            if step.remark:
                yield text.stack(text.note(step.remark))
    yield from _checking(practice)


def _new_table(context: FitContext) -> Spec | None:
    if not context.recipe.offers("data") and not context.recipe[SEED]:
        return None
    seed, event = seed_in_use(context.recipe), events.AnotherOne()
    return forms.row(
        {
            "kind": "text",
            "key": SEED,
            "label": "Seed",
            "help": "The same seed gives the same table, so a student number gives each their own.",
            "value": "" if seed is None else str(seed),
            "prompt": "Any number",
            "longest": 20,
            **forms.sends(event),
        },
        forms.button("Another one", event, help="Makes a small table with simple numbers."),
    )


def _long_table_note(practice: Practice) -> text.Html | None:
    count = len(practice.context.dataset.train)
    if len(practice.rows) == count:
        return None
    return text.note(
        f"{count:,} training rows are too many to work by hand, so some steps have their "
        "numbers filled in. A small table makes a better exercise."
    )


def _cell(practice: Practice, at: int) -> Spec | str:
    blank, attempt = practice.exercise.blanks[at], practice.attempt
    if at in practice.shown:
        return practice.exercise.text_of(blank.expression)
    typed, mistake, mark = attempt.typed.get(at, ""), practice.marks.mistake, ""
    if at in practice.marks.right:
        mark = "right"
    elif mistake and mistake.blank == at:
        mark = "wrong"
    return {"blank": at, "label": blank.label, "value": typed, "mark": mark}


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

    def spelt_out(place: Any) -> str:
        is_needed = place in own and exercise.blanks[own[place]].is_spelt_out
        return f" = {exercise.spelt_out(own[place])}" if is_needed else ""

    cells = [
        [cell((column, row), content) for column, content in zip(step.table, found, strict=True)]
        for row, found in enumerate(zip(*step.table.values(), strict=True))
    ]
    table = [field("table", list(step.table), cells)] if cells else []
    table += [
        forms.note(exercise.blanks[at].label + spelt_out(place))
        for place, at in own.items()
        if isinstance(place, tuple) and spelt_out(place)
    ]
    rows = [
        [one.label + spelt_out(at), cell(at, one.expression)] for at, one in enumerate(step.lines)
    ]
    lines = [field("lines", [], rows)] if rows else []
    ends_in_table = isinstance(next(reversed(own), None), tuple)
    return lines + table if ends_in_table else table + lines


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
    told = told or [
        _answer(exercise.blanks[last]) for last in practice.shown if last == max(practice.solved)
    ]
    tone = "warning" if practice.marks.mistake else "info"
    yield text.stack(
        text.notice(practice.verdict, tone) if practice.verdict else None,
        *(text.calculation(line, role="status") for line in told),
        text.note(
            "Type decimals, fractions or powers of ten, and skip any step you like. Rounding is "
            f"carried forward. {NOT_AN_EXAM}"
        ),
    )
    yield form(forms.row(forms.download("Download the sheet", SHEET_NAME)))


def _answer(blank: Blank) -> str:
    return str(Line(blank.label, blank.expression))


def sheet(context: FitContext) -> str:
    """The attempt as plain text. It holds no answer that the student has not found or asked for."""
    practice = Practice(context, context.chosen(kinds(context)))
    exercise, attempt, recipe = practice.exercise, practice.attempt, context.recipe
    settings = [
        f"{control.label} {forms.value_label(control, recipe[control.key])}"
        for control in recipe.own_controls.values()
        if (not control.folded or recipe[control.key] != control.default)
        and control.applies(recipe.settings)
        and recipe[control.key] is not None
    ]
    what = kinds(context).options[practice.kind]
    if practice.kind == POINT:
        point = zip(context.dataset.features, prediction.probed_row(context).ravel(), strict=False)
        what += " at " + ", ".join(f"{c.title} = {cell_text(value)}" for c, value in point)
    if practice.step and steps.step_menu(context)[1]:
        what += f", step {practice.step}"
    seed = seed_in_use(recipe)
    lines = [
        "Classical ML Playground: practice sheet",
        "",
        "Name:",
        f"Model: {recipe.entry.label}" + (f" ({'; '.join(settings)})" if settings else ""),
        f"Exercise: {what}",
        *([f"Seed: {seed}"] if seed is not None else []),
        f"Opens with: {link.write_link(recipe)}",
        "",
        *aligned(practice.table),
        exercise.given_text,
    ]
    for number, step in enumerate(exercise.explanation.steps):
        own = exercise.of_step(number).values()
        if own:
            lines += ["", f"{number + 1}. {step.title}"]
        lines += [f"   {exercise.blanks[at].label} = {_outcome(practice, at)}" for at in own]
    helped = sum(level == HINTED for level in attempt.help.values())
    summary = (
        f"{len(practice.marks.right)} of {len(exercise.blanks)} right. Checks: {attempt.checks}. "
        f"Hints: {helped + len(practice.shown)}. Answers shown: {len(practice.shown)}."
    )
    mistake = [practice.verdict] if practice.marks.mistake else []
    return "\n".join([*lines, "", summary, *mistake, NOT_AN_EXAM, ""])


def _outcome(practice: Practice, at: int) -> str:
    cell = _cell(practice, at)
    if isinstance(cell, str):
        tried = practice.attempt.typed.get(at)
        return f"{cell}   [answer shown{f', after “{tried}”' if tried else ''}]"
    mark = cell["mark"] or ("not marked" if cell["value"] else "blank")
    if at in practice.attempt.help:
        mark += ", with a hint"
    return f"{cell['value'] or '____'}   [{mark}]"
