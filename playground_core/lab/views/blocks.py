"""The pieces that a region of the screen is made of. A view yields them from top to bottom."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from playground_core.explanation.calculation import Step
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.validation.refusal import Refusal


@dataclass(frozen=True)
class Form:
    fields: Sequence[Spec]


@dataclass(frozen=True)
class Chart:
    """A Plotly figure. `summary` describes it in words, and `tool` is what the pointer does."""

    name: str
    figure: Spec
    summary: str
    # Pixels, or a CSS length.
    height: int | str = 260
    tool: str = ""


@dataclass(frozen=True)
class Player:
    """An animation. `at` is the frame that the rest of the panel describes."""

    frames: Sequence[Spec]
    at: int
    # While there are no frames, the event that asks for them.
    request: Spec | None = None


@dataclass(frozen=True)
class Box:
    """Html, forms and charts that the style sheet's `pg-<kind>` lays out together."""

    kind: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Formula:
    latex: str


@dataclass(frozen=True)
class TreeDrawing:
    """A decision tree. A click on a node sets `key`, if given, to the node's id.

    The browser draws the first of the `layouts` that fits. `frame` has what the boxes say.
    """

    layouts: Sequence[Spec]
    frame: Spec
    legend: Sequence[Sequence[str]]
    summary: str
    key: str = ""
    size: str = "panel"


@dataclass(frozen=True)
class NetworkDrawing:
    """A neural network. A click on a hidden unit sets `key`, if given, to its number from 1."""

    network: Spec
    summary: str
    key: str = ""
    chosen: int = 0


@dataclass(frozen=True)
class Code:
    python: str


@dataclass(frozen=True)
class FileBox:
    is_for_second: bool = False


class Pause:
    """Tells the page to show the blocks so far, without waiting for the slower ones after."""


PAUSE = Pause()
Block = (
    text.Html
    | Form
    | Chart
    | Player
    | Box
    | Formula
    | TreeDrawing
    | NetworkDrawing
    | Code
    | FileBox
    | Pause
)
Blocks = Iterator[Block]


@dataclass(frozen=True)
class Screen:
    """A page: its layout in the style sheet, and a view for each region, from left to right."""

    layout: str
    regions: Mapping[str, Callable[[], Blocks]]


def form(*fields: Spec | None) -> Form:
    return Form([field for field in fields if field])


def step_heading(index: int, step: Step) -> Blocks:
    yield text.title(f"{index + 1}. {step.title}")
    if step.formula:
        yield Formula(step.formula)


def explanation_steps(steps: Iterable[Step]) -> Blocks:
    for index, step in enumerate(steps):
        yield from step_heading(index, step)
        table = text.table(step.table) if step.table else None
        yield text.stack(table, *map(text.calculation, step.lines), text.note(step.remark))


def until_refused(blocks: Blocks, tone: str = "warning") -> Blocks:
    """Yields the blocks. If they raise a `Refusal`, its message takes the place of the rest."""
    try:
        yield from blocks
    except Refusal as refusal:
        yield text.tag("div", text.notice(str(refusal), tone), class_="pg-stack pg-refusal")
