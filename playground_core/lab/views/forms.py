"""Descriptions of controls, for the form component to draw."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from playground_core.explanation.phrases import shorten
from playground_core.lab.catalogue.controls import Choice, Control, Sizes, Slider, Text, compact
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.state.messages import to_message

# This many letters fit in one row of segments among the controls. Longer choices become a menu.
_SEGMENT_LETTERS = 26


def field(control: Control, value: Any, **options: Any) -> Spec:
    spec: Spec = {
        "key": control.key,
        "label": control.label,
        "help": control.full_help,
        "value": "" if value is None and isinstance(control, Text) else control.write(value),
    }
    if isinstance(control, Slider):
        stops = _stops(control)
        if not any(stop[0] == spec["value"] for stop in stops):
            stops = _stops(control, value)
        return spec | {"kind": "slider", "stops": list(stops)} | options
    if isinstance(control, Sizes):
        limits = {"maxCount": control.max_count, "largest": control.largest}
        return spec | {"kind": "sizes", **limits} | options
    if isinstance(control, Choice):
        labels = control.options.values()
        fits = len(labels) <= 4 and sum(map(len, labels)) <= _SEGMENT_LETTERS
        listed = [[control.write(option), label] for option, label in control.options.items()]
        spec |= {"groups": dict(control.groups)} if control.groups else {}
        return spec | {"kind": "segments" if fits else "select", "options": listed} | options
    longest = control.longest if isinstance(control, Text) else None
    return spec | {"kind": "text", "longest": longest} | options


@lru_cache(maxsize=256)
def _stops(control: Slider, current: Any = None) -> tuple[tuple[str, ...], ...]:
    """Each stop's value, and its label if that differs."""
    pairs = ((control.write(stop), stop_label(control, stop)) for stop in control.stops(current))
    return tuple(tuple(dict.fromkeys(pair)) for pair in pairs)


def stop_label(control: Slider, value: Any) -> str:
    return control.specials.get(value) or compact(value)


def value_label(control: Control, value: Any) -> str:
    if isinstance(control, Slider):
        return stop_label(control, value)
    return control.options[value] if isinstance(control, Choice) else control.write(value)


def choice(
    key: str, label: str, options: Mapping[str, str], value: Any, kind: str = "select", **extra: Any
) -> Spec:
    listed = [list(option) for option in options.items()]
    return {"kind": kind, "key": key, "label": label, "options": listed, "value": value, **extra}


def text_box(key: str, label: str, value: str, event: events.Entered, **looks: Any) -> Spec:
    """A box that sends `event` with what is typed in it."""
    return {"kind": "text", "key": key, "label": label, "value": value, **looks, **sends(event)}


def menu_options(names: Iterable[str], blank: str = "") -> list[list[str]]:
    """A menu's options for these names. With a `blank` label, the first option is none of them."""
    options = [[name, shorten(name, 60)] for name in names]
    return [["", blank], *options] if blank else options


def sends(event: events.Entered) -> Spec:
    """Makes a field send this event with its value, instead of changing a setting."""
    return {"event": to_message(event)}


def drags(event: events.Drag) -> Spec:
    """The message that a handle on the plot sends. A newer one replaces one not yet sent."""
    return to_message(event) | {"key": "handles"}


def button(label: str, event: events.Event | None = None, **options: Any) -> Spec:
    return {
        "kind": "button",
        "label": label,
        "event": event and to_message(event),
        **options,
    }


def download(label: str, name: str) -> Spec:
    """A download button. `name` is the file's name, and its key in `screens.DOWNLOADS`."""
    return button(label, events.Download(name))


def save_menu(title: str = "") -> Spec:
    """The menu that enlarges, saves and prints what is on screen. `title` heads a saved picture."""
    label = "Enlarge, save or print"
    return {"kind": "menu", "key": "own.save", "label": label, "title": title}


def setter(label: str, changes: Mapping[str, Any], **options: Any) -> Spec:
    return button(label, events.Change(changes), **options)


def heading(label: str) -> Spec:
    return {"kind": "heading", "label": label}


def note(label: str) -> Spec:
    return {"kind": "note", "label": label}


def row(*children: Spec | None) -> Spec | None:
    return _group("row", "", children)


def fold(label: str, *children: Spec | None, **looks: Any) -> Spec | None:
    return _group("fold", label, children, **looks)


def stack(label: str, *children: Spec | None) -> Spec | None:
    return _group("stack", label, children)


def columns(*children: Spec | None) -> Spec | None:
    return _group("columns", "", children)


def _group(kind: str, label: str, children: Iterable[Spec | None], **looks: Any) -> Spec | None:
    present = [child for child in children if child]
    return {"kind": kind, "label": label, "children": present, **looks} if present else None
