"""Columns of text, with one spelling for each label."""

import unicodedata
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io.cells import NEVER_LABELS
from playground_core.io.grid import among, lengths
from playground_core.io.notes import Notes, counted, listed, quote

MAX_LABELS = 1_000
MAX_LABEL_WORDS = 4
SUSPECT_LABELS = ["NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null"]


def read_text(name: str, cells: pa.Array, notes: Notes) -> tuple[pd.Series, set[str]]:
    """The column as strings, and the codes that were taken for missing."""
    encoded = cells.dictionary_encode()
    written, codes = encoded.dictionary, encoded.indices.to_numpy()
    if not pc.all(pc.string_is_ascii(written)).as_py():
        texts = (unicodedata.normalize("NFC", text) for text in written.to_pylist())
        written = pa.array([text.replace("\u00a0", " ").strip() for text in texts], pa.string())
    gap = among(pc.ascii_lower(written), list(NEVER_LABELS))
    gaps = set(written.filter(gap & (lengths(written) > 0)).to_pylist())
    counts = np.bincount(codes, minlength=len(written))
    if len(written) <= MAX_LABELS:
        written = pa.array(_merge(name, written.to_pylist(), counts, notes), pa.string())
    if len(suspects := np.flatnonzero(among(written, SUSPECT_LABELS))):
        label = written[suspects[0]].as_py()
        notes.about(
            name,
            "labels that may mean missing",
            f"has {quote(label)} in {counted(counts[suspects[0]], 'row')}, kept as a label. "
            "If it means missing, enter it as a Missing-value code.",
        )
    column = pc.if_else(gap, None, written).take(codes)
    return pd.Series(column, dtype="str"), gaps


def _merge(name: str, labels: list[str], counts: np.ndarray, notes: Notes) -> list[str]:
    """Give labels that differ only in case or spacing their commonest spelling."""
    spellings: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    keys = [" ".join(unicodedata.normalize("NFKC", text).casefold().split()) for text in labels]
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
        name, "merged labels", f"has labels that differ only in case or spacing: {changes}."
    )
    return [commonest[key] for key in keys]


def _case_has_meaning(spellings: dict[str, dict[str, int]]) -> bool:
    """Genotypes (AA, Aa, aa), or a whole alphabet in both cases."""
    doubled = {key: found for key, found in spellings.items() if len(found) > 1}
    genotype = any(
        len(key) == 2 and key[0] == key[1] and key.capitalize() in found
        for key, found in doubled.items()
    )
    return genotype or sum(len(key) == 1 for key in doubled) > 6
