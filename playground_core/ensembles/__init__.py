"""Random forests and gradient boosting, both grown by the engine in `trees`."""

from playground_core.ensembles import replay, surface, working  # noqa: F401
from playground_core.ensembles.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from playground_core.ensembles.forest import RandomForestClassifier, RandomForestRegressor
from playground_core.ensembles.inspection import (
    disagreement,
    disagreement_surface,
    out_of_bag_curve,
    permutation_importance,
    staged_loss,
)

__all__ = [
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "disagreement",
    "disagreement_surface",
    "out_of_bag_curve",
    "permutation_importance",
    "staged_loss",
]
