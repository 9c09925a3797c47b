"""Random forests, AdaBoost and gradient boosting, all grown by the engine in `trees`."""

from playground_core.ensembles.adaboost import AdaBoostClassifier
from playground_core.ensembles.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from playground_core.ensembles.explain import adaboost_steps, prediction  # noqa: F401  (they register)
from playground_core.ensembles.explain.rounds import round_table, staged_errors, vote_margins
from playground_core.ensembles.explain.surface import disagreement, disagreement_surface
from playground_core.ensembles.explain.training import out_of_bag_curve, staged_loss
from playground_core.ensembles.forest import RandomForestClassifier, RandomForestRegressor

__all__ = [
    "AdaBoostClassifier",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "disagreement",
    "disagreement_surface",
    "out_of_bag_curve",
    "round_table",
    "staged_errors",
    "staged_loss",
    "vote_margins",
]
