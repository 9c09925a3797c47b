"""The compared models side by side, and their scores."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.cross_validation import Folds, cross_validate
from playground_core.lab.experiment.evaluate.scores import Scoring, each, headline_scores
from playground_core.lab.experiment.evaluate.tuning import rank_estimates
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import fit_model, uses_scaling
from playground_core.lab.experiment.recipe.page_controls import slot_key
from playground_core.lab.experiment.recipe.recipe import SCORE, Recipe
from playground_core.lab.experiment.recipe.settings import SLOTS
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot import layers, plot
from playground_core.lab.figures.main_plot.overlays import View
from playground_core.lab.figures.main_plot.thumbnails import whole_scene
from playground_core.lab.views import forms, hiding, plot_kinds, verdicts
from playground_core.lab.views.blocks import PAUSE, Blocks, Box, Chart, form
from playground_core.lab.views.context import Context, fit_key
from playground_core.lab.views.controls import data_form
from playground_core.lab.views.hiding import AnswerKind
from playground_core.resources import progress
from playground_core.validation.refusal import Refusal

Found = TypeVar("Found")
_MAX_IN_LEGEND = 6
# Long class names leave no room for the legend's title. Unlike 0 and 1, they don't need it.
_LETTERS_BESIDE_A_TITLE = 12


@dataclass(frozen=True)
class Result:
    """One model's results, or why it has none. The fit is not kept, to save memory."""

    name: str = ""
    scores: dict[str, float] | None = None
    figure: Spec | None = None
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    problems: tuple[str, ...] = ()


def model_name(recipe: Recipe, page: Recipe) -> str:
    """The model, and those of its settings that are not the defaults or the page's."""
    changed = [
        f"{control.label} {forms.value_label(control, recipe[control.key])}"
        for control in recipe.own_controls.values()
        if recipe[control.key] != control.default and control.applies(recipe.settings)
    ]
    if recipe["prep.scaling"] != page["prep.scaling"] and uses_scaling(recipe):
        scaling = forms.value_label(recipe.controls["prep.scaling"], recipe["prep.scaling"])
        changed.append(f"Scaling {scaling}")
    if recipe.threshold is not None:
        changed.append(f"Threshold {show(recipe.threshold)}")
    return ", ".join([recipe.entry.label, *changed])


def each_model(
    context: Context,
    name: str,
    recipes: Iterable[Recipe],
    dataset: Dataset,
    work: Callable[[Recipe], Found],
    *more: Hashable,
) -> list[Found | str]:
    """For each model, the result of `work` or why it was refused. They are cached under `name`."""

    def attempt(own: Recipe) -> Found | str:
        try:
            return work(own)
        except Refusal as refusal:
            return str(refusal)

    def cached(own: Recipe) -> Found | str:
        key = fit_key(own, dataset), own.key(*SCORE), *more
        return context.cache.get(name, key, lambda: attempt(own), keep=len(SLOTS) + 1)

    return each(list(recipes), cached)


def fit_all(context: Context, recipe: Recipe, dataset: Dataset) -> dict[str, Result]:
    def fitted(own: Recipe) -> Result:
        fit = fit_model(own, dataset)
        elapsed = progress.stopwatch()
        fit.respond(dataset.X)
        seconds = elapsed()
        figure = None if dataset.is_text else _small_plot(context, dataset, fit, own.threshold)
        return Result("", headline_scores(own, fit), figure, fit.seconds, seconds, fit.notes)

    recipes, plot_key = recipe.compared(), plot_kinds.key(context, dataset)
    found = each_model(context, "results", recipes.values(), dataset, fitted, plot_key)
    results = (Result(problems=(one,)) if isinstance(one, str) else one for one in found)
    return {
        slot: replace(result, name=model_name(own, recipe))
        for (slot, own), result in zip(recipes.items(), results, strict=True)
    }


def _smaller(trace: Spec) -> Spec:
    if "marker" not in trace:
        return trace
    size = np.multiply(0.62, trace["marker"]["size"]).tolist()
    return trace | {"marker": trace["marker"] | {"size": size, "showscale": False}}


def _small_plot(
    context: Context, dataset: Dataset, fit: Fit | None = None, threshold: float | None = None
) -> Spec:
    keyed = dataset.task == "classify" and len(set(dataset.y)) <= _MAX_IN_LEGEND
    if rows := fit and plot_kinds.row_plot(context, fit, threshold):
        found = rows.figure(showlegend=bool(rows.legend_title))
    else:
        scene, layer = whole_scene(dataset), layers.Layer()
        if fit is not None:
            surface = layers.surface(fit, scene, 130)
            layer = layers.model_layer(fit, scene, View(threshold, plain=True), surface)
        dots = plot.points(scene, fit)
        found = plot.main_figure(
            scene, scene.window, replace(layer, over=[]), dots, showlegend=keyed
        )
    found["data"] = list(map(_smaller, found["data"]))
    found["layout"]["font"]["size"] = found["layout"]["legend"]["font"]["size"] = 11
    if keyed and sum(len(str(name)) for name in dataset.classes) > _LETTERS_BESIDE_A_TITLE:
        found["layout"]["legend"].pop("title", None)
    found["layout"]["margin"] = dict.fromkeys("lrtb", 2)
    return found


def side_by_side(context: Context, recipe: Recipe, dataset: Dataset) -> Blocks:
    recipes, results = recipe.compared(), fit_all(context, recipe, dataset)
    cards = [
        list(_card(context, recipe, slot, result, dataset)) for slot, result in results.items()
    ]
    yield Box("cards", [Box("card", card) for card in cards])
    note = forms.note("A new model starts as a copy of the last, to try another setting.")
    yield form(forms.row(plot_kinds.switch(context, dataset), _add_button(recipe), note))
    yield PAUSE
    scored = {slot: result for slot, result in results.items() if result.scores}
    if not scored or hiding.hides(context, AnswerKind.MAIN_SCORES):
        return
    folds, metric = None, _metric(next(iter(recipes.values())), dataset)
    has_folds = not hiding.hides(context, AnswerKind.CROSS_VALIDATION)
    if metric and has_folds and not context.state.is_dragging:

        def so_far() -> Blocks:
            yield _table(dataset, metric, list(scored.values()), None, "…")

        with context.progress("Cross-validating", preview=so_far):
            fitted, work = [recipes[at] for at in scored], partial(cross_validate, dataset=dataset)
            found = each_model(context, "compared-folds", fitted, dataset, work)
        # With too few rows for folds, the table says "undefined".
        folds = [None if isinstance(one, str) else one for one in found]
    if metric and folds:
        yield text.paragraph(_verdict(metric, list(scored.values()), folds))
    yield _table(dataset, metric, list(scored.values()), folds, "…" if has_folds else "?")
    yield from map(text.note, dataset.notes)


def _metric(recipe: Recipe, dataset: Dataset) -> Metric | None:
    return None if dataset.task == "cluster" else Scoring.of(recipe, dataset).metric


def _written(metric: Metric | None, scores: Mapping[str, float], key: str) -> str:
    value = scores[key]
    if key == "silhouette":
        return text.silhouette(value)
    return text.score(metric, value) if metric else text.decimal(value)


def _verdict(metric: Metric, results: list[Result], folds: list[Folds | None]) -> str:
    scored = [
        (result.name, one)
        for result, one in zip(results, folds, strict=True)
        if one and math.isfinite(one.score.value)
    ]
    if len(scored) < 2:
        return ""
    found = rank_estimates(metric, [one.score for _, one in scored])
    best = scored[found.best][1]
    names = [name for name, _ in scored]
    return verdicts.winner(metric, found, names, best.score, best.baseline_score)


def _add_button(recipe: Recipe) -> Spec:
    """The "Add a model" button. It names the slot to fill, so a double click adds only one."""
    models = recipe.compared()
    slot = next((slot for slot in SLOTS if slot not in models), "")
    first = {slot: next(iter(models_for(recipe.task)))}
    copied = recipe.part([*models][-1]) if models else {}
    last = {slot + key[len(slot) :]: value for key, value in copied.items()} or first
    texts = recipe.changed(last).texts if slot else {}
    settings = {key: texts[key] for key in last if key in texts}
    return forms.setter("Add a model", settings, disabled=not slot)


def _card(context: Context, recipe: Recipe, slot: str, result: Result, dataset: Dataset) -> Blocks:
    own = recipe.compared()[slot]
    picker = forms.field(
        recipe.controls[slot], recipe[slot], kind="select", bare=True, label=f"Model {slot[1:]}"
    )
    picker["options"] = picker["options"][1:]
    yield form(forms.row(picker, forms.setter("Remove", {slot: "none"})))
    is_hidden = hiding.hides(context, AnswerKind.MAIN_SCORES)
    if result.figure is not None and result.scores is not None:
        key = (
            "silhouette" if dataset.task == "cluster" else "test" if len(dataset.test) else "train"
        )
        metric = _metric(own, dataset)
        score = "?" if is_hidden else _written(metric, result.scores, key)
        label = key.replace("train", "training") + (f" {metric.name}" if metric else "")
        caption = f"{result.name}: {label} {score}"
        yield text.paragraph(text.tag("b", score), label)
        is_bare = hiding.hides(context, AnswerKind.BOUNDARY)
        figure = _small_plot(context, dataset) if is_bare else result.figure
        has_shares = not hiding.hides(context, AnswerKind.COMPONENTS)
        if has_shares and plot_kinds.has_axes(context, dataset):
            figure = plot.with_variance_shares(figure, dataset)
        yield Chart(f"compared-{slot}", figure, caption, 285)
    if result.problems and not (result.scores and hiding.hides(context, hiding.FIT_NOTES)):
        yield text.stack(*map(text.notice, result.problems))
    ranged = {
        slot_key(slot, key): replace(control, key=slot_key(slot, key))
        for key, control in context.own_controls(own, dataset).items()
    }
    keys = [key for key in recipe.part(f"{slot}.") if recipe[key] or not _is_a_start(key)]
    if not dataset.can_have_own_slopes:
        keys = [key for key in keys if key != slot_key(slot, "prep.slopes")]
    controls = [ranged.get(key, recipe.controls[key]) for key in keys]
    shown, folded = data_form.fields(recipe, controls)
    sliders = [field for field in shown if field["kind"] == "slider"]
    main = [f for f in sliders if own.threshold is not None or f["key"] != f"{slot}.threshold"][:1]
    rest = [field for field in shown if field not in main] + folded
    yield form(*main, forms.fold("More settings", *rest))


def _is_a_start(key: str) -> bool:
    """Whether the setting holds starting values. Compare shows those only once they are set."""
    return key.partition(".")[2].startswith("start")


def _table(
    dataset: Dataset,
    metric: Metric | None,
    results: list[Result],
    folds: list[Folds | None] | None,
    in_place_of_folds: str,
) -> text.Html:
    task, scores = dataset.task, [result.scores or {} for result in results]
    columns: dict[str, list[Any]] = {"model": [result.name for result in results]}
    if metric is None:
        columns["clusters"] = [int(found["clusters"]) for found in scores]
        shown = {"silhouette": "silhouette", "adjusted_rand": "adjusted Rand index"}
    else:
        spreads = [
            verdicts.mean_and_spread(metric, one.score) if one else "undefined"
            for one in folds or ()
        ]
        validated = f"cross-validated {metric.name}"
        columns[validated] = spreads or [in_place_of_folds] * len(results)
        shown = {"train": "training", **({"test": "test"} if len(dataset.test) else {})}
    for key, name in shown.items():
        if key in scores[0]:
            columns[name] = [_written(metric, found, key) for found in scores]
    columns["fit (ms)"] = [show(1000 * result.fit_seconds, 2) for result in results]
    columns["predict (ms)"] = [show(1000 * result.predict_seconds, 2) for result in results]
    remark = f"Times are from one run, and predicting covers all {len(dataset):,} rows."
    if metric is not None:
        plain = next((one.baseline_score for one in folds or () if one), None)
        guess = "the commonest class" if task == "classify" else "the mean"
        baseline = {
            "model": verdicts.baseline_label(metric, guess),
            validated: "" if plain is None else verdicts.mean_and_spread(metric, plain),
            [*shown.values()][-1]: text.score(metric, scores[0]["baseline"]),
        }
        columns = {name: [*cells, baseline.get(name, "")] for name, cells in columns.items()}
        remark = (
            "Every model gets the same folds of the training rows; ± is one standard deviation "
            f"over them. {remark}"
        )
    return text.stack(text.table(columns), text.note(remark))
