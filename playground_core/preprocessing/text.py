"""Messages as rows of word counts."""

from collections import Counter
from collections.abc import Callable
from itertools import chain
from typing import Any, Self

import numpy as np

from playground_core.base import Transformer
from playground_core.checks import Array, Floats, check_number
from playground_core.preprocessing.words import split_words
from playground_core.refusal import Refusal


class CountVectorizer(Transformer):
    """One column for each word, in alphabetical order. Words not seen in `fit` are ignored.

    The `max_features` commonest words are kept; a tie goes to the first in the alphabet.
    `tokenizer` takes a message in lower case and gives its words.
    """

    def __init__(
        self,
        *,
        max_features: int | None = None,
        tokenizer: Callable[[str], list[str]] | None = None,
    ) -> None:
        self.max_features = max_features
        self.tokenizer = tokenizer

    def fit(self, X: Any, y: Any = None) -> Self:
        self._learn(self._split_messages(X))
        return self

    def transform(self, X: Any) -> Floats:
        self.require_fitted()
        return self._tabulate(self._split_messages(X))

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        messages = self._split_messages(X)
        self._learn(messages)
        return self._tabulate(messages)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        self.require_fitted()
        return np.array(list(self.vocabulary_), dtype=object)

    def _split_messages(self, X: Any) -> list[list[str]]:
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise ValueError(f"tokenizer must be a function or None, not {self.tokenizer!r}.")
        return [words_for(self, message) for message in _check_messages(X)]

    def _learn(self, messages: list[list[str]]) -> None:
        if self.max_features is not None:
            check_number("max_features", self.max_features, 1, integer=True)
        uses = Counter(chain.from_iterable(messages))
        if not uses:
            raise Refusal(
                "The vocabulary is empty: the messages have no word of two or more letters. "
                "Check the text."
            )
        commonest = sorted(uses, key=lambda word: (-uses[word], word))[: self.max_features]
        messages_with = Counter(chain.from_iterable(map(set, messages)))
        self.vocabulary_ = {word: column for column, word in enumerate(sorted(commonest))}
        self._message_counts = np.array([messages_with[word] for word in self.vocabulary_])
        self.notes_ = []

    def _tabulate(self, messages: list[list[str]]) -> Floats:
        vocabulary, width = self.vocabulary_, len(self.vocabulary_)
        uses = [
            row * width + vocabulary[word]
            for row, words in enumerate(messages)
            for word in words
            if word in vocabulary
        ]
        cells, counts = np.unique(np.array(uses, dtype=np.intp), return_counts=True)
        table = np.zeros((len(messages), width))
        table.ravel()[cells] = counts
        return table

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "vocabulary_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class TfidfVectorizer(CountVectorizer):
    """count × idf, with each row then scaled to length 1.

    idf = ln((1 + messages) / (1 + messages with the word)) + 1, so rare words weigh more.
    """

    def _learn(self, messages: list[list[str]]) -> None:
        super()._learn(messages)
        self.idf_ = np.log((1 + len(messages)) / (1 + self._message_counts)) + 1

    def _tabulate(self, messages: list[list[str]]) -> Floats:
        table = super()._tabulate(messages)
        table *= self.idf_
        lengths = np.sqrt(np.einsum("ij,ij->i", table, table))
        table /= np.where(lengths > 0, lengths, 1)[:, None]
        return table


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
