"""Columns of numbers, however their decimals, thousands and gaps are written."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io import cells as looks
from playground_core.io.grid import among, joined, lengths, mask, matches

OTHER_MARK = {".": ",", ",": "."}
EITHER_MARK = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
SYMBOL = rf"{looks.CURRENCY}|%"


@dataclass
class Numbers:
    """A column read as numbers, NaN wherever a cell is not one."""

    values: np.ndarray
    marks: set[str] = field(default_factory=set)  # the decimal marks that its cells prove
    doubt: str | None = None  # a cell such as 1,234 that was left unread for want of a mark
    gaps: set[str] = field(default_factory=set)  # the codes that were taken for missing
    words: dict[str, int] = field(default_factory=dict)  # a few of the other cells, with counts
    word_count: int = 0
    symbols: set[str] = field(default_factory=set)


def read_numbers(cells: pa.Array, sample: list[str], decimal: str | None) -> Numbers:
    """With no decimal mark given, each cell is read by the only mark that makes it a number."""
    return _read_plain(cells, sample, decimal) or _read_any(cells, decimal)


def is_gap(cells: pa.Array) -> np.ndarray:
    codes = looks.NEVER_LABELS | looks.WORDS_FOR_MISSING | looks.INFINITIES
    return among(pc.utf8_lower(cells), list(codes)) | matches(cells, looks.GAP)


def _read_plain(cells: pa.Array, sample: list[str], decimal: str | None) -> Numbers | None:
    """The quick way: one cast, for digits with one kind of mark and the gaps seen in the sample."""
    text, bounds = joined(cells)
    marks = {mark for mark in OTHER_MARK if mark.encode() in text}
    if len(marks) > 1 or (decimal and marks - {decimal}):
        return None
    if marks and not decimal:
        marked = (cell for cell in sample if marks & set(cell) and looks.is_number(cell))
        if all(map(EITHER_MARK.fullmatch, marked)):
            return None

    gaps = {cell for cell in sample if looks.is_gap(cell)} | ({"?"} if b"?" in text else set())
    present = ~among(cells, ["", *gaps]) if gaps else np.diff(bounds) > 0
    buffers = [
        pa.py_buffer(np.packbits(present, bitorder="little")),
        pa.py_buffer(bounds),
        pa.py_buffer(_with_points(text) if "," in marks else text),
    ]
    try:
        cast = pa.Array.from_buffers(pa.string(), len(cells), buffers).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    # No copy: the numbers take over the memory that earlier columns' text has left in Arrow's pool.
    values = np.frombuffer(cast.buffers()[1], np.float64, len(cast))
    values[~present] = np.nan
    if np.count_nonzero(np.isfinite(values)) < np.count_nonzero(present):
        return None
    return Numbers(values, marks, gaps=gaps)


def _with_points(text: bytes) -> np.ndarray:
    """`text.replace(b",", b".")`, several times faster where commas are dense."""
    codes = np.frombuffer(text, np.uint8)
    return codes + (codes == ord(",")) * np.uint8(ord(".") - ord(","))


def _read_any(cells: pa.Array, decimal: str | None) -> Numbers:
    encoded = cells.dictionary_encode()
    written, codes = encoded.dictionary, encoded.indices.to_numpy()
    bare, symbols = _bare(written)
    gap = is_gap(pc.utf8_trim_whitespace(written))
    readings = {mark: _cast(bare, mark) for mark in ([decimal] if decimal else OTHER_MARK)}
    found = Numbers(np.empty(0))
    if decimal:
        values = readings[decimal]
        readable = ~np.isnan(values)
        if mask(pc.match_substring(bare, decimal))[readable].any():
            found.marks = {decimal}
    else:
        point, comma = readings["."], readings[","]
        by_point, by_comma = ~np.isnan(point), ~np.isnan(comma)
        proofs = {".": by_point & ~by_comma, ",": by_comma & ~by_point}
        found.marks = {mark for mark, proof in proofs.items() if proof.any()}
        readable, values = by_point | by_comma, np.where(by_point, point, comma)
        doubtful = by_point & by_comma & (point != comma)
        if len(found.marks) == 1:
            values[doubtful] = readings[min(found.marks)][doubtful]
        elif doubtful.any():
            found.doubt = written[int(doubtful.argmax())].as_py()

    gap |= np.isinf(values)
    values[gap] = np.nan
    word = ~readable & ~gap
    counts = np.bincount(codes, minlength=len(written))
    some = np.flatnonzero(word)[:20]
    found.values = values[codes]
    found.gaps = set(written.filter(gap & (lengths(written) > 0))[:20].to_pylist())
    found.words = dict(zip(written.take(some).to_pylist(), counts[some].tolist(), strict=True))
    found.word_count = int(counts[word].sum())
    found.symbols = set(symbols.filter(readable).drop_null().unique().to_pylist())
    return found


def _bare(written: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The cells with a leading minus and no currency or percent sign, and those signs."""
    text = written
    if not pc.all(pc.string_is_ascii(text)).as_py():
        # Only full-width forms are folded: NFKC would also turn 10² into 102.
        wide = pc.match_substring_regex(text, "[\uff01-\uff5e]")
        text = pc.if_else(wide, pc.utf8_normalize(text, "NFKC"), text)
        for lookalike, plain in looks.LOOKALIKES.items():
            text = pc.replace_substring(text, lookalike, plain)
        text = pc.utf8_trim_whitespace(text)
    symbols = pc.struct_field(pc.extract_regex(text, f"(?P<symbol>{SYMBOL})"), "symbol")
    for pattern, replacement in (
        (r"^\((.*)\)$|^(.*[0-9])-$", r"-\1\2"),
        (rf"^([-+]?) ?(?:{SYMBOL}) ?| ?(?:{SYMBOL})$", r"\1"),
        (r"^\((.*)\)$", r"-\1"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text, symbols


def _cast(text: pa.Array, decimal: str) -> np.ndarray:
    text = pc.if_else(matches(text, looks.number_pattern(decimal)), text, None)
    for group in (OTHER_MARK[decimal], " ", "'"):
        text = pc.replace_substring(text, group, "")
    numbers = pc.replace_substring(text, decimal, ".").cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False, writable=True)


def likely_missing_code(values: np.ndarray) -> float | None:
    """A repeated extreme such as -200 or 9999 that lies far from all the other values."""
    for code in (np.fmin.reduce(values), np.fmax.reduce(values)):
        if not re.fullmatch(r"-?99+(\.9+|\.0)|-[1-9]00+\.0", repr(float(code))):
            continue
        others = values[(values != code) & ~np.isnan(values)]
        repeats = (values == code).sum()
        if len(others) < 3 or (repeats < 2 and abs(code) < 999):
            continue
        low, high = np.quantile(others, [0.25, 0.75], method="nearest").tolist()
        distance = float(np.abs(others - code).min())
        only_negative = code < 0 and others.min() >= 0
        if only_negative or distance > max(3 * (high - low), abs(code) / 3):
            return float(code)
    return None
