"""Random forests and gradient boosting, both grown by the engine in `trees`."""

from playground_core.ensembles.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from playground_core.ensembles.explain import prediction, sums  # noqa: F401
from playground_core.ensembles.explain.surface import disagreement, disagreement_surface
from playground_core.ensembles.explain.training import (
    out_of_bag_curve,
    staged_loss,
)
from playground_core.ensembles.forest import RandomForestClassifier, RandomForestRegressor

__all__ = [
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "disagreement",
    "disagreement_surface",
    "out_of_bag_curve",
    "staged_loss",
]
