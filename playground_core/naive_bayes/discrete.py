"""Naive Bayes by counting: word counts, yes-or-no features and categories."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np

from playground_core.naive_bayes.bayes import NaiveBayes, log
from playground_core.numerics.sparse import (
    Cells,
    Sparse,
    cell_values,
    each_cell,
    sum_by_class,
    weighted_sums,
)
from playground_core.validation.checks import LARGEST_VALUE, Array, Floats, Ints, check_number
from playground_core.validation.columns import UNSEEN, categories_of, category_codes
from playground_core.validation.parameters import Range
from playground_core.validation.refusal import Refusal

Smoothing = Annotated[float, Range(0, LARGEST_VALUE)]


def log_shares(alpha: float, counts: Floats) -> Floats:
    """ln((count + α) / (total + α × outcomes))

    The outcomes lie along the last axis: (classes, outcomes).
    """
    smoothed = counts + alpha
    # With no counts and no α, take the limit: equal shares.
    smoothed[~smoothed.any(axis=-1)] = 1
    return log(smoothed / smoothed.sum(axis=-1, keepdims=True))


@dataclass(kw_only=True, eq=False, repr=False)
class CountingBayes(NaiveBayes):
    """Laplace smoothing adds `alpha` to every count, so that no probability is 0."""

    alpha: Smoothing = 1.0
    fit_prior: bool = True
    class_prior: Any = None

    def _fit_target(self, y: Any, rows: Any) -> Ints:
        codes = self._fit_classes(y, rows)
        self._fit_prior(codes, "class_prior")
        self.class_log_prior_ = log(self.class_prior_)
        return codes

    def given_prior(self) -> Any:
        if self.class_prior is None and not self.fit_prior:
            return np.full(len(self.classes_), 1 / len(self.classes_))
        return self.class_prior

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class WordBayes(CountingBayes):
    """The models of words, which take sparse counts in a pipeline."""

    takes_sparse = True

    def _fit_counts(self, X: Any) -> Any:
        if not isinstance(X, Sparse):
            return self._fit_matrix(X)
        self._start_fit(None, X.shape[1])
        return X

    def _query_counts(self, X: Any) -> Any:
        if not isinstance(X, Sparse):
            return self.check_query(X)
        self.require_fitted()
        self._require_same_columns(None, X.shape[1])
        return X


class MultinomialNB(WordBayes):
    """P(word | class) = (its count in the class + α) / (all words in the class + α × vocabulary).

    Each use of a word multiplies the likelihood by that once more.
    """

    _input_tags: ClassVar = {"positive_only": True}

    def fit(self, X: Any, y: Any) -> Self:
        X = check_counts(self._fit_counts(X))
        codes = self._fit_target(y, X)
        self.feature_count_ = sum_by_class(X, codes)
        self.feature_log_prob_ = log_shares(self.alpha, self.feature_count_)
        return self

    def log_likelihood(self, X: Any) -> Floats:
        counts = check_counts(self._query_counts(X))
        return _weighted_logs(self.feature_log_prob_, counts)


@dataclass(kw_only=True, eq=False, repr=False)
class BernoulliNB(WordBayes):
    """P(present | class) = (rows of the class that have it + α) / (rows of the class + 2α).

    A value above `binarize` is present. An absent feature counts too, with 1 − P(present | class).
    """

    binarize: float | None = 0.0

    def fit(self, X: Any, y: Any) -> Self:
        present = self.present(self._fit_counts(X))
        codes = self._fit_target(y, present)
        self.feature_count_ = sum_by_class(present, codes)
        absences = self.class_count_[:, None] - self.feature_count_
        logs = log_shares(self.alpha, np.stack([self.feature_count_, absences], axis=-1))
        self.feature_log_prob_, self.absent_log_prob_ = logs[..., 0], logs[..., 1]
        return self

    def log_likelihood(self, X: Any) -> Floats:
        present = self.present(self._query_counts(X))
        of_present = _weighted_logs(self.feature_log_prob_, present)
        absent = each_cell(np.logical_not, present)
        return of_present + _weighted_logs(self.absent_log_prob_, absent)

    def present(self, X: Cells) -> Cells:
        if self.binarize is not None:
            check_number("binarize", self.binarize)
        elif not np.isin(cell_values(X), (0, 1)).all():
            raise Refusal("With binarize=None, X must hold only 0 and 1. Give a threshold.")
        return each_cell(lambda cells: cells > (self.binarize or 0), X)


@dataclass(kw_only=True, eq=False, repr=False)
class CategoricalNB(CountingBayes):
    """P(value | class) = (rows of the class with it + α) / (rows of the class + α × categories).

    A column's categories are the values, text or numbers, that it had in training. Any other
    value says nothing about the class, so that column is left out for that row.
    """

    skip_missing: bool = False
    _input_tags: ClassVar = {"categorical": True}

    def fit(self, X: Any, y: Any) -> Self:
        columns = self._fit_columns(X)
        codes = self._fit_target(y, columns[0])
        self.categories_, self.category_count_ = [], []
        for column, missing in zip(columns, self.missing_in(X).T, strict=True):
            categories = categories_of(column)
            counts = np.zeros((len(self.classes_), len(categories)))
            values = category_codes(column, categories)
            np.add.at(counts, (codes[~missing], values[~missing]), 1.0)
            self.categories_.append(categories)
            self.category_count_.append(counts)
        self.n_categories_ = np.array([len(categories) for categories in self.categories_])
        self.feature_log_prob_ = [log_shares(self.alpha, counts) for counts in self.category_count_]
        return self

    def log_likelihood(self, X: Any) -> Floats:
        codes = self.value_codes(X)
        total = np.zeros((len(self.classes_), codes.shape[1]))
        for values, logs in zip(codes, self.feature_log_prob_, strict=True):
            total += np.where(values == UNSEEN, 0, logs[:, values])
        return total

    def value_codes(self, X: Any) -> Ints:
        """Each cell's position among its categories, or UNSEEN, shaped (features, rows)."""
        codes = list(map(category_codes, self.check_query_columns(X), self.categories_))
        return np.where(self.missing_in(X).T, UNSEEN, codes)

    def _exact_values(self, feature: int) -> Array:
        return self.categories_[feature]


def check_counts(X: Cells) -> Cells:
    if cell_values(X).min() < 0:
        raise Refusal(
            "Negative values in data: multinomial naive Bayes needs counts. "
            "Use Gaussian naive Bayes for other numbers."
        )
    return X


def _weighted_logs(logs: Floats, counts: Array | Sparse) -> Floats:
    """Σ count × ln p, shaped (classes, rows), with 0 × ln 0 = 0 for words that are absent."""
    impossible = np.isneginf(logs)
    total = weighted_sums(np.where(impossible, 0, logs), counts)
    if impossible.any():
        total[weighted_sums(impossible.astype(np.float64), counts) > 0] = -np.inf
    return total
