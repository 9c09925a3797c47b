"""Score against k, for nearest neighbours."""

import numpy as np

from playground_core.explanation.phrases import sentences
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.evaluate.tuning import Ranking, by_neighbours, rank_estimates
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.views import forms, verdicts
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.scores import learning_curves
from playground_core.validation.checks import Floats

_KEY = "model.n_neighbors"
_MAX_K = 100


def panel(context: FitContext) -> Blocks:
    fit, metric = context.fit, context.scoring.metric
    if context.dataset.split.by == "last":  # Leaving one out would let later rows vote.
        slider = context.recipe.controls[_KEY]
        assert isinstance(slider, Slider)
        yield text.title("Score against k, in time-ordered folds")
        yield from learning_curves.over_setting(context, slider)
        return

    def search() -> tuple[Floats, Ranking]:
        estimates = by_neighbours(context.scoring, fit, _MAX_K)
        return np.array([one.value for one in estimates]), rank_estimates(metric, estimates)

    scores, found = context.cached_with_progress(
        "Trying every k", search, context.score_key, ignoring=(_KEY,)
    )
    best, now = found.best + 1, fit.model.n_neighbors
    marks = [charts.best_mark(best, scores[best - 1], f"best: k = {best}")]
    if now <= len(scores):
        marks.append(charts.current_mark(now, scores[now - 1], f"now: k = {now}"))
    ks = np.arange(1, len(scores) + 1)
    figure = charts.curves(
        ks, {"score": scores}, axis("Neighbours k"), charts.score_axis(metric, scores), *marks
    )
    verdict = sentences(
        f"k = {best} has the best leave-one-out score, {text.score(metric, scores[best - 1])}.",
        verdicts.against_yours(found, now - 1 if now <= len(scores) else None, f"k = {now}"),
    )
    split = context.dataset.split
    apart = "its group" if split.by == "group" else "its duplicates"
    others = "all the others" + (f" but {apart}" if not split.is_row_by_row else "")
    yield text.title("Score against k")
    yield Chart("choose-k", figure, verdict, 290)
    yield text.paragraph(verdict)
    yield text.note(
        f"Leave-one-out predicts each training row from {others}. At k = 1 the "
        "model memorises the training rows, noise and all, and tends to do worse on new ones: "
        "that is overfitting. A very large k blurs the pattern, which is underfitting."
    )
    tries = [
        forms.setter("Try k = 1", {_KEY: "1"}),
        forms.setter(f"Use k = {best}", {_KEY: str(best)}),
    ]
    yield form(forms.row(*tries))
