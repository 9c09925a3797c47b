"""The checked settings of an experiment, as the rest of the core and the pages use them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from playground_core.explanation.phrases import shorten
from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.controls import AUTO, Control, Settings, Text
from playground_core.lab.catalogue.data.source import Source
from playground_core.lab.catalogue.data.sources import SOURCES
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.recipe.page_controls import (
    controls,
    own_controls,
    read_settings,
    slot_controls,
    slot_key,
)
from playground_core.lab.experiment.recipe.settings import SLOTS
from playground_core.lab.experiment.tables.upload import Upload

# The prefixes of the settings that the data depends on, and that a fit depends on.
DATA = ("data", "split.", "positive")
FIT = (*DATA, "prep.", "model")
# A score depends on these and on FIT.
SCORE = ("score", "cost.", "threshold")
SHARED = (*DATA, "score", "cost.", "prep.scaling", "prep.ddof", "prep.text", "prep.max_features")
# These change what is shown, and not what is fitted.
VIEW = ("panel", "probe", "slice", "view.")
# The change that leaves a lesson, and shows again all that its step hid.
NO_LESSON = dict.fromkeys(("lesson", "show", "hide"))


@dataclass(frozen=True)
class Recipe:
    page: str
    settings: Settings
    upload: Upload | None = field(default=None, compare=False)

    @classmethod
    def read(cls, page: str, given: Mapping[str, Any]) -> tuple["Recipe", list[str]]:
        """The recipe, and a notice for each setting that is bad or unknown."""
        settings, faults = read_settings(page, given)
        unknown = [shorten(str(key), 41) for key in given if key not in settings]
        notices = [fault.by_key for fault in faults]
        return cls(page, settings), notices + [f"{key} is not a setting here." for key in unknown]

    def __getitem__(self, key: str) -> Any:
        return self.settings[key]

    def get(self, key: str, default: Any = None) -> Any:
        return self.settings.get(key, default)

    @property
    def task(self) -> str:
        return self.get("task", self.page)

    @property
    def source(self) -> Source:
        return SOURCES[self["data"]]

    @property
    def source_params(self) -> dict[str, Any]:
        return {control.name: self[control.key] for control in self.source.controls}

    @cached_property
    def entry(self) -> Entry:
        return models_for(self.task)[self["model"]]

    @property
    def keeps_missing(self) -> bool:
        """Whether rows keep their missing values until the model's own preprocessing.

        Unless the user asks for that, every compared model must take them. PCA takes none.
        """
        way = "fill" if self.get("data.components") else self.get("data.gaps", "auto")
        if way != "auto":
            return way == "keep"
        models = [id for slot in ("model", *SLOTS) if (id := self.get(slot))]
        return bool(models) and all(models_for(self.task)[id].inputs.takes_missing for id in models)

    @property
    def threshold(self) -> float | None:
        """The decision threshold, or None if it is still the model's default."""
        control = self.controls.get("threshold")
        return self["threshold"] if control and self["threshold"] != control.default else None

    @property
    def scaling(self) -> str:
        """The scaling in use. Automatic is a z-score, unless that would change no prediction."""
        if self["prep.scaling"] != AUTO:
            return self["prep.scaling"]
        if self.get("data.components") or self.get("prep.degree", 1) > 1:
            return "z-score"
        inputs = self.entry.inputs
        return "z-score" if inputs.needs_scaling or inputs.has_scaled_penalty else "none"

    @cached_property
    def controls(self) -> dict[str, Control]:
        return {control.key: control for control in controls(self.page, self.settings)}

    @cached_property
    def own_controls(self) -> dict[str, Control]:
        """The model's hyperparameters, and the preprocessing that is chosen with it."""
        return {control.key: control for control in own_controls(self.entry, self.source.is_file)}

    @property
    def weights_follow_score(self) -> bool:
        """Whether the model's class weights are Automatic."""
        keys = self.entry.tuning.balancing if "model" in self.settings else ()
        return any(self[key] == AUTO for key in keys)

    @cached_property
    def texts(self) -> dict[str, str]:
        """Each setting as a link spells it. Free text that was never chosen is left out."""
        return {
            key: control.write(self[key])
            for key, control in self.controls.items()
            if self[key] is not None or not isinstance(control, Text)
        }

    @property
    def max_rows(self) -> int:
        """The limit on training rows. Compared models share their rows, so the lowest applies."""
        if self.page != "compare":
            return self.entry.inputs.max_rows
        return min((own.entry.inputs.max_rows for own in self.compared().values()), default=5000)

    def offers(self, key: str) -> bool:
        """Whether the control of that setting is shown. A link for a class shows only some."""
        return self["show"] is None or key in self["show"]

    def leaves_idle(self, control: Control) -> bool:
        """Whether the control is an idle one that nothing here sets, shows or varies."""
        named = (*(self["show"] or ()), self.get("view.film"), self.get("view.curve"))
        return control.idle and self[control.key] == control.default and control.key not in named

    def uses(self, key: str) -> bool:
        """Whether it has that setting, and the setting has an effect at present."""
        return key in self.controls and self.controls[key].applies(self.settings)

    def part(self, *prefixes: str) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if key.startswith(prefixes)}

    def key(self, *prefixes: str) -> str:
        """The settings with those prefixes as one text, for a cache."""
        if "data" in prefixes and self.get("data.components"):  # They are found after scaling.
            prefixes = *prefixes, "prep.scaling", "prep.ddof"
        if prefixes not in self._keys:
            texts = {key: text for key, text in self.texts.items() if key.startswith(prefixes)}
            self._keys[prefixes] = repr([self.task, *sorted(texts.items())])
        return self._keys[prefixes]

    @cached_property
    def _keys(self) -> dict[tuple[str, ...], str]:
        return {}

    def changed(self, changes: Mapping[str, Any], without: tuple[str, ...] = ()) -> "Recipe":
        """A copy with `changes`, and with defaults for the keys that have a prefix in `without`.

        A bad change raises; old settings that no longer exist or fit are dropped.
        """
        kept = {key: value for key, value in self.settings.items() if not key.startswith(without)}
        settings, faults = read_settings(self.page, kept | dict(changes))
        for fault in faults:
            if fault.key in changes:
                raise fault
        return replace(self, settings=settings)

    def using(self, upload: Upload) -> "Recipe":
        return replace(self.changed(upload.settings), upload=upload)

    def compared(self) -> dict[str, "Recipe"]:
        """For the Compare page, each filled slot as an experiment of its own."""
        found = {}
        for slot in SLOTS:
            if self.get(slot) is not None:
                keys = [own.key for own in slot_controls(models_for(self.task)[self[slot]])]
                own = {key: self.get(slot_key(slot, key), "shared") for key in keys}
                own = {key: value for key, value in own.items() if value != "shared"}
                settings, _ = read_settings(
                    self.task, self.part(*SHARED) | own | {"model": self[slot]}
                )
                found[slot] = Recipe(self.task, settings, self.upload)
        return found

    def in_slot(self, slot: str) -> dict[str, Any]:
        keys = ["model", *(control.key for control in slot_controls(self.entry))]
        return {slot_key(slot, key): self[key] for key in keys}
