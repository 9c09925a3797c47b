"""Converts events to and from the browser's messages."""

import re
from dataclasses import fields
from typing import Any

from playground_core.lab.state import events
from playground_core.lab.state.events import Arrival, Change, Event

Message = dict[str, Any]


def _action(kind: type) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "-", kind.__name__).lower()


_KINDS = {
    _action(kind): kind
    for kind in vars(events).values()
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
    """The event in a message. An unknown action, as from an older release, does nothing."""
    if "set" in message:
        message = message | {"action": "change", "settings": message["set"]}
    kind = kind_of(message)
    return kind(**{one.name: message[one.name] for one in fields(kind) if one.name in message})
