"""How the table was read, with controls that override each guess."""

import numpy as np

from playground_core.lab.catalogue.controls import Choice, Text
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Table
from playground_core.lab.experiment.tables.upload import Upload
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.state.handlers.files import file_in_hand
from playground_core.lab.state.handlers.overrides import MISSING, OVERRIDES
from playground_core.lab.state.state import File
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls.reading_question import (
    encoding_field,
    glimpse_of,
    open_settings,
    readable,
)

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 60
_SHEET = Text("read.sheet", "Sheet", "The name of another sheet to read.")
_TYPES = {"number": "Number", "category": "Category", "text": "Text", "date": "Date"}


def show(context: Context, recipe: Recipe, dataset: Dataset | None) -> Blocks:
    refused, file = context.state.refused, file_in_hand(context.state)
    if file is None:
        credit = text.note(f"Data: {recipe.source.credit}.") if recipe.source.credit else None
        yield text.stack(text.title(recipe.source.label), *_preview(context.table), credit)
        return
    context.tables.raw(file)  # This asks for the file if the server lacks it.
    # After a refused override, the controls are those of the last reading that worked.
    upload = readable(context, (refused.readable if refused else None) or file)
    if upload is not None and (refused is None or refused.readable == file):
        yield text.stack(
            text.title(upload.name), *_preview(upload.table), *map(text.note, upload.notes)
        )
    elif start := glimpse_of(context, file).start.splitlines()[:8]:
        yield text.stack(
            text.title(f"How {context.tables.name(file)} starts"),
            text.tag("pre", "\n".join(start), class_="pg-raw"),
        )
    yield form(forms.heading("Read it another way"), *override_fields(context, file, upload))


def _preview(table: Table) -> list[text.Html]:
    rows = np.setdiff1d(
        np.arange(min(len(table), _PREVIEW_ROWS + len(table.erased))), table.erased
    )[:_PREVIEW_ROWS].astype(int)
    columns = {}
    for column in table.columns[:_PREVIEW_COLUMNS]:
        missing = len(table) - column.filled
        kind = column.kind + (f" in {column.unit}" if column.unit else "")
        kind += f", {missing:,} missing" if missing else ""
        heading = text.joined(column.name, text.note(kind))
        columns[heading] = [
            text.shorten(column.show(value, 7), 40) for value in column.values[rows]
        ]
    size = (
        f"{text.count(len(table) - len(table.erased), 'row')} and "
        f"{text.count(len(table.columns), 'column')}."
    )
    return [text.paragraph(size), text.table(columns, kind="pg-preview")]


def override_fields(
    context: Context, file: File, upload: Upload | None, second: bool = False
) -> list[Spec | None]:
    from playground_core.io.formats import workbook

    def sends(setting: str, column: str = "") -> Spec:
        return forms.sends(events.Reread(setting, column, second))

    overrides, found = file.overrides, upload.read_with if upload else {}
    fields = []
    if upload and len(upload.sheets) > 1:
        sheets = {name: name for name in upload.sheets}
        sheet = overrides.get("sheet", found["sheet"])
        fields.append(forms.choice("read.sheet", "Sheet", sheets, sheet) | sends("sheet"))
    elif upload is None and context.tables.raw(file).startswith(workbook.SIGNATURES):
        fields.append(forms.field(_SHEET, overrides.get("sheet")) | sends("sheet"))
    for name, control in OVERRIDES.items():
        if name in ("separator", "encoding") and upload and not found["encoding"]:
            continue
        field = forms.field(control, overrides.get(name)) | sends(name)
        field = encoding_field(context, file, second) if name == "encoding" else field
        options = control.options if isinstance(control, Choice) else {}
        if name not in overrides and found.get(name) is not None:  # Show what was detected.
            listed = field["options" if options else "stops"]
            listed[0] = [listed[0][0], f"auto: {options.get(found[name], found[name])}"]
        fields.append(field | ({"kind": "select"} if options else {}))
    fields.append(forms.field(MISSING, " ".join(overrides.get("missing", ()))) | sends("missing"))
    asked = [f"read.{name}" for name in open_settings(context, file)]  # These stand above.
    fields = [field for field in fields if field["key"] not in asked]
    rows = [forms.row(*fields[at : at + 3]) for at in range(0, len(fields), 3)]
    if upload:
        hint = "The column whose type to set."
        column, picker = context.menu("own.column", "Column", hint, list(upload.table.by_name))
        kind = overrides.get("types", {}).get(column, upload.table[column].kind)
        types = forms.choice("read.type", "Type", _TYPES, kind)
        rows.append(forms.row(picker, types | {"kind": "segments"} | sends("types", column)))
    reset = forms.button("Back to automatic", events.Reread("", second=second))
    return [*rows, forms.row(reset if file.read else None)]
