"""Under Play: the calculation of the frame on screen, or of a fit that has no animation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from playground_core.explanation.calculation import Explanation
from playground_core.explanation.trace import has_trace, steps_to_keep
from playground_core.explanation.training_steps import (
    TrainingSteps,
    explain_steps,
    has_training_steps,
)
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.evaluate.animation import step_text
from playground_core.lab.experiment.explain.preparation import preparing
from playground_core.lab.experiment.explain.unscaling import unscaled
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import MAX_SECONDS, fit_model
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Box, explanation_steps, form, until_refused
from playground_core.lab.views.context import FitContext
from playground_core.resources import progress

STEP = "view.step"
# As its value, the first step that has a calculation.
FIRST = "first"
OF = Choice(
    "view.sums",
    "The calculation of",
    "The table is prepared first, and the model is fitted to what that makes.",
    "fit",
    options={"fit": "Fitting", "table": "Preparing"},
)


def training_steps_of(fit: Fit) -> TrainingSteps:
    if not has_training_steps(type(fit.model)):
        return TrainingSteps.of()
    found = explain_steps(fit.model, fit.X_train, fit.y_train, fit.names)
    # `reached` can refer to whole tables, which the cache would keep without counting them.
    return TrainingSteps(found.steps, lambda at: replace(unscaled(fit, found.at(at)), reached={}))


def _steps(context: FitContext) -> dict[str, Any]:
    return context.cached(
        "steps", lambda: {step_text(s): s for s in training_steps_of(context.fit).steps}
    )


def first_step(context: FitContext) -> str:
    return next(iter(_steps(context)), "")


def step_menu(context: FitContext) -> tuple[str, Spec | None]:
    """The link's step or else the first, and a menu of the steps if there are several."""
    steps, named = list(_steps(context)), context.recipe[STEP]
    chosen = named if named in steps else first_step(context)
    kept, is_animated = set(steps_to_keep(len(steps))), has_trace(type(context.fit.model))
    options = {
        step: step if is_animated else f"{at + 1} of {len(steps)}"
        for at, step in enumerate(steps)
        if at in kept or step == chosen
    }
    return chosen, forms.choice(STEP, "Step", options, chosen) if len(steps) > 1 else None


def explanation_of(fit: Fit, step: Any) -> Explanation | None:
    with progress.watch(seconds=2 * MAX_SECONDS):
        found = training_steps_of(fit)
        return found.at(step) if step in found.steps else None


def step_of(context: FitContext, step: str) -> Any:
    return _steps(context).get(step)


def explanation_at(context: FitContext, step: str) -> Explanation | None:
    """The calculation of one step, or None if the step has none."""
    found = step_of(context, step)
    return context.cached_with_progress(
        "Calculating", lambda: explanation_of(context.fit, found), step
    )


def preparation_of(context: FitContext) -> Explanation | None:
    return context.cached("preparation", lambda: preparing(context.fit))


def of_step(context: FitContext, step: str, menu: Spec | None = None) -> Box:
    return _box(context, lambda: list(filter(None, [explanation_at(context, step)])), menu, step)


def of_fit(context: FitContext, changes: dict[str, str] | None = None) -> Box:
    """The calculation of a whole fit. `changes` are the settings of the frame on screen."""

    def explanations() -> list[Explanation]:
        if not changes:
            return list(training_steps_of(context.fit))
        return list(training_steps_of(fit_model(context.recipe.changed(changes), context.dataset)))

    key = tuple((changes or {}).items())
    return _box(
        context, lambda: context.cached("calculation", explanations, key), is_the_fit=not changes
    )


def _box(
    context: FitContext,
    explanations: Callable[[], Sequence[Explanation]],
    menu: Spec | None = None,
    step: str | None = None,
    is_the_fit: bool = True,
) -> Box:
    def blocks() -> Blocks:
        prepared = preparation_of(context) if is_the_fit else None
        part, field = context.option(OF, bare=True) if prepared else ("fit", None)
        found = [prepared] if prepared and part == "table" else explanations()
        practise = None
        if is_the_fit and any(explanation.steps for explanation in found):
            # The animation opens on its last step, but an exercise starts at the first.
            chosen = step if context.recipe[STEP] else None
            changes = {"panel": "practice", "view.exercise": part, STEP: chosen}
            practise = forms.setter("Practise it", changes)
        yield text.title("The calculation")
        yield form(forms.row(field, menu if part == "fit" else None, practise))
        if not found:
            yield text.paragraph("This is the start. Step forward to see a calculation.")
        for explanation in found:
            given = text.paragraph(explanation.given_text) if explanation.given else None
            yield text.stack(text.paragraph(text.tag("b", explanation.sentence)), given)
            yield from explanation_steps(explanation.steps)

    return Box("training-steps", list(until_refused(blocks(), "info")))
