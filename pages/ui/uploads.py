"""Taking in a file: a table, or a saved experiment."""

from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.ui import changes, janitor
from pages.ui.visit import Offer, Visit
from playground_core.lab.catalogue.source import TASKS
from playground_core.lab.experiment import saved
from playground_core.lab.experiment.dataset import build_dataset, load_table
from playground_core.lab.experiment.guess import likely_task, settle_columns
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.upload import Upload, digest, parse_overrides
from playground_core.refusal import Refusal

_LARGE_BYTES = 1_000_000


def file_box(visit: Visit) -> None:
    st.container(key="file-box").file_uploader(
        "Upload a table or a saved experiment",
        key=_box_key(visit),
        label_visibility="collapsed",
    )


def _box_key(visit: Visit) -> str:
    # A new key empties the box, so that the same file can be dropped again.
    return f"file-{visit.files_taken}"


def collect(visit: Visit, dropped: Any) -> None:
    visit.files_taken += 1
    visit.notices = []
    try:
        janitor.check_room(visit, dropped.size)
        with janitor.reading:
            take_file(visit, dropped.name, dropped.getvalue())
    except Refusal as error:
        visit.notices.append(f"{dropped.name} was not used. {error}")
    janitor.watch(visit)
    # Streamlit would keep every file of the visit in memory until the visitor leaves.
    if (context := get_script_run_ctx()) and hasattr(context.uploaded_file_mgr, "remove_file"):
        context.uploaded_file_mgr.remove_file(context.session_id, dropped.file_id)
    if dropped.size > _LARGE_BYTES:
        janitor.give_back_memory()


def dropped_file(visit: Visit) -> Any:
    return st.session_state.get(_box_key(visit))


def take_file(visit: Visit, name: str, raw: bytes) -> None:
    if saved.is_saved(raw):
        _open_saved(visit, raw)
        return
    recipe = visit.recipe
    awaited = recipe.get("data.digest") if recipe.upload is None else None
    if awaited == digest(raw):
        try:
            _keep(visit, Upload.read(name, raw, parse_overrides(recipe["data.read"])))
            visit.recipe = changes.with_file(visit, recipe)
        except Refusal as error:
            visit.offer = Offer(name, raw, {}, str(error))
        return
    read_file(visit, name, raw, {})
    if awaited and visit.offer is None:
        visit.notices.append(
            "This is not the file that the link was made with, so it starts afresh."
        )


def read_file(visit: Visit, name: str, raw: bytes, overrides: dict[str, Any]) -> None:
    """Use the file if it can be read and suits the task. If not, the data in use stays."""
    try:
        upload = Upload.read(name, raw, overrides)
    except Refusal as error:
        visit.offer = Offer(name, raw, overrides, str(error))
        return
    is_new = visit.upload is None or visit.upload.digest != upload.digest
    # The Data page belongs to no task, so there the table chooses its own.
    guesses = is_new and visit.page == "data"
    use_upload(visit, upload, likely_task(upload.table) if guesses else visit.recipe_page)


def use_upload(visit: Visit, upload: Upload, page: str) -> None:
    before = visit.recipe_for(page)
    if before.upload is not None and before.upload.digest == upload.digest:
        recipe = before.using(upload)  # Read again another way: keep the columns that remain.
    else:
        recipe = changes.with_source(visit, before, "upload")
        recipe = changes.afresh(recipe, upload)
    try:
        recipe = suited(recipe)
    except Refusal as error:
        visit.offer = Offer(upload.name, upload.raw, dict(upload.overrides), str(error), upload)
        return
    _keep(visit, upload)
    visit.recipe, visit.task = recipe, recipe.task
    changes.took_new_data(visit)
    if not any(column.is_number or column.is_text for column in upload.table):
        visit.notices.append(
            "No column of this file holds numbers, so its categories are drawn as a grid of cells. "
            "If some should be numbers, set their type on the Data page."
        )


def suited(recipe: Recipe) -> Recipe:
    """The recipe with its columns chosen. A Refusal says why the table doesn't suit it."""
    table = load_table(recipe)
    settled, _ = settle_columns(recipe, table)
    if not len(build_dataset(settled, table, 1000)):
        raise Refusal("Every row has a gap in the columns that could be plotted.")
    return settled


def other_tasks(visit: Visit, upload: Upload) -> list[str]:
    """The tasks that could use a table which this one can't."""

    def suits(task: str) -> bool:
        try:
            return bool(suited(Recipe.read(task, {"data": "upload"})[0].using(upload)))
        except Refusal:
            return False

    def likeliest_first() -> list[str]:
        return list(filter(suits, dict.fromkeys([likely_task(upload.table), *TASKS])))

    return visit.work.cached("other-tasks", upload, likeliest_first)


def _keep(visit: Visit, upload: Upload) -> None:
    """Make this the visitor's one file, and let go of all that held the last."""
    visit.upload, visit.offer = upload, None
    visit.work.forget()
    for task in TASKS:
        visit.remembered.pop((task, "data", "upload"), None)
        visit.undo[task].clear()
        visit.redo[task].clear()
    for page, recipe in list(visit.recipes.items()):
        if recipe.upload is not None:
            visit.recipes[page] = changes.afresh(recipe, upload)


def _open_saved(visit: Visit, raw: bytes) -> None:
    try:
        recipe = saved.read_saved(raw)
    except Refusal as error:
        visit.notices.append(str(error))
        return
    if recipe.upload is not None:
        _keep(visit, recipe.upload)
    visit.recipe, visit.task = changes.with_file(visit, recipe), recipe.task
    visit.recipe = changes.share_data(visit.recipes[recipe.page], visit.recipe_for(recipe.task))
    visit.travelling.clear()
    visit.view, visit.destination = {}, recipe.page
