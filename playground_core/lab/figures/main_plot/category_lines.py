"""A regression on a number and a category: a colour and a line for each category."""

from dataclasses import replace

import numpy as np

from playground_core.lab.experiment.dataset.colours import palette_places
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene, frame_with_margin, positions
from playground_core.lab.figures.basics import line
from playground_core.lab.figures.main_plot.overlays import curve_xs, within_reach
from playground_core.lab.figures.main_plot.plot import slice_label
from playground_core.lab.figures.main_plot.points import category_points
from playground_core.lab.figures.main_plot.row_plot import RowPlot, plotted_as
from playground_core.lab.figures.palette import style


def category_lines(fit: Fit, scene: Scene, has_lines: bool = True) -> RowPlot:
    """`scene` gives the values of any features that are not plotted."""
    dataset = fit.dataset
    # The Y axis is usually the category, but the two may have been chosen the other way round.
    order = [0, 1] if scene.columns[0].is_number else [1, 0]
    number, category = (scene.columns[axis] for axis in order)
    xs, codes = positions(dataset, fit)[:, order].T
    category = replace(category, values=np.rint(codes))
    shown = plotted_as(dataset, replace(number, values=xs))
    curve = Scene(shown, frame_with_margin(shown, 0.06), scene.held)
    colours, lines = palette_places(category.categories or ()), []
    for code in category.distinct.astype(int) if has_lines else ():
        grid = np.column_stack(np.broadcast_arrays(curve_xs(curve), code))
        heights = within_reach(curve, fit.respond(scene.rows_at(grid[:, order], fit)))
        lines.append(line(grid[:, 0], heights, style(colours[code]).colour, 3))
    dots = category_points(shown, positions(shown), category)
    about = f"Each line is the prediction for one value of {category.name}." if has_lines else ""
    title = slice_label(scene, has_faded=False) if dataset.hidden and has_lines else None
    return RowPlot(shown, curve.window, [*dots, *lines], about, title, category.name)
