"""A hyperplane whose weights are given and not fitted, and the calculation of its predictions."""

from dataclasses import replace
from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.explanation.calculation import Explanation, Names, Step, explain
from playground_core.explanation.formulas import score_lines
from playground_core.formatting import show
from playground_core.svm.explain.prediction import distance_step
from playground_core.validation.checks import Array, Floats

# A score below this fraction of the size of its terms is rounding error, and counts as 0.
_TIE = 1e-14


class Hyperplane(Classifier):
    """Predicts the second class where w · x + b > 0. `weights` is ((b, w₁, w₂…),)."""

    def __init__(self, weights: Floats, classes: Array) -> None:
        self.intercept_, self.coef_, self.classes_ = weights[:, 0], weights[:, 1:], classes
        self.n_features_in_, self.notes_ = weights.shape[1] - 1, []

    def decision_function(self, X: Any) -> Floats:
        X, (w,), (b,) = self.check_query(X), self.coef_, self.intercept_
        scores = X @ w + b
        return np.where(np.abs(scores) <= _TIE * (np.abs(X) @ np.abs(w) + abs(b)), 0.0, scores)

    def predict(self, X: Any) -> Array:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


@explain.register
def _explain(model: Hyperplane, row: Array, names: Names) -> Explanation:
    x, (w,), (first, second) = model.check_query([row])[0], model.coef_, model.classes_
    lines = score_lines(w, x, model.intercept_[0], names.features, "score")
    score = lines[-1].value if model.decision_function([x])[0] else 0.0
    remark = f"Above 0 is {second}, and below is {first}."
    steps = [Step("Score the point", r"f(x) = w \cdot x + b", lines, remark=remark)]
    if w.any():
        step = distance_step(w, score)
        steps.append(replace(step, lines=step.lines[:-1]))  # Given weights have no margin.
    reason = f"the score of {show(score)} is {'above' if score > 0 else 'below'} 0"
    if not score:
        reason = "the score is 0, so the point is on the boundary: a tie goes to the first class"
    winner = second if score > 0 else first
    return Explanation(f"Predicted {winner}, as {reason}.", steps, winner)
