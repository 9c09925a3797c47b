"""The functions in The code for which the app runs a faster form, and what that form does.

List a function here only if a property test checks that both forms give the same result.
"""

from collections.abc import Callable, Iterable

from playground_core.cluster.dbscan import dbscan
from playground_core.cluster.hierarchical import agglomerate
from playground_core.cluster.kmeans import lloyd
from playground_core.ensembles.boosting import boost
from playground_core.ensembles.forest import random_forest
from playground_core.linear import textbook as linear
from playground_core.linear.lasso import coordinate_descent
from playground_core.neighbors.knn import k_nearest
from playground_core.neural.perceptron import one_epoch
from playground_core.svm import textbook as svm
from playground_core.trees.recursive import cart_splits, id3_splits
from playground_core.trees.recursive_c45 import C45

_BY_LEVELS = "splits all the nodes of a level at once"

# Each value completes the sentence "The app runs a faster form of this code, which …".
FASTER_FORMS: dict[Callable[..., object], str] = {
    linear.least_squares: "solves the equations by a singular value decomposition",
    linear.ridge: "factorises the standardised table to solve the equations",
    coordinate_descent: "solves for all the weights that are not 0 at once",
    linear.gradient_descent: "reuses each step's scores and avoids overflow",
    linear.newton: "adjusts the length of each step and also handles an L1 penalty",
    svm.smo: "caches the kernel's values and sometimes moves many α at once by a Newton step",
    svm.interior_point: "solves for w directly and chooses μ at each step",
    one_epoch: "uses fewer NumPy calls for each row",
    k_nearest: "handles many points at once and skips rows that are too far away",
    cart_splits: _BY_LEVELS,
    id3_splits: _BY_LEVELS,
    C45.grow: _BY_LEVELS,
    random_forest: "grows many trees at once",
    boost: "scores all of a feature’s thresholds in one pass",
    lloyd: "runs several starts at once",
    dbscan: "finds the neighbours without measuring every distance",
    agglomerate: "makes many merges at once",
}


def faster_form_note(shown: Iterable[Callable[..., object]]) -> str:
    """The sentence to show above these functions, or "" if the app runs them as they are."""
    differences = [FASTER_FORMS[function] for function in shown if function in FASTER_FORMS]
    if not differences:
        return ""
    return (
        f"The app runs a faster form of this code, which {' and '.join(differences)}; "
        "tests check that both forms give the same result."
    )
