"""Tells the columns that can be features from ids, free text and constants."""

import re

import numpy as np

from playground_core.lab.experiment.tables.table import MAX_CLASSES, Column, Table

_ID_WORDS = {"id", "no", "nr", "number", "uuid", "key", "serial"}
# Who or what was measured. Such a one may have many rows.
_ENTITY_WORDS = {
    *("subject", "person", "participant", "respondent", "patient", "student", "customer"),
    *("client", "user", "member", "employee", "passenger", "account", "household", "individual"),
    *("animal", "speaker", "player"),
}
# What a row is, as opposed to what was measured of it.
_ROW_WORDS = _ENTITY_WORDS | {
    *("index", "idx", "row", "rownames", "unnamed", "obs", "observation", "record", "entry"),
    *("case", "sample", "example", "instance", "item", "doc", "document"),
    *("order", "invoice", "transaction", "code"),
}
_MEASUREMENT_WORDS = {
    *("x", "y", "n", "age", "size", "dose", "level", "count", "rank", "grade", "score", "price"),
    *("length", "height", "width", "depth", "distance", "weight", "speed", "temp", "temperature"),
    *("experience", "quantity", "amount", "hour", "year", "yr", "degree"),
}
_TIME_WORDS = {"t", "time", "minute", "day", "week", "month", "quarter", "period", "step", "epoch"}
_WORDS_ENDING_IN_ID = re.compile(
    r"(?:pa|^b|^m|^a|^k|ac|flu|liqu|lip|hum|val|sol|gr|hybr|rap|[^t]o|cov)id$"
)
_YEARS = range(1700, 2101)
# Up to this many values in a run are as likely a designed range (1 to 6 hours) as row numbers.
_SHORT_RUN = 12
# A column with values in no more than this share of the rows holds stray remarks.
_ALMOST_EMPTY = 0.25
_LONGEST_LABEL = 60
# With fewer of them, new rows most likely come from the same ones, as with shops or regions.
MIN_ENTITIES = 10
# A column is of no use if this many of its categories cover under half of the rows.
MAX_CATEGORIES = 30


def name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])", name)]


def is_identifier(column: Column, task: str = "") -> bool:
    """Whether it only names the rows. In a regression, day 1, 2, 3… is a measurement."""
    count = column.n_distinct
    if not column.is_number:
        words = name_words(column.name)
        is_named = bool(words) and (_ID_WORDS | _ROW_WORDS).issuperset(words)
        # Homework names its few points A, B, C, and a category of one row groups nothing.
        is_sure = task == "cluster" or (is_named and not column.has_phrases)
        return count > 0.9 * column.filled > (2 if is_sure else 5)
    if not column.is_whole or column.origin or count < 3:
        return False
    if is_named_identifier(column):
        return True
    low, high = column.ends
    # Different whole numbers are this close together only if they were handed out in order.
    if count < column.filled or high - low >= (count if count <= 30 else 2 * count):
        return False
    words = name_words(column.name)
    if _TIME_WORDS.intersection(words):
        return task != "regress" and low <= 1
    if column.name == "X":  # R's name for the row numbers.
        return count > _SHORT_RUN
    if is_named_measurement(column) or (low in _YEARS and high in _YEARS):
        return False
    return count > _SHORT_RUN or low >= 100 or not words


def is_named_measurement(column: Column) -> bool:
    """Whether its name has a unit, a plural or a word for something measured."""
    words = name_words(column.name)
    is_plural = any(word.endswith("s") and not word.endswith(("ss", "us", "is")) for word in words)
    has_unit = column.name.endswith((")", "]"))
    return column.is_number and (
        has_unit or is_plural or bool(_MEASUREMENT_WORDS.intersection(words))
    )


def is_named_identifier(column: Column) -> bool:
    """Whether it holds whole numbers, and its name says that they are ids."""
    words, count = name_words(column.name), column.n_distinct
    if not words or not column.is_number or not column.is_whole:
        return False
    if names_an_entity(column.name) and count >= MIN_ENTITIES:
        return True
    if words[-1] in _ID_WORDS or _says_id(words):
        return count > 0.3 * column.filled
    return _ROW_WORDS.issuperset(words) and count > 0.9 * column.filled


def names_an_entity(name: str) -> bool:
    """Whether it is a name such as "patient_id", "Subject" or "customer no"."""
    if not (words := name_words(name)):
        return False
    is_plain = set(words) <= _ENTITY_WORDS | _ID_WORDS | {"code", "name", "num"}
    return _says_id(words) or (is_plain and words[0] in _ENTITY_WORDS)


def _says_id(words: list[str]) -> bool:
    ends_in_id = words[-1].endswith("id") and not _WORDS_ENDING_IN_ID.search(words[-1])
    return ends_in_id or words[0] == "id"


def is_almost_empty(column: Column) -> bool:
    return column.filled <= _ALMOST_EMPTY * len(column.values)


def unusable(column: Column, task: str = "") -> str:
    """The reason that it makes no feature, or an empty string."""
    if is_almost_empty(column):
        return "almost empty"
    if column.is_text and (not column.declared or column.n_distinct > MAX_CLASSES):
        return "free text"
    if is_identifier(column, task):
        return "an id"
    if not column.is_number and column.n_distinct > MAX_CLASSES:
        counts = np.sort(np.unique(column.values[~np.isnan(column.values)], return_counts=True)[1])
        common = counts[-MAX_CATEGORIES:]
        if common[common >= 5].sum() < column.filled / 2:
            return "too many rare categories"
    if column.is_nearly_constant:
        return f"{'nearly always' if column.n_distinct > 1 else 'always'} the same value"
    return ""


def is_usable(column: Column, task: str = "") -> bool:
    return not unusable(column, task)


def label_column(table: Table, task: str = "") -> Column | None:
    """The column that best tells a person which row is which: a name, or else an id."""

    def is_label(column: Column) -> bool:
        if column.categories is None:
            return is_named_identifier(column)
        length = float(np.mean([len(str(name)) for name in column.categories[:200] or [""]]))
        is_short = length <= _LONGEST_LABEL and (not column.is_text or column.mean_words < 6)
        too_few = 5 if task != "cluster" else min(len(table) - 1, 5)
        return is_short and column.n_distinct > max(len(table) / 2, too_few)

    def is_code(column: Column) -> bool:
        return any(map(str.isdigit, column.show(column.distinct[0])))

    return min(filter(is_label, table), key=is_code, default=None)
