"""Applies a visitor's new events and uploads to their state. A slow one can be stopped."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from pages.ui import uploads
from pages.ui.progress import Progress
from pages.ui.visit import Visit
from playground_core.lab.state import events
from playground_core.lab.state.apply import apply
from playground_core.lab.state.state import State
from playground_core.lab.views.slow_work import SlowWork
from playground_core.resources import scheduler
from playground_core.resources.progress import watch

# About how fast a table is read and set up. It only decides an upload's place in the queue.
_BYTES_A_SECOND = 20_000_000
_LARGE_BYTES = 500_000


def label_of(event: events.Event) -> str:
    return "Opening the file" if isinstance(event, events.Arrival) else "Making the change"


def catch_up(
    visit: Visit,
    script: str,
    query: dict[str, str],
    sent: list[events.Event],
    dropped: dict[str, Any],
    progress: Progress,
) -> State:
    """Bring the state up to date. It is saved after each event, as a newer run may end this one."""
    with visit.lock, watch():
        state, page = visit.state or State(), script or "classify"
        if visit.state is None:
            state = apply(state, events.Open(f"/{page}?{urlencode(query)}"), visit.tables)
        elif script != visit.script and page != state.page:  # A click on the top bar.
            state, visit.halted = apply(state, events.GoTo(page), visit.tables), None
        visit.state, visit.script = state, script
        sent = [event for event in sent if event.number > state.last_event]
        stopped = [event.work for event in sent if isinstance(event, events.StopWork)]
        if visit.halted and events.Continue in map(type, sent):
            visit.waiting[f"again {sent[-1].number}"] = visit.halted
        for arrival in uploads.take(visit, dropped):
            visit.waiting[f"file {sum(visit.files_taken)}"] = arrival
        for id, event in ({str(event.number): event for event in sent} | visit.waiting).items():
            if id in stopped:
                visit.halted = replace(event, number=0)
            else:
                with progress(SlowWork(label_of(event), id)):
                    _announce(visit, event, progress)
                    visit.state = state = apply(state, event, visit.tables)
                visit.halted = visit.halted if isinstance(event, events.StopWork) else None
            visit.waiting.pop(id, None)
        halted = [visit.halted.file] if isinstance(visit.halted, events.Arrival) else []
        visit.tables.keep_only([*state.files, *filter(None, halted)])
    return state


def _announce(visit: Visit, event: events.Event, progress: Progress) -> None:
    """Queue a large file by its size, and say so first, as reading starts with a silent stage."""
    if isinstance(event, events.Arrival) and event.file and visit.tables.has(event.file):
        size = len(visit.tables.raw(event.file))
        if size > _LARGE_BYTES:
            progress.show()
            # One slice more, so that a quick change passes a whole class's uploads.
            scheduler.give_way(expected=scheduler.SLICE_SECONDS + size / _BYTES_A_SECOND)
