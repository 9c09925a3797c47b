"""Train/test splits, cross-validation and grid search."""

from playground_core.model_selection.search import GridSearchCV
from playground_core.model_selection.splits import (
    KFold,
    LeaveOneOut,
    StratifiedKFold,
    train_test_split,
)
from playground_core.model_selection.validation import (
    cross_val_score,
    learning_curve,
    validation_curve,
)

__all__ = [
    "GridSearchCV",
    "KFold",
    "LeaveOneOut",
    "StratifiedKFold",
    "cross_val_score",
    "learning_curve",
    "train_test_split",
    "validation_curve",
]
