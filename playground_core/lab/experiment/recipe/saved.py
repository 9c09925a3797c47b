"""Writes an experiment as a JSON file, and reads it back."""

import base64
import json
import re

from playground_core.lab.experiment.recipe.migration import VERSION, upgrade
from playground_core.lab.experiment.recipe.old_columns import with_file
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import PAGES
from playground_core.lab.experiment.tables.upload import digest
from playground_core.resources import budget
from playground_core.validation.refusal import Refusal

FORMAT = "classical-ml-playground"
# A 50 MB table in base 64, and room for the settings.
MAX_BYTES = 72_000_000
_UNTOUCHED = "Nothing was changed."
_NAMES_FORMAT = re.compile(rb'"format"\s*:\s*"%b"' % FORMAT.encode())
_NEXT_RECORD = re.compile(rb"\}[ \t\r]*+\n\s*+\{")  # as in JSON Lines


def write_saved(recipe: Recipe, include_data: bool = False) -> str:
    content = {"format": FORMAT, "version": VERSION, "page": recipe.page, "settings": recipe.texts}
    if include_data and recipe.source.is_file and recipe.upload:
        encoded = base64.b64encode(recipe.upload.raw).decode()
        content["file"] = {"name": recipe.upload.name, "base64": encoded}
    return json.dumps(content, indent=2)


def is_saved(raw: bytes) -> bool:
    """Whether it is one JSON object that names our format. Any other JSON may be a table."""
    is_object = raw[:100].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")
    return is_object and bool(_NAMES_FORMAT.search(raw)) and not _NEXT_RECORD.search(raw)


def read_saved(raw: bytes) -> Recipe:
    """The whole experiment, or a Refusal: a file is never half opened."""
    if len(raw) > MAX_BYTES:
        raise Refusal(f"A saved experiment is at most {MAX_BYTES // 10**6} MB. {_UNTOUCHED}")
    budget.reserve(4 * len(raw), "Save it without its table.")
    try:
        content = json.loads(raw)
        # JSON can spell half a surrogate pair, which no page or link can hold.
        json.dumps(content, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise _damaged("it is not complete JSON") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise Refusal(f"This JSON file is not a saved experiment. {_UNTOUCHED}")
    version, page, settings = (content.get(key) for key in ("version", "page", "settings"))
    if type(version) is int and version > VERSION:
        raise Refusal(
            f"This experiment was saved by a newer release (format {version}; this one reads "
            f"{VERSION}). Update the playground to open it. {_UNTOUCHED}"
        )
    if type(version) is not int or version < 1:
        raise _damaged("its version is missing")
    if page not in PAGES or not isinstance(settings, dict):
        raise _damaged("its page or settings are missing")
    given = {key: _text(key, value) for key, value in settings.items()}
    recipe, faults = Recipe.read(page, upgrade(page, given, version))
    if faults:
        raise _damaged(faults[0].rstrip("."))
    return _with_table(recipe, content["file"]) if "file" in content else recipe


def _text(key: str, value: object) -> str:
    """The app writes texts, but someone who edits the file may well write 10 or true."""
    if not isinstance(value, str | float | int):
        raise _damaged(f"{key[:40]} is not a text or a number")
    return value if isinstance(value, str) else json.dumps(value)


def _with_table(recipe: Recipe, file: dict[str, str]) -> Recipe:
    try:
        raw = base64.b64decode(file["base64"], validate=True)
        opened = with_file(recipe, str(file["name"]), raw)
    except Refusal as error:
        raise Refusal(
            f"The table in this saved experiment can't be read. {error} {_UNTOUCHED}"
        ) from error
    except (ValueError, TypeError, KeyError) as error:
        raise _damaged("the table in it can't be read") from error
    if digest(raw) != recipe["data.digest"]:
        raise _damaged("the table in it has been altered")
    return opened


def _damaged(cause: str) -> Refusal:
    return Refusal(f"This saved experiment is damaged: {cause}. Save it again. {_UNTOUCHED}")
