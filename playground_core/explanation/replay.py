"""Joins a family's `replay` and `explain_steps` into a trace, until it registers its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

from playground_core.explanation.calculation import Names
from playground_core.explanation.trace import (
    FIRST_STEPS,
    MAX_SNAPSHOTS,
    Snapshot,
    Trace,
    steps_to_keep,
    trace,
)
from playground_core.explanation.training_steps import explain_steps
from playground_core.validation.checks import Array

__all__ = ["FIRST_STEPS", "MAX_SNAPSHOTS", "Replay", "Snapshot", "replay", "steps_to_keep"]


@dataclass(frozen=True)
class Replay:
    step_name: str
    loss_name: str
    snapshots: Sequence[Snapshot]
    loss_on: Callable[[Any, Array, Array], float] | None = None


@singledispatch
def replay(model: Any, X: Array, y: Array | None, names: Names) -> Replay:
    raise ValueError(f"{type(model).__name__} has no training steps.")


def _joined(model: Any, X: Array, y: Array | None, names: Names) -> Trace:
    told = replay(model, X, y, names)
    shots = {shot.step: shot for shot in told.snapshots}
    return Trace(
        told.step_name,
        told.loss_name,
        list(shots),
        shots.__getitem__,
        lambda step: explain_steps(model, X, y, names).at(step),
        animated=list(shots),
        loss_on=told.loss_on,
    )


def _register(function: Any, register: Any = replay.register) -> Any:
    register(function)
    for model_class in replay.registry.keys() - {object}:
        trace.register(model_class, _joined)
    return function


replay.register = _register  # type: ignore[method-assign, assignment]
