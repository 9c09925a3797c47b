"""The catalogue: every model and data source, declared once. Pages never name a model."""

from playground_core.lab.catalogue import (
    bayes,
    cluster,
    discriminant,
    ensembles,
    hierarchy,
    linear,
    neighbors,
    neural,
    svm,
    trees,
)
from playground_core.lab.catalogue.entry import Entry

ENTRIES: tuple[Entry, ...] = tuple(
    entry
    for family in (
        linear,
        neighbors,
        bayes,
        discriminant,
        svm,
        trees,
        ensembles,
        neural,
        cluster,
        hierarchy,
    )
    for entry in family.ENTRIES
)

FIRST_MODEL = {"classify": "knn", "regress": "linear", "cluster": "kmeans"}


def models_for(task: str) -> dict[str, Entry]:
    return {entry.id: entry for entry in ENTRIES if entry.task == task}
