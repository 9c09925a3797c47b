"""All that search can find, from the catalogue, the panels, the lessons and terms.toml."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from operator import attrgetter
from typing import Any

from playground_core.explanation.phrases import listed
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.catalogue.controls import Control
from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.catalogue.data.sources import SOURCES
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.fit.starts import UNPLOTTED
from playground_core.lab.lessons import all_lessons
from playground_core.lab.state import events
from playground_core.lab.state.state import State
from playground_core.lab.views import compare, data
from playground_core.lab.views.panels.registry import PANELS


@dataclass(frozen=True)
class Item:
    name: str
    # What kind of thing it is, or where on the screen.
    where: str
    definition: str
    synonyms: Sequence[str] = ()
    # The models that can show it, the best first. With none, any model for one of `tasks` can.
    models: Sequence[Entry] = ()
    tasks: Sequence[str] = TASKS
    settings: Mapping[str, Any] = field(default_factory=dict)
    # What the data must have, by the names in `handlers.search.NEEDS`.
    needs: Sequence[str] = ()
    control: str = ""
    # "compare" or "data", if it is not on a task's own page.
    page: str = ""
    lesson: str = ""

    def event(self, state: State) -> events.Event:
        """Opens it with the visitor's own task and model if they can show it."""
        if self.lesson:
            return events.OpenLesson(value=f"{self.lesson}.1")

        def distance(place: list[str]) -> tuple[bool, bool]:
            task, model = place
            return task != state.task, model != state.work.recipe(task, task)["model"]

        places = [[entry.task, entry.id] for entry in self.models]
        places = sorted(places or [[task, ""] for task in self.tasks], key=distance)
        return events.OpenResult(places, self.settings, self.needs, self.control, self.page)


@cache
def index() -> tuple[Item, ...]:
    """In the order in which equal matches are listed."""
    content = tomllib.loads((files(__package__) / "terms.toml").read_text("utf-8"))
    return (
        *_models(content["models"]),
        *(_term(name, term) for name, term in content["terms"].items()),
        *(_panel(id, content["panels"].get(id, {})) for id in PANELS),
        *_views(content["views"]),
        *_controls(),
        *(
            Item(lesson.title, "Lesson", lesson.summary, lesson=id)
            for id, lesson in all_lessons().items()
        ),
    )


def _models(synonyms: Mapping[str, list[str]]) -> Iterator[Item]:
    for label in dict.fromkeys(entry.label for entry in ENTRIES):
        entries = [entry for entry in ENTRIES if entry.label == label]
        first = entries[0]
        names = [first.estimator.__name__, *synonyms.get(label, ())]
        yield Item(label, "Model", first.about.definition, names, entries)


def _term(name: str, term: Mapping[str, Any]) -> Item:
    if "lesson" in term:
        return Item(name, "Lesson", term["is"], term["also"], lesson=term["lesson"])
    settings, control = dict(term.get("settings", {})), term.get("control", "")
    tasks = term.get("tasks", TASKS)
    entries = [entry for entry in ENTRIES if entry.task in tasks]
    if "models" in term:
        entries = [entry for id in term["models"] for entry in entries if entry.id == id]
    elif "with" in term:
        entries = list(filter(attrgetter(term["with"]), entries))
    else:
        entries = [entry for entry in entries if term.get("panel") in _own_panels(entry)]
    if "panel" in term:
        settings["panel"] = term["panel"]
    where = term.get("where", "Setting" if control else "Panel" if "panel" in term else "Model")
    synonyms, needs = term.get("also", ()), term.get("needs", ())
    return Item(name, where, term.get("is", ""), synonyms, entries, tasks, settings, needs, control)


def _own_panels(entry: Entry) -> tuple[str, ...]:
    return *entry.picture.panels, *entry.picture.line_panels


def _panel(id: str, term: Mapping[str, Any]) -> Item:
    label = PANELS[id].label
    named = {**term, "panel": id, "also": [label, *term.get("also", ())]}
    return _term(term.get("name", label), named)


def _views(terms: Mapping[str, Mapping[str, Any]]) -> Iterator[Item]:
    for page, key, views in ("compare", "panel", compare.VIEWS), ("data", "view.data", data.VIEWS):
        for id, (label, *_) in views.items():
            term = terms.get(id, {})
            yield Item(
                label,
                f"{page.capitalize()} page",
                term.get("is", ""),
                term.get("also", ()),
                tasks=term.get("tasks", TASKS),
                settings={key: id},
                page=page,
            )


def _controls() -> Iterator[Item]:
    owners: dict[tuple[str, str], tuple[Control, list[Entry]]] = {}
    for entry in ENTRIES:
        for control in entry.controls:
            owners.setdefault((control.key, control.label), (control, []))[1].append(entry)
    for control, entries in owners.values():
        if control.key != UNPLOTTED and not control.idle:  # Another field sets that one.
            where = f"Setting of {listed(dict.fromkeys(entry.label for entry in entries), 1)}"
            yield Item(
                control.label,
                where,
                control.help,
                [control.name],
                entries,
                needs=["columns"],
                control=control.key,
            )
    generated = {c.key: c for source in reversed(SOURCES.values()) for c in source.controls}
    for control in generated.values():
        yield Item(control.label, "Data setting", control.help, control=control.key)
