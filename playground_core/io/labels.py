"""Columns of text, with one spelling for each label."""

import unicodedata
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io.cells import NEVER_LABELS
from playground_core.io.grid import among, joined, mask
from playground_core.io.notes import Notes, counted, listed, quote

MAX_LABELS = 1_000
MAX_LABEL_WORDS = 4
# Accents and Hangul stored in parts, as macOS does, and spaces other than the ordinary one.
UNTIDY = (
    r"[\x{300}-\x{36f}\x{1100}-\x{11ff}\x{3099}\x{309a}\x{a0}\x{2000}-\x{200a}\x{202f}\x{3000}]"
)
SUSPECT_LABELS = ["NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null"]


def read_text(name: str, cells: pa.Array, notes: Notes) -> tuple[pd.Series, set[str]]:
    """The column as strings, and the codes that were taken for missing."""
    if len(cells[: 2 * MAX_LABELS].unique()) > MAX_LABELS:
        cells, gaps = _tidy(cells)
        return pd.Series(cells, dtype="str"), gaps
    encoded = cells.dictionary_encode()
    written, gaps = _tidy(encoded.dictionary)
    counts = np.bincount(encoded.indices.to_numpy(), minlength=len(written))
    if len(written) <= MAX_LABELS:
        merged = _merge(name, written.fill_null("").to_pylist(), counts, notes)
        written = pa.array([label or None for label in merged], pa.string())
    if len(suspects := np.flatnonzero(among(written, SUSPECT_LABELS))):
        label = written[suspects[0]].as_py()
        notes.about(
            name,
            "labels that may mean missing",
            f"has {quote(label)} in {counted(counts[suspects[0]], 'row')}, kept as a label. "
            "If it means missing, enter it as a Missing-value code.",
        )
    return pd.Series(written.cast(pa.large_string()).take(encoded.indices), dtype="str"), gaps


def _tidy(cells: pa.Array) -> tuple[pa.Array, set[str]]:
    """The cells with accents composed and gaps null, and the codes that stood for gaps."""
    if not joined(cells)[0].isascii():
        untidy = mask(pc.match_substring_regex(cells, UNTIDY))
        texts = (unicodedata.normalize("NFC", text) for text in cells.filter(untidy).to_pylist())
        tidy = pa.array([text.replace("\u00a0", " ").strip() for text in texts], pa.string())
        cells = pc.replace_with_mask(cells, untidy, tidy) if len(tidy) else cells
    gap = among(cells, [*NEVER_LABELS, *map(str.upper, NEVER_LABELS)])
    if not gap.any():
        return cells, set()
    return pc.if_else(gap, None, cells), set(cells.filter(gap).unique().to_pylist()) - {""}


def _merge(name: str, labels: list[str], counts: np.ndarray, notes: Notes) -> list[str]:
    """Give labels that differ only in case, spacing or a final stop their commonest spelling."""
    spellings: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    keys = [_key(label) for label in labels]
    for key, label, count in zip(keys, labels, counts.tolist(), strict=True):
        spellings[key][label] += count
    words = np.median([key.count(" ") + 1 for key in keys])
    repeats = counts.sum() / len(spellings)
    if repeats < (1.5 if words <= MAX_LABEL_WORDS else 10):
        return labels

    commonest = {key: max(found, key=found.__getitem__) for key, found in spellings.items()}
    pairs = [
        (label, commonest[key])
        for key, found in spellings.items()
        for label in found
        if label != commonest[key]
    ]
    if not pairs:
        return labels
    if _case_has_meaning(spellings):
        notes.about(
            name,
            "labels that differ only in case",
            f"has labels that differ only in case, such as {quote(pairs[0][0])} and "
            f"{quote(pairs[0][1])}. They look like codes, so they were kept apart.",
        )
        return labels
    changes = listed(f"{quote(old)} became {quote(new)}" for old, new in pairs)
    notes.about(
        name,
        "merged labels",
        f"has labels that differ only in case, spacing or a final stop: {changes}.",
    )
    return [commonest[key] for key in keys]


def _key(label: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return key.removesuffix(".") or key


def _case_has_meaning(spellings: dict[str, dict[str, int]]) -> bool:
    """Genotypes (AA, Aa, aa), or a whole alphabet in both cases."""
    doubled = {key: found for key, found in spellings.items() if len(found) > 1}
    genotype = any(
        len(key) == 2 and key[0] == key[1] and key.capitalize() in found
        for key, found in doubled.items()
    )
    return genotype or sum(len(key) == 1 for key in doubled) > 6
