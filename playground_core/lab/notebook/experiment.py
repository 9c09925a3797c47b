"""`Experiment`: the app's settings as one immutable Python value."""

import json
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

from playground_core.explanation.phrases import listed
from playground_core.lab.experiment.dataset.features import settle_columns
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.dataset.targets import likely_target, task_for
from playground_core.lab.experiment.evaluate.scores import headline_scores
from playground_core.lab.experiment.fit.defaults import with_defaults
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.recipe import link, saved
from playground_core.lab.experiment.recipe.migration import upgrade
from playground_core.lab.experiment.recipe.old_columns import with_file
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import PAGES
from playground_core.lab.experiment.tables.upload import digest
from playground_core.resources.progress import FitWarning
from playground_core.validation.checks import check_choice
from playground_core.validation.refusal import Refusal

File = str | Path | bytes


class Experiment:
    """Data, preprocessing, model and seeds. `settings` has the same keys as a link.

    `file` is the table to use when the data is "upload".
    """

    def __init__(
        self,
        page: str = "classify",
        settings: Mapping[str, Any] | None = None,
        *,
        file: File | None = None,
    ) -> None:
        check_choice("page", page, PAGES)
        recipe, notices = Recipe.read(page, upgrade(page, settings or {}))
        if notices:
            raise Refusal(" ".join(notices))
        self._recipe, self._notices = _set_up(recipe, file, settings or {})

    @classmethod
    def for_file(cls, file: File, *, target: str | None = None) -> "Experiment":
        """What Set up proposes for this table, on the page that its target calls for.

        With no `target`, one is guessed. An empty one finds clusters.
        """
        upload = _with_file(Recipe.read("classify", {"data": "upload"})[0], file).upload
        assert upload is not None
        if target and target not in upload.table.by_name:
            names = listed(upload.table.by_name, 20)
            raise Refusal(f"There is no column “{target}”. The columns are {names}.")
        column = likely_target(upload.table) if target is None else upload.table.by_name.get(target)
        settings = {"data": "upload", "data.target": column.name if column else None}
        recipe = Recipe.read(task_for(column) if column else "cluster", settings)[0]
        return cls._of(recipe.using(upload), None, settings)

    @classmethod
    def from_link(cls, url: str, *, file: File | None = None) -> "Experiment":
        """The experiment in a link. A bad value falls back to its default, with a warning."""
        recipe, notices = link.read_link(url)
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        query = link.split_link(url)[1]
        return cls._of(recipe, file, None if "v" in query else query)

    @classmethod
    def load(cls, path: str | Path, *, file: File | None = None) -> "Experiment":
        with open(path, "rb") as stream:
            recipe = saved.read_saved(stream.read(saved.MAX_BYTES + 1))
        return cls._of(recipe, file)

    @property
    def page(self) -> str:
        return self._recipe.page

    @property
    def settings(self) -> Mapping[str, Any]:
        """Every setting, defaults included. Drawn points are in their link form."""
        points = {"data.points": self._recipe.texts["data.points"]}
        return MappingProxyType({**self._recipe.settings, **points})

    def to_link(self) -> str:
        """The path and query, to follow the app's address."""
        if omitted := link.fit_query(self._recipe)[1]:
            what = ", ".join(omitted)
            warnings.warn(f"{what} is too large for a link. Save it instead.", stacklevel=2)
        return link.write_link(self._recipe)

    def save(self, path: str | Path, *, include_data: bool = False) -> None:
        Path(path).write_text(saved.write_saved(self._recipe, include_data), "utf-8")

    def scores(self) -> dict[str, float]:
        """Fit the model, and return the scores that are shown above the plot."""
        if self.page == "compare":
            raise Refusal("This experiment has several models. Score each of its models().")
        table = source_table(self._recipe)
        recipe, notices = settle_columns(self._recipe, table)
        for notice in (*self._notices, *notices):
            warnings.warn(notice, stacklevel=2)
        fit = fit_model(recipe, build_dataset(recipe, table))
        for note in fit.notes:
            warnings.warn(note, FitWarning, stacklevel=2)
        return headline_scores(recipe, fit)

    def figure(self) -> Any:
        """The plot that the app shows for this experiment, as a Plotly figure."""
        from playground_core.lab.notebook.pictures import of_recipe

        if self.page == "compare":
            raise Refusal("This experiment has several models. Draw each of its models().")
        return of_recipe(self._recipe)

    def report(self, path: str | Path) -> None:
        """Write the report, as one HTML file that opens offline."""
        from playground_core.lab.notebook.pictures import report_of

        if self.page == "compare":
            raise Refusal("This experiment has several models. Report on each of its models().")
        Path(path).write_text(report_of(self._recipe), "utf-8")

    def models(self) -> list["Experiment"]:
        """One experiment for each model that this one holds."""
        return [self._of(model, None) for model in self._recipe.compared().values()] or [self]

    @classmethod
    def _of(
        cls, recipe: Recipe, file: File | None, given: Collection[str] | None = None
    ) -> "Experiment":
        experiment = cls.__new__(cls)
        experiment._recipe, experiment._notices = _set_up(recipe, file, given)
        return experiment

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Experiment) and self._recipe == other._recipe

    def __hash__(self) -> int:
        return hash(self._recipe.key(""))

    def __repr__(self) -> str:
        return f"Experiment({self.page!r}, {json.dumps(self._recipe.texts, ensure_ascii=False)})"


def _set_up(
    recipe: Recipe, file: File | None, given: Collection[str] | None
) -> tuple[Recipe, list[str]]:
    """The recipe with its file, and with the file's defaults for the keys that are not `given`.

    `given` is None for a stored experiment, which has every setting but perhaps its columns.
    """
    recipe = recipe if file is None else _with_file(recipe, file)
    if recipe.upload is None:
        return recipe, []
    try:
        table = source_table(recipe)
        return (
            settle_columns(recipe, table) if given is None else with_defaults(recipe, table, given)
        )
    except Refusal:  # Asking for the scores or the figure says why.
        return recipe, []


def _with_file(recipe: Recipe, file: File) -> Recipe:
    if not recipe.source.is_file:
        raise Refusal('A file is used only when the setting "data" is "upload".')
    from playground_core.io.limits import load

    name = "data" if isinstance(file, bytes) else Path(file).name
    raw = load(file)
    if recipe["data.digest"] not in (None, digest(raw)):
        raise Refusal("That is not the file that this experiment was made with.")
    return with_file(recipe, name, raw)
