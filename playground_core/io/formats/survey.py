"""Measures a sheet, and checks it against the limits, before Calamine opens it.

Calamine allocates the whole rectangle between a sheet's outermost cells, and a copy of a shared
text for each cell that uses it. A failed allocation there ends the process, with no exception.
It also hides which cells are errors.
"""

import io
import re
import zipfile
from array import array
from collections.abc import Callable
from functools import cache
from xml.parsers import expat

from playground_core.io import limits
from playground_core.validation.refusal import Refusal

Attributes = dict[str, str]


class Survey:
    """A sheet's size so far, with rows and columns from 0. Passing a limit raises a Refusal."""

    def __init__(self) -> None:
        self.cells = self.rows = self.columns = self.text = self.errors = 0
        self.left, self.right, self.first_error = 2**31, -1, ""
        self.merged = array("q")  # the top, bottom and column of each merged block in turn

    def add(self, row: int, column: int, count: int = 1) -> None:
        self.cells += count
        if row >= self.rows or not self.left <= column <= self.right:
            self.left, self.right = min(self.left, column), max(self.right, column)
            self.rows, self.columns = max(self.rows, row + 1), self.right - self.left + 1
            span, limit = self.rows * self.columns, limits.MAX_SHEET_CELLS
            if span > limit or self.rows > limits.MAX_LINES or self.columns > limits.MAX_WIDTH:
                limits.check_shape(min(self.cells // self.columns, self.rows), 0)
                limits.check_shape(0, self.columns if self.cells >= self.columns else 0)
                limits.check_cells(span if 2 * self.cells > span else 0, limit)
                raise Refusal(
                    f"The sheet has a far cell, in row {row + 1:,} and column {column + 1:,}. The "
                    f"limit is {limit:,} cells up to its last value, within 1,000 columns and "
                    "1,001,000 lines. Delete the cell if it is a stray, or keep part of the sheet."
                )

    def add_text(self, size: int) -> None:
        self.text += size
        limits.check_text(self.text)

    def add_merged(self, top: int, bottom: int, column: int) -> None:
        self.merged.extend((top, bottom, column) if bottom > top >= 0 else ())

    def add_error(self, code: str, row: int, count: int = 1) -> None:
        self.first_error = self.first_error or f"{code[:20]} in row {row + 1}"
        self.errors += count


class Archive(zipfile.ZipFile):
    def __init__(self, raw: bytes) -> None:
        super().__init__(io.BytesIO(raw))
        self.parts = {part.filename.lower(): part for part in self.infolist()}
        size, advice = sum(p.file_size for p in self.infolist()), "Save one sheet as CSV"
        limits.check(size, limits.MAX_UNPACKED_BYTES, "The workbook unpacks to more", advice, "MB")
        for part in self.infolist():
            # A part can understate its size, and is then cut short here but not by Calamine.
            part.file_size += 1
            with self.open(part) as stream:
                size = sum(map(len, iter(lambda: stream.read(limits.MEGABYTE), b"")))
            if size == part.file_size or part is not self.parts[part.filename.lower()]:
                raise zipfile.BadZipFile(part.filename)

    def parse(self, name: str, start: Callable, text: Callable) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = start, text
        parser.StartDoctypeDeclHandler, parser.buffer_text = _refuse_entities, True
        with self.open(self.parts[name]) as stream:
            while chunk := stream.read(limits.MEGABYTE):
                parser.Parse(chunk)


def _refuse_entities(*_: object) -> None:
    raise expat.ExpatError("a workbook declares no entities")


def survey_xlsx(archive: Archive) -> Callable[[str], Survey]:
    """A function from a sheet's name to its survey."""
    targets, links, sizes = Attributes(), Attributes(), array("q")

    def start(element: str, attributes: Attributes) -> None:
        tag, own = _local(element), {_local(key): value for key, value in attributes.items()}
        if tag == "si":
            sizes.append(0)
        elif tag == "Relationship":
            targets[own["Id"]] = "xl/" + re.sub("^/?xl/", "", own["Target"].lower())
        elif tag == "sheet" and links.setdefault(own["name"], own["id"]) != own["id"]:
            raise expat.ExpatError("two sheets have one name")
        # Calamine reserves room for as many texts as the file claims.
        limits.check_cells(max(len(sizes), int(own.get("uniqueCount", 0))), limits.MAX_SHEET_CELLS)
        limits.check(len(links) + len(targets), 20_000, "The file has more parts", "Use CSV")

    def text(data: str) -> None:
        if sizes:
            sizes[-1] += len(data)

    shared = [name for name in archive.parts if name.endswith("sharedstrings.xml")]
    for name in ("xl/_rels/workbook.xml.rels", "xl/workbook.xml", *shared):
        archive.parse(name, start, text)
    return cache(lambda sheet: _survey_sheet(archive, targets[links[sheet]], sizes))


def _survey_sheet(archive: Archive, path: str, sizes: array) -> Survey:
    """Cells that are only formatted do not count."""
    survey, row, column, kind, awaited = Survey(), -1, -1, "", ""

    def start(element: str, attributes: Attributes) -> None:
        nonlocal row, column, kind, awaited
        tag = _local(element) if ":" in element else element
        if tag == "c":
            kind, reference = attributes.get("t", ""), attributes.get("r")
            row, column = _position(reference) if reference else (row, column + 1)
        elif tag in ("v", "is"):
            survey.add(row, column)
            awaited = kind
        elif tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
        elif tag == "mergeCell" and ":" in attributes["ref"]:
            (top, left), (bottom, _) = map(_position, attributes["ref"].split(":"))
            survey.add_merged(top, bottom, left)

    def text(data: str) -> None:
        nonlocal awaited
        if awaited == "s":
            survey.add_text(sizes[int(data) if data.isdecimal() else 0])
        elif awaited == "e":
            survey.add_error(data, row)
        awaited = ""

    archive.parse(path, start, text)
    limits.check_cells(survey.cells, limits.MAX_SHEET_CELLS)
    return survey


def survey_ods(archive: Archive) -> Callable[[str], Survey]:
    """Calamine loads every sheet at once, so the limits hold for all of them together."""
    surveys, names = [Survey()], [""]
    top = bottom = left = right = repeats = is_error = 0

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal top, bottom, left, right, repeats, is_error
        survey = surveys[-1]
        if tag == "table:table":
            surveys.append(Survey())
            names.append(attributes.get("table:name", ""))
            limits.check(len(names), 20_000, "The file has more parts", "Use CSV")
            bottom = 0
        elif tag == "table:table-row":
            top, bottom, right = bottom, bottom + _count(attributes, "rows-repeated"), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            left, right = right, right + _count(attributes, "columns-repeated")
            is_filled = any(key.startswith(("office:", "table:formula")) for key in attributes)
            repeats = (bottom - top) * (right - left) if is_filled else 0
            is_error = attributes.get("calcext:value-type") == "error"
            if repeats:
                survey.left = 0  # the empty cells to the left are allocated too
                survey.add(bottom - 1, right - 1, repeats)
                survey.add_text((repeats - 1) * sum(map(len, attributes.values())))
            survey.add_merged(top, top + _count(attributes, "rows-spanned") - 1, left)
        elif tag.startswith("text:"):
            survey.add_text(repeats * abs(int(attributes.get("text:c", 1))))

    def text(data: str) -> None:
        nonlocal is_error
        surveys[-1].add_text(repeats * len(data))
        if is_error and data.strip():
            surveys[-1].add_error(data, top, repeats)
            is_error = False

    archive.parse("content.xml", start, text)
    span = sum(survey.rows for survey in surveys) * max(survey.columns for survey in surveys)
    limits.check(span, limits.MAX_SHEET_CELLS, "The sheets together span more", "Keep one", "cells")
    limits.check_text(sum(survey.text for survey in surveys))
    return dict(zip(names, surveys, strict=True)).__getitem__


def _count(attributes: Attributes, what: str) -> int:
    return max(int(attributes.get(f"table:number-{what}", 1)), 1)


def _position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column(letters)


@cache
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise expat.ExpatError("not a cell reference")
    return sum(26**i * (ord(letter) - 64) for i, letter in enumerate(letters.upper()[::-1])) - 1


def _local(name: str) -> str:
    return name.rpartition(":")[2]
