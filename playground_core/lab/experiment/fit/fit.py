"""A fitted model with its preprocessing, and its predictions for the user's own columns."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from playground_core import preprocessing
from playground_core.explanation.calculation import Names
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.steps import Encode, Fill
from playground_core.lab.experiment.fit.weights import WeightNames, weight_names
from playground_core.lab.experiment.tables.table import MAX_CLASSES
from playground_core.numerics.probabilities import log_odds
from playground_core.numerics.surface import response
from playground_core.preprocessing import Pipeline, PolynomialFeatures
from playground_core.preprocessing.explain import term_name
from playground_core.preprocessing.scalers import Scaler
from playground_core.resources import budget
from playground_core.validation.checks import Array, Bools, Floats, Ints

ROUNDING = 1e-14
_MAX_CANCELLED = 1e8
_ADVICE = "Use fewer rows or features."


@dataclass(frozen=True, eq=False)
class Fit:
    entry: Entry
    dataset: Dataset
    steps: tuple[Any, ...]
    model: Any
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    # Whether class weights or equal priors make every class count equally.
    is_balanced: bool = False

    @property
    def balance_note(self) -> str:
        """What to say wherever the probabilities of a model with balanced classes are shown."""
        if not (self.is_balanced and self.dataset.has_rare_class):
            return ""
        note = "The classes are weighted to count equally"
        if self.entry.gives_probabilities:
            return f"{note}, so the probabilities are not calibrated: a rare class's are too high."
        return f"{note}."

    @property
    def pipeline(self) -> Pipeline:
        return preprocessing.make_pipeline(*self.steps, self.model)

    def step(self, kind: type) -> Any:
        return next((step for step in self.steps if isinstance(step, kind)), None)

    def prepare(self, X: Array) -> Array:
        """The rows after preprocessing, as the model takes them."""
        for step in self.steps:
            X = step.transform(X)
        return X

    @property
    def X_train(self) -> Array:
        # A view of a cached fit has reserved nothing yet. Only files are large enough to matter.
        if self.model is not None and self.dataset.file is not None:
            self.reserve(7 * len(self.dataset.train))
        return self.prepare(self.dataset.X[self.dataset.train])

    @property
    def y_train(self) -> Array:
        return self.dataset.model_y(self.dataset.train)

    def to_original_units(self, outputs: Array) -> Array:
        """The model's outputs as predictions of the target, if it fits the target's logarithm."""
        return log.undo(outputs) if (log := self.dataset.logarithm) else outputs

    def loss_name(self, name: str) -> str:
        """The name of a training loss, which is not in the target's units if it is of the log."""
        return f"{name} (log units)" if self.dataset.logarithm else name

    @property
    def scaler(self) -> Scaler | None:
        if encode := self.step(Encode):
            return encode.scaler_
        first = self.step(Scaler)
        return None if first is self.term_scaler else first

    @property
    def term_scaler(self) -> Scaler | None:
        """The scaler that makes each polynomial term a z-score, if there is one."""
        last = self.steps[-1] if self.step(PolynomialFeatures) else None
        return last if isinstance(last, Scaler) else None

    @cached_property
    def on_plain_terms(self) -> "Fit":
        """The same linear model, with the scaling of its terms multiplied into its weights."""
        scaler = self.term_scaler
        # A term that hardly varies would need a huge weight and intercept, which would cancel.
        if scaler is None or (np.abs(scaler.offset_) > _MAX_CANCELLED * scaler.divisor_).any():
            return self
        model = copy(self.model)
        model.coef_ = self.model.coef_ / scaler.divisor_
        model.intercept_ = self.model.intercept_ - model.coef_ @ scaler.offset_
        return replace(self, steps=self.steps[:-1], model=model)

    @property
    def is_direct(self) -> bool:
        """Whether each of the model's inputs is one feature, perhaps filled and scaled."""
        return all(isinstance(step, Scaler | Fill) for step in self.steps)

    def inputs_of(self, feature: int) -> range:
        """The positions of a feature's own inputs: one, or one for each of its categories."""
        if (encode := self.step(Encode)) is None:
            return range(feature, feature + 1)
        widths = {at: 1 for at, numeric in enumerate(encode.numeric) if numeric}
        widths |= {at: len(names) for at, names in encode.categories_.items()}
        start = sum(list(widths.values())[: list(widths).index(feature)])
        return range(start, start + widths[feature])

    @cached_property
    def base_names(self) -> list[str]:
        """The inputs' names before any polynomial terms. A prime marks a scaled feature."""
        features, prime = self.dataset.features, "′" if self.scaler else ""
        if self.dataset.is_text:
            return list(self.steps[0].get_feature_names_out())
        titles = [column.title if column.is_number else column.name for column in features]
        if encode := self.step(Encode):
            return list(encode.get_feature_names_out(titles))
        return [title + prime for title in titles]

    @property
    def references(self) -> list[str]:
        """The categories that the others are measured against."""
        levels = encode.references_ if (encode := self.step(Encode)) else {}
        return [f"{self.dataset.features[at].name} is {name}" for at, name in levels.items()]

    @property
    def pooled(self) -> dict[str, int]:
        """The number of rare categories that count as "other", by the name of their feature."""
        fit = self.before_pca if self.dataset.projection else self
        counts = encode.pooled_ if (encode := fit.step(Encode)) else {}
        return {fit.dataset.features[at].name: count for at, count in counts.items()}

    @cached_property
    def names(self) -> Names:
        inputs = self.base_names
        if (polynomial := self.step(PolynomialFeatures)) is not None:
            inputs = [term_name(inputs, powers) for powers in polynomial.powers_]
        if self.term_scaler:
            inputs = [f"z({term})" for term in inputs]
        rows = (self.dataset.rows[self.dataset.train] + 1).tolist()
        target, log = self.dataset.target_title, self.dataset.logarithm
        return Names(inputs, log.name(target) if log else target, rows, self.dataset.row_labels)

    @property
    def as_given(self) -> "Fit":
        """The same fit, with any PCA among its steps, so that it takes the user's columns."""
        dataset, projection = self.dataset, self.dataset.projection
        first = projection.steps(len(dataset.features)) if projection else ()
        return replace(self, dataset=dataset.as_given, steps=(*first, *self.steps))

    @cached_property
    def before_pca(self) -> "Fit":
        """A fit with no model, whose steps lead from the user's columns to the inputs of PCA."""
        assert self.dataset.projection is not None
        return Fit(self.entry, self.dataset.as_given, self.dataset.projection.before, None)

    @property
    def has_regions(self) -> bool:
        """Whether regions can be shaded: not for a distance matrix, nor for too many clusters."""
        grouping = self.entry.grouping
        has_too_many = grouping and grouping.shading and len(self.labels) > MAX_CLASSES
        return self.dataset.distances is None and not has_too_many

    @cached_property
    def weight_names(self) -> WeightNames:
        """What a linear model's weights on these inputs are called."""
        classes = np.unique(self.y_train).tolist() if self.dataset.task == "classify" else ()
        return weight_names(self.names.features, classes)

    @cached_property
    def responses(self) -> Array:
        """The model's probabilities, scores or predictions for every row of the dataset."""
        if self.dataset.task == "cluster":
            return self.model.labels_
        return self.respond(self.dataset.X)

    def reserve(self, n_rows: int) -> None:
        """Reserve the memory for that many rows of the model's inputs."""
        budget.reserve(8 * n_rows * self.model.n_features_in_, _ADVICE)

    def in_blocks(self, answer: Callable[[Array], Array], rows: Array) -> Array:
        """`answer(rows)`, a block at a time, as one row can expand into hundreds of inputs."""
        # A row also needs room for its distances, or its path through each tree, for each class.
        width = self.model.n_features_in_ + 50 + 5 * len(self.dataset.classes)
        size = max(1_000_000 // width, 1)
        with budget.step():
            budget.reserve(40 * width * min(size, len(rows)), _ADVICE)
            starts = range(0, max(len(rows), 1), size)
            return np.concatenate([answer(rows[start : start + size]) for start in starts])

    def respond(self, X: Array) -> Array:
        answers = self.in_blocks(lambda rows: response(self.model, self.prepare(rows)), X)
        if self.entry.gives_only_classes:  # The predicted class scores 1, and the others 0.
            return (answers[:, None] == self.labels).astype(float)
        return self.to_original_units(answers)

    @property
    def labels(self) -> Array:
        """The classes or clusters, in the order of the columns of `class_scores`."""
        if self.entry.grouping:
            return np.array(self.entry.grouping.labels(self.model))
        return self.model.classes_

    @property
    def colours(self) -> Ints:
        """Each label's place in the palette."""
        return self.labels if self.dataset.task == "cluster" else self.dataset.colours(self.labels)

    @cached_property
    def positive_at(self) -> int:
        """The position of the positive class among two labels."""
        return int(self.labels[0] != self.dataset.classes[self.dataset.positive])

    def evidence(self, answers: Array) -> Floats:
        """With two classes, the positive one's probability or score."""
        if answers.ndim == 1:
            return answers if self.positive_at else -answers
        return answers[:, self.positive_at]

    def ranking(self, answers: Array, at: int) -> Floats:
        """What orders the rows for the label at that position: its log-odds, or its score."""
        if answers.ndim == 1:
            return answers if at else -answers
        return log_odds(answers, at) if self.entry.gives_probabilities else answers[:, at]

    def class_scores(self, answers: Array, threshold: float | None = None) -> Floats:
        """Scores shaped (rows, labels). A row's first highest score is its predicted label."""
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

    def mistakes(self, rows: Ints, threshold: float | None) -> Bools:
        """Which of those rows of the dataset get the wrong class."""
        return self.decide(self.respond(self.dataset.X[rows]), threshold) != self.dataset.y[rows]

    def with_model(self, model: Any) -> "Fit":
        return replace(self, model=model)
