"""The experiment as others will see it: in a link, in a presentation or as a lesson's step."""

from collections.abc import Collection
from dataclasses import replace

from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.state import ADDRESS, LAST_PANEL, TICKS, State
from playground_core.lab.state.tables import Tables


def class_settings(state: State, offered: Collection[str]) -> dict[str, object]:
    """The settings for the class: what to show and hide, and the panel that was open before Share.

    A ticked control counts only if it is in `offered`, as the class could not use any other.
    """
    recipe, choices = state.recipe, state.choices
    hidden = choices.get(TICKS["hide"], state.withheld) or None
    if state.page == "compare":
        return {"hide": hidden}
    if recipe["panel"] != "share" or state.page == "data":
        return {}
    shown = recipe["show"]
    if TICKS["show"] in choices:
        shown = [key for key in choices[TICKS["show"]] if key in offered]
    return {"panel": choices.get(LAST_PANEL), "show": shown or None, "hide": hidden}


def shared_recipe(state: State, offered: Collection[str]) -> Recipe:
    changes = class_settings(state, offered)
    return state.recipe.changed(changes | {"lesson": None}) if changes else state.recipe


def download(state: State, event: events.Download, tables: Tables) -> State:
    state = replace(state, stopped=())  # The file may need a result that was stopped.
    return state.with_choices({ADDRESS: event.site.rstrip("/")}) if event.site else state


def present(state: State, event: events.Present, tables: Tables) -> State:
    """Start or stop presenting. The presentation shows what the class link would show."""
    changes = class_settings(state, event.offered) if event.on else {}
    return change(replace(state, is_presenting=bool(event.on)), changes, tables)
