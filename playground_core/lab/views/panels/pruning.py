"""Error against the size of the tree, above the tree with its cut branches greyed."""

from playground_core import trees
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.catalogue.trees import PRUNINGS
from playground_core.lab.figures import charts, text
from playground_core.lab.figures.basics import axis, upright
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels import tree


def panel(context: FitContext) -> Blocks:
    fit, recipe = context.fit, context.recipe
    kind = recipe["model.pruning"] or "cost-complexity"
    slider = recipe.controls[PRUNINGS[kind][1].key]
    assert isinstance(slider, Slider)
    holds_out = kind == "reduced-error"
    curve = context.slow(
        "Pruning curve",
        lambda: trees.pruning_curve(fit.model, fit.X_train, fit.y_train, slider.name),
        ignoring=() if holds_out else (slider.key,),
    )
    is_rate = context.dataset.task == "classify"
    up = (
        axis("Error", rangemode="tozero", **charts.PERCENT)
        if is_rate
        else axis("Mean squared error", rangemode="tozero")
    )
    size, best_size = fit.model.get_n_leaves(), int(curve.n_leaves[curve.best])
    series = {"validation": curve.validation_error, "training": curve.training_error}
    best = charts.best_mark(best_size, curve.validation_error[curve.best])
    figure = charts.curves(curve.n_leaves, series, axis("Leaves"), up, best, shapes=[upright(size)])
    verdict = (
        f"The tree has {text.count(size, 'leaf', 'leaves')} (dotted); {best_size} "
        f"validate{'s' * (best_size == 1)} best, by {curve.validation_name}."
    )
    yield Chart("pruning", figure, verdict, 190)

    use_best = None
    if not holds_out and curve.best_value is not None and recipe["show"] is None:
        value = curve.best_value and min(max(curve.best_value, slider.low), slider.high)
        use_best = forms.setter(
            "Prune to the best", {"model.pruning": kind, slider.key: slider.write(value)}
        )
    grow = None
    if recipe["model.max_depth"] is not None and recipe["show"] is None:
        grow = forms.setter("Grow it fully first", {"model.max_depth": "none"})
    yield form(forms.note(verdict), forms.row(use_best, grow))
    yield from tree.show_linked_tree(context)
