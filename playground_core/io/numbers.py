"""Reads a column of numbers, however its decimals, thousands and missing values are written."""

import re
from dataclasses import dataclass, field, replace
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io import cells as patterns
from playground_core.io.grid import among, joined, lengths, mask, matches, sample_cells

OTHER_MARK = {".": ",", ",": "."}
EITHER_MARK = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
MULTIPLE = re.compile("k|[mb]n|(?i:[mb]illions?|lakhs?)")  # beside 5k, a bare 900 is not 900k
SYMBOL = rf"{patterns.CURRENCY}|%"
# A word after a space, such as "kg", "km/h" or "sq ft". Without the space, 4WD and 3G are names.
WITH_UNIT = re.compile(
    r"[-−+]?[\d.,]*\d(?!\s?(?i:st|nd|rd|th|[ap]m)$|(?<=\d{3}0)s$)"  # not 1st, 9 am or 1990s
    r"(\s(?!\d)[\w°][\w°/.]{0,12}(?: (?:ft|m|oz|old))?|[a-zµ°][a-zA-Z²³/]{1,7}[23]?"
    r"|[dghklmstxyLV°\u4e00-\u9fff]|[KMGT]B|[KMGT]?(?:Hz|W)|CC|HP|K[GM])"
)


@dataclass
class Numbers:
    """A column read as numbers or dates, NaN or NaT wherever a cell is not one."""

    values: np.ndarray
    marks: set[str] = field(default_factory=set)  # the decimal marks that its cells certainly use
    ambiguous: str = ""  # a cell such as 1,234 or 01/02/2024 that can be read in two ways
    missing: set[str] = field(default_factory=set)  # the codes that were read as missing
    words: list[str] = field(default_factory=list)  # a few of the cells that could not be read
    n_unread: int = 0  # how many of those there are
    symbols: set[str] = field(default_factory=set)


def read_numbers(cells: pa.Array, decimal: str | None) -> Numbers:
    """With no decimal mark given, each cell is read by the only mark that makes it a number."""
    return _read_plain(cells, sample_cells(cells), decimal) or _read_any(cells, decimal)


def split_unit(cells: pa.Array, sample: list[str]) -> tuple[pa.Array, str]:
    """The cells without the unit that most of them end in, and that unit. Other units stay."""
    found = [match[1].strip() for cell in sample if (match := WITH_UNIT.fullmatch(cell))]
    unit = mode(found or [""])
    # "1 year" goes with "2 Years", but mW not with MW.
    stem = re.escape(re.sub(r"(?<=..)s?\.?$", "", unit)) + (r"s?\.?" if len(unit) > 1 else r"\.?")
    spelt = stem if re.fullmatch("[mM][WVJ].?|[mM]Pa", unit) else f"(?i:{stem})"
    count = sum(bool(re.fullmatch(spelt, other)) for other in found)
    is_scale = MULTIPLE.fullmatch(unit) and any(map(patterns.is_number, sample))
    if 2 * count <= len(sample) or is_scale or patterns.is_date(f"1 {unit} 2000"):  # May is a month
        return cells, ""
    return pc.replace_substring_regex(cells, rf"([0-9])\pZ?{spelt}$", r"\1"), unit


def gather(encoded: pa.DictionaryArray, values: np.ndarray, ambiguous: str) -> Numbers:
    """Builds a column from the value of each distinct cell, which is NaN or NaT if unreadable."""
    written, codes = encoded.dictionary, encoded.indices.to_numpy()
    trimmed = pc.utf8_lower(pc.utf8_trim_whitespace(written))
    is_missing = (
        among(trimmed, list(patterns.MISSING_WORDS))
        | matches(trimmed, patterns.MISSING_TEXT)
        | np.isinf(values)
    )
    values[is_missing], word = None, np.isnan(values) & ~is_missing
    missing = set(written.filter(is_missing & (lengths(written) > 0))[:20].to_pylist())
    words = written.filter(word)[:20].to_pylist()
    return Numbers(
        values[codes],
        ambiguous=ambiguous,
        missing=missing,
        words=words,
        n_unread=int(word[codes].sum()),
    )


def _read_plain(cells: pa.Array, sample: list[str], decimal: str | None) -> Numbers | None:
    """Reads plain numbers with one fast cast. None if the column needs more care than that."""
    text, bounds = joined(cells)
    marks = {mark for mark in OTHER_MARK if mark.encode() in text}
    if len(marks) > 1 or (decimal and marks - {decimal}):
        return None
    marked = (cell for cell in sample if marks & set(cell) and patterns.is_number(cell))
    if marks and not decimal and all(map(EITHER_MARK.fullmatch, marked)):
        return None

    missing = set(filter(patterns.is_missing, set(sample))) | ({"?"} if b"?" in text else set())
    present = ~among(cells, ["", *missing]) if missing else np.diff(bounds) > 0
    text = text.translate(bytes.maketrans(b",", b".")) if "," in marks else text
    buffers = list(map(pa.py_buffer, (np.packbits(present, bitorder="little"), bounds, text)))
    try:
        cast = pa.Array.from_buffers(pa.string(), len(cells), buffers).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    # No copy: the numbers take over the memory that earlier columns' text has left in Arrow's pool.
    values = np.frombuffer(cast.buffers()[1], np.float64, len(cast))
    values[~present] = np.nan
    is_finite = np.count_nonzero(np.isfinite(values)) == np.count_nonzero(present)
    return Numbers(values, marks, missing=missing) if is_finite else None


def _read_any(cells: pa.Array, decimal: str | None) -> Numbers:
    encoded, ambiguous = cells.dictionary_encode(), ""
    bare, symbols = _bare(encoded.dictionary)
    if decimal:
        values = _cast(bare, decimal)
        is_used = mask(pc.match_substring(bare, decimal))[~np.isnan(values)].any()
        marks = {decimal} if is_used else set()
    else:
        point, comma = _cast(bare, "."), _cast(bare, ",")
        by_point, by_comma = ~np.isnan(point), ~np.isnan(comma)
        proofs = {".": by_point & ~by_comma, ",": by_comma & ~by_point}
        marks = {mark for mark, proof in proofs.items() if proof.any()}
        values = comma if marks == {","} else np.where(by_point, point, comma)
        if len(marks) != 1 and (doubtful := by_point & by_comma & (point != comma)).any():
            ambiguous = encoded.dictionary[int(doubtful.argmax())].as_py()
    signs = set(symbols.filter(np.isfinite(values)).drop_null().unique().to_pylist())
    return replace(gather(encoded, values, ambiguous), marks=marks, symbols=signs)


def _bare(text: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The cells with any minus sign in front and no currency or percent sign, and those signs."""
    if not pc.all(pc.string_is_ascii(text)).as_py():
        # Only full-width forms are folded: NFKC would also turn 10² into 102.
        wide = pc.match_substring_regex(text, "[\uff01-\uff5e]")
        text = pc.if_else(wide, pc.utf8_normalize(text, "NFKC"), text)
        for lookalike, plain in patterns.LOOKALIKES.items():
            text = pc.replace_substring(text, lookalike, plain)
        text = pc.utf8_trim_whitespace(text)
    symbols = pc.struct_field(pc.extract_regex(text, f"(?P<symbol>{SYMBOL})"), "symbol")
    text = pc.replace_substring_regex(text, f"^(?:{patterns.ACCOUNTING_ZERO})$", "0")
    text = pc.replace_substring_regex(text, r"^\((.*)\)$|^(.*[0-9])-$", r"-\1\2")
    text = pc.replace_substring_regex(text, rf"^([-+]?) *(?:{SYMBOL}) *| *(?:{SYMBOL})$", r"\1")
    return pc.replace_substring_regex(text, r"^\((.*)\)$", r"-\1"), symbols


def _cast(text: pa.Array, decimal: str) -> np.ndarray:
    text = pc.if_else(matches(text, patterns.number_pattern(decimal)), text, None)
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
        if code < 0 <= others.min() or distance > max(3 * (high - low), abs(code) / 3):
            return float(code)
    return None
