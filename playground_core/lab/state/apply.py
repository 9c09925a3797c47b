"""Applies an event to the state. No other function replaces a visitor's state."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from playground_core.lab.catalogue.data.source import TASKS, Window
from playground_core.lab.experiment.fit.scene import frame
from playground_core.lab.experiment.recipe import link
from playground_core.lab.experiment.recipe.recipe import NO_LESSON
from playground_core.lab.experiment.recipe.settings import TASK
from playground_core.lab.state import events, history
from playground_core.lab.state.backup import read_backup
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.changes.new_data import settle
from playground_core.lab.state.events import Event
from playground_core.lab.state.handlers import (
    files,
    gif_frames,
    grid,
    navigation,
    own_line,
    pointer,
    practice,
    search,
    set_up,
    sharing,
    starts,
    writing,
)
from playground_core.lab.state.state import PAGES, State
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

# The settings that decide what the axes show.
_PLOTTED = (
    "data",
    "data.digest",
    "data.read",
    "data.target",
    "data.x",
    "data.y",
    "data.components",
)
_MAX_STOPPED = 8


def apply(state: State, event: Event, tables: Tables) -> State:
    """The state after the event. A refused event only adds a notice.

    The result depends only on the arguments and on the files that `tables` holds.
    """
    if event.number:
        if event.number <= state.last_event:
            return state
        state = replace(state, last_event=event.number)
    if event.page not in ("", state.page):
        return state
    if isinstance(event, events.Resume):
        return _resume(state, event, tables)
    before = state = replace(state, is_dragging=event.live)
    if type(event) not in _PASSIVE:
        state = replace(state, notices=(), incomplete=None)
    try:
        state = _HANDLERS[type(event)](state, event, tables)
        if state.page != "lessons":
            state = settle(navigation.go_to(state, state.page, tables), tables)
    except Refusal as refusal:
        return replace(before, notices=(str(refusal),))
    if type(event) not in (events.MovePoint, *_PASSIVE):
        state = replace(state, move=None)
    if type(event) not in _NO_UNDO_STEP:
        state = history.record(before, state, event.gesture)
    return replace(state, frame=_held_frame(before, state, tables))


def _held_frame(before: State, after: State, tables: Tables) -> Window | None:
    """The axis ranges to keep while a slider moves or the user draws, or else None."""
    if after.page not in TASKS or not (after.is_dragging or after.chosen(pointer.TOOL) != "probe"):
        return None
    if before.page != after.page or any(
        before.recipe.get(k) != after.recipe.get(k) for k in _PLOTTED
    ):
        return None
    if before.frame is not None:
        return before.frame
    dataset = tables.dataset_or_none(before.recipe)
    return None if dataset is None or dataset.is_text else frame(dataset)


def _resume(state: State, event: events.Resume, tables: Tables) -> State:
    """The state from the tab's backup, or from its address if the backup is unusable."""
    if (kept := read_backup(event.backup)) is None:
        return apply(state, events.Open(event.link), tables)
    return replace(kept, last_event=state.last_event, has_plain_charts=state.has_plain_charts)


def _complete(state: State, event: events.Complete, tables: Tables) -> State:
    if state.incomplete is None or not (query := link.completed(state.incomplete, event.omitted)):
        return state
    return navigation.open_query(replace(state, notices=()), state.page, query)


def _go_to(state: State, event: events.GoTo | events.GoAndChange, tables: Tables) -> State:
    page = event.destination
    return navigation.go_to(state, page, tables) if page in PAGES else state


def _use_refused(state: State, event: events.UseRefused, tables: Tables) -> State:
    if state.refused is None:
        return state
    return files.use_file(state, state.refused.file, event.task, event.task, tables)


def _click_cell(state: State, event: events.ClickCell, tables: Tables) -> State:
    axes = zip(event.keys, (event.columns, event.rows), event.at, strict=True)
    cell = {key: values[min(max(round(at), 0), len(values) - 1)] for key, values, at in axes}
    return change(state, cell, tables)


def _reveal(state: State, event: Event, tables: Tables) -> State:
    work = state.work
    for page in state.task, "compare":
        if (recipe := work.recipe(page, state.task))["hide"]:
            work = work.with_recipe(recipe.changed({"hide": None}))
    return replace(state, work=work)


_HANDLERS: dict[type[Event], Callable[[State, Any, Tables], State]] = {
    events.Event: lambda state, event, tables: state,
    events.StopWork: lambda state, event, tables: replace(
        state, stopped=(*state.stopped, event.work)[-_MAX_STOPPED:]
    ),
    events.Continue: lambda state, event, tables: replace(state, stopped=()),
    events.Download: sharing.download,
    events.AddGifFrame: gif_frames.add,
    events.DropGifFrames: gif_frames.drop,
    events.Change: lambda state, event, tables: change(state, event.settings, tables),
    events.Search: search.type_query,
    events.OpenResult: search.open_result,
    events.GoAndChange: lambda state, event, tables: change(
        _go_to(state, event, tables), event.settings, tables
    ),
    events.ChooseTarget: set_up.choose_target,
    events.UseColumn: set_up.use_column,
    events.MarkMissing: set_up.mark_missing,
    events.PlotBestTwo: set_up.plot_best_two,
    events.Probe: pointer.probe,
    events.ProbeRow: pointer.probe_row,
    events.Draw: pointer.draw,
    events.Erase: pointer.erase,
    events.MovePoint: pointer.move,
    events.PutBack: lambda state, event, tables: history.undo(state) if state.move else state,
    events.DragCut: pointer.drag_cut,
    events.Clear: pointer.clear,
    events.Hold: pointer.hold,
    events.PlaceProbe: pointer.place_probe,
    events.TypeStart: starts.type_start,
    events.ClickStart: starts.click_start,
    events.ClickCell: _click_cell,
    events.TypeCentre: starts.type_centre,
    events.DragCentres: starts.drag_centres,
    events.TypeLabels: starts.type_labels,
    events.TypeWeight: own_line.type_weight,
    events.DragLine: own_line.drag,
    events.DiscardLine: lambda state, event, tables: change(state, {"weights": None}, tables),
    events.Answer: practice.answer,
    events.Check: practice.check,
    events.Help: practice.give_help,
    events.AnotherOne: practice.another,
    events.StartTable: grid.start,
    events.AddColumn: grid.add_column,
    events.TypeCell: grid.type_cell,
    events.PasteCells: grid.paste,
    events.Undo: lambda state, event, tables: history.undo(state),
    events.Redo: lambda state, event, tables: history.redo(state),
    events.GoTo: _go_to,
    events.ChangeTask: lambda state, event, tables: navigation.go_to(
        state, state.page, tables, TASK.parse(event.value)
    ),
    events.Pin: lambda state, event, tables: navigation.pin(state, tables),
    events.OpenModel: lambda state, event, tables: navigation.open_model(state, event.settings),
    events.OpenLesson: lambda state, event, tables: navigation.open_lesson(state, event.value),
    events.LessonArrives: lambda state, event, tables: navigation.take_lesson(
        replace(state, refused=None), event.lesson
    ),
    events.PreviewLesson: writing.preview,
    events.AdoptLesson: writing.adopt,
    events.EditSteps: writing.edit,
    events.WriteLesson: writing.write,
    events.LeaveLesson: lambda state, event, tables: change(state, NO_LESSON, tables),
    events.ShowAll: lambda state, event, tables: change(state, {"show": None}, tables),
    events.Reveal: _reveal,
    events.Present: sharing.present,
    events.Open: lambda state, event, tables: navigation.open_link(state, event.link),
    events.Complete: _complete,
    events.TableArrives: lambda state, event, tables: files.take_table(state, event.file, tables),
    events.SecondArrives: lambda state, event, tables: files.take_second(state, event.file, tables),
    events.DropSecond: lambda state, event, tables: state.with_work(second=None),
    events.ExperimentArrives: lambda state, event, tables: navigation.open_recipe(
        replace(state, refused=None), event.recipe
    ),
    events.Refused: lambda state, event, tables: state.with_notices(event.problem),
    events.Reread: files.override,
    events.UseRefused: _use_refused,
    events.Dismiss: lambda state, event, tables: replace(state, refused=None),
    events.UsePlainCharts: lambda state, event, tables: replace(state, has_plain_charts=True),
}
# These events change nothing on the page, so its notices stay.
_PASSIVE = (
    events.Event,
    events.Download,
    events.UsePlainCharts,
    events.Complete,
    events.Search,
    events.StopWork,
    events.Continue,
    events.AddGifFrame,
    events.DropGifFrames,
)
# These events discard no work, or update the undo history themselves.
_NO_UNDO_STEP = (
    *_PASSIVE,
    events.GoTo,
    events.ChangeTask,
    events.Undo,
    events.Redo,
    events.PutBack,
)
