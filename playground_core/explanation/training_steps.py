"""The calculations of training, as a sequence.

A model that trains in steps gets them from its trace. Any other model or transformer registers
them with `explain_steps.register`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

from playground_core.explanation.calculation import Explanation, Names
from playground_core.explanation.trace import has_trace, trace
from playground_core.validation.checks import Array
from playground_core.validation.refusal import Refusal


@dataclass(frozen=True)
class TrainingSteps(Sequence[Explanation]):
    """The calculation of each step, made only when it is asked for."""

    # The numbers of the steps that have a calculation.
    steps: Sequence[Any]
    at: Callable[[Any], Explanation]

    @classmethod
    def of(cls, *makers: Callable[[], Explanation]) -> "TrainingSteps":
        """One calculation from each of `makers`, numbered from 0."""
        return cls(range(len(makers)), lambda step: makers[step]())

    def __repr__(self) -> str:
        return f"<{len(self):,} steps of training: print one, such as [0] or [-1]>"

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return TrainingSteps(self.steps[index], self.at)
        return self.at(self.steps[index])


@singledispatch
def explain_steps(model: Any, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    """The calculations that fitted `model` to X and y. It needs a fixed `random_state`."""
    if not has_trace(type(model)):
        raise Refusal(f"{type(model).__name__} can't show the calculation of its training.")
    run = trace(model, X, y, names)
    return TrainingSteps(run.steps if run.first_has_calculation else run.steps[1:], run.calculation)


def has_training_steps(model_class: type) -> bool:
    is_registered = explain_steps.dispatch(model_class) is not explain_steps.dispatch(object)
    return is_registered or has_trace(model_class)
