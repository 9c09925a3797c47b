"""Which settings a page has, given its source and its models."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from playground_core.lab.catalogue import FAMILIES, FIRST_MODEL, models_for
from playground_core.lab.catalogue.controls import AUTO, BadValue, Choice, Control, Settings, Slider
from playground_core.lab.catalogue.data.source import Source
from playground_core.lab.catalogue.data.sources import FIRST_SOURCE, SOURCES, sources_for
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.recipe import settings as table

FIRST_COMPARED = {
    "classify": ("logistic", "knn", "tree"),
    "regress": ("linear", "knn", "tree"),
    "cluster": ("kmeans", "dbscan", "gmm"),
}
_OWN_SCALING = [
    replace(control, default="shared", options={"shared": "As for every model", **control.options})
    for control in (table.SCALING, replace(table.DDOF, when=None))
]


def read_settings(page: str, texts: Mapping[str, Any]) -> tuple[dict[str, Any], list[BadValue]]:
    """Every setting, from those given as text or as values. A bad one gets its default."""
    settings: dict[str, Any] = {}
    faults = []
    for control in controls(page, settings, first_visit=not texts.keys() & set(table.SLOTS)):
        settings[control.key] = control.default
        if texts.get(control.key, control.default) is not control.default:
            try:
                settings[control.key] = control.parse(texts[control.key])
            except BadValue as fault:
                faults.append(fault)
    return settings, faults


def controls(page: str, settings: Settings, first_visit: bool = False) -> Iterator[Control]:
    """The page's controls. Later ones depend on earlier settings, which are read only as needed."""
    if page == "compare":
        yield table.TASK
    task = settings.get("task", page)
    yield _source_choice(task)
    source = SOURCES[settings["data"]]
    yield from _source_controls(task, source.id)
    models = _compared_controls(task, settings, first_visit) if page == "compare" else None
    yield from _with_defaults(task, source, models or _model_controls(task, settings))
    yield from table.TEACHING


def _with_defaults(task: str, source: Source, found: Iterable[Control]) -> Iterator[Control]:
    defaults = {**source.defaults.get("", {}), **source.defaults.get(task, {})}
    for control in found:
        has_own_default = control.key in defaults
        yield replace(control, default=defaults[control.key]) if has_own_default else control


@cache
def _source_choice(task: str) -> Choice:
    options = {id: source.label for id, source in sources_for(task).items()}
    return Choice("data", "Data", "The rows to learn from.", FIRST_SOURCE[task], options=options)


@cache
def _source_controls(task: str, id: str) -> tuple[Control, ...]:
    return tuple(_with_defaults(task, SOURCES[id], _data_controls(task, SOURCES[id])))


def _data_controls(task: str, source: Source) -> Iterator[Control]:
    yield from source.controls
    if source.is_file:
        yield from table.FILE
    if source.maker is None:
        yield from (table.TARGET, table.X_AXIS, table.Y_AXIS, table.EXTRA, table.MISSING_VALUES)
        yield from () if source.is_drawn else table.FILTER
        if task == "regress":
            yield table.LOG_TARGET
        if task == "cluster" and source.own:
            yield table.DISTANCES
    yield from (table.COMPONENTS, table.POINTS)
    if task != "cluster":
        # Generated data illustrates an idea, which is clearer if cross-validation is not repeated.
        once = {"split.repeats": 1} if source.maker else {}
        yield from (replace(c, default=once[c.key]) if c.key in once else c for c in table.SPLIT)
        yield from () if source.maker else table.TABLE_SPLIT
        yield table.SCORE_BY_TASK[task]
    if task == "classify":
        yield from (table.POSITIVE, *table.COSTS)
    yield from (table.SCALING, table.DDOF)
    if task == "classify" and source.may_hold_text:
        yield from table.WORDS


@cache
def _model_choice(task: str) -> Choice:
    options = {id: entry.label for id, entry in models_for(task).items()}
    groups = {entry.id: name for name, family in FAMILIES.items() for entry in family}
    groups = {} if task == "cluster" else {id: groups[id] for id in options}
    help_text = "The algorithm to fit."
    return Choice("model", "Model", help_text, FIRST_MODEL[task], options=options, groups=groups)


def _model_controls(task: str, settings: Settings) -> Iterator[Control]:
    yield _model_choice(task)
    entry = models_for(task)[settings["model"]]
    yield from own_controls(entry, SOURCES[settings["data"]].is_file)
    yield from _threshold(entry)
    if task != "cluster":
        yield table.WEIGHTS
    yield from table.VIEW


def _threshold(entry: Entry) -> Iterator[Control]:
    if entry.task == "classify":
        yield table.PROBABILITY_THRESHOLD if entry.gives_probabilities else table.SCORE_THRESHOLD


@cache
def _for_an_upload(task: str, model: str) -> tuple[Control, ...]:
    """The model's controls, of which some have an Automatic value, and start with it."""
    entry, found = models_for(task)[model], []
    for control in entry.controls:
        if isinstance(control, Choice) and control.key in entry.tuning.balancing:
            help_text = f"{control.help} Automatic suits the score, if a class is rare."
            options = {AUTO: "Automatic", **control.options}
            control = replace(control, default=AUTO, options=options, help=help_text)
        elif isinstance(control, Slider) and control.key in entry.tuning.for_uploads:
            control = replace(
                control, default=AUTO, automatic=entry.tuning.for_uploads[control.key]
            )
        found.append(control)
    return tuple(found)


@cache
def _folded_degree(idle: bool) -> Slider:
    return replace(table.DEGREE, high=6, folded=True, idle=idle)


def own_controls(entry: Entry, is_file: bool = False) -> Iterator[Control]:
    """A model's hyperparameters, and the preprocessing that is chosen with it."""
    yield from _for_an_upload(entry.task, entry.id) if is_file else entry.controls
    if entry.inputs.kind == "categories":
        yield table.BINS
    elif entry.task != "cluster" and entry.inputs.kind != "counts" and entry.inputs.takes_powers:
        # The degree matters most to linear models, so for the others it is folded away.
        yield table.DEGREE if entry.is_straight else _folded_degree(entry.picture.has_impurity)
        if entry.is_straight and entry.inputs.needs_scaling:
            yield table.TERMS
        if entry.is_straight and entry.task == "regress":
            yield table.SLOPES


def slot_controls(entry: Entry, is_file: bool = False) -> Iterator[Control]:
    """The settings that each compared model has of its own. "shared" means the page's value."""
    yield from own_controls(entry, is_file)
    yield from _threshold(entry)
    yield from _OWN_SCALING


def _compared_controls(task: str, settings: Settings, first_visit: bool) -> Iterator[Control]:
    choice = _model_choice(task)
    defaults = dict(zip(table.SLOTS, FIRST_COMPARED[task], strict=False)) if first_visit else {}
    for slot in table.SLOTS:
        options = {None: "No model", **choice.options}
        yield replace(choice, key=slot, default=defaults.get(slot), options=options)
        if settings[slot] is not None:
            is_file = SOURCES[settings["data"]].is_file
            for control in slot_controls(models_for(task)[settings[slot]], is_file):
                # The components are shared, and so is the scaling that comes before them.
                if control not in _OWN_SCALING or not settings[table.COMPONENTS.key]:
                    yield replace(control, key=slot_key(slot, control.key))
    yield from table.COMPARE_VIEW


def slot_key(slot: str, key: str) -> str:
    """A model's own key as the Compare page has it: model.C is m1.C, prep.degree m1.prep.degree."""
    return slot + key.removeprefix("model") if key.startswith("model") else f"{slot}.{key}"
