"""The Data page: see how a table was read, choose its columns, type one, or predict another."""

import streamlit as st

from pages.ui import changes, components, data_form, forms, page, writing
from pages.ui.data import columns, editor, predict, reading, typed_cells
from pages.ui.visit import Visit
from pages.ui.work import Progress
from pages.ui.workbench import dataset_or_problem
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.settings import TASK
from playground_core.lab.figures import text
from playground_core.refusal import Refusal

_VIEWS = {
    "table": ("Table", reading.show),
    "columns": ("Best columns", columns.show),
    "type": ("Type by hand", editor.show),
    "paste": ("Paste", reading.paste_box),
    "predict": ("Predict", predict.show),
}
_VIEW = Choice(
    "view.data", "View", "", "table", options={id: view[0] for id, view in _VIEWS.items()}
)


def _change_task(visit: Visit, task: str) -> None:
    visit.task = TASK.parse(task)
    changes.take_up_travelling_data(visit)


_HANDLERS: dict[str, page.Handler] = {
    "task": _change_task,
    "read": reading.overrule,
    "pair": columns.choose,
    **typed_cells.HANDLERS,
}


def show() -> None:
    with page.opened("data", _HANDLERS) as visit:
        recipe, progress = visit.recipe, Progress()
        dataset, problem = dataset_or_problem(visit, recipe)
        with st.container(key="two-columns"):
            left, right = st.container(key="controls"), st.container(key="panel")
        with left:
            data_form.show(visit, recipe, forms.field(TASK, recipe.task, bare=True))
        with right:
            opened = visit.chosen(_VIEW)
            if _VIEW.key not in visit.view and recipe.source.is_drawn and not visit.offer:
                opened = "type"
            onward = forms.button(
                f"Open in {recipe.task.capitalize()}",
                {"action": "go", "page": recipe.task},
                primary=True,
            )
            components.form(
                "views", forms.row(forms.field(_VIEW, opened, kind="tabs", bare=True), onward)
            )
            data_form.show_messages(visit, problem=problem)
            try:
                with progress("Working"):
                    _VIEWS[opened][1](visit, recipe, dataset)
            except Refusal as error:
                if str(error) != str(problem):
                    writing.write(text.notice(str(error)))
