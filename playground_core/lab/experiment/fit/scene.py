"""The plane that the plot shows, and a model's predictions on it."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from playground_core.lab.catalogue.data.source import Window
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.steps import Encode, Fill
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.tables.table import Column
from playground_core.numerics.surface import decision_surface, grid_points
from playground_core.validation.checks import Array, Floats
from playground_core.validation.refusal import Refusal

GRID = 200
# Without a fast path each grid point is a row to predict, so there are fewer of them.
SLOW_GRID = 100
# The share of a category's cell over which its rows are spread.
CATEGORY_SPREAD = 0.64
# With one feature, the model's curve has the heights from 0 to 1, and the rows lie below it.
LINE_HEIGHT = -0.14
LINE_SPAN = (-0.28, 1.15)
# Rows that would cover each other on the line are moved apart by this step, up to this limit.
_STACK_STEP, _STACK_LIMIT = 0.04, 0.1
_STACKS = 40


@dataclass(frozen=True, eq=False)
class Scene:
    dataset: Dataset
    window: Window
    # A value for every feature; those that are not plotted keep it all over the plane.
    held: Floats

    @cached_property
    def columns(self) -> list[Column]:
        return plotted_columns(self.dataset)

    @property
    def is_curve(self) -> bool:
        return len(self.dataset.axes) == 1

    def values_at(self, points: Floats) -> Floats:
        """Whole rows of feature values for points on the plot. Categories snap to the nearest."""
        values = np.tile(self.held, (len(points), 1))
        for axis, at in enumerate(self.dataset.axes):
            values[:, at] = snapped(self.columns[axis], points[:, axis])
        return values

    def rows_at(self, points: Floats, fit: Fit) -> Array:
        values = self.values_at(points)
        # The window has a margin around the data, but a count stops at zero.
        return self.dataset.inputs(
            np.maximum(values, 0) if fit.entry.inputs.kind == "counts" else values
        )

    def axis(self, axis: int, count: int) -> Floats:
        return np.linspace(self.window[2 * axis], self.window[2 * axis + 1], count)

    def grid(self, fit: Fit, count: int = GRID) -> tuple[Floats, Floats]:
        count = count if self.is_plain(fit) else min(count, SLOW_GRID)
        return self.axis(0, count), self.axis(1, count)

    def is_plain(self, fit: Fit) -> bool:
        """Whether the plot's two axes are exactly the model's inputs, scaling aside."""
        two_numbers = self.dataset.axes == (0, 1) == tuple(range(len(self.held)))
        return (
            two_numbers
            and self.dataset.is_numeric
            and fit.is_direct
            and fit.entry.inputs.kind != "counts"
        )

    def model_axes(self, fit: Fit, xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
        """A plain scene's grid lines in the model's units."""
        if (scaler := fit.scaler) is None:
            return xs, ys
        offsets, divisors = scaler.offset_, scaler.divisor_
        return (xs - offsets[0]) / divisors[0], (ys - offsets[1]) / divisors[1]

    def answers(self, fit: Fit, xs: Floats, ys: Floats) -> Array:
        """The model's answer at each grid point, shaped (len(ys), len(xs), ...)."""
        if self.is_plain(fit) and not fit.entry.gives_only_classes:
            return fit.to_original_units(decision_surface(fit.model, *self.model_axes(fit, xs, ys)))
        return self.over_grid(fit.respond, fit, xs, ys)

    def over_grid(
        self, answer: Callable[[Array], Array], fit: Fit, xs: Floats, ys: Floats
    ) -> Array:
        """`answer(rows)` at each grid point. Each category is computed only once."""
        (x_values, x_at), (y_values, y_at) = (
            np.unique(snapped(column, lines), return_inverse=True)
            for column, lines in zip(self.columns, (xs, ys), strict=True)
        )
        points = grid_points(x_values, y_values)
        found = fit.in_blocks(lambda block: answer(self.rows_at(block, fit)), points)
        return found.reshape(len(y_values), len(x_values), *found.shape[1:])[np.ix_(y_at, x_at)]

    def to_plot(self, fit: Fit, points: Floats) -> Floats | None:
        """The plot's coordinates of points in the model's units, if the two are comparable.

        A point that mixes categories, as a centroid does, is drawn at its largest one.
        """
        if (inputs := self.inputs_of_axes(fit)) is None:
            return None
        places = []
        for at, own in zip(self.dataset.axes, inputs, strict=True):
            if (column := self.dataset.features[at]).is_number:
                place, scaler = points[:, own], fit.scaler
                places.append(
                    place * scaler.divisor_[own] + scaler.offset_[own] if scaler else place
                )
            else:
                # The pooled categories have no one place, so they are left out.
                code_of = {name: code for code, name in enumerate(column.categories or ())}
                codes = np.array([code_of.get(n, -1) for n in fit.step(Encode).categories_[at]])
                shares = np.where(codes < 0, -1, points[:, own : own + len(codes)])
                places.append(codes[shares.argmax(axis=1)])
        return on_plot(np.column_stack(places))

    def inputs_of_axes(self, fit: Fit) -> list[int] | None:
        """The position of each plotted feature, or of its first category, among the inputs."""
        if fit.is_direct:
            return list(self.dataset.axes) if self.dataset.is_numeric else None
        if not isinstance(fit.steps[-1], Encode):
            return None
        return [fit.inputs_of(at).start for at in self.dataset.axes]


def on_plot(places: Floats) -> Floats:
    """The places as (x, y) points. With one feature, y is 0."""
    return np.pad(places, ((0, 0), (0, 2 - places.shape[1])))


def plotted_columns(dataset: Dataset) -> list[Column]:
    """The columns on the X and Y axes. A regression curve has the target on its Y axis."""
    columns = [dataset.features[at] for at in dataset.axes]
    plots_target = len(columns) == 1 and not dataset.is_on_a_line
    return [*columns, dataset.target] if plots_target and dataset.target else columns


def to_pixel(value: float, pixel: float) -> float:
    """The value, rounded to the precision of one pixel."""
    return round(float(value), math.ceil(-math.log10(abs(pixel)))) + 0.0


def snapped(column: Column, coordinates: Floats) -> Floats:
    if column.categories is None:
        return coordinates
    return np.clip(np.rint(coordinates), 0, len(column.categories) - 1)


def positions(dataset: Dataset, fit: Fit | None = None) -> Floats:
    """Where each row is drawn. Rows of one category are spread within its cell."""
    columns = plotted_columns(dataset)
    fill = fit.step(Fill) if fit else None
    places = np.column_stack([column.values for column in columns])
    for axis, column in enumerate(columns):
        if fill and axis < len(dataset.axes):
            filler = column.parse(str(fill.fillers_[dataset.axes[axis]]))
            places[np.isnan(column.values), axis] = filler
        if not column.is_number and dataset.is_on_a_line:
            ranks, sizes = _ranked(dataset, places[:, axis])
            places[:, axis] += CATEGORY_SPREAD * ranks / sizes
        elif not column.is_number:
            # Steps of an irrational length spread evenly, and depend on the row alone.
            places[:, axis] += CATEGORY_SPREAD * (
                (dataset.rows + 1) * (0.754878, 0.569840)[axis] % 1 - 0.5
            )
    if dataset.is_on_a_line:
        return np.column_stack([places, LINE_HEIGHT + _stacked(dataset, places[:, 0])])
    return places


def _stacked(dataset: Dataset, xs: Floats) -> Floats:
    """How far each row is moved off the line, so that rows at much the same place all show."""
    if not len(known := xs[~np.isnan(xs)]):
        return np.zeros(len(xs))
    stacks = np.rint(np.nan_to_num(xs - known.min()) / (np.ptp(known) or 1) * _STACKS)
    ranks, _ = _ranked(dataset, stacks)
    return ranks * min(_STACK_STEP, _STACK_LIMIT / (ranks.max() or 1))


def _ranked(dataset: Dataset, groups: Floats) -> tuple[Floats, Floats]:
    """Each row's offset from the middle of its group, in class order, and the group's size."""
    order = np.lexsort((dataset.truth if dataset.target else dataset.rows, groups))
    _, starts, counts = np.unique(groups[order], return_index=True, return_counts=True)
    ranks, sizes = np.empty((2, len(groups)))
    ranks[order] = np.arange(len(groups)) - np.repeat(starts + (counts - 1) / 2, counts)
    sizes[order] = np.repeat(counts, counts)
    return ranks, sizes


def held_values(dataset: Dataset, chosen: Sequence[str]) -> Floats:
    """Typical training values, except for those in `chosen`: name, value, name, value…"""
    wanted = dict(zip(chosen[::2], chosen[1::2], strict=False))
    held = dataset.typical.copy()
    for at, column in enumerate(dataset.features):
        with suppress(KeyError, Refusal):  # The slice was chosen for other columns.
            held[at] = dataset.parse(column, wanted[column.name])
    return held


_frames: WeakKeyDictionary[Dataset, Window] = WeakKeyDictionary()


def frame(dataset: Dataset) -> Window:
    """The window that shows every row, and the source's own window if that suits them."""
    if dataset not in _frames:
        # A curve runs well past the data, so that extrapolation shows.
        _frames[dataset] = frame_with_margin(dataset, 0.2)
    return _frames[dataset]


def frame_with_margin(dataset: Dataset, curve_margin: float) -> Window:
    columns = plotted_columns(dataset)
    if dataset.is_on_a_line:
        return *_span(columns[0], 0.12), *LINE_SPAN
    margin = curve_margin if len(dataset.axes) == 1 else 0.06
    own = np.array([_span(column, margin) for column in columns])
    if dataset.given and len(dataset.axes) == 2:
        own = _to_one_scale(own)
    if dataset.source.window is None or not all(column.is_number for column in columns):
        return tuple(own.ravel().tolist())
    usual = np.reshape(dataset.source.window, (2, 2))
    if all(column.n_distinct for column in columns):
        data = np.array([column.ends for column in columns])
        inside = (data[:, 0] >= usual[:, 0]) & (data[:, 1] <= usual[:, 1])
        share = np.ptp(own, axis=1) / np.ptp(usual, axis=1)
        if dataset.source.is_drawn and not (inside.all() and share.max() > 0.35):
            return tuple(own.ravel().tolist())
        slack = 0.02 * np.ptp(usual, axis=1)
        lows = np.minimum(usual[:, 0], data[:, 0] - slack)
        highs = np.maximum(usual[:, 1], data[:, 1] + slack)
        usual = np.column_stack([lows, highs])
    return tuple(usual.astype(float).ravel().tolist())


def _to_one_scale(window: Floats) -> Floats:
    """The window with similar scales on both axes, unless the points would be squashed flat."""
    spans = np.ptp(window, axis=1)
    if spans.max() > 6 * spans.min():
        return window
    return window + np.outer(np.maximum(spans.max() / 1.4 - spans, 0), [-0.5, 0.5])


def _span(column: Column, margin: float) -> tuple[float, float]:
    if column.categories is not None:
        return -0.5, len(column.categories) - 0.5
    low, high = column.ends if column.n_distinct else (0.0, 1.0)
    # A constant column, or one of neighbouring floats, still needs an axis with some length.
    min_room = max(abs(low), abs(high)) * 1e-12 if high > low else max(abs(low) * 0.1, 1)
    room = max(margin * (high - low), min_room)
    return low - room, high + room
