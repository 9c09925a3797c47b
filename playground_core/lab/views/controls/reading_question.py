"""Asks, above the page, what a file leaves open: its encoding, or which of its tables to use."""

from contextlib import suppress
from typing import TYPE_CHECKING

from playground_core.lab.experiment.tables.upload import Upload
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.state.handlers.overrides import OVERRIDES
from playground_core.lab.state.state import File
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import Context
from playground_core.validation.refusal import Refusal

if TYPE_CHECKING:
    from playground_core.io.reader import Glimpse


def readable(context: Context, file: File) -> Upload | None:
    try:
        return context.tables.upload(file)
    except Refusal:
        return None


def glimpse_of(context: Context, file: File) -> "Glimpse":
    from playground_core.io.reader import glimpse

    def look() -> "Glimpse":
        chosen = file.overrides.get("sheet"), file.overrides.get("encoding")
        return glimpse(context.tables.raw(file), *chosen)

    return context.tables.cache.get("glimpse", file, look)


def encoding_field(context: Context, file: File, second: bool) -> Spec:
    """The Encoding menu. Each option shows the file's own letters as it would read them."""
    field = forms.field(OVERRIDES["encoding"], file.overrides.get("encoding"), kind="select")
    words = glimpse_of(context, file).foreign_words
    for at, (encoding, label) in enumerate(field["options"] if words else ()):
        with suppress(LookupError, ValueError):
            if encoding != "utf-16":
                sample = text.shorten(words.decode(encoding), 24)
                field["options"][at] = [encoding, f"{label}: {sample}"]
    return field | forms.sends(events.Reread("encoding", "", second))


def open_settings(context: Context, file: File) -> list[str]:
    """The reading settings that were guessed, and that the user has yet to confirm."""
    is_settled = context.state.choices.get(_key(file)) or context.state.recipe["show"] is not None
    if is_settled or not context.tables.has(file):
        return []
    upload, settings = readable(context, file), []
    if (not upload or upload.sheets) and glimpse_of(context, file).tables:
        settings.append("sheet")
    is_doubtful = not upload or upload.read_with["encoding"] == "cp1252"
    if is_doubtful and glimpse_of(context, file).foreign_words:
        settings.append("encoding")
    return [name for name in settings if not upload or name not in file.overrides]


def _key(file: File) -> str:
    return f"own.confirmed-{file.digest}"


def show(context: Context, file: File, second: bool = False) -> Blocks:
    if not (settings := open_settings(context, file)):
        return
    seen, is_read, words, fields = glimpse_of(context, file), readable(context, file), [], []
    if "sheet" in settings:
        words.append(f"The archive holds {len(seen.tables)} tables. Which one do you want?")
        menu = forms.choice("read.sheet", "Sheet", {name: name for name in seen.tables}, seen.table)
        fields.append(menu | forms.sends(events.Reread("sheet", "", second)))
    if "encoding" in settings:
        if is_read:
            letters = text.shorten(seen.foreign_words.decode("cp1252", "ignore"), 40)
            words.append(f"The file is not in UTF-8. Its letters were read as “{letters}”.")
        words.append("Choose the Encoding in which the letters look right.")
        fields.append(encoding_field(context, file, second))
    yield text.notice(" ".join(words), "info")
    confirm = forms.setter("This is right", {_key(file): "yes"}) if is_read else None
    yield form(forms.row(*fields, confirm))
