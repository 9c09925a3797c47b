"""A problem's cause and remedies. It is a string, which the app rewords to name its controls."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

from playground_core.formatting import show

_IN_WORDS = {
    "learning_rate": "the learning rate",
    "learning_rate_init": "the learning rate",
    "eps": "ε (eps)",
    "alpha": "α (alpha)",
}


@dataclass(frozen=True)
class Remedy:
    """Raise, lower or set a parameter. For lowering, `value` is an upper bound."""

    verb: Literal["raise", "lower", "set"]
    parameter: str
    value: Any = None
    # The wording of a remedy that changes the data or the model, and not a parameter.
    words: str = ""

    def worded(self, name: str, value: str = "") -> str:
        if self.verb == "set":
            return f"set {name} to {value or repr(self.value)}"
        bound = "" if self.value is None else f" to below {show(self.value, 3)}"
        return f"{self.verb} {name}{bound}"

    def __str__(self) -> str:
        return self.words or self.worded(_IN_WORDS.get(self.parameter, self.parameter))


def higher(parameter: str) -> Remedy:
    return Remedy("raise", parameter)


def lower(parameter: str, below: float | None = None) -> Remedy:
    return Remedy("lower", parameter, below)


SCALE = Remedy("set", "scaling", words="scale the features")
FEWER_POWERS = Remedy("lower", "powers", words="use fewer powers")
FEWER_FEATURES = Remedy("lower", "features", words="drop a feature")
FEWER_ROWS = Remedy("lower", "rows", words="use fewer rows")
PENALISE = Remedy("set", "estimator", "Ridge", words="add a penalty")


class Advice(str):
    """A fit's note, or a refusal's message."""

    cause: str
    remedies: tuple[Remedy, ...]

    def __new__(cls, cause: str, *remedies: Remedy) -> Self:
        advice = super().__new__(cls, advised(cause, map(str, remedies)))
        advice.cause, advice.remedies = cause, remedies
        return advice


def advised(cause: str, remedies: Iterable[str]) -> str:
    """The cause, followed by the remedies in one sentence."""
    ways = list(remedies)
    if not ways:
        return cause
    if len(ways) > 1:
        ways[-1] = f"or {ways[-1]}"
    sentence = ", ".join(ways)
    return f"{cause} {sentence[0].upper()}{sentence[1:]}."


DISTANCES_AS_POINTS = Advice(
    "The table looks like a distance matrix, but each of its rows was clustered as a point.",
    Remedy("set", "distances", words='use AgglomerativeClustering with metric="precomputed"'),
)
