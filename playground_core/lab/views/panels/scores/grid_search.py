"""Grid search over two settings, as a heat map in which a click sets both."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from playground_core.explanation.phrases import listed, sentences
from playground_core.lab.catalogue.controls import Control
from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate import grid_search
from playground_core.lab.experiment.evaluate.cross_validation import (
    Estimate,
    Folds,
    cross_validate,
    cross_validate_each,
)
from playground_core.lab.experiment.evaluate.tuning import is_better, rank_estimates
from playground_core.lab.experiment.fit.fitting import nested_key
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, categories
from playground_core.lab.figures.diagrams.heat_map import BEST, heat_map, outlined
from playground_core.lab.figures.palette import INK
from playground_core.lab.state import events
from playground_core.lab.state.messages import to_message
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import PAUSE, Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.validation.refusal import Refusal

_LETTERS_ACROSS = 54
# By a cell's position: its score, or why it has none.
_Batch = dict[int, Estimate | str]


def panel(context: FitContext, controls: Mapping[str, Control]) -> Blocks:
    labels = {key: control.label for key, control in controls.items()}
    x_key, x_field = context.menu("view.grid_x", "X axis", "A setting to vary.", labels)
    del labels[x_key]
    y_key, y_field = context.menu("view.grid_y", "Y axis", "A setting to vary.", labels)
    across, up = controls[x_key], controls[y_key]
    yield form(x_field, y_field)
    yield PAUSE
    recipe, metric = context.recipe, context.scoring.metric
    dataset = grid_search.within_limits(recipe, context.dataset)
    xs, ys = (grid_search.grid_values(control, dataset) for control in (across, up))
    cells = [{across.key: x, up.key: y} for y in ys for x in xs]
    axes, height = (_axis(across, xs), _axis(up, ys)), 90 + 28 * max(len(ys), 4)
    if len(xs) * max(map(len, axes[0]["ticktext"])) > _LETTERS_ACROSS:
        # Plotly would slant them to the right, and drop the last.
        axes[0]["tickangle"], height = -35, height + 50
    yours = context.cached_with_progress(
        "Cross-validating yours", lambda: cross_validate(recipe, dataset), context.score_key
    )
    # Cells that share one fit are scored together.
    places = np.arange(len(cells)).reshape(len(ys), len(xs))
    batches = list(map(tuple, (places.T if nested_key(recipe) == up.key else places).tolist()))

    def attempt(batch: tuple[int, ...]) -> _Batch:
        found = cross_validate_each(recipe, dataset, [cells[at] for at in batch])
        return {batch[at]: one.score if isinstance(one, Folds) else str(one) for at, one in found}

    def drawn(found: list[_Batch]) -> Spec:
        scores = np.full(places.shape, np.nan)
        for at, one in _scored(found).items():
            scores.flat[at] = one.value
        return heat_map(metric, scores, yours.baseline_score.value, *axes)

    found = context.each_with_progress(
        "Grid search",
        batches,
        attempt,
        repr(cells),
        context.score_key,
        ignoring=(across.key, up.key),
        preview=lambda so_far: [Chart("grid", drawn(so_far), "The scores so far.", height)],
    )
    scored = _scored(found)
    problems = [one for batch in found for one in batch.values() if isinstance(one, str)]
    if not scored:
        raise Refusal(problems[0])
    best = list(scored)[rank_estimates(metric, list(scored.values())).best]
    chosen = {key: controls[key].write(value) for key, value in cells[best].items()}
    name = listed(_named(controls[key], value) for key, value in cells[best].items())
    verdict = sentences(
        f"{name} have the best cross-validated {metric.name}, "
        f"{text.score(metric, scored[best].value)}.",
        _comparisons(metric, scored[best], yours, len(scored)),
    )
    chart = drawn(found)
    now = [at for at, cell in enumerate(cells) if cell.items() <= recipe.settings.items()]
    chart["data"] += [outlined(at, len(xs), "yours", INK, "dot") for at in now]
    chart["data"].append(outlined(best, len(xs), "best", BEST, "solid"))
    click = events.ClickCell(
        (across.key, up.key), list(map(across.write, xs)), list(map(up.write, ys))
    )
    chart["layout"]["meta"] = {"click": to_message(click)}
    yield Chart("grid", chart, verdict, height)
    remark = sentences(
        "The best score is optimistic, as it was chosen partly for its luck. The test rows "
        "are not used, so they can give your final choice a fair score.",
        "" if context.state.has_plain_charts else "Click a cell to use its settings.",
        _savings(context.dataset, dataset),
        f"A blank cell has no score. {problems[0]}" if problems else "",
    )
    yield text.paragraph(verdict)
    use = (
        forms.setter("Use the best", chosen) if _gains(metric, scored[best], yours.score) else None
    )
    yield form(forms.row(use), forms.note(remark))


def _scored(found: list[_Batch]) -> dict[int, Estimate]:
    cells = sorted(cell for batch in found for cell in batch.items())
    return {at: one for at, one in cells if isinstance(one, Estimate)}


def _named(control: Control, value: Any) -> str:
    return f"{control.label} = {forms.value_label(control, value)}"


def _axis(control: Control, values: list[Any]) -> Spec:
    labels = [
        text.rough(value)
        if isinstance(value, float) and 1e5 <= value < np.inf
        else forms.value_label(control, value)
        for value in values
    ]
    return axis(control.label, **categories(labels), range=[-0.55, len(values) - 0.45])


def _comparisons(metric: Metric, best: Estimate, yours: Folds, n_tried: int) -> str:
    score = f"Your settings score {text.score(metric, yours.score.value)}"
    is_ahead = is_better(metric, best, yours.score, n_tried)
    beats_baseline = is_better(metric, best, yours.baseline_score, n_tried)
    return sentences(
        f"{score}. Allowing for the {n_tried} cells that were tried, the best is "
        f"{'clearly' if is_ahead else 'not significantly'} better."
        if _gains(metric, best, yours.score)
        else f"{score}, which no cell beats.",
        "" if beats_baseline else "The best cell is not clearly better than the baseline.",
    )


def _gains(metric: Metric, best: Estimate, yours: Estimate) -> bool:
    return rank_estimates(metric, [yours, best]).best == 1


def _savings(whole: Dataset, used: Dataset) -> str:
    """How the grid's rows and folds differ from those under Cross-validation."""
    savings = [f"{len(used.folds())} folds"] if _folding(used) != _folding(whole) else []
    if len(used.train) < len(whole.train):
        savings.append(f"{len(used.train):,} of the {len(whole.train):,} training rows")
    return f"To save time, it uses {listed(savings)}." if savings else ""


def _folding(dataset: Dataset) -> tuple[int | None, int]:
    return dataset.split.n_folds, dataset.split.n_repeats(dataset.train)
