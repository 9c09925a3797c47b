"""Everything that we keep for one visitor. Nothing in it is shared with another."""

import threading
from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pages.ui.work import Work
from playground_core.lab.catalogue.controls import Control
from playground_core.lab.catalogue.source import Window
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.upload import Upload
from playground_core.refusal import Refusal

UNDO_STEPS = 50


@dataclass
class Offer:
    """A file that could not be used as it is. The data in use stays until it can."""

    name: str
    raw: bytes
    overrides: dict[str, Any]
    problem: str
    # Set if the file was read, but does not suit the page.
    upload: Upload | None = None


@dataclass
class Visit:
    page: str = ""
    # The task page that Data and Compare work for.
    task: str = "classify"
    recipes: dict[str, Recipe] = field(default_factory=dict)
    upload: Upload | None = None
    offer: Offer | None = None
    # The settings last used with each model and source, to come back to.
    remembered: dict[tuple[str, str, str], dict[str, Any]] = field(default_factory=dict)
    # A table chosen on one page, waiting to be taken up by the others.
    travelling: dict[str, dict[str, Any]] = field(default_factory=dict)
    undo: dict[str, deque[dict[str, Any]]] = field(
        default_factory=lambda: defaultdict(lambda: deque(maxlen=UNDO_STEPS))
    )
    redo: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))
    # Choices that shape the view and are no part of the experiment, as text.
    view: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    window: Window | None = None
    window_for: str = ""
    controls_for: tuple[Any, ...] = ()
    zoom: Window | None = None
    zoom_resets: int = 0
    last_event: float = 0
    dragging: bool = False
    destination: str = ""
    files_taken: int = 0
    work: Work = field(default_factory=Work)
    # An interrupted run can still be finishing in its own thread while the next one starts.
    lock: Any = field(default_factory=threading.RLock)

    @property
    def recipe_page(self) -> str:
        return "compare" if self.page == "compare" else self.task

    @property
    def recipe(self) -> Recipe:
        return self.recipe_for(self.recipe_page)

    @recipe.setter
    def recipe(self, recipe: Recipe) -> None:
        self.recipes[recipe.page] = recipe

    def recipe_for(self, page: str) -> Recipe:
        if page not in self.recipes:
            self.recipes[page] = Recipe.read(page, {})[0]
        return self.recipes[page]

    @property
    def bytes_held(self) -> int:
        files = [file for file in (self.upload, self.offer) if file is not None]
        cells = len(self.upload.table) * len(self.upload.table.columns) if self.upload else 0
        return sum(len(file.raw) for file in files) + 8 * cells

    def forget_data(self) -> None:
        self.upload = self.offer = None
        self.recipes.clear()
        self.work.forget()

    def chosen(self, control: Control) -> Any:
        """The value of a `view.` control: its default until the user makes a choice that fits."""
        try:
            return control.parse(self.view[control.key])
        except (KeyError, Refusal):
            return control.default


def current() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]
