"""The estimator contract: parameters, checked inputs, scores and scikit-learn's hooks."""

import copy
import inspect
import zlib
from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from playground_core import metrics
from playground_core.distances import looks_like_distances
from playground_core.resources.progress import warn_if_unwatched
from playground_core.validation import checks
from playground_core.validation.advice import DISTANCES_AS_POINTS
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.columns import check_columns, is_narrow, is_widened, widen
from playground_core.validation.parameters import check_parameters
from playground_core.validation.refusal import Refusal


def _defaults(estimator_class: type) -> dict[str, Any]:
    parameters = inspect.signature(estimator_class).parameters
    return {name: parameter.default for name, parameter in parameters.items()}


class Estimator:
    """Constructors only store their arguments. `fit` sets the attributes that end in `_`."""

    n_features_in_: int
    notes_: list[str]
    _squares_differences = True
    _takes_missing = False
    # For scikit-learn's tags: the kind of estimator, and what X may or must be.
    _estimator_type: ClassVar[str | None] = None
    _input_tags: ClassVar[Mapping[str, bool]] = {}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _defaults(type(self))}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            checks.check_choice(f"A parameter of {type(self).__name__}", name, self.get_params())
            setattr(self, name, value)
        return self

    @property
    def nested_parameter(self) -> str:
        """The name of a size, if a fit with these settings holds the fits of all smaller sizes."""
        return ""

    def reduced_to(self, size: Any) -> Self:
        """The fitted model as it would be with that `nested_parameter`, if that is smaller."""
        raise NotImplementedError

    def __repr__(self) -> str:
        changed = [
            f"{name}={getattr(self, name)!r}"
            for name, default in _defaults(type(self)).items()
            if repr(getattr(self, name)) != repr(default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _start_fit(self, X: Any, n_features: int) -> None:
        """Check the parameters, record the shape and names of the table, and clear the notes."""
        check_parameters(self)
        self.n_features_in_ = n_features
        self.notes_ = []
        self.__dict__.pop("feature_names_in_", None)
        if (names := _column_names(X)) is not None:
            self.feature_names_in_ = names

    def _fit_matrix(self, X: Any) -> Floats:
        matrix = checks.check_matrix(X)
        if self._squares_differences:
            checks.check_spread(matrix, X)
        self._start_fit(X, matrix.shape[1])
        self._checksum = _checksum(matrix[:, 0], matrix[:, -1])
        return matrix

    def _fit_columns(self, X: Any) -> list[Array]:
        columns = check_columns(X, with_missing=self._takes_missing)
        self._start_fit(X, len(columns))
        self._checksum = _checksum(columns[0], columns[-1])
        self._narrow = {at: column.dtype for at, column in enumerate(columns) if is_narrow(column)}
        self._widened = {at for at, column in enumerate(columns) if is_widened(column)}
        return [widen(column) if is_narrow(column) else column for column in columns]

    def was_fitted_on(self, X: Any) -> bool:
        """Whether X is the training table, judged by its first and last columns."""
        columns = check_columns(X)
        return vars(self).get("_checksum") == _checksum(columns[0], columns[-1])

    def check_query(self, X: Any) -> Floats:
        self.require_fitted()
        matrix = checks.check_matrix(X)
        self._require_same_columns(X, matrix.shape[1])
        return matrix

    def check_query_columns(self, X: Any) -> list[Array]:
        """The checked columns of X, at the precision of X or of the training table if lower."""
        self.require_fitted()
        columns = check_columns(X, with_missing=self._takes_missing)
        self._require_same_columns(X, len(columns))
        for at, column in enumerate(columns):
            if at in self._narrow and column.dtype == np.float64:
                largest = float(np.finfo(self._narrow[at]).max)
                column = column.clip(-largest, largest).astype(self._narrow[at])
            if at in self._widened and column.dtype == np.float32:
                columns[at] = column.astype(np.float64)
            elif is_narrow(column):
                columns[at] = widen(column, self._exact_values(at))
        return columns

    def _exact_values(self, feature: int) -> Array | None:
        """The training values of a feature where any rounding could change a prediction."""
        return None

    def require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            error = checks.sklearn_twin("NotFittedError", checks.NotFittedError)
            raise error(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _require_same_columns(self, X: Any, n_features: int) -> None:
        if n_features != self.n_features_in_:
            raise ValueError(
                f"X has {n_features} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        names, fitted = _column_names(X), getattr(self, "feature_names_in_", None)
        if names is not None and fitted is not None and list(names) != list(fitted):
            raise ValueError(
                f"X has the columns {list(names)}, but the model was fitted on {list(fitted)}. "
                "Pass the same columns in the same order."
            )

    def _note(self, message: str) -> None:
        """Attach a caveat to the fit: a plain sentence with the cause and what to do."""
        self.notes_.append(message)
        warn_if_unwatched(message)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        kind = self._estimator_type
        return utils.Tags(
            estimator_type=kind,
            target_tags=utils.TargetTags(required=kind in ("classifier", "regressor")),
            classifier_tags=utils.ClassifierTags() if kind == "classifier" else None,
            regressor_tags=utils.RegressorTags() if kind == "regressor" else None,
            transformer_tags=utils.TransformerTags() if hasattr(self, "transform") else None,
            input_tags=utils.InputTags(allow_nan=self._takes_missing, **self._input_tags),
        )


def _checksum(first: Array, last: Array) -> int:
    return zlib.crc32(last.tobytes(), zlib.crc32(first.tobytes()))


def _column_names(X: Any) -> Array | None:
    names = list(getattr(X, "columns", ()))
    if names and all(isinstance(name, str) for name in names):
        return np.array(names, dtype=object)
    return None


class Classifier(Estimator):
    classes_: Array
    _estimator_type = "classifier"

    def _fit_classes(self, y: Any, rows: Array) -> Ints:
        """Set `classes_`, and give each row's index into it. `rows` is X or one of its columns."""
        classes, codes = checks.check_classes(y)
        checks.check_same_length(X=rows, y=codes)
        self.classes_ = classes
        return codes

    def class_codes(self, y: Any, rows: Array) -> Ints:
        """Each training row's index into `classes_`, once the model is fitted."""
        classes, codes = checks.check_classes(y)
        checks.check_same_length(X=rows, y=codes)
        if classes.tolist() != self.classes_.tolist():
            raise ValueError("y does not have the training classes. Pass the training rows.")
        return codes

    def predict(self, X: Any) -> Array:
        """The most probable class; a tie goes to the first in sorted order."""
        best = np.argmax(self.predict_proba(X), axis=1)  # type: ignore[attr-defined]
        return self.classes_[best]

    def score(self, X: Any, y: Any) -> float:
        """Accuracy."""
        return metrics.accuracy_score(y, self.predict(X))


def class_weights(class_weight: Any, classes: Array, codes: Ints) -> Floats:
    """The weight of each class. "balanced" gives rows / (classes × rows of that class)."""
    if not isinstance(class_weight, Mapping):
        checks.check_choice("class_weight, unless a dict,", class_weight, (None, "balanced"))
        if class_weight is None:
            return np.ones(len(classes))
        return len(codes) / (len(classes) * np.bincount(codes))
    labels = classes.tolist()
    unknown = [label for label in class_weight if label not in labels]
    # A fold may lack a rare class, so an unknown key is an error only if some class has no key.
    if unknown and not all(label in class_weight for label in labels):
        raise Refusal(f"class_weight names {unknown}, but the classes are {labels}.")
    weights = [class_weight.get(label, 1.0) for label in labels]
    for label, weight in zip(labels, weights, strict=True):
        checks.check_number(f"The class_weight of {label!r}", weight, 0, above=True)
    return np.array(weights, dtype=float)


def starting_weights(coef: Any, intercept: Any, outputs: int, features: int) -> Floats:
    """The initial weights, shaped (outputs, features + 1) with the intercept last. None gives 0."""
    if coef is None and intercept is None:
        return np.zeros((outputs, features + 1))
    parts = []
    for name, given, width in ("coef_init", coef, features), ("intercept_init", intercept, 1):
        values = np.zeros(outputs * width) if given is None else np.ravel(given)
        is_transposed = np.ndim(given) == 2 and np.shape(given) != (outputs, width)
        if len(values) != outputs * width or is_transposed:
            shape = (outputs, width) if outputs > 1 < width else (outputs * width,)
            raise Refusal(f"{name} must have the shape {shape}, but has {np.shape(given)}.")
        parts.append(checks.check_values(values, name).reshape(outputs, width))
    return np.hstack(parts)


class Regressor(Estimator):
    _estimator_type = "regressor"

    def _fit_values(self, y: Any, rows: Array) -> Floats:
        """The checked target. `rows` is X or one of its columns."""
        values = checks.check_values(y)
        checks.check_same_length(X=rows, y=values)
        return values

    def predict(self, X: Any) -> Floats:
        raise NotImplementedError

    def score(self, X: Any, y: Any) -> float:
        """R²."""
        return metrics.r2_score(y, self.predict(X))


class Clusterer(Estimator):
    labels_: Ints
    _estimator_type = "clusterer"

    def fit(self, X: Any, y: Any = None) -> Self:
        raise NotImplementedError

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        return self.fit(X).labels_

    def _fit_matrix(self, X: Any) -> Floats:
        matrix = super()._fit_matrix(X)
        if getattr(self, "metric", "") != "precomputed" and looks_like_distances(matrix):
            self._note(DISTANCES_AS_POINTS)
        return matrix


class Transformer(Estimator):
    # A scaler is the remedy for a column that is too small to square.
    _squares_differences = False

    def fit(self, X: Any, y: Any = None) -> Self:
        raise NotImplementedError

    def transform(self, X: Any) -> Array:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        return self.fit(X, y).transform(X)


EstimatorT = TypeVar("EstimatorT", bound=Estimator)


def clone(estimator: EstimatorT) -> EstimatorT:
    """An unfitted estimator with the same parameters."""
    params = estimator.get_params(deep=False)
    return type(estimator)(**{name: _clone_value(value) for name, value in params.items()})


def _clone_value(value: Any) -> Any:
    if isinstance(value, Estimator):
        return clone(value)
    if type(value) in (list, tuple):
        return type(value)(map(_clone_value, value))
    return copy.deepcopy(value)
