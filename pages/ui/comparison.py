"""Several models side by side, on the same data and the same folds."""

import streamlit as st

from pages.ui import changes, comparison_views, components, data_form, forms, page, writing
from pages.ui.panels import share
from pages.ui.visit import Visit
from pages.ui.work import Progress
from pages.ui.workbench import dataset_or_problem
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.refusal import Refusal

VIEWS = {
    "models": ("Side by side", comparison_views.side_by_side),
    "disagreement": ("Where two disagree", comparison_views.disagreement),
    "gallery": ("Gallery", comparison_views.gallery),
    "algorithms": ("The algorithms", comparison_views.algorithms),
}


def _change_task(visit: Visit, task: str) -> None:
    task = visit.recipe.controls["task"].parse(task)
    visit.recipe = changes.share_data(visit.recipe, visit.recipe_for(visit.task))
    visit.task = task
    visit.recipe = changes.share_data(visit.recipe_for(task), visit.recipe)


def show() -> None:
    with page.opened("compare", {"task": _change_task}) as visit:
        recipe, progress = visit.recipe, Progress()
        with st.container(key="two-columns"):
            left, right = st.container(key="controls"), st.container(key="panel")
        most_rows = min(
            (rival.entry.most_rows for rival in recipe.compared().values()), default=5000
        )
        dataset, problem = dataset_or_problem(visit, recipe, most_rows)
        with left:
            data_form.show(
                visit, recipe, forms.field(recipe.controls["task"], recipe.task, bare=True)
            )
            _shared_controls(recipe, dataset is not None and dataset.is_text)
            share.save_button(visit, recipe)
        with right:
            opened = recipe["panel"] if recipe["panel"] in VIEWS else "models"
            labels = {id: label for id, (label, _) in VIEWS.items()}
            components.form(
                "compare-views",
                forms.row(forms.choice("panel", "View", labels, opened, "tabs", bare=True)),
            )
            data_form.show_messages(visit, recipe["question"], problem)
            try:
                with progress("Fitting"):
                    if dataset is not None:
                        VIEWS[opened][1](visit, recipe, dataset)
            except Refusal as error:
                writing.write(text.notice(str(error)))


def _shared_controls(recipe: Recipe, is_text: bool) -> None:
    keys = ("prep.text", "prep.max_features") if is_text else ("prep.scaling",)
    name = recipe.upload.name if recipe.upload else recipe.source.label
    scaling = forms.value_label(recipe.controls["prep.scaling"], recipe["prep.scaling"])
    caption = f"Data: {text.shorten(name, 60)}. Scaling: {scaling.lower()}."
    components.form(
        "model-form",
        forms.heading("For every model"),
        *(forms.field(recipe.controls[key], recipe[key]) for key in keys),
        forms.heading("Share"),
        forms.field(recipe.controls["question"], recipe["question"]),
        forms.row(
            share.copy_button(recipe),
            forms.button(
                "Slide as PNG",
                local="saveSlide",
                help="The plots on this page, side by side.",
                caption=caption,
            ),
        ),
        share.link_caveat(recipe),
    )
