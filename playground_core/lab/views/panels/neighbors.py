"""Score against k, for nearest neighbours."""

import numpy as np

from playground_core.lab.figures import charts, text
from playground_core.lab.figures.basics import axis
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import (
    Blocks,
    Chart,
    form,
)
from playground_core.lab.views.context import FitContext
from playground_core.neighbors import best_k, leave_one_out_scores
from playground_core.refusal import Refusal

_KEY = "model.n_neighbors"
_MOST_K = 100


def panel(context: FitContext) -> Blocks:
    fit, task = context.fit, context.dataset.task
    scores = context.slow(
        "Trying every k",
        lambda: leave_one_out_scores(fit.model, fit.X_train, fit.y_train, _MOST_K),
        ignoring=(_KEY,),
    )
    if np.isnan(scores).all():
        raise Refusal("The score is undefined, as every training row has the same value.")
    best, now = best_k(scores), min(fit.model.n_neighbors, len(scores))
    marks = [charts.best_mark(best, scores[best - 1], f"best: k = {best}")]
    if now == fit.model.n_neighbors:
        marks.append(charts.current_mark(now, scores[now - 1], f"now: k = {now}"))
    ks = np.arange(1, len(scores) + 1)
    figure = charts.curves(
        ks, {"score": scores}, axis("Neighbours k"), charts.score_axis(task, scores), *marks
    )
    verdict = (
        f"k = {best} has the best leave-one-out score, {text.task_score(task, scores[best - 1])}."
    )
    yield text.stack(text.title("Score against k"))
    yield Chart("choose-k", figure, verdict, 290)
    yield text.stack(
        text.paragraph(verdict),
        text.note(
            "Leave-one-out predicts each training row from all the others. At k = 1 the "
            "model memorises the training rows, noise and all, and tends to do worse on new ones: "
            "that is overfitting. A very large k blurs the pattern, which is underfitting."
        ),
    )
    tries = [
        forms.setter("Try k = 1", {_KEY: "1"}),
        forms.setter(f"Use k = {best}", {_KEY: str(best)}),
    ]
    yield form(forms.row(*tries))
