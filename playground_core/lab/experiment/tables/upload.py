"""A user's file: read once, held in memory, and known elsewhere only by its digest."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from playground_core.lab.experiment.tables.frames import from_frame
from playground_core.lab.experiment.tables.table import Table
from playground_core.validation.refusal import Refusal

_OVERRIDES = (
    "separator",
    "decimal",
    "encoding",
    "header_row",
    "sheet",
    "day_first",
    "types",
    "missing",
    "footer_rows",
)


def digest(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()[:16]


def parse_overrides(text: str | None) -> dict[str, Any]:
    """`read_table`'s arguments, from the JSON that an experiment holds."""
    try:
        overrides = json.loads(text or "{}")
    except (ValueError, RecursionError):
        overrides = None
    if not isinstance(overrides, dict) or not set(overrides) <= set(_OVERRIDES):
        raise Refusal("The settings for reading the file (data.read) are damaged.")
    return overrides


def _as_json(overrides: Mapping[str, Any]) -> str:
    return json.dumps(overrides, sort_keys=True) if overrides else ""


def _for_reader(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The reader keeps categories as text: only a model tells the two apart."""
    if not isinstance(types := overrides.get("types"), dict):
        return dict(overrides)
    types = {name: "text" if kind == "category" else kind for name, kind in types.items()}
    return {**overrides, "types": types}


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    raw: bytes = field(repr=False)
    digest: str
    overrides: Mapping[str, Any]
    table: Table = field(repr=False)
    notes: tuple[str, ...]
    sheets: tuple[str, ...]
    read_with: Mapping[str, Any]

    @classmethod
    def read(cls, name: str, raw: bytes, overrides: Mapping[str, Any] | None = None) -> "Upload":
        from playground_core.io.reader import Overrides, read

        overrides = dict(overrides or {})
        found = read(raw, Overrides(**_for_reader(overrides)))
        table = from_frame(found.frame, found.units).declaring(overrides.get("types") or {})
        used = found.settings | {"footer_rows": found.footer_rows, "day_first": found.day_first}
        return cls(name, raw, digest(raw), overrides, table, found.notes, found.sheets, used)

    def cells_as_written(self) -> Mapping[str, Any]:
        """Each column's own texts, one for each row of `table`; an empty cell is "".

        The file is read again, so that nothing more is held. The arrays are compact: take a
        block of rows with `cells[rows].tolist()`, as all at once can be ten times the file.
        """
        from playground_core.io.reader import Overrides, read_cells

        return read_cells(self.raw, Overrides(**_for_reader(self.overrides)))

    @property
    def reading(self) -> str:
        return _as_json(self.overrides)

    @property
    def settings(self) -> dict[str, str]:
        """What an experiment holds in place of the file."""
        return {"data.digest": self.digest, "data.read": self.reading}
