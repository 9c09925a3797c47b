"""A fit retold as snapshots. Each family of models that trains in steps registers its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any

import numpy as np

from playground_core.explanation.calculation import Names
from playground_core.validation.checks import Array

MAX_SNAPSHOTS = 60
# The steps that are worked by hand, so none of them is skipped.
FIRST_STEPS = 20


@dataclass(frozen=True)
class Snapshot:
    """A real state of the solver, as a model that predicts."""

    model: Any
    step: float
    loss: float
    caption: str
    # The stages that this step ran, as comments such as `# Assign: …` label them in the source.
    stages: tuple[str, ...]
    # For a step that some training rows brought about: those, and the model that they corrected.
    rows: Sequence[int] = ()
    before: Any = None


@dataclass(frozen=True)
class Replay:
    """The last snapshot predicts exactly as the fitted model does."""

    step_name: str
    loss_name: str
    snapshots: Sequence[Snapshot] = field(default_factory=list)
    # The same loss of any snapshot's model on other rows, where that is worth watching.
    loss_on: Callable[[Any, Array, Array], float] | None = None


@singledispatch
def replay(model: Any, X: Array, y: Array | None, names: Names) -> Replay:
    """Retell how `model` was fitted to X and y. The model needs a fixed `random_state`."""
    raise ValueError(f"{type(model).__name__} has no training steps.")


def has_steps(model_class: type) -> bool:
    return replay.dispatch(model_class) is not replay.dispatch(object)


def steps_to_keep(count: int, most: int = MAX_SNAPSHOTS) -> list[int]:
    """Which of `count` states to show: the start, each of the first steps, then ever fewer."""
    if count <= most:
        return list(range(count))
    first = min(FIRST_STEPS, 2 * most // 3)
    later = np.arange(first, most)
    widening = np.geomspace(1, count - most + 1, len(later)) - 1
    return [*range(first), *(later + np.rint(widening).astype(int)).tolist()]
