"""A user's file: read once, held in memory, and known elsewhere only by its digest."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.refusal import Refusal

if TYPE_CHECKING:
    from playground_core.io.reader import Written


def digest(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()[:16]


def parse_overrides(text: str | None) -> dict[str, Any]:
    """`read_table`'s arguments, from the JSON that an experiment holds."""
    from playground_core.io.overrides import Overrides

    try:
        overrides = json.loads(text or "{}")
    except (ValueError, RecursionError):
        overrides = None
    if not isinstance(overrides, dict) or set(overrides) - {f.name for f in fields(Overrides)}:
        raise Refusal("The settings for reading the file (data.read) are damaged.")
    return overrides


def _for_reader(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The overrides with the type "category" as "text", since the reader treats the two alike."""
    if not isinstance(types := overrides.get("types"), dict):
        return dict(overrides)
    types = {name: "text" if kind == "category" else kind for name, kind in types.items()}
    return {**overrides, "types": types}


def _column(name: str, cells: Any, unit: str) -> Column:
    """Converts a column of the reader's data frame."""
    if cells.dtype.kind == "M" and cells.notna().any():
        origin = cells.min().normalize()
        days = (cells - origin) / np.timedelta64(1, "D")
        return Column(name, days.to_numpy(float, na_value=np.nan), origin=str(origin.date()))
    if cells.dtype.kind in "biuf":
        return Column(name, cells.to_numpy(float, na_value=np.nan), unit=unit)
    codes, categories = cells.factorize(sort=True)
    names = tuple(map(str, categories.tolist()))
    return Column(name, np.where(codes < 0, np.nan, codes), names).in_natural_order()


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
        names = map(str, found.frame)
        columns = (_column(one, found.frame[one], found.units.get(one, "")) for one in names)
        table = Table(tuple(columns)).declaring(overrides.get("types") or {})
        used = found.settings | {"footer_rows": found.footer_rows, "day_first": found.day_first}
        return cls(name, raw, digest(raw), overrides, table, found.notes, found.sheets, used)

    def written(self) -> "Written":
        """The file's own texts. It is read again, so that nothing more is held.

        The arrays are compact: take a block of rows with `cells[rows].tolist()`, as all at once
        can be ten times the file.
        """
        from playground_core.io.reader import Overrides, read_cells

        overrides = Overrides(**_for_reader(self.overrides))
        return read_cells(self.raw, overrides, self.read_with["decimal"])

    def cells_as_written(self) -> Mapping[str, Any]:
        """Each column's own texts, one for each row of `table`; an empty cell is ""."""
        _, columns, rows, positions = self.written()
        return {name: columns[at][rows] for name, at in positions.items()}

    @property
    def reading(self) -> str:
        return json.dumps(self.overrides, sort_keys=True) if self.overrides else ""

    @property
    def settings(self) -> dict[str, str]:
        """What an experiment holds in place of the file."""
        return {"data.digest": self.digest, "data.read": self.reading}
