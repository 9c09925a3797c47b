"""The page for one task: controls, the plot with its scores, and a panel."""

import streamlit as st

from pages.ui import (
    canvas,
    data_form,
    lesson_card,
    model_form,
    page,
    panels,
    pointer,
    uploads,
)
from pages.ui.stage import Stage
from pages.ui.visit import Visit
from pages.ui.work import Progress
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.guess import settle_columns
from playground_core.lab.experiment.recipe import Recipe
from playground_core.refusal import Refusal

HANDLERS: dict[str, page.Handler] = {
    "hold": pointer.hold,
    "place": pointer.place_probe,
    "open-lesson": lesson_card.open_step,
}


def show(task: str) -> None:
    with page.opened(task, HANDLERS) as visit:
        recipe, progress = visit.recipe, Progress()
        dataset, problem = dataset_or_problem(visit, recipe)
        with st.container(key="workbench"):
            left, middle, right = (st.container(key=key) for key in ("controls", "plot", "panel"))
        # The plot goes first unless its controls are new: a slow fit must not keep those back.
        subject = task, recipe["data"], recipe["model"], recipe["lesson"], dataset is None
        controls_are_new, visit.controls_for = subject != visit.controls_for, subject
        if controls_are_new:
            with left:
                _controls(visit, recipe, dataset, problem)
        with middle:
            stage = _plot(visit, recipe, dataset, problem, progress)
        if not controls_are_new:
            with left:
                _controls(visit, recipe, dataset, problem)
        with right:
            if stage is None:
                panels.about.describe(recipe.entry)
            else:
                panels.show(stage)


def _plot(
    visit: Visit,
    recipe: Recipe,
    dataset: Dataset | None,
    problem: Refusal | None,
    progress: Progress,
) -> Stage | None:
    data_form.show_messages(visit, recipe["question"], problem)
    return None if dataset is None else canvas.show(visit, recipe, dataset, progress)


def dataset_or_problem(
    visit: Visit, recipe: Recipe, most_rows: int | None = None
) -> tuple[Dataset | None, Refusal | None]:
    try:
        settled, _ = settle_columns(recipe, visit.work.table(recipe))
        return visit.work.dataset(settled, most_rows), None
    except Refusal as error:
        return None, error


def _controls(
    visit: Visit, recipe: Recipe, dataset: Dataset | None, problem: Refusal | None
) -> None:
    in_lesson = lesson_card.show(visit, recipe)
    if recipe["show"] is None:
        data_form.show(visit, recipe)
        model_form.show(recipe, dataset)
        return
    model_form.show_chosen(visit, recipe, dataset, offer_all=not in_lesson)
    if problem and problem.key == "data.digest":
        uploads.file_box(visit)
