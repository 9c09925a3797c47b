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
BAYES = About(
    idea="Gaussian naive Bayes fits a Gaussian to each feature in each class, and assumes that "
    "the features are independent within a class. Bayes' rule then gives the most probable class "
    "of a point.",
    formula=r"P(c \mid x) \propto P(c) \prod_j \mathcal N(x_j \mid \mu_{cj}, \sigma_{cj}^2)",
    use="There are few rows, and each class forms one roughly round group.",
    fails="It can't model correlated features, or a class that is made of several separate groups.",
    shape="Curves (straight with a shared variance)",
    training_cost="Lowest: n·d",
    prediction_cost="Low: d",
    readable="High: one term per feature",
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


# scikit-learn adds a billionth of the largest variance to every variance.
SWAMPED = Caveat(
    "scikit-learn's variance smoothing distorts a column with a very small variance",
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
                "A variance shared by all classes makes the decision boundary straight.",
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
        export=Export(_gaussian_equivalent, caveats=(SWAMPED,)),
    ),
    Entry(
        "mixed-nb",
        "classify",
        "Mixed naive Bayes",
        naive_bayes.MixedNB,
        replace(
            BAYES,
            idea="Each column gives one likelihood in each class: a Gaussian density for a "
            "number, and a relative frequency for a category. Bayes' rule multiplies them by the "
            "prior.",
            formula=r"P(c \mid x) \propto P(c) \prod_j P(x_j \mid c)",
            use="A table has both numbers and categories, and few rows.",
            fails="It counts the evidence of correlated columns twice, misses interactions "
            "between features, and assumes that every numeric column is Gaussian.",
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
            idea="The model learns how often each class uses each word. Every word in a message "
            "then multiplies the odds, once for each time that it appears.",
            formula=r"P(c \mid x) \propto P(c) \prod_j \theta_{cj}^{\,x_j}, \quad "
            r"\theta_{cj} = \frac{N_{cj} + \alpha}{N_c + \alpha d}",
            use="The features are counts, such as word counts.",
            fails="It ignores word order, is overconfident, and can't take negative values.",
            shape="Straight lines",
        ),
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
        replace(
            BAYES,
            idea="The model reduces each feature to present or absent, and learns how often it is "
            "present in each class. An absent feature is evidence too.",
            formula=r"P(c \mid x) \propto P(c) \prod_j p_{cj}^{\,x_j} (1 - p_{cj})^{1 - x_j}",
            use="The features are yes-or-no facts, or the words of short messages.",
            fails="It ignores the size of each value, so two features give only four regions.",
            shape="One threshold per feature",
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
        export=Export(_bernoulli_equivalent),
    ),
    Entry(
        "categorical-nb",
        "classify",
        "Categorical naive Bayes",
        naive_bayes.CategoricalNB,
        replace(
            BAYES,
            idea="The model counts how often each value of each column occurs in each class, and "
            "multiplies those relative frequencies. Numbers are first cut into bins.",
            formula=r"P(c \mid x) \propto P(c) \prod_j "
            r"\frac{N_{c,\,j = x_j} + \alpha}{N_c + \alpha k_j}",
            use="The columns are categories, as in the weather table.",
            fails="It misses interactions between features, as in XOR.",
            shape="A grid of cells",
        ),
        controls=(SMOOTHING, FIT_PRIOR),
        code=_counting_code,
        inputs=Inputs(max_rows=30_000, kind="categories", needs_scaling=False),
        picture=Picture(panels=("likelihoods",), terms="categories"),
        tuning=Tuning(balancing={FIT_PRIOR.key: False}),
        export=Export(sklearn_equivalent("naive_bayes.CategoricalNB")),
    ),
)
