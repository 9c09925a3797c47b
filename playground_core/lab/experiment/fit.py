"""Preprocessing and fitting, as the recipe and the catalogue ask."""

import re
import time
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from playground_core import preprocessing, training
from playground_core.checks import Array, Floats
from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.controls import AUTO, Rows, Slider
from playground_core.lab.catalogue.entry import Entry, Params
from playground_core.lab.catalogue.linear import START_WEIGHTS
from playground_core.lab.experiment.advice import in_our_words, reworded
from playground_core.lab.experiment.dataset import Dataset, check_size
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.starts import starting_centres, starting_labels
from playground_core.lab.experiment.steps import SCALERS, Bin, CodedPowers, Encode, Fill
from playground_core.lab.experiment.table import MOST_CLASSES
from playground_core.lab.experiment.weights import (
    WeightNames,
    read_weights,
    unused_note,
    weight_names,
)
from playground_core.phrases import listed
from playground_core.preprocessing import Pipeline, PolynomialFeatures
from playground_core.preprocessing.explain import term_name
from playground_core.preprocessing.scalers import Scaler
from playground_core.refusal import Refusal
from playground_core.resources import budget
from playground_core.surface import response
from playground_core.working import Names

MOST_SECONDS = 10
ROUNDING = 1e-14
_MOST_CANCELLED = 1e8
RUNS_OF_LETTERS = re.compile(r"\w\w+")


@dataclass(frozen=True, eq=False)
class Fit:
    entry: Entry
    dataset: Dataset
    steps: tuple[Any, ...]
    model: Any
    seconds: float = 0.0
    notes: tuple[str, ...] = ()

    @property
    def pipeline(self) -> Pipeline:
        return preprocessing.make_pipeline(*self.steps, self.model)

    def step(self, kind: type) -> Any:
        return next((step for step in self.steps if isinstance(step, kind)), None)

    def prepare(self, X: Array) -> Array:
        """Rows as the model itself sees them."""
        for step in self.steps:
            X = step.transform(X)
        return X

    @property
    def X_train(self) -> Array:
        return self.prepare(self.dataset.X[self.dataset.train])

    @property
    def y_train(self) -> Array:
        return self.dataset.y[self.dataset.train]

    @property
    def scaler(self) -> Scaler | None:
        if encode := self.step(Encode):
            return encode.scaler_
        first = self.step(Scaler)
        return None if first is self.term_scaler else first

    @property
    def term_scaler(self) -> Scaler | None:
        """What makes each power and product a z-score."""
        last = self.steps[-1] if self.step(PolynomialFeatures) else None
        return last if isinstance(last, Scaler) else None

    @cached_property
    def on_plain_terms(self) -> "Fit":
        """The same linear model, with the rescaling of its terms taken into its weights."""
        scaler = self.term_scaler
        # A term that hardly varies would need a weight and an intercept that cancel every digit.
        if scaler is None or (np.abs(scaler.offset_) > _MOST_CANCELLED * scaler.divisor_).any():
            return self
        model = copy(self.model)
        model.coef_ = self.model.coef_ / scaler.divisor_
        model.intercept_ = self.model.intercept_ - model.coef_ @ scaler.offset_
        return replace(self, steps=self.steps[:-1], model=model)

    @property
    def is_direct(self) -> bool:
        """Whether each of the model's inputs is one feature, at most shifted and stretched."""
        return all(isinstance(step, Scaler | Fill) for step in self.steps)

    @cached_property
    def base_names(self) -> list[str]:
        """The inputs before any powers and products. A prime marks a scaled feature."""
        features, prime = self.dataset.features, "′" if self.scaler else ""
        if self.dataset.is_text:
            return list(self.steps[0].get_feature_names_out())
        if (encode := self.step(Encode)) is None:
            return [column.title + prime for column in features]
        return [column.title + prime for column in features if column.is_number] + [
            f"[{features[at].name} is {name}]"
            for at, categories in encode.categories_.items()
            for name in categories
        ]

    @property
    def references(self) -> list[str]:
        """The categories that the others are measured against."""
        levels = encode.references_ if (encode := self.step(Encode)) else {}
        return [f"{self.dataset.features[at].name} is {name}" for at, name in levels.items()]

    @cached_property
    def names(self) -> Names:
        inputs = self.base_names
        if (polynomial := self.step(PolynomialFeatures)) is not None:
            inputs = [term_name(inputs, powers) for powers in polynomial.powers_]
        if self.term_scaler:
            inputs = [f"z({term})" for term in inputs]
        target = self.dataset.target.title if self.dataset.target else "cluster"
        rows = (self.dataset.rows[self.dataset.train] + 1).tolist()
        return Names(inputs, target, rows, self.dataset.row_labels)

    @property
    def as_given(self) -> "Fit":
        """The same model, from the user's own columns."""
        dataset, projection = self.dataset, self.dataset.projection
        first = projection.steps(len(dataset.features)) if projection else ()
        return replace(self, dataset=dataset.as_given, steps=(*first, *self.steps))

    @cached_property
    def before_pca(self) -> "Fit":
        """With no model: the steps from the user's columns to the inputs of PCA."""
        assert self.dataset.projection is not None
        return Fit(self.entry, self.dataset.as_given, self.dataset.projection.before, None)

    @property
    def has_regions(self) -> bool:
        """A map of distances has nothing between its rows, and a crowd of clusters no colours."""
        is_crowd = self.entry.grouping == "hierarchy" and len(self.labels) > MOST_CLASSES
        return self.dataset.distances is None and not is_crowd

    @cached_property
    def weight_names(self) -> WeightNames:
        """What a linear model's weights on these inputs are called."""
        classes = np.unique(self.y_train).tolist() if self.dataset.task == "classify" else ()
        return weight_names(self.names.features, classes)

    @cached_property
    def responses(self) -> Array:
        """The model's most detailed answer for every row of the dataset."""
        if self.dataset.task == "cluster":
            return self.model.labels_
        return self.respond(self.dataset.X)

    def respond(self, X: Array) -> Array:
        # In blocks, as a row of a few features can expand into hundreds of inputs.
        blocks = np.array_split(X, 1 + len(X) * self.model.n_features_in_ // 1_000_000)
        return np.concatenate([response(self.model, self.prepare(block)) for block in blocks])

    @property
    def labels(self) -> Array:
        """What the positions in `class_scores` stand for."""
        match self.entry.grouping:
            case "centroids":
                return np.arange(len(self.model.cluster_centers_))
            case "mixture":
                return np.arange(len(self.model.means_))
            case "hierarchy":
                return np.arange(self.model.n_clusters_)
            case "density":
                return np.arange(-1, self.model.labels_.max() + 1)
        return self.model.classes_

    @cached_property
    def positive_at(self) -> int:
        """Which of two labels the threshold is about."""
        return int(self.labels[0] != self.dataset.classes[self.dataset.positive])

    def evidence(self, answers: Array) -> Floats:
        """With two classes, the positive one's probability or score."""
        if answers.ndim == 1:
            return answers if self.positive_at else -answers
        return answers[:, self.positive_at]

    def class_scores(self, answers: Array, threshold: float | None = None) -> Floats:
        """For answers about n points, (n, labels) scores whose first highest is the prediction."""
        if answers.dtype.kind != "f":
            return (answers[:, None] == self.labels).astype(float)
        if threshold is not None and len(self.labels) == 2:
            evidence = self.evidence(answers)
            if self.positive_at:
                return np.column_stack([np.full(len(answers), threshold), evidence])
            # A tie must not go to the positive class, though it comes first.
            bar = np.nextafter(threshold, np.inf)
            return np.column_stack([evidence, np.full(len(answers), bar)])
        if answers.ndim == 1:
            return np.column_stack([np.zeros(len(answers)), answers])
        if self.entry.score == "margin":
            return np.rint(answers)  # One-vs-one votes.
        # A class that leads only by rounding is tied, as it is in the models' own `predict`.
        best = reduce(np.maximum, answers.T)[:, None]
        return np.where(answers >= best - ROUNDING, best, answers)

    def decide(self, answers: Array, threshold: float | None = None) -> Array:
        if self.dataset.task == "regress":
            return answers
        return self.labels[self.class_scores(answers, threshold).argmax(axis=1)]

    def with_model(self, model: Any) -> "Fit":
        return replace(self, model=model)


def fit_model(recipe: Recipe, dataset: Dataset) -> Fit:
    """Fit on the dataset's training rows. A Refusal says why that can't be done."""
    entry = recipe.entry
    check_suits(entry, dataset)
    started = time.thread_time()
    with training.watch(seconds=MOST_SECONDS), in_our_words(recipe, dataset):
        fit, X = prepare(recipe, dataset)
        params, notes = model_params(recipe, fit)
        model = entry.estimator(**params)
        needed = entry.memory(model, len(X), X.shape[1], len(dataset.classes) or 1)
        if dataset.keeps_gaps and dataset.has_gaps:
            needed += entry.gap_memory(len(X), len(dataset.classes))
        budget.reserve(needed, "Use fewer rows, or a smaller model.")
        model.fit(X, fit.y_train)
    seconds = time.thread_time() - started
    notes += [reworded(note, recipe, dataset) for note in model.notes_]
    if better := better_suited(entry, dataset):
        notes.append(
            f"This model fits bell curves to the 0s and 1s of {listed(dataset.categorical, 3)}, "
            f"which can give absurd likelihoods. Set Model to {better.label}, which counts them."
        )
    if dataset.keeps_gaps and dataset.has_gaps and fit.step(Fill):
        notes.append("The gaps were filled, as a gap has no powers. At degree 1 they stay gaps.")
    return replace(fit, model=model, seconds=seconds, notes=tuple(notes))


def prepare(recipe: Recipe, dataset: Dataset) -> tuple[Fit, Array]:
    """A fit with its preprocessing but no model yet, and the training rows that it gives."""
    dataset = dataset.refitted()
    X, steps = dataset.X[dataset.train], _steps(recipe, dataset)
    for step in steps:
        X = step.fit_transform(X)
    return Fit(recipe.entry, dataset, tuple(steps), None), X


def check_suits(entry: Entry, dataset: Dataset) -> None:
    if not len(dataset) and dataset.notes:
        advice = "fill the gaps (under Rows with gaps) or choose other columns"
        raise Refusal(f"{dataset.notes[0]} None is left, so {advice}.", "data.gaps")
    if len(dataset) and not len(dataset.train):
        raise Refusal("Every row is a test row. Choose the test rows another way.", "split.by")
    if not len(dataset.train):
        raise Refusal("There are no rows to learn from yet. Draw some points on the plot.")
    if dataset.task == "classify" and len(classes := np.unique(dataset.y[dataset.train])) < 2:
        held_out = len(np.unique(dataset.y)) > 1
        advice = "Lower the test share, or add rows" if held_out else "Add points of another class"
        raise Refusal(f"The training rows have only one class ({classes[0]}). {advice}.")
    if problem := mismatch(entry, dataset):
        raise Refusal(problem)


def mismatch(entry: Entry, dataset: Dataset) -> str:
    """Why this model can't take this kind of data, if it can't."""
    if dataset.is_text and not entry.reads_text:
        readers = [other.label for other in models_for(entry.task).values() if other.reads_text]
        return f"{entry.label} doesn't read text here. Set Model to {' or '.join(readers)}."
    if dataset.distances is not None and not entry.reads_distances:
        readers = [one.label for one in models_for(entry.task).values() if one.reads_distances]
        return (
            f"{entry.label} needs points, and this is a table of distances. Set Model to "
            f"{' or '.join(readers)}, or set Rows are to Points."
        )
    if entry.inputs == "counts" and (dataset.values < 0).any():
        return (
            f"{entry.label} needs counts, and this data has negative values. Choose another "
            "model, or the data “Two word counts” or “Spam or not”."
        )
    return ""


def better_suited(entry: Entry, dataset: Dataset) -> Entry | None:
    """The model that does the same job and counts the categories, if the data has any."""
    if entry.with_categories and not dataset.is_text and dataset.categorical:
        return models_for(entry.task)[entry.with_categories]
    return None


def uses_scaling(recipe: Recipe) -> bool:
    """Counts must stay counts, and a split on a threshold is the same at any scale."""
    is_mixed_up = recipe.get("prep.degree", 1) > 1 or recipe["data.components"] is not None
    return recipe.entry.inputs == "numbers" or is_mixed_up


def _steps(recipe: Recipe, dataset: Dataset) -> list[Any]:
    if dataset.is_text:
        counts = recipe["prep.text"] == "counts"
        kind = preprocessing.CountVectorizer if counts else preprocessing.TfidfVectorizer
        tokenizer = RUNS_OF_LETTERS.findall if recipe["data.words"] == "letters" else None
        return [kind(max_features=recipe["prep.max_features"], tokenizer=tokenizer)]
    if dataset.distances is not None:
        return []
    numeric = tuple(column.is_number for column in dataset.features)
    is_raw = dataset.projection is None  # PCA comes after any filling and scaling.
    degree, inputs = recipe.get("prep.degree", 1), recipe.entry.inputs
    # A gap has no powers.
    fills = dataset.keeps_gaps and (degree > 1 or not recipe.entry.takes_gaps)
    fills |= recipe.get("data.gaps") == "fill"
    steps: list[Any] = [Fill(numeric)] if is_raw and fills else []
    if inputs == "categories":
        return [*steps, Bin(numeric, recipe["prep.bins"])]
    if inputs == "mixed" and degree == 1:
        return steps
    check_size(dataset, degree)
    scaler = SCALERS[recipe["prep.scaling"]](recipe) if is_raw and uses_scaling(recipe) else None
    powers = PolynomialFeatures(degree, include_bias=False)
    if not all(numeric):
        is_free = recipe.entry.is_unpenalised(recipe.entry.params(recipe.settings))
        reference = recipe.entry.reference if is_free and recipe["data.coding"] != "full" else ""
        steps.append(encode := Encode(numeric, scaler, reference))
        if reference:
            powers = CodedPowers(degree, encode)
    elif scaler:
        steps.append(scaler)
    if degree > 1:
        steps.append(powers)
        if recipe.get("prep.terms") == "z-score":
            steps.append(preprocessing.StandardScaler())
    return steps


def chosen_params(recipe: Recipe, dataset: Dataset) -> Params:
    params = recipe.entry.params(recipe.settings)
    return params if dataset.distances is None else params | {"metric": dataset.metric}


def model_params(recipe: Recipe, fit: Fit) -> tuple[Params, list[str]]:
    """The constructor's arguments, with those that depend on the data filled in."""
    entry, dataset = fit.entry, fit.dataset
    params, notes = chosen_params(recipe, dataset), []
    for control in entry.controls:
        if isinstance(control, Slider) and params.get(control.name) == AUTO:
            params[control.name] = control.choose(Rows(fit.X_train, fit.y_train, params))
        is_bounded = isinstance(control, Slider) and control.at_most_rows
        if is_bounded and (params[control.name] or 0) > len(dataset.train):
            params[control.name] = len(dataset.train)
            notes.append(
                f"{control.label} is {len(dataset.train)} here, as there are no more rows."
            )
    if params.get("priors") == "equal":
        count = len(np.unique(fit.y_train))
        params["priors"] = [1 / count] * count
    if params.get("init") == "placed":
        centres = starting_centres(recipe, dataset, params["n_clusters"])
        params |= {"init": fit.prepare(dataset.inputs(centres)), "n_init": 1}
    elif params.get("init") == "labels":
        params |= {"init": starting_labels(recipe, len(dataset), params["n_clusters"]), "n_init": 1}
    if recipe.uses(START_WEIGHTS.key) and (given := recipe[START_WEIGHTS.key]):
        weights = read_weights(given, fit.weight_names)
        weights = weights[0] if dataset.task == "regress" else weights
        params |= {"coef_init": weights[..., 1:], "intercept_init": weights[..., 0]}
        notes += unused_note(given, fit.weight_names, "Your starting weight")
    return params, notes
