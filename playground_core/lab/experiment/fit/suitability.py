"""Whether a model can take a dataset, and which would take it better."""

import numpy as np

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.validation.refusal import Refusal


def check_suits(entry: Entry, dataset: Dataset) -> None:
    if not len(dataset) and dataset.notes:
        advice = "set Missing values to Fill, or choose other columns"
        raise Refusal(f"{dataset.notes[0]} None is left, so {advice}.", "data.gaps")
    if len(dataset) and not len(dataset.train):
        raise Refusal("Every row is a test row. Choose the test rows another way.", "split.by")
    if not len(dataset.train):
        raise Refusal("There are no rows to learn from yet. Draw some points on the plot.")
    if dataset.task == "classify" and len(classes := np.unique(dataset.y[dataset.train])) < 2:
        held_out = len(np.unique(dataset.y)) > 1
        advice = "Lower Test size, or add rows" if held_out else "Add points of another class"
        raise Refusal(f"The training rows have only one class ({classes[0]}). {advice}.")
    if problem := mismatch(entry, dataset):
        raise Refusal(problem)


def mismatch(entry: Entry, dataset: Dataset) -> str:
    """Why this model can't take this kind of data, if it can't."""
    models = models_for(entry.task).values()
    if dataset.is_text and not entry.inputs.reads_text:
        readers = " or ".join(other.label for other in models if other.inputs.reads_text)
        return f"{entry.label} doesn't read text here. Set Model to {readers}."
    if dataset.distances is not None and not entry.inputs.reads_distances:
        readers = " or ".join(other.label for other in models if other.inputs.reads_distances)
        return (
            f"{entry.label} needs points, and this is a table of distances. Set Model to "
            f"{readers}, or set Rows are to Points."
        )
    if entry.inputs.kind == "counts" and (dataset.values < 0).any():
        return (
            f"{entry.label} needs counts, and this data has negative values. Choose another "
            "model, or the data “Two word counts” or “Spam or not”."
        )
    return ""


def better_suited(entry: Entry, dataset: Dataset) -> Entry | None:
    """The model's variant for categorical features, if it has one and the data has any."""
    if entry.inputs.with_categories and not dataset.is_text and dataset.categorical:
        return models_for(entry.task)[entry.inputs.with_categories]
    return None
