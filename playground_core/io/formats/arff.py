"""Reads Weka's ARFF format, which is comma-separated text under a list of its columns."""

import re

from playground_core.validation.refusal import Refusal

START = re.compile(rb"(?i)(?:\s++|%.*+)*+@(?:relation|attribute)\s")
QUOTED = rb"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
ATTRIBUTE = re.compile(rb"(?im)^[ \t]*+@attribute\s++(" + QUOTED + rb"|[^\s{]++)\s*+(\w*)")
QUOTE_OR_COMMENT = re.compile(rb"(?<![^,\s])(?:(" + QUOTED + rb")|%.*)")
TYPES = {b"numeric": "number", b"real": "number", b"integer": "number", b"date": None}


def to_csv(text: bytes) -> tuple[bytes, str, int, dict[int, str | None]]:
    """The text as CSV with a header, its separator, the header's line, and each column's type."""
    head, *body = re.split(rb"(?im)^[ \t]*+@data\b.*", text, maxsplit=1)
    declared = ATTRIBUTE.findall(head)
    if not body or not declared or re.search(rb"(?m)^[ \t]*+\{", body[0]):
        raise Refusal("The ARFF file is sparse, or lacks @attribute or @data. Save it as CSV.")
    names = [_requoted(name) for name, _ in declared]
    data = b"".join(map(_requoted, body[0].splitlines(keepends=True)))
    mark = b"," if b"," in re.sub(QUOTED, b"", data[:9999]) or len(names) == 1 else b" "
    types = {at: TYPES.get(kind.lower(), "text") for at, (_, kind) in enumerate(declared)}
    above = head.count(b"\n")
    return b"\n" * above + mark.join(names) + data, mark.decode(), above + 1, types


def _requoted(line: bytes) -> bytes:
    is_plain = not re.search(rb'["%\\]', line)
    return line.replace(b"'", b'"') if is_plain else QUOTE_OR_COMMENT.sub(_as_csv, line)


def _as_csv(found: re.Match[bytes]) -> bytes:
    """A quoted value with CSV's quotes, or nothing for a comment."""
    if not found[1]:
        return b""
    if b"\\" in (value := found[1][1:-1]):
        value = re.sub(rb"\\(.)", lambda code: b" " if code[1] in b"nrt" else code[1], value)
    return b'"' + value.replace(b'"', b'""') + b'"'
