"""The exercise that is open, with the student's attempt at it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from playground_core.explanation.calculation import Explanation, Step
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.tabulate import (
    MAX_COLUMNS,
    SMALL_TABLE,
    row_numbers,
    shown_rows,
    table_of,
)
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.explain.preparation import preparing
from playground_core.lab.experiment.explain.why import why
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.practice.exercise import Exercise
from playground_core.lab.experiment.practice.marking import Marks, mark
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures import text
from playground_core.lab.state.handlers.practice import (
    EXERCISE,
    FIT,
    PCA,
    POINT,
    SHOWN,
    TABLE,
    Attempt,
)
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.model.linear import own_line
from playground_core.lab.views.panels.play import steps
from playground_core.lab.views.panels.why.prediction import probed_row
from playground_core.validation.refusal import Refusal

NOT_AN_EXAM = (
    "This is practice, not a secure exam: the answers are a tab away, and the sheet can be edited."
)
_MAX_FEATURES = 8
_TABLE_DIGITS = 7


def kinds(context: FitContext) -> Choice:
    options = {POINT: "A prediction"}
    first = steps.explanation_at(context, steps.first_step(context))
    if first and first.steps:
        options[FIT] = "The training"
    if steps.preparation_of(context):
        options[TABLE] = "Preparing the table"
    if context.dataset.projection is not None:
        options[PCA] = "The components"
    default = FIT if FIT in options and not context.recipe["probe"] else POINT
    return Choice(EXERCISE, "Practise", "The calculation to do.", default, options=options)


@dataclass(frozen=True)
class Practice:
    context: FitContext
    kind: str

    @cached_property
    def step(self) -> str:
        return steps.step_menu(self.context)[0] if self.kind == FIT else ""

    @cached_property
    def fit(self) -> Fit:
        """The fit to practise on: the model, the user's own line, or the PCA before the model."""
        if self.kind == POINT:
            return own_line.in_place_of_the_fit(self.context).fit
        fit, projection = self.context.fit, self.context.dataset.projection
        return fit.before_pca.with_model(projection.pca) if self.kind == PCA and projection else fit

    def _explanation(self, fit: Fit) -> Explanation | None:
        if self.kind == PCA:
            return steps.training_steps_of(fit)[0]
        if self.kind == POINT:
            return why(fit, probed_row(self.context), self.context.recipe.threshold)
        if self.kind == TABLE:
            return preparing(fit)
        return steps.explanation_of(fit, steps.step_of(self.context, self.step))

    @property
    def _key(self) -> tuple[Any, ...]:
        recipe = self.context.recipe
        point = recipe["probe"], recipe["slice"]
        return self.kind, self.step, point, recipe.threshold, recipe.get("weights")

    @cached_property
    def exercise(self) -> Exercise:
        def make() -> Exercise:
            cells = [cell for column in self.prepared.values() for cell in column]
            dataset = self.fit.dataset
            if self.rows:
                cells += dataset.values[dataset.train[self.rows], :_MAX_FEATURES].ravel().tolist()
            if self.rows and dataset.task == "regress":
                cells += dataset.model_y(dataset.train[self.rows]).tolist()
            if self.kind == POINT:
                cells += probed_row(self.context).ravel().tolist()
            seen = [cell for cell in cells if isinstance(cell, float)]
            explanation = self._explanation(self.fit) or Explanation("", ())
            return Exercise(explanation, seen, len(self.rows) == len(dataset.train))

        return self.context.cached_with_progress("Setting the exercise", make, *self._key)

    @cached_property
    def rows(self) -> range:
        """The training rows to show. For a prediction from a long table, there are none."""
        count = len(self.fit.dataset.train)
        is_of_no_use = self.fit.dataset.is_text or (self.kind == POINT and count > SMALL_TABLE)
        return range(0) if is_of_no_use else shown_rows(count)

    @cached_property
    def prepared(self) -> dict[str, list[Any]]:
        """The model's inputs that are not in the table, unless finding them is the exercise."""
        fit, dataset = self.fit, self.fit.dataset
        if self.kind == TABLE or not self.rows or not fit.steps:
            return {}
        raw, titles = dataset.X[dataset.train[self.rows]], [c.title for c in dataset.features]
        made = [
            (name, cells.tolist())
            for name, cells in zip(fit.names.features, fit.prepare(raw).T, strict=True)
            if name not in titles or not np.array_equal(cells, raw[:, titles.index(name)])
        ]
        # A category's column of 0s and 1s can be read off the table.
        return dict([(name, cells) for name, cells in made if set(cells) - {0, 1}][:MAX_COLUMNS])

    @property
    def table(self) -> dict[str, list[Any]]:
        dataset = self.fit.dataset
        if not self.rows:
            return {}
        rows, has_target = dataset.train[self.rows], dataset.task != "cluster"
        exercise = self.exercise
        digits = max(_TABLE_DIGITS, exercise.shown_digits)
        columns = [*dataset.features[:_MAX_FEATURES], dataset.target if has_target else None]
        if dataset.logarithm:
            columns.append(Column(self.fit.names.target, dataset.logarithm.of(dataset.y)))
        return table_of(
            row_numbers(self.fit.names, self.rows),
            *((c.title, [c.show(value, digits) for value in c.values[rows]]) for c in columns if c),
            *(
                (name, [exercise.text_of(exercise.masked(cell, self.solved)) for cell in cells])
                for name, cells in self.prepared.items()
            ),
        )

    @property
    def instructions(self) -> Iterator[text.Html]:
        exercise, count = self.exercise, len(self.context.dataset.train)
        if len(self.rows) < count:
            yield text.note(
                f"{count:,} training rows are too many to work by hand, so some steps have their "
                "numbers filled in. A small table makes a better exercise."
            )
        if exercise.explanation.given:
            yield text.paragraph(exercise.given_text)
        yield text.note(f"Keep at least {exercise.digits} significant digits in every step.")

    def _variants(self) -> Iterator[tuple[CommonMistake, Exercise]]:
        """The exercise as it comes out after each common mistake that changes the whole fit."""
        recipe, changes = self.context.recipe, list[tuple[CommonMistake, dict[str, Any]]]()
        if self.context.fit.scaler is not None:
            changes.append((CommonMistake.UNSCALED, {"prep.scaling": "none"}))
        for key in "model.ddof", "prep.ddof":
            if recipe.uses(key):
                divisor = CommonMistake.N if recipe[key] else CommonMistake.N_MINUS_1
                changes.append((divisor, {key: 1 - recipe[key]}))
        for mistake, change in changes if self.fit is self.context.fit else ():
            with suppress(Refusal):
                fit = fit_model(recipe.changed(change), self.context.dataset)
                if explanation := self._explanation(fit):
                    yield mistake, Exercise(explanation, max_needed=np.inf)

    @cached_property
    def attempt(self) -> Attempt:
        return Attempt.at(self.context.state, self.exercise.id)

    @cached_property
    def shown(self) -> set[int]:
        """The blanks whose answers were asked for."""
        return {at for at, level in self.attempt.help.items() if level == SHOWN}

    @cached_property
    def marks(self) -> Marks:
        def variants() -> list[tuple[CommonMistake, Exercise]]:
            return self.context.cached("variants", lambda: list(self._variants()), *self._key)

        own = {at: typed for at, typed in self.attempt.standing.items() if at not in self.shown}
        return mark(self.exercise, own, variants)

    @cached_property
    def solved(self) -> set[int]:
        return {*self.marks.right, *self.shown}

    @property
    def visible_steps(self) -> dict[int, Step]:
        """By its index, each step as the student sees it now."""
        exercise = self.exercise
        found = (exercise.visible(at, self.solved) for at in range(len(exercise.explanation.steps)))
        return {at: step for at, step in enumerate(found) if step}

    def mark_of(self, blank: int) -> str:
        is_wrong = self.marks.mistake is not None and self.marks.mistake.blank == blank
        return "right" if blank in self.marks.right else "wrong" if is_wrong else ""

    @property
    def stuck_at(self) -> int | None:
        """The blank that a hint is for: the mistake, or else the next one to do."""
        if self.marks.mistake:
            return self.marks.mistake.blank
        waiting = [at for at in range(len(self.exercise.blanks)) if at not in self.solved]
        ahead = [at for at in waiting if at > max(self.solved, default=-1)]
        return next(iter(ahead or waiting), None)

    @property
    def verdict(self) -> str:
        """The feedback on the answers that have not changed since the last Check."""
        blanks, mistake = self.exercise.blanks, self.marks.mistake
        if mistake:
            blank, typed = blanks[mistake.blank], self.attempt.checked[mistake.blank]
            return f"Step {blank.step + 1}, {blank.label}: “{typed}” {mistake.reason}"
        edited = self.attempt.edited - self.shown
        if edited and self.attempt.checks:
            return "Your answers have changed since the last check. Press Check to mark them."
        if not self.solved:
            was_pressed = "checks" in self.attempt.texts and not edited
            return "Type at least one answer, and then press Check." if was_pressed else ""
        right, empty = len(self.marks.right), len(blanks) - len(self.solved)
        if right == len(blanks):
            return f"All {right} are right. {self.exercise.explanation.sentence}"
        counts = {"right": right, "shown": len(self.shown), "still blank": empty}
        told = ", ".join(f"{count} {name}" for name, count in counts.items() if count) + "."
        is_finished = len(blanks) - 1 in self.solved
        return f"{told} {self.exercise.explanation.sentence}" if is_finished else f"So far: {told}"
