"""Naive Bayes."""

import numpy as np

from playground_core.naive_bayes.bayes import log
from playground_core.naive_bayes.discrete import BernoulliNB, CategoricalNB, MultinomialNB
from playground_core.naive_bayes.explain import prediction, training_steps  # noqa: F401
from playground_core.naive_bayes.gaussian import GaussianNB
from playground_core.naive_bayes.mixed import MixedNB
from playground_core.numerics.factored import product_surface
from playground_core.numerics.surface import fast_surface, plain_surface
from playground_core.validation.checks import Floats

__all__ = ["BernoulliNB", "CategoricalNB", "GaussianNB", "MixedNB", "MultinomialNB"]


@fast_surface.register
def _gaussian_surface(model: GaussianNB, xs: Floats, ys: Floats) -> Floats:
    params = model.gaussians_
    across, down = (
        params.log_density(j, x) if j in params.varying else np.zeros((len(params.mean), len(x)))
        for j, x in enumerate((xs, ys))
    )
    return product_surface(log(model.class_prior_), across, down)


@fast_surface.register
def _mixed_surface(model: MixedNB, xs: Floats, ys: Floats) -> Floats:
    if model.categorical_:
        return plain_surface(model, xs, ys)
    return fast_surface(model.gaussian_, xs, ys)
