"""A main plot whose axes are not a plane of features, so that only its rows can be clicked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from playground_core.lab.catalogue.data.source import Window
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.scene import Scene, positions
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot.layers import Layer
from playground_core.lab.figures.main_plot.plot import legend_title, main_figure
from playground_core.validation.checks import Floats


def plotted_as(dataset: Dataset, *columns: Column, is_map: bool = False) -> Dataset:
    """The same rows with `columns` as their features, so that the usual figures can draw them.

    A map has one scale for both of its axes.
    """
    return replace(
        dataset,
        source=replace(dataset.source, window=None, same_units=is_map),
        features=columns,
        axes=tuple(range(len(columns))),
        given=dataset.features if is_map else (),
        projection=None,
    )


@dataclass(frozen=True, eq=False)
class RowPlot:
    # From `plotted_as`.
    dataset: Dataset
    window: Window
    # The points, lines and shading, from the lowest up.
    layers: Sequence[Spec]
    # How to read it, in a sentence.
    about: str
    title: Spec | None = None
    legend_title: str = ""

    @cached_property
    def places(self) -> Floats:
        return positions(self.dataset)

    @property
    def n_beyond(self) -> int:
        """How many rows lie above or below the plot."""
        heights = self.places[:, 1]
        return int(np.count_nonzero((heights < self.window[2]) | (heights > self.window[3])))

    @property
    def traces(self) -> list[Spec]:
        return [{"meta": "model"} | trace for trace in self.layers]

    def figure(self, marks: Sequence[Spec] = (), **layout: Any) -> Spec:
        scene = Scene(self.dataset, self.window, np.zeros(len(self.dataset.axes)))
        layout |= {"title": self.title} if self.title else {}
        found = main_figure(scene, self.window, Layer(), self.traces, marks, **layout)
        if self.legend_title:
            found["layout"]["legend"]["title"] = legend_title(self.legend_title)
        return found
