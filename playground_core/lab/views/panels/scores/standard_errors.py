"""The formula's standard errors, for Inference and for the panels that check them."""

from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.explain.inference import Inference, infer
from playground_core.lab.experiment.fit.advice import in_our_words
from playground_core.lab.experiment.fit.fitting import chosen_params
from playground_core.lab.views import hiding
from playground_core.lab.views.context import FitContext
from playground_core.validation.refusal import Refusal

LEVEL = Choice(
    "view.level",
    "Confidence",
    "Over many samples, this share of the intervals would contain the true value.",
    0.95,
    options={0.9: "90%", 0.95: "95%", 0.99: "99%"},
)


def has_formula(context: FitContext) -> bool:
    entry = context.fit.entry
    return (
        entry.picture.has_inference(chosen_params(context.recipe, context.dataset))
        and context.plane is not None
    )


def inferred(context: FitContext) -> Inference:
    with in_our_words(context.recipe, context.dataset):
        return context.cached("inference", lambda: infer(context.fit))


def by_formula(
    context: FitContext, terms: list[str], at: int, level: float
) -> tuple[float, float, float] | None:
    """A coefficient's standard error and interval, if Inference gives them for the same terms."""
    if not has_formula(context) or hiding.hides_panel(context, "inference"):
        return None
    try:
        table = inferred(context).shown
    except Refusal:
        return None
    if list(table.names[1:]) != terms[1:]:
        return None
    estimate, error = table.estimates[at], table.standard_errors[at]
    margin = table.critical_value(level) * error
    return error, estimate - margin, estimate + margin
