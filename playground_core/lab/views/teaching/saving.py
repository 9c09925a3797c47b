"""The fields and buttons that share an experiment as a link or a saved file."""

from collections.abc import Mapping
from dataclasses import replace

from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.recipe import link, saved
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state.handlers import sharing
from playground_core.lab.state.state import TICKS
from playground_core.lab.views import forms, hiding
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls import model_form
from playground_core.resources import budget

FILE_NAME = "experiment.json"
WITH_DATA = Choice(
    "own.with-data",
    "Put your table in the saved file or notebook",
    "Anyone with the file can then read the table.",
    False,
)


def offered_controls(context: Context) -> dict[str, str]:
    """The label of each control that can be ticked under "For a class", by its key."""
    if context.state.page != context.state.task:
        return {}
    return model_form.choosable(context, context.dataset_or_problem()[0])


def shared_recipe(context: Context) -> Recipe:
    has_ticks = context.state.choices.get(TICKS["show"])
    recipe = sharing.shared_recipe(context.state, offered_controls(context) if has_ticks else ())
    return replace(recipe, upload=context.recipe.upload)


def class_fold(context: Context, panels: Mapping[str, str]) -> Spec | None:
    shared, controls = shared_recipe(context), offered_controls(context)
    hideable = hiding.PARTS | dict(panels)
    # What was hidden for another model or page stays hidden, so it stays in the list.
    hideable |= {
        id: f"{text.shorten(id, 40)} (not in this view)"
        for id in shared["hide"] or ()
        if id not in hideable
    }
    return forms.fold(
        "For a class",
        context.setting("question"),
        _ticks(shared, "show", "Show only these controls", controls) if controls else None,
        _ticks(shared, "hide", "Hide until Reveal", hideable),
    )


def _ticks(shared: Recipe, key: str, label: str, options: Mapping[str, str]) -> Spec | None:
    """A long list of tick boxes, folded away unless one is ticked."""
    ticked = list(shared[key] or ())
    boxes = forms.choice(TICKS[key], label, options, ticked, "checks", bare=True)
    return forms.fold(label, boxes, open=bool(ticked))


def copy_button(context: Context) -> Spec:
    address = link.write_link(shared_recipe(context))
    return forms.button("Copy link", local="copyLink", link=address, primary=True)


def embed_fold(context: Context) -> Spec | None:
    address = link.write_link(shared_recipe(context))
    return forms.fold(
        "Embed in a page",
        {"kind": "embed", "label": "HTML for a course page or a slide", "link": address},
        forms.row(forms.button("Copy iframe", local="copyIframe", link=address)),
    )


def link_caveat(context: Context) -> Spec | None:
    if link.fit_query(shared_recipe(context))[1]:
        return forms.note("The link can't hold all of this. Save the experiment to pass it on.")
    if context.recipe.source.is_file:
        return forms.note(
            "Your file is never put in a link: whoever opens it is asked for the same file. The "
            "link holds its column names, the class and category names that you chose, and "
            "whatever you typed or drew."
        )
    return None


def fields(context: Context) -> list[Spec | None]:
    """The Save button and, for an uploaded table, the question of whether to include it."""
    question = context.option(WITH_DATA)[1] if context.recipe.upload else None
    return [question, forms.download("Save experiment", FILE_NAME)]


def saved_file(context: Context) -> str:
    return saved.write_saved(shared_recipe(context), includes_upload(context))


def includes_upload(context: Context) -> bool:
    """Whether the user wants their table in the file. If so, this reserves the memory for it."""
    if context.chosen(WITH_DATA) and (upload := context.recipe.upload):
        budget.reserve(5 * len(upload.raw), "Save it without the table.")
        return True
    return False
