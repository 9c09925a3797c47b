"""The experiment as others are to get it: in a link, on the wall, or as a lesson's step."""

from dataclasses import replace

from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.state import events
from playground_core.lab.state.changes import change
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables


def for_others(state: State) -> dict[str, object]:
    """What was ticked, which leaves the sender's own view alone, and the panel before Share."""
    recipe, choices = state.recipe, state.choices
    if state.page == "compare":
        return {"hide": choices.get("own.hide", state.withheld) or None}
    if recipe["panel"] != "share" or state.page == "data":
        return {}
    ticked = {key: choices.get(f"own.{key}", recipe[key]) or None for key in ("show", "hide")}
    return {"panel": choices.get("own.last-panel"), **ticked}


def shared_recipe(state: State) -> Recipe:
    changes = for_others(state)
    return state.recipe.changed(changes | {"lesson": None}) if changes else state.recipe


def present(state: State, event: events.Present, tables: Tables) -> State:
    """The class sees on the wall what it would see in the link."""
    changes = for_others(state) if event.on else {}
    return change(replace(state, is_presenting=bool(event.on)), changes, tables)
