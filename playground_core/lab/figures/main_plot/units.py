"""The values of a network's hidden units over the plotted plane."""

import numpy as np
from PIL import Image

from playground_core import neural
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures.basics import Spec, joined, line
from playground_core.lab.figures.main_plot import regions
from playground_core.lab.figures.palette import INK, NEGATIVE, POSITIVE, rgb
from playground_core.validation.checks import Array, Floats

_SHADES = 15
_GRID = 80
_SAMPLE = 200


def hidden_units(fit: Fit) -> list[tuple[str, int, int]]:
    """Each one's name, its layer and its place there."""
    return [
        (name, layer, at)
        for layer, names in enumerate(neural.unit_names(fit.model))
        for at, name in enumerate(names)
    ]


def over_plane(fit: Fit, scene: Scene, count: int) -> tuple[Floats, Floats, list[Floats]]:
    """A grid's lines, and each layer's values on it, shaped (y, x, units).

    With one feature plotted, the grid has two rows that are the same.
    """

    def values(rows: Array) -> Floats:
        return np.hstack(fit.model.activations(fit.prepare(rows)))

    xs, ys = scene.axis(0, count), scene.axis(1, 2 if scene.is_curve else count)
    if scene.is_curve:
        found = np.stack([values(scene.rows_at(xs[:, None], fit))] * 2)
    else:
        found = scene.over_grid(values, fit, xs, ys)
    return xs, ys, np.split(found, np.cumsum([len(W) for W in fit.model.coefs_]), axis=2)


def as_shares(fit: Fit, scene: Scene, layers: list[Floats]) -> list[Floats]:
    """The inputs and hidden units, scaled to [−1, 1]. Unbounded ones are divided by their peak."""
    train = fit.dataset.train
    on_rows = fit.model.activations(fit.prepare(fit.dataset.X[train[:: 1 + len(train) // _SAMPLE]]))
    is_bounded, shares = fit.model.activation in ("tanh", "logistic"), []
    for depth, (values, known) in enumerate(zip(layers[:-1], on_rows, strict=False)):
        reach, furthest = np.abs(known).max(axis=0), np.abs(values).max(axis=(0, 1))
        # Shades suit the rows, and not the plot's far corners. A curve must not be cut off.
        reach = np.maximum(reach, furthest * (1 if scene.is_curve else 0.5))
        shares.append(values if depth and is_bounded else values / np.where(reach, reach, 1))
    return shares


def signed_picture(shares: Floats, opacity: float) -> Image.Image:
    """Clear at 0, and ever stronger in one colour above it and another below."""
    table = [
        (*rgb(POSITIVE if shade > 0 else NEGATIVE), 255 * opacity * abs(shade) / _SHADES)
        for shade in range(-_SHADES, _SHADES + 1)
    ]
    return regions.indexed(np.rint(shares.clip(-1, 1) * _SHADES) + _SHADES, np.array(table))


def unit_surface(fit: Fit, scene: Scene, number: int) -> tuple[Spec, Spec]:
    """One hidden unit, counted from 1, for the main plot: its shades, and where its sum is 0."""
    name, layer, at = hidden_units(fit)[number - 1]
    xs, ys, layers = over_plane(fit, scene, _GRID)
    sums = layers[layer] @ fit.model.coefs_[layer][:, at] + fit.model.intercepts_[layer][at]
    picture = signed_picture(as_shares(fit, scene, layers)[layer + 1][:, :, at], 0.4)
    # On a line it stops short of the boundaries' labels.
    reach = ys.clip(max=1) if scene.dataset.is_on_a_line else ys
    fold = line(
        *joined(regions.level_lines(xs, reach, sums, 0)), INK, 1.4, "dash", f"{name}'s sum is 0"
    )
    return regions.placed(picture, xs, ys), fold | {"legendrank": 1400}
