"""The catalogue: every model and data source, declared once. Pages never name a model."""

from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.catalogue.models import (
    bayes,
    cluster,
    curves,
    discriminant,
    ensembles,
    hierarchy,
    linear,
    neighbors,
    neural,
    svm,
    trees,
)

# As the list of models groups them.
FAMILIES = {
    "Linear models": linear.ENTRIES,
    "Flexible curves": curves.ENTRIES,
    "Neighbours": neighbors.ENTRIES,
    "Naive Bayes": bayes.ENTRIES,
    "Discriminants": discriminant.ENTRIES,
    "Margins and kernels": svm.ENTRIES,
    "Trees": trees.ENTRIES,
    "Ensembles": ensembles.ENTRIES,
    "Networks": neural.ENTRIES,
    "Clustering": (*cluster.ENTRIES, *hierarchy.ENTRIES),
}
# The families that take one line in the list of models, and are told apart by "Variant".
VARIANTS = {"Naive Bayes": bayes.ENTRIES, "Decision tree": trees.ENTRIES}
ENTRIES: tuple[Entry, ...] = tuple(entry for family in FAMILIES.values() for entry in family)

FIRST_MODEL = {"classify": "knn", "regress": "linear", "cluster": "kmeans"}


def models_for(task: str) -> dict[str, Entry]:
    return {entry.id: entry for entry in ENTRIES if entry.task == task}
