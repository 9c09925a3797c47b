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
    "an archive other than a plain .zip or .gz": (
        rb"(?s)\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\x00 ]"
    ),
    "a web page or XML, as a failed download often is": (
        rb"(?i)\s*<(?:!doctype|\?xml|!--|(?:html|head|body|table|div|meta|svg)[\s>])"
    ),
    "a rich text document": rb"\{\\rtf",
    "a Git LFS pointer to the real file": rb"version https://git-lfs",
}
# Each program's signature, and how to export from it.
STATISTICS_FORMATS = {
    "SPSS": (rb"\$FL[23]@", "In SPSS, choose File > Export > CSV Data"),
    "Stata": (rb"<stata_dta>|[f-s][\x01\x02]\x01", "In Stata, run: export delimited data.csv"),
    "R": (rb"(RD[AX]\d\n)?X\n\x00\x00", 'In R, run: write.csv(data, "data.csv")'),
}
CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")


def decode(raw: bytes, encoding: str | None, notes: Notes) -> tuple[bytes, str]:
    """The text as UTF-8, and the name of the encoding that it was in."""
    for program, (pattern, way) in STATISTICS_FORMATS.items():
        if re.match(pattern, raw):
            raise Refusal(f"The file is in {program}'s own format. {way}, and use the CSV file.")
    if encoding is None:
        found = charset_normalizer.from_bytes(raw, cp_isolation=list(ENCODINGS), threshold=math.inf)
        # The library prefers the result that looks most like prose, which does not suit a table.
        encoding = min((match.encoding for match in found), key=list(ENCODINGS).index, default="")
        if name := encoding != "utf_8" and ENCODINGS.get(encoding):
            letters = encoding == "cp1252" and foreign_words(raw).decode(encoding)
            example = f", as in {quote(letters)}" if letters else ""
            notes.add(f"The text was read as {name}{example}. If letters look wrong, set Encoding.")
        text = raw.decode(encoding).encode() if name else raw
    else:
        try:
            text = raw.decode(_checked(encoding)).encode()
        except (LookupError, ValueError):
            advice = "Choose another Encoding, such as utf-8, utf-16 or cp1252."
            raise Refusal(f"The file is not written in {quote(encoding)}. {advice}") from None
    text = text.removeprefix(codecs.BOM_UTF8)
    start = text[:8192]
    for kind, pattern in OTHER_FORMATS.items():
        if re.match(pattern, raw[:300]) or re.match(pattern, start):
            raise Refusal(f"The file is not a table: it is {kind}. Save the table as CSV or .xlsx.")
    if len(CONTROLS.findall(start)) > 0.02 * len(start):
        raise Refusal("The file is not a table: it holds binary data. Save it as CSV or .xlsx.")
    if not encoding or start.count(0) > 0.25 * len(start):
        raise Refusal(
            "The text is not in UTF-8, Windows-1252, or UTF-16 with a byte-order mark. To read it, "
            "set Encoding to the one that it was saved in."
        )
    if b"\r" in text:
        # A CSV writer on Windows that opens its file in text mode ends lines with \r\r\n.
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = text.replace(b"\x00", b"").replace(b"\x1a", b"").replace(b"\x1f", b"")
    return text if text.endswith(b"\n") else text + b"\n", codecs.lookup(encoding).name


def foreign_words(raw: bytes) -> bytes:
    """The first few words that have bytes outside ASCII, by which a person can tell an encoding."""
    first = re.search(rb"[\x80-\xff]", raw)
    start = max(first.start() - 20, 0) if first else len(raw)
    # In none of the encodings on offer, bar UTF-16, are these bytes part of another character.
    words = re.split(rb'[\x00- ",;]+', (raw[start : start + 20_001] + b" ")[:20_001])
    return b", ".join([*dict.fromkeys(word for word in words[:-1] if not word.isascii())][:4])


def preview(raw: bytes, encoding: str | None) -> tuple[str, bytes]:
    """The start of the text, and its foreign words unless it is Unicode. Nothing of binary data."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw[:3000].decode("utf-16", "ignore"), b""
    if CONTROLS.search(raw[:8192]) or 0 in raw[:8192] or raw.startswith(b"%PDF"):
        return "", b""
    words = foreign_words(raw)
    words = words if "\ufffd" in words.decode(errors="replace") else b""
    try:
        # Whole lines, so that no character is cut.
        start = raw[: raw.find(b"\n", 1500) + 1 or None]
        return start.decode(_checked(encoding or ("cp1252" if words else "utf-8")))[:1500], words
    except (LookupError, ValueError, TypeError):
        return "", words


def _checked(encoding: str) -> str:
    # These codecs unescape rather than decode; they warn, or take quadratic time.
    if re.search("escape|punycode|idna", codecs.lookup(encoding).name):
        raise LookupError(encoding)
    return encoding
