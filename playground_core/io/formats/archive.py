"""Takes a table's bytes out of a .zip or .gz file. Nothing is written to disk."""

import gzip
import io
import re
import zipfile
from typing import IO, NamedTuple

from playground_core.io import limits
from playground_core.io.notes import quote, quoted
from playground_core.resources import budget
from playground_core.validation.refusal import Refusal

ZIP, GZIP = b"PK\x03\x04", b"\x1f\x8b"
DAMAGED = "The archive is damaged, or locked with a password. Unpack it, and use the table itself."
# Workbooks and other office documents are zip files too.
DOCUMENT_PARTS = {"[content_types].xml", "xl/workbook.xml", "xl/workbook.bin", "content.xml"}
TABLE = re.compile(r"(?i)\.([ct]sv|tab|txt|data?|test|arff|xls[xm]?|ods|(nd)?jsonl?|parquet)$")
CLUTTER = re.compile(r"(?i)(^|/)(__MACOSX/|\.[^./]|(read_?me|licen[cs]e)[^/]*$|$)")
MAX_DEFLATE_RATIO = 1032


class Unpacked(NamedTuple):
    raw: bytes
    # If the archive holds several tables: the one that was taken, and all of them.
    name: str | None = None
    names: tuple[str, ...] = ()


def unpack(raw: bytes, wanted: str | None) -> Unpacked:
    """The file in the archive, or `raw` itself if it is no archive."""
    with limits.unless_damaged(DAMAGED):
        stream, name, names = _from_zip(raw, wanted) if raw.startswith(ZIP) else (None, None, ())
    if not (source := gzip.GzipFile(fileobj=io.BytesIO(raw)) if raw.startswith(GZIP) else stream):
        return Unpacked(raw)
    # An archive can understate its size, so the limit is on what really comes out.
    bound = min(MAX_DEFLATE_RATIO * len(raw), limits.MAX_BYTES)
    budget.reserve(2 * bound, "Unpack it first.")
    with limits.unless_damaged(DAMAGED), source:
        raw = source.read(bound + 1)
    limits.check_unpacked(len(raw))
    return Unpacked(raw, name, names)


def _from_zip(raw: bytes, wanted: str | None) -> tuple[IO | None, str | None, tuple[str, ...]]:
    """Opens the wanted table, or else the largest. A workbook is left as it is."""
    limits.check(raw.count(b"PK\x01\x02"), 20_000, "The file has more parts", "Use CSV")
    archive = zipfile.ZipFile(io.BytesIO(raw))
    # With the other methods, zipfile can't stop unpacking at the limit.
    if {part.compress_type for part in archive.infolist()} - {
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    }:
        raise Refusal("The zip archive is not compressed with Deflate. Unpack it first.")
    if DOCUMENT_PARTS.intersection(map(str.lower, archive.namelist())):
        return None, None, ()
    files = sorted({name for name in archive.namelist() if not CLUTTER.search(name)})
    names = files if len(files) == 1 else list(filter(TABLE.search, files))
    if not names:
        found = f", only {quoted(files)}" if files else ""
        raise Refusal(f"The zip archive holds no table{found}. Save the table as CSV or .xlsx.")
    if len(names) == 1:
        return archive.open(names[0]), None, ()
    if wanted not in (None, *names):
        raise Refusal(f"The archive has no table {quote(wanted)}. Choose {quoted(names, 10)}.")
    sizes = {name: archive.getinfo(name).file_size for name in names}
    name = wanted or max(names, key=lambda name: (sizes[name] <= limits.MAX_BYTES, sizes[name]))
    return archive.open(name), name, tuple(names)
