"""Scores. Each takes the truth first and the prediction second; an undefined score is NaN."""

from playground_core.metrics.calibration import calibration_curve
from playground_core.metrics.classification import (
    accuracy_score,
    balanced_accuracy_score,
    confusion_matrix,
    f1_score,
    log_loss,
    precision_score,
    recall_score,
)
from playground_core.metrics.clustering import (
    adjusted_rand_score,
    silhouette_samples,
    silhouette_score,
)
from playground_core.metrics.information import entropy, gain_ratio, gini, information_gain
from playground_core.metrics.ranking import (
    average_precision_score,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)
from playground_core.metrics.regression import (
    adjusted_r2_score,
    mean_absolute_error,
    mean_squared_error,
    r2_score,
    root_mean_squared_error,
)

__all__ = [
    "accuracy_score",
    "adjusted_r2_score",
    "adjusted_rand_score",
    "average_precision_score",
    "balanced_accuracy_score",
    "calibration_curve",
    "confusion_matrix",
    "entropy",
    "f1_score",
    "gain_ratio",
    "gini",
    "information_gain",
    "log_loss",
    "mean_absolute_error",
    "mean_squared_error",
    "precision_recall_curve",
    "precision_score",
    "r2_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "root_mean_squared_error",
    "silhouette_samples",
    "silhouette_score",
]
