"""The controls that choose and shape the data."""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st

from pages.ui import components, forms, uploads, writing
from pages.ui.components import Spec
from pages.ui.visit import Offer, Visit
from playground_core.lab.catalogue.controls import Control
from playground_core.lab.catalogue.sources import sources_for
from playground_core.lab.experiment import guess
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.table import Table
from playground_core.lab.figures import text
from playground_core.lab.figures.thumbnails import source_thumbnail
from playground_core.refusal import Refusal


def fields(recipe: Recipe, controls: Iterable[Control]) -> tuple[list[Spec], list[Spec]]:
    """The fields of those controls that matter just now: those in view, and those folded away."""
    groups: tuple[list[Spec], list[Spec]] = [], []
    for control in controls:
        if control.applies(recipe.settings):
            groups[control.folded].append(forms.field(control, recipe[control.key]))
    return groups


def source_picker(visit: Visit, recipe: Recipe) -> list[Spec]:
    sources = sources_for(recipe.task).values()
    shapes = [source for source in sources if source.maker and source.window]
    tiles = [
        [source.id, source.label, {"image": source_thumbnail(recipe.task, source.id)}]
        for source in shapes
    ]
    tables = {source.id: source.label for source in sources if source not in shapes}
    if visit.upload is not None:
        tables["upload"] = text.shorten(visit.upload.name, 40)
    elif not recipe.source.is_file:
        del tables["upload"]
    shown = {"key": "data", "value": recipe["data"], "bare": True}
    return [
        {"kind": "tiles", "label": "Generated data", "options": tiles, **shown},
        forms.choice(
            label="Table", options=tables, prompt="Real tables, or draw your own…", **shown
        ),
    ]


def column_fields(visit: Visit, recipe: Recipe) -> tuple[list[Spec], list[Spec]]:
    """The choice of target and features, for data that has columns to choose from."""
    if recipe.source.maker:
        return [], []
    try:
        table = visit.work.table(recipe)
    except Refusal:
        return [], []
    able = visit.work.cached("targets", (table, recipe.task), lambda: _targets(table, recipe.task))
    targets = dict.fromkeys([*able, *filter(None, [recipe["data.target"]])])
    features = [name for name in table.by_name if name != recipe["data.target"]]

    def menu(key: str, names: Iterable[str], blank: str = "", **looks: str) -> Spec:
        options = [["", blank]] * bool(blank) + [[name, text.shorten(name, 60)] for name in names]
        return forms.field(
            recipe.controls[key], recipe[key], kind="select", options=options, **looks
        )

    if recipe.task == "cluster":
        truth = {"label": "True labels", "help": "Known groups to check the clusters against."}
        shown, folded = [], [menu("data.target", targets, "None", **truth)]
    else:
        shown, folded = [menu("data.target", targets)], []
    across = table.by_name.get(recipe["data.x"])
    if across is not None and across.is_text and recipe.task == "classify":
        words = {"label": "Text", "help": "The column whose words the model reads."}
        return [*shown, menu("data.x", features, **words)], folded
    shown.append(menu("data.x", features))
    shown.append(menu("data.y", features, "The target" * (recipe.task == "regress")))
    spare = [name for name in features if name not in (recipe["data.x"], recipe["data.y"])]
    if spare:
        chosen = list(recipe["data.extra"] or ())
        options = [[name, text.shorten(name, 40)] for name in spare]
        folded.append(
            forms.field(recipe.controls["data.extra"], "", kind="checks", options=options)
            | {"value": chosen}
        )
        useful = [name for name in spare if guess.is_usable(table[name])]
        folded.append(
            forms.row(
                forms.setter(
                    "Use all", {"data.extra": useful}, help="All but identifiers and free text."
                ),
                forms.setter("Plotted only", {"data.extra": []}),
            )
            or {}
        )
    return shown, [*folded, forms.field(recipe.controls["data.gaps"], recipe["data.gaps"])]


def _targets(table: Table, task: str) -> list[str]:
    able = {column.name for column in guess.targets(table, task)}
    return [name for name in table.by_name if name in able]


def data_fields(
    visit: Visit, recipe: Recipe, columns: bool = True
) -> tuple[list[Spec], list[Spec]]:
    keys = [control.key for control in recipe.source.controls] + list(recipe.part("split."))
    controls = [recipe.controls[key] for key in keys]
    if recipe.source.is_drawn:  # Its one way to get test rows shouldn't be hidden.
        controls = [replace(c, folded=c.key != "split.test_size") for c in controls]
    shown, folded = fields(recipe, controls)
    roles, more_roles = column_fields(visit, recipe) if columns else ([], [])
    if recipe.source.is_drawn and len(roles) + len(more_roles) <= 4:
        roles, more_roles = [], roles + more_roles
    return roles + shown, more_roles + folded


def show(visit: Visit, recipe: Recipe, *first: Spec, columns: bool = True) -> None:
    components.form("source-form", *first, forms.heading("Data"), *source_picker(visit, recipe))
    uploads.file_box(visit)
    shown, folded = data_fields(visit, recipe, columns)
    components.form("data-form", *shown, forms.fold("More data settings", *folded))


def show_messages(visit: Visit, question: str | None = "", problem: Refusal | None = None) -> None:
    """What went wrong, a lecturer's question, and the ways on from a refused file."""
    warnings = [*visit.notices, *filter(None, [str(problem or "")])]
    if (offer := visit.offer) is not None:
        warnings.append(f"{offer.name} was not used. {offer.problem}")
    # Always a container, so that what follows keeps its place on the page and is not rebuilt.
    with st.container():
        if warnings or question:
            writing.write(
                *map(text.notice, warnings), text.notice(question, "info") if question else None
            )
        if offer is not None:
            components.form("offer-form", _ways_on(visit, offer))


def _ways_on(visit: Visit, offer: Offer) -> Spec | None:
    tasks = uploads.other_tasks(visit, offer.upload) if offer.upload else []
    ways = [
        forms.button(
            f"Open it in {task.capitalize()}",
            {"action": "go", "page": task},
            primary=task == tasks[0],
        )
        for task in tasks
    ]
    if visit.page != "data":
        ways.append(forms.button("Change how it is read", {"action": "go", "page": "data"}))
    return forms.row(*ways, forms.button("Dismiss", {"action": "dismiss"}))
