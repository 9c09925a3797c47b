"""Bayes' rule, with the naive assumption that features are independent within a class."""

from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.numerics.probabilities import log_sum_exp, posterior
from playground_core.validation.checks import Bools, Floats, Ints, as_table, check_priors
from playground_core.validation.columns import find_missing


def log(values: Floats) -> Floats:
    """The natural logarithm, with ln 0 = −∞."""
    with np.errstate(divide="ignore"):
        return np.log(values)


class NaiveBayes(Classifier):
    """ln P(class, x) = ln P(class) + Σ ln P(xⱼ | class). Variants differ only in P(xⱼ | class).

    A likelihood of 0 rules its class out. A row that rules out every class gets the priors.
    With `skip_missing`, a missing value is left out of its feature's fit, and out of that sum.
    """

    skip_missing = False

    @property
    def _takes_missing(self) -> bool:  # type: ignore[override]
        return self.skip_missing

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """ln P(class, x) = ln P(class) + Σ ln P(xⱼ | class)

        It is shaped (rows, classes), and the largest wins.
        """
        log_likelihood = self.log_likelihood(X)
        return log_likelihood.T + log(self.class_prior_)

    def predict_proba(self, X: Any) -> Floats:
        """P(class | x) = P(class, x) / Σ P(class, x)"""
        return posterior(self.predict_joint_log_proba(X).T, log(self.class_prior_)).T

    def predict_log_proba(self, X: Any) -> Floats:
        joint = self.predict_joint_log_proba(X)
        joint[np.isneginf(joint).all(axis=1)] = log(self.class_prior_)
        joint -= joint.max(axis=1, keepdims=True)
        return joint - log_sum_exp(joint)[:, None]

    def given_prior(self) -> Any:
        """The priors that the parameters set, or None if they are counted from the rows."""
        raise NotImplementedError

    def log_likelihood(self, X: Any) -> Floats:
        """Σ ln P(xⱼ | class), shaped (classes, rows)."""
        raise NotImplementedError

    def missing_in(self, X: Any) -> Bools:
        """Where X has a missing value that is to be skipped."""
        table = as_table(X)
        return find_missing(table) if self.skip_missing else np.zeros(table.shape, bool)

    def _fit_prior(self, codes: Ints, name: str) -> None:
        self.class_count_ = np.bincount(codes).astype(np.float64)
        self.class_prior_ = check_priors(name, self.given_prior(), self.class_count_)
