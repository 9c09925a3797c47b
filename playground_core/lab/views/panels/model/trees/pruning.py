"""Pruning: the error against the number of leaves, and the tree with the pruned branches dashed."""

from dataclasses import replace

import numpy as np

from playground_core.explanation.phrases import sentences
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.catalogue.models.trees import PRUNINGS
from playground_core.lab.experiment.evaluate.tuning import Ranking, by_pruning, rank_estimates
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis, upright
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.views import forms, verdicts
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls.data_form import fields
from playground_core.lab.views.panels.model.trees import tree
from playground_core.trees.explain.pruning_curve import PruningCurve
from playground_core.validation.checks import Floats


def panel(context: FitContext) -> Blocks:
    fit, recipe = context.fit, context.recipe
    kind = recipe["model.pruning"] or "cost-complexity"
    slider = recipe.controls[PRUNINGS[kind][1].key]
    assert isinstance(slider, Slider)
    holds_out = kind == "reduced-error"
    scoring = context.scoring
    if recipe["show"] is None:
        controls = context.own_controls(recipe, context.dataset)
        _, folded = fields(recipe, [controls["model.pruning"], controls[slider.key]])
        yield form(forms.row(*folded))

    def search() -> tuple[PruningCurve, Floats, Ranking]:
        curve, estimates = by_pruning(scoring, fit, slider.name)
        # A tie goes to the smaller tree, so those come first.
        found = rank_estimates(scoring.metric, estimates[::-1])
        return replace(curve, answers=[]), np.array([one.value for one in estimates]), found

    curve, scores, found = context.cached_with_progress(
        "Pruning curve", search, context.score_key, ignoring=() if holds_out else (slider.key,)
    )
    # These two scores are best where the error is lowest, so the error is drawn, as in textbooks.
    if scoring.metric.id in ("accuracy", "r2") and context.threshold is None:
        series = {"validation": curve.validation_error, "training": curve.training_error}
        up, goal = axis("Mean squared error", rangemode="tozero"), "lowest validation error"
        if context.dataset.task == "classify":
            up = charts.share_axis("Error")
    else:
        series, up = {"validation": scores}, charts.score_axis(scoring.metric, scores)
        goal = f"best validation {scoring.metric.name}"
    at, sizes = len(scores) - 1 - found.best, curve.n_leaves[::-1].tolist()
    size, best_size = fit.model.get_n_leaves(), sizes[found.best]
    best = charts.best_mark(best_size, series["validation"][at])
    figure = charts.curves(curve.n_leaves, series, axis("Leaves"), up, best, shapes=[upright(size)])
    now = found.best if size == best_size else sizes.index(size) if size in sizes else None
    verdict = sentences(
        f"The curve shows {PRUNINGS[kind][0][0].lower()}{PRUNINGS[kind][0][1:]} pruning.",
        f"The tree has {text.count(size, 'leaf', 'leaves')} (dotted line).",
        f"{text.count(best_size, 'leaf gives', 'leaves give')} the {goal}, by "
        f"{curve.validation_name}.",
        verdicts.against_yours(found, now, "tree"),
    )
    yield Chart("pruning", figure, verdict, 170)

    use_best = None
    if not holds_out:
        changes = {"model.pruning": kind, slider.key: slider.write(curve.strengths[at])}
        label = "Grow back to the best" if best_size > size else "Prune to the best"
        use_best = forms.setter(label, changes)
    grow = None
    if recipe["model.max_depth"] is not None:
        grow = forms.setter("Grow it fully first", {"model.max_depth": "none"})
    yield form(forms.note(verdict), forms.row(use_best, grow))
    yield from tree.show_linked_tree(context)
