"""Naive Bayes."""

from playground_core.naive_bayes import surface as surface
from playground_core.naive_bayes import working as working
from playground_core.naive_bayes.discrete import BernoulliNB, CategoricalNB, MultinomialNB
from playground_core.naive_bayes.gaussian import GaussianNB

__all__ = ["BernoulliNB", "CategoricalNB", "GaussianNB", "MultinomialNB"]
