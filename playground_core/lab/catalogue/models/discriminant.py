"""Catalogue entries for discriminant analysis."""

from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from playground_core import discriminant
from playground_core.discriminant.gaussians import Gaussians, fit_gaussians
from playground_core.lab.catalogue import scales, straight
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.controls import AUTO, Params, fraction_slider
from playground_core.lab.catalogue.entry import Entry, Picture, Tuning, shows
from playground_core.lab.catalogue.export import Export, SklearnEquivalent
from playground_core.lab.catalogue.inputs import Inputs, table_memory
from playground_core.lab.catalogue.models.bayes import DDOF, PRIORS
from playground_core.validation.checks import Array

REGULARISATION = fraction_slider(
    "model.reg_param",
    "Regularisation",
    "Shrinks each covariance towards the identity matrix, which helps when there are few rows.",
    AUTO,
    automatic=scales.regularisation,
)


def _why_no_qda(model: Any, y: Array) -> str:
    needed = max(model.n_features_in_, 2)
    if np.unique(y, return_counts=True)[1].min() < needed:
        return f"scikit-learn's QDA needs at least {needed:,} training rows of each class here."
    if model.gaussians_.is_singular:
        return "scikit-learn's QDA refuses a covariance that has no inverse. Raise Regularisation."
    return ""


def _equivalent(name: str, params: Params, **more: Any) -> SklearnEquivalent | None:
    same = {key: value for key, value in params.items() if key != "ddof"}
    # Earlier releases divide by n − K and n − 1.
    found = SklearnEquivalent(f"discriminant_analysis.{name}", same | more, since=(1, 9))
    return None if params["ddof"] else found


def _memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """Peak bytes: the table, and several covariance matrices for each class."""
    return table_memory(model, rows, inputs, classes) + 64 * classes * inputs**2


INPUTS = Inputs(
    max_rows=30_000,
    needs_scaling=False,
    memory=_memory,
    # A column for every category would make the covariance singular.
    is_unpenalised=lambda params: True,
    reference="commonest",
)
PICTURE = Picture(
    overlay="gaussians",
    gaussians=attrgetter("gaussians_.priors", "gaussians_.means", "gaussians_.covariances"),
    has_smooth_odds=True,
)
TUNING = Tuning(balancing={PRIORS.key: "equal"})

ENTRIES = (
    Entry(
        "lda",
        "classify",
        "Linear discriminant (LDA)",
        discriminant.LinearDiscriminantAnalysis,
        About.load("lda"),
        controls=(
            PRIORS,
            replace(DDOF, label="Covariance divides by", options={0: "n", 1: "n − K"}),
        ),
        code=shows(fit_gaussians, Gaussians.linear_terms, Gaussians.fisher_directions),
        straight=straight.LOG_ODDS,
        inputs=INPUTS,
        tuning=TUNING,
        picture=replace(PICTURE, panels=("fisher", "clouds")),
        export=Export(partial(_equivalent, "LinearDiscriminantAnalysis")),
    ),
    Entry(
        "qda",
        "classify",
        "Quadratic discriminant (QDA)",
        discriminant.QuadraticDiscriminantAnalysis,
        About.load("qda"),
        controls=(REGULARISATION, PRIORS, replace(DDOF, label="Covariance divides by")),
        code=shows(fit_gaussians, Gaussians.quadratic_scores),
        inputs=replace(INPUTS, has_scaled_penalty=True),
        picture=replace(PICTURE, panels=("clouds",)),
        tuning=replace(TUNING, search={REGULARISATION.key: (0.0, 0.01, 0.1, 0.5)}),
        export=Export(
            # By default it refuses any variance below 0.0001, whatever the units.
            equivalent=partial(_equivalent, "QuadraticDiscriminantAnalysis", tol=0.0),
            why_no_equivalent=_why_no_qda,
        ),
    ),
)
