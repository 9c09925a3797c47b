"""Transformers and a final model, fitted and used as one estimator."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, Self

from playground_core.base import Estimator
from playground_core.numerics.surface import decision_surface, fast_surface, plain_surface
from playground_core.preprocessing.scalers import Scaler
from playground_core.validation.checks import Array, Floats, check_choice


class Composite(Estimator):
    """An estimator made of others. Their parameters are reached as `part__parameter`."""

    def parts(self) -> dict[str, Any]:
        raise NotImplementedError

    def _replace(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params()
        for name, part in self.parts().items() if deep else ():
            params[name] = part
            inner = part.get_params() if hasattr(part, "get_params") else {}
            params.update({f"{name}__{key}": value for key, value in inner.items()})
        return params

    def set_params(self, **params: Any) -> Self:
        # Whole parts are replaced before any parameter inside them is set.
        own = self.get_params(deep=False)
        for key in sorted(params, key=lambda key: (key not in own, "__" in key)):
            name, _, inner = key.partition("__")
            known = self.parts() if inner else own | self.parts()
            check_choice(f"A parameter of {type(self).__name__}", name, known)
            if inner:
                self.parts()[name].set_params(**{inner: params[key]})
            else:
                self._replace(name, params[key])
        return self


def _through_last_step(method: str) -> Any:
    """A method that transforms X and hands it on. It exists only if the last step has it."""

    def bind(pipeline: "Pipeline") -> Callable[[Any], Array]:
        answer = getattr(pipeline._last, method)
        return lambda X: answer(pipeline.prepare(X))

    return property(bind)


def _skips_zeros(step: Any, following: Any) -> bool:
    """Whether the step can hand on word counts as a `Sparse` table."""
    return hasattr(step, "fit_sparse") and getattr(following, "takes_sparse", False)


def _of_last_step(attribute: str) -> Any:
    return property(lambda pipeline: getattr(pipeline._last, attribute))


class Pipeline(Composite):
    """`steps` is a list of (name, estimator). `fit` fits them in place, one after another."""

    def __init__(self, steps: list[tuple[str, Any]]) -> None:
        self.steps = steps

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self.fit_prepare(X, y)
        self._last.fit(X, y)
        return self

    def fit_prepare(self, X: Any, y: Any = None) -> Any:
        """Fit every step but the last, and return the rows that the last one takes."""
        self._check_steps()
        for (_, step), (_, following) in pairwise(self.steps):
            X = step.fit_sparse(X) if _skips_zeros(step, following) else step.fit_transform(X, y)
        return X

    predict = _through_last_step("predict")
    predict_proba = _through_last_step("predict_proba")
    decision_function = _through_last_step("decision_function")
    transform = _through_last_step("transform")
    classes_ = _of_last_step("classes_")
    labels_ = _of_last_step("labels_")
    converged_ = _of_last_step("converged_")

    def score(self, X: Any, y: Any = None) -> float:
        return self._last.score(self.prepare(X), y)

    @property
    def fit_transform(self) -> Callable[..., Array]:
        if not hasattr(self._last, "transform"):
            raise AttributeError("The last step of this pipeline does not transform.")
        return lambda X, y=None: self.fit(X, y).transform(X)

    @property
    def fit_predict(self) -> Callable[..., Array]:
        if not hasattr(self._last, "fit_predict"):
            raise AttributeError("The last step of this pipeline does not cluster.")
        return lambda X, y=None: self.fit(X, y).labels_

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        for _, transformer in self.steps:
            input_features = transformer.get_feature_names_out(input_features)
        return input_features

    @property
    def named_steps(self) -> dict[str, Any]:
        return dict(self.steps)

    @property
    def n_features_in_(self) -> int:  # type: ignore[override]
        return self.steps[0][1].n_features_in_

    @property
    def feature_names_in_(self) -> Array:  # type: ignore[override]
        return self.steps[0][1].feature_names_in_

    @property
    def notes_(self) -> list[str]:  # type: ignore[override]
        return [note for _, step in self.steps for note in getattr(step, "notes_", ())]

    def __getitem__(self, key: int | slice | str) -> Any:
        """A step by position or name, or a slice of the steps as a pipeline that shares them."""
        if isinstance(key, slice):
            return Pipeline(self.steps[key])
        return self.named_steps[key] if isinstance(key, str) else self.steps[key][1]

    @property
    def _last(self) -> Any:
        return self.steps[-1][1]

    def prepare(self, X: Any) -> Any:
        for (_, step), (_, following) in pairwise(self.steps):
            X = step.sparse(X) if _skips_zeros(step, following) else step.transform(X)
        return X

    def parts(self) -> dict[str, Any]:
        return self.named_steps if self._steps_are_pairs() else {}

    def _replace(self, name: str, value: Any) -> None:
        if name == "steps":
            self.steps = value
        else:
            self.steps = list((self.named_steps | {name: value}).items())

    def _steps_are_pairs(self) -> bool:
        return isinstance(self.steps, list | tuple) and all(
            isinstance(step, list | tuple) and len(step) == 2 and isinstance(step[0], str)
            for step in self.steps
        )

    def _check_steps(self) -> None:
        if not self._steps_are_pairs() or not self.steps or not hasattr(self._last, "fit"):
            raise ValueError("steps must be a list of one or more (name, estimator) pairs.")
        names = self.named_steps
        if len(names) < len(self.steps) or any("__" in name or name == "steps" for name in names):
            raise ValueError('Each step needs its own name, without "__" and other than "steps".')
        for name, step in self.steps[:-1]:
            if not hasattr(step, "transform"):
                raise ValueError(f"Step {name!r} can't transform, so it can only come last.")

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") for name in vars(self._last))

    def __sklearn_tags__(self) -> Any:
        tags = self._last.__sklearn_tags__()
        tags.input_tags = self.steps[0][1].__sklearn_tags__().input_tags
        return tags


def make_pipeline(*steps: Any) -> Pipeline:
    """A pipeline whose steps are named after their classes, and numbered if one repeats."""
    kinds = [type(step).__name__.lower() for step in steps]
    names = [
        kind if kinds.count(kind) == 1 else f"{kind}-{kinds[: index + 1].count(kind)}"
        for index, kind in enumerate(kinds)
    ]
    return Pipeline(list(zip(names, steps, strict=True)))


@fast_surface.register
def _pipeline_surface(model: Pipeline, xs: Floats, ys: Floats) -> Array:
    """A grid that is scaled axis by axis is still a grid, so the model keeps its fast path."""
    *scalers, last = (step for _, step in model.steps)
    if not all(isinstance(scaler, Scaler) for scaler in scalers):
        return plain_surface(model, xs, ys)
    for scaler in scalers:
        xs = (xs - scaler.offset_[0]) / scaler.divisor_[0]
        ys = (ys - scaler.offset_[1]) / scaler.divisor_[1]
    return decision_surface(last, xs, ys)
