"""Catalogue entries for naive Bayes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from playground_core import naive_bayes
from playground_core.lab.catalogue import scales
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Caveat
from playground_core.lab.catalogue.controls import AUTO, Choice, Params, Slider
from playground_core.lab.catalogue.entry import Entry, Picture, Tuning, shows
from playground_core.lab.catalogue.export import Export, SklearnEquivalent, sklearn_equivalent
from playground_core.lab.catalogue.inputs import Inputs
from playground_core.naive_bayes.bayes import NaiveBayes
from playground_core.naive_bayes.discrete import log_shares
from playground_core.naive_bayes.gaussian import GaussianParams, fit_gaussians
from playground_core.naive_bayes.mixed import is_counted
from playground_core.validation.checks import Floats

SMOOTHING = Slider(
    "model.alpha",
    "Smoothing α",
    "Adds α to every count (Laplace smoothing), so that an unseen value is not impossible.",
    1.0,
    low=0.001,
    high=100,
    log=True,
    before=(0.0, "0"),
)
PRIOR_HELP = "Learnt priors favour the common class; equal priors let the evidence alone decide."
FIT_PRIOR = Choice(
    "model.fit_prior", "Priors", PRIOR_HELP, True, options={True: "Learnt", False: "Equal"}
)
PRIORS = Choice(
    "model.priors", "Priors", PRIOR_HELP, None, options={None: "Learnt", "equal": "Equal"}
)
DDOF = Choice(
    "model.ddof",
    "Variance divides by",
    "Textbooks differ on this, so choose the one that yours uses.",
    0,
    options={0: "n", 1: "n − 1"},
)


def _mixed_code(model: naive_bayes.MixedNB) -> list[Callable[..., object]]:
    shown: list[Callable[..., object]] = [is_counted]
    if model.gaussian_:
        shown += [fit_gaussians, GaussianParams.log_density]
    if model.categorical_:
        shown.append(log_shares)
    return [*shown, naive_bayes.MixedNB.log_likelihood]


def _counting_code(model: Any) -> list[Callable[..., object]]:
    variant = type(model)
    return [variant.fit, log_shares, variant.log_likelihood, NaiveBayes.predict_joint_log_proba]


def _gaussian_equivalent(params: Params) -> SklearnEquivalent | None:
    if params["shared_variance"] or params["ddof"]:
        return None
    return SklearnEquivalent("naive_bayes.GaussianNB", {"priors": params.get("priors")})


# scikit-learn adds a billionth of the largest variance to every variance.
SWAMPED = Caveat(
    "scikit-learn's variance smoothing distorts a column with a very small variance",
    lambda case: case.model.var_.min() < 1e-5 * case.X_train.var(axis=0).max(),
)


def _gaussians(model: Any) -> tuple[Floats, Floats, Floats]:
    """Independent features have no covariance, only variances."""
    return model.class_prior_, model.theta_, model.var_[:, :, None] * np.eye(model.var_.shape[1])


ENTRIES = (
    Entry(
        "gaussian-nb",
        "classify",
        "Gaussian naive Bayes",
        naive_bayes.GaussianNB,
        About.load("gaussian-nb"),
        controls=(
            Choice(
                "model.shared_variance",
                "Variance",
                "A variance shared by all classes makes the decision boundary straight.",
                False,
                options={False: "Per class", True: "Shared"},
            ),
            PRIORS,
            replace(DDOF, folded=True),
        ),
        code=shows(fit_gaussians, GaussianParams.log_density, NaiveBayes.predict_joint_log_proba),
        inputs=Inputs(
            max_rows=30_000, needs_scaling=False, with_categories="mixed-nb", can_skip_missing=True
        ),
        picture=Picture(
            panels=("bells",), overlay="gaussians", gaussians=_gaussians, has_smooth_odds=True
        ),
        tuning=Tuning(balancing={"model.priors": "equal"}),
        export=Export(_gaussian_equivalent, caveats=(SWAMPED,)),
    ),
    Entry(
        "mixed-nb",
        "classify",
        "Mixed naive Bayes",
        naive_bayes.MixedNB,
        About.load("mixed-nb"),
        controls=(SMOOTHING, PRIORS, DDOF),
        code=_mixed_code,
        inputs=Inputs(
            max_rows=30_000,
            kind="mixed",
            takes_powers=False,
            needs_scaling=False,
            can_skip_missing=True,
        ),
        picture=Picture(
            panels=("factors",),
            overlay="factors",
            gaussians=lambda model: _gaussians(model.gaussian_),
            has_smooth_odds=True,
        ),
        tuning=Tuning(balancing={PRIORS.key: "equal"}),
    ),
    Entry(
        "multinomial-nb",
        "classify",
        "Multinomial naive Bayes",
        naive_bayes.MultinomialNB,
        About.load("multinomial-nb"),
        controls=(SMOOTHING, FIT_PRIOR),
        code=_counting_code,
        inputs=Inputs(max_rows=6000, kind="counts", needs_scaling=False, reads_text=True),
        picture=Picture(panels=("likelihoods",), terms="counts"),
        tuning=Tuning(balancing={FIT_PRIOR.key: False}),
        export=Export(sklearn_equivalent("naive_bayes.MultinomialNB")),
    ),
    Entry(
        "bernoulli-nb",
        "classify",
        "Bernoulli naive Bayes",
        naive_bayes.BernoulliNB,
        About.load("bernoulli-nb"),
        controls=(
            SMOOTHING,
            Slider(
                "model.binarize",
                "Present above",
                "A value above this counts as present.",
                AUTO,
                low=-2,
                high=10,
                step=0.1,
                span=scales.value_span,
                units=("features",),
                automatic=scales.presence,
            ),
            FIT_PRIOR,
        ),
        code=_counting_code,
        inputs=Inputs(max_rows=6000, reads_text=True),
        picture=Picture(panels=("likelihoods",), terms="presence"),
        tuning=Tuning(balancing={FIT_PRIOR.key: False}),
        export=Export(
            sklearn_equivalent("naive_bayes.BernoulliNB", unless=lambda p: p["binarize"] < 0)
        ),
    ),
    Entry(
        "categorical-nb",
        "classify",
        "Categorical naive Bayes",
        naive_bayes.CategoricalNB,
        About.load("categorical-nb"),
        controls=(SMOOTHING, FIT_PRIOR),
        code=_counting_code,
        inputs=Inputs(
            max_rows=30_000, kind="categories", needs_scaling=False, can_skip_missing=True
        ),
        picture=Picture(panels=("likelihoods",), terms="categories"),
        tuning=Tuning(balancing={FIT_PRIOR.key: False}),
        export=Export(sklearn_equivalent("naive_bayes.CategoricalNB")),
    ),
)
