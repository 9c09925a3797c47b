"""One visitor's files, which no other visitor can reach, and the tables made from them."""

from collections.abc import Collection
from dataclasses import replace

from playground_core.lab.catalogue.data.source import Source
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.columns.missing_codes import read_codes, without_codes
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.features import settle_columns
from playground_core.lab.experiment.dataset.loading import NEEDS_FILE, source_table
from playground_core.lab.experiment.dataset.row_filter import condition
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.recipe.recipe import DATA, Recipe
from playground_core.lab.experiment.tables.table import Table
from playground_core.lab.experiment.tables.upload import Upload, digest, parse_overrides
from playground_core.lab.figures.gif import GifFrame
from playground_core.lab.state.state import File
from playground_core.resources import budget
from playground_core.resources.cache import Cache
from playground_core.resources.sizes import bytes_of
from playground_core.validation.refusal import Refusal

# Files that only Undo or Back could need are kept up to this size. The browser can resend the rest.
_MAX_SPARE_BYTES = 2_000_000
_UNCOUNTED = (Table, Upload, Entry, Source, Recipe)
# Shared, as a whole class opens the same links. Uploaded, typed and drawn data never enters it.
SHARED = Cache(_UNCOUNTED, [Dataset], is_shared=True)


class Tables:
    def __init__(self) -> None:
        self.cache = Cache(_UNCOUNTED, [Dataset])
        self._files: dict[str, tuple[str, bytes]] = {}
        # Each file as it was read, or the message of the refusal to read it.
        self._readings: dict[File, Upload | str] = {}
        self.gif_frames: list[GifFrame] = []

    def add(self, name: str, raw: bytes) -> File:
        file = File(digest(raw), name=name)
        added = 0 if self.has(file) else len(raw)
        budget.hold_files(self, self.bytes_held + added, "Upload fewer rows.")
        self._files[file.digest] = name, raw
        return file

    def add_read(self, upload: Upload) -> File:
        file = replace(self.add(upload.name, upload.raw), read=upload.reading)
        self._readings[file] = upload
        return file

    def has(self, file: File) -> bool:
        return file.digest in self._files

    def name(self, file: File) -> str:
        return self._files[file.digest][0] if self.has(file) else file.name

    def raw(self, file: File) -> bytes:
        if not self.has(file):
            raise Refusal(NEEDS_FILE, "data.digest")
        return self._files[file.digest][1]

    def upload(self, file: File) -> Upload:
        raw = self.raw(file)
        if (reading := self._readings.get(file)) is None:
            try:
                with budget.step():
                    reading = Upload.read(self.name(file), raw, parse_overrides(file.read))
            except budget.NoRoom:
                raise
            except Refusal as refusal:
                reading = str(refusal)
            self._readings[file] = reading
            budget.hold_files(self, self.bytes_held)
        if isinstance(reading, str):
            raise Refusal(reading, "data.read")
        return reading

    def keep_only(self, used: Collection[File]) -> None:
        wanted, spare = {file.digest for file in used}, 0
        for key, (_, raw) in reversed(list(self._files.items())):
            if key not in wanted and (spare := spare + len(raw)) > _MAX_SPARE_BYTES:
                del self._files[key]
        for file in self._readings.keys() - set(used):
            # A view may have read the file with options of its own, so the newest reading stays.
            newest = [one for one in self._readings if one.digest == file.digest][-1]
            if file.digest not in wanted or file != newest:
                del self._readings[file]
                self.cache.clear()
        if self in budget.files:
            budget.hold_files(self, self.bytes_held)

    def forget(self) -> None:
        self._files, self._readings, self.gif_frames = {}, {}, []
        budget.hold_files(self, 0)
        self.cache.clear()

    @property
    def bytes_held(self) -> int:
        tables = [read.table for read in list(self._readings.values()) if isinstance(read, Upload)]
        files = sum(len(raw) for _, raw in list(self._files.values()))
        return files + sum(map(bytes_of, tables)) + sum(len(frame.png) for frame in self.gif_frames)

    def with_file(self, recipe: Recipe) -> Recipe:
        """The recipe with the file that it names, if it names one."""
        file = File.of(recipe)
        return recipe if file is None else replace(recipe, upload=self.upload(file))

    def cache_for(self, recipe: Recipe) -> Cache:
        is_public = not recipe.source.own and not recipe["data.points"]
        # With text data, the probe is a message that the visitor typed.
        is_typed = recipe.source.may_hold_text and recipe.get("probe")
        return SHARED if is_public and not is_typed else self.cache

    def table(self, recipe: Recipe) -> Table:
        if (file := File.of(recipe)) and not recipe["data.points"] and not condition(recipe):
            table = self.upload(file).table
            codes = read_codes(recipe["data.missing"], table)
            return table.remembered("coded", (*codes.items(),), lambda: without_codes(table, codes))
        own = [control.key for control in recipe.source.controls]
        keys = "data.points", "data.missing", "data.filter", *own
        key = recipe["data"], File.of(recipe), recipe.key(*keys)
        return self.cache_for(recipe).get(
            "table", key, lambda: source_table(self.with_file(recipe)), keep=2
        )

    def dataset(self, recipe: Recipe) -> Dataset:
        table = self.table(recipe)
        limit = min(recipe.max_rows, 10 * len(table) + 10)
        return self.cache_for(recipe).get(
            "dataset",
            (recipe.key(*DATA), limit, recipe.keeps_missing),
            lambda: build_dataset(settle_columns(recipe, table)[0], table, limit),
        )

    def dataset_or_none(self, recipe: Recipe) -> Dataset | None:
        """The recipe's dataset, or None if it is refused. The page then shows the reason."""
        try:
            return self.dataset(recipe)
        except Refusal:
            return None
