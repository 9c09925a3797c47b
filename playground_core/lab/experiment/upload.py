"""A user's file: read once, held in memory, and known elsewhere only by its digest."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from playground_core.lab.experiment.frames import from_frame
from playground_core.lab.experiment.table import Table
from playground_core.refusal import Refusal

_OVERRIDES = (
    "separator",
    "decimal",
    "encoding",
    "header_row",
    "sheet",
    "day_first",
    "types",
    "missing",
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
        from playground_core.io import read_table

        overrides = dict(overrides or {})
        found = read_table(raw, **overrides)
        table = from_frame(found.frame)
        return cls(
            name, raw, digest(raw), overrides, table, found.notes, found.sheets, found.settings
        )

    def cells_as_written(self) -> Mapping[str, Any]:
        """Each column's own texts, one for each row of `table`; an empty cell is "".

        The file is read again, so that nothing more is held. The arrays are compact: take a
        block of rows with `cells[rows].tolist()`, as all at once can be ten times the file.
        """
        from playground_core.io.reader import read_cells

        given = {key: value for key, value in self.overrides.items() if value is not None}
        return read_cells(self.raw, **given)

    @property
    def settings(self) -> dict[str, str]:
        """What an experiment holds in place of the file."""
        read = json.dumps(self.overrides, sort_keys=True) if self.overrides else ""
        return {"data.digest": self.digest, "data.read": read}
