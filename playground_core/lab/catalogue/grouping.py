"""What the catalogue says about the clusters that a model makes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Grouping:
    """Each function takes the fitted model."""

    # Every label that a point could get, in order. Noise is −1.
    labels: Callable[[Any], range] = lambda model: range(
        min(model.labels_.min(), 0), model.labels_.max() + 1
    )
    # One more result to show beside the scores, as its title and its text.
    fact: Callable[[Any], tuple[str, str]] | None = None
    # Whether a point goes to the nearest centroid, so that it has `inertia_` and `transform`.
    has_centroids: bool = False
    # Whether it clusters the rows and not the plane, so that the edge of a region says little.
    is_of_rows: bool = False
    # What the shading is, for a model that has no rule of its own for a new point.
    shading: str = ""
