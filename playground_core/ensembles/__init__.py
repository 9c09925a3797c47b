"""Random forests, AdaBoost and gradient boosting, all grown by the engine in `trees`."""

from playground_core.ensembles.adaboost import AdaBoostClassifier
from playground_core.ensembles.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from playground_core.ensembles.explain import adaboost_steps, prediction  # They register.
from playground_core.ensembles.explain.rounds import round_table, staged_errors, vote_margins
from playground_core.ensembles.explain.surface import disagreement, disagreement_surface
from playground_core.ensembles.explain.training import out_of_bag_curve, staged_loss
from playground_core.ensembles.forest import RandomForestClassifier, RandomForestRegressor
