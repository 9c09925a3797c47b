"""Decodes bytes to UTF-8 text with one kind of line end."""

import codecs
import math
import re

import charset_normalizer

from playground_core.io.notes import Notes, quote
from playground_core.validation.refusal import Refusal

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
OTHER_FORMATS = {
    "a PDF document": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff",
    "a compressed archive": rb"\x1f\x8b",
    "a Parquet file": rb"PAR1\x15",
    "a web page or XML, as a failed download often is": (
        rb"(?i)\s*<(?:!doctype|\?xml|!--|(?:html|head|body|table|div|meta|svg)[\s>])"
    ),
    "JSON": rb'\s*(?:\{\s*"|\[\s*[\[{]|\[\s*\n)',
    "a rich text document": rb"\{\\rtf",
    "a Git LFS pointer to the real file": rb"version https://git-lfs",
}


def decode(raw: bytes, encoding: str | None, notes: Notes) -> tuple[bytes, str]:
    """The text as UTF-8, and the name of the encoding that it was in."""
    if encoding is None:
        found = charset_normalizer.from_bytes(raw, cp_isolation=list(ENCODINGS), threshold=math.inf)
        # The library prefers the result that looks most like prose, which does not suit a table.
        encoding = min((match.encoding for match in found), key=list(ENCODINGS).index, default="")
        if name := encoding != "utf_8" and ENCODINGS.get(encoding):
            notes.add(f"The text was read as {name}. If letters look wrong, set Encoding.")
        text = raw.decode(encoding).encode() if name else raw
    else:
        try:
            # These codecs unescape rather than decode; they warn, or take quadratic time.
            if re.search("escape|punycode|idna", codecs.lookup(encoding).name):
                raise LookupError(encoding)
            text = raw.decode(encoding).encode()
        except (LookupError, ValueError):
            advice = "Choose another Encoding, such as utf-8, utf-16 or cp1252."
            raise Refusal(f"The file is not written in {quote(encoding)}. {advice}") from None
    text = text.removeprefix(codecs.BOM_UTF8)
    start = text[:8192]
    for kind, pattern in OTHER_FORMATS.items():
        if re.match(pattern, raw[:16]) or re.match(pattern, start):
            raise Refusal(f"The file is not a table: it is {kind}. Save the table as CSV or .xlsx.")
    controls = len(re.findall(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]", start))
    if not encoding or controls > 0.02 * len(start) or start.count(0) > 0.25 * len(start):
        raise Refusal(
            "The file is not a table: it is neither a workbook nor text in UTF-8, UTF-16 or "
            "Windows-1252. If it is text, set Encoding."
        )
    if b"\r" in text:
        # A CSV writer on Windows that opens its file in text mode ends lines with \r\r\n.
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = text.replace(b"\x00", b"").replace(b"\x1a", b"").replace(b"\x1f", b"")
    return text if text.endswith(b"\n") else text + b"\n", codecs.lookup(encoding).name
