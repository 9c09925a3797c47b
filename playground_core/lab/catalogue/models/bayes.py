"""Catalogue entries for naive Bayes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from playground_core import naive_bayes
from playground_core.lab.catalogue import scales
from playground_core.lab.catalogue.caveats import Caveat
from playground_core.lab.catalogue.controls import AUTO, Choice, Slider
from playground_core.lab.catalogue.entry import (
    About,
    Entry,
    Export,
    Inputs,
    Params,
    Picture,
    SklearnEquivalent,
    Tuning,
    shows,
    sklearn_equivalent,
)
from playground_core.naive_bayes.bayes import NaiveBayes
from playground_core.naive_bayes.discrete import log_shares
from playground_core.naive_bayes.gaussian import GaussianParams, fit_gaussians
from playground_core.naive_bayes.mixed import is_counted
from playground_core.validation.checks import Floats

SMOOTHING = Slider(
    "model.alpha",
    "Smoothing α",
    "Adds α to every count, so that nothing unseen is impossible.",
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
    "Textbooks differ on this, so match yours.",
    0,
    options={0: "n", 1: "n − 1"},
)
BAYES = About(
    idea="Fits a bell curve to each feature of each class. Bayes' rule then says which class most "
    "likely produced a point, treating the features as independent.",
    formula=r"P(c \mid x) \propto P(c) \prod_j \mathcal N(x_j \mid \mu_{cj}, \sigma_{cj}^2)",
    use="There are few rows, and each class is one roundish cloud.",
    fails="Its ellipses can't tilt, so correlated features fool it, and so do classes with "
    "several clumps.",
    shape="Curves (straight with a shared variance)",
    training_cost="Lowest: n·d",
    prediction_cost="Low: d",
    readable="High: one term a feature",
    kind="Generative",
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


# It adds a billionth of the largest variance to all of them.
SWAMPED = Caveat(
    "scikit-learn's smoothing swamps a column that is tiny beside another",
    lambda case: case.model.var_.min() < 1e-5 * case.X_train.var(axis=0).max(),
)


def _bernoulli_equivalent(params: Params) -> SklearnEquivalent | None:
    return None if params["binarize"] < 0 else SklearnEquivalent("naive_bayes.BernoulliNB", params)


def _gaussians(model: Any) -> tuple[Floats, Floats, Floats]:
    """Independent features have no covariance, only variances."""
    return model.class_prior_, model.theta_, model.var_[:, :, None] * np.eye(model.var_.shape[1])


ENTRIES = (
    Entry(
        "gaussian-nb",
        "classify",
        "Gaussian naive Bayes",
        naive_bayes.GaussianNB,
        BAYES,
        controls=(
            Choice(
                "model.shared_variance",
                "Variance",
                "Sharing it makes the boundary straight.",
                False,
                options={False: "Per class", True: "Shared"},
            ),
            PRIORS,
            replace(DDOF, folded=True),
        ),
        code=shows(fit_gaussians, GaussianParams.log_density, NaiveBayes.predict_joint_log_proba),
        inputs=Inputs(max_rows=30_000, needs_scaling=False, with_categories="mixed-nb"),
        picture=Picture(
            panels=("bells",), overlay="gaussians", gaussians=_gaussians, has_smooth_odds=True
        ),
        tuning=Tuning(balancing={"model.priors": "equal"}),
        export=Export(equivalent=_gaussian_equivalent, caveats=(SWAMPED,)),
    ),
    Entry(
        "mixed-nb",
        "classify",
        "Mixed naive Bayes",
        naive_bayes.MixedNB,
        replace(
            BAYES,
            idea="Gives each column one factor in each class: the height of a bell curve for a "
            "measurement, and a share of the rows for a category. Bayes' rule multiplies them.",
            formula=r"P(c \mid x) \propto P(c) \prod_j P(x_j \mid c)",
            use="A table has both numbers and categories, and few rows.",
            fails="It counts related columns twice, can't see features that matter only together, "
            "and takes every measurement for bell-shaped.",
            shape="Curves, which shift from one category to the next",
        ),
        controls=(SMOOTHING, PRIORS, DDOF),
        code=_mixed_code,
        inputs=Inputs(max_rows=30_000, kind="mixed", takes_powers=False, needs_scaling=False),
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
        replace(
            BAYES,
            idea="Learns how often each class uses each word. Every word in a message then "
            "multiplies the odds, once for each time that it appears.",
            formula=r"P(c \mid x) \propto P(c) \prod_j \theta_{cj}^{\,x_j}, \quad "
            r"\theta_{cj} = \frac{N_{cj} + \alpha}{N_c + \alpha d}",
            use="The features are counts, above all of words.",
            fails="It ignores word order, is overconfident, and can't take negative values.",
            shape="Straight lines",
        ),
        controls=(SMOOTHING, FIT_PRIOR),
        code=_counting_code,
        inputs=Inputs(max_rows=6000, kind="counts", needs_scaling=False, reads_text=True),
        picture=Picture(panels=("likelihoods",), terms="counts"),
        tuning=Tuning(balancing={FIT_PRIOR.key: False}),
        export=Export(equivalent=sklearn_equivalent("naive_bayes.MultinomialNB")),
    ),
    Entry(
        "bernoulli-nb",
        "classify",
        "Bernoulli naive Bayes",
        naive_bayes.BernoulliNB,
        replace(
            BAYES,
            idea="Reduces each feature to present or absent, and learns how often each class "
            "has it. An absence is evidence too.",
            formula=r"P(c \mid x) \propto P(c) \prod_j p_{cj}^{\,x_j} (1 - p_{cj})^{1 - x_j}",
            use="The features are yes-or-no facts, or the words of short messages.",
            fails="It throws away how much, so two features give only four regions.",
            shape="One cut a feature",
        ),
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
        export=Export(equivalent=_bernoulli_equivalent),
    ),
    Entry(
        "categorical-nb",
        "classify",
        "Categorical naive Bayes",
        naive_bayes.CategoricalNB,
        replace(
            BAYES,
            idea="Counts how often each class shows each value of each column, and multiplies "
            "those shares. Numbers are first cut into bins.",
            formula=r"P(c \mid x) \propto P(c) \prod_j "
            r"\frac{N_{c,\,j = x_j} + \alpha}{N_c + \alpha k_j}",
            use="The columns are categories, as in the weather table.",
            fails="It can't see features that matter only together, as in XOR.",
            shape="A grid of cells",
        ),
        controls=(SMOOTHING, FIT_PRIOR),
        code=_counting_code,
        inputs=Inputs(max_rows=30_000, kind="categories", needs_scaling=False),
        picture=Picture(panels=("likelihoods",), terms="categories"),
        tuning=Tuning(balancing={FIT_PRIOR.key: False}),
        export=Export(equivalent=sklearn_equivalent("naive_bayes.CategoricalNB")),
    ),
)
