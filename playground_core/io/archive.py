"""Measures a workbook before Calamine opens it.

Calamine allocates the whole rectangle between a sheet's outermost cells, and a copy of a shared
text for each cell that uses it. A failed allocation there ends the process, with no exception.
"""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from xml.parsers import expat

from playground_core.io import limits
from playground_core.refusal import Refusal

CHUNK_BYTES = 2**20
BROKEN = (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, OSError, RuntimeError)


@dataclass(frozen=True)
class Extent:
    rows: int
    columns: int
    cells: int  # those that hold a value
    text_bytes: int  # of shared texts, once for each use


def damaged() -> Refusal:
    return Refusal("The workbook is damaged. Open it and save it again as .xlsx or CSV.")


def _too_large() -> Refusal:
    return Refusal(
        f"The workbook unpacks to more than the limit of "
        f"{limits.MAX_UNPACKED_BYTES // limits.MEGABYTE} MB. Keep only the sheet that you need, "
        "or save it as CSV."
    )


class Archive:
    def __init__(self, raw: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(raw))
        except (*BROKEN, ValueError) as error:
            raise damaged() from error
        self._members = {member.filename.lower(): member for member in self._zip.infolist()}
        if "xl/workbook.xml" not in self._members:
            raise Refusal(
                "The file is a zip archive or a document, not an .xlsx workbook. Unpack it, or "
                "save the table as CSV or .xlsx."
            )
        if len(self._members) < len(self._zip.infolist()):
            raise damaged()
        if sum(member.file_size for member in self._members.values()) > limits.MAX_UNPACKED_BYTES:
            raise _too_large()
        for name, member in self._members.items():
            # A member can understate its size, and is then cut short here but not by Calamine.
            stated, member.file_size = member.file_size, member.file_size + 1
            if sum(map(len, self._chunks(name))) > stated:
                raise damaged()
        self._paths = self._sheet_paths()
        self._text_sizes = self._shared_text_sizes()
        self._extents: dict[str, Extent] = {}

    def extent(self, sheet: str) -> Extent:
        if sheet not in self._extents:
            self._extents[sheet] = self._measure(self._paths[sheet])
        return self._extents[sheet]

    def check_sheet(self, sheet: str) -> None:
        extent = self.extent(sheet)
        limits.check_extent(extent.rows, extent.columns, limits.MAX_SHEET_CELLS)
        if extent.text_bytes > limits.MAX_UNPACKED_BYTES // 2:
            raise _too_large()

    def _chunks(self, name: str) -> Iterator[bytes]:
        try:
            with self._zip.open(self._members[name]) as stream:
                while chunk := stream.read(CHUNK_BYTES):
                    yield chunk
        except (*BROKEN, KeyError, ValueError) as error:
            raise damaged() from error

    def _parse(self, name: str, parser: expat.XMLParserType) -> Iterator[None]:
        """Feed the member to the parser, pausing after each chunk."""

        def refuse(*_: object) -> None:
            raise expat.ExpatError("a workbook declares no entities")

        parser.StartDoctypeDeclHandler, parser.buffer_text = refuse, True
        try:
            for chunk in self._chunks(name):
                parser.Parse(chunk)
                yield
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise damaged() from error

    def _elements(self, name: str, tag: str) -> list[dict[str, str]]:
        found = []

        def start(element: str, attributes: dict[str, str]) -> None:
            if _local(element) == tag:
                found.append({_local(key): value for key, value in attributes.items()})

        parser = expat.ParserCreate()
        parser.StartElementHandler = start
        for _ in self._parse(name, parser):
            if len(found) > 10_000:
                raise damaged()
        return found

    def _sheet_paths(self) -> dict[str, str]:
        links = self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
        sheets = self._elements("xl/workbook.xml", "sheet")
        paths = {
            sheet.get("name", ""): "xl/" + re.sub("^/?xl/", "", targets.get(sheet.get("id"), ""))
            for sheet in sheets
        }
        if len(paths) < len(sheets):
            raise damaged()
        return paths

    def _shared_text_sizes(self) -> list[int]:
        sizes: list[int] = []

        def start(element: str, attributes: dict[str, str]) -> None:
            if _local(element) == "si":
                sizes.append(0)
            elif int(attributes.get("uniqueCount", 0)) > limits.MAX_SHEET_CELLS:
                raise expat.ExpatError("room would be reserved for this many texts")

        def text(data: str) -> None:
            if sizes:
                sizes[-1] += len(data)

        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = start, text
        for name in self._members:
            if name.endswith("sharedstrings.xml"):
                for _ in self._parse(name, parser):
                    if len(sizes) > limits.MAX_SHEET_CELLS:
                        raise _too_large()
        return sizes

    def _measure(self, path: str) -> Extent:
        """Stops as soon as the sheet is known to be past a limit."""
        scan = _SheetScan()
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = scan.start, scan.text
        text_bytes, sizes = 0, self._text_sizes
        for _ in self._parse(path, parser):
            text_bytes += sum(sizes[i] * n for i, n in scan.shared.items() if i < len(sizes))
            scan.shared.clear()
            too_many = max(scan.cells, scan.rows * scan.columns) > limits.MAX_SHEET_CELLS
            if too_many or scan.rows > limits.MAX_LINES:
                break
        if scan.cells > max(limits.MAX_SHEET_CELLS, scan.rows * scan.columns):
            raise damaged()
        return Extent(scan.rows, scan.columns, scan.cells, text_bytes)


class _SheetScan:
    """Follows a sheet's XML. Cells that are only formatted do not count."""

    def __init__(self) -> None:
        self.cells = self.rows = 0
        self.shared: Counter[int] = Counter()
        self._row = self._column = self._right = 0
        self._left = 2**31
        self._is_shared = self._in_shared_value = False
        self._column_numbers: dict[str, int] = {}

    @property
    def columns(self) -> int:
        return max(self._right - self._left + 1, 0)

    def start(self, element: str, attributes: dict[str, str]) -> None:
        tag = _local(element) if ":" in element else element
        if tag == "c":
            self._is_shared = attributes.get("t") == "s"
            if reference := attributes.get("r"):
                letters = reference.rstrip("0123456789")
                self._row = int(reference[len(letters) :])
                self._column = self._column_numbers.get(letters) or self._number(letters)
            else:
                self._column += 1
        elif tag in ("v", "is"):
            self.cells += 1
            self._in_shared_value = self._is_shared
            if self._row > self.rows:
                self.rows = self._row
            if not self._left <= self._column <= self._right:
                self._left = min(self._left, self._column)
                self._right = max(self._right, self._column)
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0

    def text(self, data: str) -> None:
        if self._in_shared_value:
            self._in_shared_value = False
            self.shared[int(data) if data.isdecimal() else 0] += 1

    def _number(self, letters: str) -> int:
        if not re.fullmatch("[A-Za-z]{1,3}", letters):
            raise expat.ExpatError("not a cell reference")
        number = 0
        for letter in letters.upper():
            number = 26 * number + ord(letter) - ord("A") + 1
        self._column_numbers[letters] = number
        return number


def _local(name: str) -> str:
    return name.rpartition(":")[2]
