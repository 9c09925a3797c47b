"""Linear and quadratic discriminant analysis as estimators. Read `gaussians` first."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

import numpy as np

from playground_core.base import Classifier
from playground_core.discriminant.gaussians import Gaussians, fit_gaussians, inverted, mean
from playground_core.explanation.phrases import listed
from playground_core.numerics.probabilities import posterior
from playground_core.validation import checks
from playground_core.validation.advice import FEWER_FEATURES, Advice, higher
from playground_core.validation.checks import Array, Floats
from playground_core.validation.parameters import Fraction


@dataclass(kw_only=True, eq=False, repr=False)
class DiscriminantAnalysis(Classifier):
    """`ddof=0` divides the scatter by the number of rows. `ddof=1` subtracts 1 for each mean."""

    priors: Any = None
    # The fraction by which each Σ is shrunk towards the identity matrix. Only QDA takes it.
    reg_param: float = field(default=0.0, init=False)
    ddof: Literal[0, 1] = 0
    is_pooled: ClassVar[bool]
    gaussians_: Gaussians = field(init=False)

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        codes = self._fit_classes(y, X)
        priors = checks.check_priors("priors", self.priors, np.bincount(codes))
        means, covariances = fit_gaussians(X, codes, self.is_pooled, self.ddof)
        deviations = X - mean(X)
        overall = deviations.T @ deviations / len(X)
        if weight := self.reg_param:
            identity = weight * np.eye(X.shape[1])
            covariances, overall = ((1 - weight) * one + identity for one in (covariances, overall))
        self.gaussians_ = inverted(priors, means, covariances, overall)
        if self.gaussians_.roots.shape[2] < np.count_nonzero(overall.diagonal()):
            cause = (
                "Some features are combinations of the others, so the covariance has no inverse. "
                "Only the directions in which the rows vary are used."
            )
            self._note(Advice(cause, FEWER_FEATURES))
        if len(flat := self.classes_[self.gaussians_.is_flat]):
            self._note(self._about_flatness(flat))
        return self

    def _about_flatness(self, classes: Array) -> Advice:
        raise NotImplementedError

    @property
    def priors_(self) -> Floats:
        return self.gaussians_.priors

    @property
    def means_(self) -> Floats:
        return self.gaussians_.means

    @property
    def covariance_(self) -> Floats:
        return self.gaussians_.covariances[0 if self.is_pooled else slice(None)]

    def _scores(self, X: Floats) -> Floats:
        """ln P(class, x), except for a term that all classes share: (classes, rows)."""
        with np.errstate(over="ignore"):
            return self.gaussians_.quadratic_scores(X)

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of the second class or, with more than two, a score for each."""
        scores = self._scores(self.check_query(X))
        return scores[1] - scores[0] if len(scores) == 2 else scores.T

    def predict_proba(self, X: Any) -> Floats:
        scores = self._scores(self.check_query(X))
        return posterior(scores, self.gaussians_.log_priors).T


class LinearDiscriminantAnalysis(DiscriminantAnalysis):
    """The classes share one covariance, so each score is linear in x."""

    is_pooled = True

    def _about_flatness(self, classes: Array) -> Advice:
        cause = (
            "In some direction the classes differ, but no class varies, so the covariance has no "
            "inverse. It was given a tiny variance there, which makes the probabilities extreme."
        )
        return Advice(cause, FEWER_FEATURES)

    @property
    def xbar_(self) -> Floats:
        return self.gaussians_.centre

    @property
    def coef_(self) -> Floats:
        return _second_minus_first(self.gaussians_.linear_terms(self.xbar_)[0])

    @property
    def intercept_(self) -> Floats:
        w, b = self.gaussians_.linear_terms(self.xbar_)
        return _second_minus_first(b - w @ self.xbar_)

    @property
    def scalings_(self) -> Floats:
        return self.gaussians_.fisher_directions()[0]

    @property
    def explained_variance_ratio_(self) -> Floats:
        ratios = self.gaussians_.fisher_directions()[1]
        return ratios / (ratios.sum() or 1.0)

    def _scores(self, X: Floats) -> Floats:
        if self.gaussians_.is_flat.any():  # Its huge weights would cancel.
            return super()._scores(X)
        centre = self.gaussians_.centre
        w, b = self.gaussians_.linear_terms(centre)
        return w @ (X.T - centre[:, None]) + b[:, None]

    def transform(self, X: Any) -> Floats:
        """The rows along Fisher's directions, in within-class standard deviations."""
        return (self.check_query(X) - self.xbar_) @ self.scalings_

    def fit_transform(self, X: Any, y: Any) -> Floats:
        return self.fit(X, y).transform(X)


@dataclass(kw_only=True, eq=False, repr=False)
class QuadraticDiscriminantAnalysis(DiscriminantAnalysis):
    """Each class has its own covariance: (1 − `reg_param`) Σ + `reg_param` I."""

    reg_param: Fraction = 0.0
    is_pooled = False

    def _about_flatness(self, classes: Array) -> Advice:
        cause = (
            f"The rows of {listed(classes, 4)} don't vary in every direction, so their covariance "
            "has no inverse. It was given a tiny variance, which makes the probabilities extreme."
        )
        return Advice(cause, higher("reg_param"), FEWER_FEATURES)


def _second_minus_first(per_class: Floats) -> Floats:
    """With two classes, the second's values minus the first's. With more, all of them."""
    return per_class[1:] - per_class[0] if len(per_class) == 2 else per_class
