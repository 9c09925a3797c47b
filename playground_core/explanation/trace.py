"""The trace of a fit that trains in steps.

One trace feeds the animation, the calculation of each step and the marked lines of code. Each
family of models registers its own with `trace.register`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, Generic, TypeVar

import numpy as np

from playground_core.explanation.calculation import Explanation, Names
from playground_core.resources import progress
from playground_core.validation.checks import Array
from playground_core.validation.refusal import Refusal

State = TypeVar("State")

MAX_SNAPSHOTS = 60
# Students calculate this many steps by hand, so the animation skips none of them.
FIRST_STEPS = 20


class OutOfTime(Refusal):
    """The time limit passed before the solver reached the step that was asked for."""

    def __init__(self, message: str = "There was not enough time to train as far as this step."):
        super().__init__(message)


@dataclass(frozen=True)
class Snapshot:
    """The solver's state after one step, as a model that can predict."""

    model: Any
    step: float
    loss: float
    caption: str
    # The stages that this step ran, as comments such as `# Assign: …` label them in the source.
    stages: tuple[str, ...]
    # If particular training rows caused the step: those rows, and the model before the step.
    rows: Sequence[int] = ()
    before: Any = None


@dataclass(frozen=True)
class Trace:
    """Every step of a fit. Nothing is computed until a step is asked for."""

    step_name: str
    loss_name: str
    # The number of every step, in order. The first is usually the starting state.
    steps: Sequence[Any]
    # The state after a step. The last step's snapshot predicts exactly as the fitted model does,
    # and must not need the solver.
    snapshot: Callable[[Any], Snapshot]
    # The arithmetic that leads from the state before a step to the state after it.
    calculation: Callable[[Any], Explanation]
    first_has_calculation: bool = False
    # The steps to animate, if not those that `steps_to_keep` chooses. They end with the last step.
    animated: Sequence[Any] | None = None
    # Computes the same loss for a snapshot's model on other rows, to draw a test curve.
    loss_on: Callable[[Any, Array, Array], float] | None = None

    def snapshots(self) -> list[Snapshot]:
        """The frames of the animation. If time runs out, they skip ahead to the last step."""
        *earlier, last = self.animated or [self.steps[i] for i in steps_to_keep(len(self.steps))]
        found = []
        with suppress(OutOfTime):
            for index, step in enumerate(earlier):
                with progress.part(index, len(earlier)):
                    found.append(self.snapshot(step))
                    if progress.checkpoint(1):
                        break
        return [*found, self.snapshot(last)]


class Rerun(Generic[State]):
    """A solver's states by number, where `start()` runs the solver from its beginning.

    Only the last two states are kept, so memory is bounded. Asking for them in rising order runs
    the solver once.
    """

    def __init__(self, start: Callable[[], Iterable[State]]) -> None:
        self._start = start
        self._states: Iterator[tuple[int, State]] = iter(())
        self._kept: dict[int, State] = {}

    def __getitem__(self, number: int) -> State:
        if not self._kept or number < min(self._kept):
            self._states, self._kept = enumerate(self._start()), {}
        while number not in self._kept:
            at, state = next(self._states, (-1, None))
            if state is None or (at < number and progress.checkpoint(at / number)):
                self._kept = {}
                raise OutOfTime
            self._kept = {n: old for n, old in self._kept.items() if n == at - 1} | {at: state}
        return self._kept[number]


@singledispatch
def trace(model: Any, X: Array, y: Array | None, names: Names) -> Trace:
    """The steps by which `model` was fitted to X and y. The model needs a fixed `random_state`."""
    raise Refusal(f"{type(model).__name__} does not train in steps.")


def has_trace(model_class: type) -> bool:
    return trace.dispatch(model_class) is not trace.dispatch(object)


def with_state(model: Any, *state: Any) -> Any:
    """A copy of the model at an earlier step, without the notes on how its fit ended."""
    earlier = copy(model)
    earlier.set_fitted_state(*state)
    earlier.notes_ = []
    return earlier


def steps_to_keep(count: int, limit: int = MAX_SNAPSHOTS) -> list[int]:
    """At most `limit` of `count` indices: all of the first ones, then ever fewer, and the last."""
    if count <= limit:
        return list(range(count))
    first = min(FIRST_STEPS, 2 * limit // 3)
    later = np.arange(first, limit)
    widening = np.geomspace(1, count - limit + 1, len(later)) - 1
    return [*range(first), *(later + np.rint(widening).astype(int)).tolist()]
