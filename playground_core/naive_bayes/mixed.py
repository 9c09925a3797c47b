"""Naive Bayes for a table of numbers and categories: one factor for each column."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np

from playground_core.naive_bayes.bayes import NaiveBayes
from playground_core.naive_bayes.discrete import CategoricalNB, Smoothing
from playground_core.naive_bayes.gaussian import GaussianNB
from playground_core.validation.checks import Array, Floats
from playground_core.validation.coded import CodedTable
from playground_core.validation.columns import TextColumn, as_numbers
from playground_core.validation.parameters import Range


def is_counted(column: Array) -> bool:
    """Whether a column is categorical: text, or only 0 and 1."""
    if column.dtype.kind == "U":
        return True
    zeros, ones = np.count_nonzero(column == 0), np.count_nonzero(column == 1)
    return bool(zeros and ones and zeros + ones == len(column))


@dataclass(kw_only=True, eq=False, repr=False)
class MixedNB(NaiveBayes):
    """A Gaussian for each numeric feature, and counts for each categorical one.

    The features are independent within a class, so the likelihood is that of `gaussian_` on the
    columns in `measured_`, times that of `categorical_` on those in `counted_`.
    """

    alpha: Smoothing = 1.0
    priors: Any = None
    var_smoothing: Annotated[float, Range(0, 1e6)] = 1e-9
    ddof: Literal[0, 1] = 0
    skip_missing: bool = False

    def fit(self, X: Any, y: Any) -> Self:
        columns = self._fit_columns(X)
        codes = self._fit_classes(y, columns[0])
        self._fit_prior(codes, "priors")
        counted = np.array([is_counted(column) for column in columns])
        self.measured_, self.counted_ = np.flatnonzero(~counted), np.flatnonzero(counted)
        self._is_text = [column.dtype.kind == "U" for column in columns]
        self.gaussian_, self.categorical_ = self._fit_parts(*self._parts(columns, X), codes)
        return self

    def _fit_parts(
        self, numbers: Floats, categories: CodedTable, codes: Array
    ) -> tuple[GaussianNB | None, CategoricalNB | None]:
        y, gaussian, categorical = self.classes_[codes], None, None
        if numbers.size:
            gaussian = GaussianNB(
                priors=self.priors,
                var_smoothing=self.var_smoothing,
                ddof=self.ddof,
                skip_missing=self.skip_missing,
            ).fit(numbers, y)
        if categories.size:
            categorical = CategoricalNB(
                alpha=self.alpha, class_prior=self.priors, skip_missing=self.skip_missing
            )
            categorical.fit(categories, y)
        return gaussian, categorical

    def given_prior(self) -> Any:
        return self.priors

    def log_likelihood(self, X: Any) -> Floats:
        numbers, categories = self.parts(X)
        total = np.zeros((len(self.classes_), len(numbers)))
        if self.gaussian_:
            total += self.gaussian_.log_likelihood(numbers)
        if self.categorical_:
            total += self.categorical_.log_likelihood(categories)
        return total

    def parts(self, X: Any) -> tuple[Floats, CodedTable]:
        """The numeric and the categorical columns of X, as two tables."""
        columns = self.check_query_columns(X)
        for at, is_text in enumerate(self._is_text):
            columns[at] = columns[at] if is_text else as_numbers(columns[at], X, at)
        return self._parts(columns, X)

    def _parts(self, columns: list[Any], X: Any) -> tuple[Floats, CodedTable]:
        numbers = np.empty((len(self.measured_), len(columns[0])))
        codes = np.empty((len(self.counted_), len(columns[0])))
        categories: list[Any] = [None] * len(codes)
        for place, at in enumerate(self.measured_):
            numbers[place] = columns[at]
        for place, at in enumerate(self.counted_):
            if isinstance(column := columns[at], TextColumn):
                codes[place], categories[place] = column.codes, column.texts.tolist()
            else:
                # In a column of 0 and 1, any other number counts as the nearer of the two.
                codes[place] = column if self._is_text[at] else column > 0.5
        missing = self.missing_in(X).T
        numbers[missing[self.measured_]] = codes[missing[self.counted_]] = np.nan
        return numbers.T, CodedTable(codes.T, categories)
