"""The events that change the state."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, dataclass_transform

from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.lessons import Lesson
from playground_core.lab.state.state import File


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Event:
    """Something that the user did. A plain `Event` only marks the end of a gesture."""

    _: KW_ONLY
    # The page on which it happened, or "" if it applies to any page.
    page: str = ""
    # The browser numbers its events in order. Events made by the server have the number 0.
    number: int = 0
    # The events of one drag, stroke or run of arrow keys share a gesture, and one undo step.
    gesture: int = 0
    # Whether the gesture is still going on.
    live: bool = False

    def __init_subclass__(cls) -> None:
        """Makes every kind of event a frozen dataclass."""
        dataclass(frozen=True)(cls)


class Change(Event):
    settings: Mapping[str, Any]


class OpenModel(Event):
    settings: Mapping[str, str]


class Entered(Event):
    """An event from a field that is not a setting. The browser fills in the field's value."""

    _: KW_ONLY
    value: str = ""


class ChangeTask(Entered): ...


class OpenLesson(Entered): ...


class PreviewLesson(Event): ...


class AdoptLesson(Event): ...


class EditSteps(Event):
    """Edits a lesson. `order` identifies the steps on screen, so a double click acts once."""

    how: str
    step: int
    order: str
    # As for `Present`.
    offered: Sequence[str] = ()


class WriteLesson(Entered):
    part: str
    step: int


class Search(Entered): ...


class OpenResult(Event):
    """A search result. `places` lists each task and model that could show it, the best first."""

    places: Sequence[Sequence[str]]
    settings: Mapping[str, Any]
    needs: Sequence[str]
    control: str
    # "compare" or "data", if it is not on a task's own page.
    destination: str


class GoAndChange(Event):
    """Goes to a page, and changes these settings there."""

    destination: str
    settings: Mapping[str, Any]


class ChooseTarget(Entered): ...


class UseColumn(Event):
    column: str
    is_used: bool


class MarkMissing(Entered): ...


class PlotBestTwo(Event): ...


class Hold(Entered):
    column: str


class PlaceProbe(Entered):
    axis: int


class TypeStart(Entered):
    """Sets one initial weight of gradient descent."""

    name: str


class TypeCentre(Entered):
    index: int


class TypeLabels(Entered): ...


class TypeWeight(Entered):
    """Sets one weight of the user's own line. `first` is as for `DragLine`."""

    name: str
    first: Sequence[float] = ()


class Reread(Entered):
    """Sets one argument of `read_table`, or resets all if `setting` is ""."""

    setting: str
    # The column whose type is set, if `setting` is "types".
    column: str = ""
    second: bool = False


class TypeCell(Entered):
    row: int
    column: int


class PasteCells(TypeCell): ...


class Answer(Entered):
    exercise: str
    blank: int


class Check(Event):
    exercise: str


class Help(Event):
    """Level 1 asks for the hint, and 2 for the answer."""

    exercise: str
    blank: int
    level: int


class AnotherOne(Entered):
    """The value is the seed of the table to practise on, if the student chose one."""


class StartTable(Event):
    copy: bool = False


class AddColumn(Event):
    # The number of columns on screen, so that a double click adds only one.
    width: int


class Point(Event):
    """A place on the plot, and the size of a pixel there, in the data's units."""

    at: tuple[float, float]
    pixel: tuple[float, float]


class Probe(Point): ...


class ProbeRow(Event):
    # The row's position in the table.
    row: int


class Draw(Point):
    # The class that was selected for drawing, if the data has classes.
    label: str | None = None


class Erase(Point): ...


class MovePoint(Point):
    # The point's position in the table.
    row: int


class PutBack(Event): ...


class ClickStart(Event):
    """A click on the loss contours of the two named weights. The browser fills in the place."""

    names: tuple[str, str]
    at: tuple[float, float] = (0, 0)
    pixel: tuple[float, float] = (1, 1)


class ClickCell(Event):
    """A click on a grid of two settings' values. The browser fills in the place."""

    keys: tuple[str, str]
    columns: Sequence[str]
    rows: Sequence[str]
    at: tuple[float, float] = (0, 0)


class Drag(Event):
    """A drag of a handle. The browser fills in every handle's place, and which one is held."""

    places: Sequence[tuple[float, float]] = ()
    index: int = 0
    pixel: tuple[float, float] = (1, 1)


class DragCentres(Drag): ...


class DragLine(Drag):
    # The fitted weights, which are the starting point until the user has a line of their own.
    first: Sequence[float] = ()


class DragCut(Drag):
    axis: int = 0


class DiscardLine(Event): ...


class Clear(Event): ...


class Undo(Event): ...


class Redo(Event): ...


class Pin(Event): ...


class Reveal(Event): ...


class Present(Event):
    on: bool
    # The keys of the controls that could be ticked under "For a class".
    offered: Sequence[str] = ()


class LeaveLesson(Event): ...


class ShowAll(Event): ...


class Dismiss(Event): ...


class DropSecond(Event): ...


class UsePlainCharts(Event): ...


class GoTo(Event):
    destination: str


class UseRefused(Event):
    task: str


class Open(Event):
    link: str


class Resume(Open):
    """Restores the browser's backup of the state, on a server that does not have the state."""

    backup: Any


class Complete(Event):
    """Supplies the settings that were too long for the open link, as a query string."""

    omitted: str


class Download(Event):
    """Asks for a file. It is an event so that the file includes every earlier change."""

    name: str
    # The app's address, for a file that links back to it.
    site: str = ""


class StopWork(Event):
    """Stops the slow work with this id. It stays stopped until `Continue`."""

    work: str


class Continue(Event): ...


class AddGifFrame(Event):
    """Frame `index` of the `count` in a GIF, as a PNG in base 64."""

    index: int
    count: int
    png: str
    milliseconds: int


class DropGifFrames(Event): ...


class Arrival(Event):
    """An upload, which no message can imitate. `file` is its table, if it has one."""

    file: File | None


class TableArrives(Arrival): ...


class SecondArrives(Arrival): ...


class ExperimentArrives(Arrival):
    recipe: Recipe


class LessonArrives(Arrival):
    lesson: Lesson


class Refused(Arrival):
    problem: str
