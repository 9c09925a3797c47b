"""The neural network classifier and regressor, which differ only in their output layer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core.base import Classifier, Regressor
from playground_core.neural.mlp import MLP
from playground_core.numerics.linalg import standardise
from playground_core.numerics.probabilities import TIE_TOLERANCE, level_ties, sigmoid, softmax
from playground_core.validation import checks
from playground_core.validation.advice import Remedy
from playground_core.validation.checks import Array, Floats


class MLPClassifier(MLP, Classifier):
    """One sigmoid output for two classes, and otherwise a softmax, on the log loss."""

    def _fit_targets(self, y: Any, X: Floats) -> Floats:
        codes = self._fit_classes(y, X)
        self.out_activation_ = "logistic" if len(self.classes_) == 2 else "softmax"
        return self.targets(self.classes_[codes])

    def targets(self, y: Array) -> Floats:
        outputs = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        return (checks.check_vector(y)[:, None] == outputs).astype(float)

    def predict_proba(self, X: Any) -> Floats:
        z = self._output_scores(self.check_query(X))
        if len(self.classes_) == 2:
            z[np.abs(z) < TIE_TOLERANCE] = 0
            return sigmoid(np.column_stack([-z, z]))
        return level_ties(softmax(z))

    def _constant_loss(self, Y: Floats) -> float:
        shares = Y.mean(axis=0)
        shares = shares if len(shares) > 1 else np.append(shares, 1 - shares)
        return float(-shares @ np.log(shares))


@dataclass(repr=False, eq=False, kw_only=True)
class MLPRegressor(MLP, Regressor):
    """One linear output, with the loss ½ (ŷ − y)². With `scale_target` it learns y as a z-score."""

    scale_target: bool = False

    def _fit_targets(self, y: Any, X: Floats) -> Floats:
        values = self._fit_values(y, X)
        self.out_activation_, self.target_mean_, self.target_scale_ = "identity", 0.0, 1.0
        if self.scale_target:
            data = standardise(values[:, None])
            # A constant target has no spread, and is then the prediction exactly.
            self.target_mean_ = float(data.mean[0])
            self.target_scale_ = float(data.scale[0] * data.Z.any())
        return self.targets(values)

    def targets(self, y: Array) -> Floats:
        return (checks.check_values(y)[:, None] - self.target_mean_) / (self.target_scale_ or 1)

    def predict(self, X: Any) -> Floats:
        return (
            self._output_scores(self.check_query(X))[:, 0] * self.target_scale_ + self.target_mean_
        )

    def _constant_loss(self, Y: Floats) -> float:
        return float(Y.var() / 2)

    def _target_remedies(self, Y: Floats) -> list[Remedy]:
        is_near_standard = 0.3 < Y.std() < 3 and abs(Y.mean()) < 3
        return (
            [] if self.scale_target or is_near_standard else [Remedy("set", "scale_target", True)]
        )
