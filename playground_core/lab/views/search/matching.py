"""Ranks the items of the index by how well they match what was typed."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from playground_core.lab.views.search.index import Item

_MAX_QUERY = 80
# One wrong, missing or swapped letter in a word of five letters is still this similar.
_MIN_SIMILARITY = 0.79
_SPELLINGS = {
    "isation": "ization",
    "ised": "ized",
    "iser": "izer",
    "bour": "bor",
    "centre": "center",
    "++": " plus plus",
}


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    """The words in lower case and in the singular, with one spelling and no accents."""
    text = unicodedata.normalize("NFKD", text.casefold().replace("'s", ""))
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    for british, american in _SPELLINGS.items():
        text = text.replace(british, american)
    words = re.findall(r"[^\W_]+", text)
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in words)


def _score(query: tuple[str, ...], name: tuple[str, ...]) -> float:
    typed, whole = "".join(query), "".join(name)
    if typed == whole:
        return 100
    similarity = 0.0
    if len(typed) > 3:
        matcher = SequenceMatcher(None, typed, whole)
        similarity = matcher.ratio() if matcher.quick_ratio() >= _MIN_SIMILARITY else 0
    scores = [80 * similarity if similarity >= _MIN_SIMILARITY else 0]
    if whole.startswith(typed):
        scores.append(70 + 10 * len(typed) / len(whole))
    if all(any(word.startswith(part) for word in name) for part in query):
        scores.append(50 + 10 * len(query) / len(name))
    if len(whole) > 2 and set(name) <= set(query):  # As in "what is a random forest".
        scores.append(30 + 20 * len(name) / len(query))
    return max(scores)


def best_matches(query: str, items: Sequence[Item], count: int) -> list[Item]:
    """The best first. A tie goes to the item that is earlier in the index."""
    if not (typed := _words(query[:_MAX_QUERY])):
        return []

    def score(item: Item) -> float:
        by_name = _score(typed, _words(item.name))
        by_synonym = max((_score(typed, _words(other)) - 1 for other in item.synonyms), default=0)
        if item.lesson:  # The thing itself comes before a lesson of the same name.
            by_name -= 2
        return max(by_name, by_synonym, 10 if set(typed) <= set(_words(item.definition)) else 0)

    scored = [(score(item), item) for item in items]
    return [item for value, item in sorted(scored, key=lambda pair: -pair[0]) if value > 0][:count]
