"""The values that an estimator's parameters may take, which their annotations declare.

`fit` checks each parameter that is a `bool`, a `Literal`, or `Annotated` with a `Range` or with
its options. Any of those may be followed by `| None`.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from playground_core.validation.checks import check_choice, check_number

Check = Callable[[str, Any], None]


@dataclass(frozen=True)
class Range:
    """The limits that `check_number` takes."""

    low: float
    high: float = math.inf
    integer: bool = False
    above: bool = False


Count = Annotated[int, Range(1, integer=True)]
TwoOrMore = Annotated[int, Range(2, integer=True)]
Positive = Annotated[float, Range(0, above=True)]
NonNegative = Annotated[float, Range(0)]
Fraction = Annotated[float, Range(0, 1)]


def check_parameters(estimator: Any) -> None:
    for name, check, allows_none in _checks(estimator.__class__):
        if (value := getattr(estimator, name)) is not None or not allows_none:
            check(name, value)


@cache
def _checks(estimator_class: Any) -> list[tuple[str, Check, bool]]:
    found = []
    for name, parameter in inspect.signature(estimator_class).parameters.items():
        hint = parameter.annotation
        allows_none = get_args(hint)[1:] == (NoneType,)
        if check := _check_for(get_args(hint)[0] if allows_none else hint):
            found.append((name, check, allows_none))
    return found


def _check_for(hint: Any) -> Check | None:
    if hint is bool or get_origin(hint) is Literal:
        return partial(check_choice, options=get_args(hint) or (False, True))
    if get_origin(hint) is not Annotated:
        return None
    if isinstance(rule := get_args(hint)[1], Range):
        return partial(check_number, **vars(rule))
    return partial(check_choice, options=rule)
