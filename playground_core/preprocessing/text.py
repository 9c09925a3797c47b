"""Messages as rows of word counts."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, ClassVar, Self

import numpy as np

from playground_core.base import Transformer
from playground_core.numerics.sparse import Sparse
from playground_core.preprocessing.words import split_words
from playground_core.validation.checks import Array, Floats, check_number
from playground_core.validation.refusal import Refusal


@dataclass(kw_only=True, eq=False, repr=False)
class CountVectorizer(Transformer):
    """One column for each word, in alphabetical order. Words not seen in `fit` are ignored.

    The `max_features` most common words are kept; a tie goes to the first in the alphabet.
    `tokenizer` takes a message in lower case and gives its words.
    """

    max_features: int | None = None
    tokenizer: Callable[[str], list[str]] | None = None

    _input_tags: ClassVar = {"string": True, "two_d_array": False}

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_sparse(X)
        return self

    def transform(self, X: Any) -> Floats:
        return self.sparse(X).toarray()

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        return self.fit_sparse(X).toarray()

    def sparse(self, X: Any) -> Sparse:
        """`transform`, without the zeros."""
        self.require_fitted()
        return self._table(*self._count(X, lambda word: self.vocabulary_.get(word, -1)))

    def fit_sparse(self, X: Any) -> Sparse:
        """`fit_transform`, without the zeros."""
        if self.max_features is not None:
            check_number("max_features", self.max_features, 1, integer=True)
        seen: dict[str, int] = defaultdict(count().__next__)
        n_messages, rows, columns, counts = self._count(X, seen.__getitem__)
        if not seen:
            raise Refusal(
                "The vocabulary is empty: the messages have no word of two or more letters. "
                "Check the text."
            )
        words = sorted(seen)
        places = np.array([seen[word] for word in words])
        uses = np.bincount(columns, counts)[places]
        kept = np.sort(np.argsort(-uses, kind="stable")[: self.max_features])
        self.vocabulary_ = {words[at]: column for column, at in enumerate(kept.tolist())}
        self.notes_ = []
        renumbered = np.full(len(words), -1, dtype=np.intc)
        renumbered[places[kept]] = np.arange(len(kept))
        return self._table(n_messages, rows, renumbered[columns], counts)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        self.require_fitted()
        return np.array(list(self.vocabulary_), dtype=object)

    def _count(self, X: Any, column_of: Callable[[str], int]) -> tuple[int, Array, Array, Array]:
        """The number of messages, and a row, a column and a count for each word in each.

        Only one message's words are held at a time.
        """
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise ValueError(f"tokenizer must be a function or None, not {self.tokenizer!r}.")
        lengths, columns, counts = array("i"), array("i"), array("i")
        for message in _check_messages(X):
            uses = Counter(words_for(self, message))
            lengths.append(len(uses))
            columns.extend(map(column_of, uses))
            counts.extend(uses.values())
        rows = np.arange(len(lengths), dtype=np.intc).repeat(lengths)
        return len(lengths), rows, np.asarray(columns), np.asarray(counts)

    def _table(self, n_messages: int, rows: Array, columns: Array, counts: Array) -> Sparse:
        if not (is_known := columns >= 0).all():
            rows, columns, counts = rows[is_known], columns[is_known], counts[is_known]
        return Sparse((n_messages, len(self.vocabulary_)), rows, columns, counts)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "vocabulary_")


class TfidfVectorizer(CountVectorizer):
    """count × idf, with each row then scaled to length 1.

    idf = ln((1 + messages) / (1 + messages with the word)) + 1, so rare words weigh more.
    """

    def sparse(self, X: Any) -> Sparse:
        return self._weighed(super().sparse(X))

    def fit_sparse(self, X: Any) -> Sparse:
        counts = super().fit_sparse(X)
        self.idf_ = np.log((1 + len(counts)) / (1 + np.bincount(counts.columns))) + 1
        return self._weighed(counts)

    def _weighed(self, counts: Sparse) -> Sparse:
        values = counts.values * self.idf_[counts.columns]
        values /= np.sqrt(np.bincount(counts.rows, values * values))[counts.rows]
        return replace(counts, values=values)


def words_for(vectorizer: CountVectorizer, message: str) -> list[str]:
    return (vectorizer.tokenizer or split_words)(message.lower())


def _check_messages(X: Any) -> list[str]:
    if isinstance(X, str) or not hasattr(X, "__iter__"):
        raise Refusal('X must be a list of messages. One message is ["like this"].')
    if getattr(X, "ndim", 1) == 2:
        if X.shape[1] != 1:
            raise Refusal(f"X must be one column of messages, but has {X.shape[1]} columns.")
        X = np.asarray(X)[:, 0]
    messages = list(X)
    if not messages or not all(isinstance(message, str) for message in messages):
        raise Refusal("X must hold one or more messages, all text. Drop any missing ones.")
    return messages
