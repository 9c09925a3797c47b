"""What the catalogue says about the clusters that a model makes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Grouping:
    """Each function takes the fitted model."""

    # Every label that a point could get, in order.
    labels: Callable[[Any], range]
    # One more figure for the scores above the plot: its title, and its text.
    fact: Callable[[Any], tuple[str, str]] = lambda model: ("Iterations", str(model.n_iter_))
    # Whether a point goes to the nearest centroid, so that it has `inertia_` and `transform`.
    has_centroids: bool = False
    # Whether it clusters the rows and not the plane, so that the edge of a region says little.
    is_of_rows: bool = False
    # What the shading is, for a model that has no rule of its own for a new point.
    shading: str = ""
