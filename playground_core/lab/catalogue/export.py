"""How an exported script repeats a model in scikit-learn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from playground_core.lab.catalogue.caveats import Caveat
from playground_core.lab.catalogue.controls import Params

OLDEST_SKLEARN = (1, 6)


@dataclass(frozen=True)
class Replaced:
    """Parameters that a release of scikit-learn replaced. A script holds them under `name`."""

    name: str
    release: tuple[int, int]
    old: Params
    new: Params


@dataclass(frozen=True)
class SklearnEquivalent:
    """The scikit-learn estimator that does the same job."""

    path: str
    params: Params
    wrapper: str = ""
    # The oldest release that fits this model from these parameters.
    since: tuple[int, int] = OLDEST_SKLEARN
    # Parameters that only later releases have, and need. Any release takes them as attributes.
    attributes: Params = field(default_factory=dict)
    # The estimator that it takes as its first argument.
    inner: "SklearnEquivalent | None" = None
    # The wrapper's parameters that are estimators themselves, by their paths.
    wrapper_parts: Mapping[str, str] = field(default_factory=dict)
    replaced: Replaced | None = None
    # Code for its first arguments, and the paths of the names that any written code uses.
    arguments: Sequence[str] = ()
    imports: Sequence[str] = ()


class SourceCode(str):
    """A parameter value that is written into a script as code, with no quotes."""

    __repr__ = str.__str__


def sklearn_equivalent(
    path: str, unless: Callable[[Params], bool] = lambda params: False, **overrides: Any
) -> Callable[[Params], SklearnEquivalent | None]:
    """The estimator at `path` with our parameters, `unless` they ask for something it lacks."""
    return lambda params: None if unless(params) else SklearnEquivalent(path, params | overrides)


@dataclass(frozen=True)
class Export:
    """How a script repeats the model in scikit-learn."""

    equivalent: Callable[[Params], SklearnEquivalent | None] = lambda params: None
    # What the fitted model chose for itself. `equivalent` gets these among its parameters.
    learnt: Callable[[Any], Params] = lambda model: {}
    # Why scikit-learn can't repeat this model, fitted to this y, or "" if it can.
    why_no_equivalent: Callable[[Any, Any], str] = lambda model, y: ""
    caveats: tuple[Caveat, ...] = ()
