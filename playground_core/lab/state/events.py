"""Everything that can happen to the state, and its form on the way from the browser."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.lessons import Lesson
from playground_core.lab.state.state import File

Message = dict[str, Any]


@dataclass(frozen=True)
class Event:
    """By itself, only the end of a gesture."""

    _: KW_ONLY
    # The page that it was made on, or "" if it holds on any.
    page: str = ""
    # The browser numbers its events in order. The server's own have no number.
    number: int = 0
    # The events of one drag, stroke or run of arrow keys share a gesture, and one undo step.
    gesture: int = 0
    # Whether the gesture is still going on.
    live: bool = False


@dataclass(frozen=True)
class Change(Event):
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class OpenModel(Event):
    settings: Mapping[str, str]


@dataclass(frozen=True)
class Entered(Event):
    """From a field that is no setting. The browser fills in its value."""

    _: KW_ONLY
    value: str = ""


class ChangeTask(Entered): ...


class OpenLesson(Entered): ...


class PreviewLesson(Event): ...


class AdoptLesson(Event): ...


@dataclass(frozen=True)
class EditSteps(Event):
    """`order` names the steps that the user saw, so that a double click acts once."""

    how: str
    step: int
    order: str
    # As for `Present`.
    offered: Sequence[str] = ()


@dataclass(frozen=True)
class WriteLesson(Entered):
    part: str
    step: int


class PlotColumns(Entered): ...


@dataclass(frozen=True)
class Hold(Entered):
    column: str


@dataclass(frozen=True)
class PlaceProbe(Entered):
    axis: int


@dataclass(frozen=True)
class TypeStart(Entered):
    """One of descent's starting weights."""

    name: str


@dataclass(frozen=True)
class TypeCentre(Entered):
    index: int


class TypeLabels(Entered): ...


@dataclass(frozen=True)
class TypeWeight(Entered):
    """One weight of the user's own line. `first` is as for `DragLine`."""

    name: str
    first: Sequence[float] = ()


@dataclass(frozen=True)
class Reread(Entered):
    """`setting` is one of `read_table`'s, or "" for all. `column` goes with "types"."""

    setting: str
    column: str = ""
    second: bool = False


@dataclass(frozen=True)
class TypeCell(Entered):
    row: int
    column: int


class PasteCells(TypeCell): ...


@dataclass(frozen=True)
class Answer(Entered):
    exercise: str
    blank: int


@dataclass(frozen=True)
class Check(Event):
    exercise: str


@dataclass(frozen=True)
class Help(Event):
    """Level 1 asks for the hint, and 2 for the answer."""

    exercise: str
    blank: int
    level: int


class AnotherOne(Entered):
    """The value is the seed of the table to practise on, if the student chose one."""


@dataclass(frozen=True)
class StartTable(Event):
    copy: bool = False


@dataclass(frozen=True)
class AddColumn(Event):
    # The width that the user saw, so that a double click adds one.
    width: int


@dataclass(frozen=True)
class Point(Event):
    """A place on the plot, and the size of a pixel there, in the data's units."""

    at: tuple[float, float]
    pixel: tuple[float, float]


class Probe(Point): ...


@dataclass(frozen=True)
class Draw(Point):
    # The class that the brush showed, if there are classes.
    label: str | None = None


class Erase(Point): ...


@dataclass(frozen=True)
class MovePoint(Point):
    # Its position in the table.
    row: int


class PutBack(Event): ...


@dataclass(frozen=True)
class ClickStart(Event):
    """A click on the contours over the two weights of those names. The browser says where."""

    names: tuple[str, str]
    at: tuple[float, float] = (0, 0)
    pixel: tuple[float, float] = (1, 1)


@dataclass(frozen=True)
class Drag(Event):
    """The browser fills in where the plot's handles are now, and which of them is held."""

    places: Sequence[tuple[float, float]] = ()
    index: int = 0
    pixel: tuple[float, float] = (1, 1)


class DragCentres(Drag): ...


@dataclass(frozen=True)
class DragLine(Drag):
    # The weights on screen while the user has none of their own: the fit's.
    first: Sequence[float] = ()


@dataclass(frozen=True)
class DragCut(Drag):
    axis: int = 0


class DiscardLine(Event): ...


class Clear(Event): ...


class Undo(Event): ...


class Redo(Event): ...


class Pin(Event): ...


class Reveal(Event): ...


@dataclass(frozen=True)
class Present(Event):
    on: bool
    # The keys of the controls that could be ticked under "For a class".
    offered: Sequence[str] = ()


class LeaveLesson(Event): ...


class ShowAll(Event): ...


class Dismiss(Event): ...


class DropSecond(Event): ...


class UsePlainCharts(Event): ...


@dataclass(frozen=True)
class GoTo(Event):
    destination: str


@dataclass(frozen=True)
class UseRefused(Event):
    task: str


@dataclass(frozen=True)
class Open(Event):
    link: str


@dataclass(frozen=True)
class Resume(Open):
    """The browser's copy of the state, for a server that has never seen it or has lost it."""

    backup: Any


@dataclass(frozen=True)
class Complete(Event):
    """The settings that the open link omitted, as a query string."""

    omitted: str


@dataclass(frozen=True)
class Download(Event):
    """Changes nothing. It waits its turn, so that the file holds all that came before."""

    name: str


@dataclass(frozen=True)
class Arrival(Event):
    """From the file box, and so never from a message. `file` is the table that came, if one did."""

    file: File | None


class TableArrives(Arrival): ...


class SecondArrives(Arrival): ...


@dataclass(frozen=True)
class ExperimentArrives(Arrival):
    recipe: Recipe


@dataclass(frozen=True)
class LessonArrives(Arrival):
    lesson: Lesson


@dataclass(frozen=True)
class Refused(Arrival):
    problem: str


def _action(kind: type) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "-", kind.__name__).lower()


_KINDS = {
    _action(kind): kind
    for kind in list(globals().values())
    if isinstance(kind, type) and issubclass(kind, Event) and not issubclass(kind, Arrival)
}


def to_message(event: Event) -> Message:
    if isinstance(event, Change):
        return {"set": dict(event.settings)}
    values = {field.name: getattr(event, field.name) for field in fields(event)}
    stamps = {field.name for field in fields(Event)}
    return {"action": _action(type(event))} | {k: values[k] for k in values if k not in stamps}


def kind_of(message: Message) -> type[Event]:
    return _KINDS.get(message.get("action", ""), Event)


def from_message(message: Message) -> Event:
    """A page left open from another release may send what we don't know. That does nothing."""
    if "set" in message:
        message = message | {"action": "change", "settings": message["set"]}
    kind = kind_of(message)
    return kind(**{one.name: message[one.name] for one in fields(kind) if one.name in message})
