"""An experiment as a link."""

from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from playground_core.lab.catalogue.source import TASKS
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.settings import PAGES

VERSION = "1"
MOST_BYTES = 8000
# Room for the host and path in front of the query.
_ADDRESS_BYTES = 200
_LEFT_OUT = "left-out"
_MOST_NOTICES = 5


def write_query(recipe: Recipe) -> dict[str, str]:
    query = {"v": VERSION, **recipe.texts}
    for key in ("data.points", "data.read", "model.starts"):
        if query.get(key) == "":
            del query[key]
    if "data.points" in query and len(urlencode(query)) > MOST_BYTES - _ADDRESS_BYTES:
        query["data.points"] = _LEFT_OUT
    return query


def leaves_out_points(query: Mapping[str, str]) -> bool:
    return query.get("data.points") == _LEFT_OUT


def write_link(recipe: Recipe) -> str:
    return f"/{recipe.page}?{urlencode(write_query(recipe), safe=',')}"


def read_query(page: str, query: Mapping[str, str]) -> tuple[Recipe, list[str]]:
    """The experiment, and a notice for each value that fell back to its default."""
    given, notices = dict(query), []
    if given.pop("v", VERSION) != VERSION:
        notices.append(
            f"This link is not version {VERSION} (v), so it may come from a newer release. "
            "Check that the settings are those you expect."
        )
    if leaves_out_points(given):
        del given["data.points"]
        notices.append(
            "The drawn points (data.points) were too many for a link, and are missing here. "
            "Ask the sender for a saved file."
        )
    recipe, faults = Recipe.read(page, given)
    notices += [f"In the link, {fault} It was ignored." for fault in faults[:_MOST_NOTICES]]
    if len(faults) > _MOST_NOTICES:
        notices.append(f"{len(faults) - _MOST_NOTICES} more of its settings were ignored too.")
    return recipe, notices


def read_link(url: str) -> tuple[Recipe, list[str]]:
    path, _, pairs = url.strip().partition("#")[0].partition("?")
    query = dict(parse_qsl(pairs, keep_blank_values=True))
    page = path.rstrip("/").rpartition("/")[2]
    if page not in PAGES:
        page = pop_task(query) or "classify"
    return read_query(page, query)


def pop_task(query: dict[str, str]) -> str | None:
    """The task that a link to the Data page names."""
    return query.pop("task") if query.get("task") in TASKS else None
