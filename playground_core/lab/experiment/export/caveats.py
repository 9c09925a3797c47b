"""Why a script's scores may differ from those on screen. A reason is given only if it applies."""

from collections import Counter

import numpy as np

from playground_core.decomposition.pca import TIE
from playground_core.lab.catalogue.caveats import Case
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import MAX_SECONDS
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.preprocessing import CountVectorizer, PolynomialFeatures
from playground_core.preprocessing.text import words_for


def caveats(recipe: Recipe, fit: Fit, for_sklearn: bool) -> list[str]:
    if fit.seconds >= MAX_SECONDS:
        return ["the playground stopped this fit at its time limit"]
    if not for_sklearn:
        return []
    has_powers = fit.step(PolynomialFeatures) is not None
    threshold = recipe.threshold
    if threshold is not None and not fit.entry.gives_probabilities and not fit.positive_at:
        threshold = -threshold
    fit.reserve(3 * len(fit.dataset))
    X = fit.prepare(fit.dataset.X)
    case = Case(fit.model, X[fit.dataset.train], fit.y_train, X, has_powers, threshold)
    reasons = {
        **{caveat.reason: caveat.applies(case) for caveat in fit.entry.export.caveats},
        "this fit came with a note, and solvers differ on such data": bool(fit.model.notes_),
        "scikit-learn breaks ties between equally frequent words differently": _vocabulary_ties(
            fit
        ),
        "scikit-learn may flip a component's sign, or rotate tied components": _has_tie(fit),
        "the R² of a constant target is undefined, not 0 or 1": _has_constant_target(fit),
    }
    if fit.dataset.task == "classify":
        scoring, rows = Scoring.of(recipe, fit.dataset), fit.dataset.test
        reasons |= {
            "rows on the margin have the same score, and rounding orders them": (
                scoring.metric.reads == "evidence" and not fit.entry.gives_probabilities
            ),
            "this score is undefined on these test rows, not 0": (
                len(rows) > 0 and np.isnan(scoring.on(fit, rows))
            ),
        }
    return [reason for reason, holds in reasons.items() if holds]


def _has_tie(fit: Fit) -> bool:
    """Whether rounding decides a kept component's largest loading, or its order."""
    if (projection := fit.dataset.projection) is None:
        return False
    pca, kept = projection.pca, len(fit.dataset.features)
    V, s = pca.components_[:kept], pca.singular_values_[: kept + 1]
    signs_tie = np.abs(V.max(axis=1) + V.min(axis=1)) < TIE
    return bool(signs_tie.any() or (-np.diff(s) < TIE * s[0]).any())


def _has_constant_target(fit: Fit) -> bool:
    dataset = fit.dataset
    parts = [dataset.y[rows] for rows in (dataset.train, dataset.test) if len(rows)]
    return dataset.task == "regress" and not all(map(np.ptp, parts))


def _vocabulary_ties(fit: Fit) -> bool:
    """Whether the commonest word that was left out is as common as one that was kept."""
    if (vectorizer := fit.step(CountVectorizer)) is None:
        return False
    messages = fit.dataset.X[fit.dataset.train]
    uses = Counter(word for message in messages for word in words_for(vectorizer, message))
    counts, kept = sorted(uses.values(), reverse=True), len(vectorizer.vocabulary_)
    return kept < len(counts) and counts[kept - 1] == counts[kept]
