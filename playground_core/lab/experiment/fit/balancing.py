"""Automatic class weights: with a rare class, they are chosen to suit the score."""

from playground_core.lab.catalogue.controls import AUTO, Settings
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.recipe.recipe import FIT, Recipe

# In these scores every class counts equally. With a rare class, "auto" is balanced accuracy.
_OF_EVERY_CLASS = (AUTO, "balanced_accuracy", "recall_macro", "f1_macro")


def should_balance(recipe: Recipe, dataset: Dataset) -> bool:
    """Whether balanced weights suit the score.

    They harm accuracy, precision and log loss. Costs are met by moving the threshold, which needs
    calibrated probabilities.
    """
    score, is_positive = recipe["score"], dataset.truth[dataset.train] == dataset.positive
    if not dataset.has_rare_class or not is_positive.any():
        return False
    is_positive_rare = bool(is_positive.mean() < 0.5)
    return score in _OF_EVERY_CLASS or (score in ("recall", "f1") and is_positive_rare)


def automatic_weights(recipe: Recipe, dataset: Dataset) -> Settings:
    """What Automatic means for the model's class weights or priors, by their key."""
    entry = recipe.entry
    if not entry.tuning.balancing:
        return {}
    return entry.tuning.balancing if should_balance(recipe, dataset) else entry.unbalanced


def with_weights(recipe: Recipe, dataset: Dataset) -> Settings:
    """The recipe's settings, with Automatic class weights replaced by what they mean."""
    chosen = automatic_weights(recipe, dataset) if recipe.weights_follow_score else {}
    return {**recipe.settings, **chosen}


def fit_prefixes(recipe: Recipe, dataset: Dataset) -> tuple[str, ...]:
    """The prefixes of the settings that the fit depends on, for its cache key."""
    if not (dataset.has_rare_class and recipe.weights_follow_score):
        return FIT
    return (*FIT, "score")
