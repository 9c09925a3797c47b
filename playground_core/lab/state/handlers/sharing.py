"""The experiment as others are to get it: in a link, on the wall, or as a lesson's step."""

from collections.abc import Collection
from dataclasses import replace

from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.state import LAST_PANEL, TICKS, State
from playground_core.lab.state.tables import Tables


def for_others(state: State, offered: Collection[str]) -> dict[str, object]:
    """What was ticked, which leaves the sender's own view alone, and the panel before Share.

    A tick counts only while its control is among those `offered`, as the class could not get it.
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
    changes = for_others(state, offered)
    return state.recipe.changed(changes | {"lesson": None}) if changes else state.recipe


def present(state: State, event: events.Present, tables: Tables) -> State:
    """The class sees on the wall what it would see in the link."""
    changes = for_others(state, event.offered) if event.on else {}
    return change(replace(state, is_presenting=bool(event.on)), changes, tables)
