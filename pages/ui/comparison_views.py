"""The four views of the Compare page."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import streamlit as st

from pages.ui import components, data_form, forms, writing
from pages.ui.components import Spec
from pages.ui.panels.validation import mean_and_spread
from pages.ui.visit import Visit
from playground_core.arithmetic import show
from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.catalogue.sources import sources_for
from playground_core.lab.experiment.dataset import Dataset, build_dataset, load_table
from playground_core.lab.experiment.fit import Fit, fit_model
from playground_core.lab.experiment.recipe import FIT, Recipe
from playground_core.lab.experiment.scores import Folds, cross_validate, each, headline_scores
from playground_core.lab.experiment.settings import SLOTS, own_controls
from playground_core.lab.figures import plot, regions, text
from playground_core.lab.figures.overlays import View
from playground_core.lab.figures.palette import DOUBT
from playground_core.lab.figures.thumbnails import thumbnail, whole_scene
from playground_core.refusal import Refusal

_GALLERY_ROWS = 200
_MOST_IN_LEGEND = 6


@dataclass(frozen=True)
class Rival:
    """One model's results, or the reason that it has none."""

    name: str
    fit: Fit | None = None
    scores: dict[str, float] | None = None
    predict_seconds: float = 0.0
    problem: str = ""


def _name(recipe: Recipe) -> str:
    """The model, and those of its settings that are not the defaults."""
    changed = [
        f"{control.label} {forms.value_label(control, recipe[control.key])}"
        for control in own_controls(recipe.entry)
        if recipe[control.key] != control.default and control.applies(recipe.settings)
    ]
    return ", ".join([recipe.entry.label, *changed])


def _cached(visit: Visit, shelf: str, recipe: Recipe, dataset: Dataset, make: Any) -> Any:
    return visit.work.cached(shelf, (recipe.key(*FIT), len(dataset)), make, keep=len(SLOTS) + 1)


def _rivals(visit: Visit, recipe: Recipe, dataset: Dataset) -> dict[str, Rival]:
    def fitted(own: Recipe) -> Rival:
        try:
            fit = fit_model(own, dataset)
        except Refusal as error:
            return Rival(_name(own), problem=str(error))
        started = time.perf_counter()
        fit.respond(dataset.X)
        seconds = time.perf_counter() - started
        return Rival(_name(own), fit, headline_scores(fit), seconds)

    recipes = recipe.compared()
    found = each(
        list(recipes.values()),
        lambda own: _cached(visit, "rivals", own, dataset, lambda: fitted(own)),
    )
    return dict(zip(recipes, found, strict=True))


def _folds(visit: Visit, own: Recipe, dataset: Dataset) -> Folds | None:
    def run() -> Folds | None:
        try:
            return cross_validate(own, dataset)
        except Refusal:  # Too few rows for folds: the table says "undefined".
            return None

    return _cached(visit, "rival-folds", own, dataset, run)


def _small_plot(fit: Fit) -> Spec:
    scene = whole_scene(fit.dataset)
    layer = plot.model_layer(fit, scene, View(plain=True), plot.surface(fit, scene, 130))
    dots = plot.points(scene, fit)
    for trace in dots:
        trace["marker"] = trace["marker"] | {
            "size": 0.62 * trace["marker"]["size"],
            "showscale": False,
        }
    keyed = fit.dataset.task == "classify" and len(fit.labels) <= _MOST_IN_LEGEND
    found = plot.main_figure(scene, scene.window, replace(layer, over=[]), dots, showlegend=keyed)
    found["layout"]["font"]["size"] = found["layout"]["legend"]["font"]["size"] = 11
    found["layout"]["margin"] = dict.fromkeys("lrtb", 2)
    return found


def side_by_side(visit: Visit, recipe: Recipe, dataset: Dataset) -> None:
    recipes, rivals = recipe.compared(), _rivals(visit, recipe, dataset)
    with st.container(key="rivals"):
        for slot, rival in rivals.items():
            with st.container(key=f"rival-{slot}"):
                _card(visit, recipe, slot, rival, dataset)
    add = forms.button("Add a model", {"action": "add-rival"}, disabled=len(rivals) == len(SLOTS))
    components.form(
        "add-form",
        forms.row(
            add, forms.note("A new model starts as a copy of the last, to try another setting.")
        ),
    )
    working = {slot: rival for slot, rival in rivals.items() if rival.fit}
    if not working:
        return
    folds = None
    if dataset.task != "cluster" and not visit.dragging:
        folds = each(list(working), lambda slot: _folds(visit, recipes[slot], dataset))
    writing.write(_results(dataset, list(working.values()), folds), *map(text.note, dataset.notes))


def _card(visit: Visit, recipe: Recipe, slot: str, rival: Rival, dataset: Dataset) -> None:
    own = recipe.compared()[slot]
    picker = forms.field(
        recipe.controls[slot], recipe[slot], kind="select", bare=True, label=f"Model {slot[1:]}"
    )
    picker["options"] = picker["options"][1:]
    components.form(f"{slot}-picker", forms.row(picker, forms.setter("Remove", {slot: "none"})))
    if rival.fit is not None and rival.scores is not None and not dataset.is_text:
        key = (
            "silhouette" if dataset.task == "cluster" else "test" if len(dataset.test) else "train"
        )
        score = text.task_score(dataset.task, rival.scores[key])
        measure = {"classify": " accuracy", "regress": " R²", "cluster": ""}[dataset.task]
        scored = f"{key.replace('train', 'training')}{measure}"
        caption = f"{rival.name}: {scored} {score}"
        figure = _cached(visit, "rival-plots", own, dataset, lambda: _small_plot(rival.fit))
        writing.write(text.paragraph(text.tag("b", score), f" {scored}"))
        components.chart(f"rival-{slot}", figure, caption, 285)
    if problems := [rival.problem] if rival.problem else list(rival.fit.notes if rival.fit else ()):
        writing.write(*map(text.notice, problems))
    controls = [
        recipe.controls[key] for key in recipe.part(f"{slot}.") if not key.endswith(".starts")
    ]
    shown, folded = data_form.fields(recipe, controls)
    main = [field for field in shown if field["kind"] == "slider"][:1]
    rest = [field for field in shown if field not in main] + folded
    components.form(f"{slot}-form", *main, forms.fold("More settings", *rest))


def _results(dataset: Dataset, rivals: list[Rival], folds: list[Folds | None] | None) -> text.Html:
    task, scores = dataset.task, [rival.scores or {} for rival in rivals]
    columns: dict[str, list[Any]] = {"model": [rival.name for rival in rivals]}
    if task == "cluster":
        columns["clusters"] = [int(found["clusters"]) for found in scores]
        shown = {"silhouette": "silhouette", "adjusted_rand": "adjusted Rand index"}
    else:
        measure = "accuracy" if task == "classify" else "R²"
        waiting = ["…"] * len(rivals)
        spreads = [
            mean_and_spread(task, one.held_out) if one else "undefined" for one in folds or ()
        ]
        columns[f"cross-validated {measure}"] = spreads or waiting
        shown = {"train": "training", **({"test": "test"} if len(dataset.test) else {})}
    for key, name in shown.items():
        if key in scores[0]:
            columns[name] = [text.task_score(task, found[key]) for found in scores]
    columns["fit (ms)"] = [show(1000 * rival.fit.seconds, 2) for rival in rivals if rival.fit]
    columns["predict (ms)"] = [show(1000 * rival.predict_seconds, 2) for rival in rivals]
    remark = f"Times are of one run, and predicting covers all {len(dataset):,} rows."
    if task != "cluster":
        plain = next((one.baseline for one in folds or () if one), None)
        baseline = ["Baseline: the commonest class" if task == "classify" else "Baseline: the mean"]
        baseline += [
            "" if plain is None else mean_and_spread(task, plain),
            *[""] * (len(shown) - 1),
        ]
        baseline += [text.task_score(task, scores[0]["baseline"]), "", ""]
        columns = {
            name: [*cells, last]
            for (name, cells), last in zip(columns.items(), baseline, strict=True)
        }
        remark = (
            "Every model gets the same folds of the training rows; ± is one standard deviation "
            f"over them. {remark}"
        )
    return text.stack(text.table(columns), text.note(remark))


def disagreement(visit: Visit, recipe: Recipe, dataset: Dataset) -> None:
    rivals = {slot: rival for slot, rival in _rivals(visit, recipe, dataset).items() if rival.fit}
    if dataset.task == "cluster" or dataset.is_text:
        raise Refusal(
            "This map needs two plotted columns and a target: clusters have no names to compare."
        )
    if len(rivals) < 2:
        raise Refusal("Add at least two models that fit this data, under “Side by side”.")
    names = {slot: rival.name for slot, rival in rivals.items()}
    controls = [
        Choice(f"view.rival-{at}", label, "One of the two models.", default, options=names)
        for at, (label, default) in enumerate(
            zip(("Solid line", "Dashed line"), names, strict=False)
        )
    ]
    components.form(
        "pair-form", forms.row(*(forms.field(c, visit.chosen(c), kind="select") for c in controls))
    )
    fits = [fit for control in controls if (fit := rivals[visit.chosen(control)].fit)]
    scene = whole_scene(dataset)
    layer, verdict = _differences(fits, scene)
    writing.write(text.paragraph(verdict))
    figure = plot.main_figure(scene, scene.window, layer, plot.points(scene, fits[0]))
    components.chart("rival-map", figure, verdict, "max(30rem, calc(100vh - 14rem))")


def _differences(fits: list[Fit], scene: plot.Scene) -> tuple[plot.Layer, str]:
    count = min(len(scene.grid(fit)[0]) for fit in fits) if not scene.is_curve else 0
    surfaces = [plot.surface(fit, scene, count) for fit in fits]
    xs, ys, _ = surfaces[0]
    lines = []
    for fit, found, dash in zip(fits, surfaces, ("solid", "dash"), strict=True):
        if scene.is_curve or fit.dataset.task == "classify":
            main = plot.model_layer(fit, scene, View(plain=True), found).under[-1]
            lines.append(main | {"line": main["line"] | {"dash": dash}, "showlegend": False})
    first, second = (fit.decide(fit.responses) for fit in fits)
    if fits[0].dataset.task == "classify":
        maps = [
            fit.decide(found[2].reshape(-1, *found[2].shape[2:]))
            for fit, found in zip(fits, surfaces, strict=True)
        ]
        shade = 0.55 * (maps[0] != maps[1]).reshape(len(ys), len(xs))
        differing = np.count_nonzero(first != second)
        verdict = (
            f"They disagree in the purple area, and on {differing:,} of the {len(first):,} rows."
        )
    else:
        verdict = (
            f"On the rows, their predictions are {show(np.abs(first - second).mean(), 3)} apart "
            "on average."
        )
        if scene.is_curve:
            return plot.Layer(under=lines), verdict
        gap = np.abs(surfaces[0][2] - surfaces[1][2])
        shade = gap / (gap.max() or 1)
        verdict += f" The deepest purple is a gap of {show(gap.max(), 3)}."
    return plot.Layer([regions.placed(regions.shade_picture(shade, DOUBT), xs, ys)], lines), verdict


def gallery(visit: Visit, recipe: Recipe, dataset: Dataset) -> None:
    """The chosen models on every generated shape, each at its own defaults."""
    sources = [
        source for source in sources_for(recipe.task).values() if source.maker and source.window
    ]
    recipes = list(recipe.compared().values())
    if not recipes:
        raise Refusal("Add a model under “Side by side”.")
    key = "silhouette" if recipe.task == "cluster" else "test"

    def cell(own: Recipe, source: str) -> text.Html:
        own = own.changed(
            {
                "data": source,
                "data.n_samples": _GALLERY_ROWS,
                "prep.scaling": recipe["prep.scaling"],
            },
            ("data.", "split."),
        )
        try:
            fit = fit_model(own, build_dataset(own, load_table(own)))
        except Refusal:
            return text.note("Can't take this data")
        scores = headline_scores(fit)
        score = text.task_score(recipe.task, scores.get("adjusted_rand", scores[key]))
        picture = text.tag(
            "img",
            src=thumbnail(fit.dataset, fit, (150, 115), 1.4),
            alt=f"{_name(own)} on {own.source.label}",
        )
        return text.Html(picture + score)

    def row(own: Recipe) -> list[text.Html]:
        key = own.key("model", "prep.")
        return visit.work.cached(
            "gallery", key, lambda: each(sources, lambda source: cell(own, source.id)), len(SLOTS)
        )

    cells = each(recipes, row)
    columns: dict[str, Any] = {"": list(map(_name, recipes))}
    columns |= {source.label: [found[at] for found in cells] for at, source in enumerate(sources)}
    measure = {"classify": "test accuracy", "regress": "test R²", "cluster": "adjusted Rand index"}[
        recipe.task
    ]
    writing.write(
        text.table(columns, kind="pg-gallery"),
        text.note(f"Under each picture is its {measure}, on {_GALLERY_ROWS} generated rows."),
    )


def algorithms(visit: Visit, recipe: Recipe, dataset: Dataset) -> None:
    entries = [
        entry for task in ("classify", "regress", "cluster") for entry in models_for(task).values()
    ]
    abouts = [entry.about for entry in entries]
    columns = {
        "algorithm": [entry.label for entry in entries],
        "task": [entry.task for entry in entries],
        "shape it draws": [about.shape for about in abouts],
        "cost to train": [about.training_cost for about in abouts],
        "cost to predict": [about.prediction_cost for about in abouts],
        "needs scaling": ["Yes" if entry.needs_scaling else "No" for entry in entries],
        "easy to read": [about.readable for about in abouts],
        "kind": [about.kind for about in abouts],
    }
    writing.write(
        text.table(columns, kind="pg-long"),
        text.note(
            "n is the number of rows, d of features, and k of clusters. A generative model "
            "learns what each class looks like; a discriminative one learns only the answer."
        ),
    )
