"""The compared classifiers on one ROC chart and one precision-recall chart."""

import numpy as np

from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.lab.figures.diagrams import score_curves
from playground_core.lab.figures.diagrams.score_curves import Curves
from playground_core.lab.views.blocks import Blocks, Box, Chart
from playground_core.lab.views.compare.models import each_model, model_name
from playground_core.lab.views.context import Context
from playground_core.validation.refusal import Refusal


def show(context: Context, recipe: Recipe, dataset: Dataset) -> Blocks:
    if not (recipes := list(recipe.compared().values())):
        raise Refusal("Add a model under “Side by side”.")
    rows, which_rows = dataset.judged
    truth, positive = dataset.truth[rows] == dataset.positive, dataset.classes[dataset.positive]
    if truth.all() or not truth.any():
        raise Refusal(
            f"The curves need both “{positive}” and another class among the {which_rows}. Raise "
            "Test size, or choose another positive class."
        )

    def curves(own: Recipe) -> Curves:
        fit = fit_model(own, dataset)
        outcome = Scoring.of(own, dataset).outcome(fit, fit.respond(dataset.X[rows]), rows)
        return Curves.of(truth, outcome.evidence, outcome.predicted == dataset.positive)

    with context.progress("Fitting"):
        found = each_model(context, "roc", recipes, dataset, curves)
    names = [model_name(own, recipe) for own in recipes]
    drawn = {}
    for at, one in enumerate(found):
        if isinstance(one, str):
            yield text.notice(f"{names[at]} has no curve. {one}")
        else:
            drawn[at] = one
    roc, precision = score_curves.both_curves(truth, drawn)
    columns = {
        "model": [text.class_label(at, names[at]) for at in drawn],
        "area under the ROC curve": [text.decimal(one.area) for one in drawn.values()],
        "average precision": [text.decimal(one.average_precision) for one in drawn.values()],
    }
    yield text.table(columns)
    roc_figure = score_curves.unit_square(roc, "False positive rate", "True positive rate (recall)")
    precision_figure = score_curves.unit_square(precision, "Recall", "Precision")
    pair = [
        Chart("roc", roc_figure, "Each model's ROC curve.", 380),
        Chart("precision", precision_figure, "Each model's precision-recall curve.", 380),
    ]
    yield Box("halves", pair)
    others = "all the other classes" if len(np.unique(dataset.truth)) > 2 else "the other class"
    yield text.note(
        f"The curves are for “{positive}” against {others}, on the {len(rows):,} {which_rows}. "
        "Each marker is a model's own predictions, and the grey lines are random guessing. "
        "To test a difference, choose a Score and see Side by side, which cross-validates it."
    )
