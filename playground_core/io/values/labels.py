"""Reads a column of text, with one spelling for each label."""

import unicodedata
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.explanation.phrases import counted, listed
from playground_core.io.cells import NEVER_LABELS, is_missing
from playground_core.io.grid import among, joined, mask
from playground_core.io.notes import quote
from playground_core.io.structure.columns import SourceColumn

MAX_LABELS = 1_000
MAX_LABEL_WORDS = 4
# Accents and Hangul stored in parts, as macOS does, and spaces other than the ordinary one.
UNTIDY = (
    r"[\x{300}-\x{36f}\x{1100}-\x{11ff}\x{3099}\x{309a}\x{a0}\x{2000}-\x{200a}\x{202f}\x{3000}]"
)
BOOLEANS = dict.fromkeys(["true", "wahr", "vrai", "yes", "ja", "oui", "t", "y", "1", "1.0"], "1")
BOOLEANS |= dict.fromkeys(
    ["false", "falsch", "faux", "no", "nein", "non", "f", "n", "0", "0.0"], "0"
)
SUSPECT_LABELS = ["NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null"]


def read_text(column: SourceColumn, merge_booleans: bool) -> tuple[pd.Series, set[str]]:
    """The column as strings, and the codes that were read as missing."""
    cells = column.cells
    if len(cells[: 2 * MAX_LABELS].unique()) > MAX_LABELS:
        cells, codes = _tidy(cells)
        return pd.Series(cells, dtype="str"), codes
    encoded = cells.dictionary_encode()
    written, codes = _tidy(encoded.dictionary)
    counts = np.bincount(encoded.indices.to_numpy(), minlength=len(written))
    if len(written) <= MAX_LABELS and not column.has_declared_labels:
        merged = _merge(column, written.fill_null("").to_pylist(), counts, merge_booleans)
        written = pa.array([label or None for label in merged], pa.string())
    if len(suspects := np.flatnonzero(among(written, SUSPECT_LABELS))):
        remark = "has {} in {}, kept as a label. If it means missing, enter a Missing-value code."
        column.note(remark, quote(written[suspects[0]]), counted(counts[suspects[0]], "row"))
    return pd.Series(written.cast(pa.large_string()).take(encoded.indices), dtype="str"), codes


def _tidy(cells: pa.Array) -> tuple[pa.Array, set[str]]:
    """The cells with accents composed and missing values null, and the codes for those values."""
    if not joined(cells)[0].isascii():
        untidy = mask(pc.match_substring_regex(cells, UNTIDY))
        texts = (unicodedata.normalize("NFC", text) for text in cells.filter(untidy).to_pylist())
        tidy = pa.array([text.replace("\u00a0", " ").strip() for text in texts], pa.string())
        cells = pc.replace_with_mask(cells, untidy, tidy) if len(tidy) else cells
    is_code = among(cells, [*NEVER_LABELS, *map(str.upper, NEVER_LABELS)])
    codes = set(cells.filter(is_code).unique().to_pylist())
    return pc.if_else(is_code, None, cells) if codes else cells, codes - {""}


def _merge(column: SourceColumn, labels: list[str], counts: np.ndarray, boolean: bool) -> list[str]:
    """Give labels that differ only in case, spacing or a final stop their commonest spelling."""
    boolean = boolean and is_boolean(labels)
    keys = [BOOLEANS.get(key, key) if boolean else key for key in map(_key, labels)]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for key, label, count in zip(keys, labels, counts.tolist(), strict=True):
        # "True" is a clearer label than "1", however often "1" is written.
        spellings[key][label] += 0 if boolean and label[:1].isdigit() else count
    words = np.median([key.count(" ") + 1 for key in keys])
    if not boolean and counts.sum() / len(spellings) < (1.5 if words <= MAX_LABEL_WORDS else 10):
        return labels
    merged = [spellings[key].most_common(1)[0][0] for key in keys]
    changed = {old: new for old, new in zip(labels, merged, strict=True) if old != new}
    doubled = {key: found for key, found in spellings.items() if len(found) > 1}
    # Case matters in genotypes (AA, Aa, aa), and in codes that use a whole alphabet in both cases.
    genotype = any(key == key[:1] * 2 and key.capitalize() in doubled[key] for key in doubled)
    if genotype or sum(len(key) == 1 for key in doubled) > 6:
        remark = "has codes that differ only in case, such as {} and {}. They were kept apart."
        column.note(remark, *map(quote, next(iter(changed.items()))))
        return labels
    if changed:
        changes = listed((f"{quote(old)} became {quote(new)}" for old, new in changed.items()), 4)
        column.note("spells a label in several ways: {}.", changes)
    return merged


def is_boolean(labels: list[str]) -> bool:
    """Whether they all say true or false. Letters alone, such as T, N and F, may be other codes."""
    keys = {_key(label) for label in labels if not is_missing(label)}
    return keys <= BOOLEANS.keys() and any(key.isalpha() and len(key) > 1 for key in keys)


def _key(label: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return key.removesuffix(".") or key
