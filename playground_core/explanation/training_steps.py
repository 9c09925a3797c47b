"""The sums of training, as a working for each step. Each family of models registers its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, Generic, TypeVar

from playground_core.explanation.calculation import Explanation, Names
from playground_core.resources import progress
from playground_core.validation.checks import Array
from playground_core.validation.refusal import Refusal

State = TypeVar("State")


@dataclass(frozen=True)
class TrainingSteps(Sequence[Explanation]):
    """Each working is made when it is asked for, so a thousand steps cost nothing till then."""

    # Numbered as the film's snapshots are. A start that takes no sums is left out.
    steps: Sequence[Any]
    # The sums that lead from the state before a step to the state after it.
    at: Callable[[Any], Explanation]

    @classmethod
    def of(cls, *makers: Callable[[], Explanation]) -> "TrainingSteps":
        """For a model with no film: one working, or a few."""
        return cls(range(len(makers)), lambda step: makers[step]())

    def __repr__(self) -> str:
        return f"<{len(self):,} workings of training: print one, such as [0] or [-1]>"

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return TrainingSteps(self.steps[index], self.at)
        return self.at(self.steps[index])


class Rerun(Generic[State]):
    """A solver's states by number. It runs only as far as is asked, and keeps the last two."""

    def __init__(self, start: Callable[[], Iterable[State]]) -> None:
        self._start = start
        self._states: Iterator[tuple[int, State]] = iter(())
        self._kept: dict[int, State] = {}

    def __getitem__(self, number: int) -> State:
        if not self._kept or number < min(self._kept):
            self._states, self._kept = enumerate(self._start()), {}
        while number not in self._kept:
            at, state = next(self._states, (-1, None))
            if state is None or progress.checkpoint(at / max(number, 1)):
                self._kept = {}
                raise Refusal("The training could not be run again as far as this step.")
            self._kept = {n: old for n, old in self._kept.items() if n == at - 1} | {at: state}
        return self._kept[number]


@singledispatch
def explain_steps(model: Any, X: Array, y: Array | None, names: Names) -> TrainingSteps:
    """How `model` was fitted to X and y. The model needs a fixed `random_state`."""
    raise Refusal(f"{type(model).__name__} can't show the sums of its training.")


def has_training_steps(model_class: type) -> bool:
    return explain_steps.dispatch(model_class) is not explain_steps.dispatch(object)
