"""Sharing and exporting: the link, the saved file, pictures, data and scripts."""

import streamlit as st

from pages.ui import components, forms, model_form, writing
from pages.ui.components import Spec
from pages.ui.stage import Stage
from pages.ui.visit import Visit
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment import downloads, link, saved, script
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.figures import text

WITH_DATA = Choice(
    "view.with-data",
    "Put your table in the saved file",
    "Anyone with the file can then read the table.",
    False,
)
LIBRARY = Choice(
    "view.library",
    "Python script for",
    "Either prints the scores above the plot.",
    script.OURS,
    options={script.OURS: "playground_core", script.SKLEARN: "scikit-learn"},
)


def copy_button(recipe: Recipe) -> Spec:
    return forms.button("Copy link", local="copyLink", link=link.write_link(recipe), primary=True)


def link_caveat(recipe: Recipe) -> Spec | None:
    if link.leaves_out_points(link.write_query(recipe)):
        return forms.note("The drawing is too large for a link. Save the experiment to keep it.")
    if recipe.source.is_file:
        return forms.note(
            "Your file never travels in a link: whoever opens it is asked for the same file."
        )
    return None


def download(label: str, name: str, make: object, mime: str = "text/csv") -> None:
    st.download_button(label, make, name, mime, on_click="ignore", size="small")  # type: ignore[arg-type]


def save_button(visit: Visit, recipe: Recipe) -> None:
    with_data = visit.chosen(WITH_DATA)
    download(
        "Save experiment",
        "experiment.json",
        lambda: saved.write_saved(recipe, with_data),
        "application/json",
    )


def panel(stage: Stage) -> None:
    recipe, fit = stage.recipe, stage.fit
    # What the class opens is the model's picture, not this panel.
    shared = recipe.changed({"panel": stage.visit.view.get("view.last-panel")})
    offered = model_form.offerable(stage.visit, recipe, stage.dataset)
    options = [[key, field["label"]] for key, field in offered.items()]
    chosen = [
        key for key in stage.visit.view.get("view.show", recipe["show"] or ()) if key in offered
    ]
    shared = shared.changed({"show": chosen or None, "lesson": None})
    only = {
        "kind": "checks",
        "key": "view.show",
        "label": "Show only these controls (tick none to show all)",
        "options": options,
        "value": chosen,
    }
    components.form(
        "share-form",
        forms.row(copy_button(shared), forms.button("Pin to compare", {"action": "pin"})),
        link_caveat(recipe),
        forms.fold("For a class: a question, and fewer controls", stage.setting("question"), only),
        forms.heading("Export"),
        None
        if st.session_state.get(components.STOCK_CHARTS)
        else forms.row(
            *(
                forms.button(
                    f"Plot as {kind.upper()}",
                    local="savePlot",
                    format=kind,
                    title=text.plot_text(fit.entry.label),
                )
                for kind in ("png", "svg")
            )
        ),
        stage.option(WITH_DATA)[1] if recipe.upload else None,
    )
    table = stage.visit.work.table(recipe)
    with st.container(horizontal=True):
        save_button(stage.visit, shared)
        download("Data as CSV", script.DATA_FILE, lambda: downloads.data_csv(stage.dataset))
        download(
            "Predictions as CSV",
            "predictions.csv",
            lambda: downloads.predictions_csv(fit, table, recipe.threshold, is_own=True),
        )
    _script(stage)


def _script(stage: Stage) -> None:
    library, field = stage.option(LIBRARY, kind="segments")
    components.form("script-form", field)
    code = script.write_script(stage.recipe, stage.fit, library)
    if code is None:
        reason = script.sklearn_obstacle(stage.recipe, stage.fit)
        writing.write(text.note(f"{reason} The playground_core script has no such limit."))
        return
    download("Download script", "experiment.py", code, "text/x-python")
    needs = []
    if library == script.OURS:
        needs.append("To run it, install the playground with “pip install .” in its folder.")
    if script.needs_data_file(stage.recipe, stage.fit, library):
        needs.append("It reads the file that “Data as CSV” gives: keep the two in one folder.")
    writing.write(*map(text.note, needs))
    st.code(code, "python")
