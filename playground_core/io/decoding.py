"""From bytes to UTF-8 text with one kind of line end."""

import codecs
import math
import re

import charset_normalizer

from playground_core.io.notes import Notes, quote
from playground_core.refusal import Refusal

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
SAVE_AS = "Save the table as CSV or .xlsx."
OTHER_FORMATS = {
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed archive",
    b"PAR1\x15": "a Parquet file",
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one locked with a password",
}
MARKUP = {
    "a web page or XML, as a failed download often is": (
        rb"(?i)\s*<(?:!doctype|\?xml|!--|(?:html|head|body|table|div|meta|svg)[\s>])"
    ),
    "JSON": rb'\s*(?:\{\s*"|\[\s*[\[{]|\[\s*\n)',
    "a rich text document": rb"\{\\rtf",
    "a Git LFS pointer to the real file": rb"version https://git-lfs",
}


def decode(raw: bytes, encoding: str | None, notes: Notes) -> tuple[bytes, str]:
    """The text as UTF-8, and the name of the encoding that it was in."""
    for signature, kind in OTHER_FORMATS.items():
        if raw.startswith(signature):
            raise Refusal(f"The file is {kind}, which cannot be read as a table. {SAVE_AS}")
    if encoding is None:
        found = charset_normalizer.from_bytes(raw, cp_isolation=list(ENCODINGS), threshold=math.inf)
        # The library ranks by how much like prose the text looks, which tables do not.
        match = min(found, key=lambda match: list(ENCODINGS).index(match.encoding), default=None)
        if match is None:
            raise _not_text()
        encoding = match.encoding
        if encoding != "utf_8":
            notes.add(
                f"The text was read as {ENCODINGS[encoding]}. If letters look wrong, set Encoding."
            )
        text = raw if encoding == "utf_8" else str(match).encode()
    else:
        text = _decode_as(raw, encoding)
    text = text.removeprefix(codecs.BOM_UTF8)
    _refuse_other_content(text[:8192])
    return _plain_lines(text), codecs.lookup(encoding).name


def _decode_as(raw: bytes, encoding: str) -> bytes:
    try:
        # These codecs unescape rather than decode; they warn, or take quadratic time.
        if re.search("escape|punycode|idna", codecs.lookup(encoding).name):
            raise LookupError(encoding)
        return raw.decode(encoding).encode()
    except LookupError:
        raise Refusal(
            f"Encoding {quote(encoding)} is not known. Try utf-8, utf-16 or cp1252."
        ) from None
    except ValueError:
        raise Refusal(
            f"The file is not written in {quote(encoding)}. Choose another Encoding."
        ) from None


def _not_text() -> Refusal:
    return Refusal(
        "The file is not a table: it is neither an .xlsx workbook nor text in UTF-8, UTF-16 or "
        "Windows-1252. If it is text, set Encoding."
    )


def _refuse_other_content(start: bytes) -> None:
    controls = len(re.findall(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]", start))
    if controls > 0.02 * len(start) or start.count(0) > 0.25 * len(start):
        raise _not_text()
    for kind, pattern in MARKUP.items():
        if re.match(pattern, start):
            raise Refusal(f"The file is not a table: it is {kind}. {SAVE_AS}")


def _plain_lines(text: bytes) -> bytes:
    if b"\r" in text:
        # A CSV writer on Windows that opens its file in text mode ends lines with \r\r\n.
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    for padding in (b"\x00", b"\x1a", b"\x1f"):
        text = text.replace(padding, b"")
    return text if text.endswith(b"\n") else text + b"\n"
