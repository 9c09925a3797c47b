"""How the table was read, with a way to overrule each guess."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import streamlit as st

from pages.ui import components, forms, uploads, writing
from pages.ui.components import Spec
from pages.ui.visit import Visit
from playground_core.lab.catalogue.controls import Choice, Slider, Text
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.table import Table
from playground_core.lab.experiment.upload import Upload
from playground_core.lab.figures import text

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 60
_AUTO = {None: "Automatic"}

_OVERRIDES = {
    control.name.partition(":")[2]: control
    for control in (
        Choice(
            "read:separator",
            "Separator",
            "What stands between the cells of a row.",
            options=_AUTO
            | {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"},
        ),
        Choice(
            "read:decimal",
            "Decimal mark",
            "Whether one and a half is 1.5 or 1,5.",
            options=_AUTO | {".": "Point (1.5)", ",": "Comma (1,5)"},
        ),
        Choice(
            "read:encoding",
            "Encoding",
            "Change this if accented letters look wrong.",
            options=_AUTO
            | {
                "utf-8": "UTF-8",
                "utf-16": "UTF-16",
                "cp1252": "Western (1252)",
                "cp1250": "Central European (1250)",
                "cp1251": "Cyrillic (1251)",
                "mac_roman": "Mac Roman",
                "shift_jis": "Japanese",
                "gb18030": "Chinese",
            },
        ),
        Choice(
            "read:day_first",
            "Date order",
            "Whether 01/02 is in February or in January.",
            options=_AUTO | {True: "Day first", False: "Month first"},
        ),
        Slider(
            "read:header_row",
            "Header row",
            "The line that holds the names; 0 for none.",
            low=0,
            high=200,
            integer=True,
            before=(None, "automatic"),
        ),
    )
}
_MISSING = Text("read:missing", "Missing-value code", "Such as -200. Put a space between several.")


def _file_in_hand(visit: Visit) -> tuple[str, bytes, dict[str, Any]] | None:
    """The refused file if there is one, else the one in use."""
    file = visit.offer or visit.recipe.upload
    return (file.name, file.raw, dict(file.overrides)) if file else None


def overrule(visit: Visit, choice: tuple[str, str]) -> None:
    if (file := _file_in_hand(visit)) is None:
        return
    (name, raw, overrides), (setting, value) = file, choice
    if setting in _OVERRIDES:
        overrides[setting] = _OVERRIDES[setting].parse(value)
    elif setting == "missing":
        overrides["missing"] = _MISSING.parse(value).split() or None
    elif setting == "sheet":
        overrides = {"sheet": value}
    elif setting.startswith("type:"):
        overrides["types"] = overrides.get("types", {}) | {setting.removeprefix("type:"): value}
    else:
        overrides = {}
    if setting in ("separator", "header_row", "encoding"):  # These can rename the columns.
        overrides.pop("types", None)
    uploads.read_file(visit, name, raw, {k: v for k, v in overrides.items() if v is not None})


def show(visit: Visit, recipe: Recipe, dataset: Dataset | None) -> None:
    upload = visit.offer.upload if visit.offer else recipe.upload
    if upload is not None:
        writing.write(
            text.title(upload.name), *_preview(upload.table), *map(text.note, upload.notes)
        )
    elif visit.offer is None:
        credit = text.note(f"Data: {recipe.source.credit}.") if recipe.source.credit else None
        writing.write(text.title(recipe.source.label), *_preview(visit.work.table(recipe)), credit)
    if (file := _file_in_hand(visit)) is not None:
        if upload is None:
            start = file[1][:1500].decode("utf-8", "replace").splitlines()[:8]
            writing.write(
                text.title(f"How {file[0]} starts"),
                text.tag("pre", "\n".join(start), class_="pg-raw"),
            )
        components.form("reading-form", *_override_fields(visit, file[2], upload))


def _preview(table: Table) -> list[text.Html]:
    rows = np.setdiff1d(
        np.arange(min(len(table), _PREVIEW_ROWS + len(table.erased))), table.erased
    )[:_PREVIEW_ROWS].astype(int)
    columns = {}
    for column in table.columns[:_PREVIEW_COLUMNS]:
        gaps = len(table) - column.filled
        kind = column.kind + (f", {text.count(gaps, 'gap')}" if gaps else "")
        heading = text.Html(text.escape(column.name) + text.note(kind))
        columns[heading] = [
            text.shorten(column.show(value, 7), 40) for value in column.values[rows]
        ]
    size = (
        f"{text.count(len(table) - len(table.erased), 'row')} and "
        f"{text.count(len(table.columns), 'column')}."
    )
    return [text.paragraph(size), text.table(columns, kind="pg-preview")]  # type: ignore[arg-type]


def _override_fields(
    visit: Visit, overrides: Mapping[str, Any], upload: Upload | None
) -> list[Spec | None]:
    found = upload.read_with if upload else {}
    fields = []
    if upload and len(upload.sheets) > 1:
        fields.append(
            forms.choice(
                "read:sheet", "Sheet", {name: name for name in upload.sheets}, found["sheet"]
            )
        )
    for name, control in _OVERRIDES.items():
        if upload and upload.sheets and name in ("separator", "encoding"):
            continue
        field = forms.field(
            control,
            overrides.get(name),
            **({"kind": "select"} if isinstance(control, Choice) else {}),
        )
        if name not in overrides and found.get(name) is not None:  # Say what "automatic" came to.
            listed = field["options" if "options" in field else "stops"]
            came_to = (control.options if isinstance(control, Choice) else {}).get(
                found[name], found[name]
            )
            listed[0] = [listed[0][0], f"auto: {came_to}"]
        fields.append(field)
    fields.append(forms.field(_MISSING, " ".join(overrides.get("missing", ()))))
    rows = [forms.row(*fields[at : at + 3]) for at in range(0, len(fields), 3)]
    reset = forms.setter("Back to automatic", {"read:all": ""}) if overrides else None
    return [
        forms.heading("Read it another way"),
        *rows,
        _type_fields(visit, upload) if upload else None,
        forms.row(reset),
    ]


def _type_fields(visit: Visit, upload: Upload) -> Spec | None:
    names = {name: text.shorten(name, 60) for name in upload.table.by_name}
    control = Choice(
        "view.typed-column",
        "Column",
        "The column whose type to set.",
        next(iter(names)),
        options=names,
    )
    column = upload.table[visit.chosen(control)]
    kinds = {"number": "Number", "text": "Text or category", "date": "Date"}
    kind = column.kind if column.kind in kinds else "text"
    return forms.row(
        forms.field(control, column.name, kind="select"),
        forms.choice(f"read:type:{column.name}", "Type", kinds, kind, "segments"),
    )


def paste_box(visit: Visit, recipe: Recipe, dataset: Dataset | None) -> None:
    with st.form("paste", border=False):
        pasted = st.text_area(
            "Paste cells from a spreadsheet, with the names in the first row", height=260
        )
        submitted = st.form_submit_button("Use this table", type="primary")
    writing.write(
        text.note("It is treated like a file: it stays with you, and never travels in a link.")
    )
    if submitted:
        with visit.lock:
            uploads.read_file(visit, "Pasted table", pasted.encode(errors="replace"), {})
            visit.view["view.data"] = "paste" if visit.offer else "table"
        st.rerun()
