"""Why a script's scores may differ from those on screen. A reason is given only if it applies."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from playground_core.catalogue.entry import RANDOM_DRAWS, Peer
from playground_core.experiment.fit import MOST_SECONDS, Fit
from playground_core.preprocessing import CountVectorizer, PolynomialFeatures
from playground_core.preprocessing.text import split_words


def caveats(fit: Fit, peer: Peer | None, threshold: float | None) -> list[str]:
    """`peer` is the scikit-learn model that the script uses, or None for our own."""
    if fit.seconds >= MOST_SECONDS:
        return ["the playground stopped this fit at its time limit"]
    if peer is None:
        return []
    applies = _CAVEAT_APPLIES.get(fit.entry.id, lambda fit: True)
    is_tree = fit.entry.inputs == "mixed"
    reasons = {
        peer.caveat: bool(peer.caveat) and applies(fit),
        "this fit came with a note, and solvers differ on such data": bool(fit.model.notes_),
        "scikit-learn keeps other words among equally common ones": _vocabulary_ties(fit),
        "scikit-learn's trees round values to 7 digits": is_tree and _merge_as_float32(fit),
        "scikit-learn's solver can be very slow, or stop short, on unscaled data": _strains(fit),
        "a row lies on the boundary, within the solvers' tolerance": _on_boundary(fit, threshold),
        "scikit-learn balances each class against the rest, not all at once": _rebalances(
            fit, peer
        ),
        "with every row inside the margin, the bias is not unique": _bias_is_loose(fit),
        "the R² of a constant target is undefined, not 0 or 1": _has_constant_target(fit),
    }
    if peer.params.get("subsample", 1) < 1:
        reasons[RANDOM_DRAWS] = True
    return [reason for reason, holds in reasons.items() if holds]


def _neighbours_tie(fit: Fit) -> bool:
    """Whether some row has two training rows equally near, in the last place that counts."""
    k = fit.model.n_neighbors
    if k == len(fit.dataset.train):
        return False
    distances, _ = fit.model.kneighbors(fit.prepare(fit.dataset.X), k + 1)
    return bool(np.isclose(distances[:, -2], distances[:, -1], rtol=1e-9, atol=0).any())


def _is_unscaled(fit: Fit) -> bool:
    X = fit.X_train
    spreads = X.std(axis=0)
    return bool(np.abs(X).max() > 10 or ((spreads > 0) & (30 * spreads < spreads.max())).any())


def _has_a_narrow_bell(fit: Fit) -> bool:
    """Whether a billionth of the largest variance, which scikit-learn adds to all, would show."""
    return bool(fit.model.var_.min() < 1e-5 * fit.X_train.var(axis=0).max())


def _has_several_inputs(fit: Fit) -> bool:
    """Within one column, scikit-learn too takes the lowest of tied thresholds."""
    return fit.model.n_features_in_ > 1


def _starts_at_random(fit: Fit) -> bool:
    return isinstance(fit.model.init, str) and fit.model.n_clusters > 1


_CAVEAT_APPLIES: dict[str, Callable[[Fit], bool]] = {
    "knn": _neighbours_tie,
    "gaussian-nb": _has_a_narrow_bell,
    "logistic": lambda fit: _is_unscaled(fit) or len(fit.labels) > 2,
    "tree": _has_several_inputs,
    "boosting": _has_several_inputs,
    "kmeans": _starts_at_random,
}


def _strains(fit: Fit) -> bool:
    if hasattr(fit.model, "kernel"):
        return fit.model.kernel != "rbf" and _is_unscaled(fit)
    return hasattr(fit.model, "tol") and bool(fit.step(PolynomialFeatures)) and _is_unscaled(fit)


def _on_boundary(fit: Fit, threshold: float | None) -> bool:
    if fit.dataset.task != "classify" or fit.entry.gives_probabilities or len(fit.labels) > 2:
        return False
    return bool(np.abs(fit.responses - (threshold or 0)).min() < fit.model.tol)


def _bias_is_loose(fit: Fit) -> bool:
    """Balanced weights let every α of two classes reach its limit, and then no row fixes b."""
    if not hasattr(fit.model, "n_support_") or fit.model.class_weight is None:
        return False
    sizes = np.unique(fit.y_train, return_counts=True)[1]
    return bool(np.count_nonzero(fit.model.n_support_ == sizes) > 1)


def _rebalances(fit: Fit, peer: Peer) -> bool:
    return bool(peer.wrapper and peer.params["class_weight"]) and len(fit.labels) > 2


def _has_constant_target(fit: Fit) -> bool:
    dataset = fit.dataset
    parts = [dataset.y[rows] for rows in (dataset.train, dataset.test) if len(rows)]
    return dataset.task == "regress" and not all(map(np.ptp, parts))


def _vocabulary_ties(fit: Fit) -> bool:
    """Whether the commonest word that was left out is as common as one that was kept."""
    if (vectorizer := fit.step(CountVectorizer)) is None:
        return False
    messages = fit.dataset.X[fit.dataset.train]
    uses = Counter(word for message in messages for word in split_words(message))
    counts, kept = sorted(uses.values(), reverse=True), len(vectorizer.vocabulary_)
    return kept < len(counts) and counts[kept - 1] == counts[kept]


def _merge_as_float32(fit: Fit) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        columns = [np.unique(column) for column in fit.X_train.T]
        return any((np.diff(column.astype(np.float32)) <= 1e-7).any() for column in columns)
