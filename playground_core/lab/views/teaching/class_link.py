"""Removes from a screen the controls that a class link's `show` does not list.

A page that is being presented loses its export buttons too, but keeps the panel's menu.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from playground_core.lab.experiment.recipe.recipe import VIEW
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.state.messages import kind_of
from playground_core.lab.views.blocks import Block, Blocks, Box, Form, Screen
from playground_core.lab.views.context import Context

# Fields and events that are not settings, with the key in `show` that allows each.
_STANDS_FOR = {"own.show": "show", "own.hide": "hide", "own.tool": "data.points"}
_EDITS: dict[type[events.Event], str] = {
    events.Clear: "data.points",
    events.TypeWeight: "weights",
    events.DiscardLine: "weights",
    events.ChangeTask: "task",
    events.OpenModel: "model",
    events.Pin: "pin",
}


def limited(screen: Screen, context: Context) -> Screen:
    if context.recipe["show"] is None and not context.state.is_presenting:
        return screen

    def region(name: str) -> Blocks:
        return _blocks(screen.regions[name](), context)

    return replace(screen, regions={name: partial(region, name) for name in screen.regions})


def _blocks(blocks: Iterable[Block], context: Context) -> Blocks:
    for block in blocks:
        if isinstance(block, Form):
            yield Form(_fields(block.fields, context))
        elif isinstance(block, Box):
            yield replace(block, blocks=list(_blocks(block.blocks, context)))
        else:
            yield block


def _fields(fields: Sequence[Spec], context: Context) -> list[Spec]:
    kept = []
    for field in fields:
        if "children" not in field:
            if _is_offered(field, context):
                kept.append(field)
        elif _is_offered(field, context) and (children := _fields(field["children"], context)):
            kept.append(field | {"children": children})
    kinds = [*(field["kind"] for field in kept), "heading"]
    return [field for at, field in enumerate(kept) if kinds[at : at + 2] != ["heading"] * 2]


def _is_offered(field: Spec, context: Context) -> bool:
    def is_free(key: str) -> bool:
        return key not in _STANDS_FOR and key.startswith((*VIEW, "own."))

    is_export = "local" in field or kind_of(field.get("event") or {}) is events.Download
    if is_export or context.recipe["show"] is None:
        return not (is_export and context.state.is_presenting)
    message = field.get("event")
    if not message or kind_of(message) is events.GoAndChange:
        key: str = field.get("key", "")
        return not key or is_free(key) or context.recipe.offers(_STANDS_FOR.get(key, key))
    if "set" in message:
        # A button that sets a chosen control, such as "Use k = 14", would do the exercise.
        return all(map(is_free, message["set"])) or _is_asked_for(field["label"], context)
    edited = _EDITS.get(kind_of(message))
    return edited is None or context.recipe.offers(edited)


def _is_asked_for(label: str, context: Context) -> bool:
    found = context.state.step
    return found is not None and found[0].steps[found[1] - 1].asks_for(label.partition(":")[0])
