"""Writes an experiment as a link, and reads it back."""

import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from playground_core.explanation.phrases import listed
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.catalogue.packing import pack, unpack
from playground_core.lab.experiment.recipe.migration import VERSION, upgrade
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import PAGES
from playground_core.lab.experiment.tables.upload import digest

MAX_BYTES = 8000
# Room for the host and path in front of the query.
_ADDRESS_BYTES = 200
_LONG_VALUE_BYTES = 150
_LEFT_OUT = "left-out"
_MAX_NOTICES = 5
# What mail, chat and advertising services add to a link on its way, and Streamlit's own keys.
_NOT_OURS = re.compile(
    r"(utm|mc|mkt|pk|mtm|oly|vero|hsa|li|ck|sc|ss|ref|share)_.*|_.*|.*(clid|braid|shid)|igsh|"
    r"embed(_options)?|ref|si|usp|trk|from|source|authuser|mibextid|isappinstalled|"
    r"x?sdata|ovuser|clickparams|reserved|or|ct|lor|pli|spm|s_cid",
    re.IGNORECASE,
)

Query = dict[str, str]
# How the page is shown, which is no part of the experiment.
PRESENT = Choice("present", "Present", "Large type and few controls, for a projector.", False)


def fit_query(recipe: Recipe) -> tuple[Query, Query]:
    """A query within the limit, and the settings that had to be left out of it."""
    query = {"v": str(VERSION), **recipe.texts}
    for key in ("data.points", "data.read", "model.starts", "model.starts_unplotted"):
        if query.get(key) == "":
            del query[key]
    if fits(query):
        return query, {}
    long = [key for key in query if len(urlencode({"": query[key]})) > _LONG_VALUE_BYTES]
    long.sort(key=lambda key: len(pack(query[key])), reverse=True)
    for count in range(len(long) + 1):
        omitted = {key: query[key] for key in long[:count]}
        # A drawing is packed already.
        packed = {key: query[key] for key in long[count:] if key != "data.points"}
        short = {key: text for key, text in query.items() if key not in packed}
        short |= dict.fromkeys(omitted, _LEFT_OUT)
        short |= {"packed": pack(packed)} if packed else {}
        short |= {"omitted": digest(urlencode(omitted).encode())} if omitted else {}
        if fits(short):
            break
    return short, omitted


def fits(query: Query) -> bool:
    limit = MAX_BYTES - _ADDRESS_BYTES
    # Quoting is slow, and at most trebles a byte.
    at_worst = 3 * len("".join([*query, *query.values()]).encode()) + 2 * len(query)
    return at_worst <= limit or len(urlencode(query, safe=",")) <= limit


def completed(query: Mapping[str, str], omitted: str) -> Query | None:
    """The query with its omitted settings restored. None if `omitted` holds other settings."""
    if digest(omitted.encode()) != query.get("omitted"):
        return None
    kept = {key: text for key, text in query.items() if key != "omitted"}
    return kept | dict(parse_qsl(omitted))


def write_link(recipe: Recipe) -> str:
    return f"/{recipe.page}?{urlencode(fit_query(recipe)[0], safe=',')}"


def read_query(page: str, query: Mapping[str, str]) -> tuple[Recipe, list[str]]:
    """The experiment, and a notice for each value that fell back to its default."""
    given, notices = _unpacked(query)
    given.pop(PRESENT.key, None)
    version = given.pop("v", str(VERSION))
    if version not in map(str, range(1, VERSION + 1)):
        version = str(VERSION)
        notices.append(
            f"This link is not version {VERSION} (v), so it may come from a newer release. "
            "Check that the settings are those you expect."
        )
    recipe, faults = Recipe.read(page, upgrade(page, given, int(version)))
    notices += [f"In the link, {fault} It was ignored." for fault in faults[:_MAX_NOTICES]]
    if len(faults) > _MAX_NOTICES:
        notices.append(f"{len(faults) - _MAX_NOTICES} more of its settings were ignored too.")
    return recipe, notices


def _unpacked(query: Mapping[str, str]) -> tuple[Query, list[str]]:
    given = {key: text for key, text in query.items() if not _NOT_OURS.fullmatch(key)}
    notices = []
    could_be_omitted = list(given) if given.pop("omitted", "") else ["data.points"]
    if omitted := [key for key in could_be_omitted if given.get(key) == _LEFT_OUT]:
        given = {key: text for key, text in given.items() if key not in omitted}
        notices.append(
            f"Part of this experiment ({listed(omitted, 5)}) was too large for a link, and is "
            "missing here. Ask the sender for a saved file."
        )
    if "packed" in given:
        try:
            given |= {key: "" + text for key, text in unpack(given.pop("packed")).items()}
        except (ValueError, TypeError, AttributeError):
            notices.append("The end of the link (packed) is cut off or damaged. It was ignored.")
    return given, notices


def split_link(url: str) -> tuple[str, Query]:
    """The last part of the path, and the query."""
    path, _, pairs = url.strip().partition("#")[0].partition("?")
    return path.rstrip("/").rpartition("/")[2], dict(parse_qsl(pairs, keep_blank_values=True))


def read_link(url: str) -> tuple[Recipe, list[str]]:
    page, query = split_link(url)
    if page not in PAGES:
        page = pop_task(query) or "classify"
    return read_query(page, query)


def pop_task(query: dict[str, str]) -> str | None:
    """The task that a link to the Data page names."""
    return query.pop("task") if query.get("task") in TASKS else None
