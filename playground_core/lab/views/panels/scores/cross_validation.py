"""Cross-validation: each fold's scores, and its rows on the plot."""

import numpy as np

from playground_core.explanation.phrases import sentences
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.cross_validation import Folds, cross_validate
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot import points
from playground_core.lab.views import forms, verdicts
from playground_core.lab.views.blocks import PAUSE, Blocks, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls import score_form
from playground_core.validation.checks import Floats

_MAX_LISTED = 20


def cross_validated(context: FitContext) -> Folds:
    return context.cached_with_progress(
        "Cross-validating",
        lambda: cross_validate(context.recipe, context.dataset),
        context.score_key,
    )


def _chooser(count: int) -> Slider:
    help_text = "Rings the rows that this fold holds out, and fades those that it doesn't use."
    return Slider("view.fold", "Fold on the plot", help_text, 1, low=1, high=count, integer=True)


def marks(context: FitContext, places: Floats) -> list[Spec]:
    dataset, folds = context.dataset, context.dataset.folds()
    number = context.chosen(_chooser(len(folds)))
    fold = folds[number - 1]
    unused = np.setdiff1d(points.plotted_rows(dataset), np.concatenate([fold.train, fold.test]))
    return [
        points.veils(dataset, places[unused]),
        points.rings(dataset, places, fold.test, f"held out in fold {number}", 1.6),
    ]


def panel(context: FitContext) -> Blocks:
    dataset, metric = context.dataset, context.scoring.metric
    yield form(forms.row(*score_form.fold_fields(context, dataset)))
    yield PAUSE
    folds = cross_validated(context)
    number, chooser = context.option(_chooser(len(folds.train)))
    mean = verdicts.mean_and_spread(metric, folds.score)
    span = verdicts.interval(metric, folds.score)
    verdict = sentences(
        f"The 95% interval is {span}." if span else "",
        verdicts.against_baseline(metric, folds.score, folds.baseline_score),
    )
    headline = text.scores((f"Cross-validated {metric.name}", mean, True))
    yield text.stack(headline, text.paragraph(verdict))
    yield form(None if dataset.is_text else chooser)
    yield _table(context, folds, number - 1)
    yield text.note(_about_the_folds(dataset, folds))


def _table(context: FitContext, folds: Folds, chosen: int) -> text.Html:
    """The scores of the folds in the chosen fold's repeat or, if there are many, those near it."""
    count, dataset = len(folds.train), context.dataset
    size = min(count // dataset.split.n_repeats(dataset.train), _MAX_LISTED)
    listed = range(count)[chosen - chosen % size :][:size]
    last = "together" if folds.score.is_pooled else "mean"
    columns = {
        "fold": [*(str(at + 1) for at in listed), last + (f" ({count})" if size < count else "")]
    }
    for name, scores, overall in (
        ("training", folds.train, folds.train.mean()),
        ("validation", folds.held_out, folds.score.value),
        ("baseline", folds.baseline, folds.baseline_score.value),
    ):
        columns[name] = [
            text.score(context.scoring.metric, score) for score in [*scores[listed], overall]
        ]
    return text.table(columns, marked=[len(listed)], is_part=size < count)


def _about_the_folds(dataset: Dataset, folds: Folds) -> str:
    split, repeats = dataset.split, dataset.split.n_repeats(dataset.train)
    cut = f"The training rows are split into {len(folds.train) // repeats} folds"
    if split.by == "last":
        how = "Each fold is a stretch of the training rows, predicted from all that came before it."
    else:
        again = f", {repeats} times over" if repeats > 1 else ""
        how = f"{cut}{again}. Each is held out in turn while the model, and any scaling, is fitted "
        how += "on the rest."
    if folds.score.is_pooled:
        spread = "A fold is too small to score alone, so all their rows are scored together."
    else:
        spread = "± is one standard deviation over the folds."
    return f"{how} {spread} The test rows are not used."
